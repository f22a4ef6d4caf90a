//! A package's tests, and its programs: validators, submissions filed by their verdict, and probes.

use std::time::Duration;

use super::archive::Archive;
use super::draft::{Draft, Format, Group, Request, Written};
use crate::engine::{Engine, Input};
use crate::games::game::assets;
use crate::host::{Failure, Monitor, Outcome, size};
use crate::judge::package::{MANIFEST, Manifest, TestFile};

/// Well under the 100 MiB at which problemtools warns, and quick enough for `scanf`.
const LOAD_FILE: u64 = 32_000_000;
/// Just under the 1000 MiB that problemtools refuses. A test is made in memory.
const LARGEST_TEST: u64 = 1_000_000_000;
/// A second is added to the time limit for this many bytes of the largest test.
const LOAD_BYTES_A_SECOND: u64 = 8_000_000;
/// Beyond this, the list of tests is more than judges' tools handle.
const MOST_LOAD_FILES: u64 = 9999;

struct TestSetWriter<'a, 'b> {
    package: &'a mut Draft<'b>,
    archive: &'a mut Archive,
    monitor: &'a dyn Monitor,
    load_files: u64,
    engine: Engine,
}

pub fn write_tests(package: &mut Draft<'_>, archive: &mut Archive, monitor: &dyn Monitor) -> Outcome {
    let Request { seed, load, test_size, .. } = package.request;
    let each = test_size.unwrap_or(LOAD_FILE);
    if !(1000..=LARGEST_TEST).contains(&each) {
        return Err(unable!("--test-size must be from 1 kB to {}", size(LARGEST_TEST)));
    } else if load.is_some_and(|load| !(1000..=MOST_LOAD_FILES * each).contains(&load)) {
        let most = size(MOST_LOAD_FILES * each);
        let each = size(each);
        return Err(unable!(
            "--load must be from 1 kB to {most}: a package holds {MOST_LOAD_FILES} load tests of {each} at most"
        ));
    }
    let sample = TestFile { name: "sample".to_owned(), input: package.contents.sample().0.into() };
    let subtasks: Vec<Option<usize>> =
        if package.is_scored() { (0..package.subtasks.len()).map(Some).collect() } else { vec![None] };
    let load_files = load.map_or(0, |load| load.div_ceil(each));
    let mut writer = TestSetWriter { package, archive, monitor, load_files, engine: Engine::new() };
    writer.add(Group::Sample, &sample)?;

    let mut group = Group::Secret;
    for (subtask, tests) in writer.package.contents.secret_groups(&mut writer.engine, subtasks, seed)? {
        group = subtask.map_or(Group::Secret, Group::Subtask);
        tests.iter().try_for_each(|test| writer.add(group, test))?;
    }
    load.map_or(Ok(()), |load| writer.add_load(group, load))
}

impl TestSetWriter<'_, '_> {
    fn add_load(&mut self, group: Group, load: u64) -> Outcome {
        let Request { problem, seed, .. } = self.package.request;
        let files = self.load_files;
        let mut left = load;
        for file in 0..files {
            let test = self.package.contents.load_test(&mut self.engine, file, left / (files - file), seed)?;
            let bytes = test.input.len() as u64;
            left = left.saturating_sub(bytes);
            let reading = Duration::from_secs((bytes + LOAD_BYTES_A_SECOND / 2) / LOAD_BYTES_A_SECOND);
            self.package.limits.time = self.package.limits.time.max(problem.limits.time + reading);
            self.add(group, &test)?;
        }
        Ok(())
    }

    fn add(&mut self, group: Group, TestFile { name, input }: &TestFile) -> Outcome {
        self.monitor.status(format!("writing {name}"));
        let Request { problem, format, given, .. } = self.package.request;
        let mut answers = Vec::new();
        problem.solver()?.solve(&mut self.engine, Input::bytes(input), &mut answers).map_err(Failure::unable)?;
        if let Some(mib) = given.output_mib.filter(|mib| answers.len() as u64 > mib << 20) {
            let needed = size(answers.len() as u64);
            return Err(unable!("the answers of {name} take {needed}: --output-limit is {mib} MiB"));
        }
        let limits = &mut self.package.limits;
        limits.output_mib = limits.output_mib.max((2 * answers.len() as u64).div_ceil(1 << 20));

        // Judges run tests in the order of their names.
        let number = self.package.tests.len();
        let digits = if self.load_files > 900 { 5 } else { 3 };
        let stem = format!("{number:0digits$}-{name}");
        let (stem, extension) = match (format, group) {
            (Format::Flat, _) => ((number + 1).to_string(), "out"),
            (Format::Oj, _) => (format!("test/{stem}"), "out"),
            (Format::Dmoj, _) => (format!("tests/{stem}"), "out"),
            (_, Group::Sample) => (format!("data/sample/{stem}"), "ans"),
            (_, Group::Secret) => (format!("data/secret/{stem}"), "ans"),
            (_, Group::Subtask(index)) => (format!("{}/{stem}", super::kattis::subtask_folder(index)), "ans"),
        };
        let written = Written { group, input: format!("{stem}.in"), answers: format!("{stem}.{extension}") };
        self.archive.add(&written.input, input)?;
        self.archive.add(&written.answers, answers)?;
        self.package.tests.push(written);
        Ok(())
    }
}

pub fn write_programs(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    archive.add("input_validators/validate.cpp", package.contents.input_validator())?;
    // Judges run every input validator. A script takes no subtask's flags, and load tests are past its limits.
    let folder = if package.is_scored() || package.request.load.is_some() { "" } else { "input_validators/" };
    archive.add(&format!("{folder}{}.ctd", package.request.problem.name), assets::script(package.contents.game))?;
    if package.request.format == Format::Bapc {
        archive.add("answer_validators/validate.cpp", package.contents.answer_validator())?;
    }
    let mut programs = package.contents.programs(package.request.given, package.limits);
    for program in &mut programs {
        if !package.is_scored() {
            program.path = program.path.replace("partially_accepted/", "wrong_answer/");
        }
        archive.add(&program.path, &program.sources.files[0])?;
    }
    let manifest = serde_json::to_string_pretty(&Manifest::new(package.limits, &programs)).map_err(Failure::unable)?;
    archive.add(MANIFEST, manifest + "\n")
}

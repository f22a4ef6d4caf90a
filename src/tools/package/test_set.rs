//! A package's tests: the sample, the secret set, and those that put the judge under load.

use std::collections::HashSet;
use std::time::Duration;

use super::{Archive, Format, Package, Request};
use crate::host::failure::{Failure, Outcome};
use crate::host::text::size;
use crate::problems::definition::TestFile;
use crate::tools::monitor::Monitor;
use crate::{Engine, Input};

/// Well under the 100 MiB at which problemtools warns, and quick enough for `scanf`.
const LOAD_FILE: u64 = 32_000_000;
/// A second is added to the time limit for so many bytes of the largest test.
const LOAD_BYTES_A_SECOND: u64 = 8_000_000;
/// Beyond this, the list of tests is more than judges' tools handle.
const MOST_LOAD_FILES: u64 = 9999;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Sample,
    Secret,
    /// Counted from 0.
    Subtask(usize),
}

#[derive(Debug)]
pub struct Written {
    pub group: Group,
    pub input: String,
    pub answers: String,
}

struct TestSetWriter<'a, 'b> {
    package: &'a mut Package<'b>,
    archive: &'a mut Archive,
    monitor: &'a dyn Monitor,
    engine: Engine,
}

pub fn write(package: &mut Package<'_>, archive: &mut Archive, monitor: &dyn Monitor) -> Outcome {
    let Request { seed, load, .. } = package.request;
    if load.is_some_and(|load| !(1000..=MOST_LOAD_FILES * LOAD_FILE).contains(&load)) {
        let (most, each) = (size(MOST_LOAD_FILES * LOAD_FILE), size(LOAD_FILE));
        return Err(Failure::unable(format!(
            "--load must be from 1 kB to {most}: a package holds {MOST_LOAD_FILES} load tests of {each} at most"
        )));
    }
    let sample = TestFile { name: "sample".to_owned(), input: package.contents.sample().0.into() };
    let subtasks: Vec<Option<usize>> =
        if package.is_scored() { (0..package.subtasks.len()).map(Some).collect() } else { vec![None] };
    let mut writer = TestSetWriter { package, archive, monitor, engine: Engine::new() };
    writer.add(Group::Sample, &sample)?;

    let (mut seen, mut group) = (HashSet::new(), Group::Secret);
    for subtask in subtasks {
        group = subtask.map_or(Group::Secret, Group::Subtask);
        for test in writer.package.contents.secret_tests(&mut writer.engine, subtask, seed)? {
            // Judges' tools warn of two tests that are the same.
            if seen.insert(test.input.clone()) {
                writer.add(group, &test)?;
            }
        }
    }
    load.map_or(Ok(()), |load| writer.add_load(group, load))
}

impl TestSetWriter<'_, '_> {
    fn add_load(&mut self, group: Group, load: u64) -> Outcome {
        let Request { problem, seed, .. } = self.package.request;
        let (files, mut left) = (load.div_ceil(LOAD_FILE), load);
        for file in 0..files {
            let test = self.package.contents.load_test(&mut self.engine, file, left / (files - file), seed)?;
            let bytes = test.input.len() as u64;
            left = left.saturating_sub(bytes);
            let reading = Duration::from_secs((bytes + LOAD_BYTES_A_SECOND / 2) / LOAD_BYTES_A_SECOND);
            self.package.limits.time = self.package.limits.time.max(problem.run_limits().time + reading);
            self.add(group, &test)?;
        }
        Ok(())
    }

    fn add(&mut self, group: Group, TestFile { name, input }: &TestFile) -> Outcome {
        self.monitor.status(format!("writing {name}"));
        let Request { problem, format, .. } = self.package.request;
        let mut answers = Vec::new();
        problem.solver()?.solve(&mut self.engine, Input::bytes(input), &mut answers).map_err(Failure::unable)?;
        let limits = &mut self.package.limits;
        limits.output_mib = limits.output_mib.max((2 * answers.len() as u64).div_ceil(1 << 20));

        // Judges run tests in the order of their names.
        let stem = format!("{:05}-{name}", self.package.tests.len());
        let stem =
            if self.package.request.load.is_some_and(|load| load > 900 * LOAD_FILE) { &stem[..] } else { &stem[2..] };
        let (folder, extension) = match (format, group) {
            (Format::Oj, _) => ("test".to_owned(), "out"),
            (Format::Dmoj, _) => ("tests".to_owned(), "out"),
            (_, Group::Sample) => ("data/sample".to_owned(), "ans"),
            (_, Group::Secret) => ("data/secret".to_owned(), "ans"),
            (_, Group::Subtask(index)) => (super::kattis::subtask_folder(index), "ans"),
        };
        let written =
            Written { group, input: format!("{folder}/{stem}.in"), answers: format!("{folder}/{stem}.{extension}") };
        self.archive.add(&written.input, input)?;
        self.archive.add(&written.answers, answers)?;
        self.package.tests.push(written);
        Ok(())
    }
}

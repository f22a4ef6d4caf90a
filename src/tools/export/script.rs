//! Making a package of a script and a reference solution, which is then converted as any other package is.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::draft::Request;
use crate::engine::{Engine, GeneratorOptions};
use crate::host::cache::Key;
use crate::host::{Failure, Monitor, Outcome, read_text, reading, writing};
use crate::judge::package::{GroupSettings, METADATA, ProblemSettings, Version, to_yaml};
use crate::judge::{Executable, Language, ScratchFolder};
use crate::tools::generate::Answerer;

/// How long the reference may take on one test.
const PATIENCE: Duration = Duration::from_secs(600);

/// A package in a temporary folder.
pub struct ScriptProblem {
    pub folder: PathBuf,
    _scratch: ScratchFolder,
}

impl ScriptProblem {
    /// The tests are a small sample, and the planned tests of `stress`. Each is validated as it is made.
    pub fn new(
        request: Request<'_>,
        reference: Executable,
        tolerance: Option<f64>,
        monitor: &dyn Monitor,
    ) -> Outcome<Self> {
        let Request { problem, seed, format, .. } = request;
        let script = problem.script_file().expect("it is a script");
        let title = script.file_stem().unwrap_or_default().to_string_lossy();
        let scratch = ScratchFolder::new()?;
        let folder = scratch.path("problem");
        let put = |name: &str, text: &[u8]| {
            let path = folder.join(name);
            fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::write(&path, text))
                .map_err(writing(&path))
                .map(|()| path)
        };

        let source = reference.lone_file().filter(|file| Language::of(file).is_some());
        if let Some(file) = source {
            let name = file.file_name().unwrap_or_default().display();
            put(&format!("submissions/accepted/{name}"), &fs::read(file).map_err(reading(file))?)?;
        } else if format.is_kattis() {
            return Err(unable!(
                "the format {format} needs an accepted submission: give --reference as a source file, with no arguments"
            ));
        }
        // With no submission to derive it from, the time limit is the usual one.
        let time_limit = source.is_none().then_some(problem.limits.time.as_secs_f64());
        let settings = ProblemSettings {
            problem_format_version: json!(Version::CURRENT_NAME),
            name: json!(title),
            limits: json!({ "memory": problem.limits.memory_mib, "time_limit": time_limit }),
            ..ProblemSettings::default()
        };
        put(METADATA, to_yaml(&settings)?.as_bytes())?;
        let tolerance = tolerance.into_iter().flat_map(|bound| ["float_tolerance".to_owned(), format!("{bound:e}")]);
        let flags = Vec::from_iter(["case_sensitive".to_owned()].into_iter().chain(tolerance));
        let settings = GroupSettings { output_validator_args: json!(flags), ..GroupSettings::default() };
        put(&format!("data/{}", Version::September2025.group_file()), to_yaml(&settings)?.as_bytes())?;
        put("input_validators/input.ctd", &read_text(script, &problem.name, usize::MAX - 1)?)?;

        let Answerer::Program(reference) = Answerer::of(problem, Some(reference), PATIENCE)? else {
            unreachable!("a program was given")
        };
        let mut seen = HashSet::new();
        let mut add = |group: &str, name: &str, text: Vec<u8>| {
            let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
            let name = Vec::from_iter(name.split('-').filter(|part| !part.is_empty())).join("-");
            let stem = format!("data/{group}/{:03}-{name}", seen.len());
            monitor.status(format!("making {stem}"));
            // Judges' tools warn of two tests that are the same.
            let input = seen.insert(Key::new("test").with(&text).name()).then(|| put(&format!("{stem}.in"), &text));
            input.transpose()?.map_or(Ok(()), |input: PathBuf| reference.solve(&input, &input.with_extension("ans")))
        };
        let format = problem.generator()?;
        let mut sample = Vec::new();
        format
            .plan(Some("small"), GeneratorOptions::seeded(seed))?
            .write(Engine::new().pool(), &mut sample)
            .map_err(Failure::unable)?;
        add("sample", "sample", sample)?;
        format.planned_tests(seed).try_for_each(|test| test.and_then(|test| add("secret", &test.name, test.text)))?;
        Ok(Self { folder, _scratch: scratch })
    }
}

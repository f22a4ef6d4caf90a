//! The one judge. `run`, `stress` and `bench --vs` get every verdict on a program from [`judge`].

mod limits;
mod named_files;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, RwLock};
use std::time::Duration;

pub use self::limits::{Limits, OutputLimit};
pub use self::named_files::NamedFiles;
use super::build::Executable;
use super::check::{Check, CheckResult, TestFiles};
use super::inputs::InputFile;
use super::scratch::ScratchFolder;
use super::verdict::Verdict;
use crate::engine::Engine;
use crate::host::process::{Finished, Refusal, Run};
use crate::host::{Outcome, shell_words};

/// Every run holds a read lock on this. A run that must be alone holds the write lock.
static MACHINE: RwLock<()> = RwLock::new(());

/// A program that is to be judged.
#[derive(Debug, Clone)]
pub struct Solution {
    pub executable: Arc<Executable>,
    /// Whether it runs in an empty folder, as a package's submission does. With named files, any solution does.
    pub runs_apart: bool,
    pub files: NamedFiles,
}

impl Solution {
    /// A solution that runs in the current folder, and uses the standard streams.
    pub fn plain(executable: Arc<Executable>) -> Self {
        Self { executable, runs_apart: false, files: NamedFiles::default() }
    }
}

/// What a program is judged on. Its files are plain, and on disk.
#[derive(Debug, Clone, Copy)]
pub struct TestCase<'a> {
    pub input: &'a InputFile,
    pub answer: Option<&'a InputFile>,
    pub arguments: &'a [String],
    /// Where the output is stored. With none, it is discarded.
    pub output: Option<&'a Path>,
    /// With none, the output is not compared.
    pub check: Option<&'a Check<'a>>,
}

/// What came of one run of a program.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// [`Verdict::Accepted`] only if the output was compared, and is right.
    pub verdict: Verdict,
    /// The reason for the verdict, in one line.
    pub detail: String,
    /// The place of the first wrong word of the output, counted from 0.
    pub(crate) wrong_word: Option<usize>,
    pub(crate) finished: Finished,
    /// Whether it ended by itself, with exit code 0 and within the limits.
    pub(crate) has_ended_well: bool,
}

impl Judgement {
    /// The processor time of the program and its children.
    pub fn cpu_time(&self) -> Duration {
        self.finished.cpu.total()
    }

    /// Their most resident memory, in bytes.
    pub fn peak_memory(&self) -> u64 {
        self.finished.peak_memory
    }
}

/// Runs `program` on `test`, and compares its output. An error means that it could not be run at all.
pub fn judge(program: &Solution, test: &TestCase<'_>, limits: &Limits, engine: &mut Engine) -> Outcome<Judgement> {
    let beside_others = MACHINE.read();
    let mut judgement = run_once(program, test, limits)?;
    drop(beside_others);
    if judgement.verdict == Verdict::TimeLimit && limits.repeats_time_out {
        let _alone = MACHINE.write();
        judgement = run_once(program, test, limits)?;
    }
    if let (Verdict::Ran, Some(check), Some(output)) = (judgement.verdict, test.check, test.output) {
        let files =
            TestFiles { input: test.input.clone(), output: InputFile::new(output), answer: test.answer.cloned() };
        let result = check.run(engine, &files);
        if let Ok(CheckResult::Wrong(_, differences)) = &result {
            judgement.wrong_word = differences.first_wrong_case().map(|(place, _)| place as usize - 1);
        }
        (judgement.verdict, judgement.detail) =
            result.and_then(CheckResult::verdict).unwrap_or_else(|failure| (Verdict::JuryFault, failure.message));
    }
    judgement.detail += &refusal_hint(program, test, &judgement);
    Ok(judgement)
}

fn run_once(program: &Solution, test: &TestCase<'_>, limits: &Limits) -> Outcome<Judgement> {
    // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
    test.output.inspect(|output| drop(std::fs::remove_file(output)));
    let mut run = Run {
        input: test.input.on_disk().expect("it is plain").into(),
        output: test.output.map(Into::into),
        bounds: limits.bounds(test.input.size().unwrap_or(0), test.answer.and_then(InputFile::size)),
        ..program.executable.with_arguments(test.arguments)
    };
    let (finished, missing) = if program.runs_apart || program.files.any() {
        let folder = ScratchFolder::new()?;
        run = run.within(folder.root());
        program.files.prepare(&mut run, folder.root())?;
        let mut finished = run.run()?;
        let missing = program.files.collect(&run, folder.root(), &mut finished)?;
        (finished, missing)
    } else {
        (run.run()?, None)
    };
    let missing = missing.map(|name| (Verdict::WrongAnswer, format!("it wrote no file {name}")));
    let failed = limits.verdict_on(&finished, &run.bounds).or(missing);
    let has_ended_well = failed.is_none();
    let (verdict, detail) = failed.unwrap_or((Verdict::Ran, String::new()));
    Ok(Judgement { verdict, detail, wrong_word: None, finished, has_ended_well })
}

/// What the program was refused, if that may be why it failed.
fn refusal_hint(program: &Solution, test: &TestCase<'_>, Judgement { verdict, finished, .. }: &Judgement) -> String {
    let is_silent = || test.output.is_some_and(|output| output.metadata().is_ok_and(|output| output.len() == 0));
    let hint = finished.refusal_hint();
    match (&finished.refusal, verdict) {
        (None, _) | (_, Verdict::Accepted | Verdict::JuryFault) => String::new(),
        (Some(Refusal::Write(path)), _) if is_silent() && program.files.output.is_none() && !path.contains('/') => {
            format!("{hint}; if that file is its output, give --output-file {}", shell_words(&[path]))
        }
        (Some(Refusal::Write(_)), _) if *verdict != Verdict::Ran || is_silent() => hint,
        (Some(Refusal::Network), Verdict::RuntimeError) => hint,
        _ => String::new(),
    }
}

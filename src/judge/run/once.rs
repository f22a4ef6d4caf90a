//! One run of a solution: its working directory, its limits, and what came of it.

use std::path::Path;
use std::time::Duration;

use super::limits::Limits;
use super::named_files::make_paths_absolute;
use super::solution::Solution;
use crate::host::process::{Finished, Run};
use crate::host::{Outcome, printable, writing};
use crate::judge::build::Sources;
use crate::judge::check::{Check, CheckResult, Feedback, Ruling, TestFiles};
use crate::judge::inputs::InputFile;
use crate::judge::package::TestSetup;
use crate::judge::scratch::ScratchFolder;
use crate::judge::verdict::Verdict;

/// What a program is judged on. Its files are plain, and on disk.
#[derive(Debug, Clone, Copy)]
pub struct TestCase<'a> {
    pub input: &'a InputFile,
    pub answer: Option<&'a InputFile>,
    pub setup: &'a TestSetup,
    /// Where the output is stored, or what a testlib interactor writes. With none, it is discarded.
    pub output: Option<&'a Path>,
    /// With none, the output is not compared, and no interactor is started.
    pub check: Option<&'a Check<'a>>,
}

impl TestCase<'_> {
    pub(super) fn files(&self, output: &Path) -> TestFiles {
        TestFiles { input: self.input.clone(), output: InputFile::new(output), answer: self.answer.cloned() }
    }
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
    pub(crate) feedback: Feedback,
    pub(crate) finished: Finished,
    /// Whether it ended by itself, with exit code 0 and within the limits.
    pub(crate) has_ended_well: bool,
    /// Whether an interactor rejected it while it ran. Its time then has no part in the verdict.
    pub(crate) is_cut_short: bool,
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

    /// Takes the verdict of a checker or an interactor. An error is the jury's fault.
    pub(super) fn rule(&mut self, ruling: Outcome<Ruling>) {
        let verdict = ruling.and_then(|Ruling { result, feedback }| {
            if let CheckResult::Wrong(_, differences) = &result {
                self.wrong_word = differences.first_wrong_case().map(|(place, _)| place as usize - 1);
            }
            self.feedback = feedback;
            result.verdict()
        });
        (self.verdict, self.detail) = verdict.unwrap_or_else(|failure| (Verdict::JuryFault, failure.message));
    }
}

/// Of a submission that is answers, the file for `test`: one with the test's path or its name, or else the only one.
fn answer_file<'a>(answers: &'a Sources, test: &str) -> Option<&'a String> {
    let named = |name: &Path| {
        answers.files.keys().find(|file| Path::new(file) == name || Path::new(file).with_extension("") == name)
    };
    let test = Path::new(test);
    let only = || answers.files.keys().next().filter(|_| answers.files.len() == 1);
    named(test).or_else(|| named(test.file_name()?.as_ref())).or_else(only)
}

/// Runs the solution by calling `start`. If it ends well, the verdict is [`Verdict::Ran`].
pub(super) fn run_once(
    program: &Solution,
    test: &TestCase<'_>,
    limits: &Limits,
    start: impl FnOnce(&Run) -> Outcome<Finished>,
) -> Outcome<Judgement> {
    // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
    test.output.inspect(|output| drop(std::fs::remove_file(output)));
    let Solution { executable, runs_apart, files } = program;
    let answer = executable.is_answers.then(|| answer_file(&executable.sources, &test.setup.name));
    let arguments =
        answer.map_or(test.setup.arguments.clone(), |file| vec![file.map_or("/dev/null", String::as_str).to_owned()]);
    let mut run = Run {
        input: test.input.on_disk().expect("it is plain").into(),
        output: test.output.map(Into::into),
        bounds: limits.bounds(test.input.size().unwrap_or(0), test.answer.and_then(InputFile::size)),
        ..executable.with_arguments(arguments)
    };
    let mut missing = (answer == Some(None)).then(|| format!("it has no answer for {}", printable(&test.setup.name)));
    let finished = if *runs_apart || files.any() || !test.setup.files.files.is_empty() {
        let folder = ScratchFolder::new()?;
        let own = runs_apart.then_some(&executable.sources);
        for sources in own.into_iter().chain([&test.setup.files]) {
            sources.write_to(folder.root()).map_err(writing(folder.root()))?;
            // Each file counts as a block at least.
            run.bounds.files = run.bounds.files.saturating_add(sources.bytes() + 4096 * sources.files.len() as u64);
        }
        // The command was written for the current folder, as `python3 a.py` is.
        if executable.folder().is_none() && !executable.is_answers || executable.source.is_some() {
            make_paths_absolute(&mut run.command[..executable.command.len()], files)?;
        }
        run = run.within(folder.root());
        files.prepare(&mut run, folder.root())?;
        let mut finished = start(&run)?;
        missing = missing
            .or(files.collect(&run, folder.root(), &mut finished)?.map(|name| format!("it wrote no file {name}")));
        finished
    } else {
        start(&run)?
    };
    let failed = limits.verdict_on(&finished, &run.bounds).or(missing.map(|reason| (Verdict::WrongAnswer, reason)));
    let has_ended_well = failed.is_none();
    let (verdict, detail) = failed.unwrap_or((Verdict::Ran, String::new()));
    let feedback = Feedback::default();
    Ok(Judgement { verdict, detail, wrong_word: None, feedback, finished, has_ended_well, is_cut_short: false })
}

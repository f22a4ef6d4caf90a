//! Running a solution over a test set.

mod attempt;
mod diff;
mod expectations;
mod submissions;

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::Path;

pub use self::attempt::{PackageTests, scores_of};
pub use self::submissions::{SubmissionsRun, TimeLimit};
use crate::engine::Engine;
use crate::host::process::Finished;
use crate::host::{AT_FAULT, Outcome, Sink, printable, reading, writing};
use crate::judge::check::{Check, Feedback, blame_jury, invisible_mark};
use crate::judge::package::TestSetup;
use crate::judge::sets::report::{TestExtra, TestResult};
use crate::judge::sets::{TestEntry, TestSet};
use crate::judge::{
    InputFile, Judgement, Limits, ScratchFolder, Solution, SpareFolders, TestCase, Verdict, compare_words, judge,
};

/// A longer output gets no hint, and a diff only if it differs before this.
const HINTED: u64 = 8 << 20;

pub struct SetRun<'a> {
    pub solution: Solution,
    pub limits: Limits,
    pub check: &'a Check<'a>,
    pub jobs: NonZeroUsize,
    /// The folder for the outputs.
    pub keep: Option<&'a Path>,
    pub folders: SpareFolders,
}

/// What came of one test.
#[derive(Clone)]
pub struct TestRun {
    pub result: TestResult,
    /// `None` if the solution was not run.
    pub finished: Option<Finished>,
    /// Whether the solution passed by printing nothing. If it does so on every test, the run has checked nothing.
    pub printed_nothing: bool,
    pub feedback: Feedback,
    /// Whether an interactor rejected the solution while it ran.
    pub is_cut_short: bool,
}

/// A test's input and answer in plain files, and what else the solution gets.
type Prepared = (InputFile, Option<InputFile>, TestSetup);

impl SetRun<'_> {
    /// Passes the results to `each`, in the order of the tests. A solution that cannot be started ends it all.
    pub fn run(&self, engine: &Engine, set: &TestSet, each: impl FnMut(TestRun) -> Outcome + Send) -> Outcome {
        engine.in_order(self.jobs.get(), set.tests.iter(), |engine, test| self.run_test(engine, set, test), each)
    }

    pub(super) fn run_test(&self, engine: &mut Engine, set: &TestSet, test: &TestEntry) -> Outcome<TestRun> {
        self.folders.lend(|folder| self.run_in(folder, engine, set, test))
    }

    fn run_in(&self, folder: &ScratchFolder, engine: &mut Engine, set: &TestSet, test: &TestEntry) -> Outcome<TestRun> {
        let name = test.input.name();
        let (input, answer, setup) = match self.plain(engine, set, test, folder) {
            Ok(prepared) => prepared,
            Err(failure) => {
                let result = self.measured(TestResult::judged(name, Err(failure)), None);
                return Ok(TestRun {
                    result,
                    finished: None,
                    printed_nothing: false,
                    feedback: Feedback::default(),
                    is_cut_short: false,
                });
            }
        };
        let output = folder.path("output");
        let check = answer.as_ref().map(|_| self.check);
        let case = TestCase { input: &input, answer: answer.as_ref(), setup: &setup, output: Some(&output), check };
        let Judgement { verdict, mut detail, finished, has_ended_well, wrong_word, feedback, is_cut_short } =
            judge(&self.solution, &case, &self.limits, engine)?;

        if verdict == Verdict::Ran {
            detail.insert_str(0, "it has no answer; the output is kept");
        }
        let mut diff = Vec::new();
        if let Some([answer, output]) =
            answer.as_ref().filter(|_| verdict == Verdict::WrongAnswer).and_then(|answer| starts(answer, &output))
        {
            let is_whole = [&answer, &output].iter().all(|text| (text.len() as u64) < HINTED);
            detail.extend(
                compare_words(&answer, &output)
                    .filter(|_| is_whole && !is_cut_short)
                    .map(|hint| format!("; {}", hint.advice)),
            );
            // An output that a checker rejects need not be wrong where it differs from the answer.
            if wrong_word.is_some() || is_whole && !self.check.has_checker() {
                diff = diff::around(&answer, &output, wrong_word, is_whole);
            }
        }
        let is_fair = if has_ended_well { Ok(()) } else { self.check.verify_input(engine, &input) };
        let mut is_fair = test.before.unless_changed(is_fair);
        if let Some(target) = self.keep.map(|kept| kept.join(&test.result)) {
            if has_ended_well {
                is_fair = is_fair.and_then(|()| keep(&output, &target, engine));
            } else if target.exists() {
                detail += &format!("; {} is left from an earlier run", printable(target));
            }
        }
        let mut result = TestResult { diff, ..TestResult::judged(name, is_fair.map(|()| (verdict, detail))) };
        if let Some(editor_mark) = (result.code == AT_FAULT).then(|| editor_mark(&input)).flatten() {
            result.detail += &format!("; the input holds {editor_mark}, which the solution got as it is");
        }
        let printed_nothing =
            result.code == 0 && is_blank(&output) && (verdict == Verdict::Ran || !self.check.has_checker());
        Ok(TestRun {
            result: self.measured(result, Some(&finished)),
            finished: Some(finished),
            printed_nothing,
            feedback,
            is_cut_short,
        })
    }

    fn plain(&self, engine: &mut Engine, set: &TestSet, test: &TestEntry, folder: &ScratchFolder) -> Outcome<Prepared> {
        let answer = self.check.answer_to(set, test)?;
        let input = folder.plain(&test.input, "input", engine.pool()).map_err(blame_jury)?;
        let answer = self.check.plain_answer(engine, &input, answer.as_ref(), folder)?;
        if answer.is_none() && self.keep.is_none() {
            return Err(unable!("{} (with -o DIR, the solution makes the answers)", test.no_answer()));
        }
        let setup = self.check.problem.setup(input.path())?;
        Ok((input, answer, setup))
    }

    /// The fields are null for a test that was not run.
    fn measured(&self, result: TestResult, finished: Option<&Finished>) -> TestResult {
        let extra = Some(TestExtra::Run {
            cpu_seconds: finished.map(|finished| finished.cpu.total().as_secs_f64()),
            wall_seconds: finished.map(|finished| finished.wall.as_secs_f64()),
            waited_seconds: finished.map(|finished| finished.waited.as_secs_f64()),
            peak_memory_bytes: finished.map(|finished| finished.peak_memory),
        });
        TestResult { time: finished.map(|finished| finished.time(self.limits.clock)), extra, ..result }
    }
}

fn keep(output: &Path, target: &Path, engine: &Engine) -> Outcome {
    let mut sink = Sink::open_with_folders(target, engine.pool())?;
    let output = File::open(output).map_err(reading(output))?;
    let copied = io::copy(&mut io::BufReader::with_capacity(256 << 10, output), &mut sink);
    copied.map_err(writing(&sink.name)).and_then(|_| sink.commit())
}

fn is_blank(output: &Path) -> bool {
    let bytes = File::open(output).map(|file| io::BufReader::with_capacity(256, file).bytes());
    bytes.is_ok_and(|mut bytes| bytes.all(|byte| byte.is_ok_and(|byte| byte.is_ascii_whitespace())))
}

/// The start of the answer, and that of the output.
fn starts(answer: &InputFile, output: &Path) -> Option<[Vec<u8>; 2]> {
    let read = |path: &Path| {
        let mut text = Vec::new();
        File::open(path).and_then(|file| file.take(HINTED).read_to_end(&mut text)).ok().map(|_| text)
    };
    Some([read(answer.on_disk()?)?, read(output)?])
}

/// Names a mark that an editor may have put in `input`, such as carriage returns, which a solution does not expect.
fn editor_mark(input: &InputFile) -> Option<&'static str> {
    let head = input.head()?;
    invisible_mark(&head).or(head.contains(&b'\r').then_some("carriage returns"))
}

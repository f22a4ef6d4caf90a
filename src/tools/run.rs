//! Running a solution over a test set.

use std::fs::{self, File};
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use serde_json::json;

use super::check::{Check, TestFiles, blame_jury, invisible_mark};
use super::hints::{Hint, compare_words};
use super::inputs::InputFile;
use super::runner::{Assignment, Runner, Verdict, WORDINESS};
use super::scratch::ScratchFolder;
use super::sets::report::TestResult;
use super::sets::{TestEntry, TestSet, in_order};
use crate::Engine;
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::host::files::Sink;
use crate::host::process::Finished;
use crate::host::text::printable;

/// The verdict on a run that ended well, and that has no answer to be compared with.
pub const UNCHECKED: &str = "OK";
/// A longer output gets no hint.
const HINTED: u64 = 8 << 20;
/// The least limit on an output, where there is no answer to go by.
const UNKNOWN_OUTPUT: u64 = 1 << 30;

pub struct SetRun<'a> {
    pub runner: Runner,
    pub check: &'a Check<'a>,
    /// With none, it follows the size of each answer.
    pub output_limit: Option<u64>,
    pub jobs: NonZeroUsize,
    /// The folder for the outputs.
    pub keep: Option<&'a Path>,
}

/// A test as the solution and the comparison get it: in plain files.
struct Prepared {
    input: InputFile,
    answer: Option<InputFile>,
    arguments: Vec<String>,
}

impl SetRun<'_> {
    /// Gives `each` the results, in the order of the tests. A solution that cannot be started ends it all.
    pub fn run(
        &self,
        engine: &Engine,
        set: &TestSet,
        mut each: impl FnMut(TestResult, Option<Finished>) -> Outcome + Send,
    ) -> Outcome {
        let work = |place: usize, engine: &mut Engine| self.run_test(engine, set, &set.tests[place]);
        in_order(set.tests.len(), self.jobs, engine, work, |(result, finished)| each(result, finished))
    }

    pub(super) fn run_test(
        &self,
        engine: &mut Engine,
        set: &TestSet,
        test: &TestEntry,
    ) -> Outcome<(TestResult, Option<Finished>)> {
        let (name, scratch) = (test.input.name(), ScratchFolder::new()?);
        let Prepared { input, answer, arguments } = match self.prepare(engine, set, test, &scratch) {
            Ok(prepared) => prepared,
            Err(failure) => return Ok((self.measured(TestResult::judged(name, Err(failure)), None), None)),
        };
        let size = |file: &InputFile| file.size().unwrap_or(0).saturating_mul(WORDINESS);
        let output_limit = self.output_limit.unwrap_or_else(|| match &answer {
            Some(answer) => size(answer).saturating_add(self.check.problem.run_limits().output_mib << 20),
            None => size(&input).max(UNKNOWN_OUTPUT),
        });
        let output = scratch.path("output");
        let plain = input.on_disk().expect("it is plain");
        let (finished, failed) =
            self.runner.run(Assignment { arguments: &arguments, input: plain, output: &output, output_limit })?;

        let target = self.keep.map(|folder| folder.join(&test.result));
        let kept = target.as_ref().filter(|_| failed.is_none()).map(|target| keep(&output, target, engine));
        let stale = target.filter(|target| kept.is_none() && target.exists());
        let files = TestFiles { input, output: InputFile::new(&output), answer };
        let mut result = match (kept, failed) {
            (Some(Err(failure)), _) => TestResult::judged(name, Err(failure)),
            (_, Some(failed)) => {
                TestResult::judged(name, self.check.verify_input(engine, &files.input).map(|()| failed))
            }
            _ if files.answer.is_none() => {
                TestResult::new(name, UNCHECKED, 0, "it has no answer; the output is kept".into())
            }
            _ => TestResult::judged(name, self.check.run(engine, &files).and_then(|result| result.verdict())),
        };
        if let Some(hint) = (result.verdict == Verdict::WrongAnswer.name()).then(|| hint(&files)).flatten() {
            result.detail += &format!("; {}", hint.advice);
        }
        if let Some(oddity) = (result.code == AT_FAULT).then(|| oddity(&files.input)).flatten() {
            result.detail += &format!("; the input holds {oddity}, which the solution got as it is");
        }
        if let Some(stale) = stale {
            result.detail += &format!("; {} is left from an earlier run", printable(stale));
        }
        Ok((self.measured(result, Some(&finished)), Some(finished)))
    }

    fn prepare(
        &self,
        engine: &mut Engine,
        set: &TestSet,
        test: &TestEntry,
        scratch: &ScratchFolder,
    ) -> Outcome<Prepared> {
        let answer = self.check.answer_to(set, test)?;
        let input = scratch.plain(&test.input, "input", engine.pool()).map_err(blame_jury)?;
        let answer = self.check.plain_answer(engine, &input, answer.as_ref(), scratch)?;
        if answer.is_none() && self.keep.is_none() {
            return Err(Failure::unable(format!("{} (with -o DIR, the solution makes the answers)", test.no_answer())));
        }
        let arguments = self.check.problem.jury().map_or(Ok(Vec::new()), |jury| jury.arguments(input.path()))?;
        Ok(Prepared { input, answer, arguments })
    }

    /// The fields are null for a test that was not run.
    fn measured(&self, result: TestResult, finished: Option<&Finished>) -> TestResult {
        let fields = json!({
            "cpu_seconds": finished.map(|finished| finished.cpu.total().as_secs_f64()),
            "wall_seconds": finished.map(|finished| finished.wall.as_secs_f64()),
            "waited_seconds": finished.map(|finished| finished.waited.as_secs_f64()),
            "peak_memory_bytes": finished.map(|finished| finished.peak_memory),
        });
        TestResult { time: finished.map(|finished| finished.time(self.runner.clock)), fields, ..result }
    }
}

fn keep(output: &Path, target: &Path, engine: &Engine) -> Outcome {
    let mut sink = Sink::open_with_folders(target, engine.pool())?;
    let output = File::open(output).map_err(|error| Failure::reading(printable(output), error))?;
    let copied = io::copy(&mut io::BufReader::with_capacity(256 << 10, output), &mut sink);
    copied.map_err(|error| Failure::writing(&sink.name, error)).and_then(|_| sink.commit())
}

fn hint(files: &TestFiles) -> Option<Hint> {
    let read =
        |file: &InputFile| file.size().filter(|&size| size <= HINTED).and_then(|_| fs::read(file.on_disk()?).ok());
    compare_words(&read(files.answer.as_ref()?)?, &read(&files.output)?)
}

/// What an editor may have put at the start of `input`, and a solution does not expect.
fn oddity(input: &InputFile) -> Option<&'static str> {
    let head = input.head()?;
    invisible_mark(&head).or(head.contains(&b'\r').then_some("carriage returns"))
}

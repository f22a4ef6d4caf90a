//! Judging the outputs to a whole test set.

use std::path::Path;

use super::result::TestFiles;
use super::{Check, blame_jury};
use crate::engine::Engine;
use crate::host::{AT_FAULT, Failure, Outcome};
use crate::judge::inputs::InputFile;
use crate::judge::sets::report::TestResult;
use crate::judge::sets::{Outputs, Selection, TestEntry, TestSet};
use crate::judge::verdict::Verdict;

impl Check<'_> {
    /// Warns of missing or ambiguous answer files, if a solver can take their place. Without a solver they are errors.
    pub fn warn_of_unpaired_answers(&self, set: &mut TestSet) {
        if !self.needs_answer() {
            set.warn_of_unpaired();
        }
    }

    /// The answer beside an input that was named alone, for a problem that needs one.
    pub fn answer_beside(&self, input: &Path, output: &InputFile, selection: Selection) -> Outcome<Option<InputFile>> {
        let mut set = TestSet::find(&[input.to_owned()], selection)?;
        set.pair_named_files();
        set.tests.iter_mut().for_each(|test| test.disown(output));
        set.tests.first().map_or(Ok(None), |test| self.answer_to(&set, test))
    }

    /// The answer that `test` is judged by. The error is the jury's.
    pub fn answer_to(&self, set: &TestSet, test: &TestEntry) -> Outcome<Option<InputFile>> {
        test.input.refusal().cloned().map(blame_jury).map_or(Ok(()), Err)?;
        match set.answer(test) {
            Ok(answer) => Ok(answer.cloned()),
            Err(ambiguity) if self.needs_answer() => Err(Failure::unable(ambiguity)),
            Err(_) => Ok(None),
        }
    }

    /// Passes the results to `each`, in the order of the tests.
    pub fn run_set(
        &self,
        engine: &Engine,
        set: &TestSet,
        outputs: &Outputs,
        each: impl FnMut(TestResult) -> Outcome + Send,
    ) -> Outcome {
        // One large test among small ones is better off with all the threads.
        let sizes = Vec::from_iter(set.tests.iter().filter_map(|test| test.input.size()));
        let workers = sizes.iter().max().and_then(|&most| sizes.iter().sum::<u64>().checked_div(most)).unwrap_or(1);
        let work = |engine: &mut Engine, (test, output): (&TestEntry, &Outcome<InputFile>)| {
            let name = test.input.name();
            Ok(match (self.answer_to(set, test), output) {
                // Only a solver has answers of its own to compare that file with.
                (Ok(Some(answer)), Ok(output))
                    if output.is_same_as(&answer) && (self.needs_answer() || self.has_checker()) =>
                {
                    TestResult::skipped(name, format!("{} is both the output and the answer", answer.name()))
                }
                (answer, output) => {
                    TestResult::judged(name, answer.and_then(|answer| self.compare_saved(engine, test, answer, output)))
                }
            })
        };
        engine.in_order(engine.threads().min(workers as usize), set.tests.iter().zip(outputs), work, each)
    }

    fn compare_saved(
        &self,
        engine: &mut Engine,
        test: &TestEntry,
        answer: Option<InputFile>,
        output: &Outcome<InputFile>,
    ) -> Outcome<(Verdict, String)> {
        if answer.is_none() && self.needs_answer() {
            return Err(Failure::unable(test.no_answer()));
        }
        match output.clone() {
            Ok(output) => self.run(engine, &TestFiles { input: test.input.clone(), output, answer })?.verdict(),
            Err(missing) if missing.code == AT_FAULT => {
                self.verify_input(engine, &test.input).map(|()| (Verdict::WrongAnswer, missing.message))
            }
            Err(failure) => Err(failure),
        }
    }
}

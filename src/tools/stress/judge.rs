//! Running the solution on one test, and giving its verdict.

use std::fs;

use super::Stress;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::Finished;
use crate::host::text::printable;
use crate::problems::definition::{Solver, StressSuite, Test};
use crate::tools::check::{Comparison, Dialect};
use crate::tools::runner::Verdict;
use crate::tools::scratch::ScratchFolder;
use crate::{Engine, Input};

/// A test, and what the solution made of it.
#[derive(Debug, Clone)]
pub struct Trial {
    pub test: Test,
    pub verdict: Verdict,
    /// The reason for the verdict, in one line.
    pub detail: String,
    /// The place in `test` of the first wrong answer.
    pub wrong_case: Option<usize>,
    pub expected: Vec<u8>,
    pub output: Vec<u8>,
    pub finished: Finished,
}

impl Trial {
    pub fn repeats(&self, other: &Self) -> bool {
        self.verdict == other.verdict && (self.verdict != Verdict::WrongAnswer || self.output == other.output)
    }
}

/// Tries one solution. Shrinking and diagnosis need nothing else of it.
pub trait Judge {
    /// `test` must be legal.
    fn run(&mut self, test: Test) -> Outcome<Trial>;
}

/// Runs the user's program.
pub struct ProgramJudge<'a> {
    stress: &'a Stress<'a>,
    suite: &'a dyn StressSuite,
    solver: &'a dyn Solver,
    engine: Engine,
    scratch: ScratchFolder,
}

impl<'a> ProgramJudge<'a> {
    pub fn new(stress: &'a Stress<'a>) -> Outcome<Self> {
        let (suite, solver) = (stress.problem.stress_suite()?, stress.problem.solver()?);
        Ok(Self { stress, suite, solver, engine: Engine::new().with_threads(1), scratch: ScratchFolder::new()? })
    }

    /// The verdict, its reason, and the place of the first wrong case.
    fn compare(&self, input: &[u8], expected: &[u8], output: Vec<u8>) -> (Verdict, String, Option<usize>) {
        let mut comparison =
            Comparison::new(Input::reader(std::io::Cursor::new(output)), Dialect::PRINTED, &self.engine);
        comparison.expect(expected);
        match comparison.finish() {
            Ok(mut differences) => {
                differences.show_cases(|cases| self.stress.problem.show_cases(Input::bytes(input), cases));
                let verdict = if differences.is_right() { Verdict::Accepted } else { Verdict::WrongAnswer };
                (verdict, differences.describe(), differences.first_wrong_case().map(|(case, _)| case as usize - 1))
            }
            Err(error) => (Verdict::WrongAnswer, format!("the output cannot be read: {error}"), None),
        }
    }
}

impl Judge for ProgramJudge<'_> {
    fn run(&mut self, test: Test) -> Outcome<Trial> {
        assert!(self.suite.allows(&test), "only legal tests may be used");
        let (input_path, output_path) = (self.scratch.path("input"), self.scratch.path("output"));
        let (input, mut expected) = (self.suite.text(&test), Vec::new());
        self.solver.solve(&mut self.engine, Input::bytes(&input), &mut expected).map_err(Failure::unable)?;
        // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
        let _ = (fs::remove_file(&input_path), fs::remove_file(&output_path));
        fs::write(&input_path, &input).map_err(|error| Failure::writing(printable(&input_path), error))?;

        let output_limit = self.stress.problem.run_limits().output_mib << 20;
        let (finished, failed) = self.stress.runner.run(&[], &input_path, &output_path, output_limit)?;
        let output = fs::read(&output_path).map_err(|error| Failure::reading(printable(&output_path), error))?;
        let (verdict, detail, wrong_case) = match failed {
            Some((verdict, detail)) => (verdict, detail, None),
            None => self.compare(&input, &expected, output.clone()),
        };
        Ok(Trial { test, verdict, detail, wrong_case, expected, output, finished })
    }
}

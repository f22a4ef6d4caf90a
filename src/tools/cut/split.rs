//! Turning one input into a folder of tests, which appears whole or not at all.

use std::path::Path;

use super::parts::{PartLimits, Parts};
use crate::engine::{CaseRange, Engine, Error};
use crate::games::game::Game;
use crate::host::files::{StagedFolder, publish_folder};
use crate::host::{Failure, Monitor, Outcome, Sink, printable, writing};
use crate::judge::{InputFile, Io, Problem};
use crate::tools::validate::Validation;

#[derive(Debug)]
pub struct Splitting<'a> {
    pub problem: &'a Problem,
    pub input: InputFile,
    pub folder: &'a Path,
    /// With `None`, the contest's limits apply.
    pub limits: Option<PartLimits>,
    /// Whether the problem's validators must accept each test.
    pub validates: bool,
    pub with_answers: bool,
    pub io: Io,
}

#[derive(Debug)]
pub struct SplitSummary {
    pub cases: u64,
    pub tests: u64,
    /// The names of the first test and the last.
    pub names: [String; 2],
    /// The tests that are a single case of more than the size.
    pub oversized: u64,
}

impl Splitting<'_> {
    pub fn run(&self, engine: &mut Engine, monitor: &dyn Monitor) -> Outcome<SplitSummary> {
        let cutter = self.problem.cutter()?;
        let name = self.input.name();
        let target = printable(self.folder);
        let solver = self.with_answers.then(|| self.problem.solver()).transpose()?;
        let contest = cutter.test_limits();
        let limits =
            self.limits.clone().unwrap_or(PartLimits { cases: contest.cases, sums: contest.sums, ..PartLimits::NONE });
        let input = self.input.open(self.io)?;
        monitor.follow(input.progress());
        let staged = StagedFolder::at(self.folder)?;

        let mut parts = Parts::new(&staged.path, limits, contest.lines_per_case);
        let cases = cutter.cut(engine, input, CaseRange::ALL, &mut parts);
        let cases = cases.and_then(|cases| parts.finish().map(|()| cases).map_err(Error::Write));
        if let Some(refusal) = parts.refusal.take() {
            return Err(Failure { message: format!("{name}: {}", refusal.message), ..refusal });
        }
        let cases = cases.map_err(|error| self.input.failure(error, &target))?;
        if cases == 0 {
            return Err(at_fault!("{name}: there is no case to make a test of"));
        }
        self.complete(solver, engine, &staged.path, &parts)?;
        let names = [1, parts.written].map(|part| parts.name(part));
        let summary = SplitSummary { cases, tests: parts.written, names, oversized: parts.oversized };
        drop(parts);
        publish_folder(&staged).map(|()| summary).map_err(writing(target))
    }

    /// Validates each test, and writes its answers.
    fn complete(&self, solver: Option<&Game>, engine: &Engine, staged: &Path, parts: &Parts<'_>) -> Outcome {
        // With no validator, the inferred script is all that is known of the limits.
        let validators =
            &self.problem.validators().or_else(|lack| self.problem.guessed().map(|own| vec![own]).ok_or(lack))?;
        let validation = Validation::of_contest(self.problem, validators, self.io);
        let work = |engine: &mut Engine, place: usize| {
            let name = parts.name(place as u64 + 1);
            let path = staged.join(&name);
            let shown = self.folder.join(&name);
            let input = InputFile::new(&shown).copied_to(path.clone());
            if self.validates {
                validation.ask_all(engine, &input, None).map_err(|failure| {
                    let remedy = "no test is written: --limits none writes them as they are";
                    Failure { message: format!("a test would not be valid: {}; {remedy}", failure.message), ..failure }
                })?;
            }
            let Some(solver) = solver else { return Ok(()) };
            let mut answers = Sink::open(Some(&path.with_extension("ans")), engine.pool())?;
            let solved = solver.solve(engine, input.open(Io::Auto)?, &mut answers);
            solved.map_err(|error| input.failure(error, &printable(shown.with_extension("ans"))))?;
            answers.commit()
        };
        engine.in_order(engine.threads(), 0..parts.written as usize, work, Ok)
    }
}

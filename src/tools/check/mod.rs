//! Judging a program's output against the right answers, in bounded memory.

mod compare;
mod dialect;
#[cfg(test)]
mod tests;
mod words;

use std::io::{self, Write};

use super::inputs::{InputFile, Io};
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::problems::definition::Definition;
use crate::{Engine, Error};
pub use compare::{Comparison, Differences};
pub use dialect::{Dialect, invisible_mark};

#[derive(Debug)]
pub struct Check<'a> {
    pub problem: &'a dyn Definition,
    pub input: InputFile,
    pub output: InputFile,
    pub answer: Option<InputFile>,
    /// How the output is read.
    pub dialect: Dialect,
    pub io: Io,
}

/// What came of a check. A failure of the input or of the answer file is the jury's.
#[derive(Debug)]
pub enum CheckResult {
    Right(String),
    Wrong(String),
    /// The output could not be opened.
    NoOutput(Failure),
}

impl Check<'_> {
    /// The input is always solved, so that a broken answer file is never taken for a wrong output.
    pub fn run(&self, engine: &mut Engine) -> Outcome<CheckResult> {
        let jury_fault = |source: &InputFile, error: Error| match error.into_failure(&source.name(), "") {
            failure if failure.code == AT_FAULT => {
                Failure::unable(format!("the jury's file is broken: {}", failure.message))
            }
            failure => failure,
        };
        let solver = self.problem.solver()?;
        let input = self.input.open(self.io)?;
        let answer = self.answer.as_ref().map(|answer| answer.open(self.io)).transpose()?;
        let output = match self.output.open(self.io) {
            Ok(opened) => opened,
            Err(failure) => return Ok(CheckResult::NoOutput(failure)),
        };
        let jurys = Dialect { ignore_case: self.dialect.ignore_case, ..Dialect::SAVED };
        let mut both = Both(
            Comparison::new(output, self.dialect, engine),
            answer.map(|answer| Comparison::new(answer, jurys, engine)),
        );
        solver.solve(engine, input, &mut both).map_err(|error| jury_fault(&self.input, error))?;

        if let Some((source, comparison)) = self.answer.as_ref().zip(both.1) {
            let differences = comparison.finish().map_err(|error| jury_fault(source, error))?;
            if !differences.is_right() {
                return Err(Failure::unable(format!(
                    "the jury's answer file is broken: {}: {}",
                    source.name(),
                    self.describe(&differences)
                )));
            }
        }
        Ok(match both.0.finish() {
            Ok(differences) if differences.is_right() => CheckResult::Right(differences.describe(None)),
            Ok(differences) => CheckResult::Wrong(self.describe(&differences)),
            Err(Error::Malformed(fault)) => CheckResult::Wrong(format!("the output cannot be read: {}", fault.cause)),
            Err(error) => return Err(error.into_failure(&self.output.name(), "")),
        })
    }

    fn describe(&self, differences: &Differences) -> String {
        // A stream cannot be read a second time.
        let again = differences.first_wrong_case().filter(|_| !self.input.is_stdin() && self.input.size().is_some());
        let excerpt = again.and_then(|case| self.problem.show_case(self.input.open(self.io).ok()?, case));
        differences.describe(excerpt.as_deref())
    }
}

/// Gives the right answers to the output's comparison, and to the answer file's.
struct Both(Comparison, Option<Comparison>);

impl Write for Both {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        std::iter::once(&mut self.0).chain(&mut self.1).for_each(|comparison| comparison.expect(lines));
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

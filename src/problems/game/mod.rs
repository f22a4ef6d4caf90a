//! What the built-in games have in common: a [`Game`] declares one, and gives the tools the rest.

mod assets;
mod cut;
mod export;
pub mod generate;
mod limits;
mod specimens;
mod stress;
mod text;
pub mod validate;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use limits::{Limits, SubtaskLimit};
pub use text::list_piles;

use self::generate::Profile;
use super::definition::{
    Casebook, Cutter, Definition, Export, Generator, GivenLimits, Mistake, RunLimits, Solver, Specimens, StressSuite,
    Subtask, Validator,
};
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::{Failure, Outcome};
use crate::{Cause, Engine, Error, Field, Input, Stats};

/// Solves inputs of one particular problem.
type SolveFn = fn(&mut Engine, Inputs<'_, '_>, &mut dyn Destination<Stats>);

/// One built-in game. Its samples, statement and submissions are in `data/NAME`.
#[derive(Debug)]
pub struct Game {
    /// Lower-case letters and digits.
    pub name: &'static str,
    /// The title of its statement.
    pub title: &'static str,
    /// The contest that it comes from.
    pub source: &'static str,
    /// Who made it, as far as is known.
    pub authors: &'static [&'static str],
    /// The contest's limits.
    pub limits: Limits,
    /// What one of a case's numbers is called.
    pub noun: &'static str,
    /// The words that an answer can be. With none, it is a number below the modulus.
    pub words: &'static [&'static str],
    /// The engine, on this problem.
    pub solve: SolveFn,
    /// Whether the solver scans for parities, and not values.
    pub parities_only: bool,
    /// Explains one case, in lines of text.
    pub explain: fn(&[u64]) -> String,
    /// Kinds of test. The first is the default.
    pub profiles: &'static [Profile],
    /// Known mistakes. The first that matches is reported.
    pub mistakes: &'static [Mistake],
}

impl Definition for Game {
    fn name(&self) -> &str {
        self.name
    }

    fn run_limits(&self) -> RunLimits {
        RunLimits { time: Duration::from_secs(self.limits.seconds), ..RunLimits::DEFAULT }
    }

    fn show_cases(&self, input: Input<'_>, cases: &[u64]) -> Vec<String> {
        text::show_cases(self.limits.layout, input, cases)
    }

    fn cutter(&self) -> Outcome<&dyn Cutter> {
        Ok(self)
    }

    fn solver(&self) -> Outcome<&dyn Solver> {
        Ok(self)
    }

    fn subtasks(&self) -> Vec<Subtask> {
        export::subtasks(&self.limits)
    }

    fn validators(&self, flags: &[String]) -> Outcome<Vec<Box<dyn Validator + '_>>> {
        Ok(vec![Box::new(validate::GameValidator::new(self, flags)?)])
    }

    fn generator(&self) -> Outcome<&dyn Generator> {
        Ok(self)
    }

    fn stress_suite(&self) -> Option<&dyn StressSuite> {
        Some(self)
    }

    fn casebook(&self) -> Option<&dyn Casebook> {
        Some(self)
    }

    fn export(&self) -> Outcome<Box<dyn Export + '_>> {
        Ok(Box::new(export::GameExport::new(self)))
    }

    /// The probes know the tests that a package of any format has with the default seed.
    fn specimens(&self, given: GivenLimits) -> Outcome<Specimens> {
        let (mut export, mut engine) = (self.export()?, Engine::new());
        for subtask in (0..self.limits.subtasks.len()).map(Some).chain([None]) {
            export.secret_tests(&mut engine, subtask, 0)?;
        }
        Ok(Specimens { programs: export.specimens(given, given.over(self.run_limits())), omissions: Vec::new() })
    }
}

impl Solver for Game {
    fn solve_all(&self, engine: &mut Engine, inputs: Inputs<'_, '_>, destination: &mut dyn Destination<Stats>) {
        (self.solve)(engine, inputs, destination);
    }

    fn explain(&self, piles: &[u64]) -> Outcome<String> {
        match self.limits.layout.fixed_len() {
            _ if piles.contains(&0) => Err(Failure::at_fault(Cause::Zero { field: Field::Pile })),
            Some(wanted) if wanted != piles.len() => {
                Err(Failure::unable(format!("a case of {} is {wanted} numbers, found {}", self.name, piles.len())))
            }
            _ if piles.is_empty() => Err(Failure::unable("expected at least one pile")),
            _ => Ok((self.explain)(piles)),
        }
    }

    fn read_cases(
        &self,
        input: Input<'_>,
        wanted: RangeInclusive<u64>,
        each: &mut dyn FnMut(Vec<u64>),
    ) -> Result<u64, Error> {
        text::read_whole_cases(self.limits.layout, input, wanted, each)
    }

    fn scans_parities(&self) -> bool {
        self.parities_only
    }
}

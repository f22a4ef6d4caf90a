//! What the built-in games have in common: a [`Game`] declares one, and gives the tools the rest.

pub mod assets;
mod cut;
pub mod generate;
mod limits;
mod mistakes;
mod stress;
mod text;
pub mod validate;

use std::io::Write;

use self::generate::Profile;
pub use self::limits::{Limits, SubtaskLimit};
pub use self::mistakes::{Mistake, Symptom, Test, one_by_one};
pub use self::stress::edges::edge_tests;
pub use self::stress::{planned_tests, random_test};
pub use self::text::{list_piles, read_whole_cases, show_cases};
use crate::engine::cases::Scanned;
use crate::engine::input::Inputs;
use crate::engine::output::{Destination, with_one_input};
use crate::engine::{Cause, Engine, Error, Field, Input, Stats};
use crate::host::{Failure, Outcome};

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
    pub limits: Limits,
    /// What one of a case's numbers is called.
    pub noun: &'static str,
    /// The words that an answer can be. With none, it is a number below the modulus.
    pub words: &'static [&'static str],
    /// Runs the engine on this game.
    pub solve_all: fn(&mut Engine, Inputs<'_, '_>, &mut dyn Destination<Stats>),
    /// What the solver scans of each number.
    pub scanned: Scanned,
    /// Explains one case, in lines of text.
    pub explain: fn(&[u64]) -> String,
    /// Kinds of test. The first is the default.
    pub profiles: &'static [Profile],
    /// Known mistakes. The first that matches is reported.
    pub mistakes: &'static [Mistake],
}

impl Game {
    /// Writes a line for each case, as [`Engine::solve`] does.
    pub fn solve(
        &self,
        engine: &mut Engine,
        input: Input<'_>,
        writer: &mut (dyn Write + Send),
    ) -> Result<Stats, Error> {
        with_one_input(input, writer, |inputs, destination| (self.solve_all)(engine, inputs, destination))
    }

    /// Explains one case, which is given without its `N`.
    pub fn explain(&self, piles: &[u64]) -> Outcome<String> {
        match self.limits.layout.fixed_len() {
            _ if piles.contains(&0) => Err(Failure::at_fault(Cause::Zero { field: Field::Pile })),
            Some(wanted) if wanted != piles.len() => {
                Err(unable!("a case of {} is {wanted} numbers, found {}", self.name, piles.len()))
            }
            _ if piles.is_empty() => Err(Failure::unable("expected at least one pile")),
            _ => Ok((self.explain)(piles)),
        }
    }
}

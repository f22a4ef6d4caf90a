//! The one interface between the tools and a problem, whatever stands behind it.
//!
//! A problem gives only the parts that it has. A tool asks for those that it needs, and a missing
//! one ends the command with exit code 2.

mod cutter;
mod export;
mod generator;
mod jury;
mod outline;
mod specimen;
mod stress;
mod validator;
mod verdict;

use std::fmt::Debug;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

pub use cutter::{CaseRange, CaseWriter, Cutter, TestLimits};
pub use export::{Credit, Export, Sentence, Statement, Subtask, TestFile, short_name};
pub use generator::{Generator, GeneratorOptions, Recipe};
pub use jury::{Activity, Expectation, Invocation, Jury, OutputRules, OwnTests, Submission, Timing, matches_within};
pub use outline::{Dimension, Item, ItemKind, List, ListExtent, Outline, Rounds, TextSpan};
pub use specimen::{GivenLimits, MANIFEST, Manifest, Probe, Specimen, Specimens};
pub use stress::{Casebook, Mistake, NamedTest, StressSuite, Symptom, Test, one_by_one};
pub use validator::{Limit, Strictness, Summary, Validator, Variable};
pub use verdict::Verdict;

use crate::engine::input::Inputs;
use crate::engine::output::{Destination, with_one_input};
use crate::host::failure::{Failure, Outcome};
use crate::{Engine, Error, Input, Stats};

/// All that the tools know of a problem.
pub trait Definition: Debug + Send + Sync {
    /// What messages and reports call it.
    fn name(&self) -> &str;

    /// What a judge calls it, unless told otherwise.
    fn short_name(&self) -> String {
        self.name().to_owned()
    }

    /// The files that describe it, apart from its tests. No command may write over these.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn run_limits(&self) -> RunLimits {
        RunLimits::DEFAULT
    }

    /// The start of each of `cases`, which count from 1 and rise, for a message. It may give fewer.
    fn show_cases(&self, _input: Input<'_>, _cases: &[u64]) -> Vec<String> {
        Vec::new()
    }

    fn cutter(&self) -> Outcome<&dyn Cutter> {
        Err(lacks(self.name(), "known cases", GAME_OR_SCRIPT))
    }

    fn solver(&self) -> Outcome<&dyn Solver> {
        Err(lacks(
            self.name(),
            "solver",
            "a built-in game as PROBLEM (`run -o DIR -- COMMAND` makes answers with a solution)",
        ))
    }

    /// In rising order. None, if the problem is only passed or failed.
    fn subtasks(&self) -> Vec<Subtask> {
        Vec::new()
    }

    /// A test must pass them all, and the programs of its [`Jury`]. `flags` are a judge's, such as [`Subtask::validator_flags`]. Unknown ones are ignored.
    fn validators(&self, _flags: &[String]) -> Outcome<Vec<Box<dyn Validator + '_>>> {
        Err(lacks(self.name(), "validator", GAME_OR_SCRIPT))
    }

    fn generator(&self) -> Outcome<&dyn Generator> {
        Err(lacks(self.name(), "generator", GAME_OR_SCRIPT))
    }

    fn stress_suite(&self) -> Option<&dyn StressSuite> {
        None
    }

    fn casebook(&self) -> Option<&dyn Casebook> {
        None
    }

    /// Starts on the contents of one package.
    fn export(&self) -> Outcome<Box<dyn Export + '_>> {
        Err(lacks(self.name(), "statement and tests to make a package of", GAME))
    }

    /// The programs to try a judge with, which has the `given` limits in place of the problem's.
    fn specimens(&self, _given: GivenLimits) -> Outcome<Specimens> {
        Err(lacks(self.name(), "submissions", "a built-in game or a package as PROBLEM"))
    }

    fn jury(&self) -> Option<&dyn Jury> {
        None
    }
}

const GAME: &str = "a built-in game as PROBLEM";
const GAME_OR_SCRIPT: &str = "a built-in game, a .ctd script or a package as PROBLEM";

fn lacks(problem: &str, part: &str, remedy: &str) -> Failure {
    Failure::unable(format!("{problem} has no {part}: that needs {remedy}"))
}

/// What a solution may use on one test.
#[derive(Debug, Clone, Copy)]
pub struct RunLimits {
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
}

impl RunLimits {
    /// The output limit is the Kattis format's default.
    pub const DEFAULT: Self = Self { time: Duration::from_secs(1), memory_mib: 256, output_mib: 8 };
}

/// Knows the right answers.
pub trait Solver: Sync {
    /// Writes a line for each case of each input.
    fn solve_all(&self, engine: &mut Engine, inputs: Inputs<'_, '_>, destination: &mut dyn Destination<Stats>);

    /// The same for one input, as [`Engine::solve`] does it.
    fn solve(&self, engine: &mut Engine, input: Input<'_>, writer: &mut (dyn Write + Send)) -> Result<Stats, Error> {
        with_one_input(input, writer, |inputs, destination| self.solve_all(engine, inputs, destination))
    }

    /// Explains one case, given without its `N`, in lines of text.
    fn explain(&self, numbers: &[u64]) -> Outcome<String>;

    /// Gives `each` the numbers of the `wanted` cases, as [`Solver::explain`] takes them. Gives the count of all.
    fn read_cases(
        &self,
        input: Input<'_>,
        wanted: RangeInclusive<u64>,
        each: &mut dyn FnMut(Vec<u64>),
    ) -> Result<u64, Error>;

    /// Whether it scans for parities and not for values, so that `bench` times the same scan.
    fn scans_parities(&self) -> bool;
}

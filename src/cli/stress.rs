//! `stonemill stress`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::arguments::{Comparing, ProblemArgument, Solution, duration, program, thread_count};
use super::progress::Progress;
use crate::host::build::Executable;
use crate::host::failure::{AT_FAULT, Outcome};
use crate::host::files::print;
use crate::tools::check::Dialect;
use crate::tools::inputs::Io;
use crate::tools::stress::Stress;

/// Find an input that a solution fails, shrink it, and say why
#[derive(Debug, clap::Args)]
#[command(after_help = "\
This is not a sandbox: every COMMAND, and a package's programs, run with your rights.

Examples:
  stonemill stress input.ctd --reference brute.py -- mine.cpp
  stonemill stress my-package/ -- ./mine
  stonemill stress any --generator 'python3 gen.py' --reference ./brute -- ./mine
  stonemill stress ankgame -- ./my-solution
  stonemill stress puppygm --budget 3s --save failure -- python3 a.py
  stonemill stress ankgame --time-limit 2 --memory-limit 256MiB --json -- java Main")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    #[command(flatten)]
    solution: Solution,
    /// A solution that is known to be right, however slow [default: a game's solver, or a package's accepted one]
    #[arg(long, value_name = "COMMAND", value_parser = program)]
    reference: Option<Arc<Executable>>,
    /// A program that prints a test, given a seed as its last argument [default: tests follow from PROBLEM]
    #[arg(long, value_name = "COMMAND", value_parser = program)]
    generator: Option<Arc<Executable>>,
    #[command(flatten)]
    comparing: Comparing,
    /// The same seed gives the same tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to search for a failure [default: all planned tests, and then random ones until 10s]
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    /// How long to shrink one [default: 5s from the last time that the test halved]
    #[arg(long, value_name = "T", value_parser = duration, hide_short_help = true, help_heading = "Tuning")]
    shrink_budget: Option<Duration>,
    /// Tests run at once
    #[arg(long, value_name = "N", value_parser = thread_count(), default_value = "1")]
    jobs: NonZeroUsize,
    /// The folder for a failure's input, expected and actual output [default: a new temporary one]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { solution, reference, generator, seed, budget, shrink_budget, jobs, save, .. } = self;
        let problem = self.problem.definition()?;
        let (check, runner) = (self.comparing.check(problem, Dialect::PRINTED, Io::Read), solution.runner(problem)?);
        let is_time_limit_stated =
            solution.time_limit.is_some() || problem.jury().is_none_or(|jury| jury.timing().stated.is_some());
        let stress = Stress {
            check,
            runner,
            is_time_limit_stated,
            reference,
            generator,
            seed,
            budget,
            shrink_budget,
            jobs,
            save,
        };
        let progress = Progress::spinner(false);
        let report = stress.run(&progress)?;
        drop(progress);
        print(if self.json { report.json().to_string() } else { report.text() })?;
        Ok(if report.passed() { 0 } else { AT_FAULT })
    }
}

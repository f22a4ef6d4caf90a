//! `stonemill stress`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::arguments::{ProblemArgument, Solution, duration, thread_count};
use super::progress::Progress;
use crate::host::failure::{AT_FAULT, Outcome};
use crate::host::files::print;
use crate::tools::stress::Stress;

/// Find an input that a solution fails, shrink it, and say what is wrong
#[derive(Debug, clap::Args)]
#[command(after_help = "\
This is not a sandbox: COMMAND runs with your rights.

Examples:
  stonemill stress ankgame -- ./my-solution
  stonemill stress puppygm --budget 3s --save failure -- python3 a.py
  stonemill stress ankgame --time-limit 2 --memory-limit 256MiB --json -- java Main")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    #[command(flatten)]
    solution: Solution,
    /// The same seed gives the same tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to search for a failure
    #[arg(long, value_name = "T", value_parser = duration, default_value = "10s")]
    budget: Duration,
    /// How long to shrink one
    #[arg(long, value_name = "T", value_parser = duration, default_value = "5s")]
    shrink_budget: Duration,
    /// Tests run at once. More than one makes timings less certain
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
        let Self { solution, seed, budget, shrink_budget, jobs, save, .. } = self;
        let problem = self.problem.definition()?;
        let stress = Stress { problem, runner: solution.runner(problem)?, seed, budget, shrink_budget, jobs, save };
        let progress = Progress::spinner(false);
        let report = stress.run(&progress)?;
        drop(progress);
        print(if self.json { report.json().to_string() } else { report.text() })?;
        Ok(if report.passed() { 0 } else { AT_FAULT })
    }
}

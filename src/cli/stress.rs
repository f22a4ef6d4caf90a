//! `stonemill stress`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::{ProblemArgument, duration, thread_count};
use super::judging::{Comparing, RightsArguments, SolutionArguments};
use super::progress::Progress;
use crate::host::{Outcome, print};
use crate::judge::check::Dialect;
use crate::judge::{Executable, Io, Policy};
use crate::tools::stress::{Budget, Stress};

/// Find an input that a solution fails, shrink it, and say why
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Programs can write only to their $TMPDIR, and have no network.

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
    solution: SolutionArguments,
    /// A solution that is known to be right, however slow [default: a game's solver, or a package's accepted one]
    #[arg(long, value_name = "COMMAND")]
    reference: Option<String>,
    /// A program that prints a test, given a seed as its last argument [default: tests follow from PROBLEM]
    #[arg(long, value_name = "COMMAND")]
    generator: Option<String>,
    #[command(flatten)]
    comparing: Comparing,
    /// The same seed gives the same tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to search: a time, or a count such as 500tests [default: all planned tests, then random ones until 10s]
    #[arg(long, value_name = "T", value_parser = budget)]
    budget: Option<Budget>,
    /// How long to shrink a failure, in the same form [default: 5s from the last time that the test halved]
    #[arg(long, value_name = "T", value_parser = budget, hide_short_help = true, help_heading = "Tuning")]
    shrink_budget: Option<Budget>,
    /// Tests run at once
    #[arg(long, value_name = "N", value_parser = thread_count(), default_value = "1")]
    jobs: NonZeroUsize,
    /// The folder for a failure's input, expected and actual output [default: a new temporary one]
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    rights: RightsArguments,
}

fn budget(text: &str) -> Result<Budget, String> {
    let Some(count) = text.strip_suffix("tests").or(text.strip_suffix("test")) else {
        return duration(text).map(Budget::Time);
    };
    let count = count.trim().parse::<NonZeroUsize>().map_err(|_| "expected a count from 1 on, as in 500tests")?;
    Ok(Budget::Tests(count.get()))
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { seed, budget, shrink_budget, jobs, policy, .. } = self;
        let rights = self.rights.rights()?;
        let problem = &self.solution.open(&self.problem.word, &rights)?;
        let check = self.comparing.check(problem, Dialect::PRINTED, Io::Read, &rights)?;
        let check = self.solution.with_interactor(check, &rights)?;
        let program = |option: &str, command: &Option<String>| {
            command
                .as_ref()
                .map(|command| Executable::of_option(option, command, &problem.toolchain(&rights)).map(Arc::new))
                .transpose()
        };
        let reference = program("--reference", &self.reference)?;
        let generator = program("--generator", &self.generator)?;
        let solution = self.solution.build(problem, self.solution.command.clone(), &rights)?;
        let mut limits = self.solution.limits(problem);
        let progress = Progress::spinner(false);
        let limit_note = self.solution.settle_time_limit(&check, &mut limits, jobs, &progress)?;
        let limits = limits.for_program(&solution.executable);
        let stress = Stress {
            check,
            problem_argument: &self.problem.word,
            solution,
            limits,
            limit_note,
            reference,
            generator,
            seed,
            budget,
            shrink_budget,
            jobs,
            save: self.save,
            policy,
        };
        let result = stress.run(&progress)?;
        drop(progress);
        let report = result.report();
        print(if self.json { report.json() } else { result.text() })?;
        Ok(report.code)
    }
}

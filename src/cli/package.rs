//! `stonemill package`

use std::path::PathBuf;

use super::arguments::{JudgeLimits, ProblemArgument, size};
use super::judging::RightsArguments;
use super::progress::Progress;
use super::sets::warn;
use crate::host::{Outcome, print, printable};
use crate::judge::check::Tolerance;
use crate::judge::{Executable, Problem, files_of, refuse_clashes};
use crate::tools::export::{Exported, Format, Request, ScriptProblem};

/// Export a problem for a judge, with tests and known submissions
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill package ankgame --format kattis -o ankgame
  stonemill package polygon.zip --format domjudge -o upload.zip
  stonemill package input.ctd --reference solution.cpp --format bapc -o sum
  stonemill package puppygm --format domjudge --load 200M -o puppygm.zip
  stonemill package seqnim --format flat --test-size 100M --memory-limit 512MiB -o seqnim.zip")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The judge's format
    #[arg(long, value_enum)]
    format: Format,
    /// A new or empty folder. For domjudge and flat, or with a name in .zip or .kpp, a zip
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// For a game: add this much of tests past the contest's limits, to put the judge under load
    #[arg(long, value_name = "SIZE", value_parser = size)]
    load: Option<u64>,
    /// Add one test of this size. With --load, the most that each of those takes [default: 32M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    test_size: Option<u64>,
    /// For a script: a solution that is known to be right. It gives the answers, and is the accepted submission
    #[arg(long, value_name = "COMMAND")]
    reference: Option<String>,
    /// For a script: accept a number whose absolute or relative error is at most this, such as 1e-6
    #[arg(long, value_name = "EPS", value_parser = Tolerance::parse_bound, requires = "reference")]
    tolerance: Option<f64>,
    /// Leave out what the format cannot express and solutions can do without, such as scores
    #[arg(long)]
    allow_loss: bool,
    #[command(flatten)]
    limits: JudgeLimits,
    #[command(flatten)]
    rights: RightsArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { format, seed, load, test_size, allow_loss: allows_loss, .. } = self;
        let rights = self.rights.rights()?;
        let problem = &self.problem.open_with(&rights)?;
        let request = Request {
            problem,
            format,
            seed,
            load: load.or(test_size),
            test_size,
            given: self.limits.given(),
            allows_loss,
        };
        let reference = self
            .reference
            .as_ref()
            .map(|command| Executable::of_option("--reference", command, &problem.toolchain(&rights)));
        let reference = reference.transpose()?;
        refuse_clashes(&files_of(problem, &reference), &[("the package".to_owned(), Some(self.output.clone()))])?;
        let progress = Progress::spinner(false);
        let Exported { tests, warnings } = match (reference, problem.script_file()) {
            (Some(reference), Some(_)) => {
                let made = ScriptProblem::new(request, reference, self.tolerance, &progress)?;
                Request { problem: &Problem::open(&made.folder, &rights)?, ..request }.write(&self.output, &progress)?
            }
            (Some(_), None) => {
                return Err(unable!(
                    "--reference is only for a .ctd script: {} has its own answers, or none",
                    problem.name
                ));
            }
            (None, _) => request.write(&self.output, &progress)?,
        };
        drop(progress);
        warnings.iter().for_each(warn);
        print(format!("{}: a package of {} with {tests} tests", printable(&self.output), problem.name)).map(|()| 0)
    }
}

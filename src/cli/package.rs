//! `stonemill package`

use std::path::PathBuf;

use super::arguments::{JudgeLimits, ProblemArgument, size};
use super::progress::Progress;
use crate::host::{Outcome, note, print, printable};
use crate::tools::export::{Exported, Format, Request};

/// Export a game for a judge, with tests and known submissions
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill package ankgame --format kattis -o ankgame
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
    /// Add this much of tests past the contest's limits, to put the judge under load
    #[arg(long, value_name = "SIZE", value_parser = size)]
    load: Option<u64>,
    /// Add one test of this size. With --load, the most that each of those takes [default: 32M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    test_size: Option<u64>,
    #[command(flatten)]
    limits: JudgeLimits,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { format, seed, load, test_size, .. } = self;
        let problem = &self.problem.open()?;
        let given = self.limits.given();
        let request = Request { problem, format, seed, load: load.or(test_size), test_size, given };
        let progress = Progress::spinner(false);
        let Exported { tests, warning } = request.write(&self.output, &progress)?;
        drop(progress);
        warning.iter().for_each(note);
        print(format!("{}: a package of {} with {tests} tests", printable(&self.output), request.problem.name))
            .map(|()| 0)
    }
}

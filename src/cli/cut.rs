//! `stonemill cut`

use std::path::PathBuf;
use std::time::Duration;

use super::arguments::{ProblemArgument, Reading, case_range};
use super::progress::Progress;
use crate::engine::CaseRange;
use crate::host::Outcome;
use crate::judge::InputFile;
use crate::tools::cut::Cut;
use crate::tools::infer::infer_for;

/// Take one case, or a range, out of an input
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill cut ankgame big.in --case 48213
  stonemill cut puppygm big.in.zst --case 100-199 -o some.in")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// A file, plain or compressed
    #[arg(value_name = "INPUT", default_value = "-")]
    input: PathBuf,
    /// The case, counted from 1. K-L is a range, and K- goes to the end
    #[arg(long, value_name = "K[-L]", value_parser = case_range)]
    case: CaseRange,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let problem = &self.problem.open()?;
        infer_for(problem, Some(Duration::ZERO), &Progress::spinner(self.quiet))?;
        let input = InputFile::new(&self.input);
        let output = self.output.as_deref();
        let progress = Progress::bytes(input.size(), self.quiet);
        let cut = Cut { problem, input, wanted: self.case, output, io: self.reading.io };
        cut.run(&mut self.reading.engine()?, &progress).map(|()| 0)
    }
}

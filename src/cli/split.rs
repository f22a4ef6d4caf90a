//! `stonemill split`

use std::path::PathBuf;

use super::arguments::{LimitsChoice, ProblemArgument, Reading, size};
use super::judging::RightsArguments;
use super::progress::Progress;
use super::sets::warn;
use crate::engine::counted;
use crate::host::{Outcome, print, printable};
use crate::judge::InputFile;
use crate::tools::cut::{PartLimits, SplitSummary, Splitting};
use crate::tools::infer::infer_for;

/// Turn one big input into tests within the contest's limits
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill split ankgame big.in -o tests --answers
  stonemill gen puppygm --size 1G | stonemill split puppygm -o parts --size 100M")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// A file, plain or compressed
    #[arg(value_name = "INPUT", default_value = "-")]
    input: PathBuf,
    /// The folder for the tests: a new one, or an empty one
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Make tests of at most this size instead, such as 100M
    #[arg(long, value_parser = size, conflicts_with = "cases")]
    size: Option<u64>,
    /// Make tests of this many cases instead
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// The limits that each test must keep [default: contest, but none for a game with --size or --cases]
    #[arg(long, value_enum)]
    limits: Option<LimitsChoice>,
    /// Write a .ans beside each test
    #[arg(long)]
    answers: bool,
    #[command(flatten)]
    reading: Reading,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    rights: RightsArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let by_size = self.size.map(|bytes| PartLimits { bytes, ..PartLimits::NONE });
        let limits = by_size.or(self.cases.map(|cases| PartLimits { cases, ..PartLimits::NONE }));
        let problem = &self.problem.open_with(&self.rights.rights()?)?;
        infer_for(problem, None, &Progress::spinner(self.quiet))?;
        let input = InputFile::new(&self.input);
        // A game is split by size to get tests that are past the contest's limits.
        let is_past_limits = limits.is_some() && problem.game.is_some();
        let validates = self.limits.map_or(!is_past_limits, |choice| choice == LimitsChoice::Contest);
        let progress = Progress::bytes(input.size(), self.quiet);
        let folder = &self.output;
        let io = self.reading.io;
        let split = Splitting { problem, input, folder, limits, validates, with_answers: self.answers, io };
        let SplitSummary { cases, tests, names, oversized } = split.run(&mut self.reading.engine()?, &progress)?;
        drop(progress);

        if oversized > 0 {
            warn(format!("{} over --size: a case cannot be split", counted(oversized, "test")));
        }
        let folder = printable(folder);
        let names = names[..if tests == 1 { 1 } else { 2 }].join(" to ");
        let answers = if self.answers { ", with answers" } else { "" };
        print(format!("{folder}: {} in {}, {names}{answers}", counted(cases, "case"), counted(tests, "test")))
            .map(|()| 0)
    }
}

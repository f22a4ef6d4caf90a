//! `stonemill gen`

use std::path::PathBuf;

use super::arguments::{ProblemArgument, Threads, size};
use super::progress::Progress;
use super::sets::warn;
use crate::engine::GeneratorOptions;
use crate::host::{Outcome, allow_closed_pipe, note, print};
use crate::judge::aligned;
use crate::tools::generate::Generation;

/// Make a test, of any size
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill gen ankgame --list
  stonemill gen ankgame --profile dups --seed 7 -o dups.in --answers dups.ans
  stonemill gen puppygm --size 10G -o big.in.zst
  stonemill gen input.ctd --profile edges --set n=200000")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The kind of test [default: uniform]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The same seed and options always give the same bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make exactly this many cases
    #[arg(long, value_name = "T", conflicts_with = "size")]
    cases: Option<u64>,
    /// Make this much text, within 2% or one case: 500M, 4G, 4GiB
    #[arg(long, value_parser = size)]
    size: Option<u64>,
    /// The most piles in a case
    #[arg(long, value_name = "N")]
    max_n: Option<u64>,
    /// The largest pile
    #[arg(long, value_name = "V")]
    max_value: Option<u64>,
    /// Give a script's variable this value, such as n=200000. It can be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// The file for the test, compressed if it ends in .gz or .zst [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the answers as well
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// List the profiles and their purposes
    #[arg(long)]
    list: bool,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as n=200000")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { seed, cases, size, max_n, max_value, .. } = self;
        let problem = &self.problem.open()?;
        if self.list {
            let profiles = problem.generator()?.profiles().into_iter();
            let rows = Vec::from_iter(profiles.map(|(name, purpose)| [name, purpose].map(str::to_owned)));
            return print(aligned(&rows, 0..0).join("\n")).map(|()| 0);
        }
        let options = GeneratorOptions { seed, cases, size, max_n, max_value, settings: &self.settings };
        let recipe = problem.generator()?.plan(self.profile.as_deref(), options)?;
        recipe.remark().filter(|_| !self.quiet).into_iter().for_each(note);
        if problem.package().is_some_and(|package| package.has_input_programs()) || problem.validators()?.len() > 1 {
            warn("the test follows one script, and the package has other validators: `validate` asks them all");
        }
        let pool = self.threads.pool();
        let generation = Generation::open(problem, self.output.as_deref(), self.answers.as_deref(), &pool)?;
        // A long line that is still being written cannot share a terminal with a bar.
        let progress = Progress::bytes(Some(recipe.estimated_bytes()), self.quiet || generation.test.is_terminal);
        let written = generation.write(&recipe, &progress);
        if self.answers.is_none() { allow_closed_pipe(written) } else { written }.map(|()| 0)
    }
}

//! `stonemill gen`

use std::path::PathBuf;
use std::time::Duration;

use super::arguments::{ProblemArgument, Threads, duration, size};
use super::judging::RightsArguments;
use super::progress::Progress;
use super::sets::warn;
use crate::engine::GeneratorOptions;
use crate::host::{Outcome, allow_closed_pipe, note, print};
use crate::judge::{Executable, aligned};
use crate::script::shapes::Shape;
use crate::tools::generate::{Answerer, Generation, plan};
use crate::tools::infer::infer_for;

/// Make a test, of any size
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill gen ankgame --list
  stonemill gen ankgame --profile dups --seed 7 -o dups.in --answers dups.ans
  stonemill gen puppygm --size 10G -o big.in.zst
  stonemill gen input.ctd --profile edges --set n=200000
  stonemill gen tree.ctd --shape path -o 1.in --answers 1.ans --reference right.cpp")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The kind of test [default: uniform]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The structure of a script's list, word or graph, such as tree, connected or permutation
    #[arg(long, value_name = "NAME")]
    shape: Option<String>,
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
    /// The solution that gives the answers [default: a game's solver, or a package's accepted submission]
    #[arg(long, value_name = "COMMAND", requires = "answers")]
    reference: Option<String>,
    /// How long that solution may take
    #[arg(long, value_name = "T", value_parser = duration, default_value = "600s", requires = "answers")]
    time_limit: Duration,
    /// Say on standard error which loops of a script were made a value at a time, and why
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    threads: Threads,
    /// List the profiles and a script's shapes, with their purposes
    #[arg(long)]
    list: bool,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    rights: RightsArguments,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as n=200000")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { seed, cases, size, max_n, max_value, .. } = self;
        let rights = self.rights.rights()?;
        let problem = &self.problem.open_with(&rights)?;
        infer_for(problem, self.list.then_some(Duration::ZERO), &Progress::spinner(self.quiet))?;
        if self.list {
            let profiles = problem.generator()?.profiles().into_iter();
            let mut rows = Vec::from_iter(profiles.map(|(name, purpose)| [name, purpose].map(str::to_owned)));
            let shapes = Shape::ALL.into_iter().filter(|_| problem.game.is_none());
            rows.extend(shapes.map(|(_, name, purpose)| [format!("--shape {name}"), purpose.to_owned()]));
            return print(aligned(&rows, 0..0).join("\n")).map(|()| 0);
        }
        let options = GeneratorOptions {
            seed,
            cases,
            size,
            max_n,
            max_value,
            settings: &self.settings,
            shape: self.shape.as_deref(),
        };
        let reference = self
            .reference
            .as_ref()
            .map(|command| Executable::of_option("--reference", command, &problem.toolchain(&rights)))
            .transpose()?;
        let answerer = self.answers.as_ref().map(|_| Answerer::of(problem, reference, self.time_limit)).transpose()?;
        let pool = self.threads.pool();
        let recipe = plan(problem, self.profile.as_deref(), options, &pool)?;
        recipe.remark().filter(|_| !self.quiet).into_iter().for_each(note);
        if self.stats {
            recipe.describe_loops().into_iter().for_each(note);
        }
        let has_programs = problem.package().is_some_and(|package| !package.jury.inputs.programs.is_empty());
        match (problem.guessed(), problem.validators().map_or(0, |all| all.len())) {
            (Some(_), _) if !has_programs => {
                warn("that the test is legal is a guess, since the package has no validator")
            }
            (None, scripts) if has_programs || scripts > 1 => {
                warn("the test follows one script, and the package has other validators: `validate` asks them all");
            }
            _ => {}
        }
        let generation =
            Generation::open(problem, self.output.as_deref(), answerer.zip(self.answers.as_deref()), &pool)?;
        // A long line that is still being written cannot share a terminal with a bar.
        let progress = Progress::bytes(Some(recipe.estimated_bytes()), self.quiet || generation.test.is_terminal);
        let written = generation.write(&recipe, &progress);
        if self.answers.is_none() { allow_closed_pipe(written) } else { written }.map(|()| 0)
    }
}

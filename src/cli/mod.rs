//! The command line: a file for each command, with its arguments and its messages.

mod arguments;
mod bench;
mod check;
mod cut;
mod explain;
mod generate;
mod help;
mod infer;
mod install;
mod judging;
mod loadtest;
mod package;
mod progress;
mod protocol;
mod run;
mod sets;
mod solve;
mod split;
mod stress;
mod validate;

use std::io::{self, IsTerminal};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use crate::host::memory::Allocator;
use crate::host::{Outcome, UNABLE, cleanup, memory, print, process, signals, write_to_stderr};
use crate::judge::Supervision;

/// Contest test data at gigabytes a second
#[derive(Debug, Parser)]
#[command(
    name = "stonemill",
    version,
    max_term_width = 100,
    after_help = "\
After a command, -h gives its usual options, and --help all of them.
Exit codes: 0 done, 1 what was examined is at fault or not all checked, 2 the job could not be done

Examples:
  stonemill solve ankgame big.in.zst -o big.ans --stats
  stonemill validate my-problem.ctd tests/
  stonemill stress my-problem.ctd --reference brute.py -- mine.cpp
  stonemill loadtest ankgame --dmoj 9999 --judge-config judge.yml
  stonemill bench io --dir /mnt/disk --cold"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the chosen command is built, which makes the tool start sooner.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    Solve(solve::Arguments),
    Explain(explain::Arguments),
    Infer(infer::Arguments),
    Gen(generate::Arguments),
    Validate(validate::Arguments),
    Check(check::Arguments),
    Run(run::Arguments),
    Cut(cut::Arguments),
    Split(split::Arguments),
    Stress(stress::Arguments),
    Package(package::Arguments),
    Loadtest(loadtest::Arguments),
    Bench(bench::Arguments),
    Completions(install::Completions),
    Man(install::Man),
}

/// Runs the command, and returns its exit code.
pub fn main() -> u8 {
    signals::prepare();
    cleanup::clean_up_on_panic();
    memory::share_heap_if_limited();
    Supervision::init();
    let (words, protocol) = protocol::tidy_judge_arguments(std::env::args_os().collect());
    let unable = |code: u8| protocol.map_or(code, |protocol| protocol.codes().jury_error);
    let parse = |tool: clap::Command| Cli::from_arg_matches_mut(&mut tool.try_get_matches_from(&words)?);
    // The help needs every command to be built, so it is prepared only when something is to be shown.
    let outcome = match parse(Cli::command()).or_else(|_| parse(help::grouped(Cli::command()))) {
        Ok(cli) => cli.command.run(),
        Err(usage) => show_usage(&usage).map(|()| if usage.use_stderr() { unable(UNABLE) } else { 0 }),
    };
    process::dismiss_supervisors();
    // A failure that a signal has caused is not reported.
    cleanup::wait_if_signalled();
    outcome.unwrap_or_else(|failure| unable(failure.report()))
}

/// Shows the help, the version or a mistake in the arguments. Only a terminal gets clap's colours.
fn show_usage(usage: &clap::Error) -> Outcome {
    match usage.use_stderr() {
        true if !io::stderr().is_terminal() => write_to_stderr(&usage.to_string()),
        false if !io::stdout().is_terminal() => print(usage.to_string().trim_end())?,
        _ => drop(usage.print()),
    }
    Ok(())
}

impl Command {
    fn run(self) -> Outcome<u8> {
        match self {
            Self::Solve(arguments) => arguments.run(),
            Self::Explain(arguments) => arguments.run(),
            Self::Infer(arguments) => arguments.run(),
            Self::Gen(arguments) => arguments.run(),
            Self::Validate(arguments) => arguments.run(),
            Self::Check(arguments) => arguments.run(),
            Self::Run(arguments) => arguments.run(),
            Self::Cut(arguments) => arguments.run(),
            Self::Split(arguments) => arguments.run(),
            Self::Stress(arguments) => arguments.run(),
            Self::Package(arguments) => arguments.run(),
            Self::Loadtest(arguments) => arguments.run(),
            Self::Bench(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(Cli::command()),
            Self::Man(arguments) => arguments.run(Cli::command()),
        }
    }
}

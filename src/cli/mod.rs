//! The command line: a file for each command, with its arguments and its messages.

mod arguments;
mod bench;
mod check;
mod explain;
mod generate;
mod install;
mod package;
mod progress;
mod protocol;
mod solve;
mod stress;
mod validate;

use clap::{Parser, Subcommand};

use crate::host::failure::Outcome;
pub use crate::host::memory::Allocator;
use crate::host::process;

/// Solves, generates, validates and stress-tests batches of pile games, exactly and fast
#[derive(Debug, Parser)]
#[command(
    name = "stonemill",
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 done, 1 what was examined is at fault, 2 the job could not be done.

Examples:
  stonemill gen ankgame --size 1G -o big.in
  stonemill solve ankgame big.in -o big.ans --stats
  stonemill stress ankgame -- ./my-solution"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Solve(solve::Arguments),
    Explain(explain::Arguments),
    Gen(generate::Arguments),
    Validate(validate::Arguments),
    Check(check::Arguments),
    Stress(stress::Arguments),
    Package(package::Arguments),
    Bench(bench::Arguments),
    Completions(install::Completions),
    Man(install::Man),
}

/// Runs the command, and gives its exit code.
pub fn main() -> u8 {
    let words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == process::SUPERVISE) {
        return process::supervise().map_or_else(|failure| failure.report(), |()| 0);
    }
    let (words, protocol) = protocol::tidy_judge_arguments(words);
    let outcome = match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run(),
        Err(error) => {
            let _ = error.print();
            if !error.use_stderr() {
                return 0;
            }
            return protocol.map_or(crate::host::failure::UNABLE, protocol::Protocol::jury_error);
        }
    };
    outcome.unwrap_or_else(|failure| {
        let code = failure.report();
        protocol.map_or(code, protocol::Protocol::jury_error)
    })
}

impl Command {
    fn run(self) -> Outcome<u8> {
        match self {
            Self::Solve(arguments) => arguments.run(),
            Self::Explain(arguments) => arguments.run(),
            Self::Gen(arguments) => arguments.run(),
            Self::Validate(arguments) => arguments.run(),
            Self::Check(arguments) => arguments.run(),
            Self::Stress(arguments) => arguments.run(),
            Self::Package(arguments) => arguments.run(),
            Self::Bench(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(),
            Self::Man(arguments) => arguments.run(),
        }
    }
}

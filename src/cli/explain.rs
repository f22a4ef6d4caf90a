//! `stonemill explain`

use std::ffi::OsString;

use super::arguments::ProblemArgument;
use crate::host::failure::Outcome;
use crate::host::files::print;
use crate::tools::explain::explain;

/// Show who wins one case, how, and why
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill explain ankgame 1 1 2
  stonemill explain puppygm 7 12")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The sizes of the piles, without N
    #[arg(value_name = "NUMBER", required = true, allow_negative_numbers = true)]
    numbers: Vec<OsString>,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        print(explain(&*self.problem.definition, self.numbers.join(" ".as_ref()).as_encoded_bytes())?).map(|()| 0)
    }
}

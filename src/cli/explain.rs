//! `stonemill explain`

use std::ffi::OsString;
use std::path::Path;

use super::arguments::{ProblemArgument, case_range};
use crate::engine::CaseRange;
use crate::host::{Failure, Outcome, note, print};
use crate::judge::{InputFile, refuse_clashes};
use crate::tools::explain::{explain, explain_saved};

/// How many cases of an input are explained, unless `--case` says which.
const SHOWN: u64 = 10;

/// Show who wins a case, how, and why
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "\
stonemill explain <PROBLEM> <NUMBER>...
       stonemill explain <PROBLEM> <INPUT> [--case <K[-L]>]",
    after_help = "\
Examples:
  stonemill explain ankgame 1 1 2
  stonemill explain puppygm 7 12
  stonemill explain ankgame failure/failure.in"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The sizes of the piles, without N. Or a saved input, or - for standard input
    #[arg(value_name = "NUMBER", required = true, allow_negative_numbers = true)]
    numbers: Vec<OsString>,
    /// Which of the input's cases, counted from 1 [default: the first ten]
    #[arg(long, value_name = "K[-L]", value_parser = case_range)]
    case: Option<CaseRange>,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let problem = &self.problem.open()?;
        let input = match (&self.numbers[..], self.case) {
            ([word], case) if case.is_some() || names_input(Path::new(word)) => InputFile::new(word.as_ref()),
            (_, Some(_)) => return Err(Failure::unable("--case picks from one saved input")),
            (words, None) => return print(explain(problem, words.join(" ".as_ref()).as_encoded_bytes())?).map(|()| 0),
        };
        refuse_clashes([&input], &[("the explanation".to_owned(), None)])?;
        let (explained, total) = explain_saved(problem, &input, self.case, SHOWN)?;
        print(if total == 0 { format!("{} has no cases.", input.name()) } else { explained.join("\n\n") })?;
        if self.case.is_none() && total > SHOWN {
            note(format_args!("these are the first {SHOWN} of {total} cases: --case picks others"));
        }
        Ok(0)
    }
}

/// A number is a pile even if a file has that name, as Polygon's tests do. `./01` is the file.
fn names_input(word: &Path) -> bool {
    let text = word.to_string_lossy();
    let is_name = |part: &str| part.starts_with(char::is_alphabetic) || part == ".";
    let looks_like_path = text.rsplit_once('.').is_some_and(|(_, extension)| is_name(extension))
        || text.contains(std::path::is_separator) && text.split(std::path::is_separator).any(is_name);
    text == "-" || text.parse::<u64>().is_err() && (word.exists() || looks_like_path)
}

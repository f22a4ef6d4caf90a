//! Why a run can fail.

use std::{fmt, io};

use super::position::Position;
use super::scan::token::{self, Flaw, LONGEST_WORD};
#[cfg(feature = "judge")]
use crate::host::Failure;

/// The most piles in one case. From the modulus 1,000,000,007 on, N! has no inverse.
pub const MAX_PILES: u64 = 1_000_000_000;

/// Why a run failed. Only [`Error::Malformed`] is the input's fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input breaks a rule. This is the first fault in it, whatever the thread count. Damage to
    /// compressed data comes before any fault in its text, which the damage may have caused.
    #[error(transparent)]
    Malformed(#[from] Fault),
    /// The input could not be opened or read.
    #[error("cannot read: {0}")]
    Read(io::Error),
    /// The writer failed.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// The file became shorter during the run.
    #[error("the file shrank while it was being read")]
    Shrank,
    /// The file was written to during the run, so the text that was read may be of two versions.
    #[error("the file changed while it was being read")]
    Changed,
    /// A case needs more memory than there is.
    #[error("not enough memory: a case of {piles} piles needs up to {} MiB", bytes.div_ceil(1 << 20))]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the case.
        piles: u64,
        /// How much memory is enough for it.
        bytes: u64,
    },
    /// The worker threads could not be started.
    #[error("cannot start the worker threads: {0}")]
    Threads(io::Error),
    /// The script that describes the input has a mistake, such as a division by zero.
    #[error("{mistake} (the input was read up to {position})")]
    #[non_exhaustive]
    Script {
        /// Its place in the script, and its cause.
        mistake: String,
        /// How far the input had been read.
        position: Position,
    },
}

#[cfg(feature = "judge")]
impl Error {
    /// The message and exit code for a run that read `source` and wrote `target`.
    pub(crate) fn into_failure(self, source: &str, target: &str) -> Failure {
        match self {
            Self::Malformed(fault) => at_fault!("{source}:{fault}"),
            Self::Write(error) => Failure::writing(target, error),
            Self::Script { mistake, position } => unable!("{mistake} (while reading {source}:{position})"),
            Self::Threads(_) => unable!("{self} (try fewer, with --threads)"),
            _ => unable!("{source}: {self}"),
        }
    }
}

/// A broken rule and its place. It displays as `7:12: case 3: expected a pile size, found "x"`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {}{cause}", case.map(|case| format!("case {case}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct Fault {
    /// Where the offending word starts, or where the input ends.
    pub position: Position,
    /// The case, counted from 1, if the fault is within one.
    pub case: Option<u64>,
    /// The rule.
    pub cause: Cause,
    pub(crate) rejection: Option<Box<Rejection>>,
}

/// What a script refused, for a tool that mends the script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// Where the command starts in the script.
    pub command: usize,
    /// The word of the test that the command stopped in, or just after.
    pub word: Vec<u8>,
}

impl Fault {
    pub(crate) fn new(position: Position, case: Option<u64>, cause: Cause) -> Self {
        Self { position, case, cause, rejection: None }
    }
}

/// What a number stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// `T`.
    CaseCount,
    /// `N`.
    PileCount,
    /// The size of a pile.
    Pile,
    /// Any number, for the scanner on its own.
    Number,
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::CaseCount => "the number of cases T",
            Self::PileCount => "the number of piles N",
            Self::Pile => "a pile size",
            Self::Number => "a number",
        })
    }
}

/// The ways in which input can be malformed. Text from the input is quoted, cut short and escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is explained by the message that shows it")]
pub enum Cause {
    /// There is nothing but whitespace.
    #[error("the input is empty: expected the number of cases T")]
    Empty,
    /// An archive or encoding that cannot be read.
    #[error("this is {format}, not plain text, gzip or zstd: {remedy}")]
    #[non_exhaustive]
    Unsupported { format: &'static str, remedy: &'static str },
    /// A word is not a whole number.
    #[error("expected {field}, found {found}{}", hint.map(|hint| format!(" ({hint})")).unwrap_or_default())]
    #[non_exhaustive]
    NotANumber { field: Field, found: String, hint: Option<&'static str> },
    /// A number does not fit 64 bits.
    #[error("{field} must be at most 2^64 - 1 = {}, found {found}", u64::MAX)]
    #[non_exhaustive]
    TooLarge { field: Field, found: String },
    /// A word goes on for too long.
    #[error("expected {field}, found over {LONGEST_WORD} bytes with no whitespace: {found}")]
    #[non_exhaustive]
    TooLong { field: Field, found: String },
    /// `N` or a pile is 0.
    #[error("{field} must be at least 1, found 0")]
    #[non_exhaustive]
    Zero { field: Field },
    /// `N` is above [`MAX_PILES`].
    #[error("the number of piles N must be at most 10^9 = {MAX_PILES}, found {found}")]
    #[non_exhaustive]
    TooManyPiles { found: u64 },
    /// `N` does not divide into the problem's groups.
    #[error("the number of piles N must be a multiple of {group}, found {found}")]
    #[non_exhaustive]
    IncompleteGroup { group: u64, found: u64 },
    /// The input ends between two cases.
    #[error("the input ends early: expected {}, found {found}", counted(*expected, "case"))]
    #[non_exhaustive]
    MissingCases { expected: u64, found: u64 },
    /// The input ends within a case.
    #[error("the input ends early: expected {}, found {found}", counted(*expected, "pile"))]
    #[non_exhaustive]
    MissingPiles { expected: u64, found: u64 },
    /// Something follows the last case. Counting stops at a million words, or when a pipe becomes idle.
    #[error(
        "expected the end of the input after {}, found {}{}, starting with {first}",
        counted(*cases, "case"), if *at_least { "at least " } else { "" }, counted(*words, "more value")
    )]
    #[non_exhaustive]
    Surplus { cases: u64, words: u64, at_least: bool, first: String },
    /// Decompression failed. `cases` holds the counts expected and found, once `T` was read.
    #[error(
        "{detail}{}",
        cases.map(|(expected, found)| format!(": expected {}, found {found} before the damage", counted(expected, "case")))
            .unwrap_or_default()
    )]
    #[non_exhaustive]
    Damaged { detail: String, cases: Option<(u64, u64)> },
    /// A rule of the exact layout, or a limit of the contest. Only validation reports these.
    #[error("{rule}")]
    #[non_exhaustive]
    Illegal { rule: String },
}

/// Surplus words after the last case are counted up to this number, so that an endless stream is refused too.
pub const MOST_COUNTED: u64 = 1_000_000;

/// `1 case`, `2 cases`.
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

impl Cause {
    /// Why a scan stopped at the word that `text` starts with.
    pub(crate) fn of_word(text: &[u8], field: Field) -> Self {
        let mut end = token::next_word(text, 0).map_or(0, |word| word.end);
        // The byte of a Windows-1252 no-break space also ends some UTF-8 characters.
        end += usize::from(matches!(text.split_at(end), ([.., 0x80..=0xff], [0xa0, ..])));
        let word = &text[..end];
        let found = token::quote(word);
        match token::parse(word) {
            Ok(_) => Self::Zero { field },
            Err(_) if word.len() > LONGEST_WORD && !word.contains(&0) => Self::TooLong { field, found },
            Err(Flaw::TooLong) => Self::TooLong { field, found },
            Err(Flaw::TooLarge) => Self::TooLarge { field, found },
            Err(Flaw::NotANumber) => Self::NotANumber { field, found, hint: hint(word, field) },
        }
    }
}

fn hint(word: &[u8], field: Field) -> Option<&'static str> {
    let numeric = word.iter().any(u8::is_ascii_digit);
    let has = |bytes: &[u8]| word.iter().any(|byte| bytes.contains(byte));
    Some(if has(b"\0") {
        "a NUL byte: the file is binary, or UTF-16 with no byte-order mark"
    } else if has(b"\x1a") {
        "a Ctrl-Z may only be the last byte"
    } else if word.starts_with("\u{feff}".as_bytes()) {
        "a byte-order mark may only come first: were two files joined?"
    } else if numeric && (word.starts_with(b"-") || word.starts_with("\u{2212}".as_bytes())) {
        "negative numbers are not allowed"
    } else if numeric && has(b",;") {
        "separate numbers with whitespace, not commas or semicolons"
    } else if word[0].is_ascii_digit() && has(b"eE^") {
        "write the number in full, with no exponent"
    } else if numeric && has(b".") {
        "write a whole number, with no decimal point"
    } else if field == Field::CaseCount && !word[0].is_ascii_digit() {
        "remove any title or heading: the input starts with T"
    } else {
        return None;
    })
}

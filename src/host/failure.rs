//! How a command fails: a message, and who is to blame.

use std::fmt::Display;
use std::io::{self, Write};

/// Exit code: what was examined is at fault.
pub const AT_FAULT: u8 = 1;
/// Exit code: the job could not be done.
pub const UNABLE: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub code: u8,
    pub message: String,
    /// Set if it was a write that failed.
    pub write: Option<io::ErrorKind>,
}

impl Failure {
    pub fn unable(message: impl Display) -> Self {
        Self { code: UNABLE, message: message.to_string(), write: None }
    }

    pub fn at_fault(message: impl Display) -> Self {
        Self { code: AT_FAULT, ..Self::unable(message) }
    }

    pub fn writing(target: impl Display, error: io::Error) -> Self {
        Self { write: Some(error.kind()), ..Self::unable(format!("{target}: cannot write: {error}")) }
    }

    pub fn reading(source: impl Display, error: impl Display) -> Self {
        Self::unable(format!("{source}: cannot read: {error}"))
    }

    /// Whether the reader of the results went away, which is no error.
    pub fn is_closed_pipe(&self) -> bool {
        self.write == Some(io::ErrorKind::BrokenPipe)
    }

    /// Shows the message, and gives the exit code.
    pub fn report(&self) -> u8 {
        if self.is_closed_pipe() {
            return 0;
        }
        note(&self.message);
        self.code
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(message: impl Display) {
    let _ = io::stderr().write_all(format!("stonemill: {message}\n").as_bytes());
}

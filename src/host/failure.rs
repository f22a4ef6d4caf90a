//! How a command fails: a message, and who is to blame.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, Write};

use super::pipe::Blocking;
use super::text::printable;

/// Exit code 1: the input or the program that was examined is at fault.
pub const AT_FAULT: u8 = 1;
/// Exit code 2: the job could not be done.
pub const UNABLE: u8 = 2;

/// A [`Failure`] with exit code 2, from the arguments of `format!`.
macro_rules! unable {
    ($($message:tt)+) => { $crate::host::Failure::unable(format!($($message)+)) };
}

/// The same with exit code 1.
macro_rules! at_fault {
    ($($message:tt)+) => { $crate::host::Failure::at_fault(format!($($message)+)) };
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a job could not be finished. It displays as the message that the tool would print.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The tool's exit code: 1 if what was examined is at fault, such as a source that does not compile, and otherwise 2.
    pub code: u8,
    /// One line, with the place and the cause.
    pub message: String,
    /// Set if it was a write that failed.
    pub(crate) write: Option<io::ErrorKind>,
}

impl Failure {
    pub(crate) fn unable(message: impl Display) -> Self {
        Self { code: UNABLE, message: message.to_string(), write: None }
    }

    pub(crate) fn at_fault(message: impl Display) -> Self {
        Self { code: AT_FAULT, ..Self::unable(message) }
    }

    pub(crate) fn writing(target: impl Display, error: io::Error) -> Self {
        Self { write: Some(error.kind()), ..Self::unable(format!("{target}: cannot write: {error}")) }
    }

    pub(crate) fn reading(source: impl Display, error: impl Display) -> Self {
        Self::unable(format!("{source}: cannot read: {error}"))
    }

    /// Whether the reader went away. A socket whose reader left data unread is reset.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        matches!(self.write, Some(io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset))
    }

    /// Shows the message, and returns the exit code.
    pub(crate) fn report(&self) -> u8 {
        note(&self.message);
        self.code
    }
}

/// For `map_err`: the error came from reading the file of this name.
pub fn reading<E: Display>(name: impl AsRef<OsStr>) -> impl Fn(E) -> Failure {
    move |error| Failure::reading(printable(&name), error)
}

/// For `map_err`: the error came from writing the file of this name.
pub fn writing(name: impl AsRef<OsStr>) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::writing(printable(&name), error)
}

/// Ignores a closed pipe, as when the reader is `head`. Use this only if no other result depends on the write.
pub fn allow_closed_pipe(outcome: Outcome) -> Outcome {
    outcome.or_else(|failure| if failure.is_closed_pipe() { Ok(()) } else { Err(failure) })
}

/// Writes a line to standard error, under the tool's name.
pub fn note(message: impl Display) {
    write_to_stderr(&format!("stonemill: {message}\n"));
}

/// Errors are ignored, since there is nowhere left to report them.
pub fn write_to_stderr(text: &str) {
    let _ = Blocking(io::stderr()).write_all(text.as_bytes());
}

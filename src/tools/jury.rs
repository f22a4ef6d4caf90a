//! Asking a validator or a checker that is a program.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use super::scratch::ScratchFolder;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{End, Run};
use crate::host::text::{last_line, printable};

/// In the Kattis protocol.
pub const ACCEPTED: End = End::Exit(42);
pub const REJECTED: End = End::Exit(43);

/// It has a minute, and a second more for each megabyte of its files.
const PATIENCE: Duration = Duration::from_secs(60);
const BYTES_A_SECOND: u64 = 1_000_000;
const MOST_PRINTED: u64 = 8 << 20;

/// How it ended, and its last words as the end of a message. `bytes` is the size of all that it may read.
pub fn consult(
    command: Vec<OsString>,
    folder: Option<&Path>,
    input: &Path,
    bytes: u64,
    scratch: &ScratchFolder,
) -> Outcome<(End, String)> {
    let printed = scratch.path("printed");
    let run = Run {
        output: Some(printed.clone().into()),
        folder: folder.map(Into::into),
        kill_after: PATIENCE + Duration::from_secs(bytes / BYTES_A_SECOND),
        output_limit: MOST_PRINTED,
        ..Run::new(command, input)
    };
    let finished = run.run()?;
    let printed = std::fs::read(&printed).map_err(|error| Failure::reading(printable(&printed), error))?;
    Ok((finished.end, last_line(&format!("{}\n{}", String::from_utf8_lossy(&printed), finished.stderr))))
}

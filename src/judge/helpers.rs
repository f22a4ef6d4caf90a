//! Asking a validator or a checker that is a program.

use std::time::Duration;

use super::scratch::{ScratchFolder, read_whole};
use crate::host::process::{End, Finished, Run};
use crate::host::{Outcome, last_line};

/// In the Kattis protocol.
pub const ACCEPTED: End = End::Exit(42);
pub const REJECTED: End = End::Exit(43);

/// Beyond its usual bounds, a helper gets a second for each megabyte of its files, and memory for several copies of
/// them.
const BYTES_A_SECOND: u64 = 1_000_000;
const COPIES: u64 = 16;

pub struct Reply {
    pub finished: Finished,
    pub printed: String,
}

impl Reply {
    /// The last line that the helper printed, to end a message with.
    pub fn said(&self) -> String {
        last_line(&format!("{}\n{}", self.printed, self.finished.stderr))
    }

    /// Whether the helper reached a verdict by itself. One that was killed, or was refused something, did not.
    pub fn ended_by_itself(&self) -> bool {
        matches!(self.finished.end, End::Exit(_) | End::Signal(_)) && self.finished.refusal.is_none()
    }

    /// How the helper failed, to end a message with.
    pub fn failure(&self) -> String {
        format!("failed ({}){}{}", self.finished.end, self.said(), self.finished.refusal_hint())
    }
}

/// Runs a validator or a checker. `bytes` is the size of all the files that it may read.
pub fn run_helper(mut run: Run, bytes: u64, scratch: &ScratchFolder) -> Outcome<Reply> {
    let path = scratch.path("printed");
    run.output = Some(path.clone().into());
    run.bounds.kill_after += Duration::from_secs(bytes / BYTES_A_SECOND);
    run.bounds.memory = run.bounds.memory.map(|usual| usual.saturating_add(bytes.saturating_mul(COPIES)));
    run.bounds.files = run.bounds.files.saturating_add(bytes);
    let finished = run.run()?;
    let printed = read_whole(&path)?;
    Ok(Reply { finished, printed: String::from_utf8_lossy(&printed).into_owned() })
}

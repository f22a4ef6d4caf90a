//! Asking a validator or a checker that is a program.

use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Duration;

use super::scratch::{ScratchFolder, read_whole};
use crate::host::process::{Bounds, Clock, End, Finished, Run};
use crate::host::{Outcome, last_line};

/// In the Kattis protocol.
pub const ACCEPTED: End = End::Exit(42);
pub const REJECTED: End = End::Exit(43);

/// Beyond its usual bounds, a helper gets a second for each megabyte of its files, and memory for several copies of
/// them.
const BYTES_A_SECOND: u64 = 1_000_000;
const COPIES: u64 = 16;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum CheckerProtocol {
    /// It gets INPUT OUTPUT ANSWER, and exits with 0 for right, and 1 or 2 for wrong
    #[default]
    Testlib,
    /// It gets INPUT ANSWER FEEDBACK_DIR and reads the output, and exits with 42 for right, and 43 for wrong
    Kattis,
    /// It gets INPUT ANSWER OUTPUT, and prints a score from 0 to 1. Only 1 is right
    Cms,
}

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

/// One of the jury's programs, ready to be asked about a test.
#[derive(Debug, Clone)]
pub struct Invocation {
    /// What messages call it.
    pub name: String,
    pub run: Run,
    pub protocol: CheckerProtocol,
    /// The arguments that follow those of the protocol.
    pub flags: Vec<String>,
    pub limits: HelperLimits,
    /// What testlib's points are out of, if the package says so.
    pub full_points: Option<f64>,
    /// Its working directory, if that was made for this test.
    pub folder: Option<Arc<ScratchFolder>>,
}

/// The limits that a package states for a helper. They take the place of the usual bounds.
#[derive(Debug, Clone, Copy, Default)]
pub struct HelperLimits {
    pub cpu_time: Option<Duration>,
    pub memory: Option<u64>,
    pub output: Option<u64>,
}

impl Invocation {
    pub fn new(name: String, run: Run, protocol: CheckerProtocol) -> Self {
        Self {
            name,
            run,
            protocol,
            flags: Vec::new(),
            limits: HelperLimits::default(),
            full_points: None,
            folder: None,
        }
    }

    /// How a validator ends when it accepts a test, and when it rejects one.
    pub fn validator_ends(&self) -> (End, End) {
        if self.protocol == CheckerProtocol::Kattis { (ACCEPTED, REJECTED) } else { (End::Exit(0), End::Exit(3)) }
    }

    /// A run with `arguments` before the flags. `bytes` is the size of all the files that it may read.
    pub fn run_with(&self, arguments: &[&OsStr], bytes: u64) -> Run {
        let mut run = self.run.clone();
        run.command.extend(arguments.iter().copied().chain(self.flags.iter().map(OsStr::new)).map(OsStr::to_owned));
        let Self { limits, run: Run { bounds: usual, .. }, .. } = *self;
        run.bounds = Bounds {
            kill_after: limits.cpu_time.unwrap_or(usual.kill_after + Duration::from_secs(bytes / BYTES_A_SECOND)),
            clock: limits.cpu_time.map_or(usual.clock, |_| Clock::Cpu),
            memory: limits.memory.or(usual.memory.map(|usual| usual.saturating_add(bytes.saturating_mul(COPIES)))),
            output: limits.output.unwrap_or(usual.output),
            counts_stderr: limits.output.is_some(),
            files: usual.files.saturating_add(bytes),
            ..usual
        };
        run
    }
}

/// Runs a validator, a checker or a grader, and takes what it prints.
pub fn run_helper(run: Run, scratch: &ScratchFolder) -> Outcome<Reply> {
    let path = scratch.path("printed");
    let finished = Run { output: Some(path.clone().into()), ..run }.run()?;
    let printed = read_whole(&path)?;
    Ok(Reply { finished, printed: String::from_utf8_lossy(&printed).into_owned() })
}

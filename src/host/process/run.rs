//! What a supervisor is asked to run, and what it reports.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cpu_time::CpuTime;
use crate::host::text::{last_line, printable, shortened};

/// The hidden command that makes this binary a supervisor.
pub const SUPERVISE: &str = "__supervise";

/// More than this at one time is a fork bomb.
pub const MOST_PROCESSES: usize = 1000;

/// What a program may do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rights {
    /// It can change only its own folders and these, which are absolute. It has no network, and can signal no stranger.
    Confined { writable: Vec<OsString> },
    /// It has the user's rights, but its environment has no keys or passwords.
    Unconfined,
    /// It is the user's own command, and keeps the user's environment too.
    Own,
}

impl Default for Rights {
    fn default() -> Self {
        Self::Confined { writable: Vec::new() }
    }
}

/// What one run may use.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Bounds {
    pub kill_after: Duration,
    pub clock: Clock,
    /// The resident bytes of the program and its descendants. With none, it is not looked at while it runs.
    pub memory: Option<u64>,
    pub stack: u64,
    /// The most bytes of output that are kept. One more ends the run.
    pub output: u64,
    /// Whether standard error counts towards `output`.
    pub counts_stderr: bool,
    /// If it is confined: the bytes of all files in its own folders, and of each file elsewhere.
    pub files: u64,
}

impl Bounds {
    /// For a validator, a checker or a generator.
    pub const HELPER: Self = Self {
        kill_after: Duration::from_secs(60),
        clock: Clock::Wall,
        memory: Some(2 << 30),
        stack: 256 << 20,
        output: 8 << 20,
        counts_stderr: false,
        files: 1 << 30,
    };
    pub const COMPILER: Self = Self { kill_after: Duration::from_secs(120), ..Self::HELPER };
}

/// One run of a program.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    /// The program and its arguments. No shell is involved.
    pub command: Vec<OsString>,
    /// The path of its standard input: a file, so it cannot deadlock by reading late or never.
    pub input: OsString,
    /// The path for its standard output, or none to discard it.
    pub output: Option<OsString>,
    /// Where it runs, if not here.
    pub folder: Option<OsString>,
    /// The folders that were made for it. A confined program also gets a new one as its `TMPDIR`.
    pub own_folders: Vec<OsString>,
    pub rights: Rights,
    pub bounds: Bounds,
}

/// What a time limit counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    /// The time that passes, less that spent waiting for a core
    Wall,
    /// The processor time of all threads and children, as most judges count it
    Cpu,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exit(i32),
    Signal(String),
    KilledForTime,
    KilledForMemory,
    KilledForOutput,
    KilledForFiles,
    KilledForProcesses,
}

/// Something that a confined program tried and was not allowed to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// With the path as the program gave it.
    Write(String),
    Network,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finished {
    pub end: End,
    pub wall: Duration,
    /// The part of that in which other programs kept it from a core.
    pub waited: Duration,
    pub cpu: CpuTime,
    pub peak_memory: u64,
    /// The end of its standard error.
    pub stderr: String,
    /// The line of its standard error that names an exception.
    pub exception: Option<String>,
    /// Its last refused write, or else any other refusal.
    pub refusal: Option<Refusal>,
}

impl Finished {
    pub fn time(&self, clock: Clock) -> Duration {
        match clock {
            Clock::Wall => self.wall - self.waited,
            Clock::Cpu => self.cpu.total(),
        }
    }

    /// The end of a message about a crash: its exception, or else the last thing that it said.
    pub fn crash_message(&self) -> String {
        last_line(self.exception.as_ref().unwrap_or(&self.stderr))
    }

    /// The end of a message about a failure: what the program was refused, and the remedy.
    pub fn refusal_hint(&self) -> String {
        self.refusal.as_ref().map(|refusal| format!("; {refusal}")).unwrap_or_default()
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Write(path) => {
                let path = shortened(&printable(path), 200);
                write!(formatter, "it was not allowed to write {path} (--writable DIR allows that, as does $TMPDIR)")
            }
            Self::Network => formatter.write_str("it was not allowed to use the network (--unconfined allows that)"),
        }
    }
}

/// What kept the supervisor from a result: the step, and the system's words.
#[derive(Debug, Serialize, Deserialize)]
pub enum SupervisorError {
    Reading(String),
    /// With the path first.
    Writing(String, String),
    Confining(String),
    Starting(String),
    Supervising(String),
}

impl std::fmt::Display for End {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exit(code) => write!(formatter, "exit code {code}"),
            Self::Signal(name) => write!(formatter, "signal {name}"),
            Self::KilledForTime => formatter.write_str("killed for running too long"),
            Self::KilledForMemory => formatter.write_str("killed for using too much memory"),
            Self::KilledForOutput => formatter.write_str("killed for printing too much"),
            Self::KilledForFiles => formatter.write_str("killed for writing too much to files"),
            Self::KilledForProcesses => write!(formatter, "killed for having over {MOST_PROCESSES} processes"),
        }
    }
}

impl Run {
    /// A helper with no input, and with its output discarded.
    pub fn new(command: Vec<OsString>, rights: &Rights) -> Self {
        Self {
            command,
            input: "/dev/null".into(),
            output: None,
            folder: None,
            own_folders: Vec::new(),
            rights: rights.clone(),
            bounds: Bounds::HELPER,
        }
    }

    /// Runs it in `folder`, which it may write to.
    pub fn within(mut self, folder: &Path) -> Self {
        self.own_folders.push(folder.into());
        Self { folder: Some(folder.into()), ..self }
    }
}

/// Puts an error down to `step`.
pub fn at<E: ToString>(step: fn(String) -> SupervisorError) -> impl Fn(E) -> SupervisorError {
    move |error| step(error.to_string())
}

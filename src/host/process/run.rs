//! What a supervisor is asked to run, and what it reports.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::host::text::{last_line, printable, shortened};

/// The hidden command that makes this binary a supervisor.
pub const SUPERVISE: &str = "__supervise";

/// A program with more processes than this at one time is taken for a fork bomb.
pub const MOST_PROCESSES: usize = 1000;

/// What a program may do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rights {
    /// The program can change only its own folders and these absolute paths. It has no network, and can signal only its
    /// own processes.
    Confined { writable: Vec<OsString> },
    /// The program has the user's rights, but its environment has no keys or passwords.
    Unconfined,
    /// The program is the user's own command, and keeps the user's rights and environment.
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
    /// How long it may wait for another program, on top of [`Self::longest_wait`]'s usual allowance.
    pub patience: Duration,
    /// The most resident bytes of the program and its descendants. With `None`, memory is not sampled during the run.
    pub memory: Option<u64>,
    pub stack: u64,
    /// The most bytes of output that are kept. One more ends the run.
    pub output: u64,
    /// Whether standard error counts towards `output`.
    pub counts_stderr: bool,
    /// For a confined program: the most bytes of all files in its own folders together, and of each file elsewhere.
    pub files: u64,
}

impl Bounds {
    /// For a validator, a checker or a generator.
    pub const HELPER: Self = Self {
        kill_after: Duration::from_secs(60),
        clock: Clock::Wall,
        patience: Duration::ZERO,
        memory: Some(2 << 30),
        stack: 256 << 20,
        output: 8 << 20,
        counts_stderr: false,
        files: 1 << 30,
    };
    pub const COMPILER: Self = Self { kill_after: Duration::from_secs(120), ..Self::HELPER };

    /// Whether a program must be ended for its time. `waited` is the part of `wall` that it spent waiting for a CPU.
    pub fn is_late(&self, wall: Duration, waited: Duration, cpu: Duration) -> bool {
        let own = wall - waited;
        match self.clock {
            Clock::Wall => own > self.kill_after,
            Clock::Cpu => cpu > self.kill_after || own > self.longest_wait(),
        }
    }

    /// A program that sleeps uses no processor time. It is ended after this long all the same.
    pub fn longest_wait(&self) -> Duration {
        self.kill_after.saturating_mul(3) + Duration::from_secs(2) + self.patience
    }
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
    /// Set if the program talks with another. `input` and `output` are then pipes, which it gets as they are. This is
    /// a third pipe, and the program is ended when that can be read.
    pub dismissal: Option<OsString>,
    /// A pipe that gets a byte once `input` and `output` have been opened.
    pub receipt: Option<OsString>,
    /// Variables to set, beside those that it inherits.
    pub environment: Vec<(OsString, OsString)>,
    /// The working directory, if not the current one.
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
    /// Wall time, minus time spent waiting for a CPU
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
    /// The program that it talked with has ended, and nothing that it does can change the verdict.
    Dismissed,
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
    /// The part of `wall` that was spent waiting for a CPU.
    pub waited: Duration,
    pub cpu: CpuTime,
    pub peak_memory: u64,
    /// The end of its standard error.
    pub stderr: String,
    /// The line of its standard error that names an exception.
    pub exception: Option<String>,
    /// The program's last refused write, or else any other thing that it was refused.
    pub refusal: Option<Refusal>,
}

impl Finished {
    pub fn time(&self, clock: Clock) -> Duration {
        match clock {
            Clock::Wall => self.wall - self.waited,
            Clock::Cpu => self.cpu.total(),
        }
    }

    /// Raises its figures to those of an `earlier` pass, since the limits hold for each pass.
    pub fn take_the_most(&mut self, earlier: &Self) {
        self.peak_memory = self.peak_memory.max(earlier.peak_memory);
        if earlier.cpu.total() > self.cpu.total() {
            self.cpu = earlier.cpu;
        }
        if earlier.time(Clock::Wall) > self.time(Clock::Wall) {
            (self.wall, self.waited) = (earlier.wall, earlier.waited);
        }
    }

    /// The program's exception, or else the last line of its standard error, to end a message with.
    pub fn crash_message(&self) -> String {
        last_line(self.exception.as_ref().unwrap_or(&self.stderr))
    }

    /// What the program was refused and the remedy, to end a message with.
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

/// Why the supervisor has no result: the step that failed, with the system's message.
#[derive(Debug, Serialize, Deserialize)]
pub enum SupervisorError {
    Reading(String),
    /// The path, and the system's message.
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
            Self::Dismissed => formatter.write_str("killed after the other side had ended"),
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
            dismissal: None,
            receipt: None,
            environment: Vec::new(),
            folder: None,
            own_folders: Vec::new(),
            rights: rights.clone(),
            bounds: Bounds::HELPER,
        }
    }

    /// Makes `folder` the working directory, and lets the program write there.
    pub fn within(mut self, folder: &Path) -> Self {
        self.own_folders.push(folder.into());
        Self { folder: Some(folder.into()), ..self }
    }
}

/// For `map_err`: records which `step` failed.
pub fn at<E: ToString>(step: fn(String) -> SupervisorError) -> impl Fn(E) -> SupervisorError {
    move |error| step(error.to_string())
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct CpuTime {
    pub user: Duration,
    pub system: Duration,
}

impl CpuTime {
    pub fn total(self) -> Duration {
        self.user + self.system
    }

    /// What this process has used so far.
    #[cfg(unix)]
    pub fn own() -> Self {
        use nix::sys::resource::{UsageWho, getrusage};
        use nix::sys::time::{TimeVal, TimeValLike};
        let duration = |time: TimeVal| Duration::from_micros(time.num_microseconds() as u64);
        let Ok(usage) = getrusage(UsageWho::RUSAGE_SELF) else { return Self::default() };
        Self { user: duration(usage.user_time()), system: duration(usage.system_time()) }
    }

    #[cfg(not(unix))]
    pub fn own() -> Self {
        Self::default()
    }
}

/// The end of a stream: enough for the deepest stack trace that a JVM prints.
#[derive(Debug, Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    const KEPT: usize = 256 << 10;

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0[self.0.len().saturating_sub(Self::KEPT)..]).into_owned()
    }
}

impl io::Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > 2 * Self::KEPT {
            self.0.drain(..self.0.len() - Self::KEPT);
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Running another program under limits, such as a solution or a compiler. This is not a sandbox.
//!
//! Each run has a supervisor: this binary, started afresh. It is small, so its memory is not
//! charged to the program that it forks. It adopts the orphans of that one run, so it can end
//! them all. And it ends them as well when the tool dies, because its standard input closes.

mod client;
mod cpu_time;
#[cfg(target_os = "linux")]
mod gauge;
#[cfg(target_os = "linux")]
mod stderr;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod supervisor;
#[cfg(target_os = "linux")]
mod tree;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

pub use client::{ClientEnd, allow_many_clients, start_client};
pub use cpu_time::CpuTime;
use serde::{Deserialize, Serialize};

use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::{last_line, printable};

/// The hidden command that makes this binary a supervisor.
pub const SUPERVISE: &str = "__supervise";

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
    pub kill_after: Duration,
    pub clock: Clock,
    /// The most resident bytes that it and its descendants may have. With none, it is not looked at while it runs.
    pub memory_limit: Option<u64>,
    /// The most bytes of output that are kept. One more ends the run.
    pub output_limit: u64,
}

/// What a time limit counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    /// The time that passes, less that spent waiting for a core
    #[default]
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
}

impl Finished {
    pub fn time(&self, clock: Clock) -> Duration {
        match clock {
            Clock::Wall => self.wall - self.waited,
            Clock::Cpu => self.cpu.total(),
        }
    }

    /// The end of a message about a crash: its exception, or else the last thing that it said.
    pub fn last_words(&self) -> String {
        last_line(self.exception.as_ref().unwrap_or(&self.stderr))
    }
}

/// What kept the supervisor from a result: the step, and the system's words.
#[derive(Debug, Serialize, Deserialize)]
enum Obstacle {
    Reading(String),
    Writing(String),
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
        }
    }
}

impl Run {
    /// With no limit, and with its output discarded.
    pub fn new(command: Vec<OsString>, input: &Path) -> Self {
        let (kill_after, output_limit) = (Duration::MAX, u64::MAX);
        let (input, clock) = (input.into(), Clock::Wall);
        Self { command, input, output: None, folder: None, kill_after, clock, memory_limit: None, output_limit }
    }

    /// Runs the program to its end. When this returns, none of its descendants is left.
    pub fn run(&self) -> Outcome<Finished> {
        let program = printable(&self.command[0]);
        let report = self.through_supervisor().unwrap_or_else(|error| Err(Obstacle::Supervising(error.to_string())));
        report.map_err(|obstacle| match obstacle {
            Obstacle::Reading(cause) => Failure::reading(printable(&self.input), cause),
            Obstacle::Writing(cause) => {
                Failure::writing(printable(self.output.as_deref().unwrap_or_default()), io::Error::other(cause))
            }
            Obstacle::Starting(cause) => Failure::unable(cannot_start(&self.command[0], cause)),
            Obstacle::Supervising(cause) => Failure::unable(format!("cannot supervise {program}: {cause}")),
        })
    }

    fn through_supervisor(&self) -> io::Result<Result<Finished, Obstacle>> {
        let ((request, mut control), (mut report, report_end)) = (io::pipe()?, io::pipe()?);
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(SUPERVISE).stdin(request).stdout(report_end).stderr(Stdio::null());
        // In a group of its own, Ctrl-C doesn't end it before it has cleaned up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let ((), _guard) = Guard::begin(move || {
            let mut supervisor = command.spawn()?;
            drop(command);
            // If this fails the supervisor has gone, which the missing report will show.
            let _ = control.write_all(&[serde_json::to_vec(self)?, vec![b'\n']].concat());
            Ok(((), move || {
                drop(control);
                let _ = supervisor.wait();
            }))
        })?;
        let mut text = Vec::new();
        report.read_to_end(&mut text)?;
        serde_json::from_slice(&text).map_err(|_| io::Error::other("its supervisor was killed"))
    }
}

/// Reads to the end, and keeps enough for the deepest stack trace that a JVM prints.
fn tail(mut stream: impl Read) -> String {
    const KEPT: usize = 256 << 10;
    let mut kept = Vec::new();
    while let Ok(1..) = stream.by_ref().take(KEPT as u64).read_to_end(&mut kept) {
        kept.drain(..kept.len().saturating_sub(KEPT));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

pub fn cannot_start(program: &OsStr, cause: impl std::fmt::Display) -> String {
    let remedy = local_namesake(program).map(|local| format!(" (did you mean {local}?)"));
    format!("cannot start {}: {cause}{}", printable(program), remedy.unwrap_or_default())
}

/// `./NAME`, if that is a file. A bare `name` is looked for only on the PATH.
pub fn local_namesake(name: &OsStr) -> Option<String> {
    let path = Path::new(name);
    (path.components().count() == 1 && path.is_file()).then(|| format!("./{}", printable(name)))
}

/// The supervisor's `main`: a request on standard input, and a report on standard output.
pub fn supervise() -> Outcome {
    let mut request = String::new();
    io::stdin().read_line(&mut request).map_err(Failure::unable)?;
    let run: Run = serde_json::from_str(&request).map_err(Failure::unable)?;
    let report = supervisor::supervise(&run);
    crate::host::files::print(serde_json::to_string(&report).map_err(Failure::unable)?)
}

//! Watching one program until it ends, and ending all that it leaves behind. One thread does all of this.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::prctl;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

use super::confine::{Broker, confinement};
use super::launch::{JVM_STACK, launch};
use super::scratch::Scratch;
use super::streams::{Streams, tail_and_exception};
use super::tree::Tree;
use super::usage::Usage;
use crate::host::process::run::{Bounds, End, Finished, MOST_PROCESSES, Rights, Run, SupervisorError, at};

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// The CPU time of a child that nobody waits for is known only from samples, so such a program is sampled more often.
const CLOSE_LOOK_EVERY: Duration = Duration::from_millis(1);
/// A JVM's heap gets the whole memory limit. Its stack and its own workings come on top.
const JVM_OVERHEAD: u64 = JVM_STACK + (128 << 20);

pub struct Supervisor<'a> {
    /// It becomes readable during a run only when the tool has gone.
    tool: &'a UnixStream,
    signals: SignalFd,
}

/// A program that has been started.
struct Running<'a> {
    bounds: Bounds,
    start: Instant,
    /// It comes first, so that the processes are ended before their folder is removed.
    tree: Tree,
    streams: Streams,
    usage: Usage,
    broker: Option<Broker>,
    scratch: Option<&'a Scratch>,
}

impl<'a> Supervisor<'a> {
    pub fn new(tool: &'a UnixStream) -> io::Result<Self> {
        prctl::set_child_subreaper(true)?;
        // Disable core dumps, because shrinking a failure may crash the program many times.
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        let heeded = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP]);
        heeded.thread_block()?;
        Ok(Self { tool, signals: SignalFd::with_flags(&heeded, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)? })
    }

    pub fn run(&self, run: &Run) -> Result<Finished, SupervisorError> {
        let (scratch, confinement) = match &run.rights {
            Rights::Confined { writable } => {
                let scratch = Scratch::new(&run.own_folders)?;
                let roots = scratch.folders().iter().cloned().chain(writable.iter().map(Into::into)).collect();
                (Some(scratch), Some(confinement(roots).map_err(at(SupervisorError::Confining))?))
            }
            _ => (None, None),
        };
        let (streams, ends) = Streams::new(run)?;
        let start = Instant::now();
        let (tree, broker) = launch(run, ends, scratch.as_ref().map(Scratch::temporary).zip(confinement))?;
        let scratch = scratch.as_ref();
        let mut running =
            Running { bounds: run.bounds, start, tree, streams, usage: Usage::default(), broker, scratch };
        let (end, wall) = self.watch(&mut running)?;
        running.finish(end, wall)
    }

    /// Waits until the program ends or must be ended.
    fn watch(&self, running: &mut Running<'_>) -> Result<(End, Duration), SupervisorError> {
        let mut next_look = running.start + LOOK_EVERY;
        loop {
            let sources = [
                Some(self.tool.as_fd()),
                Some(self.signals.as_fd()),
                running.broker.as_ref().map(AsFd::as_fd),
                running.streams.stdout.as_ref().map(AsFd::as_fd),
                running.streams.stderr.as_ref().map(AsFd::as_fd),
                running.streams.dismissal.as_ref().map(AsFd::as_fd),
            ];
            let [tool, signals, broker, stdout, stderr, dismissal] =
                wait(sources, next_look).map_err(at(SupervisorError::Supervising))?;
            let wall = running.start.elapsed();
            if !tool.is_empty() || !signals.is_empty() && self.is_told_to_end() {
                return Err(SupervisorError::Supervising("its supervisor was told to end".to_owned()));
            }
            if let Some(status) = (!signals.is_empty()).then(|| running.tree.reap(&mut running.usage)).flatten() {
                return Ok((end_of(status), wall));
            }
            if !dismissal.is_empty() {
                return Ok((End::Dismissed, wall));
            }
            if let Some(broker) = running.broker.as_mut().filter(|_| broker.contains(PollFlags::POLLIN)) {
                broker.serve();
            }
            running.streams.take([stdout, stderr].map(|events| !events.is_empty()))?;
            if running.streams.is_over_limit() {
                return Ok((End::KilledForOutput, wall));
            }
            if Instant::now() >= next_look {
                if let Some(end) = running.look(wall) {
                    return Ok((end, wall));
                }
                next_look = Instant::now() + if running.usage.ignores_children { CLOSE_LOOK_EVERY } else { LOOK_EVERY };
            }
        }
    }

    /// Takes the signals that have come. All but `SIGCHLD` are requests to end.
    fn is_told_to_end(&self) -> bool {
        let mut signals = std::iter::from_fn(|| self.signals.read_signal().ok().flatten());
        signals.any(|signal| signal.ssi_signo != Signal::SIGCHLD as u32)
    }
}

/// Waits until one of `sources` has an event or `deadline` comes, and returns the events of each.
fn wait<const N: usize>(sources: [Option<BorrowedFd<'_>>; N], deadline: Instant) -> nix::Result<[PollFlags; N]> {
    let mut polled = Vec::from_iter(sources.iter().flatten().map(|source| PollFd::new(*source, PollFlags::POLLIN)));
    let milliseconds = deadline.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000);
    match poll(&mut polled, PollTimeout::from(milliseconds as u16)) {
        Ok(_) | Err(nix::Error::EINTR) => {}
        Err(error) => return Err(error),
    }
    let mut events = polled.iter().map(PollFd::revents);
    Ok(sources.map(|source| source.and_then(|_| events.next()?).unwrap_or(PollFlags::empty())))
}

impl Running<'_> {
    /// Measures the program, and returns whether it must be ended.
    fn look(&mut self, wall: Duration) -> Option<End> {
        if self.bounds.memory.is_some() {
            self.usage.look();
        }
        let cpu = self.usage.cpu();
        let is_late = self.bounds.is_late(wall, self.usage.waited(wall, cpu), cpu);
        let ends = [
            (self.usage.processes > MOST_PROCESSES, End::KilledForProcesses),
            (self.is_over_memory(), End::KilledForMemory),
            (self.is_over_files(self.usage.unnamed_files), End::KilledForFiles),
            (is_late && !self.usage.is_starved, End::KilledForTime),
        ];
        ends.into_iter().find_map(|(applies, end)| applies.then_some(end))
    }

    fn is_over_memory(&self) -> bool {
        let overhead = if self.usage.has_jvm { JVM_OVERHEAD } else { 0 };
        self.bounds.memory.is_some_and(|limit| self.usage.peak_memory > limit.saturating_add(overhead))
    }

    /// `unnamed` is the size of the open files that are in no folder.
    fn is_over_files(&self, unnamed: u64) -> bool {
        let room = self.bounds.files.checked_sub(unnamed);
        self.scratch.is_some_and(|scratch| room.is_none_or(|room| !scratch.fits_in(room)))
    }

    fn finish(mut self, mut end: End, wall: Duration) -> Result<Finished, SupervisorError> {
        self.tree.end_all();
        // No process is left to write more, so this takes all the rest.
        self.streams.take([true; 2])?;
        self.usage.peak_memory = self.usage.peak_memory.max(self.tree.peak_memory);
        // A limit holds however quickly it was passed, so the verdict does not depend on when the last look was.
        if self.is_over_memory() && end != End::KilledForProcesses {
            end = End::KilledForMemory;
        } else if self.streams.is_over_limit() {
            end = End::KilledForOutput;
        } else if self.is_over_files(0) {
            end = End::KilledForFiles;
        }
        // The kernel adds a child's time to its parent's only if the parent waits for it.
        let mut cpu = self.tree.cpu;
        cpu.user += self.usage.cpu().saturating_sub(cpu.total());
        let (stderr, exception) = tail_and_exception(&self.streams.said.text());
        Ok(Finished {
            end,
            wall,
            waited: self.usage.waited(wall, cpu.total()),
            cpu,
            peak_memory: self.usage.peak_memory,
            stderr,
            exception,
            refusal: self.broker.and_then(|broker| broker.refusal),
        })
    }
}

fn end_of(status: ExitStatus) -> End {
    match status.signal().map(|number| Signal::try_from(number).map_err(|_| number)) {
        None => End::Exit(status.code().unwrap_or(-1)),
        Some(Ok(Signal::SIGXFSZ)) => End::KilledForFiles,
        Some(Ok(signal)) => End::Signal(signal.as_str().to_owned()),
        Some(Err(number)) => End::Signal(number.to_string()),
    }
}

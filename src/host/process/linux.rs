//! The supervisor, on Linux: starting one program, watching it, and ending all that it leaves behind.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::prctl;
use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage, setrlimit};
use nix::sys::signal::Signal;
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;
use procfs::process::{Process, Schedstat};

use super::gauge::Gauge;
use super::stderr::last_words;
use super::{Clock, CpuTime, End, Finished, Obstacle, Run, tree};
use crate::host::cleanup::Guard;
use crate::host::pipe::widen_pipe;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const USUAL_STACK: u64 = 8 << 20;
/// For a program with no memory limit, such as a validator.
const JURYS_STACK: u64 = 256 << 20;
/// As DOMjudge and Kattis set it.
const JVM_STACK: u64 = 64 << 20;
/// A JVM's heap gets the whole memory limit. Its stack and its own workings come on top.
const JVM_OVERHEAD: u64 = JVM_STACK + (128 << 20);

enum Event {
    /// Also when, and the last record of its main thread.
    Ended(io::Result<ExitStatus>, Instant, Option<(i32, Schedstat)>),
    /// There is too much output, or it cannot be stored.
    OutputStopped,
    /// The tool has gone.
    Abandoned,
}

pub fn supervise(run: &Run) -> Result<Finished, Obstacle> {
    prctl::set_child_subreaper(true).map_err(at(Obstacle::Supervising))?;
    // A program is crashed many times while its failure is shrunk.
    setrlimit(Resource::RLIMIT_CORE, 0, 0).map_err(at(Obstacle::Supervising))?;
    let (events, received) = mpsc::channel();
    watch_for_abandonment(events.clone());
    let output = run.output.as_ref().map(File::create).transpose().map_err(at(Obstacle::Writing))?;
    let mut command = command(run, File::open(&run.input).map_err(at(Obstacle::Reading))?);
    let started = Guard::begin(|| Ok(((Instant::now(), command.spawn()?), tree::end_all)));
    let ((start, mut child), descendants) = started.map_err(at(Obstacle::Starting))?;

    let (limit, stopped) = (run.output_limit, events.clone());
    let copying = child.stdout.take().zip(output).map(|(mut stdout, output)| {
        widen_pipe(&stdout);
        thread::spawn(move || {
            let fits = copy_at_most(&mut stdout, output, limit);
            if !matches!(fits, Ok(true)) {
                let _ = stopped.send(Event::OutputStopped);
            }
            fits
        })
    });
    let stderr = child.stderr.take().map(|stderr| thread::spawn(|| last_words(stderr)));
    thread::spawn(move || events.send(wait_for(child)));

    let mut gauge = Gauge::default();
    let watched = watch(run, start, &received, &mut gauge);
    drop(descendants);
    let (mut end, wall) = watched.map_err(at(Obstacle::Supervising))?;
    // No writer is left, so both pipes have ended.
    if !copying.and_then(|copying| copying.join().ok()).transpose().map_err(at(Obstacle::Writing))?.unwrap_or(true) {
        end = End::KilledForOutput;
    }
    let (stderr, exception) = stderr.and_then(|stderr| stderr.join().ok()).unwrap_or_default();
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).map_err(at(Obstacle::Supervising))?;
    gauge.peak_memory = gauge.peak_memory.max(usage.max_rss() as u64 * 1024);
    if is_over_memory(run, &gauge) {
        end = End::KilledForMemory;
    }
    let (cpu, peak_memory) = (CpuTime::of(&usage), gauge.peak_memory);
    Ok(Finished { end, wall, waited: gauge.waited(wall, cpu.total()), cpu, peak_memory, stderr, exception })
}

fn wait_for(mut child: Child) -> Event {
    let id = child.id() as i32;
    // Its record can be read only until it is reaped.
    let _ = waitid(Id::Pid(Pid::from_raw(id)), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT);
    let (ended, record) = (Instant::now(), Process::new(id).and_then(|process| process.schedstat()));
    Event::Ended(child.wait(), ended, record.ok().map(|record| (id, record)))
}

/// When a program that sleeps is ended, under a limit on processor time.
fn wall_cap(limit: Duration) -> Duration {
    limit.saturating_mul(3).saturating_add(Duration::from_secs(2))
}

fn is_over_memory(run: &Run, gauge: &Gauge) -> bool {
    let overhead = if gauge.has_jvm { JVM_OVERHEAD } else { 0 };
    run.memory_limit.is_some_and(|limit| gauge.peak_memory > limit.saturating_add(overhead))
}

/// Puts an error down to `step`.
fn at<E: ToString>(step: fn(String) -> Obstacle) -> impl Fn(E) -> Obstacle {
    move |error| step(error.to_string())
}

fn command(run: &Run, input: File) -> Command {
    let mut command = Command::new(&run.command[0]);
    command.args(&run.command[1..]).stdin(input).stderr(Stdio::piped()).process_group(0);
    command.stdout(if run.output.is_some() { Stdio::piped() } else { Stdio::null() });
    if let Some(folder) = &run.folder {
        command.current_dir(folder);
    }
    if let Some(limit) = run.memory_limit {
        // Runtimes size their heaps by the machine, and would not collect garbage in time. A small young
        // generation leaves room for large arrays. Only the launcher can size the stack of the main thread.
        let heap = format!("-Xmx{}m -XX:NewRatio=7 ", (limit >> 20).clamp(16, 1 << 20));
        for (name, own) in [("JAVA_TOOL_OPTIONS", heap), ("JDK_JAVA_OPTIONS", format!("-Xss{JVM_STACK} "))] {
            let mut options = std::ffi::OsString::from(own);
            options.extend(std::env::var_os(name));
            command.env(name, options);
        }
        command.env("PYPY_GC_NURSERY", std::env::var_os("PYPY_GC_NURSERY").unwrap_or("4MB".into()));
    }
    // Judges let the stack take all of the memory.
    let hard = getrlimit(Resource::RLIMIT_STACK).map_or(0, |(_, hard)| hard);
    let stack = run.memory_limit.unwrap_or(JURYS_STACK).max(USUAL_STACK).min(hard);
    let prepare = move || {
        setrlimit(Resource::RLIMIT_STACK, stack, hard)?;
        Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
    };
    // SAFETY: those are bare system calls, which are safe between fork and exec. The hook also
    // forces a real fork, whose child doesn't start with this process's peak memory.
    unsafe { command.pre_exec(prepare) };
    command
}

/// Standard input closes when the tool has gone.
fn watch_for_abandonment(events: Sender<Event>) {
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        events.send(Event::Abandoned)
    });
}

/// Waits until the program ends or must be ended.
fn watch(run: &Run, start: Instant, events: &Receiver<Event>, gauge: &mut Gauge) -> io::Result<(End, Duration)> {
    loop {
        match events.recv_timeout(LOOK_EVERY) {
            Ok(Event::Ended(status, ended, record)) => {
                gauge.record(record);
                return Ok((end_of(status?), ended - start));
            }
            Ok(Event::OutputStopped) => return Ok((End::KilledForOutput, start.elapsed())),
            Ok(Event::Abandoned) => return Err(io::ErrorKind::Interrupted.into()),
            Err(_) => {}
        }
        let wall = start.elapsed();
        if run.memory_limit.is_some() {
            gauge.look();
        }
        let own = wall - gauge.waited(wall, gauge.cpu);
        let is_late = match run.clock {
            Clock::Wall => own > run.kill_after,
            Clock::Cpu => gauge.cpu > run.kill_after || own > wall_cap(run.kill_after),
        };
        if is_over_memory(run, gauge) {
            return Ok((End::KilledForMemory, wall));
        } else if is_late && !gauge.is_starved {
            return Ok((End::KilledForTime, wall));
        }
    }
}

fn end_of(status: ExitStatus) -> End {
    let name = |number: i32| Signal::try_from(number).map_or(number.to_string(), |signal| signal.as_str().to_owned());
    status.signal().map_or(End::Exit(status.code().unwrap_or(-1)), |number| End::Signal(name(number)))
}

/// False if there was more than `limit`.
fn copy_at_most(from: &mut impl Read, mut to: impl Write, limit: u64) -> io::Result<bool> {
    io::copy(&mut from.take(limit), &mut to)?;
    Ok(from.read(&mut [0])? == 0)
}

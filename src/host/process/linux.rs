//! The supervisor, on Linux: starting one program, watching it, and ending all that it leaves behind.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::prctl;
use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage, setrlimit};
use nix::sys::signal::Signal;

use super::{CpuTime, End, Finished, Obstacle, Run, tree};
use crate::host::cleanup::Guard;
use crate::host::pipe::widen_pipe;

const LOOK_EVERY: Duration = Duration::from_millis(10);
const USUAL_STACK: u64 = 8 << 20;
/// For a program with no memory limit, such as a validator.
const JURYS_STACK: u64 = 256 << 20;
const STDERR_KEPT: usize = 2000;

enum Event {
    Ended(io::Result<ExitStatus>, Instant),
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
    thread::spawn(move || events.send(Event::Ended(child.wait(), Instant::now())));

    let mut peak_memory = 0;
    let watched = watch(run, start, &received, &mut peak_memory);
    drop(descendants);
    let (mut end, wall) = watched.map_err(at(Obstacle::Supervising))?;
    // No writer is left, so both pipes have ended.
    if !copying.and_then(|copying| copying.join().ok()).transpose().map_err(at(Obstacle::Writing))?.unwrap_or(true) {
        end = End::KilledForOutput;
    }
    let stderr = stderr.and_then(|stderr| stderr.join().ok()).unwrap_or_default();
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).map_err(at(Obstacle::Supervising))?;
    Ok(Finished {
        end,
        wall,
        cpu: CpuTime::of(&usage),
        peak_memory: peak_memory.max(usage.max_rss() as u64 * 1024),
        stderr,
    })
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
        // A JVM sizes its heap by the machine's memory, and would not collect garbage in time.
        let mut options = std::ffi::OsString::from(format!("-XX:MaxRAM={limit} -XX:MaxRAMPercentage=60 "));
        options.extend(std::env::var_os("JAVA_TOOL_OPTIONS"));
        command.env("JAVA_TOOL_OPTIONS", options);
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
fn watch(run: &Run, start: Instant, events: &Receiver<Event>, peak: &mut u64) -> io::Result<(End, Duration)> {
    loop {
        match events.recv_timeout(LOOK_EVERY) {
            Ok(Event::Ended(status, ended)) => return Ok((end_of(status?), ended - start)),
            Ok(Event::OutputStopped) => return Ok((End::KilledForOutput, start.elapsed())),
            Ok(Event::Abandoned) => return Err(io::ErrorKind::Interrupted.into()),
            Err(_) if start.elapsed() > run.kill_after => return Ok((End::KilledForTime, start.elapsed())),
            Err(_) => {}
        }
        if let Some(limit) = run.memory_limit {
            *peak = tree::resident_bytes().max(*peak);
            if *peak > limit {
                return Ok((End::KilledForMemory, start.elapsed()));
            }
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

fn last_words(mut stderr: impl Read) -> String {
    let (mut kept, mut buffer) = (Vec::new(), [0; 1 << 14]);
    while let Ok(len @ 1..) = stderr.read(&mut buffer) {
        kept.extend_from_slice(&buffer[..len]);
        kept.drain(..kept.len().saturating_sub(STDERR_KEPT));
    }
    let text = String::from_utf8_lossy(&kept);
    text.lines().filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS")).collect::<Vec<_>>().join("\n")
}

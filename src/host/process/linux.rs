//! The supervisor, on Linux: starting one program, watching it, and ending all that it leaves behind.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::prctl;
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::signal::Signal;

use super::{CpuTime, End, Finished, Run, tree};

const LOOK_EVERY: Duration = Duration::from_millis(10);
const STDERR_KEPT: usize = 2000;

enum Event {
    Ended(io::Result<ExitStatus>, Instant),
    /// There is too much output, or it cannot be stored.
    OutputStopped,
}

pub fn supervise(run: &Run) -> io::Result<Finished> {
    prctl::set_child_subreaper(true)?;
    // A program is crashed many times while its failure is shrunk.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    let abandoned = watch_for_abandonment()?;
    let output = run.output.as_ref().map(File::create).transpose()?;
    let mut command = command(run)?;
    let start = Instant::now();
    let mut child = command.spawn()?;

    let (events, received) = mpsc::channel();
    let (limit, stopped) = (run.output_limit, events.clone());
    let copying = child.stdout.take().zip(output).map(|(mut stdout, output)| {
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
    let watched = watch(run, start, &received, &abandoned, &mut peak_memory);
    tree::end_all();
    let (mut end, wall) = watched?;
    // No writer is left, so both pipes have ended.
    if !copying.and_then(|copying| copying.join().ok()).transpose()?.unwrap_or(true) {
        end = End::KilledForOutput;
    }
    let stderr = stderr.and_then(|stderr| stderr.join().ok()).unwrap_or_default();
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok(Finished {
        end,
        wall,
        cpu: CpuTime::of(&usage),
        peak_memory: peak_memory.max(usage.max_rss() as u64 * 1024),
        stderr,
    })
}

fn command(run: &Run) -> io::Result<Command> {
    let mut command = Command::new(&run.command[0]);
    command.args(&run.command[1..]).stdin(File::open(&run.input)?).stderr(Stdio::piped()).process_group(0);
    command.stdout(if run.output.is_some() { Stdio::piped() } else { Stdio::null() });
    if let Some(limit) = run.memory_limit {
        // A JVM sizes its heap by the machine's memory, and would not collect garbage in time.
        let mut options = std::ffi::OsString::from(format!("-XX:MaxRAM={limit} -XX:MaxRAMPercentage=60 "));
        options.extend(std::env::var_os("JAVA_TOOL_OPTIONS"));
        command.env("JAVA_TOOL_OPTIONS", options);
    }
    // SAFETY: `prctl` is a bare system call, which is safe between fork and exec. The hook also
    // forces a real fork, whose child doesn't start with this process's peak memory.
    unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)) };
    Ok(command)
}

/// A flag that is set when the tool has gone, or this process is told to end.
fn watch_for_abandonment() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    let closed = Arc::clone(&flag);
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        closed.store(true, Ordering::Relaxed);
    });
    Ok(flag)
}

/// Waits until the program ends or must be ended.
fn watch(
    run: &Run,
    start: Instant,
    events: &Receiver<Event>,
    abandoned: &AtomicBool,
    peak: &mut u64,
) -> io::Result<(End, Duration)> {
    loop {
        match events.recv_timeout(LOOK_EVERY) {
            Ok(Event::Ended(status, at)) => return Ok((end_of(status?), at - start)),
            Ok(Event::OutputStopped) => return Ok((End::KilledForOutput, start.elapsed())),
            Err(_) if abandoned.load(Ordering::Relaxed) => return Err(io::ErrorKind::Interrupted.into()),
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

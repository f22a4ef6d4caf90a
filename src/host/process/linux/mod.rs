//! Supervisors on Linux, and the conversation with them: a line of JSON for each run, and a line for its report.

mod confine;
mod launch;
mod scratch;
mod streams;
mod supervisor;
mod tree;
mod usage;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde::Serialize;

use self::supervisor::Supervisor;
use super::run::{Finished, Run, SUPERVISE, SupervisorError, at};
use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::lock;

/// Starting a supervisor takes longer than most tests do, so each is kept for the next run.
static IDLE: Mutex<Vec<Connection>> = Mutex::new(Vec::new());

/// The tool's end of a supervisor. Dropping it ends the supervisor, and waits for that.
struct Connection {
    socket: BufReader<UnixStream>,
    _guard: Guard,
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}

impl Connection {
    fn open() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let hang_up = ours.try_clone()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(SUPERVISE).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        // Give the supervisor its own process group, so that Ctrl-C doesn't kill it before it has cleaned up.
        command.process_group(0);
        let ((), _guard) = Guard::begin(move || {
            let mut supervisor = command.spawn()?;
            Ok(((), move || {
                let _ = hang_up.shutdown(Shutdown::Both);
                let _ = supervisor.wait();
            }))
        })?;
        Ok(Self { socket: BufReader::new(ours), _guard })
    }

    fn ask(&mut self, run: &Run) -> io::Result<Result<Finished, SupervisorError>> {
        let mut line = String::new();
        let answered = send(self.socket.get_ref(), run).and_then(|()| self.socket.read_line(&mut line));
        let report = answered.ok().and_then(|_| serde_json::from_str(&line).ok());
        report.ok_or(io::Error::other("its supervisor was killed"))
    }
}

pub(super) fn run(run: &Run) -> Result<Finished, SupervisorError> {
    let idle = lock(&IDLE).pop();
    let mut connection = idle.map_or_else(Connection::open, Ok).map_err(at(SupervisorError::Supervising))?;
    let finished = connection.ask(run).map_err(at(SupervisorError::Supervising))??;
    lock(&IDLE).push(connection);
    Ok(finished)
}

/// The path at which a supervisor can open one end of this process's pipe.
pub(super) fn path_of(end: &impl AsRawFd) -> OsString {
    format!("/proc/{}/fd/{}", std::process::id(), end.as_raw_fd()).into()
}

/// Whether every process that could write to the pipe has closed it.
pub(super) fn has_no_writer(pipe: &std::io::PipeReader) -> bool {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    // A hang-up is reported although no event is asked for.
    poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::empty())], PollTimeout::ZERO) == Ok(1)
}

/// Ends the supervisors, so that none outlives the tool.
pub fn dismiss_supervisors() {
    drop(std::mem::take(&mut *lock(&IDLE)));
}

/// A supervisor's `main`. Its standard input is its socket.
pub fn supervise() -> Outcome {
    let serve = || -> io::Result<()> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let supervisor = Supervisor::new(&socket)?;
        for request in BufReader::new(&socket).lines() {
            send(&socket, &supervisor.run(&serde_json::from_str(&request?)?))?;
        }
        Ok(())
    };
    serve().map_err(Failure::unable)
}

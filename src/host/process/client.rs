//! Running a command that is only waited for, such as a judge's client.
//!
//! It has no supervisor and is never measured, so thousands can run at once.

use std::ffi::OsString;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{io, thread};

use super::run::Tail;
use crate::host::cleanup::Guard;
use crate::host::lock;

/// A helper that the command left running may hold its standard error open for ever.
const STDERR_PATIENCE: Duration = Duration::from_millis(200);

/// How a command ended, and the end of what it printed.
#[derive(Debug)]
pub struct ClientEnd {
    pub status: io::Result<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// A command, and whether it has been reaped. From then on its id may be another's.
type Reapable = Mutex<(Child, bool)>;

/// Calls `ended` from another thread. Dropping the guard before that kills the command and its children.
pub fn start_client(
    words: &[OsString],
    (variable, value): (&str, &str),
    ended: impl FnOnce(ClientEnd) + Send + 'static,
) -> io::Result<Guard> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, stderr_end) = io::pipe()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env(variable, value).stdin(Stdio::null()).stdout(stdout_end).stderr(stderr_end);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let (child, guard) = Guard::begin(move || {
        let child = Arc::new(Mutex::new((command.spawn()?, false)));
        Ok((Arc::clone(&child), move || {
            if let (child, false) = &mut *lock(&child) {
                kill(child);
            }
        }))
    })?;
    let small_thread = || thread::Builder::new().stack_size(128 << 10);
    let (said, heard) = mpsc::channel();
    small_thread().spawn(move || said.send(tail(stderr)))?;
    small_thread().spawn(move || {
        let stdout = tail(stdout);
        let status = reap(&child);
        ended(ClientEnd { status, stdout, stderr: heard.recv_timeout(STDERR_PATIENCE).unwrap_or_default() });
    })?;
    Ok(guard)
}

fn tail(mut stream: impl io::Read) -> String {
    let mut tail = Tail::default();
    // What came before a failed read is still worth showing.
    let _ = io::copy(&mut stream, &mut tail);
    tail.text()
}

/// Waits for the command to end. It has closed its output, so that is almost certainly soon. This polls, because
/// blocking with the lock held would keep [`kill`] from running.
fn reap(child: &Reapable) -> io::Result<ExitStatus> {
    let mut pause = Duration::from_micros(200);
    loop {
        thread::sleep(pause);
        let (child, is_reaped) = &mut *lock(child);
        if let Some(status) = child.try_wait().transpose() {
            *is_reaped = true;
            return status;
        }
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}

#[cfg(unix)]
fn kill(child: &mut Child) {
    let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGKILL);
}

#[cfg(not(unix))]
fn kill(child: &mut Child) {
    let _ = child.kill();
}

/// Each client takes two descriptors, and the usual limit is 1,024.
pub fn allow_many_clients() {
    #[cfg(unix)]
    {
        use nix::sys::resource::Resource::RLIMIT_NOFILE;
        use nix::sys::resource::{getrlimit, setrlimit};
        let _ = getrlimit(RLIMIT_NOFILE)
            .and_then(|(soft, hard)| setrlimit(RLIMIT_NOFILE, hard.min(32_768).max(soft), hard));
    }
}

//! Pipes, and whatever else may keep a reader waiting.

use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, Instant};

/// A pipe counts as idle if the reader waits this long in total for [`STRETCH`] bytes.
const PATIENCE: Duration = Duration::from_millis(100);
const STRETCH: usize = 256 << 10;

/// Reads a pipe, and fails with a pause instead of waiting long. It can be read on after that.
pub struct PatientReader {
    file: File,
    patience: Duration,
    /// The bytes that have arrived since the waiting time was last reset.
    arrived: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the pipe has gone quiet")]
struct Pause;

/// Whether `error` is only a pause of a [`PatientReader`].
pub fn is_pause(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<Pause>())
}

/// The error for a pause. It has the `ErrorKind` after which decoders can continue.
pub fn pause() -> io::Error {
    io::Error::new(io::ErrorKind::WouldBlock, Pause)
}

impl PatientReader {
    pub fn new(file: File) -> Self {
        widen_pipe(&file);
        Self { file, patience: PATIENCE, arrived: 0 }
    }
}

impl Read for PatientReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        let readable = !self.patience.is_zero() && becomes_readable(&self.file, self.patience)?;
        self.patience = self.patience.saturating_sub(start.elapsed());
        let read = match readable.then(|| self.file.read(buffer)) {
            // Another reader of a non-blocking pipe was quicker.
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => Err(pause()),
            read => read.unwrap_or_else(|| Err(pause())),
        };
        self.arrived += read.as_ref().map_or(0, |&len| len);
        if !readable || self.arrived >= STRETCH {
            (self.patience, self.arrived) = (PATIENCE, 0);
        }
        read
    }
}

#[cfg(unix)]
pub fn becomes_readable(file: &impl std::os::fd::AsFd, within: Duration) -> io::Result<bool> {
    use nix::poll::{PollFd, PollFlags, poll};

    Ok(poll(&mut [PollFd::new(file.as_fd(), PollFlags::POLLIN)], within.as_millis() as u16)? > 0)
}

/// Windows is not asked, so a read there waits for as long as it takes.
#[cfg(not(unix))]
pub fn becomes_readable<T>(_: &T, _: Duration) -> io::Result<bool> {
    Ok(true)
}

/// A writer that waits for room, even if its descriptor is non-blocking, as Node leaves them.
/// That flag is shared with other processes, so it must not be cleared.
#[cfg(feature = "judge")]
pub struct Blocking<W>(pub W);

#[cfg(all(feature = "judge", unix))]
impl<W: io::Write + std::os::fd::AsFd> io::Write for Blocking<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

        loop {
            match self.0.write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    poll(&mut [PollFd::new(self.0.as_fd(), PollFlags::POLLOUT)], PollTimeout::NONE)?;
                }
                written => return written,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(all(feature = "judge", not(unix)))]
impl<W: io::Write> io::Write for Blocking<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Widens a pipe, so that its two ends take turns less often. A refusal only costs speed.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = nix::fcntl::fcntl(pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20));
}

/// Only Linux can widen a pipe.
#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_pipe: &T) {}

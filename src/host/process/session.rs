//! A program that keeps running under a supervisor, and answers requests on its standard streams.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::run::{Bounds, Run};
use super::system::path_of;
use crate::host::pipe::becomes_readable;

/// A session ends when it is dropped. Its supervisor ends it after this long all the same.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug)]
pub struct Session {
    requests: PipeWriter,
    replies: PipeReader,
    dismiss: PipeWriter,
    /// While these ends are open, a write cannot raise `SIGPIPE`.
    _readers: [PipeReader; 2],
    thread: Option<JoinHandle<()>>,
}

impl Session {
    /// If the program cannot be started, the session gives no reply.
    pub fn start(run: &Run) -> io::Result<Self> {
        let (input, requests) = io::pipe()?;
        let (replies, output) = io::pipe()?;
        let (dismissal, dismiss) = io::pipe()?;
        let run = Run {
            input: path_of(&input),
            output: Some(path_of(&output)),
            dismissal: Some(path_of(&dismissal)),
            bounds: Bounds { kill_after: LONGEST, counts_stderr: false, ..run.bounds },
            ..run.clone()
        };
        // The replies end when the program has, since the thread then closes its end of their pipe.
        let thread = std::thread::Builder::new().spawn(move || drop((run.run(), output)))?;
        Ok(Self { requests, replies, dismiss, _readers: [input, dismissal], thread: Some(thread) })
    }

    /// The request must fit in a pipe, so that this never waits.
    pub fn send(&mut self, request: &[u8]) -> io::Result<()> {
        self.requests.write_all(request)
    }

    /// The next `len` bytes, or `None` if the program ends or the `deadline` passes first.
    pub fn receive(&mut self, len: usize, deadline: Instant) -> Option<Vec<u8>> {
        let mut bytes = vec![0; len];
        let mut done = 0;
        while done < len {
            let patience = deadline.checked_duration_since(Instant::now())?.min(Duration::from_secs(1));
            if becomes_readable(&self.replies, patience).ok()? {
                done += self.replies.read(&mut bytes[done..]).ok().filter(|&count| count > 0)?;
            }
        }
        Some(bytes)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.dismiss.write(b".");
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

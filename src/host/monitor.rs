//! How a job reports its progress.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::files::Sink;

/// The display of progress.
pub trait Monitor: Sync {
    /// Adds `counter` to the bytes done.
    fn follow(&self, counter: Arc<AtomicU64>);

    /// Says what is going on.
    fn status(&self, text: String);

    /// Runs `print` with the display out of the way.
    fn suspend(&self, print: &mut dyn FnMut());
}

/// A writer that counts its bytes, and keeps the display out of its way.
pub struct Monitored<'a, W> {
    /// Set if the writer and the progress display share a terminal.
    monitor: Option<&'a dyn Monitor>,
    pub writer: W,
    pub written: Arc<AtomicU64>,
}

impl<'a, W> Monitored<'a, W> {
    pub fn new(writer: W, monitor: Option<&'a dyn Monitor>) -> Self {
        Self { monitor, writer, written: Arc::default() }
    }
}

impl<'a> Monitored<'a, Sink> {
    /// The progress display is suspended only for a sink that is a terminal.
    pub fn sink(sink: Sink, monitor: &'a dyn Monitor) -> Self {
        let in_the_way = sink.is_terminal.then_some(monitor);
        Self::new(sink, in_the_way)
    }
}

impl<W: Write> Write for Monitored<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut outcome = Ok(());
        let mut write = || outcome = self.writer.write_all(bytes);
        match self.monitor {
            Some(monitor) => monitor.suspend(&mut write),
            None => write(),
        }
        self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        outcome.map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

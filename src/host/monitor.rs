//! How a job reports its progress.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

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

/// A sink that keeps the progress display out of its way, if the two share a terminal.
pub struct Monitored<'a> {
    pub sink: Sink,
    pub monitor: &'a dyn Monitor,
}

impl Write for Monitored<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_terminal = self.sink.is_terminal;
        let mut outcome = Ok(());
        let mut write = || outcome = self.sink.write_all(bytes);
        if is_terminal {
            self.monitor.suspend(&mut write)
        } else {
            write()
        }
        outcome.map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

/// Shows nothing.
#[cfg(all(test, feature = "cli"))]
pub struct Unwatched;

#[cfg(all(test, feature = "cli"))]
impl Monitor for Unwatched {
    fn follow(&self, _: Arc<AtomicU64>) {}

    fn status(&self, _: String) {}

    fn suspend(&self, print: &mut dyn FnMut()) {
        print();
    }
}

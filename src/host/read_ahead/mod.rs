//! Keeping the disk busy ahead of the workers.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
pub mod system;

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock, Weak};

use memmap2::{MmapOptions, MmapRaw};

use super::memory::free_address_space;

/// The size of one read-ahead request, and how many requests to stay ahead.
const SPAN: u64 = 8 << 20;
const SPANS_AHEAD: u64 = 4;

/// Reads a cold file into the page cache, on a thread that does little but wait for the disk.
/// A warm file starts no thread.
#[derive(Debug)]
pub struct ReadAhead {
    file: Arc<File>,
    len: u64,
    /// The first span that was not looked at.
    next: AtomicU64,
    /// The whole file, only to ask which of its pages are cached. It is mapped once, since unmapping interrupts every core.
    map: OnceLock<Option<MmapRaw>>,
    reader: OnceLock<Sender<u64>>,
}

impl ReadAhead {
    pub fn new(file: Arc<File>, len: u64) -> Self {
        Self { file, len, next: AtomicU64::new(0), map: OnceLock::new(), reader: OnceLock::new() }
    }

    /// Says that the workers have got to `offset`.
    pub fn reached(&self, offset: u64) {
        let current = offset / SPAN;
        let end = (offset / SPAN + 1 + SPANS_AHEAD).min(self.len / SPAN);
        if self.next.load(Ordering::Relaxed) >= end {
            return;
        }
        for span in self.next.fetch_max(end, Ordering::Relaxed).max(current + 1)..end {
            if self.is_cold(span) {
                let _ = self.reader.get_or_init(|| start_reader(Arc::downgrade(&self.file))).send(span);
            }
        }
    }

    fn is_cold(&self, span: u64) -> bool {
        // Under `ulimit -v`, the mapping and the 64 MiB that glibc reserves for a thread are better spent on the work.
        let map = || MmapOptions::new().map_raw_read_only(&*self.file).ok();
        let map = self.map.get_or_init(|| free_address_space().is_none().then(map)?);
        map.as_ref().is_some_and(|map| system::is_cold(map, (span * SPAN) as usize))
    }
}

/// The thread ends with its sender. If it cannot start or read, the workers read for themselves.
fn start_reader(file: Weak<File>) -> Sender<u64> {
    let (sender, spans) = mpsc::channel();
    let read = move |span: u64| system::bring_in(&*file.upgrade()?, span * SPAN, SPAN as usize).ok();
    let _ = std::thread::Builder::new().spawn(move || spans.into_iter().try_for_each(read));
    sender
}

// An emulator ignores the advice.
#[cfg(all(test, feature = "judge", target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn only_a_cold_file_is_read_ahead_and_only_so_far() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let len = (SPANS_AHEAD + 4) * SPAN;
        std::fs::write(&file, vec![1; len as usize]).unwrap();
        let read_ahead = || ReadAhead::new(Arc::new(file.reopen().unwrap()), len);
        let warm = read_ahead();
        warm.reached(0);
        assert!(warm.reader.get().is_none());

        // On tmpfs no file is ever cold.
        if crate::host::machine::evict(file.path(), 0).is_ok() {
            let is_cached = |span: u64| !warm.is_cold(span);
            let cold = read_ahead();
            let start = Instant::now();
            assert!(!is_cached(1));
            cold.reached(0);
            while !(1..=SPANS_AHEAD).all(is_cached) {
                assert!(start.elapsed() < Duration::from_secs(60), "nothing was read");
                std::thread::sleep(Duration::from_millis(5));
            }
            assert_eq!(cold.next.load(Ordering::Relaxed), SPANS_AHEAD + 1);
        }
    }
}

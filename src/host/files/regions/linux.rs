//! Filling parts of one file from several threads at once, on Linux.
//!
//! The kernel locks a file for each `pwrite`, so those run one at a time whatever their offsets. Copies into a mapping
//! do run together, but often cost more. So a thread uses `pwrite` if no other does, and the mapping otherwise.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use memmap2::{Advice, MmapOptions, MmapRaw};
use nix::fcntl::{FallocateFlags, fallocate};

use crate::host::lock;
use crate::host::streams::Region;

/// The file is allocated and mapped in windows of this size, because both hold up every other thread.
const WINDOW: u64 = 32 << 20;
/// How many of the latest windows stay mapped.
const KEPT: usize = 2;

/// A regular file that nothing else changes.
#[derive(Debug)]
pub struct Regions {
    file: File,
    writing: Mutex<()>,
    /// By their number. `None` stands for one that could not be mapped.
    windows: Mutex<BTreeMap<u64, Option<Arc<MmapRaw>>>>,
}

impl Regions {
    /// `None` on systems that have no such way.
    pub fn of(file: &File) -> Option<Arc<Self>> {
        Some(Arc::new(Self { file: file.try_clone().ok()?, writing: Mutex::default(), windows: Mutex::default() }))
    }

    /// Moves the file's offset past `len` bytes, which any thread may then fill.
    pub fn reserve(self: &Arc<Self>, len: usize) -> io::Result<Region> {
        let start = (&self.file).seek(SeekFrom::Current(len as i64))? - len as u64;
        let regions = Arc::clone(self);
        Ok(Box::new(move |bytes| {
            assert_eq!(bytes.len(), len, "regions must not overlap");
            regions.fill(start, bytes)
        }))
    }

    fn fill(&self, mut start: u64, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let turn = self.writing.try_lock();
            let len = bytes.len().min((WINDOW - start % WINDOW) as usize);
            let part = bytes.split_off(..len).expect("it is no longer");
            // If the mapping fails, `pwrite` either works or names the cause.
            if turn.is_ok() || self.copy(start, part).is_none() {
                self.file.write_all_at(part, start)?;
            }
            start += len as u64;
        }
        Ok(())
    }

    /// Copies `bytes`, which lie within one window.
    fn copy(&self, start: u64, bytes: &[u8]) -> Option<()> {
        let window = self.window(start / WINDOW)?;
        let offset = (start % WINDOW) as usize;
        // A page that cannot be written is an error here. During the copy it would be a signal.
        window.advise_range(Advice::PopulateWrite, offset, bytes.len()).ok()?;
        // SAFETY: the range lies within the window, whose pages the file has. It was reserved for this call alone, and
        // no reference to the mapping exists.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), window.as_mut_ptr().add(offset), bytes.len()) };
        Some(())
    }

    fn window(&self, number: u64) -> Option<Arc<MmapRaw>> {
        let map = || {
            fallocate(&self.file, FallocateFlags::empty(), (number * WINDOW) as _, WINDOW as _).ok()?;
            MmapOptions::new().offset(number * WINDOW).len(WINDOW as usize).map_raw(&self.file).ok().map(Arc::new)
        };
        let mut windows = lock(&self.windows);
        let window = windows.entry(number).or_insert_with(map).clone();
        let oldest = if windows.len() > KEPT { windows.pop_first() } else { None };
        // Unmapping is slow, so the lock is released first.
        drop(windows);
        drop(oldest);
        window
    }

    /// Cuts off what was allocated ahead. Every region must have been filled or dropped.
    pub fn trim(&self) -> io::Result<()> {
        let windows = std::mem::take(&mut *lock(&self.windows));
        if windows.is_empty() { Ok(()) } else { self.file.set_len((&self.file).stream_position()?) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Fills regions backwards across the end of a window, while another thread seems to be in `pwrite`.
    fn fill_while_busy(mut file: File, path: &std::path::Path) -> bool {
        let start = WINDOW - 70_000;
        let regions = Regions::of(&file).unwrap();
        file.seek(SeekFrom::Start(start)).unwrap();
        let mut expected = Vec::new();
        let mut parts = Vec::new();
        for byte in 1..=4 {
            let bytes = vec![byte; 30_001];
            file.write_all(b"between").unwrap();
            expected.extend([&b"between"[..], &bytes].concat());
            parts.push((regions.reserve(bytes.len()).unwrap(), bytes));
        }
        let busy = lock(&regions.writing);
        parts.into_iter().rev().for_each(|(fill, bytes)| fill(&bytes).unwrap());
        drop(busy);
        let was_mapped = lock(&regions.windows).values().all(Option::is_some);
        regions.trim().unwrap();
        let mut found = vec![0; expected.len()];
        File::open(path).unwrap().read_exact_at(&mut found, start).unwrap();
        assert!(found == expected && file.metadata().unwrap().len() == start + expected.len() as u64);
        was_mapped
    }

    #[test]
    fn regions_are_filled_in_any_order_whether_or_not_the_file_can_be_mapped() {
        let folder = tempfile::tempdir().unwrap();
        let [both, write_only] = ["both", "write-only"].map(|name| folder.path().join(name));
        assert!(fill_while_busy(File::create_new(&both).unwrap(), &both));
        assert!(!fill_while_busy(File::create(&write_only).unwrap(), &write_only));
    }
}

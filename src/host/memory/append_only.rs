//! An array that one thread extends while others read it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use super::budget::{Budget, OutOfMemory};
use super::pages::Pages;
use crate::host::sync::lock;

/// An array whose elements never change once they can be read. Only increasing its capacity needs exclusive access.
#[derive(Debug, Default)]
pub struct AppendOnly {
    /// Reached only through `start`, except to make room.
    pages: Pages<u32>,
    start: AtomicPtr<u32>,
    capacity: usize,
    len: AtomicUsize,
    appending: Mutex<()>,
}

impl AppendOnly {
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Makes room for `capacity` elements in all. A failure changes nothing.
    pub fn reserve(&mut self, capacity: usize, budget: &Budget) -> Result<(), OutOfMemory> {
        self.pages.grow(capacity, budget)?;
        (self.capacity, self.start) = (self.pages.len(), AtomicPtr::new(self.pages.as_mut_ptr()));
        Ok(())
    }

    /// The elements so far.
    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        match self.len.load(Ordering::Acquire) {
            0 => &[],
            // SAFETY: `append` published these elements, within the pages, and never writes them
            // again. The pages move only under `&mut self`.
            len => unsafe { std::slice::from_raw_parts(self.start.load(Ordering::Relaxed), len) },
        }
    }

    /// Appends `count` elements, which `fill` sets. There must be room for them.
    pub fn append(&self, count: usize, fill: impl FnOnce(&mut [u32])) {
        let _appending = lock(&self.appending);
        let len = self.len.load(Ordering::Relaxed);
        assert!(self.capacity > 0 && count <= self.capacity - len);
        // SAFETY: the range is within the pages, which start zeroed. No reader goes past `len`, and
        // the lock keeps other writers out.
        fill(unsafe { std::slice::from_raw_parts_mut(self.start.load(Ordering::Relaxed).add(len), count) });
        self.len.store(len + count, Ordering::Release);
    }
}

//! Large zeroed arrays whose allocation can fail without ending the process.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::budget::{Budget, OutOfMemory};
use super::{HUGE_PAGE, system};
use crate::host::lock;

/// A zeroed array in pages of its own: huge ones, when it is large enough to fill them.
#[derive(Debug, Default)]
pub struct Pages<T> {
    map: Option<MmapMut>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    /// An array of `len` zeros.
    pub fn zeroed(len: usize, budget: &Budget) -> Result<Self, OutOfMemory> {
        let mut pages = Self { map: None, len: 0, element: PhantomData };
        pages.grow(len, budget)?;
        Ok(pages)
    }

    /// Appends zeros up to `len` elements. A failure changes nothing.
    pub fn grow(&mut self, len: usize, budget: &Budget) -> Result<(), OutOfMemory> {
        let needed = len.checked_mul(size_of::<T>()).ok_or(OutOfMemory)?;
        let held = self.map.as_ref().map_or(0, |map| map.len());
        if needed > held {
            let large = needed >= HUGE_PAGE;
            let bytes = if large { needed.next_multiple_of(HUGE_PAGE) } else { needed.next_power_of_two() };
            budget.take(bytes - held)?;
            system::grow_map(&mut self.map, bytes).map_err(|_| OutOfMemory)?;
        }
        self.len = self.len.max(len);
        Ok(())
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.map.as_ref().map_or(&[], |map| bytemuck::cast_slice(&map[..self.len * size_of::<T>()]))
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes = self.len * size_of::<T>();
        self.map.as_mut().map_or(&mut [], |map| bytemuck::cast_slice_mut(&mut map[..bytes]))
    }
}

/// Exactly `bytes` zeros, in huge pages if they fill any. They are drawn on no budget.
pub fn anonymous_pages(bytes: usize) -> std::io::Result<memmap2::MmapMut> {
    let mut map = None;
    system::grow_map(&mut map, bytes)?;
    Ok(map.expect("it was just made"))
}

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
            // SAFETY: `extend_to` published these elements, within the pages, and never writes them
            // again. The pages move only under `&mut self`.
            len => unsafe { std::slice::from_raw_parts(self.start.load(Ordering::Relaxed), len) },
        }
    }

    /// Makes it `end` long, if it is shorter. `fill` gets the elements so far, and sets the new ones. There must be room
    /// for them.
    pub fn extend_to(&self, end: usize, fill: impl FnOnce(&[u32], &mut [u32])) {
        let _appending = lock(&self.appending);
        let known = self.as_slice();
        let len = known.len();
        if end <= len {
            return;
        }
        assert!(end <= self.capacity);
        // SAFETY: the range is within the pages, which start zeroed. No reader goes past `len`, and
        // the lock keeps other writers out.
        fill(known, unsafe { std::slice::from_raw_parts_mut(self.start.load(Ordering::Relaxed).add(len), end - len) });
        self.len.store(end, Ordering::Release);
    }
}

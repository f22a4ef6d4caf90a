//! Working memory in huge pages.
//!
//! Touching a huge page for the first time costs about as much as touching 60 ordinary ones, and it holds 512. A worker
//! has many buffers that are each smaller than a huge page, so they are cut from shared slabs. Slabs are never given
//! back to the system, but a block that is dropped serves a later buffer.

use std::mem::take;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use bytemuck::Pod;

use super::HUGE_PAGE;
use super::pages::anonymous_pages;
use crate::host::lock;

const SLAB: usize = 8 * HUGE_PAGE;
/// The sizes that are cut from slabs. The allocator serves all others.
const CUT: std::ops::RangeInclusive<usize> = 8 << 10..=SLAB / 2;
/// Blocks start on a cache line.
const ALIGNMENT: usize = 64;

static BLOCKS: Mutex<Blocks> = Mutex::new(Blocks { untouched: &mut [], dropped: Vec::new() });

struct Blocks {
    untouched: &'static mut [u8],
    dropped: Vec<&'static mut [u8]>,
}

/// At least `bytes` zeros. `None` if a new slab is needed and refused.
fn zeroed_block(bytes: usize) -> Option<&'static mut [u8]> {
    let mut blocks = lock(&BLOCKS);
    let fitting = blocks.dropped.iter().enumerate().filter(|(_, block)| (bytes..=2 * bytes).contains(&block.len()));
    if let Some((index, _)) = fitting.min_by_key(|(_, block)| block.len()) {
        let block = blocks.dropped.swap_remove(index);
        drop(blocks);
        block[..bytes].fill(0);
        return Some(block);
    }
    if blocks.untouched.len() < bytes {
        let slab = Box::leak(Box::new(anonymous_pages(SLAB).ok()?));
        blocks.untouched = slab;
    }
    blocks.untouched.split_off_mut(..bytes)
}

/// An array of integers that is kept from one piece of work to the next.
#[derive(Debug, Default)]
pub struct Buffer<T: Pod> {
    /// The elements are the first `len` of this, or else they are in `allocated`.
    block: &'static mut [T],
    allocated: Vec<T>,
    len: usize,
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let bytes = (len * size_of::<T>()).next_multiple_of(ALIGNMENT);
        match CUT.contains(&bytes).then(|| zeroed_block(bytes)).flatten() {
            Some(block) => Self { block: bytemuck::cast_slice_mut(block), allocated: Vec::new(), len },
            None => Self { block: &mut [], allocated: bytemuck::zeroed_vec(len), len },
        }
    }

    /// The first `len` elements. If it must grow for them, all its elements become zero.
    #[inline(always)]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        if self.len < len {
            self.replace(len);
        }
        &mut self[..len]
    }

    /// The same for a length that is a constant, which can spare bounds checks.
    #[inline(always)]
    pub fn array<const LEN: usize>(&mut self) -> &mut [T; LEN] {
        self.room(LEN).try_into().expect("room was made")
    }

    /// The `len` elements after the first `kept`, which stay as they are if it must grow.
    #[inline(always)]
    pub fn room_after(&mut self, kept: usize, len: usize) -> &mut [T] {
        if self.len < kept + len {
            self.resize((kept + len + len / 8).max(2 * self.len));
        }
        &mut self[kept..][..len]
    }

    #[cold]
    fn replace(&mut self, len: usize) {
        *self = Self::zeroed((len + len / 8).max(2 * self.len));
    }

    /// Changes its length, and keeps the elements that fit.
    #[cold]
    pub fn resize(&mut self, len: usize) {
        let old = std::mem::replace(self, Self::zeroed(len));
        let kept = old.len.min(len);
        self[..kept].copy_from_slice(&old[..kept]);
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.block.get(..self.len).unwrap_or(&self.allocated)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.block.get_mut(..self.len).unwrap_or(&mut self.allocated)
    }
}

impl<T: Pod> Drop for Buffer<T> {
    fn drop(&mut self) {
        if !self.block.is_empty() {
            lock(&BLOCKS).dropped.push(bytemuck::cast_slice_mut(take(&mut self.block)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_of_any_size_start_zeroed_and_never_overlap() {
        let lens = [0, 1, 2047, 2048, 3000, 100_000, SLAB / 8, SLAB / 8 + 1];
        for _ in 0..3 {
            let mut buffers = lens.map(Buffer::<u32>::zeroed);
            for (buffer, len) in buffers.iter_mut().zip(lens) {
                assert!(**buffer == vec![0; len]);
                buffer.fill(len as u32);
                buffer.resize(len + 5000);
            }
            for (buffer, len) in buffers.iter().zip(lens) {
                assert!(**buffer == [vec![len as u32; len], vec![0; 5000]].concat());
            }
        }
    }

    #[test]
    fn a_dropped_block_is_used_again() {
        // Other tests may take some of the blocks in between.
        let starts = std::collections::BTreeSet::from_iter((0..200).map(|_| Buffer::<u8>::zeroed(9000).as_ptr()));
        assert!(starts.len() < 100, "{} blocks", starts.len());
    }
}

//! The buffer that holds a chunk's numbers.
//!
//! They are *narrow* while they are kept as `u32`. The first strip with a larger one widens all that came before it.

use std::ops::Deref;

use super::strips::STRIP;
use crate::engine::lanes::{Number, widened};
use crate::host::memory::Buffer;

/// Room for one strip's results. A strip has at most `STRIP / 2` numbers, but with this much,
/// an index taken modulo `STRIP` needs no bounds check.
pub const ROOM: usize = STRIP + BLOCK_ROOM;
/// Room for one block's results. With this much, the counts of its masks' bits need no bounds check.
pub const BLOCK_ROOM: usize = 64;

/// The numbers of one chunk, in a buffer that is reused.
#[derive(Debug, Default)]
pub struct Numbers {
    store: Buffer<u64>,
    len: usize,
    /// Whether `store` holds them as `u32`.
    is_narrow: bool,
    /// The bytes of the text, and of the part that the numbers so far came from.
    text: usize,
    taken: usize,
}

/// Compiles `$work` for each [`Number`], and runs it with the one that `$numbers` are kept in.
macro_rules! with_width {
    ($numbers:expr, |$number:ident| $work:expr) => {
        if $numbers.is_narrow() {
            type $number = u32;
            $work
        } else {
            type $number = u64;
            $work
        }
    };
}

pub(crate) use with_width;

impl Numbers {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether they are kept as `u32`, which only [`scan_narrowest`](super::scan_narrowest) does.
    pub fn is_narrow(&self) -> bool {
        self.is_narrow
    }

    /// The numbers, in the width that they are kept in.
    #[inline]
    pub fn values<N: Number>(&self) -> &[N] {
        &self.padded()[..self.len]
    }

    /// The same, and after them thousands of arbitrary ones, for loops that read ahead.
    #[inline]
    pub fn padded<N: Number>(&self) -> &[N] {
        assert_eq!(N::IS_NARROW, self.is_narrow, "the numbers have another width");
        bytemuck::cast_slice(&self.store)
    }

    /// Makes ready for a text of `len` bytes.
    pub(super) fn clear(&mut self, len: usize, is_narrow: bool) {
        (self.len, self.is_narrow, self.text, self.taken) = (0, is_narrow, len, 0);
    }

    #[inline(always)]
    pub(super) fn since(&mut self, first: usize) -> &mut [u64] {
        &mut self.store[first..self.len]
    }

    /// The room after the numbers. It is made as they come, since long numbers need a tenth of what
    /// short ones do, and a large case holds on to many buffers.
    #[inline(always)]
    pub(super) fn room<N: Number>(&mut self) -> &mut [N; ROOM] {
        debug_assert_eq!(N::IS_NARROW, self.is_narrow);
        if self.store.len() < self.words_for(self.len) {
            self.grow();
        }
        bytemuck::cast_slice_mut(&mut self.store)[self.len..].first_chunk_mut().expect("room was made")
    }

    /// Makes room for as many numbers as the text seems to have. Growing by steps would leave fresh memory behind at each,
    /// which is slow to get.
    #[cold]
    fn grow(&mut self) {
        let expected = (self.len as u64 * self.text as u64).checked_div(self.taken as u64).unwrap_or(0);
        let expected = self.len.max(expected.min(self.text as u64 / 2) as usize);
        self.store.resize(self.words_for(expected + expected / 8));
    }

    /// Adds the first `count` numbers of the room, which came from this many `bytes`.
    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize, bytes: usize) {
        (self.len, self.taken) = (self.len + count, self.taken + bytes);
    }

    /// Adds one number, which came from this many `bytes`.
    pub(super) fn push(&mut self, value: u64, bytes: usize) {
        match u32::try_from(value) {
            Ok(narrow) if self.is_narrow => self.room()[0] = narrow,
            _ => {
                self.widen();
                self.room()[0] = value;
            }
        }
        self.advance(1, bytes);
    }

    /// Keeps the numbers as `u64` from now on.
    #[inline(always)]
    pub(super) fn widen(&mut self) {
        const STEP: usize = 16;
        if !std::mem::take(&mut self.is_narrow) {
            return;
        }
        self.room::<u64>();
        let store = &mut self.store[..];
        // Going backwards overwrites only numbers that were moved already.
        for step in (0..self.len.div_ceil(STEP)).rev() {
            let narrow: [u32; STEP] = bytemuck::cast(store.as_chunks::<{ STEP / 2 }>().0[step]);
            store.as_chunks_mut().0[step] = widened(&narrow);
        }
    }

    /// Gives back the room that a text of much shorter numbers left behind.
    pub(super) fn trim(&mut self) {
        if self.len > 0 && self.store.len() > 3 * (self.len + ROOM) {
            self.store.resize(self.len + ROOM);
        }
    }

    /// The length of a store that holds `len` numbers and the room after them.
    #[inline(always)]
    fn words_for(&self, len: usize) -> usize {
        (len + ROOM).div_ceil(1 + usize::from(self.is_narrow))
    }
}

impl Deref for Numbers {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        self.values()
    }
}

//! Where values live. Most are small integers, and take 8 bytes.

use super::value::{BOXED, Datum, SHORT_TEXT, padded};
use crate::host::memory::{free_address_space, prefer_huge_pages};

/// A row of values.
#[derive(Debug, Clone, Default)]
pub struct Cells {
    pub small: Vec<i64>,
    /// The value of each cell where `small` is [`BOXED`]. The vector is only as long as those cells need.
    boxed: Vec<Option<Datum>>,
}

impl Cells {
    #[inline]
    pub fn get(&self, at: usize) -> Option<Datum> {
        match self.small[at] {
            BOXED => self.boxed(at).cloned(),
            small => Some(Datum::Integer(small.into())),
        }
    }

    /// The value at `at`, unless it is a small integer.
    #[inline]
    pub fn boxed(&self, at: usize) -> Option<&Datum> {
        self.boxed.get(at)?.as_ref().filter(|_| self.small[at] == BOXED)
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: Option<Datum>) {
        self.small[at] = value.as_ref().map_or(BOXED, unboxed);
        if self.small[at] == BOXED {
            if self.boxed.len() < at {
                self.boxed.resize(at, None);
            }
            match self.boxed.get_mut(at) {
                Some(cell) => *cell = value,
                None => self.boxed.push(value),
            }
        }
    }

    /// Sets a cell to the first `len` bytes of `text`. A short string takes the place of another with no branch on its length.
    #[inline(always)]
    pub fn set_string(&mut self, at: usize, text: &[u8], len: usize) {
        match self.boxed.get_mut(at) {
            Some(Some(Datum::ShortText(old_len, old))) if len <= SHORT_TEXT => {
                (*old, *old_len, self.small[at]) = (padded(text, len), len as u8, BOXED);
            }
            _ => self.set(at, Some(text[..len].into())),
        }
    }

    /// Returns the new cell's place.
    #[inline]
    pub fn push(&mut self, value: Option<Datum>) -> usize {
        self.small.push(BOXED);
        self.set(self.small.len() - 1, value);
        self.small.len() - 1
    }
}

#[inline]
pub fn unboxed(value: &Datum) -> i64 {
    if let Datum::Integer(number) = *value { number.try_into().unwrap_or(BOXED) } else { BOXED }
}

/// A longer string is shared and not copied, so that looking at one takes a bounded time.
const LONGEST_PACKED: usize = 256;

/// An array's values. While all are strings, and none is long, they are packed end to end and take no cell.
#[derive(Debug, Clone, Default)]
pub struct Elements {
    cells: Cells,
    packed: Vec<u8>,
    ends: Vec<usize>,
}

impl Elements {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cells.small.len() + self.ends.len()
    }

    /// The value at `at` if it is a small integer, and else [`BOXED`].
    #[inline(always)]
    pub fn small(&self, at: usize) -> i64 {
        self.cells.small.get(at).copied().unwrap_or(BOXED)
    }

    /// All of them, if they are surely small integers.
    pub fn all_small(&self) -> Option<&[i64]> {
        (self.cells.boxed.is_empty() && self.ends.is_empty()).then_some(&self.cells.small)
    }

    /// The string at `at` if it is packed: a text that starts with it, and its length.
    #[inline(always)]
    pub fn packed(&self, at: usize) -> Option<(&[u8], usize)> {
        let end = *self.ends.get(at)?;
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some((&self.packed[start..], end - start))
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<Datum> {
        self.packed(at).map_or_else(|| self.cells.get(at), |(text, len)| Some(text[..len].into()))
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: Datum) {
        self.unpack();
        self.cells.set(at, Some(value));
    }

    #[inline(always)]
    pub fn push_small(&mut self, value: i64) {
        self.unpack();
        self.cells.small.push(value);
    }

    pub fn extend_small(&mut self, values: &[i64]) {
        self.unpack();
        let small = &mut self.cells.small;
        if small.capacity() - small.len() < values.len() {
            // A large array is likely to grow much more, and room that is never filled costs only address space.
            let is_large = small.len() >= 1 << 16 && free_address_space().is_none();
            small.reserve(values.len().max(if is_large { 1 << 23 } else { 0 }));
            prefer_huge_pages(small);
        }
        small.extend_from_slice(values);
    }

    /// Whether a string of `len` bytes would be packed.
    #[inline(always)]
    pub fn packs(&self, len: usize) -> bool {
        len <= LONGEST_PACKED && self.cells.small.is_empty()
    }

    /// Adds the first `len` bytes of `text`, where [`Self::packs`] holds.
    #[inline(always)]
    pub fn pack(&mut self, text: &[u8], len: usize) {
        let end = self.packed.len() + len;
        // Copying a fixed size and then truncating avoids a branch on the length.
        match text.first_chunk::<SHORT_TEXT>().filter(|_| len <= SHORT_TEXT) {
            Some(more) => self.packed.extend_from_slice(more),
            None => self.packed.extend_from_slice(&text[..len]),
        }
        self.packed.truncate(end);
        self.ends.push(end);
    }

    #[inline(always)]
    pub fn push(&mut self, value: &Datum) {
        match value {
            Datum::ShortText(len, text) if self.packs(0) => self.pack(bytemuck::bytes_of(text), usize::from(*len)),
            Datum::Text(text) if self.packs(text.len()) => self.pack(text, text.len()),
            _ => {
                self.unpack();
                self.cells.push(Some(value.clone()));
            }
        }
    }

    pub fn pop(&mut self) {
        self.cells.small.pop();
        self.ends.pop();
        self.packed.truncate(self.ends.last().map_or(0, |&end| end));
    }

    /// Keeps the memory, for the next case.
    pub fn clear(&mut self) {
        self.cells.small.clear();
        self.cells.boxed.clear();
        self.packed.clear();
        self.ends.clear();
    }

    #[inline(always)]
    fn unpack(&mut self) {
        if !self.ends.is_empty() {
            self.move_to_cells();
        }
    }

    #[cold]
    fn move_to_cells(&mut self) {
        let packed = std::mem::take(&mut self.packed);
        let mut start = 0;
        for end in std::mem::take(&mut self.ends) {
            self.cells.push(Some(packed[std::mem::replace(&mut start, end)..end].into()));
        }
    }
}

//! For many piles of few sizes: a small table of sizes and their counts, as databases put before a large one.
//!
//! The first size to reach a slot keeps it. Piles of any other size that hash there fall through.

use std::mem::take;

use super::buffers::room;
use super::repeats::Repeats;
use crate::engine::scan::Kernel;

/// With room for any 16 bits, an entry's number needs no bounds check.
const ENTRIES: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Dictionary {
    /// The number of the entry that has the slot, from 1. All zero between cases.
    slots: Vec<u16>,
    /// The entries lie together, so they stay in the cache though most slots are empty.
    sizes: Vec<u64>,
    counts: Vec<u32>,
}

impl Dictionary {
    /// With more distinct sizes than this, too many piles would find their slot taken.
    pub const MOST_SIZES: usize = 1 << 13;

    /// Counts piles that have about `sizes` distinct sizes into `repeats`. Piles whose slot is taken go to `outside`,
    /// which must have room for all. Returns how many those are, and how many sizes were counted.
    #[inline(always)]
    pub fn sift(
        &mut self,
        kernel: Kernel,
        pieces: &[&[u64]],
        (sizes, multiplier): (usize, u64),
        outside: &mut [u64],
        repeats: &mut Repeats,
    ) -> (usize, usize) {
        let bits = (sizes.max(1).ilog2() + 4).clamp(11, 15);
        let slots = room(&mut self.slots, 1 << bits);
        let sizes = room(&mut self.sizes, ENTRIES);
        let counts = room(&mut self.counts, ENTRIES);
        let slot_of = |pile: u64| (pile.wrapping_mul(multiplier) >> (64 - bits)) as usize;
        let mut left = 0;
        let mut found = 0;
        for piece in pieces {
            for &pile in *piece {
                let entry = usize::from(slots[slot_of(pile)]);
                if sizes[entry] == pile {
                    counts[entry] += 1;
                } else if entry == 0 {
                    found += 1;
                    (slots[slot_of(pile)], sizes[found], counts[found]) = (found as u16, pile, 1);
                } else {
                    outside[left] = pile;
                    left += 1;
                }
            }
        }
        let entry = usize::from(slots[slot_of(1)]);
        if sizes[entry] == 1 {
            repeats.ones += take(&mut counts[entry]);
        }
        for &size in &sizes[1..=found] {
            slots[slot_of(size)] = 0;
        }
        repeats.drain::<0>(kernel, &mut counts.as_chunks_mut().0[..=found / 8]);
        (left, found)
    }
}

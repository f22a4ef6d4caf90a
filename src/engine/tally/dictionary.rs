//! For piles of few sizes: a small table of sizes and their counts, as databases put before a large one.
//!
//! The first size to reach a slot keeps it. Piles of any other size that hash there fall through.

use std::mem::take;

use super::repeats::Repeats;
use crate::engine::lanes::NumberLanes;
use crate::host::memory::Buffer;

/// With room for any 16 bits, neither a slot nor an entry needs a bounds check.
const ROOM: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Dictionary {
    /// The number of the entry that has the slot, from 1.
    slots: Buffer<u16>,
    /// The entries lie together, so they stay in the cache though most slots are empty.
    sizes: Buffer<u64>,
    /// All zero between cases.
    counts: Buffer<u32>,
    entries: u16,
    hash: SlotHash,
    is_closed: bool,
}

#[derive(Debug, Default, Clone, Copy)]
struct SlotHash {
    multiplier: u64,
    mask: u16,
}

impl SlotHash {
    #[inline(always)]
    fn slot(self, pile: u64) -> usize {
        usize::from((pile.wrapping_mul(self.multiplier) >> 49) as u16 & self.mask)
    }
}

struct Table<'a> {
    slots: &'a mut [u16; ROOM],
    sizes: &'a mut [u64; ROOM],
    counts: &'a mut [u32; ROOM],
    hash: SlotHash,
}

impl Table<'_> {
    /// Counts `piles` up to the first that has no entry, and returns that.
    #[inline(always)]
    fn count_known(&mut self, piles: &mut std::slice::Iter<u64>) -> Option<u64> {
        for &pile in piles {
            let entry = usize::from(self.slots[self.hash.slot(pile)]);
            if self.sizes[entry] != pile {
                return Some(pile);
            }
            self.counts[entry] += 1;
        }
        None
    }
}

impl Dictionary {
    /// With more distinct sizes than this, too many piles would find their slot taken.
    pub const MOST_SIZES: usize = 1 << 13;

    /// Empties it, for about this many `sizes`.
    #[inline(always)]
    pub fn open(&mut self, sizes: usize, multiplier: u64) {
        let bits = (sizes.max(1).ilog2() + 5).clamp(10, 15);
        self.slots.room(ROOM)[..1 << bits].fill(0);
        (self.entries, self.hash) = (0, SlotHash { multiplier, mask: (1 << bits) - 1 });
        self.is_closed = false;
    }

    /// The sizes of `sample`, if most of its piles repeat another.
    pub fn few_sizes(sample: &[u64], multiplier: u64) -> Option<Vec<u64>> {
        let mut dictionary = Self::default();
        dictionary.open(Self::MOST_SIZES, multiplier);
        let sizes = dictionary.sift(sample, &mut vec![0; sample.len()]) + usize::from(dictionary.entries);
        (2 * sizes < sample.len()).then(|| dictionary.sizes[1..=usize::from(dictionary.entries)].to_vec())
    }

    /// Opens it with `sizes`, and takes no others. All that are opened alike count the same sizes in the same entries.
    pub fn open_with(&mut self, sizes: &[u64], multiplier: u64) {
        self.open(Self::MOST_SIZES, multiplier);
        self.sift(sizes, &mut vec![0; sizes.len()]);
        self.counts[..=usize::from(self.entries)].fill(0);
        self.is_closed = true;
    }

    /// Counts `piles`. Those that get no entry go to `outside`, which has room for all. Returns their number.
    #[inline(never)]
    pub fn sift(&mut self, piles: &[u64], outside: &mut [u64]) -> usize {
        let Self { slots, sizes, counts, entries, hash, is_closed } = self;
        let mut table = Table { slots: slots.array(), sizes: sizes.array(), counts: counts.array(), hash: *hash };
        let mut piles = piles.iter();
        let mut left = 0;
        while let Some(pile) = table.count_known(&mut piles) {
            let slot = &mut table.slots[hash.slot(pile)];
            if *slot == 0 && !*is_closed {
                *entries += 1;
                (*slot, table.sizes[usize::from(*entries)], table.counts[usize::from(*entries)]) = (*entries, pile, 1);
            } else {
                outside[left] = pile;
                left += 1;
            }
        }
        left
    }

    /// Takes over what `other` has counted, if both were opened with the same sizes.
    pub fn absorb(&mut self, other: &mut Self) {
        for (total, part) in self.counts.iter_mut().zip(&mut other.counts[..=usize::from(other.entries)]) {
            *total += take(part);
        }
    }

    /// Moves what was counted to `repeats`. Returns how many entries there were.
    #[inline(always)]
    pub fn drain<L: NumberLanes>(&mut self, lanes: L, repeats: &mut Repeats) -> usize {
        let entry = usize::from(self.slots[self.hash.slot(1)]);
        if self.sizes[entry] == 1 {
            repeats.ones += take(&mut self.counts[entry]);
        }
        repeats.drain::<0, L>(lanes, &mut self.counts.as_chunks_mut().0[..=usize::from(self.entries) / 8]);
        self.entries.into()
    }
}

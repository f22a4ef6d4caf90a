//! For piles that often repeat: a small table of sizes and their counts, with no branch on the data.
//!
//! First some of the piles are written into the slots that they hash to, and the last writer keeps its slot. Then every
//! pile that finds its own size in its slot is counted there, and the others fall through. A size that an earlier case
//! left in a slot does no harm, so the sizes are never cleared.

use std::mem::take;

use super::repeats::Repeats;
use crate::engine::lanes::{Number, NumberLanes};
use crate::host::memory::Buffer;

const MOST_BITS: u32 = 14;
/// With room for the most bits, a slot needs no bounds check.
const ROOM: usize = 1 << MOST_BITS;

#[derive(Debug, Default)]
pub struct Dictionary {
    sizes: Buffer<u64>,
    /// All zero between cases.
    counts: Buffer<u32>,
    hash: SlotHash,
}

#[derive(Debug, Default, Clone, Copy)]
struct SlotHash {
    multiplier: u64,
    mask: usize,
}

impl SlotHash {
    #[inline(always)]
    fn slot(self, pile: u64) -> usize {
        (pile.wrapping_mul(self.multiplier) >> (64 - MOST_BITS)) as usize & self.mask
    }

    fn slots(self) -> usize {
        self.mask + 1
    }
}

impl Dictionary {
    /// With more distinct sizes than this, too many piles would find their slot taken.
    pub const MOST_SIZES: usize = 1 << 13;

    /// Prepares for `piles` of about this many `sizes`.
    #[inline(always)]
    pub fn open(&mut self, piles: usize, sizes: usize, multiplier: u64) {
        // More slots let fewer piles fall through, but each must be drained. This number balances the two costs.
        let bits = ((piles as u64 * sizes as u64).max(1).ilog2() / 2 + 2).clamp(4, MOST_BITS);
        self.hash = SlotHash { multiplier, mask: (1 << bits) - 1 };
    }

    /// Prepares for exactly these `sizes`. All dictionaries that are opened alike count the same sizes in the same slots.
    pub fn open_with(&mut self, sizes: &[u64], multiplier: u64) {
        self.open(64 * sizes.len(), sizes.len(), multiplier);
        self.sizes.room(ROOM)[..self.hash.slots()].fill(0);
        self.enter(sizes);
    }

    /// The sizes of `sample`, if most of its piles repeat another.
    pub fn few_sizes(sample: &[u64], multiplier: u64) -> Option<Vec<u64>> {
        let mut dictionary = Self::default();
        dictionary.open_with(sample, multiplier);
        let fallen = dictionary.sift(sample, &mut vec![0; sample.len()]);
        let sizes = dictionary.sizes[..dictionary.hash.slots()].iter().copied().filter(|&size| size != 0);
        (2 * (sizes.clone().count() + fallen) < sample.len()).then(|| sizes.collect())
    }

    /// Gives `piles` their slots. This must come before any pile is counted.
    #[inline(never)]
    pub fn enter<N: Number>(&mut self, piles: &[N]) {
        let hash = self.hash;
        let sizes: &mut [u64; ROOM] = self.sizes.array();
        let (eights, rest) = piles.as_chunks::<8>();
        let mut enter = |piles: &[N]| piles.iter().for_each(|pile| sizes[hash.slot(pile.wide())] = pile.wide());
        eights.iter().for_each(|eight| enter(eight));
        enter(rest);
    }

    /// Counts the `piles` that have a slot. The others go to `outside`, which has room for all. Returns their number.
    #[inline(never)]
    pub fn sift<N: Number>(&mut self, piles: &[N], outside: &mut [u64]) -> usize {
        let hash = self.hash;
        let sizes: &[u64; ROOM] = self.sizes.array();
        let counts: &mut [u32; ROOM] = self.counts.array();
        let mut fallen = 0;
        for block in piles.chunks(64) {
            // All piles are counted at first. The few that found another size get a bit here, and are taken out again.
            let mut others = 0u64;
            let mut count = |piles: &[N]| {
                for pile in piles {
                    let pile = pile.wide();
                    let slot = hash.slot(pile);
                    counts[slot] += 1;
                    others = others.wrapping_mul(2) + u64::from(sizes[slot] != pile);
                }
            };
            let (eights, rest) = block.as_chunks::<8>();
            eights.iter().for_each(|eight| count(eight));
            count(rest);
            while others != 0 {
                let pile = block[block.len() - 1 - others.trailing_zeros() as usize].wide();
                counts[hash.slot(pile)] -= 1;
                outside[fallen] = pile;
                fallen += 1;
                others &= others - 1;
            }
        }
        fallen
    }

    /// Takes over what `other` has counted, if both were opened with the same sizes.
    pub fn absorb(&mut self, other: &mut Self) {
        for (total, part) in self.counts.room(ROOM).iter_mut().zip(&mut other.counts.room(ROOM)[..other.hash.slots()]) {
            *total += take(part);
        }
    }

    /// Moves what was counted to `repeats`. Returns how many sizes that was.
    #[inline(always)]
    pub fn drain<L: NumberLanes>(&mut self, lanes: L, repeats: &mut Repeats) -> usize {
        let counts = &mut self.counts.room(ROOM)[..self.hash.slots()];
        let slot = self.hash.slot(1);
        if self.sizes[slot] == 1 {
            repeats.ones += take(&mut counts[slot]);
        }
        repeats.drain::<0, L>(lanes, counts.as_chunks_mut().0)
    }
}

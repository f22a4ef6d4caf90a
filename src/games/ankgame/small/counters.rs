//! Finding the key of any short case, with a hash table of counters that tell each pile its rank.
//!
//! A case has only one loop, since the end of each loop is a branch that cannot be predicted. For the same reason the
//! counters are not cleared. They count on from a *stamp* that rises with each case, and one below it is unused.

use std::hint::{black_box, select_unpredictable};

use super::key::{Key, MOST_OTHERS, WEIGHTS, key_of};
use crate::engine::SplitMix64;
use crate::engine::lanes::Number;
use crate::host::memory::Buffer;

const SLOTS: usize = 1 << 12;
/// The distance between stamps, which is more than a counter can rise.
const STEP: u32 = MOST_OTHERS as u32 + 1;

#[derive(Debug)]
pub struct Counters {
    counts: Buffer<u32>,
    /// The size that each counter belongs to.
    sizes: Buffer<u64>,
    stamp: u32,
    /// Each case has a new hash, so that no input can make its sizes collide.
    random: SplitMix64,
}

impl Default for Counters {
    fn default() -> Self {
        Self { counts: Buffer::default(), sizes: Buffer::default(), stamp: 0, random: SplitMix64::unpredictable() }
    }
}

impl Counters {
    /// There may be up to [`MOST_OTHERS`] piles. Unless they have `MANY_REPEATS`, a branch skips most work for a new size.
    #[inline(never)]
    pub fn key<const MANY_REPEATS: bool, N: Number>(&mut self, piles: &[N]) -> Key {
        if self.stamp.checked_add(2 * STEP).is_none() {
            self.counts.fill(0);
            self.stamp = 0;
        }
        self.stamp += STEP;
        let stamp = self.stamp;
        let counts: &mut [u32; SLOTS] = self.counts.array();
        let sizes: &mut [u64; SLOTS] = self.sizes.array();
        let multiplier = self.random.draw() | 1;
        let slot_of = |pile: u64| (pile.wrapping_mul(multiplier) >> (64 - SLOTS.ilog2())) as usize;
        // The ones get their slot first, so that they are found there afterwards.
        (counts[slot_of(1)], sizes[slot_of(1)]) = (stamp, 1);
        let mut weights = 0;
        // If the compiler knew that both are the same pile, it would branch on whether the slot is in use.
        for (&pile, &same) in piles.iter().zip(black_box(piles)) {
            let (pile, same) = (pile.wide(), same.wide());
            let mut slot = slot_of(pile);
            if !MANY_REPEATS && counts[slot] < stamp {
                (counts[slot], sizes[slot]) = (stamp + 1, pile);
                continue;
            }
            while select_unpredictable(counts[slot] < stamp, pile, sizes[slot]) != same {
                slot = next_slot(slot);
            }
            let count = stamp.max(counts[slot]);
            (counts[slot], sizes[slot]) = (count + 1, pile);
            weights += WEIGHTS[(count % STEP) as usize];
        }
        key_of(piles.len(), (counts[slot_of(1)] - stamp) as usize, weights)
    }

    /// How many sizes `piles` have.
    pub fn sizes<N: Number>(&mut self, piles: &[N]) -> usize {
        self.key::<true, _>(piles);
        self.counts.iter().map(|&count| u32::from(count > self.stamp)).sum::<u32>() as usize
    }
}

/// Where a size goes whose slot is taken.
#[cold]
#[inline(always)]
fn next_slot(slot: usize) -> usize {
    (slot + 1) % SLOTS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::ankgame::small::key::SIZE_WEIGHTS;

    #[test]
    fn stamps_start_again_before_they_run_out() {
        let mut counters = Counters { stamp: 0u32.wrapping_sub(5 * STEP), ..Counters::default() };
        let piles = Vec::from_iter((0..1000u64).map(|place| 1 + place / 5));
        let expected = key_of(1000, 5, 200 * SIZE_WEIGHTS[5]);
        for _ in 0..3 {
            assert_eq!([counters.key::<true, _>(&piles), counters.key::<false, _>(&piles)], [expected; 2]);
            assert_eq!(counters.sizes(&piles), 200);
        }
        assert!(counters.stamp < 10 * STEP);
    }
}

//! For any piles: rounds of hashing, with no probing and no branch on the data.
//!
//! Piles write their places into the slots that they hash to, and the last writer owns the slot.
//! Each of the others is either equal to the owner, and counted with it, or goes on to the next
//! round and a new hash. Equal piles share their fate, so each size is counted in one round.
//!
//! If `5 9 5 8` hash to the slots `a b a b`, the second 5 owns `a` and the 8 owns `b`. The first 5
//! equals its owner, which makes a count of 2. The 9 doesn't, and goes on.

use std::hint::{black_box, select_unpredictable};
use std::mem::{replace, take};

use super::repeats::Repeats;
use crate::engine::lanes::{Number, NumberLanes, widen_into};
use crate::engine::math::SplitMix64;
use crate::host::memory::Buffer;

/// A table has two to four slots a pile, and at least as many as the fastest cache holds.
const LEAST_BITS: u32 = 13;
/// This many losers are looked up before any is counted, since a look-up that follows a count would wait for its
/// address.
const BLOCK: usize = 64;
/// Up to this many piles, comparing all pairs takes less time than setting up a round.
pub const FEW_PILES: usize = 16;

#[derive(Debug, Default)]
pub struct HashTable {
    round: Round,
    current: Buffer<u64>,
    next: Buffer<u64>,
}

#[derive(Debug, Default)]
struct Round {
    slots: Buffer<u32>,
    /// An upper bound on the values in `slots`. Each round stores indices above it, so the table need not be cleared.
    stamp: u32,
    /// The places of the piles that lost their slot, and later those of their owners.
    losers: Buffer<u32>,
    /// For each owner, how many others equal it. All zero between rounds.
    equals: Buffer<u32>,
    /// For a block of losers: the pile, or 0 if it equals its owner.
    unequal: Buffer<u64>,
}

impl HashTable {
    /// Adds what `piles` hold to `repeats`, which must have no size in common with them. Returns how many piles
    /// repeat another.
    #[inline(always)]
    pub fn count<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        piles: &[N],
        random: &mut SplitMix64,
        repeats: &mut Repeats,
    ) -> usize {
        if piles.len() <= FEW_PILES {
            return count_few(lanes, piles, repeats);
        }
        let RoundOutcome { mut repeated, mut left } =
            self.round.run_any(lanes, (piles, random.draw() | 1), &mut self.current, repeats);
        while left > FEW_PILES {
            let outcome =
                self.round.run_any(lanes, (&self.current[..left], random.draw() | 1), &mut self.next, repeats);
            std::mem::swap(&mut self.current, &mut self.next);
            (repeated, left) = (repeated + outcome.repeated, outcome.left);
        }
        repeated + count_few(lanes, &self.current[..left], repeats)
    }
}

/// Counts up to [`FEW_PILES`] by comparing each with those after it. Returns how many repeat another.
#[inline(always)]
fn count_few<N: Number, L: NumberLanes>(lanes: L, piles: &[N], repeats: &mut Repeats) -> usize {
    let mut repeated = 0;
    let mut counted = 0u32;
    let mut padded = [0; FEW_PILES];
    widen_into(piles, &mut padded);
    for (place, &pile) in padded[..piles.len()].iter().enumerate() {
        if counted >> place & 1 == 0 {
            let mut equals = 0;
            for (index, &four) in padded.as_chunks().0.iter().enumerate() {
                equals |= u32::from(lanes.inside(four, pile, 1)) << (4 * index);
            }
            if equals != 1 << place || pile == 1 {
                counted |= equals;
                repeats.add(pile, equals.count_ones());
                repeated += equals.count_ones() as usize - 1;
            }
        }
    }
    repeated
}

/// The counts of a round's piles that did not own their slot.
struct RoundOutcome {
    repeated: usize,
    left: usize,
}

impl Round {
    #[inline(never)]
    fn run_any<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        piles: (&[N], u64),
        next: &mut Buffer<u64>,
        repeats: &mut Repeats,
    ) -> RoundOutcome {
        lanes.enable(
            #[inline(always)]
            || match piles.0.len().ilog2() + 2 {
                // The usual size is a constant, which spares each pile a few instructions.
                ..=LEAST_BITS => self.run(lanes, piles, LEAST_BITS, next, repeats),
                bits => self.run(lanes, piles, bits, next, repeats),
            },
        )
    }

    /// Counts the sizes that own a slot, and leaves the piles of other sizes in `next`.
    #[inline(always)]
    fn run<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        (piles, multiplier): (&[N], u64),
        bits: u32,
        next: &mut Buffer<u64>,
        repeats: &mut Repeats,
    ) -> RoundOutcome {
        if self.stamp as usize + piles.len() > i32::MAX as usize {
            (self.slots, self.stamp) = Default::default();
        }
        let first = self.stamp + 1;
        self.stamp += piles.len() as u32;

        let slots = self.slots.room(1 << bits);
        let last_slot = slots.len() - 1;
        let slot_of = |pile: N| (pile.wide().wrapping_mul(multiplier) >> (64 - bits)) as usize & last_slot;

        let losers = self.losers.room(piles.len() + 8);
        let (eights, rest) = piles.as_chunks::<8>();
        let (displaced, _) = losers.as_chunks_mut::<8>();
        let mut write = |piles: &[N], place: u32, displaced: &mut [u32; 8]| {
            for (lane, (&pile, displaced)) in piles.iter().zip(displaced).enumerate() {
                *displaced = replace(&mut slots[slot_of(pile)], place + lane as u32);
            }
        };
        let mut place = first;
        for (eight, displaced) in eights.iter().zip(&mut *displaced) {
            // Without `black_box`, the compiler would compute each lane's index in two steps.
            write(eight, black_box(place), displaced);
            place += 8;
        }
        displaced[eights.len()] = [0; 8];
        write(rest, place, &mut displaced[eights.len()]);
        let lost = keep_from(lanes, first, &mut losers[..piles.len().next_multiple_of(8)]);

        let owner_of = |pile: N| slots[slot_of(pile)].wrapping_sub(first) as usize;
        let equals = self.equals.room(piles.len().next_multiple_of(8));
        let next = next.room(lost);
        let mut left = 0;
        let unequals = self.unequal.room(BLOCK);
        for block in losers[..lost].chunks_mut(BLOCK) {
            for (loser, unequal) in block.iter_mut().zip(&mut *unequals) {
                let pile = piles[(*loser - first) as usize];
                *loser = owner_of(pile) as u32;
                *unequal = select_unpredictable(piles[*loser as usize] == pile, 0, pile.wide());
            }
            for (&owner, &unequal) in block.iter().zip(&*unequals) {
                equals[owner as usize] += u32::from(unequal == 0);
                next[left] = unequal;
                left += usize::from(unequal != 0);
            }
        }

        let one = N::from(1);
        if piles.get(owner_of(one)) == Some(&one) {
            repeats.ones += 1 + take(&mut equals[owner_of(one)]);
        }
        let repeated = lost - left;
        if repeated > 0 && 3 * lost < piles.len() {
            // Visiting a few counters is quicker than sweeping them all.
            for owner in &mut losers[..lost] {
                *owner = take(&mut equals[*owner as usize]);
            }
            losers[lost..][..8].fill(0);
            repeats.drain::<1, L>(lanes, &mut losers.as_chunks_mut().0[..lost.div_ceil(8)]);
        } else if repeated > 0 {
            repeats.drain::<1, L>(lanes, equals.as_chunks_mut().0);
        }
        RoundOutcome { repeated, left }
    }
}

/// Packs the `places` from `first` on at the start, and counts them.
#[inline(always)]
fn keep_from<L: NumberLanes>(lanes: L, first: u32, places: &mut [u32]) -> usize {
    let mut kept = 0;
    for at in 0..places.len() / 8 {
        let eight = places.as_chunks().0[at];
        let fresh = lanes.above(eight, [first - 1; 8]);
        places[kept..kept + 8].copy_from_slice(&lanes.permute(eight, lanes.places(fresh)));
        kept += usize::from(fresh).count_ones() as usize;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::lanes::{Kernel, with_number_lanes};

    #[test]
    fn stamps_start_again_before_they_run_out() {
        let mut table = HashTable::default();
        let mut random = SplitMix64(1);
        let mut repeats = Repeats::default();
        let piles: Vec<u64> = (0..1000).map(|place| 1 + place / 2).collect();
        table.round.stamp = i32::MAX as u32 - 2500;
        for _ in 0..4 {
            repeats.reset(piles.len());
            let repeated =
                with_number_lanes!(Kernel::best(), |lanes| table.count(lanes, &piles, &mut random, &mut repeats));
            assert_eq!(repeated, 500);
            assert_eq!((repeats.ones, repeats.pairs), (2, 499));
        }
        assert!(table.round.stamp < 5000);
    }
}

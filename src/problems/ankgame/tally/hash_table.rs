//! For any piles: rounds of hashing, with no probing and no branch on the data.
//!
//! Every pile writes its place into the slot that it hashes to, and the last writer owns the
//! slot. Each of the others is either equal to the owner, and counted with it, or goes on to the
//! next round and a new hash. Equal piles share their fate, so each size is counted in one round.
//! A slot is always written before it is read, so the table is never cleared.
//!
//! If `5 9 5 8` hash to the slots `a b a b`, the second 5 owns `a` and the 8 owns `b`. The first 5
//! equals its owner, which makes a count of 2. The 9 doesn't, and goes on.

use super::{Repeats, room};
use crate::engine::math::SplitMix64;
use crate::engine::scan::Kernel;

#[derive(Debug, Default)]
pub struct HashTable {
    round: Round,
    current: Vec<u64>,
    next: Vec<u64>,
}

#[derive(Debug, Default)]
struct Round {
    slots: Vec<u32>,
    /// The places of the piles that don't own their slot, and later those of their owners.
    others: Vec<u32>,
    /// For each owner, how many others equal it. All zero between rounds.
    equals: Vec<u32>,
}

impl HashTable {
    /// Adds what `piles` hold to `repeats`, which must have no size but 1 in common with them.
    pub fn count(&mut self, kernel: Kernel, piles: &[u64], random: &mut SplitMix64, repeats: &mut Repeats) {
        let mut left = piles;
        while left.len() > 1 {
            let len = kernel.enable(
                #[inline(always)]
                || self.round.run(left, random.draw() | 1, &mut self.next, repeats),
            );
            std::mem::swap(&mut self.current, &mut self.next);
            left = &self.current[..len];
        }
        repeats.ones += u32::from(left == [1]);
    }
}

impl Round {
    /// Counts the sizes that own a slot. Gives how many piles it left in `next`.
    #[inline(always)]
    fn run(&mut self, piles: &[u64], multiplier: u64, next: &mut Vec<u64>, repeats: &mut Repeats) -> usize {
        // A sparse table while it fits the fastest cache, and then two to four slots a pile.
        let len_bits = piles.len().ilog2();
        let bits = (len_bits + 7).min(13).max(len_bits + 2);
        let slots = room(&mut self.slots, 1 << bits);
        let last = slots.len() - 1;
        let slot_of = |pile: u64| (pile.wrapping_mul(multiplier) >> (64 - bits)) as usize & last;
        for (&pile, place) in piles.iter().zip(0..) {
            slots[slot_of(pile)] = place;
        }

        let others = room(&mut self.others, piles.len());
        let other_count = list_others(piles, |pile| slots[slot_of(pile)], others);

        let (others, equals) = (&mut others[..other_count], room(&mut self.equals, piles.len()));
        let (next, mut left) = (room(next, other_count), 0);
        for other in others.iter_mut() {
            let pile = piles[*other as usize];
            *other = slots[slot_of(pile)];
            let equal = piles[*other as usize] == pile;
            equals[*other as usize] += u32::from(equal);
            next[left] = pile;
            left += usize::from(!equal);
        }

        // If no pile is 1 this slot may be stale, and then it cannot lead to a 1.
        let owner_of_ones = slots[slot_of(1)] as usize;
        if piles.get(owner_of_ones) == Some(&1) {
            repeats.ones += 1 + std::mem::take(&mut equals[owner_of_ones]);
        }
        take_counts(others, equals, &mut repeats.counts);
        left
    }
}

/// Appends the count of each of `owners` that has an equal, once, and clears `equals`.
#[inline(always)]
fn take_counts(owners: &mut [u32], equals: &mut [u32], counts: &mut Vec<u32>) {
    // Where there are many, and no size occurs more than twice, a sweep in vectors finds them all.
    if 3 * owners.len() > equals.len() {
        let (pairs, bits) = equals.iter().fold((0, 0), |(sum, bits), equals| (sum + equals, bits | equals));
        if bits <= 1 {
            counts.resize(counts.len() + pairs as usize, 2);
            return equals.fill(0);
        }
    }
    // Apart from the packing on purpose. Packing a list by a counter that was just updated would
    // make each load wait for the previous store's address.
    for owner in owners.iter_mut() {
        *owner = 1 + std::mem::take(&mut equals[*owner as usize]);
    }
    super::append_repeats(counts, owners.len(), owners.iter().copied());
}

/// Lists the places of the piles that have another owner. Gives their number.
#[inline(always)]
fn list_others(piles: &[u64], owner_of: impl Fn(u64) -> u32, others: &mut [u32]) -> usize {
    let (eights, rest) = piles.as_chunks::<8>();
    let mut count = 0;
    // Eight are looked up before any is listed, so that no look-up waits for a store's address.
    for (eight, first) in eights.iter().zip((0..).step_by(8)) {
        let mut owners = [0; 8];
        for (owner, &pile) in owners.iter_mut().zip(eight) {
            *owner = owner_of(pile);
        }
        let (room, mut len) = (&mut others[count..][..8], 0);
        for (owner, place) in owners.into_iter().zip(first..) {
            room[len] = place;
            len += usize::from(place < owner);
        }
        count += len;
    }
    for (&pile, place) in rest.iter().zip(8 * eights.len() as u32..) {
        others[count] = place;
        count += usize::from(place < owner_of(pile));
    }
    count
}

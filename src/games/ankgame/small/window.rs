//! Finding the key of a short case whose piles lie close together, with a counter for each size in a window.

use super::key::{Key, ONE_UNIT, WEIGHTS, key_of};
use crate::engine::lanes::Number;
use crate::host::memory::Buffer;

const MOST_SIZES: u64 = 2048;
/// A buffer of this many counters starts on a cache line, which makes clearing quicker.
const ROOM: usize = 8192;
/// Clearing this many counters takes about a cycle, which is what a pile may cost.
const SIZES_A_PILE: u64 = 32;

/// The weight of a pile that takes its counter back to 0. All others together weigh less.
const OVERFLOW: u64 = ONE_UNIT;
/// What a pile adds to the key, by its counter.
static RANK_WEIGHTS: [u64; 256] = {
    let mut weights = *WEIGHTS.first_chunk().expect("there are more");
    weights[255] = OVERFLOW;
    weights
};

/// The `len` sizes from `below` under a case's first pile, or from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    below: u64,
    len: usize,
}

impl Window {
    /// A window for cases like `sample`, if it is worth clearing for each.
    pub fn for_cases_like<N: Number>(sample: &[N]) -> Option<Self> {
        let least = sample.iter().min()?.wide();
        let most = sample.iter().max()?.wide();
        let spread = (most - least).min(MOST_SIZES).next_power_of_two();
        let (below, len) = if least <= spread / 8 {
            (u64::MAX, (most.min(MOST_SIZES) + 1).next_power_of_two())
        } else {
            // Other cases have other first piles, and a sample misses the extremes.
            (2 * spread, 4 * spread)
        };
        let is_worth = len <= MOST_SIZES.min(SIZES_A_PILE * sample.len() as u64);
        is_worth.then_some(Self { below, len: len as usize })
    }

    /// `None` if a pile lies outside the window, or a size is too common for its counter. There may be up to
    /// [`MOST_OTHERS`](super::key::MOST_OTHERS) piles.
    #[inline(always)]
    pub fn key<N: Number>(self, piles: &[N], counts: &mut Buffer<u8>) -> Option<Key> {
        let counts = &mut counts.room(ROOM)[..self.len];
        counts.fill(0);
        let first = piles.first()?.wide().saturating_sub(self.below);
        let place = |pile: u64| usize::try_from(pile.wrapping_sub(first)).unwrap_or(usize::MAX);
        let mut weights = 0;
        let mut count = |piles: &[N]| {
            for &pile in piles {
                let count = counts.get_mut(place(pile.wide()))?;
                weights += RANK_WEIGHTS[usize::from(*count)];
                *count = count.wrapping_add(1);
            }
            Some(())
        };
        let (fours, rest) = piles.as_chunks::<4>();
        for four in fours {
            count(four)?;
        }
        count(rest)?;
        let ones = counts.get(place(1)).map_or(0, |&ones| ones.into());
        (weights < OVERFLOW).then(|| key_of(piles.len(), ones, weights))
    }
}

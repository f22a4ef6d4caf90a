//! Finding the key of a short case whose piles lie close together, with a counter for each size near the first pile's.

use super::key::{Key, WEIGHTS, key_of};

/// So few counters are cleared in less time than a second loop over the piles would take.
const SIZES: usize = 512;

#[repr(align(64))]
struct Counts([u16; SIZES]);

/// `None` if a pile lies outside the window. There may be up to [`MOST_OTHERS`](super::key::MOST_OTHERS) piles.
#[inline(always)]
pub fn key(piles: &[u64]) -> Option<Key> {
    let Counts(counts) = &mut Counts([0; SIZES]);
    let first = piles.first()?.saturating_sub(SIZES as u64 / 2);
    let place = |pile: u64| usize::try_from(pile.wrapping_sub(first)).unwrap_or(usize::MAX);
    let mut weights = 0;
    for &pile in piles {
        let count = counts.get_mut(place(pile))?;
        weights += WEIGHTS[usize::from(*count) % WEIGHTS.len()];
        *count += 1;
    }
    Some(key_of(piles.len(), counts.get(place(1)).map_or(0, |&ones| ones.into()), weights))
}

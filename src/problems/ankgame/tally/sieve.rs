//! For sizes that are common or lie close together: a counter for each size in a window.
//!
//! The piles outside the window fall through, with no branch on which they are.

use std::mem::take;

use super::window::Window;
use super::{Repeats, room};
use crate::engine::scan::{Kernel, prefetch};

/// Piles are parted and then counted this many at a time, which the fastest cache holds.
const BLOCK: usize = 256;
/// Where sizes are few, neighbouring piles use separate counters, so that a size doesn't wait on itself.
const WAYS: usize = 4;
const MOST_SIZES_IN_WAY: usize = 1 << 12;
/// The padding keeps the ways in different cache sets.
const WAY: usize = MOST_SIZES_IN_WAY + 272;
/// From place `7 - n` on: a mask for all lanes but lane `n`.
static WITHOUT_LANE: [u32; 15] = [!0, !0, !0, !0, !0, !0, !0, 0, !0, !0, !0, !0, !0, !0, !0];

#[derive(Debug)]
pub struct Sieve {
    window: Window,
    has_ways: bool,
    /// All zero between cases.
    counters: Vec<u32>,
    /// Where in the window each of a block's piles lies.
    places: [u64; BLOCK + 4],
}

impl Default for Sieve {
    fn default() -> Self {
        Self { window: Window { first: 0, len: 0 }, has_ways: false, counters: Vec::new(), places: [0; _] }
    }
}

impl Sieve {
    /// What falls through needs room for all the piles, and this many more.
    pub const SPARE_ROOM: usize = BLOCK + 4;

    /// Prepares for about `piles` piles.
    #[inline(always)]
    pub fn open(&mut self, window: Window, piles: usize) {
        let sizes = window.len as usize;
        (self.window, self.has_ways) = (window, (2..=MOST_SIZES_IN_WAY.min(piles / 8)).contains(&sizes));
        room(&mut self.counters, if self.has_ways { WAYS * WAY + (1 << 16) } else { sizes.next_multiple_of(8) });
    }

    /// Counts the piles within the window. The others go to `outside`. Gives their number.
    #[inline(always)]
    pub fn sift(&mut self, kernel: Kernel, piles: &[u64], outside: &mut [u64]) -> usize {
        let (window, mut left) = (self.window, 0);
        for block in piles.chunks(BLOCK) {
            // Small piles are their own places.
            let places = if window.first == 0
                && block[0] < window.len
                && block.iter().fold(0, |bits, pile| bits | pile) < window.len
            {
                block
            } else if window.len == 1 {
                let inside = split::<false>(kernel, block, window, &mut self.places, &mut outside[left..]);
                self.counters[0] += inside as u32;
                left += block.len() - inside;
                continue;
            } else {
                let inside = split::<true>(kernel, block, window, &mut self.places, &mut outside[left..]);
                left += block.len() - inside;
                &self.places[..inside]
            };
            count_places(places, self.has_ways, &mut self.counters, block.as_ptr_range().end);
        }
        left
    }

    /// Opens `window`, which starts at 0, and counts `piles` that are known to lie in it.
    #[inline(always)]
    pub fn count_all(&mut self, window: Window, piles: &[u64]) {
        self.open(window, piles.len());
        count_places(piles, self.has_ways, &mut self.counters, piles.as_ptr_range().end);
    }

    /// One counter for each size, in whole vectors. They must be cleared.
    #[inline(always)]
    fn totals(&mut self) -> &mut [[u32; 8]] {
        let (counters, len) = (self.counters.as_chunks_mut::<8>().0, (self.window.len as usize).div_ceil(8));
        if self.has_ways {
            for at in 0..len {
                for way in 1..WAYS {
                    let part = take(&mut counters[way * WAY / 8 + at]);
                    counters[at] = std::array::from_fn(|lane| counters[at][lane] + part[lane]);
                }
            }
        }
        &mut counters[..len]
    }

    /// Takes over what `other` has counted in the same window.
    #[inline(always)]
    pub fn absorb(&mut self, other: &mut Self) {
        for (total, part) in self.counters.iter_mut().zip(other.totals().as_flattened_mut()) {
            *total += take(part);
        }
    }

    /// Moves what was counted to `repeats`.
    #[inline(always)]
    pub fn drain(&mut self, kernel: Kernel, repeats: &mut Repeats) {
        let (place_of_ones, totals) = (self.window.place(1), self.totals());
        if let Some(place) = place_of_ones {
            // The whole vector is stored, since loading one that was partly stored stalls.
            let eight = &mut totals[place / 8];
            repeats.ones += eight[place % 8];
            let kept = &WITHOUT_LANE[7 - place % 8..][..8];
            *eight = std::array::from_fn(|lane| eight[lane] & kept[lane]);
        }
        repeats.drain::<0>(kernel, totals);
    }
}

/// Gives how many of `block`'s piles are in the window, and with `LIST`, their `places`. The others go to `outside`.
#[inline(always)]
fn split<const LIST: bool>(
    kernel: Kernel,
    block: &[u64],
    window: Window,
    places: &mut [u64; BLOCK + 4],
    outside: &mut [u64],
) -> usize {
    let ((fours, rest), mut listed) = (block.as_chunks::<4>(), 0);
    let outside: &mut [u64; BLOCK + 4] = outside.first_chunk_mut().expect("there is spare room");
    for (index, &four) in fours.iter().enumerate() {
        let ([inside, others], count) = kernel.split(four, window.first, window.len);
        if LIST {
            places[listed % BLOCK..][..4].copy_from_slice(&inside.map(|pile| pile.wrapping_sub(window.first)));
        }
        outside[(4 * index - listed) % BLOCK..][..4].copy_from_slice(&others);
        listed += count;
    }
    for (&pile, index) in rest.iter().zip(4 * fours.len()..) {
        (places[listed % BLOCK], outside[(index - listed) % BLOCK]) = (pile.wrapping_sub(window.first), pile);
        listed += usize::from(window.place(pile).is_some());
    }
    listed
}

/// Meanwhile, the `next` block is brought into the cache.
#[inline(always)]
fn count_places(places: &[u64], has_ways: bool, counters: &mut [u32], next: *const u64) {
    let (eights, rest) = places.as_chunks::<8>();
    if has_ways {
        // With room for any 16 bits, a place needs no check.
        let counters = &mut counters[..WAYS * WAY + (1 << 16)];
        for (line, eight) in eights.iter().enumerate() {
            prefetch(next.wrapping_add(8 * line));
            for (index, &place) in eight.iter().enumerate() {
                counters[index % WAYS * WAY + usize::from(place as u16)] += 1;
            }
        }
    } else {
        for (line, eight) in eights.iter().enumerate() {
            prefetch(next.wrapping_add(8 * line));
            for &place in eight {
                counters[place as usize] += 1;
            }
        }
    }
    for &place in rest {
        counters[place as usize] += 1;
    }
}

//! For sizes that are common or lie close together: a counter for each size in a window.
//!
//! The piles outside the window fall through, with no branch on which they are.

use std::mem::take;

use super::repeats::Repeats;
use super::window::Window;
use super::without::without;
use crate::engine::lanes::{Number, NumberLanes, prefetch, widened};
use crate::host::memory::Buffer;

/// Piles are split and then counted in blocks of this many, which the L1 cache holds.
const BLOCK: usize = 256;
/// Where sizes are few, neighbouring piles use separate sets of counters, so that an increment need not wait for the
/// previous one.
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
    counters: Buffer<u32>,
    /// Those of a block's piles that lie in the window.
    inside: [u64; BLOCK + 4],
}

impl Default for Sieve {
    fn default() -> Self {
        Self { window: Window { first: 0, len: 0 }, has_ways: false, counters: Buffer::default(), inside: [0; _] }
    }
}

impl Sieve {
    /// The buffer for piles outside the window needs room for all the piles, and this many more.
    pub const SPARE_ROOM: usize = BLOCK + 4;

    /// Prepares for about `piles` piles.
    #[inline(always)]
    pub fn open(&mut self, window: Window, piles: usize) {
        let sizes = window.len as usize;
        (self.window, self.has_ways) = (window, (2..=MOST_SIZES_IN_WAY.min(piles / 8)).contains(&sizes));
        self.counters.room(if self.has_ways { WAYS * WAY } else { sizes.next_multiple_of(8) });
    }

    /// Counts the piles within the window. The others go to `outside`. Returns their number.
    #[inline(always)]
    pub fn sift<N: Number, L: NumberLanes>(&mut self, lanes: L, piles: &[N], outside: &mut [u64]) -> usize {
        let window = self.window;
        if let Some(size) = window.only_size() {
            let left = without(lanes, piles, size, outside);
            self.counters[0] += (piles.len() - left) as u32;
            return left;
        }
        let mut left = 0;
        let mut rest = piles;
        // Where one block lies within the window, the next ones are likely to, and are counted without a split.
        let mut all_inside = true;
        while !rest.is_empty() {
            if all_inside {
                rest = &rest[count_piles(rest, window, self.has_ways, &mut self.counters)..];
                if rest.is_empty() {
                    break;
                }
            }
            let block = rest.split_off(..rest.len().min(BLOCK)).expect("it is no longer");
            let inside = split(lanes, block, window, &mut self.inside, &mut outside[left..]);
            count_piles(&self.inside[BLOCK + 4 - inside..], window, self.has_ways, &mut self.counters);
            (left, all_inside) = (left + block.len() - inside, inside == block.len());
        }
        left
    }

    /// Adds up the ways, and returns one counter for each size, in whole vectors. The caller must clear them.
    #[inline(always)]
    fn totals(&mut self) -> &mut [[u32; 8]] {
        let counters = self.counters.as_chunks_mut::<8>().0;
        let len = (self.window.len as usize).div_ceil(8);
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
    pub fn drain<L: NumberLanes>(&mut self, lanes: L, repeats: &mut Repeats) {
        let place_of_ones = self.window.place(1);
        let totals = self.totals();
        if let Some(place) = place_of_ones {
            // The whole vector is stored, since loading one that was partly stored stalls.
            let eight = &mut totals[place / 8];
            repeats.ones += eight[place % 8];
            let kept = &WITHOUT_LANE[7 - place % 8..][..8];
            *eight = std::array::from_fn(|lane| eight[lane] & kept[lane]);
        }
        repeats.drain::<0, L>(lanes, totals);
    }
}

/// Returns how many of `block`'s piles are in the window, and puts them at the end of `list`. The others go to `outside`.
#[inline(always)]
fn split<N: Number, L: NumberLanes>(
    lanes: L,
    block: &[N],
    window: Window,
    list: &mut [u64; BLOCK + 4],
    outside: &mut [u64],
) -> usize {
    let (eights, rest) = block.as_chunks::<8>();
    let outside: &mut [u64; BLOCK + 4] = outside.first_chunk_mut().expect("there is spare room");
    let mut listed = 0;
    for (index, eight) in eights.iter().enumerate() {
        prefetch(eight.as_ptr().wrapping_add(BLOCK));
        for (half, four) in eight.as_chunks().0.iter().map(widened).enumerate() {
            // The list grows downwards, so that one order of the piles serves both stores.
            let mask = lanes.inside(four, window.first, window.len);
            let ordered = lanes.split(four, mask);
            list[BLOCK - listed % BLOCK..][..4].copy_from_slice(&ordered);
            outside[(8 * index + 4 * half - listed) % BLOCK..][..4].copy_from_slice(&ordered);
            listed += usize::from(mask).count_ones() as usize;
        }
    }
    for (pile, index) in rest.iter().map(|pile| pile.wide()).zip(8 * eights.len()..) {
        list[BLOCK + 3 - listed % BLOCK] = pile;
        outside[(index - listed) % BLOCK] = pile;
        listed += usize::from(window.place(pile).is_some());
    }
    listed
}

/// Counts `piles` up to the first that lies outside the window, and returns its place.
#[inline(never)]
fn count_piles<N: Number>(piles: &[N], window: Window, has_ways: bool, counters: &mut [u32]) -> usize {
    // In a window that starts at 0 a pile is its own index, which saves a subtraction.
    match (window.first, has_ways) {
        (0, true) => count_in::<WAYS, N>(piles, Window { first: 0, ..window }, counters),
        (0, false) => count_in::<1, N>(piles, Window { first: 0, ..window }, counters),
        (_, true) => count_in::<WAYS, N>(piles, window, counters),
        (_, false) => count_in::<1, N>(piles, window, counters),
    }
}

#[inline(always)]
fn count_in<const WAYS: usize, N: Number>(piles: &[N], window: Window, mut counters: &mut [u32]) -> usize {
    let mut ways: [&mut [u32]; WAYS] = std::array::from_fn(|_| {
        let way = counters.split_off_mut(..if WAYS > 1 { WAY } else { counters.len() }).expect("there is room");
        &mut way[..window.len as usize]
    });
    let mut count = |pile: N, way: usize| window.place(pile.wide()).map(|place| ways[way][place] += 1).is_some();
    let (eights, rest) = piles.as_chunks::<8>();
    for (line, eight) in eights.iter().enumerate() {
        prefetch(eight.as_ptr().wrapping_add(BLOCK));
        for (index, &pile) in eight.iter().enumerate() {
            if !count(pile, index % WAYS) {
                return 8 * line + index;
            }
        }
    }
    8 * eights.len() + rest.iter().take_while(|&&pile| count(pile, 0)).count()
}

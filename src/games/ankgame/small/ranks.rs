//! Comparing all pairs of piles in many short cases at once, with no branch between the cases.
//!
//! To find its [rank](super::key), each number is compared with the one 1, 2, 3, ... places earlier, until that is its
//! case's `N`:
//!
//! ```text
//! numbers    3  7  7  7  4  7  9  9  7
//! is a pile  0  1  1  1  0  1  1  1  1
//! ranks      -  0  1  2  -  0  0  1  1
//! ```
//!
//! At first only the low 15 bits of each pile are compared, and whether its upper bits are *unusual*. The usual ones are
//! zero, unless the piles lie close together. That is exact unless an unusual pile finds an equal, which is rare. If one
//! does, its block is compared again, in every plane.

use std::array::from_fn;

use super::key::{self, Key, NO_KEY, ONE_UNIT};
use super::lines::STRIDE;
use super::planes::{BEHIND, MOST, NUMBERS, Plane};
use crate::engine::Batch;
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar};
use crate::host::memory::Buffer;

/// Added to the rank of a pile that is 1.
const ONE: u8 = MOST as u8;
/// Marks a pile with unusual upper bits in the abridged plane.
const UNUSUAL: u8 = 0x80;

type Bytes = [u8; 32];

/// What a pile adds to the key, by its byte. Every pile is also counted as an other pile, which a one takes back here.
static WEIGHTS: [u64; 256] = {
    let mut weights = [0; _];
    let mut rank = 0;
    while rank < MOST {
        (weights[rank], weights[ONE as usize + rank]) = (key::WEIGHTS[rank], ONE_UNIT - 1);
        rank += 1;
    }
    weights
};

#[derive(Debug, Default)]
pub struct Ranks {
    is_pile: Buffer<u8>,
    /// The second plane, with the mark of unusual piles.
    abridged: Buffer<u8>,
    ranks: Buffer<u8>,
    sums: Buffer<u64>,
}

impl Ranks {
    /// Turns the ranks that were found for `batch` into the `keys` of its cases.
    #[inline(never)]
    pub fn keys<N: Number, L: NumberLanes>(&mut self, lanes: L, batch: Batch<'_, N>, keys: &mut [Key]) {
        let Batch { headers, .. } = batch;
        let len = batch.numbers().len();
        lanes.enable(
            #[inline(always)]
            || {
                let sums = self.add_up(len);
                // The sums at each `N` are fetched first, so that the keys can be made in vectors.
                let mut totals = [sums[(len - 1) % NUMBERS]; STRIDE + 1];
                for (total, header) in totals.iter_mut().zip(headers) {
                    *total = sums[(header - headers[0]) as usize % NUMBERS];
                }
                let key = |before: u64, after: u64, piles: u32| match piles as usize {
                    ..=MOST => after.wrapping_sub(before).wrapping_add(piles.into()),
                    _ => NO_KEY,
                };
                let spans = headers.iter().zip(&headers[1..]).zip(totals.iter().zip(&totals[1..]));
                for (own, ((header, next), (&before, &after))) in keys.iter_mut().zip(spans) {
                    *own = key(before, after, next - header - 1);
                }
                let last = headers.len() - 1;
                keys[last] = key(totals[last], totals[last + 1], batch.piles(headers[last]).len() as u32);
            },
        );
    }

    /// For each of the first `len` numbers, the sum of the weights up to it.
    #[inline(always)]
    fn add_up(&mut self, len: usize) -> &[u64; NUMBERS] {
        let sums: &mut [u64; NUMBERS] = self.sums.array();
        let mut total = 0u64;
        let blocks = &self.ranks.as_chunks::<32>().0[..len.div_ceil(32)];
        for (ranks, sums) in blocks.iter().zip(sums.as_chunks_mut::<32>().0) {
            keep_loop_scalar();
            if *ranks == [0; 32] {
                *sums = [total; 32];
                continue;
            }
            for (&rank, sum) in std::hint::black_box(ranks).iter().zip(sums) {
                total = total.wrapping_add(WEIGHTS[usize::from(rank)]);
                *sum = total;
            }
        }
        sums
    }

    /// Finds the ranks of the piles. An `N` gets 0, and the piles of a case with over `longest` get anything.
    #[inline(always)]
    pub fn find<const PLANES: usize, N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        planes: &[Plane; PLANES],
        longest: usize,
    ) {
        let blocks = batch.numbers().len().min(NUMBERS).div_ceil(32);
        let is_pile: &mut Plane = self.is_pile.array();
        is_pile[BEHIND..][..32 * blocks].fill(u8::MAX);
        let first = batch.headers[0];
        for &header in batch.headers {
            is_pile[BEHIND + (header - first) as usize % NUMBERS] = 0;
        }
        let abridged: &mut Plane = self.abridged.array();
        if PLANES > 2 {
            abridge(lanes, planes, usual_pile(batch), &mut abridged[BEHIND..].as_chunks_mut().0[..blocks]);
        }

        let mut compared_twice = 0;
        for (index, ranks) in self.ranks.room(NUMBERS).as_chunks_mut().0[..blocks].iter_mut().enumerate() {
            let start = 32 * index % NUMBERS;
            let mut ones = [ONE; 32];
            for (plane, bytes) in planes.iter().enumerate() {
                ones = lanes.keep_if_equal(ones, block(bytes, start + BEHIND), [u8::from(plane == 0); 32]);
            }
            // Where unusual piles do repeat, few blocks are compared twice.
            if PLANES > 2 && 16 * compared_twice <= index + 16 {
                *ranks = rank_block(lanes, [&planes[0], abridged], is_pile, start, longest, ones);
                let second = block(abridged, start + BEHIND);
                let doubts = lanes.keep_if_equal(*ranks, from_fn(|lane| second[lane] & UNUSUAL), [UNUSUAL; 32]);
                if lanes.sum_bytes(doubts).into_iter().sum::<u64>() == 0 {
                    continue;
                }
                compared_twice += 1;
            }
            *ranks = rank_block(lanes, planes.each_ref(), is_pile, start, longest, ones);
        }
    }
}

#[inline(always)]
fn block(plane: &Plane, place: usize) -> Bytes {
    *plane[place..].first_chunk().expect("the plane is padded")
}

/// A pile whose upper bits are likely to be those of most others, or else 0.
#[inline(always)]
fn usual_pile<N: Number>(batch: Batch<'_, N>) -> u64 {
    let [_, first, .., last] = *batch.numbers() else { return 0 };
    if (first.wide() ^ last.wide()) >> 15 == 0 { first.wide() } else { 0 }
}

#[inline(always)]
fn abridge<const PLANES: usize, L: NumberLanes>(lanes: L, planes: &[Plane; PLANES], usual: u64, out: &mut [Bytes]) {
    let usual = usual.to_le_bytes();
    for (index, abridged) in out.iter_mut().enumerate() {
        keep_loop_scalar();
        let place = BEHIND + 32 * index % NUMBERS;
        let mut is_usual = [UNUSUAL; 32];
        for (plane, &byte) in planes.iter().zip(&usual).skip(2) {
            is_usual = lanes.keep_if_equal(is_usual, block(plane, place), [byte; 32]);
        }
        let second = block(&planes[1], place);
        *abridged = from_fn(|lane| second[lane] ^ usual[1] | is_usual[lane] ^ UNUSUAL);
    }
}

/// The ranks of the 32 numbers from `start` on, added to `ranks`. An `N` gets 0.
#[inline(always)]
fn rank_block<const PLANES: usize, L: NumberLanes>(
    lanes: L,
    planes: [&Plane; PLANES],
    is_pile: &Plane,
    start: usize,
    longest: usize,
    mut ranks: Bytes,
) -> Bytes {
    let mut own = [[0; 32]; PLANES];
    for plane in 0..PLANES {
        own[plane] = block(planes[plane], start + BEHIND);
    }
    let mut in_case = [u8::MAX; 32];
    for place in (BEHIND + 1 - longest.clamp(1, MOST)..BEHIND).rev() {
        let is_pile = block(is_pile, start + place);
        in_case = from_fn(|lane| in_case[lane] & is_pile[lane]);
        let mut equal = in_case;
        for plane in 0..PLANES {
            equal = lanes.keep_if_equal(equal, own[plane], block(planes[plane], start + place));
        }
        ranks = from_fn(|lane| ranks[lane].wrapping_sub(equal[lane]));
    }
    lanes.keep_if_equal(ranks, block(is_pile, start + BEHIND), [u8::MAX; 32])
}

//! Comparing all pairs of piles in many short cases at once, with no branch between the cases.
//!
//! A pile's *rank* is the number of equal piles before it in its case. Each number is compared with the one 1, 2, 3,
//! ... places earlier, until that is its case's `N`:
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

use super::planes::{BEHIND, MOST, NUMBERS, Plane};
use crate::engine::Batch;
use crate::engine::lanes::{NumberLanes, keep_loop_scalar};
use crate::host::memory::Buffer;

/// Added to the rank of a pile that is 1.
pub const ONE: u8 = MOST as u8;
/// Marks a pile with unusual upper bits in the abridged plane.
const UNUSUAL: u8 = 0x80;

type Bytes = [u8; 32];

#[derive(Debug, Default)]
pub struct Ranks {
    is_pile: Buffer<u8>,
    /// The second plane, with the mark of unusual piles.
    abridged: Buffer<u8>,
    ranks: Buffer<u8>,
}

impl Ranks {
    /// A byte for each of the latest batch's [`Batch::numbers`], and then arbitrary ones.
    pub fn bytes(&self) -> &[u8] {
        &self.ranks
    }

    /// Only the piles of cases with up to `longest` get their ranks. The other bytes are arbitrary.
    #[inline(always)]
    pub fn find<const PLANES: usize, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_>,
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
fn usual_pile(batch: Batch<'_>) -> u64 {
    let [_, first, .., last] = *batch.numbers() else { return 0 };
    if (first ^ last) >> 15 == 0 { first } else { 0 }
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

/// The ranks of the 32 numbers from `start` on, added to `ranks`.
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
    ranks
}

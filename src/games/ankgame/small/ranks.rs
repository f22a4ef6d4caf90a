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
//! Large piles seldom repeat, so at first only 15 bits of each are compared, and whether it has more. That is exact
//! unless a large pile finds an equal. If one does, its block is compared again, in every plane.

use std::array::from_fn;

use super::planes::{BEHIND, MOST, NUMBERS, Plane};
use crate::engine::Batch;
use crate::engine::lanes::{NumberLanes, keep_loop_scalar};
use crate::host::memory::Buffer;

/// Added to the rank of a pile that is 1.
pub const ONE: u8 = MOST as u8;
/// Marks a pile of more than 15 bits in the abridged plane.
const LARGE: u8 = 0x80;

type Bytes = [u8; 32];

#[derive(Debug, Default)]
pub struct Ranks {
    is_pile: Buffer<u8>,
    /// The second plane, with the mark of large piles.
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
        if let [_, second, higher @ ..] = &planes[..]
            && PLANES > 2
        {
            abridge(lanes, second, higher, &mut abridged[BEHIND..].as_chunks_mut().0[..blocks]);
        }

        let mut compared_twice = 0;
        for (index, ranks) in self.ranks.room(NUMBERS).as_chunks_mut().0[..blocks].iter_mut().enumerate() {
            let start = 32 * index % NUMBERS;
            // Where large piles do repeat, few blocks are compared twice.
            if PLANES > 2 && 16 * compared_twice <= index + 16 {
                *ranks = rank_block(lanes, [&planes[0], abridged], is_pile, start, longest);
                let second = block(abridged, start + BEHIND);
                let doubts = lanes.keep_if_equal(*ranks, from_fn(|lane| second[lane] & LARGE), [LARGE; 32]);
                if lanes.sum_bytes(doubts).into_iter().sum::<u64>() == 0 {
                    continue;
                }
                compared_twice += 1;
            }
            *ranks = rank_block(lanes, planes.each_ref(), is_pile, start, longest);
        }
    }
}

#[inline(always)]
fn block(plane: &Plane, place: usize) -> Bytes {
    *plane[place..].first_chunk().expect("the plane is padded")
}

#[inline(always)]
fn abridge<L: NumberLanes>(lanes: L, second: &Plane, higher: &[Plane], abridged: &mut [Bytes]) {
    for (index, abridged) in abridged.iter_mut().enumerate() {
        keep_loop_scalar();
        let place = BEHIND + 32 * index % NUMBERS;
        let mut is_small = [LARGE; 32];
        for plane in higher {
            is_small = lanes.keep_if_equal(is_small, block(plane, place), [0; 32]);
        }
        let second = block(second, place);
        *abridged = from_fn(|lane| second[lane] | is_small[lane] ^ LARGE);
    }
}

/// The ranks of the 32 numbers from `start` on.
#[inline(always)]
fn rank_block<const PLANES: usize, L: NumberLanes>(
    lanes: L,
    planes: [&Plane; PLANES],
    is_pile: &Plane,
    start: usize,
    longest: usize,
) -> Bytes {
    let mut own = [[0; 32]; PLANES];
    let mut ranks = [ONE; 32];
    for plane in 0..PLANES {
        own[plane] = block(planes[plane], start + BEHIND);
        ranks = lanes.keep_if_equal(ranks, own[plane], [u8::from(plane == 0); 32]);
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

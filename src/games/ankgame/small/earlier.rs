//! Comparing all pairs of 64-bit piles, four at a time: each pile meets those before it.
//!
//! For `7 3 7 7 3` the counts are `0 0 1 2 1`. A size that occurs `c` times gives each count below `c` once.

use std::array::from_fn;

use crate::engine::Kernel;

/// The most piles in a case. Beyond this, comparing all pairs takes as long as counting does.
pub const MOST: usize = 48;

/// From place `MOST - n` on: all ones for `n` places, and then zeros.
static WITHIN: [u64; 2 * MOST + 4] = {
    let mut masks = [0; _];
    let mut place = 0;
    while place < MOST {
        masks[place] = u64::MAX;
        place += 1;
    }
    masks
};

/// For each pile of `fours[index]`: how many piles before it are equal to it, and `one` more if it is 1.
/// Places from `len` on get 0.
#[inline(always)]
pub fn earlier_equals(kernel: Kernel, fours: &[[u64; 4]], index: usize, len: usize, one: u64) -> [u64; 4] {
    let four = fours[index];
    let mut counts = kernel.add_if_equal([0; 4], four, [1; 4], [one; 4]);
    for (place, &other) in four[..3].iter().enumerate() {
        counts = kernel.add_if_equal(counts, four, [other; 4], from_fn(|lane| u64::from(lane > place)));
    }
    for others in &fours[..index] {
        for &other in others {
            counts = kernel.add_if_equal(counts, four, [other; 4], [1; 4]);
        }
    }
    let within = &WITHIN[MOST - len + 4 * index..][..4];
    from_fn(|lane| counts[lane] & within[lane])
}

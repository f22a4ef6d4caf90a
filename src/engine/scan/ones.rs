//! Converting a strip in which nearly all numbers are 1, and some are long.
//!
//! Converting each as a long one would be wasted. So the masks tell the ones apart, every result is set to 1, and only
//! the others are converted and put in their places.

use std::array::from_fn;

use super::places::Places;
use super::strips::{BLOCKS, STRIP, Strip};
use super::survey::{SAMPLED_BLOCKS, Survey};
use crate::engine::lanes::{Tails, TextLanes};

/// It pays if a block has at least this many numbers on average, and at most this many that are not 1.
const LEAST_DENSITY: u32 = 18;
const MOST_OTHERS: u32 = 4;

/// Stores the strip's numbers and returns their count, or returns `None` if it has too few ones.
#[inline(always)]
pub fn convert_among_ones<L: TextLanes>(
    lanes: L,
    strip: &Strip,
    survey: &Survey,
    places: &mut Places,
    out: &mut [u64],
) -> Option<usize> {
    let (ends, digits) = (&survey.ends, survey.digits());
    // The ends of the numbers that are not 1, given where the byte before is that digit.
    let others_in = |block: usize, after_one: u64| {
        let after_two_digits = digits[1 + block] << 2 | digits[block] >> 62;
        ends[block] & (after_two_digits | !after_one)
    };
    let after_one = |block: usize| lanes.equal(strip.ending_at(64 * block + 63), b'1');
    if survey.density() < LEAST_DENSITY {
        return None;
    }
    let mut sampled = 0;
    for block in 0..SAMPLED_BLOCKS {
        sampled += others_in(block, after_one(block)).count_ones();
    }
    if sampled > MOST_OTHERS * SAMPLED_BLOCKS as u32 || survey.has_run::<17>() {
        return None;
    }

    let mut others = [0; BLOCKS];
    let mut before = [0; BLOCKS];
    let mut numbers = 0;
    for block in 0..BLOCKS {
        others[block] = after_one(block);
        before[block] = numbers;
        numbers += ends[block].count_ones() as usize;
    }
    for (block, others) in others.iter_mut().enumerate() {
        *others = others_in(block, *others);
    }
    places.list(lanes, strip, &others);
    out[..numbers].fill(1);

    // The digits as bytes, so that those before any place can be read as one word.
    let digits = digits.map(u64::to_le);
    let digits: &[u8; 8 * (1 + BLOCKS)] = bytemuck::cast_ref(&digits);
    let len = |end: usize| {
        let word = u32::from_le_bytes(*digits[8 + end / 8 - 3..].first_chunk().expect("within the masks"));
        (word << (8 - end % 8)).leading_ones() as u8
    };
    for four in places.fours() {
        let four = four.map(|end| usize::from(end) % STRIP);
        let skipped = &from_fn(|lane| (16 - len(four[lane])) / 2);
        let values = lanes.long_numbers(Tails { texts: from_fn(|lane| strip.ending_at(four[lane])), skipped });
        for (end, value) in four.into_iter().zip(values) {
            out[before[end / 64] + (ends[end / 64] & ((1 << (end % 64)) - 1)).count_ones() as usize] = value;
        }
    }
    Some(numbers)
}

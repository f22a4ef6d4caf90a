//! Converting a strip in which nearly all numbers have one digit, and some are long.
//!
//! Converting each as a long one would be wasted. So every number is first taken to be its last digit, and then only the
//! others are converted and put in their places.

use std::array::from_fn;

use super::places::{Places, Quarters, offsets, skipped_pairs};
use super::strips::{BLOCKS, STRIP, Strip};
use super::survey::{SAMPLED_BLOCKS, Survey};
use crate::engine::lanes::{Tails, TextLanes};

/// It pays if a block has at least this many numbers on average, and at most this many that have more digits.
const LEAST_DENSITY: u32 = 18;
const MOST_OTHERS: u32 = 4;

/// Stores the strip's numbers and returns their count, or returns `None` if it has too few single digits.
#[inline(always)]
pub fn convert_among_digits<L: TextLanes>(
    lanes: L,
    strip: &Strip,
    survey: &Survey,
    places: &mut Places,
    out: &mut [u64],
) -> Option<usize> {
    let (ends, digits) = (&survey.ends, survey.digits());
    let others_in = |block: usize| ends[block] & (digits[1 + block] << 2 | digits[block] >> 62);
    if survey.density() < LEAST_DENSITY {
        return None;
    }
    let mut sampled = 0;
    for block in 0..SAMPLED_BLOCKS {
        sampled += others_in(block).count_ones();
    }
    if sampled > MOST_OTHERS * SAMPLED_BLOCKS as u32 || survey.has_run::<17>() {
        return None;
    }

    let quarters = Quarters::of(ends);
    let mut others = [0; BLOCKS];
    let mut before = [0; BLOCKS];
    let mut numbers = 0;
    for (block, masks) in quarters.blocks(strip).iter().enumerate() {
        before[block] = numbers;
        let texts: &[[u8; 16]; 4] = bytemuck::cast_ref(strip.ending_at::<64>(64 * block + 63));
        let room: &mut [u64; 64] = out[numbers % STRIP..].first_chunk_mut().expect("there is room for a block");
        let mut len = 0;
        for (text, &mask) in texts.iter().zip(masks) {
            let (offsets, count) = offsets(mask);
            room[len..][..8].copy_from_slice(&lanes.digits_at(text, offsets));
            len += count;
        }
        numbers += len;
    }
    for (block, others) in others.iter_mut().enumerate() {
        *others = others_in(block);
    }
    places.list(lanes, strip, &others);

    // The digits as bytes, so that those before any place can be read as one word.
    let digits = digits.map(u64::to_le);
    let digits: &[u8; 8 * (1 + BLOCKS)] = bytemuck::cast_ref(&digits);
    let len = |end: usize| {
        let word = u32::from_le_bytes(*digits[8 + end / 8 - 3..].first_chunk().expect("within the masks"));
        (word << (8 - end % 8)).leading_ones() as u16
    };
    for four in places.groups::<4>() {
        let four = four.map(|end| usize::from(end) % STRIP);
        let skipped = &from_fn(|lane| skipped_pairs::<0>(len(four[lane]) + 1));
        let values = lanes.long_numbers(Tails { texts: from_fn(|lane| strip.ending_at(four[lane])), skipped });
        for (end, value) in four.into_iter().zip(values) {
            out[before[end / 64] + (ends[end / 64] & ((1 << (end % 64)) - 1)).count_ones() as usize] = value;
        }
    }
    Some(numbers)
}

//! Going through two texts of a word a line together, and passing the pairs that are equal or close decimals.
//!
//! A decimal's first 16 bytes are read as a whole number, with 0 for its minus, its point and what
//! follows its end. With the point in the same place, two such numbers differ by at least the error.
//!
//! ```text
//! 12.3456789   1203456789000000
//! 12.345679    1203456790000000   the error is at most 1000000 units of the 16th byte
//! ```

use crate::engine::lanes::{Kernel, Tails, TextLanes, with_text_lanes};

/// A word and its line feed must fit this.
const WINDOW: usize = 32;
/// The 16 bytes from `32 - n` on let the first `n` bytes through.
static MASKS: [[u8; 16]; 3] = [[u8::MAX; 16], [u8::MAX; 16], [0; 16]];

/// The error that a decimal may have.
#[derive(Debug, Clone, Copy)]
pub struct Closeness {
    /// By the place of the point: in units of the 16th byte, rounded down.
    pub absolute: [u64; 16],
    pub relative: f64,
}

/// Compares up to `most` pairs of words, and stops early at a long word or near the end of either text. A pair that is
/// not obviously equal or close is passed to `passes`, and the comparison stops before the first that it rejects.
/// Returns the number of pairs, and their length in each text.
pub fn pass_pairs(
    kernel: Kernel,
    texts: [&[u8]; 2],
    closeness: Option<&Closeness>,
    most: u64,
    mut passes: impl FnMut([&[u8]; 2]) -> bool,
) -> (u64, [usize; 2]) {
    with_text_lanes!(kernel, |lanes| pass_with(lanes, texts, closeness, most, &mut passes))
}

#[inline(always)]
fn pass_with<L: TextLanes>(
    lanes: L,
    texts: [&[u8]; 2],
    closeness: Option<&Closeness>,
    most: u64,
    mut passes: impl FnMut([&[u8]; 2]) -> bool,
) -> (u64, [usize; 2]) {
    let [mut expected, mut found] = texts;
    let mut pairs = 0;
    while pairs < most
        && let (Some(a), Some(b)) = (expected.first_chunk::<WINDOW>(), found.first_chunk::<WINDOW>())
    {
        let ends = [lanes.within(a, &[b'\n'; WINDOW], 0), lanes.within(b, &[b'\n'; WINDOW], 0)];
        let lens = [ends[0].trailing_zeros() as usize, ends[1].trailing_zeros() as usize];
        if lens[0] | lens[1] >= WINDOW {
            break;
        }
        let is_plain = matches!(closeness, Some(closeness) if are_close(lanes, [a, b], lens, closeness))
            || lanes.within(a, b, 0).trailing_ones() as usize > lens[0];
        if !is_plain && !passes([&a[..lens[0]], &b[..lens[1]]]) {
            break;
        }
        (expected, found, pairs) = (&expected[lens[0] + 1..], &found[lens[1] + 1..], pairs + 1);
    }
    (pairs, [texts[0].len() - expected.len(), texts[1].len() - found.len()])
}

/// Where a word of `len` has its point, or else ends. `None` unless it is a decimal with a digit before that.
#[inline(always)]
fn point<L: TextLanes>(lanes: L, text: &[u8; WINDOW], len: usize) -> Option<usize> {
    let sign = u32::from(text[0] == b'-');
    let others = !lanes.within(text, &[b'0'; WINDOW], 9) ^ sign;
    let point = others.trailing_zeros() as usize;
    let next = (others & others.wrapping_sub(1)).trailing_zeros() as usize;
    (point > sign as usize && (point == len || next == len && text[point % WINDOW] == b'.')).then_some(point)
}

/// Returns true only if the two decimals are certainly within the tolerance.
#[inline(always)]
fn are_close<L: TextLanes>(lanes: L, [a, b]: [&[u8; WINDOW]; 2], lens: [usize; 2], closeness: &Closeness) -> bool {
    let (Some(place @ ..16), Some(other)) = (point(lanes, a, lens[0]), point(lanes, b, lens[1])) else { return false };
    if place != other || (a[0] == b'-') != (b[0] == b'-') {
        return false;
    }
    let [a, b] = &[head(a, lens[0]), head(b, lens[1])];
    let [expected, found, ..] = lanes.long_numbers(Tails { texts: [a, b, a, b], skipped: &[0; 4] });
    // Digits past the 16th byte add less than a unit.
    let error = expected.abs_diff(found) + u64::from(lens[0].max(lens[1]) > 16);
    // The point's 0 makes `expected` up to ten times too large. The rest of the factor covers rounding.
    error <= closeness.absolute[place] || (error as i64 as f64) < expected as i64 as f64 * 0.0999 * closeness.relative
}

/// The first 16 bytes of a word of `len`, with zeros after its end.
#[inline(always)]
fn head(text: &[u8; WINDOW], len: usize) -> [u8; 16] {
    let word = |bytes: &[u8]| u128::from_ne_bytes(*bytes.first_chunk().expect("there are 16 bytes"));
    (word(text) & word(&MASKS.as_flattened()[WINDOW - len..])).to_ne_bytes()
}

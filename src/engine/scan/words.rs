//! Scanning any text for its words, and reading numbers out of chosen words.
//!
//! Here a word is whatever stands before a space or a line feed, so two blanks in a row have an empty word between them.

use std::array::from_fn;

use super::bits::Bits;
use crate::engine::lanes::{Kernel, Tails, TextLanes, keep_loop_scalar, prefetch, with_text_lanes};

/// A number is read from the bytes that end with it, so this many must come before its word.
pub const LEAD_IN: usize = 32;

/// Where the words of one chunk end, in buffers that are reused.
#[derive(Debug, Default)]
pub struct Words {
    /// Where each word starts, and then where the next one would. The rest is room.
    starts: Vec<u32>,
    /// For each word, whether its blank is a line feed.
    pub ends_line: Bits,
}

impl Words {
    /// Where each word starts, and last the place after the final blank.
    #[inline(always)]
    pub fn starts(&self) -> &[u32] {
        &self.starts[..=self.ends_line.count()]
    }
}

/// Replaces `words` with those of `text`. What follows the last blank is left out.
pub fn scan_words(kernel: Kernel, text: &[u8], words: &mut Words) {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let starts = &mut words.starts;
    let mut len = 1;
    with_text_lanes!(kernel, |lanes| {
        for index in 0..=blocks.len() {
            let block = blocks.get(index).unwrap_or(&last);
            prefetch(block.as_ptr().wrapping_add(4096));
            if starts.len() < len + 64 {
                starts.resize(2 * len + 64, 0);
            }
            let mut blanks = lanes.equal(block, b' ') | lanes.equal(block, b'\n');
            let count = blanks.count_ones() as usize;
            // Storing more places than there are spares a branch on each word.
            for group in starts[len..][..64].as_chunks_mut::<8>().0 {
                for start in group {
                    keep_loop_scalar();
                    *start = 64 * index as u32 + 1 + blanks.trailing_zeros();
                    blanks &= blanks.wrapping_sub(1);
                }
                if blanks == 0 {
                    break;
                }
            }
            len += count;
        }
    });
    words.ends_line.reset(len);
    let mut ends_line = words.ends_line.appender();
    for group in starts[1..len].chunks(32) {
        // Bit 1 tells a line feed from a space.
        let bits = group.iter().rev().fold(0, |bits, &next| 2 * bits + u64::from(text[next as usize - 1] & 2));
        ends_line.push(bits >> 1, group.len() as u32);
    }
    ends_line.keep();
}

/// The digits that end at each of four places: how many there are, and their value if there are at most 19.
#[inline(always)]
fn digits_before<L: TextLanes>(lanes: L, text: &[u8], ends: [usize; 4]) -> ([usize; 4], [u64; 4]) {
    let mut windows = [&[0; LEAD_IN]; 4];
    let mut counts = [0; 4];
    for lane in 0..4 {
        windows[lane] = text[..ends[lane]].last_chunk().expect("the word has a lead-in");
        counts[lane] = lanes.within(windows[lane], &[b'0'; 32], 9).leading_ones() as usize;
    }
    let halves = |half: usize| from_fn(|lane| &windows[lane].as_chunks::<16>().0[half]);
    let skipped = |width: usize| from_fn(|lane| (width.saturating_sub(counts[lane]) / 2) as u8);
    let mut values = lanes.long_numbers(Tails { texts: halves(1), skipped: &skipped(16) });
    if counts[0].max(counts[1]).max(counts[2].max(counts[3])) > 16 {
        let tops = lanes.long_numbers(Tails { texts: halves(0), skipped: &skipped(32) });
        values = from_fn(|lane| tops[lane].wrapping_mul(10u64.pow(16)).wrapping_add(values[lane]));
    }
    (counts, values)
}

/// How the numbers of a column are written. Integers have no decimals.
#[derive(Debug, Clone, Copy)]
pub struct Decimals {
    pub least: u8,
    /// Each value is given in units of this many decimals, at most 18.
    pub most: u8,
}

/// A word's start in the upper half, and its length in the lower.
pub type Span = i64;

#[inline(always)]
pub fn span(start: usize, len: usize) -> Span {
    (start << 32 | len) as Span
}

#[inline(always)]
pub fn bytes_of(span: Span) -> std::ops::Range<usize> {
    let start = (span >> 32) as usize;
    start..start + span as u32 as usize
}

/// Replaces each span with the value of its word. Returns false unless all are numbers in their shortest form, without
/// an exponent, and less than 2^63 units from zero. The spans come in fours.
pub fn read_numbers(kernel: Kernel, text: &[u8], decimals: Decimals, spans: &mut [Span]) -> bool {
    with_text_lanes!(kernel, |lanes| match decimals.most {
        0 => read::<false, _>(lanes, text, decimals, spans),
        _ => read::<true, _>(lanes, text, decimals, spans),
    })
}

#[inline(always)]
fn read<const HAS_POINT: bool, L: TextLanes>(lanes: L, text: &[u8], decimals: Decimals, spans: &mut [Span]) -> bool {
    let powers: [u64; 32] = from_fn(|power| 10u64.saturating_pow(power as u32));
    let most = usize::from(decimals.most);
    let mut is_wrong = false;
    for four in spans.as_chunks_mut::<4>().0 {
        let mut ends: [usize; 4] = from_fn(|lane| bytes_of(four[lane]).end);
        let mut fractions = [0; 4];
        if HAS_POINT {
            let (counts, values) = digits_before(lanes, text, ends);
            for lane in 0..4 {
                let has_point = text.get(ends[lane].wrapping_sub(counts[lane] + 1)) == Some(&b'.');
                let count = counts[lane] * usize::from(has_point);
                is_wrong |= (count < decimals.least.into()) | (count > most) | (has_point & (count == 0));
                fractions[lane] =
                    values[lane].wrapping_mul(powers[most.wrapping_sub(count) % 32] * u64::from(has_point));
                ends[lane] -= count + usize::from(has_point);
            }
        }
        let (counts, wholes) = digits_before(lanes, text, ends);
        for lane in 0..4 {
            let start = bytes_of(four[lane]).start;
            let count = counts[lane];
            let is_negative = text[start] == b'-';
            let value = match HAS_POINT {
                true => wholes[lane].saturating_mul(powers[most % 32]).saturating_add(fractions[lane]),
                false => wholes[lane],
            } as i64;
            let is_padded = (text[ends[lane] - count] == b'0') & (count > 1);
            is_wrong |= (start + usize::from(is_negative) + count != ends[lane]) | (count.wrapping_sub(1) >= 19);
            is_wrong |= is_padded | (value < i64::from(is_negative));
            four[lane] = if is_negative { value.wrapping_neg() } else { value };
        }
    }
    !is_wrong
}

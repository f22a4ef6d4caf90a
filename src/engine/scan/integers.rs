//! Scanning text that is only signed integers in their shortest form, each with one space or line feed after it.
//!
//! Every rule is about a byte and the one before it, so masks decide them all. The digits are converted
//! as if they had no sign. Adding 1 just after each `-` ripples through its digits to the number's end:
//!
//! ```text
//! text                      - 1 2 _ 3 _
//! digits                    0 1 1 0 1 0    bit 0 first
//! digits + (minus << 1)     0 0 0 1 1 0    of the two ends, only the first is set
//! ```

use std::ops::Range;

use super::bits::Bits;
use super::numbers::Numbers;
use super::places::Places;
use super::strips::{BLOCKS, Collector, STRIP, Strip, scan_strips};
use super::survey::Survey;
use super::values::convert;
use crate::engine::lanes::{Kernel, Spelling, TextLanes};

/// The integers of one chunk, in buffers that are reused. None is −2^63.
#[derive(Debug, Default)]
pub struct Integers {
    numbers: Numbers,
    /// For each, whether its blank is a line feed.
    pub ends_line: Bits,
    /// For each strip, the byte that it starts at and how many integers come before it.
    pub strips: Vec<[usize; 2]>,
}

impl Integers {
    pub fn values(&self) -> &[i64] {
        bytemuck::cast_slice(&self.numbers)
    }
}

/// Replaces `integers` with those of `text`. False, with anything in them, if it holds something else.
pub fn scan_integers(kernel: Kernel, text: &[u8], integers: &mut Integers) -> bool {
    if !matches!(text.last(), Some(b' ' | b'\n')) {
        return false;
    }
    integers.strips.clear();
    integers.numbers.clear(text.len(), false);
    integers.ends_line.reset((text.len() + STRIP) / 2);
    let survey = Survey::new(Spelling::Exact, true);
    let negative = Bits::default();
    let collector = &mut SignedValues { integers, survey, places: Places::new(), negative, taken: 0 };
    scan_strips(kernel, text, collector).is_none() && collector.taken == text.len()
}

struct SignedValues<'a> {
    integers: &'a mut Integers,
    survey: Survey,
    places: Places,
    /// Which numbers of the latest strip are negative.
    negative: Bits,
    /// The bytes of the strips that were taken.
    taken: usize,
}

/// For each mask of four numbers, all ones in those that are in it.
const SIGNS: [[u64; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut entry = 0;
    while entry < 64 {
        table[entry / 4][entry % 4] = ((entry / 4) as u64 >> (entry % 4) & 1).wrapping_neg();
        entry += 1;
    }
    table
};

impl Collector for SignedValues<'_> {
    #[inline(always)]
    fn strip<L: TextLanes>(&mut self, lanes: L, strip: &Strip) -> bool {
        // Each list starts with the mask of a block that ends in a blank.
        let [mut digits, mut minus, mut zeros] = [[0; 1 + BLOCKS]; 3];
        let mut blanks = [1 << 63; 1 + BLOCKS];
        let mut breaks = [0; BLOCKS];
        for index in 0..strip.blocks.min(BLOCKS) {
            strip.prefetch(index);
            let block = strip.ending_at(64 * index + 64);
            let low = strip.ending_at(64 * index + 32);
            let high = strip.ending_at(64 * index + 64);
            let low = lanes.within(low, &[b'0'; 32], 9);
            let high = lanes.within(high, &[b'0'; 32], 9);
            digits[1 + index] = u64::from(high) << 32 | u64::from(low);
            (minus[1 + index], zeros[1 + index]) = (lanes.equal(block, b'-'), lanes.equal(block, b'0'));
            breaks[index] = lanes.equal(block, b'\n');
            blanks[1 + index] = breaks[index] | lanes.equal(block, b' ');
        }
        let mut wrong = [0; BLOCKS];
        let mut any_minus = 0;
        for index in 0..BLOCKS {
            let now = |masks: &[u64; 1 + BLOCKS]| masks[1 + index];
            let back = |masks: &[u64; 1 + BLOCKS], by: u32| masks[1 + index] << by | masks[index] >> (64 - by);
            wrong[index] = !(now(&digits) | now(&minus) & back(&blanks, 1) | now(&blanks) & back(&digits, 1))
                | now(&zeros) & back(&minus, 1)
                | now(&digits) & back(&zeros, 1) & back(&blanks, 2);
            any_minus |= now(&minus);
        }
        // What follows the strip's last blank is padding, or the next strip's.
        let whole = strip.len / 64;
        let rest = strip.len % 64;
        let last = wrong.get(whole).map_or(0, |last| last & ((1 << rest) - 1));
        // A strip is cut before a sign, even one in the middle of a word.
        let ends_in_blank = blanks[strip.len.div_ceil(64)] >> ((strip.len + 63) % 64) & 1 == 1;
        if !ends_in_blank || wrong[..whole].iter().fold(last, |any, wrong| any | wrong) != 0 {
            return false;
        }

        self.survey.take_digits(&digits);
        let first = self.integers.numbers.len();
        if !convert(lanes, strip, &self.survey, &mut self.places, &mut self.integers.numbers) {
            return false;
        }
        let values = self.integers.numbers.since(first);
        if self.survey.has_run::<19>() && values.iter().fold(0, |any, value| any | value) >> 63 == 1 {
            return false;
        }
        append(lanes, breaks, &self.survey.ends, &mut self.integers.ends_line);
        if any_minus != 0 {
            let mut marked = [0; BLOCKS];
            let mut carry = false;
            for index in 0..BLOCKS {
                (marked[index], carry) =
                    digits[1 + index].carrying_add(minus[1 + index] << 1 | minus[index] >> 63, carry);
            }
            self.negative.reset(STRIP);
            append(lanes, marked, &self.survey.ends, &mut self.negative);
            negate(values, &self.negative);
        }
        self.integers.strips.push([self.taken, first]);
        self.taken += strip.len;
        true
    }

    fn word(&mut self, _: u64, _: &[u8], _: Range<usize>) -> bool {
        false
    }
}

/// Appends the bits that `marked` has at `ends`.
#[inline(always)]
fn append<L: TextLanes>(lanes: L, mut marked: [u64; BLOCKS], ends: &[u64; BLOCKS], bits: &mut Bits) {
    for (marked, &ends) in marked.as_chunks_mut().0.iter_mut().zip(ends.as_chunks().0) {
        *marked = lanes.extract(*marked, ends);
    }
    let mut appender = bits.appender();
    for (&marked, ends) in marked.iter().zip(ends) {
        appender.push(marked, ends.count_ones());
    }
    appender.keep();
}

#[inline(always)]
fn negate(values: &mut [u64], negative: &Bits) {
    let (eights, rest) = values.as_chunks_mut::<8>();
    for (index, eight) in eights.iter_mut().enumerate() {
        let bits = negative.window(8 * index) as usize;
        let signs: [u64; 8] = bytemuck::cast([SIGNS[bits & 15], SIGNS[bits >> 4 & 15]]);
        for (value, sign) in eight.iter_mut().zip(signs) {
            *value = (*value ^ sign).wrapping_sub(sign);
        }
    }
    for (index, value) in rest.iter_mut().enumerate() {
        *value = if negative.get(8 * eights.len() + index) { value.wrapping_neg() } else { *value };
    }
}

//! Checking and converting many words of a text at once. Each is given by its span, and has [`LEAD_IN`] bytes before it.

use std::array::from_fn;

use crate::engine::lanes::{Kernel, Tails, TextLanes, keep_loop_scalar, with_text_lanes};

/// A number is read from the bytes that end with it, so this many must come before its word.
pub const LEAD_IN: usize = 32;

/// The powers of ten, as far as they have 64 bits. The length lets an index be taken modulo 32, with no check.
pub const POWERS: [u64; 32] = {
    let mut powers = [1u64; 32];
    let mut power = 1;
    while power < powers.len() {
        powers[power] = powers[power - 1].saturating_mul(10);
        power += 1;
    }
    powers
};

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

/// The bytes that end with a word.
#[inline(always)]
fn window(text: &[u8], end: usize) -> &[u8; LEAD_IN] {
    text[end - LEAD_IN..end].try_into().expect("it has that length")
}

/// Whether every byte of the words is in one of `ranges`, each of which is given by its first byte and its last.
pub fn have_only(kernel: Kernel, text: &[u8], spans: &[Span], ranges: &[[u8; 2]]) -> bool {
    let ranges = Vec::from_iter(ranges.iter().map(|&[first, last]| ([first; 32], last - first)));
    with_text_lanes!(kernel, |lanes| match ranges[..] {
        [one] => have_only_in(lanes, text, spans, &[one]),
        [one, two] => have_only_in(lanes, text, spans, &[one, two]),
        _ => have_only_in(lanes, text, spans, &ranges),
    })
}

#[inline(always)]
fn have_only_in<L: TextLanes>(lanes: L, text: &[u8], spans: &[Span], ranges: &[([u8; 32], u8)]) -> bool {
    let mut non_matching = 0;
    for &span in spans {
        let std::ops::Range { start, mut end } = bytes_of(span);
        loop {
            let mut members = 0;
            for (first, more) in ranges {
                members |= lanes.within(window(text, end), first, *more);
            }
            let len = end - start;
            non_matching |= u64::from(!members) << len.min(LEAD_IN) >> LEAD_IN;
            if len <= LEAD_IN {
                break;
            }
            end -= LEAD_IN;
        }
    }
    non_matching == 0
}

/// Replaces each span with the value of its word. Returns false unless all are numbers in their shortest form, without
/// an exponent, and less than 2^63 units from zero. The spans come in fours.
pub fn read_numbers(kernel: Kernel, text: &[u8], decimals: Decimals, spans: &mut [Span]) -> bool {
    with_text_lanes!(kernel, |lanes| {
        let mut room = [[0; GROUP]; 4];
        let mut are_right = true;
        for spans in spans.chunks_mut(GROUP) {
            let [words, fractions, copy, _] = room.each_mut().map(|column| &mut column[..spans.len()]);
            let copy: &mut [Span] = bytemuck::cast_slice_mut(copy);
            copy.copy_from_slice(spans);
            let is_read = match decimals.most {
                0 => read_short::<false>(text, spans, words),
                _ => read_short_floats(text, decimals, spans, words, fractions),
            };
            if !is_read {
                spans.copy_from_slice(copy);
                are_right &= read(lanes, text, decimals, spans, &mut room);
            }
        }
        are_right
    })
}

/// The last 8 bytes up to the end of each word, the first of them lowest.
#[inline(always)]
fn last_bytes(text: &[u8], spans: &[Span], out: &mut [u64]) {
    for (out, &span) in out.iter_mut().zip(spans) {
        let end = bytes_of(span).end;
        *out = u64::from_le_bytes(text[end - 8..end].try_into().expect("they are eight"));
    }
}

/// A word of up to 7 bytes as one number: its bytes, and then a 1.
pub fn short_word(word: &[u8]) -> Option<u64> {
    (word.len() < 8).then(|| word.iter().rev().fold(1, |rest, &byte| rest << 8 | u64::from(byte)))
}

/// The [`short_word`] of each word, or 0 for one that is too long.
#[inline(always)]
pub fn short_words(text: &[u8], spans: &[Span], out: &mut [u64]) {
    last_bytes(text, spans, out);
    for (out, &span) in out.iter_mut().zip(spans) {
        let len = u64::from(span as u32);
        *out = if len < 8 { (*out >> 8 | 1 << 56) >> (8 * (7 - len % 8)) } else { 0 };
    }
}

const EACH: u64 = u64::from_le_bytes([1; 8]);
const ZEROS: u64 = EACH * b'0' as u64;

/// The top bit of each byte that is over 9.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
    (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80)
}

/// The value of 8 digits, one in each byte and the first in the lowest.
#[inline(always)]
fn join_digits(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10).wrapping_add(digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100).wrapping_add(twos >> 16)) & 0x0000_ffff_0000_ffff;
    u64::from(fours as u32) * 10_000 + (fours >> 32)
}

/// Reads integers of 1 to 8 bytes, each within one 64-bit word. For the whole part of a float, which may be −0, it gives
/// the digits' value and leaves the sign in `words`.
#[inline(always)]
fn read_short<const IS_PART: bool>(text: &[u8], spans: &mut [Span], words: &mut [u64]) -> bool {
    if spans.iter().fold(0, |any, &span| any | (span as u32).wrapping_sub(1)) >= 8 {
        return false;
    }
    last_bytes(text, spans, words);
    let mut wrong = 0;
    for (span, word) in spans.iter_mut().zip(words) {
        let before = (64 - 8 * (*span as u64 & 15)) % 64;
        let sign = u64::from(*word >> before & 0xff == u64::from(b'-'));
        let skipped = before + 8 * sign;
        let digits = (*word ^ ZEROS) >> (skipped % 64);
        // A first digit of 0 must be the last, and a sign must have a digit after it.
        wrong |= u64::from((digits & 0xff == 0) & (if IS_PART { skipped } else { before } != 56)) | skipped & 64;
        let digits = digits << (skipped % 64);
        wrong |= non_digits(digits);
        let value = join_digits(digits);
        (*span, *word) = (if IS_PART { value } else { (value ^ sign.wrapping_neg()).wrapping_add(sign) } as i64, sign);
    }
    wrong == 0
}

/// Reads floats that have up to 8 bytes before the point, and up to 7 after it.
#[inline(always)]
fn read_short_floats(
    text: &[u8],
    decimals: Decimals,
    spans: &mut [Span],
    signs: &mut [u64],
    fractions: &mut [u64],
) -> bool {
    let most = u32::from(decimals.most);
    let kept = most.min(8);
    let mut wrong = 0;
    last_bytes(text, spans, fractions);
    for (span, fraction) in spans.iter_mut().zip(&mut *fractions) {
        let bits = (non_digits(*fraction ^ ZEROS) | 0x80).leading_zeros();
        let has_point = *fraction << bits >> 56 == u64::from(b'.');
        let count = bits / 8 * u32::from(has_point);
        wrong |= count.wrapping_sub(decimals.least.max(has_point.into()).into()) | most.wrapping_sub(count);
        *span -= i64::from(count + u32::from(has_point));
        *fraction = (*fraction ^ ZEROS).unbounded_shr(64 - 8 * count) << (64 - 8 * kept);
    }
    if wrong >> 31 != 0 || !read_short::<true>(text, spans, signs) {
        return false;
    }
    fractions.iter_mut().for_each(|fraction| *fraction = join_digits(*fraction));
    let mut wrong = 0;
    for ((span, &fraction), &sign) in spans.iter_mut().zip(&*fractions).zip(&*signs) {
        let whole = (*span as u64).saturating_mul(POWERS[most as usize % 32]);
        let value = whole.saturating_add(fraction * POWERS[(most - kept) as usize % 32]) as i64;
        wrong |= value | value.wrapping_sub(sign as i64);
        *span = (value ^ -(sign as i64)).wrapping_add(sign as i64);
    }
    wrong >= 0
}

/// Numbers are read this many at a time, in a few short loops. The compiler turns those on columns into vectors.
const GROUP: usize = 128;

/// Finds the digits that each word ends with. `spans` becomes the rest of each word.
#[inline(always)]
fn take_digits<L: TextLanes>(lanes: L, text: &[u8], spans: &mut [Span], counts: &mut [i64], values: &mut [u64]) {
    let mut any = 0;
    let fours = spans.as_chunks::<4>().0.iter().zip(counts.as_chunks_mut::<4>().0).zip(values.as_chunks_mut::<4>().0);
    for ((spans, counts), values) in fours {
        keep_loop_scalar();
        let mut texts = [&[0; 16]; 4];
        let mut skipped = 0;
        for lane in 0..4 {
            let window = window(text, bytes_of(spans[lane]).end);
            let count = lanes.within(window, &[b'0'; 32], 9).leading_ones();
            texts[lane] = &window.as_chunks().0[1];
            counts[lane] = count.into();
            skipped |= count << (8 * lane);
        }
        // In each byte, this is 32 less the count. Bit 4 of that is clear from 17 digits on, and then nothing is skipped.
        let rest = 0x2020_2020 - skipped;
        let is_short = (rest >> 4 | rest >> 5) & 0x0101_0101;
        any |= !is_short & 0x0101_0101;
        let skipped = ((rest - (is_short << 4)) & (is_short * 0x1e)) >> 1;
        *values = lanes.long_numbers(Tails { texts, skipped: &skipped.to_le_bytes() });
    }
    if any != 0 {
        let fours = spans.as_chunks::<4>().0.iter().zip(counts.as_chunks::<4>().0).zip(values.as_chunks_mut::<4>().0);
        for ((spans, counts), values) in fours {
            let mut texts = [&[0; 16]; 4];
            for lane in 0..4 {
                texts[lane] = &window(text, bytes_of(spans[lane]).end).as_chunks().0[0];
            }
            let skipped = from_fn(|lane| (32 - counts[lane]) as u8 / 2);
            let tops = lanes.long_numbers(Tails { texts, skipped: &skipped });
            *values = from_fn(|lane| tops[lane].wrapping_mul(10u64.pow(16)).wrapping_add(values[lane]));
        }
    }
    spans.iter_mut().zip(&*counts).for_each(|(span, count)| *span -= count);
}

#[inline(always)]
fn read<L: TextLanes>(
    lanes: L,
    text: &[u8],
    decimals: Decimals,
    spans: &mut [Span],
    room: &mut [[u64; GROUP]; 4],
) -> bool {
    let len = spans.len();
    let most = usize::from(decimals.most);
    let [counts, values, fractions, starts] = room.each_mut().map(|column| &mut column[..len]);
    let [counts, starts]: [&mut [i64]; 2] = [counts, starts].map(bytemuck::cast_slice_mut);
    let mut wrong = 0;
    if most > 0 {
        take_digits(lanes, text, spans, counts, fractions);
        for ((span, &count), fraction) in spans.iter_mut().zip(&*counts).zip(&mut *fractions) {
            let has_point = text[bytes_of(*span).end - 1] == b'.';
            let own = if has_point { count } else { 0 };
            wrong |= (own - i64::from(decimals.least.max(has_point.into()))) | (most as i64 - own);
            *fraction = fraction.wrapping_mul(POWERS[most.wrapping_sub(own as usize) % 32]) * u64::from(has_point);
            *span += if has_point { -1 } else { count };
        }
    }
    take_digits(lanes, text, spans, counts, values);
    // What is left of a word must be nothing or a minus sign, and its first digit is 0 only if it is the only one.
    for (start, &span) in starts.iter_mut().zip(&*spans) {
        *start = i64::from(u16::from_le_bytes(
            window(text, bytes_of(span).end + 1)[LEAD_IN - 2..].try_into().expect("they are two"),
        ));
    }
    for ((&span, &count), &start) in spans.iter().zip(&*counts).zip(&*starts) {
        let is_negative = start & 0xff == i64::from(b'-');
        let is_padded = (start >> 8 == i64::from(b'0')) & (count > 1);
        wrong |= -i64::from(is_padded | (span & 0xffff_ffff != i64::from(is_negative))) | (count - 1) | (19 - count);
    }
    if most > 0 {
        for (value, &fraction) in values.iter_mut().zip(&*fractions) {
            *value = value.saturating_mul(POWERS[most % 32]).saturating_add(fraction);
        }
    }
    for (span, &value) in spans.iter_mut().zip(&*values) {
        let sign = *span & 1;
        wrong |= value as i64 | (value as i64).wrapping_sub(sign);
        *span = (value as i64 ^ -sign).wrapping_add(sign);
    }
    wrong >= 0
}

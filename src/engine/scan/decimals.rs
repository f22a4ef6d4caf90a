//! Converting many words of a text to numbers at once, and checking that each is in its shortest form.
//!
//! A word is taken 8 bytes at a time from its end, each 8 in a 64-bit lane. The longest word of a group decides whether
//! that is done once, twice or three times. A float is first split at its point into two such words.

use std::array::from_fn;

use super::spans::{Span, Windows};
use crate::engine::lanes::{Kernel, NumberLanes, TextLanes, keep_loop_scalar, with_number_lanes, with_text_lanes};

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

/// Numbers are read this many at a time, in a few short loops that stay in the cache.
const GROUP: usize = 256;

/// How the numbers of a column are written. Integers have no decimals.
#[derive(Debug, Clone, Copy)]
pub struct Decimals {
    pub least: u8,
    /// Each value is given in units of this many decimals, at most 18.
    pub most: u8,
}

/// Working memory for [`read_numbers`].
pub struct Room {
    digits: Digits,
    fraction_spans: [Span; GROUP],
    fractions: [u64; GROUP],
}

struct Digits {
    magnitudes: [u64; GROUP],
    /// All ones for a word that starts with a minus sign.
    signs: [u64; GROUP],
}

impl Default for Room {
    fn default() -> Self {
        let digits = Digits { magnitudes: [0; GROUP], signs: [0; GROUP] };
        Self { digits, fraction_spans: [0; GROUP], fractions: [0; GROUP] }
    }
}

/// Replaces each span with the value of its word. Returns false unless all are numbers in their shortest form, without
/// an exponent, and less than 2^63 units from zero. The spans come in fours.
pub fn read_numbers(kernel: Kernel, text: &[u8], decimals: Decimals, spans: &mut [Span], room: &mut Room) -> bool {
    spans.chunks_mut(GROUP).all(|spans| {
        (decimals.most == 0 || split_at_points(kernel, text, decimals, spans, &mut room.fraction_spans))
            && with_number_lanes!(kernel, |lanes| read_group(lanes, text, decimals.most.into(), spans, room))
    })
}

/// Moves what follows each word's last point to `fractions`. Returns false if a word has too few decimals or too many.
fn split_at_points(
    kernel: Kernel,
    text: &[u8],
    decimals: Decimals,
    spans: &mut [Span],
    fractions: &mut [Span],
) -> bool {
    with_text_lanes!(kernel, |lanes| {
        for (fraction, window) in fractions.iter_mut().zip(Windows::of(text, spans).each()) {
            *fraction = lanes.within(window, &[b'.'; 32], 0).leading_zeros().into();
        }
        let mut wrong = 0;
        for (span, fraction) in spans.iter_mut().zip(fractions) {
            let len = *span & 0xffff_ffff;
            let has_point = i64::from(*fraction < len);
            let count = *fraction & -has_point;
            wrong |= (count - i64::from(decimals.least)) | (count - has_point) | (i64::from(decimals.most) - count);
            *fraction = *span - len + count;
            *span -= (count + has_point) << 32 | (count + has_point);
        }
        wrong >= 0
    })
}

#[inline(always)]
fn read_group<L: NumberLanes>(lanes: L, text: &[u8], decimals: usize, spans: &mut [Span], room: &mut Room) -> bool {
    let Room { digits, fraction_spans, fractions } = room;
    let len = spans.len().min(GROUP);
    if decimals > 0 {
        if !digits.read(lanes, text, &fraction_spans[..len], false) {
            return false;
        }
        for ((fraction, &span), &digits) in fractions.iter_mut().zip(&fraction_spans[..len]).zip(&digits.magnitudes) {
            *fraction = digits.wrapping_mul(POWERS[decimals.wrapping_sub(span as usize) % 32]);
        }
    }
    if !digits.read(lanes, text, spans, true) {
        return false;
    }
    // Only the top bit counts.
    let mut wrong = 0;
    if decimals > 0 {
        let unit = POWERS[decimals % 32];
        let most = i64::MAX as u64 / unit;
        for (magnitude, &fraction) in digits.magnitudes[..len].iter_mut().zip(&*fractions) {
            wrong |= *magnitude | most.wrapping_sub(*magnitude);
            *magnitude = magnitude.wrapping_mul(unit).wrapping_add(fraction);
        }
    }
    for ((span, &magnitude), &sign) in spans.iter_mut().zip(&digits.magnitudes).zip(&digits.signs) {
        // Zero has no sign.
        wrong |= magnitude | magnitude.wrapping_add(sign);
        *span = (magnitude ^ sign).wrapping_sub(sign) as i64;
    }
    wrong >> 63 == 0
}

impl Digits {
    /// Reads words of digits that are below 10^19. A whole number may have a sign, and must have a digit and no leading 0.
    #[inline(never)]
    fn read<L: NumberLanes>(&mut self, lanes: L, text: &[u8], spans: &[Span], is_whole: bool) -> bool {
        lanes.enable(
            #[inline(always)]
            || {
                let mut longest = 0;
                for &span in spans {
                    longest = (span as u32).max(longest);
                }
                match longest {
                    ..=8 => self.read_parts::<1, L>(lanes, text, spans, is_whole),
                    9..=16 => self.read_parts::<2, L>(lanes, text, spans, is_whole),
                    17..=24 => self.read_parts::<3, L>(lanes, text, spans, is_whole),
                    _ => false,
                }
            },
        )
    }

    /// The same for words that have up to `PARTS` parts of 8 bytes.
    #[inline(always)]
    fn read_parts<const PARTS: usize, L: NumberLanes>(
        &mut self,
        lanes: L,
        text: &[u8],
        spans: &[Span],
        is_whole: bool,
    ) -> bool {
        let words = Windows::of(text, spans).fours().zip(spans.as_chunks::<4>().0);
        let results = self.magnitudes.as_chunks_mut().0.iter_mut().zip(self.signs.as_chunks_mut().0);
        let mut faults = [0; 4];
        for ((windows, spans), (magnitudes, signs)) in words.zip(results) {
            keep_loop_scalar();
            let four = lanes.read_words::<PARTS>(windows, from_fn(|lane| u64::from(spans[lane] as u32)), is_whole);
            *magnitudes = four.magnitudes;
            *signs = four.signs;
            faults = from_fn(|lane| faults[lane] | four.faults[lane]);
        }
        faults == [0; 4]
    }
}

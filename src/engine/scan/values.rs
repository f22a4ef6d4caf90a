//! Scanning for the values of numbers.
//!
//! The method depends on a strip's longest number, without leading zeros. *Short* numbers, of up to 4 digits, are
//! converted where they stand, unless they lie far apart. For any others the ends are listed, and the bytes before each
//! are loaded: 8 for *medium* numbers, in a chunk that is still narrow, or else 16 for *long* ones. From 17 digits on, a
//! second pass adds the top digits. A kernel that can convert whole blocks has a way of its own for each length. Two kinds
//! of strip need no list of all their numbers: see [`super::runs`] and [`super::digits`].

use std::ops::Range;

use super::digits::convert_among_digits;
use super::numbers::{BLOCK_ROOM, Numbers, ROOM};
use super::places::{Places, Quarters, WIDEST_GAP, offsets, with_top_digits};
use super::runs::convert_runs;
use super::strips::{BEHIND, BLOCKS, Collector, STRIP, Strip, scan_strips};
use super::survey::Survey;
use crate::engine::lanes::{BlockConverter, Kernel, Number, Spelling, TextLanes, keep_loop_scalar};

/// With fewer numbers in a block, as in padded columns, listing even short ones is quicker than shuffling every byte.
const SHORT_DENSITY: u32 = 7;

/// Replaces `numbers` with those of `text`, up to the first word that is not a number of at
/// least `least`, which is 0 or 1. Returns that word's place.
pub fn scan_values(kernel: Kernel, text: &[u8], least: u64, numbers: &mut Numbers) -> Option<usize> {
    numbers.clear(text.len(), false);
    scan(kernel, text, least, numbers)
}

/// The same, but the numbers are kept as `u32` if none has over 8 digits.
pub fn scan_narrowest(kernel: Kernel, text: &[u8], least: u64, numbers: &mut Numbers) -> Option<usize> {
    numbers.clear(text.len(), true);
    scan(kernel, text, least, numbers)
}

fn scan(kernel: Kernel, text: &[u8], least: u64, numbers: &mut Numbers) -> Option<usize> {
    let collector =
        &mut Values { numbers, least, survey: Survey::new(Spelling::Plain, least == 0), places: Places::new() };
    let stop = scan_strips(kernel, text, collector);
    numbers.trim();
    stop
}

struct Values<'a> {
    numbers: &'a mut Numbers,
    least: u64,
    survey: Survey,
    places: Places,
}

impl Collector for Values<'_> {
    #[inline(always)]
    fn strip<L: TextLanes>(&mut self, lanes: L, strip: &Strip) -> bool {
        self.survey.take(lanes, strip, |_, _, _| ())
            && convert(lanes, strip, &self.survey, &mut self.places, self.numbers)
    }

    fn word(&mut self, value: u64, _: &[u8], word: Range<usize>) -> bool {
        if value >= self.least {
            self.numbers.push(value, word.len() + 1);
        }
        value >= self.least
    }
}

/// Appends the numbers of a strip that is well spelled. False, with none appended, if one is too large.
#[inline(always)]
pub fn convert<L: TextLanes>(
    lanes: L,
    strip: &Strip,
    survey: &Survey,
    places: &mut Places,
    numbers: &mut Numbers,
) -> bool {
    let is_short = !survey.has_run::<5>();
    let count = if numbers.is_narrow() && (is_short || !survey.has_run::<9>()) {
        Some(convert_narrow(lanes, strip, survey, is_short, places, numbers.room()))
    } else {
        numbers.widen();
        convert_wide(lanes, strip, survey, is_short, places, numbers.room())
    };
    count.inspect(|&count| numbers.advance(count, strip.len)).is_some()
}

/// Stores numbers of up to 8 digits, or of up to 4 if the strip `is_short`. Returns their count.
#[inline(always)]
fn convert_narrow<L: TextLanes>(
    lanes: L,
    strip: &Strip,
    survey: &Survey,
    is_short: bool,
    places: &mut Places,
    out: &mut [u32; ROOM],
) -> usize {
    if let Some(count) = convert_runs(lanes, strip, survey, out) {
        return count;
    }
    if let Some(converter) = lanes.block_converter() {
        let (text, ends) = (&strip.bytes[BEHIND - 1..], &survey.ends[..strip.blocks]);
        return if is_short {
            converter.convert::<4, _>(text, ends, out)
        } else {
            converter.convert::<8, _>(text, ends, out)
        };
    }
    if is_short && survey.density() >= SHORT_DENSITY {
        return convert_short(lanes, strip, &survey.ends, out);
    }
    places.list(lanes, strip, &survey.ends);
    places.measure::<0>();
    for (tails, out) in places.tails::<8, 8, 0>(strip).zip(out.as_chunks_mut().0) {
        *out = lanes.medium_numbers(tails);
    }
    places.count()
}

/// The same for any numbers. `None` if one is too large.
#[inline(always)]
fn convert_wide<L: TextLanes>(
    lanes: L,
    strip: &Strip,
    survey: &Survey,
    is_short: bool,
    places: &mut Places,
    out: &mut [u64; ROOM],
) -> Option<usize> {
    if let Some(count) = convert_runs(lanes, strip, survey, out) {
        return Some(count);
    }
    if let Some(converter) = lanes.block_converter() {
        let (text, ends) = (&strip.bytes[BEHIND - 1..], &survey.ends[..strip.blocks]);
        return if is_short {
            Some(converter.convert::<4, _>(text, ends, out))
        } else if !survey.has_run::<9>() {
            Some(converter.convert::<8, _>(text, ends, out))
        } else if !survey.has_run::<17>() {
            Some(converter.convert::<16, _>(text, ends, out))
        } else if survey.all_fit(strip) {
            Some(converter.convert::<20, _>(text, ends, out))
        } else {
            None
        };
    }
    if is_short && survey.density() >= SHORT_DENSITY {
        return Some(convert_short(lanes, strip, &survey.ends, out));
    }
    if let Some(count) = convert_among_digits(lanes, strip, survey, places, out) {
        return Some(count);
    }
    places.list(lanes, strip, &survey.ends);
    let widest_gap = places.measure::<0>();
    for (tails, out) in places.tails::<4, 16, 0>(strip).zip(out.as_chunks_mut().0) {
        *out = lanes.long_numbers(tails);
    }
    if widest_gap > WIDEST_GAP && survey.has_run::<17>() {
        if widest_gap > 20 && !survey.all_fit(strip) {
            return None;
        }
        add_top_digits(lanes, strip, places, out);
    }
    Some(places.count())
}

/// Converts numbers of up to 4 digits where they stand, 32 bytes of text at a time.
#[inline(always)]
fn convert_short<N: Number, L: TextLanes>(lanes: L, strip: &Strip, ends: &[u64; BLOCKS], out: &mut [N; ROOM]) -> usize {
    let quarters = Quarters::of(ends);
    let mut count = 0;
    for (block, quarters) in quarters.blocks(strip).iter().enumerate() {
        strip.prefetch(block);
        let room: &mut [N; BLOCK_ROOM] = out[count % STRIP..].first_chunk_mut().expect("there is room for a block");
        let mut len = 0;
        for (half, &[low, high]) in quarters.as_chunks().0.iter().enumerate() {
            let text = strip.ending_at(64 * block + 32 * half + 31);
            let [low, high] = [offsets(low), offsets(high)];
            for (numbers, count) in lanes.short_numbers(text, [low.0, high.0]).into_iter().zip([low.1, high.1]) {
                room[len..][..8].copy_from_slice(&numbers.map(N::from));
                len += count;
            }
        }
        count += len;
    }
    count
}

/// Completes numbers of 17 to 20 digits.
#[inline(always)]
fn add_top_digits<L: TextLanes>(lanes: L, strip: &Strip, places: &mut Places, out: &mut [u64; ROOM]) {
    places.measure::<16>();
    for (tails, out) in places.tails::<4, 16, 16>(strip).zip(out.as_chunks_mut::<4>().0) {
        keep_loop_scalar();
        *out = with_top_digits(*out, lanes.long_numbers(tails));
    }
}

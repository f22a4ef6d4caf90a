//! Scanning for the values of numbers.
//!
//! The method depends on a strip's longest number, without leading zeros. Up to 4 digits, a shuffle from a table lifts
//! the numbers out of each 8 bytes. Up to 16, the ends of the numbers are listed, and 16 bytes are loaded at each. Up to
//! 20, a second pass adds the top digits. Short numbers that lie far apart are listed too. A kernel that can convert
//! whole blocks has a way of its own for each length. Two kinds of strip need no list of all their numbers: see
//! [`super::runs`] and [`super::digits`].

use std::ops::{Deref, Range};

use super::digits::convert_among_digits;
use super::places::{Places, WIDEST_GAP, with_top_digits};
use super::runs::convert_runs;
use super::strips::{BEHIND, BLOCKS, Collector, STRIP, Strip, scan_strips};
use super::survey::Survey;
use crate::engine::lanes::{BlockConverter, Kernel, Spelling, TextLanes, keep_loop_scalar};
use crate::host::memory::Buffer;

/// Room for one strip's results. A strip has at most `STRIP / 2` numbers, but with this much,
/// an index taken modulo `STRIP` needs no bounds check.
const ROOM: usize = STRIP + BLOCK_ROOM;
/// Room for one block's results. With this much, an index that is any byte needs no bounds check.
const BLOCK_ROOM: usize = 260;

/// With fewer numbers in a block, as in padded columns, listing even short ones is quicker than shuffling every byte.
const SHORT_DENSITY: u32 = 7;

/// The numbers of one chunk, in a buffer that is reused.
#[derive(Debug, Default)]
pub struct Numbers {
    store: Buffer<u64>,
    len: usize,
}

impl Numbers {
    /// The numbers, and after them thousands of arbitrary ones, for loops that read ahead.
    pub fn padded(&self) -> &[u64] {
        &self.store
    }

    /// Makes ready for a text of `len` bytes.
    pub(super) fn clear(&mut self, len: usize) {
        self.len = 0;
        if self.store.is_empty() {
            self.store.resize(len / 10 + ROOM);
        }
    }

    #[inline(always)]
    pub(super) fn since(&mut self, first: usize) -> &mut [u64] {
        &mut self.store[first..self.len]
    }

    /// The room after the numbers. It is made as they come, since long numbers need a tenth of what
    /// short ones do, and a large case holds on to many buffers.
    #[inline(always)]
    fn room(&mut self) -> &mut [u64; ROOM] {
        if self.store.len() < self.len + ROOM {
            self.grow();
        }
        self.store[self.len..].first_chunk_mut().expect("room was made")
    }

    /// Gives back the room that a text of much shorter numbers left behind.
    fn trim(&mut self) {
        if self.len > 0 && self.store.len() > 3 * (self.len + ROOM) {
            self.store.resize(self.len + ROOM);
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.store.resize(self.len + self.len / 2 + ROOM);
    }
}

impl Deref for Numbers {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.store[..self.len]
    }
}

/// Replaces `numbers` with those of `text`, up to the first word that is not a number of at
/// least `least`, which is 0 or 1. Returns that word's place.
pub fn scan_values(kernel: Kernel, text: &[u8], least: u64, numbers: &mut Numbers) -> Option<usize> {
    numbers.clear(text.len());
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

    fn word(&mut self, value: u64, _: &[u8], _: Range<usize>) -> bool {
        self.numbers.room()[0] = value;
        self.numbers.len += usize::from(value >= self.least);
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
    let out = numbers.room();
    if let Some(count) = convert_runs(lanes, strip, survey, out) {
        numbers.len += count;
        return true;
    }
    if let Some(converter) = lanes.block_converter() {
        let text = &strip.bytes[BEHIND - 1..];
        let ends = &survey.ends[..strip.blocks];
        numbers.len += if !survey.has_run::<5>() {
            converter.convert::<4>(text, ends, out)
        } else if !survey.has_run::<9>() {
            converter.convert::<8>(text, ends, out)
        } else if !survey.has_run::<17>() {
            converter.convert::<16>(text, ends, out)
        } else if survey.all_fit(strip) {
            converter.convert::<20>(text, ends, out)
        } else {
            return false;
        };
        return true;
    }
    if survey.density() >= SHORT_DENSITY && !survey.has_run::<5>() {
        numbers.len += convert_short(lanes, strip, &survey.ends, out);
        return true;
    }
    if let Some(count) = convert_among_digits(lanes, strip, survey, places, out) {
        numbers.len += count;
        return true;
    }
    places.list(lanes, strip, &survey.ends);
    let widest_gap = places.measure::<0>();
    for (tails, out) in places.tails::<0>(strip).zip(out.as_chunks_mut().0) {
        *out = lanes.long_numbers(tails);
    }
    if widest_gap > WIDEST_GAP && survey.has_run::<17>() {
        if widest_gap > 20 && !survey.all_fit(strip) {
            return false;
        }
        add_top_digits(lanes, strip, places, out);
    }
    numbers.len += places.count();
    true
}

/// The mask of the bytes at even places.
const EVERY_OTHER_BYTE: u64 = 0x5555_5555_5555_5555;

/// Converts numbers of up to 4 digits where they stand, eight bytes of text at a time.
#[inline(always)]
fn convert_short<L: TextLanes>(lanes: L, strip: &Strip, ends: &[u64; BLOCKS], out: &mut [u64; ROOM]) -> usize {
    // The strip starts after a separator, where a number may have ended.
    let mut masks = [[0x80; 8]; 1 + BLOCKS];
    let mut count = 0;
    masks[1..].copy_from_slice(&ends.map(u64::to_le_bytes));
    let mut totals = [[0; 8]; BLOCKS];
    for (totals, &ends) in totals.iter_mut().zip(ends) {
        *totals = running_totals(ends).to_le_bytes();
    }
    // These are read back from memory, since that is quicker than shifting them out of a word.
    let (masks, totals) = std::hint::black_box((&masks, &totals));
    let masks = masks.as_flattened();
    for block in 0..strip.blocks.min(BLOCKS) {
        strip.prefetch(block);
        let text: &[u8; 72] = strip.ending_at(64 * block + 64);
        let room: &mut [u64; BLOCK_ROOM] = out[count % STRIP..].first_chunk_mut().expect("there is room for a block");
        // If a number ends at every other byte, all but the first have one digit, and no shuffle is needed.
        if ends[block] == EVERY_OTHER_BYTE || ends[block] == !EVERY_OTHER_BYTE {
            let &[before, ref digits @ ..]: &[u8; 65] = strip.ending_at(64 * block + 64 - (ends[block] % 2) as usize);
            if before < b'0' {
                for (out, &four) in room.as_chunks_mut().0.iter_mut().zip(digits.as_chunks().0) {
                    *out = lanes.single_digits(four);
                }
                count += 32;
                continue;
            }
        }
        let mut len = 0;
        for group in 0..8 {
            let window = text[8 * group..].first_chunk().expect("within the block");
            let near = u16::from_le_bytes(*masks[8 * block + group + 7..].first_chunk().expect("within the masks"));
            room[len..][..4].copy_from_slice(&lanes.short_numbers(window, usize::from(near) >> 4));
            len = usize::from(totals[block][group]);
        }
        count += len;
    }
    count
}

/// For each byte of `ends`, how many bits are set in it and in the lower bytes. No two of its bits are adjacent.
#[inline(always)]
fn running_totals(ends: u64) -> u64 {
    let twos = (ends | ends >> 1) & EVERY_OTHER_BYTE;
    let fours = (twos + (twos >> 2)) & 0x3333_3333_3333_3333;
    let bytes = (fours + (fours >> 4)) & 0x0f0f_0f0f_0f0f_0f0f;
    [8, 16, 32].iter().fold(bytes, |totals, shift| totals + (totals << shift))
}

/// Completes numbers of 17 to 20 digits.
#[inline(always)]
fn add_top_digits<L: TextLanes>(lanes: L, strip: &Strip, places: &mut Places, out: &mut [u64; ROOM]) {
    places.measure::<16>();
    for (tails, out) in places.tails::<16>(strip).zip(out.as_chunks_mut::<4>().0) {
        keep_loop_scalar();
        *out = with_top_digits(*out, lanes.long_numbers(tails));
    }
}

//! Scanning for the values of numbers.

use std::ops::{Deref, Range};

use super::Kernel;
use super::lanes::{Lanes, Spelling};
use super::places::Places;
use super::strips::{BLOCKS, Collector, STRIP, Scan, Strip};
use super::survey::Survey;

/// Room for one strip's results. A strip has at most `STRIP / 2` numbers, but with this much,
/// an index taken modulo `STRIP` needs no bounds check.
const ROOM: usize = STRIP + 68;

/// The numbers of one chunk, in a buffer that is reused.
#[derive(Debug, Default)]
pub struct Numbers {
    store: Vec<u64>,
    len: usize,
}

impl Numbers {
    /// The numbers, and after them thousands of arbitrary ones, for loops that read ahead.
    pub fn padded(&self) -> &[u64] {
        &self.store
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
            self.store.truncate(self.len + ROOM);
            self.store.shrink_to_fit();
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.store.resize(self.len + ROOM + STRIP / 2, 0);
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
/// least `least`, which is 0 or 1. Gives that word's place.
pub fn scan_values(kernel: Kernel, text: &[u8], least: u64, numbers: &mut Numbers) -> Option<usize> {
    numbers.len = 0;
    let collector = Values { numbers, least, survey: Survey::new(Spelling::Plain, least == 0), places: Places::EMPTY };
    let stop = kernel.run(Scan { text, collector });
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
    fn strip<L: Lanes>(&mut self, lanes: L, strip: &Strip) -> bool {
        if !self.survey.take(lanes, strip, |_, _, _| ()) {
            return false;
        }
        let ends = self.survey.ends.map(u64::to_le_bytes);
        let ends = &ends[..strip.blocks];
        let out = self.numbers.room();
        if !self.survey.has_run::<5>() {
            self.numbers.len += convert_short(lanes, strip, ends, out);
            return true;
        }
        self.places.list(ends);
        for (tails, out) in self.places.tails::<0>(strip).zip(out.as_chunks_mut().0) {
            *out = lanes.long_numbers(tails);
        }
        let complete = !self.survey.has_run::<17>()
            || !self.survey.has_run::<21>() && add_top_digits(lanes, strip, &self.places, out);
        if complete {
            self.numbers.len += self.places.count();
        }
        complete
    }

    fn word(&mut self, value: u64, _: &[u8], _: Range<usize>) -> bool {
        self.numbers.room()[0] = value;
        self.numbers.len += usize::from(value >= self.least);
        value >= self.least
    }
}

/// Converts numbers of up to 4 digits where they stand, eight bytes of text at a time.
#[inline(always)]
fn convert_short<L: Lanes>(lanes: L, strip: &Strip, ends: &[[u8; 8]], out: &mut [u64; ROOM]) -> usize {
    let mut count = 0;
    for (block, ends) in ends.iter().enumerate().take(BLOCKS) {
        let text: &[u8; 72] = strip.ending_at(64 * block + 64);
        let room: &mut [u64; 68] = out[count % STRIP..].first_chunk_mut().expect("there is room for a block");
        let mut len = 0;
        for (group, &ends) in ends.iter().enumerate() {
            let window = text[8 * group..].first_chunk().expect("within the block");
            room[len..][..4].copy_from_slice(&lanes.short_numbers(window, ends));
            len += ends.count_ones() as usize;
        }
        count += len;
    }
    count
}

/// Completes numbers of 17 to 20 digits. False if one may be above 2^64 − 1.
#[inline(always)]
fn add_top_digits<L: Lanes>(lanes: L, strip: &Strip, places: &Places, out: &mut [u64; ROOM]) -> bool {
    let mut fits = true;
    for (tails, out) in places.tails::<16>(strip).zip(out.as_chunks_mut::<4>().0) {
        for (top, number) in lanes.long_numbers(tails).into_iter().zip(out) {
            let whole = u128::from(top) * 10u128.pow(16) + u128::from(*number);
            fits &= whole <= u64::MAX.into();
            *number = whole as u64;
        }
    }
    fits
}

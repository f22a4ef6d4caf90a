//! A chunk as a list of words, each with one blank after it. A *place* is the number of a word in that list.

use std::array::from_fn;

use crate::engine::Kernel;
use crate::engine::lanes::{NumberLanes, with_number_lanes};
use crate::engine::scan::words::{Words, scan_words};
use crate::engine::scan::{Bits, Integers, scan_integers};

/// Lines are counted before every group of this many words.
const GROUP: usize = 32;

#[derive(Debug, Default)]
pub struct Tokens {
    /// If the chunk is all integers, the scanner converts them at once, and finds no byte offsets.
    integers: Integers,
    has_integers: bool,
    words: Words,
    has_words: bool,
    /// The place of each line's first word, and for each group how many lines have ended before it.
    line_starts: Vec<u32>,
    lines_before: Vec<u32>,
    /// The byte offset and the place that were matched last.
    cursor: [usize; 2],
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\n')
}

/// Counts in a way that the compiler turns into vectors.
fn blanks(text: &[u8]) -> usize {
    text.chunks(128).map(|block| usize::from(block.iter().map(|byte| u8::from(is_blank(byte))).sum::<u8>())).sum()
}

impl Tokens {
    pub fn clear(&mut self) {
        (self.has_integers, self.has_words, self.cursor) = (false, false, [0; 2]);
        self.line_starts.clear();
    }

    /// Scans for what is needed, unless that has been done since [`Self::clear`].
    pub fn prepare(&mut self, kernel: Kernel, text: &[u8], needs_words: bool, needs_lines: bool) {
        if !needs_words && !self.has_integers && !self.has_words {
            self.has_integers = scan_integers(kernel, text, &mut self.integers);
        }
        if (needs_words || !self.has_integers) && !std::mem::replace(&mut self.has_words, true) {
            scan_words(kernel, text, &mut self.words);
        }
        if needs_lines && self.line_starts.is_empty() {
            let ends_line = if self.has_integers { &self.integers.ends_line } else { &self.words.ends_line };
            with_number_lanes!(kernel, |lanes| list_lines(
                lanes,
                ends_line,
                &mut self.line_starts,
                &mut self.lines_before
            ));
        }
    }

    /// For each word, whether its blank is a line feed.
    #[inline(always)]
    pub fn ends_line(&self) -> &Bits {
        if self.has_integers { &self.integers.ends_line } else { &self.words.ends_line }
    }

    pub fn count(&self) -> usize {
        self.ends_line().count()
    }

    /// The value of every word, if all are integers.
    #[inline(always)]
    pub fn integers(&self) -> Option<&[i64]> {
        self.has_integers.then(|| self.integers.values())
    }

    /// The byte offset of each word, and of the end of the last, if they have been found.
    #[inline(always)]
    pub fn starts(&self) -> Option<&[u32]> {
        self.has_words.then(|| self.words.starts())
    }

    #[inline(always)]
    pub fn line_starts(&self) -> &[u32] {
        &self.line_starts
    }

    /// The line that starts at `place`, if one does.
    #[inline(always)]
    pub fn line_at(&self, place: usize) -> Option<usize> {
        let before = *self.lines_before.get(place / GROUP).filter(|_| place <= self.count())?;
        let own = self.ends_line().window(place / GROUP * GROUP) & ((1 << (place % GROUP)) - 1);
        let line = (before + own.count_ones()) as usize;
        (self.line_starts[line] as usize == place).then_some(line)
    }

    /// The latest known pair of a byte offset and its place, of those that `is_early`.
    fn landmark(&self, is_early: impl Fn(&[usize; 2]) -> bool) -> [usize; 2] {
        let strips = &self.integers.strips;
        let strip = strips[strips.partition_point(&is_early) - 1];
        if is_early(&self.cursor) { strip.max(self.cursor) } else { strip }
    }

    /// The place of the word that starts at a byte, or with `is_after_word` of the one whose blank is there.
    pub fn place_of(&mut self, text: &[u8], byte: usize, is_after_word: bool) -> Option<usize> {
        let is_edge = if is_after_word { is_blank(text.get(byte)?) } else { text[..byte].last().is_none_or(is_blank) };
        if !is_edge {
            return None;
        } else if let Some(starts) = self.starts() {
            return Some(starts.partition_point(|&start| start as usize <= byte) - 1);
        }
        let [known, place] = self.landmark(|&[known, _]| known <= byte);
        Some(place + blanks(&text[known..byte]))
    }

    /// The reverse of [`Self::place_of`].
    pub fn byte_of(&mut self, text: &[u8], place: usize, is_after_word: bool) -> usize {
        let wanted = place + usize::from(is_after_word);
        if let Some(starts) = self.starts() {
            return starts[wanted] as usize - usize::from(is_after_word);
        }
        let [mut byte, mut place] = self.landmark(|&[_, place]| place <= wanted);
        while let Some(more) = text[byte..].first_chunk::<64>().map(|block| blanks(block))
            && place + more < wanted
        {
            (byte, place) = (byte + 64, place + more);
        }
        while place < wanted {
            (byte, place) = (byte + 1, place + usize::from(is_blank(&text[byte])));
        }
        self.cursor = [byte, place];
        byte - usize::from(is_after_word)
    }
}

#[inline(always)]
fn list_lines<L: NumberLanes>(lanes: L, ends_line: &Bits, starts: &mut Vec<u32>, lines_before: &mut Vec<u32>) {
    let count = ends_line.count();
    let mut lines = 0;
    starts.resize(1 + ends_line.ones(0..count) + GROUP, 0);
    lines_before.clear();
    for first in (0..=count).step_by(GROUP) {
        lines_before.push(lines as u32);
        let ends = ends_line.window(first) & ((1 << GROUP.min(count - first)) - 1);
        let room: &mut [u32; GROUP] = starts[1 + lines..].first_chunk_mut().expect("room was made");
        let mut listed = 0;
        // Storing more places than there are spares a branch on each line.
        for offset in (0..GROUP).step_by(8) {
            let mask = (ends >> offset) as u8;
            let places = lanes.places(mask);
            let own: [u32; 8] = from_fn(|lane| (first + offset + 1) as u32 + places[lane]);
            room[listed..][..8].copy_from_slice(&own);
            listed += usize::from(mask).count_ones() as usize;
        }
        lines += listed;
    }
    starts.truncate(1 + lines);
}

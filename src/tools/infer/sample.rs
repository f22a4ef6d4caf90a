//! The lines and words of a test that are learnt from.
//!
//! A small test is kept whole. Of a large one, a sample has the start, the end, and windows of lines in between. A long
//! line is cut short, but its words are counted.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;

use super::number::Number;
use crate::judge::words;

/// A window ends when it has this many bytes, and at least this many lines.
const WINDOW_BYTES: usize = 2048;
const WINDOW_LINES: u64 = 8;
/// Windows start at places that are each an eighth further into the test.
const SPREAD: u64 = 8;
const TAIL_BYTES: usize = 2048;
/// The lines at the start of a test whose numbers may say where its later parts begin.
const HEADER_LINES: u64 = 3;

/// The ways in which a line is not words with single spaces between them and a line feed after them.
pub mod quirk {
    pub const LEADING_BLANKS: u8 = 1;
    pub const WIDE_GAPS: u8 = 2;
    pub const TRAILING_SPACE: u8 = 4;
    pub const TRAILING_BLANKS: u8 = 8;
    pub const CARRIAGE_RETURN: u8 = 16;
    pub const NO_LINE_FEED: u8 = 32;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Number = 1,
    Text = 2,
    /// Digits that no `INT` reads, such as `007`. They go with numbers and with text.
    Digits = 0,
}

#[derive(Debug, Clone)]
pub struct Word {
    pub span: Range<u32>,
    /// Its value, if it could be a count.
    pub count: Option<u32>,
    pub class: Class,
}

#[derive(Debug, Clone, Default)]
pub struct Line {
    /// Counted from 0.
    pub number: u64,
    words: Range<u32>,
    /// How many words and bytes it has, with those that were not kept.
    pub width: u64,
    pub bytes: u64,
    pub quirks: u8,
    /// How many kept lines from this one on have its width, and its classes of words.
    pub alike: u32,
}

#[derive(Debug, Default)]
pub struct Sample {
    pub text: Vec<u8>,
    words: Vec<Word>,
    /// An empty line with no line feed follows the last, since a last line that is empty may be left out.
    lines: Vec<Line>,
    /// How many lines the test has, and how many up to the last that is not blank.
    pub total: u64,
    pub filled: u64,
    /// Whether `text` is the test.
    pub is_whole: bool,
}

impl Sample {
    pub fn of(text: &[u8], bytes: usize) -> Self {
        let mut sampler = Sampler::new(bytes, BTreeSet::new());
        sampler.take(text);
        sampler.finish()
    }

    /// The kept lines with these numbers.
    pub fn lines(&self, numbers: Range<u64>) -> &[Line] {
        let place = |number: u64| match self.lines.get(number as usize) {
            Some(line) if line.number == number => number as usize,
            _ => self.lines.partition_point(|line| line.number < number),
        };
        &self.lines[place(numbers.start)..place(numbers.end)]
    }

    pub fn line(&self, number: u64) -> Option<&Line> {
        self.lines(number..number + 1).first()
    }

    /// The kept words of a line.
    pub fn words(&self, line: &Line) -> &[Word] {
        &self.words[line.words.start as usize..line.words.end as usize]
    }

    pub fn text(&self, word: &Word) -> &[u8] {
        &self.text[word.span.start as usize..word.span.end as usize]
    }

    pub fn texts(&self, line: &Line) -> impl Iterator<Item = &[u8]> {
        self.words(line).iter().map(|word| self.text(word))
    }

    /// Adds the line whose kept text starts at `start`, and goes to the end of `text`. `ending` is its last bytes.
    fn add_line(&mut self, start: usize, mut line: Line, ending: &[u8]) {
        let first = self.words.len();
        let text = &self.text[start..];
        for word in words(text) {
            let from = (word.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
            let number = Number::parse(word);
            let count = number.filter(|number| number.is_integer).and_then(|_| str::from_utf8(word).ok()?.parse().ok());
            let other = if word.iter().all(u8::is_ascii_digit) { Class::Digits } else { Class::Text };
            self.words.push(Word {
                span: from..from + word.len() as u32,
                count,
                class: number.map_or(other, |_| Class::Number),
            });
        }
        let is_cut = (text.len() as u64) < line.bytes;
        // The last word of a line that was cut short may be only a part of one.
        self.words.truncate(self.words.len() - usize::from(is_cut && self.words.len() > first + 1));
        let own = &self.words[first..];
        line.width = if is_cut { line.width } else { own.len() as u64 };
        line.words = first as u32..self.words.len() as u32;

        let bare = ending.strip_suffix(b"\n").unwrap_or(ending);
        let blanks = bare.strip_suffix(b"\r").unwrap_or(bare);
        let blanks = &blanks[blanks.trim_ascii_end().len()..];
        let is_wide = |two: &[Word]| self.text[two[0].span.end as usize..two[1].span.start as usize] != *b" ";
        let quirks = [
            (own.first().is_some_and(|word| word.span.start as usize > start), quirk::LEADING_BLANKS),
            (own.windows(2).any(is_wide), quirk::WIDE_GAPS),
            (blanks == b" ", quirk::TRAILING_SPACE),
            (!blanks.is_empty() && blanks != b" ", quirk::TRAILING_BLANKS),
            (bare.ends_with(b"\r"), quirk::CARRIAGE_RETURN),
            (bare == ending, quirk::NO_LINE_FEED),
        ];
        line.quirks = quirks.into_iter().filter(|&(has, _)| has).map(|(_, quirk)| quirk).sum();
        // What is left is the length of a line's only word.
        line.bytes -= (ending.len() - ending.trim_ascii_end().len()) as u64;
        self.is_whole &= !is_cut && line.number == self.lines.len() as u64;
        self.filled = if line.width > 0 { line.number + 1 } else { self.filled };
        self.lines.push(line);
    }
}

/// Takes a test's text as it is read, and keeps a sample of it.
pub struct Sampler {
    sample: Sample,
    /// The lines at which a window must start.
    wanted: BTreeSet<u64>,
    /// The current window lasts until the sample has so many bytes, and this line is reached.
    until: (usize, u64),
    /// The current line. It starts at this place of the sample's text, if it is being kept.
    line: Line,
    start: Option<usize>,
    /// The bytes that have been read, and the place after which the next window starts.
    read: u64,
    mark: u64,
    /// The last bytes of the test, and those of the current line.
    tail: Vec<u8>,
    ending: Vec<u8>,
}

fn keep_last(kept: &mut Vec<u8>, text: &[u8], most: usize) {
    kept.extend_from_slice(&text[text.len().saturating_sub(most)..]);
    kept.drain(..kept.len().saturating_sub(most));
}

/// Counts the words that start after the first byte, in runs short enough for byte-wide vector sums.
fn word_starts(text: &[u8]) -> u64 {
    let count = |sum: u8, (&byte, &next): (&u8, &u8)| sum.wrapping_add(u8::from((byte <= b' ') & (next > b' ')));
    let blocks = text.chunks(256).zip(text[1..].chunks(256));
    blocks.map(|(bytes, nexts)| u64::from(bytes.iter().zip(nexts).fold(0, count))).sum()
}

impl Sampler {
    /// It keeps about `bytes` of the start, and a window at each of the `wanted` lines.
    pub fn new(bytes: usize, wanted: BTreeSet<u64>) -> Self {
        Self {
            sample: Sample { is_whole: true, ..Sample::default() },
            wanted,
            until: (bytes, WINDOW_LINES),
            line: Line::default(),
            start: Some(0),
            read: 0,
            mark: bytes as u64,
            tail: Vec::new(),
            ending: Vec::new(),
        }
    }

    fn take(&mut self, mut text: &[u8]) {
        keep_last(&mut self.tail, text, TAIL_BYTES);
        while !text.is_empty() {
            let len = if self.start.is_some() { self.keep(text) } else { self.skip(text) };
            self.read += len as u64;
            text = &text[len..];
        }
    }

    /// Passes over the lines before the next window. Returns how many bytes that took.
    fn skip(&mut self, text: &[u8]) -> usize {
        let next = self.line.number + 1;
        let wanted = if self.read >= self.mark { next } else { *self.wanted.range(next..).next().unwrap_or(&u64::MAX) };
        let ends = memchr::memchr_iter(b'\n', text).count() as u64;
        if self.line.number + ends < wanted {
            self.line.number += ends;
            return text.len();
        }
        let end = memchr::memchr_iter(b'\n', text).nth((wanted - next) as usize).expect("they were counted");
        self.line.number = wanted;
        self.start = Some(self.sample.text.len());
        self.open_window();
        end + 1
    }

    fn open_window(&mut self) {
        self.until = (self.until.0.max(self.sample.text.len() + WINDOW_BYTES), self.line.number + WINDOW_LINES);
    }

    /// Takes the rest of the current line, as far as `text` has it.
    fn keep(&mut self, text: &[u8]) -> usize {
        let part = &text[..memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1)];
        // A line may take half of what is left of its window, so that several long lines all get a share.
        let left = self.until.0.saturating_sub(self.start.unwrap_or(0));
        let room = (left / 2).max(WINDOW_BYTES).saturating_sub(self.line.bytes as usize);
        self.sample.text.extend_from_slice(&part[..part.len().min(room)]);
        let is_start = self.ending.last().is_none_or(|&last| last <= b' ') && part[0] > b' ';
        self.line.width += u64::from(is_start) + word_starts(part);
        self.line.bytes += part.len() as u64;
        keep_last(&mut self.ending, part, 8);
        if part.ends_with(b"\n") {
            self.end_line();
        }
        part.len()
    }

    fn end_line(&mut self) {
        let next = Line { number: self.line.number + 1, ..Line::default() };
        let line = std::mem::replace(&mut self.line, next);
        self.sample.add_line(self.start.expect("it is being kept"), line, &self.ending);
        self.ending.clear();
        if self.line.number <= HEADER_LINES {
            self.foresee();
        }
        if self.wanted.contains(&self.line.number) {
            self.open_window();
        }
        let goes_on = self.sample.text.len() < self.until.0 || self.line.number < self.until.1;
        self.start = goes_on.then_some(self.sample.text.len());
        self.mark = self.mark.max(self.read + self.read / SPREAD);
    }

    /// If the numbers of the header count rows, then the next part of the test starts that many lines further on.
    fn foresee(&mut self) {
        let headers = self.sample.lines.iter().filter(|line| line.width <= 6);
        let counts =
            Vec::from_iter(headers.flat_map(|line| self.sample.words(line)).filter_map(|word| word.count).take(4));
        for &count in &counts {
            let sums = [0].iter().chain(&counts).map(|&other| u64::from(count) + u64::from(other));
            self.wanted.extend(sums.map(|sum| sum.saturating_sub(2)));
        }
    }

    pub fn finish(mut self) -> Sample {
        let lacks_line_feed = self.tail.last().is_some_and(|&last| last != b'\n');
        let total = self.line.number + u64::from(lacks_line_feed);
        if lacks_line_feed && self.start.is_some() {
            self.end_line();
        }
        let mut sample = self.sample;
        let kept = sample.lines.last().map_or(0, |line| line.number + 1);
        let ends = Vec::from_iter(self.tail.split_inclusive(|&byte| byte == b'\n').skip(1));
        let unseen = (total - ends.len() as u64..).zip(ends).filter(|&(number, _)| number >= kept);
        for (number, text) in unseen {
            let start = sample.text.len();
            sample.text.extend_from_slice(text);
            sample.add_line(start, Line { number, bytes: text.len() as u64, ..Line::default() }, text);
        }
        // The lines at the end that were not seen are long, and so not blank.
        let seen =
            sample.lines.iter().rev().zip((0..total).rev()).take_while(|(line, number)| line.number == *number).count();
        sample.filled = sample.filled.max(total - seen as u64);
        sample.is_whole &= seen as u64 == total;
        sample.total = total;
        sample.lines.push(Line { number: total, quirks: quirk::NO_LINE_FEED, alike: 1, ..Line::default() });
        for place in (1..sample.lines.len()).rev() {
            let [line, next] = [&sample.lines[place - 1], &sample.lines[place]];
            let classes = |line| sample.words(line).iter().take(4).map(|word| word.class);
            let is_alike = line.width == next.width && classes(line).eq(classes(next));
            sample.lines[place - 1].alike = 1 + if is_alike { next.alike } else { 0 };
        }
        sample
    }
}

impl Write for Sampler {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.take(text);
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Checking many words of a text at once. Each is given by its span, and has [`LEAD_IN`] bytes before it.

use crate::engine::lanes::{Kernel, TextLanes, with_text_lanes};

/// A word is read from the bytes that end with it, so this many must come before it.
pub const LEAD_IN: usize = 32;

/// A word's end in the upper half, and its length in the lower.
pub type Span = i64;

#[inline(always)]
pub fn span(start: usize, len: usize) -> Span {
    ((start + len) << 32 | len) as Span
}

#[inline(always)]
pub fn bytes_of(span: Span) -> std::ops::Range<usize> {
    let end = (span as u64 >> 32) as usize;
    end - span as u32 as usize..end
}

/// The bytes that end with each of some words. All are checked at once, in vectors, since a check of each would take
/// longer than the work on its window.
#[derive(Clone, Copy)]
pub(super) struct Windows<'a> {
    text: &'a [u8],
    spans: &'a [Span],
}

type Window = [u8; LEAD_IN];

impl<'a> Windows<'a> {
    #[inline(always)]
    pub fn of(text: &'a [u8], spans: &'a [Span]) -> Self {
        let mut outside = 0;
        for &span in spans {
            let end = (span as u64 >> 32) as i64;
            outside |= (end - LEAD_IN as i64) | (text.len() as i64 - end);
        }
        assert!(outside >= 0, "every word is within the text, and has its lead-in");
        Self { text, spans }
    }

    /// `span` must be one of its own.
    #[inline(always)]
    fn window(self, span: Span) -> &'a Window {
        // SAFETY: `of` has checked that the span's end is from `LEAD_IN` to the length of the text.
        unsafe { &*self.text.as_ptr().add((span as u64 >> 32) as usize - LEAD_IN).cast() }
    }

    #[inline(always)]
    pub fn each(self) -> impl Iterator<Item = &'a Window> {
        self.spans.iter().map(move |&span| self.window(span))
    }

    /// Any that are left after the last four are left out.
    #[inline(always)]
    pub fn fours(self) -> impl Iterator<Item = [&'a Window; 4]> {
        let four = move |&[a, b, c, d]: &[Span; 4]| [self.window(a), self.window(b), self.window(c), self.window(d)];
        self.spans.as_chunks().0.iter().map(four)
    }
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
    for (&span, window) in spans.iter().zip(Windows::of(text, spans).each()) {
        let mut len = span as u32 as usize;
        let mut window = window;
        while len > LEAD_IN {
            non_matching |= u64::from(!members(lanes, window, ranges));
            len -= LEAD_IN;
            window = text[..bytes_of(span).start + len].last_chunk().expect("there is a lead-in");
        }
        non_matching |= u64::from(!members(lanes, window, ranges)) << len >> LEAD_IN;
    }
    non_matching == 0
}

#[inline(always)]
fn members<L: TextLanes>(lanes: L, window: &Window, ranges: &[([u8; 32], u8)]) -> u32 {
    let mut members = 0;
    for (first, more) in ranges {
        members |= lanes.within(window, first, *more);
    }
    members
}

/// A word of up to 7 bytes as one number: its bytes, and then a 1.
pub fn short_word(word: &[u8]) -> Option<u64> {
    (word.len() < 8).then(|| word.iter().rev().fold(1, |rest, &byte| rest << 8 | u64::from(byte)))
}

/// The [`short_word`] of each word, or 0 for one that is too long.
#[inline(always)]
pub fn short_words(text: &[u8], spans: &[Span], out: &mut [u64]) {
    for (out, window) in out.iter_mut().zip(Windows::of(text, spans).each()) {
        *out = u64::from_le_bytes(*window.last_chunk().expect("a window is longer"));
    }
    for (out, &span) in out.iter_mut().zip(spans) {
        let len = u64::from(span as u32);
        *out = if len < 8 { (*out >> 8 | 1 << 56) >> (8 * (7 - len % 8)) } else { 0 };
    }
}

//! Any text as the solver would have written it: one word on each line.

use crate::engine::input::{ChunkBuffer, Chunks, Decoding, Ending};
use crate::engine::scan::token;
use crate::{Error, Input};

const CHUNK: usize = 128 << 10;
/// Enough of a word to show it, and more than any answer.
const KEPT: usize = 160;
/// A word this long is taken to be endless, and ends the text.
const ENDLESS: u64 = 1 << 30;

pub struct Words<'a> {
    /// `None` once the text has ended.
    chunks: Option<Chunks<'a>>,
    buffer: ChunkBuffer,
    lines: Vec<u8>,
    unread: std::ops::Range<usize>,
    /// Only a word too long to be an answer is ever cut between chunks.
    within_word: bool,
    /// The failure that ended the text.
    pub failure: Option<Error>,
}

impl<'a> Words<'a> {
    pub fn new(input: Input<'a>, decoding: Decoding) -> Self {
        let (chunks, failure) =
            Chunks::new(input, decoding, CHUNK).map_or_else(|error| (None, Some(error)), |chunks| (Some(chunks), None));
        Self { chunks, failure, buffer: ChunkBuffer::default(), lines: Vec::new(), unread: 0..0, within_word: false }
    }

    /// The lines that come next. It is empty only at the end.
    #[inline]
    pub fn peek(&mut self) -> &[u8] {
        while self.unread.is_empty() && self.chunks.is_some() {
            self.refill();
        }
        &self.lines[self.unread.clone()]
    }

    #[inline]
    pub fn consume(&mut self, len: usize) {
        self.unread.start += len;
    }

    /// Takes the next word, and leaves its start in `kept`. Gives its length, or 0 at the end.
    pub fn take(&mut self, kept: &mut Vec<u8>) -> u64 {
        kept.clear();
        let mut len = 0;
        while len < ENDLESS {
            let lines = self.peek();
            let end = memchr::memchr(b'\n', lines);
            let part = end.unwrap_or(lines.len());
            kept.extend_from_slice(&lines[..part.min(KEPT - kept.len())]);
            len += part as u64;
            self.consume(part + usize::from(end.is_some()));
            if end.is_some() || part == 0 {
                return len;
            }
        }
        (self.chunks, self.unread) = (None, 0..0);
        len
    }

    fn refill(&mut self) {
        let Some(chunks) = &self.chunks else { return };
        let mut chunk = chunks.next(&mut self.buffer).expect("the last chunk ends the text");
        self.lines.resize(self.lines.len().max(chunk.text.len() + 1), 0);
        let mut len = normalise(chunk.text, &mut self.within_word, &mut self.lines);
        chunk.release();
        if !matches!(chunk.ending, Ending::More) {
            self.lines[len] = b'\n';
            len += usize::from(self.within_word);
            self.failure = chunks.verify(chunk.interruption(None).map_or(Ok(()), Err)).err();
            self.chunks = None;
        }
        self.unread = 0..len;
    }
}

/// Copies `text` to `lines`, with one line feed for each run of separators after a word.
fn normalise(text: &[u8], within_word: &mut bool, lines: &mut [u8]) -> usize {
    let Some((&first, rest)) = text.split_first() else { return 0 };
    let visible = |byte: u8| byte as i8 > b' ' as i8;
    let stays = |all: bool, (&before, &byte): (&u8, &u8)| all & (visible(byte) | (byte == b'\n') & (before != b'\n'));
    if visible(first) && text.iter().zip(rest).fold(true, stays) {
        lines[..text.len()].copy_from_slice(text);
        *within_word = !text.ends_with(b"\n");
        return text.len();
    }
    let (mut len, mut in_word) = (0, *within_word);
    let mut put = |byte: u8, separates: bool| {
        lines[len] = std::hint::select_unpredictable(separates, b'\n', byte);
        len += usize::from(in_word | !separates);
        in_word = !separates;
    };
    if text.is_ascii() {
        text.iter().for_each(|&byte| put(byte, token::is_blank(byte)));
    } else {
        let mut at = 0;
        while at < text.len() {
            let separator = token::separator_len(&text[at..]);
            put(text[at], separator > 0);
            at += separator.max(1);
        }
    }
    *within_word = in_word;
    len
}

//! Any text as the solver would have written it: one word on each line.

use crate::engine::input::{ChunkBuffer, Chunks, Decoding};
use crate::engine::scan::{SPARE_ROOM, one_word_a_line};
use crate::{Engine, Error, Input, Kernel};

const CHUNK: usize = 128 << 10;
/// Enough of a word to show it, and more than any answer.
const KEPT: usize = 160;
/// A word this long is taken to be endless, and ends the text.
const ENDLESS: u64 = 1 << 30;

pub struct Words<'a> {
    /// `None` once the text has ended.
    chunks: Option<Chunks<'a>>,
    kernel: Kernel,
    buffer: ChunkBuffer,
    lines: Vec<u8>,
    unread: std::ops::Range<usize>,
    /// Only a word too long to be an answer is ever cut between chunks.
    within_word: bool,
    /// The failure that ended the text.
    pub failure: Option<Error>,
}

impl<'a> Words<'a> {
    pub fn new(input: Input<'a>, decoding: Decoding, engine: &Engine) -> Self {
        let (chunks, failure) = Chunks::new(input, decoding, CHUNK, engine.pool())
            .map_or_else(|error| (None, Some(error)), |chunks| (Some(chunks), None));
        Self {
            chunks,
            failure,
            kernel: engine.kernel(),
            buffer: ChunkBuffer::default(),
            lines: Vec::new(),
            unread: 0..0,
            within_word: false,
        }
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
        self.lines.resize(self.lines.len().max(chunk.text.len() + SPARE_ROOM), 0);
        let mut len = one_word_a_line(self.kernel, chunk.text, &mut self.within_word, &mut self.lines);
        chunk.release();
        if chunk.is_last() {
            self.lines[len] = b'\n';
            len += usize::from(self.within_word);
            self.failure = chunks.verify(chunk.interruption(None).map_or(Ok(()), Err)).err();
            self.chunks = None;
        }
        self.unread = 0..len;
    }
}

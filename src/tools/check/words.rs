//! Any text as the solver would have written it: one word on each line.

use std::ops::Range;
use std::sync::Arc;

use super::Dialect;
use crate::engine::input::{ChunkBuffer, Chunks};
use crate::engine::position::Extent;
use crate::engine::scan::{SPARE_ROOM, Separators, one_word_a_line};
use crate::host::threads::Errands;
use crate::{Engine, Error, Input, Kernel};

const CHUNK: usize = 256 << 10;
/// Enough of a word to show it, and more than any answer.
const KEPT: usize = 160;
/// A word this long is taken to be endless, and ends the text.
const ENDLESS: u64 = 1 << 30;

/// A chunk, which any thread can turn into lines.
struct WordChunk {
    chunks: Arc<Chunks<'static>>,
    kernel: Kernel,
    separators: Separators,
    index: usize,
    text: ChunkBuffer,
    lines: Vec<u8>,
    len: usize,
}

impl WordChunk {
    /// It takes the chunk before to end within a word, so the lines may start with a line feed too many.
    fn squeeze(&mut self) {
        let text = self.chunks.load(self.index, &mut self.text).text;
        self.lines.resize(self.lines.len().max(text.len() + SPARE_ROOM), 0);
        self.len = one_word_a_line(self.kernel, self.separators, text, &mut self.lines);
    }
}

pub struct Words {
    /// `None` once the text has ended.
    chunks: Option<Arc<Chunks<'static>>>,
    kernel: Kernel,
    separators: Separators,
    ahead: Errands<WordChunk>,
    taken: usize,
    so_far: Extent,
    /// The current chunk's buffers.
    text: ChunkBuffer,
    lines: Vec<u8>,
    unread: Range<usize>,
    /// Only a word too long to be an answer is ever cut between chunks.
    within_word: bool,
    /// The failure that ended the text.
    pub failure: Option<Error>,
}

impl Words {
    pub fn new(input: Input<'static>, Dialect { decoding, separators, .. }: Dialect, engine: &Engine) -> Self {
        let (chunks, failure) = Chunks::new(input, decoding, CHUNK, engine.pool())
            .map_or_else(|error| (None, Some(error)), |chunks| (Some(Arc::new(chunks)), None));
        let (kernel, ahead) = (engine.kernel(), Errands::new(engine.pool(), WordChunk::squeeze));
        let (so_far, text, lines) = Default::default();
        Self {
            chunks,
            kernel,
            separators,
            ahead,
            taken: 0,
            so_far,
            text,
            lines,
            unread: 0..0,
            within_word: false,
            failure,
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
        let Some(chunks) = self.chunks.clone() else { return };
        // A stream is read only as far as it is needed, since it may be a pipe.
        while self.ahead.is_empty() || !self.ahead.is_full() && chunks.count().is_some_and(|count| self.taken < count) {
            let (mut text, lines) = (std::mem::take(&mut self.text), std::mem::take(&mut self.lines));
            chunks.read(&mut text);
            let (chunks, kernel, index) = (Arc::clone(&chunks), self.kernel, self.taken);
            self.ahead.push(WordChunk { chunks, kernel, separators: self.separators, index, text, lines, len: 0 });
            self.taken += 1;
        }
        let WordChunk { text, lines, len, .. } = self.ahead.pop().expect("one is queued");
        (self.text, self.lines) = (text, lines);
        self.unread = usize::from(!self.within_word && self.lines[..len].starts_with(b"\n"))..len;
        self.within_word = self.lines[..len].last().map_or(self.within_word, |&last| last != b'\n');

        let mut chunk = chunks.chunk(&mut self.text);
        chunk.follow(&mut self.so_far);
        chunk.release();
        if chunk.is_last() {
            self.lines[len] = b'\n';
            self.unread.end += usize::from(self.within_word);
            self.failure = chunks.verify(chunk.interruption(None).map_or(Ok(()), Err)).err();
            self.chunks = None;
        }
    }
}

//! Reading any text in the form that the solver writes: one word on each line.

use std::ops::Range;
use std::sync::Arc;

use super::dialect::Dialect;
use super::result::Excerpt;
use crate::engine::input::{ChunkBuffer, Chunks};
use crate::engine::scan::{SPARE_ROOM, Separators, one_word_a_line};
use crate::engine::{Engine, Error, Extent, Input, Kernel};
use crate::host::threads::OrderedTasks;

const CHUNK: usize = 256 << 10;
/// A word that differs and then goes on for this long is taken to be endless, and ends the text.
const ENDLESS: u64 = 1 << 30;

/// Text with one word on each line. The last has its line feed too.
pub trait Lines {
    /// What comes next, which may end within a word. It is empty only at the end.
    fn peek(&mut self) -> &[u8];

    fn consume(&mut self, len: usize);

    /// Adds the rest of the current word to `word`, and stops at its line feed. Returns whether it has an end.
    fn finish_word(&mut self, word: &mut Excerpt) -> bool {
        let limit = word.len + ENDLESS;
        while word.len < limit {
            let lines = self.peek();
            let end = memchr::memchr(b'\n', lines);
            let part = end.unwrap_or(lines.len());
            word.extend(&lines[..part]);
            self.consume(part);
            if end.is_some() || part == 0 {
                return true;
            }
        }
        false
    }

    /// Passes the line feed after a finished word.
    fn next_word(&mut self) {
        let len = self.peek().len().min(1);
        self.consume(len);
    }
}

impl Lines for &[u8] {
    fn peek(&mut self) -> &[u8] {
        self
    }

    fn consume(&mut self, len: usize) {
        *self = &self[len..];
    }
}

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
    /// Puts one word on each line. The previous chunk is assumed to end within a word, so the lines may start with an
    /// extra line feed.
    fn squeeze(&mut self) {
        let text = self.chunks.load(self.index, &mut self.text).text;
        self.lines.resize(self.lines.len().max(text.len() + SPARE_ROOM), 0);
        self.len = one_word_a_line(self.kernel, self.separators, text, &mut self.lines);
    }
}

pub struct Words {
    /// `None` if the text could not be opened.
    chunks: Option<Arc<Chunks<'static>>>,
    has_ended: bool,
    kernel: Kernel,
    separators: Separators,
    ahead: OrderedTasks<WordChunk>,
    taken: usize,
    so_far: Extent,
    /// The current chunk's buffers.
    text: ChunkBuffer,
    lines: Vec<u8>,
    unread: Range<usize>,
    /// Whether the chunk ends within a word, which only one of thousands of bytes does.
    within_word: bool,
    /// The failure that ended the text.
    pub failure: Option<Error>,
}

impl Words {
    pub fn new(input: Input<'static>, Dialect { decoding, separators, .. }: Dialect, engine: &Engine) -> Self {
        let (chunks, failure) = Chunks::new(input, decoding, CHUNK, engine.pool())
            .map_or_else(|error| (None, Some(error)), |chunks| (Some(Arc::new(chunks)), None));
        let kernel = engine.kernel();
        let ahead = OrderedTasks::new(engine.pool(), WordChunk::squeeze);
        let (so_far, text, lines) = Default::default();
        Self {
            has_ended: chunks.is_none(),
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

    /// Passes over the rest of a word, into `word`.
    pub fn take(&mut self, word: &mut Excerpt) {
        if !self.finish_word(word) {
            (self.has_ended, self.unread) = (true, 0..0);
        }
    }

    /// The line of the text on which the current word is. It may have to count all lines before.
    pub fn line(&mut self) -> Option<u64> {
        self.peek().first()?;
        let chunk = self.chunks.as_ref()?.chunk(&mut self.text);
        // Each run of separators became one line feed.
        let runs_before = memchr::memchr_iter(b'\n', &self.lines[..self.unread.start]).count();
        let is_blank = |at: usize| self.separators.is_blank(chunk.text[at]);
        let mut run_ends = (1..chunk.text.len()).filter(|&at| is_blank(at - 1) && !is_blank(at));
        let start = runs_before.checked_sub(1).map_or(Some(0), |last| run_ends.nth(last))?;
        Some(chunk.position(start).line)
    }

    fn refill(&mut self) {
        let Some(chunks) = self.chunks.clone() else { return };
        // A stream is read only as far as it is needed, since it may be a pipe.
        while self.ahead.is_empty() || !self.ahead.is_full() && chunks.count().is_some_and(|count| self.taken < count) {
            let mut text = std::mem::take(&mut self.text);
            let lines = std::mem::take(&mut self.lines);
            chunks.read(&mut text);
            let Self { kernel, separators, taken: index, .. } = *self;
            self.ahead.push(WordChunk { chunks: Arc::clone(&chunks), kernel, separators, index, text, lines, len: 0 });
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
            self.has_ended = true;
        }
    }
}

impl Lines for Words {
    #[inline]
    fn peek(&mut self) -> &[u8] {
        while self.unread.is_empty() && !self.has_ended {
            self.refill();
        }
        &self.lines[self.unread.clone()]
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.unread.start += len;
    }
}

//! A long gzip member in *segments* of whole blocks, which libdeflate decodes, on several threads.
//!
//! libdeflate is up to twice as fast as a streaming decoder, but takes only whole streams. So each
//! segment is made into one, which ends with a random marker. If that comes out, the segment did
//! end between two blocks. On any doubt the rest of the member is handed back, to be streamed.
//!
//! A segment that is decoded ahead lacks its window. It is decoded twice instead, with two made-up
//! windows. A byte that comes out the same is its own. One that differs was copied, and its two
//! values say from where.
//!
//! No streaming crate that was tried is as fast: zlib-rs takes up to twice as long on digits, and ISA-L needs an
//! assembler. rapidgzip-core decodes one member in parallel too, but it took three times the CPU time of streaming,
//! stays serial on two cores, brings its own threads, and cannot read a pipe.

use std::io::{BufRead, Read};
use std::ops::Range;

use super::blocks::{self, WINDOW};
use crate::engine::input::lookahead::Lookahead;
use crate::engine::math::SplitMix64;
use crate::host::Pool;
use crate::host::threads::{OrderedTasks, Reserved};

/// The search for a segment's end starts after this many bytes, and covers at most as many again.
const SHORTEST: usize = 1 << 20;
/// What is read at a time during that search. It covers a few blocks.
const STEP: usize = SHORTEST / 4;
/// The most text in one segment. Data that expands further is so compressible that streaming it is fast anyway.
const LONGEST_TEXT: usize = 7 << 20;
/// Decoding ahead more than doubles the work, so it is done only with at least this many threads.
const AHEAD_FROM: usize = 4;

struct Segment {
    /// Its `len` bytes. The last is the next segment's first, since they may meet within it.
    bytes: Reserved,
    len: usize,
    first_bit: usize,
    last_bits: usize,
    window: Option<Vec<u8>>,
    /// If the segment was decoded without its window: the true window, once that is known.
    late_window: Option<Box<[u8; WINDOW]>>,
    /// Room for the text twice. The second is used only without a window.
    texts: Reserved,
    /// The place of its own text in those, if all went well.
    decoded: Option<Range<usize>>,
}

impl Segment {
    fn decode(&mut self) {
        self.decoded = match self.window.clone() {
            Some(window) => self.decode_after(&window, 0),
            None => {
                let made_up = |copy: usize| Vec::from_iter((0..WINDOW).map(|at| (at ^ (copy * (1 + at / 256))) as u8));
                self.decode_after(&made_up(0), 0).and_then(|_| self.decode_after(&made_up(1), 1))
            }
        };
    }

    fn decode_after(&mut self, window: &[u8], copy: usize) -> Option<Range<usize>> {
        let mut random = SplitMix64::unpredictable();
        let marker = [random.draw(), random.draw()].map(u64::to_le_bytes).concat();
        let mut stream = blocks::resume(window, &self.bytes[..self.len], self.first_bit);
        blocks::conclude(&mut stream, self.last_bits, &marker);
        let room = &mut self.texts[copy * LONGEST_TEXT..][..LONGEST_TEXT];
        let len = libdeflater::Decompressor::new().deflate_decompress(&stream, room).ok()?;
        // A stored block that was cut in two would give the marker as well, but with its header.
        let text =
            room[..len].strip_suffix(&marker[..]).filter(|_| !room[..len].ends_with(&blocks::stored(&marker)))?;
        Some(window.len()..text.len())
    }

    /// Takes this segment's true `window`, and returns the next segment's. Only this step must be done in order.
    fn link(&mut self, window: &[u8]) -> Option<Vec<u8>> {
        let end = self.decoded.as_ref()?.end;
        if self.window.is_none() {
            self.late_window = Some(window.to_vec().try_into().ok()?);
        }
        let tail = end.saturating_sub(WINDOW)..end;
        self.resolve(tail.clone());
        Some(self.texts[tail].to_vec())
    }

    fn resolve_rest(&mut self) {
        self.resolve(0..self.decoded.as_ref().map_or(0, |text| text.end.saturating_sub(WINDOW)));
    }

    /// Replaces the bytes that were copied from the made-up windows with those of the true window.
    fn resolve(&mut self, range: Range<usize>) {
        let Some(window) = &self.late_window else { return };
        let mut sources = [0; 1 << 16];
        sources[..256].copy_from_slice(&Vec::from_iter(0..=255));
        sources[256..][..WINDOW].copy_from_slice(&window[..]);
        let (text, other) = self.texts.split_at_mut(LONGEST_TEXT);
        for (byte, other) in text[range.clone()].iter_mut().zip(&other[range]) {
            *byte = sources[usize::from(u16::from_le_bytes([*byte, *byte ^ *other]))];
        }
    }
}

pub struct Segments {
    /// Segments are decoded, then linked in order, then resolved.
    ahead: OrderedTasks<Segment>,
    linked: OrderedTasks<Segment>,
    failed: Option<Segment>,
    /// The one that is being read. Its `decoded` is what is left of it.
    current: Option<Segment>,
    /// That of the next segment to be linked.
    window: Vec<u8>,
    /// Where in the source's first byte the next block starts.
    bit: usize,
    /// No further segment can be split off.
    is_stuck: bool,
}

impl Segments {
    pub fn new(pool: &Pool) -> Self {
        let ahead = OrderedTasks::new(pool, Segment::decode);
        let linked = OrderedTasks::new(pool, Segment::resolve_rest);
        Self { ahead, linked, failed: None, current: None, window: Vec::new(), bit: 0, is_stuck: false }
    }

    /// Reads text. After 0, call [`Segments::hand_back`].
    pub fn read(&mut self, source: &mut Lookahead<'_>, buffer: &mut [u8]) -> usize {
        loop {
            if let Some(Segment { decoded: Some(unread), texts, .. }) = &mut self.current
                && let Ok(len @ 1..) = (&texts[unread.clone()]).read(buffer)
            {
                unread.start += len;
                return len;
            }
            if self.advance(source).is_none() {
                return 0;
            }
        }
    }

    /// Moves on to the next segment, if there is one and it can be decoded.
    fn advance(&mut self, source: &mut Lookahead<'_>) -> Option<()> {
        let mut spare = self.current.take();
        // Resolving is about a quarter of the work of decoding.
        while self.linked.len() <= self.ahead.len() / 4 && self.link_next(source, &mut spare).is_some() {}
        self.top_up(source, &mut spare);
        self.current = Some(self.linked.pop()?);
        Some(())
    }

    fn link_next(&mut self, source: &mut Lookahead<'_>, spare: &mut Option<Segment>) -> Option<()> {
        self.top_up(source, spare);
        let mut segment = self.failed.is_none().then(|| self.ahead.pop())??;
        let Some(window) = segment.link(&self.window) else {
            (self.failed, self.is_stuck) = (Some(segment), true);
            return None;
        };
        self.window = window;
        // The next segment's window is now known, so another thread can decode it while this one is read.
        self.ahead.amend_oldest(|segment| segment.window = Some(self.window.clone()));
        self.linked.push(segment);
        Some(())
    }

    fn top_up(&mut self, source: &mut Lookahead<'_>, spare: &mut Option<Segment>) {
        let works_ahead = self.ahead.pool().threads() >= AHEAD_FROM;
        while !self.is_stuck && (self.ahead.is_empty() || works_ahead && !self.ahead.is_full()) {
            let Some(segment) = spare.take().or_else(|| self.new_segment()) else { break };
            self.is_stuck = self.split_off(source, segment).is_none();
        }
    }

    fn new_segment(&self) -> Option<Segment> {
        let copies = if self.ahead.pool().threads() >= AHEAD_FROM { 2 } else { 1 };
        let bytes = self.ahead.pool().reserve(2 * SHORTEST)?;
        let texts = self.ahead.pool().reserve(copies * LONGEST_TEXT)?;
        Some(Segment {
            bytes,
            len: 0,
            first_bit: 0,
            last_bits: 0,
            window: None,
            late_window: None,
            texts,
            decoded: None,
        })
    }

    fn split_off(&mut self, source: &mut Lookahead<'_>, mut segment: Segment) -> Option<()> {
        let searches = (SHORTEST..2 * SHORTEST).step_by(STEP).map_while(|from| {
            let search = |bytes: &[u8]| blocks::find_block(&bytes[from..from + STEP]).map(|bit| 8 * from + bit);
            source.extend_to(from + STEP).then(|| search(source.unread()))
        });
        let end = searches.flatten().next()?;
        segment.len = end / 8 + 1;
        segment.bytes[..segment.len].copy_from_slice(&source.unread()[..segment.len]);
        source.consume(end / 8);
        let first_bit = std::mem::replace(&mut self.bit, end % 8);
        let window = self.ahead.is_empty().then(|| self.window.clone());
        self.ahead.push(Segment { first_bit, last_bits: end % 8, window, late_window: None, ..segment });
        Some(())
    }

    /// Turns `source` into a deflate stream of the blocks whose text has not been read. Returns how many bytes at the
    /// start of that stream's text were read already.
    pub fn hand_back(&mut self, source: &mut Lookahead<'_>) -> usize {
        let mut blocks = Vec::new();
        let mut first_bit = None;
        for segment in self.failed.take().into_iter().chain(self.ahead.cancel()) {
            first_bit.get_or_insert(segment.first_bit);
            blocks.extend_from_slice(&segment.bytes[..segment.len - 1]);
        }
        blocks.extend(source.unread().first().copied().inspect(|_| source.consume(1)));
        source.put_back(blocks::resume(&self.window, &blocks, first_bit.unwrap_or(self.bit)));
        self.window.len()
    }
}

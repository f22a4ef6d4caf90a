//! Writing some of an input's cases again, in the exact layout, on the parallel engine.

use std::ops::Range;
use std::task::Poll;

use super::Game;
use crate::engine::cases::{CaseReader, Scanned, ScannedChunk, SpareNumbers};
use crate::engine::input::Decoding;
use crate::engine::output::with_one_input;
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::{CaseRange, CaseWriter, Cutter, Engine, Error, Input, Kernel, Layout, Stats, TestLimits};

impl Cutter for Game {
    fn cut(
        &self,
        engine: &mut Engine,
        input: Input<'_>,
        wanted: CaseRange,
        writer: &mut dyn CaseWriter,
    ) -> Result<u64, Error> {
        let job = Cutting { layout: self.limits.layout, kernel: engine.kernel(), wanted, spare: Default::default() };
        with_one_input(input, writer, |inputs, destination| engine.run(&job, inputs, Decoding::ALL, destination))
    }

    fn test_limits(&self) -> TestLimits {
        let sums = Vec::from_iter(self.limits.on_n().map(|(_, sum)| ("N".to_owned(), sum)));
        TestLimits { cases: self.limits.max_cases, lines_per_case: Some(self.limits.lines_per_case()), sums }
    }
}

struct Cutting {
    layout: Layout,
    kernel: Kernel,
    wanted: CaseRange,
    spare: SpareNumbers,
}

struct CutBuffers {
    scanned: ScannedChunk,
    /// The new `T`, in the chunk that had the old one.
    count: Option<u64>,
    /// The wanted ones among the chunk's parts of cases.
    parts: Range<usize>,
}

impl Job for Cutting {
    type Buffers = CutBuffers;
    type Scratch = ();
    type State = CaseReader;
    type Outcome = u64;

    fn buffers(&self) -> CutBuffers {
        let scanned = ScannedChunk::new(self.kernel, self.layout, Scanned::Wide, &self.spare);
        CutBuffers { scanned, count: None, parts: 0..0 }
    }

    fn start(&self) -> CaseReader {
        CaseReader::new(self.layout)
    }

    fn scan(&self, buffers: &mut CutBuffers, text: &[u8]) {
        buffers.scanned.scan(text);
    }

    fn join(&self, buffers: &mut CutBuffers, reader: &mut CaseReader, turn: &mut Turn<'_>) -> Result<(), Error> {
        let Turn { chunk, joined, .. } = turn;

        (buffers.count, buffers.parts) = (None, 0..0);
        let before = reader.cursor;
        let read = reader.join(chunk, &mut buffers.scanned);
        let Some(total) = reader.cursor.promised() else { return read };
        let count = self.wanted.len_within(total);
        if count.is_some() {
            // The chunk has a part of each case that ends in it, and perhaps of one more.
            let among_parts = |cases: u64| cases.min(reader.cursor.done() + 1).saturating_sub(before.done()) as usize;
            buffers.parts = among_parts(self.wanted.first - 1)..among_parts(self.wanted.last.unwrap_or(total));
            buffers.count = count.filter(|_| before.promised().is_none());
        }
        joined.is_last = count.is_none() || self.wanted.last.is_some_and(|last| reader.cursor.done() >= last);
        if joined.is_last { Ok(()) } else { read }
    }

    fn finish(&self, buffers: &mut CutBuffers, context: JobContext<'_, ()>) -> Poll<Result<(), Error>> {
        let text = context.answers;
        let numbers = buffers.scanned.numbers();
        buffers.count.into_iter().for_each(|count| text.number(count));
        let cases = &buffers.scanned.cases;
        for (place, part) in cases.parts(numbers).enumerate().skip(buffers.parts.start).take(buffers.parts.len()) {
            // A head's header was in an earlier chunk, even if none of its piles was.
            if let Some(header) = self.layout.header(part.piles).filter(|_| place > 0 || cases.head.is_none()) {
                text.number(header);
            }
            if let Some((&last, piles)) = numbers[part.places.clone()].split_last() {
                piles.iter().for_each(|&pile| text.number_then(pile, b' '));
                text.number_then(last, if part.is_last() { b'\n' } else { b' ' });
            }
        }
        Poll::Ready(Ok(()))
    }

    fn outcome(&self, reader: CaseReader, _: Stats) -> u64 {
        reader.cursor.promised().unwrap_or(0)
    }
}

//! Reading cases by the input rules, in which any whitespace separates numbers.

use std::ops::RangeInclusive;

use super::chunk_cases::CasePart;
use super::cursor::CaseCursor;
use super::layout::Layout;
use super::scanned::{Scanned, ScannedChunk, SpareNumbers};
use crate::engine::Tuning;
use crate::engine::error::{Cause, Error, Fault, Field, MOST_COUNTED};
use crate::engine::input::{Chunk, ChunkBuffer, Chunks, Decoding, Input};
use crate::engine::lanes::Kernel;
use crate::engine::scan::{token, with_width};
use crate::host::Pool;

/// Joins scanned chunks in order, and finds the first fault.
#[derive(Debug)]
pub struct CaseReader {
    pub cursor: CaseCursor,
    /// The first word after the last case, while the words after it are counted.
    surplus: Option<Fault>,
}

impl CaseReader {
    pub fn new(layout: Layout) -> Self {
        Self { cursor: CaseCursor::new(layout), surplus: None }
    }

    /// Divides the next chunk into cases. After a fault, `scanned` holds those before it.
    pub fn join(&mut self, chunk: &mut Chunk<'_>, scanned: &mut ScannedChunk) -> Result<(), Error> {
        let mut start = 0;
        if self.cursor.expects() == Some(Field::CaseCount) {
            // `T` is read separately, because it may be 0 and its value is needed even in a scan of parities. The rest
            // is then scanned again.
            start = self.read_case_count(chunk)?;
            scanned.scan(&chunk.text[start..]);
        }
        let (count, numbers, cases) = scanned.for_joining();
        let taken = with_width!(numbers, |N| self.cursor.take_chunk(count, numbers.values::<N>(), cases));

        let text = &chunk.text[start..];
        let end = cases.end;
        let first_unused = || start + token::words(text).nth(end).map_or(text.len(), |word| word.start);
        taken.map_err(|cause| chunk.fault(first_unused(), self.cursor.case(), cause))?;
        match (self.cursor.expects(), scanned.stop) {
            (None, stop) if end < count || stop.is_some() => self.count_surplus(chunk, first_unused())?,
            (Some(field), Some(stop)) => {
                return Err(chunk.fault(start + stop, self.cursor.case(), Cause::of_word(&text[stop..], field)).into());
            }
            _ => {}
        }
        // An idle pipe may never end, so report the number of surplus words seen so far.
        match self.surplus.take_if(|_| chunk.is_last() || chunk.is_paused()) {
            Some(mut surplus) => {
                if let Cause::Surplus { at_least, .. } = &mut surplus.cause {
                    *at_least = chunk.is_paused();
                }
                Err(surplus.into())
            }
            None => self.cursor.check_ending(chunk),
        }
    }

    /// Reads `T`, if the chunk has a word. Returns the place after it.
    fn read_case_count(&mut self, chunk: &Chunk<'_>) -> Result<usize, Fault> {
        let Some(word) = token::next_word(chunk.text, 0) else { return Ok(0) };
        token::parse(&chunk.text[word.clone()])
            .map_err(|_| Cause::of_word(&chunk.text[word.start..], Field::CaseCount))
            .and_then(|cases| self.cursor.take(cases))
            .map_err(|cause| chunk.fault(word.start, None, cause))?;
        Ok(word.end)
    }

    /// Counts the words of `chunk` from `at` on, which come after the last case.
    fn count_surplus(&mut self, chunk: &Chunk<'_>, at: usize) -> Result<(), Fault> {
        let text = &chunk.text[at..];
        for word in token::words(text) {
            let fault = self.surplus.get_or_insert_with(|| {
                let first = token::quote(&text[word.clone()]);
                let cause = Cause::Surplus { cases: self.cursor.done(), words: 0, at_least: false, first };
                chunk.fault(at + word.start, None, cause)
            });
            if let Cause::Surplus { words, at_least, .. } = &mut fault.cause {
                *words += 1;
                *at_least = *words == MOST_COUNTED;
                if *at_least || word.len() > token::LONGEST_WORD {
                    return Err(fault.clone());
                }
            }
        }
        Ok(())
    }
}

/// Calls `each` with the case number, the part and its piles, for each part of the `wanted` cases. Cases are counted
/// from 1. One thread reads, and it stops after the last wanted case, so a later fault goes unnoticed. Returns `T`.
pub fn read_cases(
    input: Input<'_>,
    layout: Layout,
    wanted: RangeInclusive<u64>,
    mut each: impl FnMut(u64, &CasePart, &[u64]),
) -> Result<u64, Error> {
    let chunks = Chunks::new(input, Decoding::ALL, Tuning::default().chunk, &Pool::alone())?;
    let mut buffer = ChunkBuffer::default();
    let mut reader = CaseReader::new(layout);
    let mut scanned = ScannedChunk::new(Kernel::best(), layout, Scanned::Wide, &SpareNumbers::default());
    let mut outcome = Ok(());
    while outcome.is_ok()
        && reader.cursor.done() < *wanted.end()
        && let Some(mut chunk) = chunks.next(&mut buffer)
    {
        let first = reader.cursor.done() + 1;
        scanned.scan(chunk.text);
        outcome = reader.join(&mut chunk, &mut scanned);
        chunk.release();
        if reader.cursor.done() + 1 >= *wanted.start() {
            let parts = scanned.cases.parts(scanned.numbers()).zip(first..=*wanted.end());
            for (part, case) in parts.filter(|(_, case)| case >= wanted.start()) {
                each(case, &part, &scanned.numbers()[part.places.clone()]);
            }
        }
    }
    chunks.verify(if reader.cursor.done() >= *wanted.end() { Ok(()) } else { outcome })?;
    Ok(reader.cursor.promised().unwrap_or(0))
}

//! Reading an input's cases on one thread, for callers that need the piles themselves.

use std::ops::RangeInclusive;

use super::chunk_cases::CasePart;
use super::layout::Layout;
use super::reader::CaseReader;
use super::scanned::ScannedChunk;
use super::spare::SpareNumbers;
use crate::engine::Tuning;
use crate::engine::error::Error;
use crate::engine::input::{ChunkBuffer, Chunks, Decoding, Input};
use crate::engine::scan::Kernel;
use crate::host::Pool;

/// Calls `each` with the case number, the part and its piles, for each part of the `wanted` cases. Cases are counted
/// from 1. Reading stops after the last wanted case, so a later fault goes unnoticed. Returns `T`.
pub fn read_cases(
    input: Input<'_>,
    layout: Layout,
    wanted: RangeInclusive<u64>,
    mut each: impl FnMut(u64, &CasePart, &[u64]),
) -> Result<u64, Error> {
    let chunks = Chunks::new(input, Decoding::ALL, Tuning::default().chunk, &Pool::alone())?;
    let mut buffer = ChunkBuffer::default();
    let mut reader = CaseReader::new(layout);
    let mut scanned = ScannedChunk::new(Kernel::best(), layout, false, &SpareNumbers::default());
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

//! Streams of bytes, before any decoding.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::engine::scan::token::LONGEST_WORD;
use crate::host::Inspected;

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// Counts the bytes that pass, before any decompression.
pub fn counting(reader: impl Read, count: Arc<AtomicU64>) -> impl Read {
    Inspected(reader, move |bytes: &[u8]| {
        count.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(())
    })
}

/// How far past a chunk's nominal end to look for a separator. A longer word is an error wherever it is cut.
pub(super) const REACH: usize = LONGEST_WORD + 8;

/// Returns room for `len` bytes in `buffer`, with space for one word before it. The room is page-aligned, because some
/// processors copy to aligned memory several times faster.
pub(super) fn aligned_room(buffer: &mut Vec<u8>, len: usize) -> Range<usize> {
    if buffer.len() < REACH + PAGE + len {
        *buffer = vec![0; REACH + PAGE + len];
    }
    let start = REACH + buffer[REACH..].as_ptr().addr().wrapping_neg() % PAGE;
    start..start + len
}

pub const PAGE: usize = 4096;

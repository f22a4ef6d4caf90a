//! Which blocks a run moves, and in what order.

use std::ops::Range;

use super::method::Transfer;
use crate::engine::SplitMix64;
use crate::host::disk::{BlockRequest, Pattern};
use crate::script::shapes::Permutation;

/// Direct I/O needs whole sectors, and no common disk's are larger.
pub const SECTOR: usize = 4096;

#[derive(Debug, Clone)]
pub struct Requests {
    /// The part of the file that is cut into blocks.
    pub extent: Range<u64>,
    /// The places of the remaining requests, among those of the whole run.
    places: Range<u64>,
    /// For random access: the block that the request at each place is for.
    order: Option<Permutation>,
    block: usize,
    /// The last request is rounded up to a multiple of this.
    alignment: usize,
}

impl Requests {
    /// Requests for `bytes` within `span`. Each run gets other blocks, so that a cache is little help from one run to
    /// the next. For random access, `bytes` must be whole blocks.
    pub fn new(transfer: Transfer, span: Range<u64>, bytes: u64, random: &mut SplitMix64) -> Self {
        let block = transfer.block as u64;
        let len = span.end - span.start;
        let (extent, order) = match transfer.pattern {
            Pattern::Random => (span, Some(Permutation::new(len / block, random))),
            Pattern::Sequential if transfer.method.reads_the_file() => {
                // Starting on a MiB or a multiple of it keeps the kernel's large pages whole, as from the file's start.
                let step = (1u64 << 20).next_multiple_of(block);
                let start = span.start + step * (random.up_to((len - bytes) / step + 1) - 1);
                (start..start + bytes, None)
            }
            Pattern::Sequential => (0..bytes, None),
        };
        let alignment = if transfer.method.is_direct() { SECTOR } else { 1 };
        Self { extent, places: 0..bytes.div_ceil(block), order, block: transfer.block, alignment }
    }

    /// Shares the requests out among `threads`.
    pub fn split(&self, threads: usize) -> impl Iterator<Item = Self> {
        let threads = threads as u64;
        let start = move |thread: u64| (self.places.end * thread).div_ceil(threads);
        (0..threads).map(move |thread| Self { places: start(thread)..start(thread + 1), ..self.clone() })
    }

    pub fn count_left(&self) -> u64 {
        self.places.end - self.places.start
    }

    /// The bytes that the remaining requests cover, if they are sequential.
    pub fn in_order(&self) -> Option<Range<u64>> {
        let offset = |place: u64| (self.extent.start + place * self.block as u64).min(self.extent.end);
        self.order.is_none().then(|| offset(self.places.start)..offset(self.places.end))
    }
}

impl Iterator for Requests {
    type Item = BlockRequest;

    fn next(&mut self) -> Option<BlockRequest> {
        let place = self.places.next()?;
        let offset = self.extent.start + self.order.map_or(place, |order| order.at(place)) * self.block as u64;
        let needed = (self.extent.end - offset).min(self.block as u64) as usize;
        let len = if needed < self.block { needed.next_multiple_of(self.alignment).min(self.block) } else { needed };
        Some(BlockRequest { offset, len, needed })
    }
}

//! One worker's chunk, as numbers and as cases.

use std::sync::Arc;

use super::{ChunkCases, Layout};
use crate::engine::scan::{Bits, Kernel, Numbers, scan_parities, scan_values};

/// A chunk's values, or only their parities, in buffers that are reused.
pub struct ScannedChunk {
    kernel: Kernel,
    parities_only: bool,
    /// The first is the current one. The others are lent to open cases, or free again.
    buffers: Vec<Arc<Numbers>>,
    odd: Bits,
    /// The place in the text of the word that stopped the scan.
    pub(super) stop: Option<usize>,
    /// Empty until a [`CaseReader`](super::CaseReader) has joined the chunk.
    pub cases: ChunkCases,
}

impl ScannedChunk {
    pub fn new(kernel: Kernel, layout: Layout, parities_only: bool) -> Self {
        let (buffers, cases) = (vec![Arc::default()], ChunkCases::new(layout));
        Self { kernel, parities_only, buffers, odd: Bits::default(), stop: None, cases }
    }

    pub fn scan(&mut self, text: &[u8]) {
        self.stop = if self.parities_only {
            scan_parities(self.kernel, text, &mut self.odd)
        } else {
            let free = self.buffers.iter_mut().position(|buffer| Arc::get_mut(buffer).is_some()).unwrap_or_else(|| {
                self.buffers.push(Arc::default());
                self.buffers.len() - 1
            });
            self.buffers.swap(0, free);
            scan_values(self.kernel, text, 1, Arc::get_mut(&mut self.buffers[0]).expect("it is free"))
        };
        self.cases.prepare(&self.buffers[0]);
    }

    /// The values. There are none if only parities are scanned.
    pub fn numbers(&self) -> &Arc<Numbers> {
        &self.buffers[0]
    }

    /// Which numbers are odd, if that is all that is scanned.
    pub fn parities(&self) -> Option<&Bits> {
        self.parities_only.then_some(&self.odd)
    }

    /// How many numbers there are, their values, and the place for their cases.
    pub(super) fn for_joining(&mut self) -> (usize, &[u64], &mut ChunkCases) {
        (self.parities().map_or(self.buffers[0].len(), Bits::count), &self.buffers[0], &mut self.cases)
    }
}

//! One chunk, as numbers and as cases.

use std::sync::{Arc, Mutex};

use super::{ChunkCases, Layout};
use crate::engine::scan::{Bits, Kernel, Numbers, scan_parities, scan_values};
use crate::host::sync::lock;

/// Buffers that were lent to cases which span chunks. Each is used again once its case is answered.
#[derive(Clone, Default)]
pub struct LentNumbers(Arc<Mutex<Vec<Arc<Numbers>>>>);

impl LentNumbers {
    /// Makes `numbers` a buffer that nobody else reads.
    fn make_free<'a>(&self, numbers: &'a mut Arc<Numbers>) -> &'a mut Numbers {
        if Arc::get_mut(numbers).is_none() {
            let mut lent = lock(&self.0);
            let free = lent.iter().rposition(|buffer| Arc::strong_count(buffer) == 1).map(|at| lent.remove(at));
            lent.push(std::mem::replace(numbers, free.unwrap_or_default()));
        }
        Arc::get_mut(numbers).expect("it is free")
    }
}

/// A chunk's values, or only their parities, in buffers that are reused.
pub struct ScannedChunk {
    kernel: Kernel,
    parities_only: bool,
    numbers: Arc<Numbers>,
    lent: LentNumbers,
    odd: Bits,
    /// The place in the text of the word that stopped the scan.
    pub(super) stop: Option<usize>,
    /// Empty until a [`CaseReader`](super::CaseReader) has joined the chunk.
    pub cases: ChunkCases,
}

impl ScannedChunk {
    pub fn new(kernel: Kernel, layout: Layout, parities_only: bool, lent: LentNumbers) -> Self {
        let (numbers, cases) = (Arc::default(), ChunkCases::new(layout));
        Self { kernel, parities_only, numbers, lent, odd: Bits::default(), stop: None, cases }
    }

    pub fn scan(&mut self, text: &[u8]) {
        self.stop = if self.parities_only {
            scan_parities(self.kernel, text, &mut self.odd)
        } else {
            scan_values(self.kernel, text, 1, self.lent.make_free(&mut self.numbers))
        };
        self.cases.prepare(&self.numbers);
    }

    /// The values. There are none if only parities are scanned.
    pub fn numbers(&self) -> &Arc<Numbers> {
        &self.numbers
    }

    /// Which numbers are odd, if that is all that is scanned.
    pub fn parities(&self) -> Option<&Bits> {
        self.parities_only.then_some(&self.odd)
    }

    /// How many numbers there are, their values, and the place for their cases.
    pub(super) fn for_joining(&mut self) -> (usize, &[u64], &mut ChunkCases) {
        (self.parities().map_or(self.numbers.len(), Bits::count), &self.numbers, &mut self.cases)
    }
}

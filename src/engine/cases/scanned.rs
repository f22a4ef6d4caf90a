//! One chunk, as numbers and as cases.

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use super::chunk_cases::ChunkCases;
use super::layout::Layout;
use crate::engine::lanes::{Kernel, Number};
use crate::engine::scan::{Bits, Numbers, scan_narrowest, scan_parities, scan_values, with_width};
use crate::host::lock;

/// What is scanned of each number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scanned {
    Parities,
    /// The values, as `u64`.
    Wide,
    /// The values, as `u32` in a chunk where all are small.
    Narrowest,
}

/// A chunk's values, or only their parities, in buffers that are reused.
pub struct ScannedChunk {
    kernel: Kernel,
    scanned: Scanned,
    /// A case that spans chunks may hold on to them after this chunk is finished.
    numbers: Arc<PooledNumbers>,
    odd: Bits,
    /// The place in the text of the word that stopped the scan.
    pub(super) stop: Option<usize>,
    /// Empty until a [`CaseReader`](super::CaseReader) has joined the chunk.
    pub cases: ChunkCases,
}

impl ScannedChunk {
    pub fn new(kernel: Kernel, layout: Layout, scanned: Scanned, spare: &SpareNumbers) -> Self {
        let numbers = Arc::new(spare.take());
        let cases = ChunkCases::new(layout);
        Self { kernel, scanned, numbers, odd: Bits::default(), stop: None, cases }
    }

    pub fn scan(&mut self, text: &[u8]) {
        self.stop = match self.scanned {
            Scanned::Parities => scan_parities(self.kernel, text, &mut self.odd),
            Scanned::Wide => scan_values(self.kernel, text, 1, PooledNumbers::make_free(&mut self.numbers)),
            Scanned::Narrowest => scan_narrowest(self.kernel, text, 1, PooledNumbers::make_free(&mut self.numbers)),
        };
        with_width!(self.numbers, |N| self.cases.prepare(self.numbers.values::<N>()));
    }

    /// The values. There are none if only parities are scanned.
    pub fn numbers(&self) -> &Arc<PooledNumbers> {
        &self.numbers
    }

    /// Which numbers are odd, if that is all that is scanned.
    pub fn parities(&self) -> Option<&Bits> {
        (self.scanned == Scanned::Parities).then_some(&self.odd)
    }

    /// Returns the count of numbers, their values, and the `ChunkCases` that the join fills in.
    pub(super) fn for_joining(&mut self) -> (usize, &Numbers, &mut ChunkCases) {
        (self.parities().map_or(self.numbers.len(), Bits::count), &self.numbers, &mut self.cases)
    }
}

/// This many of a thread's spare buffers go to no other thread.
const KEPT_FOR_A_THREAD: usize = 2;

/// Buffers of numbers, each of which comes back here when its last reader is done.
#[derive(Clone, Default)]
pub struct SpareNumbers(Arc<Mutex<Vec<(ThreadId, Numbers)>>>);

impl SpareNumbers {
    /// Prefers the buffer that this thread used last. Writing to one that another core's cache holds can take longer
    /// than the scan.
    pub fn take(&self) -> PooledNumbers {
        let this = thread::current().id();
        let mut spare = lock(&self.0);
        let own = spare.iter().rposition(|spare| spare.0 == this);
        let surplus = || {
            let has_too_many = |thread| spare.iter().filter(|spare| spare.0 == thread).count() > KEPT_FOR_A_THREAD;
            spare.iter().position(|spare| has_too_many(spare.0))
        };
        let numbers = own.or_else(surplus).map(|place| spare.remove(place).1);
        PooledNumbers { numbers: numbers.unwrap_or_default(), holder: this.into(), home: self.clone() }
    }
}

pub struct PooledNumbers {
    numbers: Numbers,
    /// The thread whose cache holds most of them.
    holder: Mutex<ThreadId>,
    home: SpareNumbers,
}

impl PooledNumbers {
    /// The numbers in `range`, for a thread that is about to read them.
    pub fn read<N: Number>(&self, range: Range<usize>) -> &[N] {
        if 2 * range.len() > self.len() {
            *lock(&self.holder) = thread::current().id();
        }
        &self.values()[range]
    }

    /// Makes `shared` ready to be refilled. If it has another reader, or is in another core's cache, a spare buffer
    /// takes its place.
    pub fn make_free(shared: &mut Arc<Self>) -> &mut Numbers {
        if Arc::get_mut(shared).is_none() || *lock(&shared.holder) != thread::current().id() {
            *shared = Arc::new(shared.home.take());
        }
        &mut Arc::get_mut(shared).expect("it is free").numbers
    }
}

impl Deref for PooledNumbers {
    type Target = Numbers;

    #[inline]
    fn deref(&self) -> &Numbers {
        &self.numbers
    }
}

impl Drop for PooledNumbers {
    fn drop(&mut self) {
        lock(&self.home.0).push((*lock(&self.holder), std::mem::take(&mut self.numbers)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_gets_its_own_buffers_back_and_only_the_surplus_of_others() {
        let spare = SpareNumbers::default();
        let filled = |text: &str| {
            let mut buffer = spare.take();
            scan_values(Kernel::best(), text.as_bytes(), 1, &mut buffer.numbers);
            buffer
        };
        let own = filled("7");
        thread::scope(|scope| scope.spawn(|| drop(["1", "2", "3"].map(filled))).join().unwrap());
        drop(own);
        let taken = [(); 3].map(|()| spare.take());
        assert_eq!(taken.each_ref().map(|buffer| buffer.to_vec()), [vec![7], vec![1], vec![]]);
    }
}

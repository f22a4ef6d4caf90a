//! Choosing how to find the keys of a stride of cases, from their lengths and a sample. A bad choice only costs time.

use super::counters::Counters;
use super::key::MOST_OTHERS;
use super::{planes, window};
use crate::engine::Batch;

/// Up to this many piles on average, a loop for each case takes longer than comparing all pairs, whatever the piles.
const ALWAYS_COMPARED: usize = 11;
/// Up to this many it still does, unless the sizes are few or some cases are too long to compare.
const COMPARED: usize = 25;
/// Up to this many, hashing in one pass is quicker than the general way.
const HASHED: usize = 64;
/// The general way is slow on repeats, so with many of those it holds for longer cases.
const HASHED_WITH_REPEATS: usize = 500;
/// Beyond this, the general way counts close piles more quickly.
const COUNTED_IN_WINDOW: usize = 400;

/// The sample is the longest of this many cases.
const SAMPLED_CASES: usize = 4;
/// A shorter sample may have few sizes by chance.
const LEAST_SAMPLE: usize = 12;
pub const FEW_SIZES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Comparing all pairs, in planes of bytes.
    Planes,
    /// A loop for each case.
    Loop(CaseLoop),
    /// No keys: each case is solved as a long one is.
    General,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseLoop {
    /// Comparing with each of this many sizes.
    Few(usize),
    Window,
    Hashed,
}

impl Method {
    /// `longest` is the most piles in any case of `batch`.
    pub fn for_stride(batch: Batch<'_>, longest: usize, counters: &mut Counters) -> Self {
        let average = batch.numbers().len() / batch.headers.len() - 1;
        if average <= ALWAYS_COMPARED {
            return Self::Planes;
        }
        let cases = batch.headers.iter().take(SAMPLED_CASES).map(|&header| batch.piles(header));
        let sample = cases.max_by_key(|piles| piles.len()).unwrap_or_default();
        if sample.len() > MOST_OTHERS {
            return Self::General;
        }
        let start = &sample[..sample.len().min(2 * LEAST_SAMPLE)];
        let firsts = (0..start.len()).filter(|&place| !start[..place].contains(&start[place]));
        let sizes = firsts.take(FEW_SIZES + 1).count();
        if sizes <= FEW_SIZES && sample.len() >= LEAST_SAMPLE {
            Self::Loop(CaseLoop::Few(sizes))
        } else if average <= COMPARED && longest <= planes::MOST {
            Self::Planes
        } else if window::key(sample).is_some() {
            if average <= COUNTED_IN_WINDOW { Self::Loop(CaseLoop::Window) } else { Self::General }
        } else if average <= HASHED || average <= HASHED_WITH_REPEATS && 3 * counters.sizes(sample) < 2 * sample.len() {
            Self::Loop(CaseLoop::Hashed)
        } else {
            Self::General
        }
    }
}

//! Choosing how to find the keys of a stride of cases, from their lengths and a sample. A bad choice only costs time.
//!
//! Each limit is the most piles that the cases may have on average. It lies roughly where two methods take
//! the same time on Zen 5.

use super::counters::Counters;
use super::key::MOST_OTHERS;
use super::planes;
use super::window::Window;
use crate::engine::Batch;
use crate::engine::lanes::Number;

/// The limit for comparing all pairs whatever the piles are, since a loop for each case would take longer.
const ALWAYS_COMPARED: usize = 11;
/// The same, unless the sizes are few or some cases are too long to compare.
const COMPARED: usize = 26;
const COUNTED_IN_WINDOW: usize = 400;
/// Beyond this only few sizes have a method of their own, so no larger sample is taken.
const LONG: usize = 500;
/// The limit for hashing, from each percentage of piles on that repeat another. The general way is slowest where many
/// sizes each repeat a few times.
const HASHED: [(usize, usize); 5] = [(0, 130), (5, 80), (MANY_REPEATS, 64), (33, LONG), (85, 250)];
/// From this percentage on, a branch on whether a size is new is mispredicted too often.
const MANY_REPEATS: usize = 10;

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
    Window(Window),
    Hashed {
        has_many_repeats: bool,
    },
}

impl Method {
    /// `longest` is the most piles in any case of `batch`.
    pub fn for_stride<N: Number>(batch: Batch<'_, N>, longest: usize, counters: &mut Counters) -> Self {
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
        let (case_loop, limit) = if sizes <= FEW_SIZES && sample.len() >= LEAST_SAMPLE {
            (CaseLoop::Few(sizes), MOST_OTHERS)
        } else if average <= COMPARED && longest <= planes::MOST {
            return Self::Planes;
        } else if average > LONG {
            return Self::General;
        } else if let Some(window) = Window::for_cases_like(sample) {
            (CaseLoop::Window(window), COUNTED_IN_WINDOW)
        } else {
            let repeats = 100 * (sample.len() - counters.sizes(sample)) / sample.len().max(1);
            let (_, limit) = HASHED[HASHED.partition_point(|&(from, _)| from <= repeats) - 1];
            (CaseLoop::Hashed { has_many_repeats: repeats >= MANY_REPEATS }, limit)
        };
        if average <= limit { Self::Loop(case_loop) } else { Self::General }
    }
}

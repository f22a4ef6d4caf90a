//! Taking the ones out of many cases at once, with no branch between the cases.
//!
//! Only the number of ones matters. Where they are common, the other piles make a much shorter case:
//!
//! ```text
//! numbers    5  1  7  1  1  9  3  1  1  1
//! shortened  2  7  9  0
//! ones       3        3
//! ```

use super::planes::MOST;
use crate::engine::Batch;
use crate::engine::lanes::{Number, NumberLanes};
use crate::engine::tally::{GROUP, keep_chosen};
use crate::host::memory::Buffer;

/// If more numbers than this are left of a case on average, the general way is as quick.
const MOST_AVERAGE_LEFT: usize = 200;
/// How many numbers are sampled, and how many of those may be other than 1.
const SAMPLE: usize = 4 * GROUP;
const MOST_OTHERS: usize = 68;
/// Cases with fewer numbers on average are quick to compare as they are, so even fewer may be other than 1.
const SHORT: usize = 16;
const MOST_OTHERS_IF_SHORT: usize = 40;
/// Cases with this many numbers on average are hashed one by one. A few ones already make that slow, since each must wait
/// for the count of the one before.
const HASHED: usize = 28;
const MOST_OTHERS_IF_HASHED: usize = 116;
/// As in a chunk, loops may read this far past the last number.
const PADDING: usize = 64;

#[derive(Debug, Default)]
pub struct WithoutOnes {
    numbers: Buffer<u64>,
    headers: Buffer<u32>,
    ones: Buffer<u32>,
    /// For each group of numbers, the mask of those that are an `N`. It is then replaced by the mask of those that
    /// are kept, and above its bits by how many numbers were kept before them.
    groups: Buffer<u64>,
}

/// How many of a sample of numbers are other than 1. An `N` counts too.
#[derive(Debug, Clone, Copy)]
pub struct OthersInSample(usize);

impl OthersInSample {
    #[inline(always)]
    pub fn of<N: Number, L: NumberLanes>(lanes: L, batch: Batch<'_, N>) -> Self {
        let step = batch.numbers().len() / (SAMPLE / GROUP);
        let mut others = 0;
        for group in 0..SAMPLE / GROUP {
            others += lanes.equal_to(batch.start(batch.headers[0] + (group * step) as u32), N::from(1)).count_zeros();
        }
        Self(others as usize)
    }

    /// Whether the piles other than 1 seem to be at most a seventh of all, and at most 1.5 for each case.
    #[inline(always)]
    pub fn are_rare<N: Number>(self, batch: Batch<'_, N>) -> bool {
        let cases = batch.headers.len();
        let piles = batch.numbers().len() - cases;
        let others = (self.0 * (piles + cases) / SAMPLE).saturating_sub(cases);
        others <= (piles / 7).min(3 * cases / 2)
    }
}

impl WithoutOnes {
    /// Whether `batch` seems to have so many ones that its cases are short without them.
    #[inline(always)]
    pub fn pays_for<N: Number>(batch: Batch<'_, N>, OthersInSample(others): OthersInSample) -> bool {
        let average = batch.numbers().len() / batch.headers.len();
        // Cases that are all ones are quicker to count where they are.
        let is_all_ones =
            || batch.headers.iter().take(2).flat_map(|&header| batch.piles(header)).all(|pile| pile.wide() == 1);
        let most_others = match average {
            ..SHORT => MOST_OTHERS_IF_SHORT,
            // Among small piles, other sizes tend to be as common as the ones.
            HASHED.. if !N::IS_NARROW => MOST_OTHERS_IF_HASHED,
            _ => MOST_OTHERS,
        };
        others <= most_others && average * others <= MOST_AVERAGE_LEFT * SAMPLE && !(average > MOST && is_all_ones())
    }

    /// Returns the cases of `batch` without their ones, and how many ones each had. A case may be left empty.
    #[inline(never)]
    pub fn of<N: Number, L: NumberLanes>(&mut self, lanes: L, batch: Batch<'_, N>) -> (Batch<'_>, &[u32]) {
        let first = batch.headers[0] as usize;
        let len = batch.numbers().len();
        let groups = self.groups.room(len / GROUP + 1);
        groups.fill(0);
        for &header in batch.headers {
            let place = header as usize - first;
            groups[place / GROUP] |= 1 << (place % GROUP);
        }
        let numbers = self.numbers.room(len + PADDING);
        let headers = self.headers.room(batch.headers.len());
        let ones = self.ones.room(batch.headers.len());
        lanes.enable(
            #[inline(always)]
            || {
                let all = &batch.numbers[first..].as_chunks().0[..groups.len()];
                let mut unseen = groups.iter_mut();
                keep_chosen(
                    lanes,
                    all,
                    numbers,
                    #[inline(always)]
                    |numbers, kept| {
                        let group = unseen.next().expect("each group has one");
                        let mask = !lanes.equal_to(numbers, N::from(1)) | *group as u32;
                        *group = (kept as u64) << GROUP | u64::from(mask);
                        mask
                    },
                );
                let moved = |place: usize| {
                    let group = groups[place / GROUP];
                    (group >> GROUP) as u32 + (group % (1 << (place % GROUP))).count_ones()
                };
                let mut end = moved(len);
                for ((&old, new), ones) in batch.headers.iter().zip(&mut *headers).zip(&mut *ones).rev() {
                    *new = moved(old as usize - first);
                    let others = end - *new - 1;
                    *ones = std::mem::replace(&mut numbers[*new as usize], others.into()) as u32 - others;
                    end = *new;
                }
            },
        );
        (Batch { numbers, headers }, ones)
    }
}

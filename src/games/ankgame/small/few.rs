//! Finding the key of a short case that has only a few sizes, by comparing all its piles with each size in vectors.

use std::array::from_fn;
use std::hint::select_unpredictable;

use super::key::{Key, SIZE_WEIGHTS, key_of};
use crate::engine::Batch;
use crate::engine::lanes::{NumberLanes, keep_loop_scalar};

/// From place `3 - n` on: a mask for the first `n` lanes.
static FIRST_LANES: [u64; 7] = [!0, !0, !0, 0, 0, 0, 0];

/// The key of the case at `header`, which may have up to [`MOST_OTHERS`](super::key::MOST_OTHERS) piles. `None` if they
/// have over `SIZES` sizes, or one that is not among the first 32.
#[inline(always)]
pub fn key<const SIZES: usize, L: NumberLanes>(lanes: L, batch: Batch<'_>, header: u32) -> Option<Key> {
    let len = batch.piles(header).len();
    // The sample may reach past the case's end. A size from there counts no piles, and nor does 0, which stands for none.
    let sample: &[u64; 32] = batch.start(header + 1);
    let mut sizes = [0; SIZES];
    let mut unseen = u32::MAX;
    for size in &mut sizes {
        *size = select_unpredictable(unseen == 0, 0, sample[unseen.trailing_zeros() as usize % sample.len()]);
        unseen &= !lanes.equal_to(sample, *size);
    }

    let mut counts = [[0; 4]; SIZES];
    let mut count = |four: [u64; 4], in_case: [u64; 4]| {
        for (counts, &size) in counts.iter_mut().zip(&sizes) {
            *counts = from_fn(|lane| counts[lane] + (u64::from(four[lane] == size) & in_case[lane]));
        }
    };
    let fours = &batch.numbers[header as usize + 1..].as_chunks().0[..=len / 4];
    for &four in &fours[..len / 4] {
        keep_loop_scalar();
        count(four, [u64::MAX; 4]);
    }
    count(fours[len / 4], from_fn(|lane| FIRST_LANES[3 - len % 4 + lane]));

    let mut counted = 0;
    let mut ones = 0;
    let mut weights = 0;
    for (counts, size) in counts.iter().zip(sizes) {
        let count = counts.iter().sum::<u64>() as usize;
        counted += count;
        ones += if size == 1 { count } else { 0 };
        weights += SIZE_WEIGHTS[count];
    }
    (counted == len).then(|| key_of(len, ones, weights))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::lanes::{Kernel, with_number_lanes};

    /// The lanes past a case's end must not make up for piles that were not counted.
    #[test]
    fn a_size_that_comes_late_gives_no_key() {
        for (early, late) in (32..36).flat_map(|early| (0..5).map(move |late| (early, late))) {
            let numbers = [vec![(early + late) as u64], vec![7; early], vec![9; late], vec![0; 64]].concat();
            let batch = Batch { numbers: &numbers, headers: &[0] };
            for kernel in Kernel::available() {
                let expected = (late == 0).then(|| key_of(early, 0, SIZE_WEIGHTS[early]));
                assert_eq!(with_number_lanes!(kernel, |lanes| key::<2, _>(lanes, batch, 0)), expected);
            }
        }
    }
}

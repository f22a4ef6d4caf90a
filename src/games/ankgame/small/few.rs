//! Finding the key of a short case that has only a few sizes, by comparing all its piles with each size in vectors.

use std::array::from_fn;
use std::hint::select_unpredictable;

use super::key::{Key, SIZE_WEIGHTS, key_of};
use crate::engine::Batch;
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar};

/// Two vectors are counted at a time, since adding to one must wait for the previous sum.
const LANES: usize = 8;
/// From place `LANES - n` on: a 1 in each of the first `n` lanes.
static FIRST_LANES: [[u32; LANES]; 2] = [[1; LANES], [0; LANES]];

/// The key of the case at `header`, which may have up to [`MOST_OTHERS`](super::key::MOST_OTHERS) piles. `None` if they
/// have over `SIZES` sizes, or one that is not among the first 32.
#[inline(always)]
pub fn key<const SIZES: usize, N: Number, L: NumberLanes>(lanes: L, batch: Batch<'_, N>, header: u32) -> Option<Key> {
    let len = batch.piles(header).len();
    // The sample may reach past the case's end. A size from there counts no piles, and nor does 0, which stands for none.
    let sample: &[N; 32] = batch.start(header + 1);
    let mut sizes = [N::from(0); SIZES];
    let mut unseen = u32::MAX;
    for size in &mut sizes {
        *size = select_unpredictable(unseen == 0, N::from(0), sample[unseen.trailing_zeros() as usize % sample.len()]);
        unseen &= !lanes.equal_to(sample, *size);
    }

    let mut counts = [[N::from(0); LANES]; SIZES];
    let mut count = |piles: [N; LANES], in_case: [N; LANES]| {
        for (counts, &size) in counts.iter_mut().zip(&sizes) {
            *counts = from_fn(|lane| counts[lane] + (N::from((piles[lane] == size).into()) & in_case[lane]));
        }
    };
    let groups = &batch.numbers[header as usize + 1..].as_chunks().0[..=len / LANES];
    for &piles in &groups[..len / LANES] {
        keep_loop_scalar();
        count(piles, [N::from(1); LANES]);
    }
    count(groups[len / LANES], from_fn(|lane| FIRST_LANES.as_flattened()[LANES - len % LANES + lane].into()));

    let mut counted = 0;
    let mut ones = 0;
    let mut weights = 0;
    for (counts, size) in counts.iter().zip(sizes) {
        let count = counts.iter().fold(N::from(0), |sum, &count| sum + count).wide() as usize;
        counted += count;
        ones += if size.wide() == 1 { count } else { 0 };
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
        for (early, late) in (32..40).flat_map(|early| (0..9).map(move |late| (early, late))) {
            let numbers = [vec![(early + late) as u64], vec![7; early], vec![9; late], vec![0; 64]].concat();
            let batch = Batch { numbers: &numbers, headers: &[0] };
            for kernel in Kernel::available() {
                let expected = (late == 0).then(|| key_of(early, 0, SIZE_WEIGHTS[early]));
                assert_eq!(with_number_lanes!(kernel, |lanes| key::<2, u64, _>(lanes, batch, 0)), expected);
            }
        }
    }
}

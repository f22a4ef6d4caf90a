//! The general way to answer a case: count its equal piles, and apply the formula.

use super::formula::Formula;
use crate::engine::lanes::{Number, NumberLanes};
use crate::engine::tally::Tally;

/// The answer to one case, which has this many `ones` beside the piles of `pieces`.
#[inline(never)]
pub fn count<N: Number, L: NumberLanes>(
    lanes: L,
    pieces: &[&[N]],
    ones: u32,
    tally: &mut Tally,
    formula: Formula<'_>,
) -> u32 {
    lanes.enable(
        #[inline(always)]
        || {
            let piles = ones as usize + pieces.iter().map(|piece| piece.len()).sum::<usize>();
            let repeats = tally.count(lanes, pieces);
            formula.answer(piles, (ones + repeats.ones) as usize, formula.symmetry(repeats.pairs, repeats.counts()))
        },
    )
}

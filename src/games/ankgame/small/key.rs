//! One word that holds all that a short case's answer follows from.
//!
//! That is the number of ones, the number of other piles, and [`Formula::symmetry`]. A pile's *rank* is the number of
//! equal piles before it in its case, and the symmetry is the product of 1 / (1 + rank) over the other piles. The key has
//! its logarithm, so each pile only adds to the key.

use crate::engine::math::logarithms::{self, LOGARITHMS, PERIOD, antilogarithm};
use crate::games::ankgame::formula::Formula;

/// From the lowest digit on: the other piles, the logarithm, and the ones. It is never 0.
pub type Key = u64;

/// Stands in for the key of a case that is too long to have one.
pub const NO_KEY: Key = Key::MAX;
/// The most piles other than ones that a key counts.
pub const MOST_OTHERS: usize = logarithms::MOST - 1;
const MOST_ONES: u32 = (NO_KEY / ONE_UNIT) as u32 - 1;

const LOGARITHM_UNIT: u64 = MOST_OTHERS as u64 + 1;
pub const ONE_UNIT: u64 = 1 << 50;
const _: () = assert!(LOGARITHM_UNIT * PERIOD as u64 * LOGARITHM_UNIT <= ONE_UNIT);

/// What a pile other than 1 adds to the logarithm's digit, by its rank.
pub static WEIGHTS: [u64; MOST_OTHERS + 1] = {
    let mut weights = [0; _];
    let mut rank = 1;
    while rank < weights.len() {
        weights[rank] = (PERIOD - LOGARITHMS[1 + rank]) as u64 * LOGARITHM_UNIT;
        rank += 1;
    }
    weights
};

/// The sum of the weights of equal piles, by their number.
pub static SIZE_WEIGHTS: [u64; MOST_OTHERS + 1] = {
    let mut sums = [0; _];
    let mut count = 1;
    while count < sums.len() {
        sums[count] = sums[count - 1] + WEIGHTS[count - 1];
        count += 1;
    }
    sums
};

/// The key of a case of so many `piles`, `ones` among them, whose `weights` took the ones for any other size.
#[inline(always)]
pub fn key_of(piles: usize, ones: usize, weights: u64) -> Key {
    (piles - ones) as u64 + (weights - SIZE_WEIGHTS[ones]) + ones as u64 * ONE_UNIT
}

/// The key of a case that had no ones, with this many put back.
#[inline(always)]
pub fn with_ones(key: Key, ones: u32) -> Key {
    if key == NO_KEY || ones > MOST_ONES { NO_KEY } else { key + u64::from(ones) * ONE_UNIT }
}

#[inline(always)]
pub fn answer(key: Key, formula: Formula<'_>) -> u32 {
    let ones = (key / ONE_UNIT) as usize;
    let others = (key % LOGARITHM_UNIT) as usize;
    formula.answer(ones + others, ones, antilogarithm(key % ONE_UNIT / LOGARITHM_UNIT))
}

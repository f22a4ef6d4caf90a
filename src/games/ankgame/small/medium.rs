//! Cases of up to 48 piles, not counting the ones that were taken out.
//!
//! The answer follows from the number of ones, the number of other piles, and the product of c! over their sizes. That
//! is the product, over those piles, of 1 + the rank. The key has a digit for the other piles, one for each prime's
//! exponent in the product, and one for the ones, so that each pile only adds to it.

use super::lines::{Count, STRIDE, Text, copy_line, line_of};
use super::planes::{MOST, NUMBERS};
use super::ranks::ONE;
use crate::engine::Batch;
use crate::engine::lanes::keep_loop_scalar;
use crate::engine::math::modular;
use crate::games::ankgame::formula::Formula;
use crate::host::memory::Buffer;

const SLOTS: usize = 1 << 14;

/// The unit of the key's highest digit, and the most that this digit holds.
const ONE_UNIT: u64 = 1 << 38;
pub const MOST_ONES: usize = (u64::MAX / ONE_UNIT) as usize;

/// What a pile adds to the key, by its rank. Every pile also adds 1 for the lowest digit, which a one takes back here.
static WEIGHTS: [u64; 256] = {
    let mut weights = [0; _];
    let mut unit = MOST as u64 + 1;
    let mut factor = 2;
    while factor <= MOST {
        let is_prime = weights[factor - 1] == 0;
        // The product divides MOST!, which bounds each exponent.
        let mut power = factor;
        let mut exponent = 0;
        while is_prime && power <= MOST {
            let mut multiple = power;
            while multiple <= MOST {
                weights[multiple - 1] += unit;
                (multiple, exponent) = (multiple + power, exponent + 1);
            }
            power *= factor;
        }
        (unit, factor) = (unit * (exponent + 1), factor + 1);
    }
    assert!(unit <= ONE_UNIT);
    let mut count = 0;
    while count < MOST {
        weights[ONE as usize + count] = ONE_UNIT - 1;
        count += 1;
    }
    weights
};

/// What a pile multiplies [`Formula::symmetry`] by: 1 / (1 + rank), or 1 if the pile is a one.
static RECIPROCALS: [u32; 256] = {
    let mut reciprocals = [1; _];
    let mut rank = 0;
    while rank < MOST {
        reciprocals[rank] = modular::inverse(1 + rank as u32);
        rank += 1;
    }
    reciprocals
};

#[derive(Debug, Default)]
pub struct MediumLines {
    /// Slots of three words: a key, which is never 0, and then its line.
    known: Buffer<u64>,
    /// For each number, the sum of the weights up to it.
    sums: Buffer<u64>,
}

impl MediumLines {
    /// Writes the line of each case, and returns their length. `count` solves a case that is longer.
    #[inline(never)]
    pub fn write(
        &mut self,
        batch: Batch<'_>,
        ones: &[u32; STRIDE],
        ranks: &[u8],
        text: &mut Text,
        formula: Formula<'_>,
        count: Count<'_>,
    ) -> usize {
        let sums: &mut [u64; NUMBERS] = self.sums.array();
        let mut total = 0u64;
        let blocks = &ranks.as_chunks::<32>().0[..batch.numbers().len().div_ceil(32)];
        for (ranks, sums) in blocks.iter().zip(sums.as_chunks_mut::<32>().0) {
            keep_loop_scalar();
            if *ranks == [0; 32] {
                *sums = [total; 32];
                continue;
            }
            for (&rank, sum) in std::hint::black_box(ranks).iter().zip(sums) {
                total = total.wrapping_add(WEIGHTS[usize::from(rank)]);
                *sum = total;
            }
        }
        let known: &mut [_; SLOTS] = self.known.room(3 * SLOTS).as_chunks_mut().0.try_into().expect("room was made");
        let mut done = (0, 0);
        // The loop leaves for each new key, since a call within it would keep its values out of registers.
        while let Some(key) = write_known(batch, ones, sums, known, text, &mut done) {
            let (header, ones) = (batch.headers[done.0], ones[done.0]);
            let piles = batch.piles(header);
            let line = line_of(key.map_or_else(
                || count(piles, ones),
                |key| {
                    let ranks = &ranks[(header - batch.headers[0]) as usize + 1..][..piles.len()];
                    let symmetry = modular::product(1, ranks, |rank| RECIPROCALS[usize::from(rank)]);
                    formula.answer(piles.len() + ones as usize, (key / ONE_UNIT) as usize, symmetry)
                },
            ));
            if let Some(key) = key {
                let [first, second]: [u64; 2] = bytemuck::cast(line);
                known[slot(key)] = [key, first, second];
            }
            done = (done.0 + 1, done.1 + copy_line(&line, text, done.1));
        }
        done.1
    }
}

#[inline(always)]
fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

/// Goes on after the cases and the bytes that are `done`. Stops at a case that is not known, and returns its key if it
/// has one.
#[inline(never)]
fn write_known(
    batch: Batch<'_>,
    ones: &[u32; STRIDE],
    sums: &[u64; NUMBERS],
    known: &[[u64; 3]; SLOTS],
    text: &mut Text,
    done: &mut (usize, usize),
) -> Option<Option<u64>> {
    let first = batch.headers[0];
    let mut written = done.1;
    for (index, &header) in batch.headers[..batch.headers.len().min(STRIDE)].iter().enumerate().skip(done.0) {
        let at = (header - first) as usize % NUMBERS;
        let len = batch.numbers[header as usize];
        let weights = sums[(at + len as usize) % NUMBERS].wrapping_sub(sums[at]);
        let key = weights.wrapping_add(len).wrapping_add(u64::from(ones[index]) * ONE_UNIT);
        let [found, line @ ..] = &known[slot(key)];
        if len > MOST as u64 || *found != key {
            *done = (index, written);
            return Some((len <= MOST as u64).then_some(key));
        }
        written += copy_line(bytemuck::cast_ref(line), text, written);
    }
    done.1 = written;
    None
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use num_bigint::BigUint;

    use super::*;

    /// Calls `visit` with `counts` and all that further sizes make of them, none above `most`, for `room` more piles.
    fn extend(counts: &mut Vec<usize>, most: usize, room: usize, visit: &mut impl FnMut(&[usize])) {
        visit(counts);
        // Beyond three sizes, rare ones are enough.
        for count in 1..=most.min(room).min(if counts.len() > 3 { 1 } else { MOST }) {
            counts.push(count);
            extend(counts, count, room - count, visit);
            counts.pop();
        }
    }

    #[test]
    fn cases_share_a_key_only_if_they_agree_in_all_that_the_answer_needs() {
        let factorials: Vec<BigUint> = (0..=MOST).map(|n| (1..=n).map(BigUint::from).product()).collect();
        let mut meanings = HashMap::new();
        for ones in [0, 1, 2, 31, 33, MOST - 1, MOST] {
            extend(&mut vec![ones], MOST, MOST - ones, &mut |counts| {
                let piles: usize = counts.iter().sum();
                let weights =
                    counts[1..].iter().flat_map(|&count| &WEIGHTS[..count]).chain(&WEIGHTS[ONE.into()..][..ones]);
                let product: BigUint = counts[1..].iter().map(|&count| &factorials[count]).product();
                let meaning = (piles, ones, product);
                assert_eq!(*meanings.entry(weights.sum::<u64>() + piles as u64).or_insert(meaning.clone()), meaning);
            });
        }
        assert!(meanings.len() > 10_000, "{} keys", meanings.len());
    }
}

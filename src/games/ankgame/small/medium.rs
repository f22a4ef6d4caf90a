//! Keys for cases of 9 to 48 piles.
//!
//! The answer follows from `N`, the number of ones, and the product of c! over the sizes. That is the
//! product, over the piles, of 1 + the number of earlier equals. The key has a digit for `N`, one for
//! the ones, and one for each prime's exponent in the product, so that each pile only adds to it.

use std::array::from_fn;
use std::hint::black_box;

use super::earlier::{MOST, earlier_equals};
use crate::engine::Kernel;
use crate::engine::scan::keep_loop_scalar;

/// Added to the count of a pile that is 1.
const ONE: u8 = MOST as u8;

/// What a pile adds to the key, by its count of earlier equals.
static WEIGHTS: [u64; 256] = {
    let base = MOST as u64 + 1;
    let mut weights = [0; _];
    let mut unit = base * base;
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
    assert!(unit < 1 << 62);
    let mut count = 0;
    while count < MOST {
        weights[ONE as usize + count] = weights[count] + base;
        count += 1;
    }
    weights
};

/// Room for the counts of one case, which need not be cleared.
#[derive(Default)]
#[repr(align(32))]
pub struct Counts([[u64; 4]; MOST / 4]);

/// The key of the case that starts with its `N`.
#[inline(always)]
pub fn key(kernel: Kernel, [len, window @ ..]: &[u64; 1 + MOST], Counts(counts): &mut Counts) -> u64 {
    let len = (*len as usize).min(MOST);
    let fours = window.as_chunks().0;
    let mut any = [0; 4];
    for (index, counts) in counts.iter_mut().enumerate() {
        // Nine piles are always there.
        if index >= 3 && 4 * index >= len {
            break;
        }
        *counts = earlier_equals(kernel, fours, index, len, ONE.into());
        any = from_fn(|lane| any[lane] | counts[lane]);
    }
    let mut key = len as u64;
    if any != [0; 4] {
        // The counts are read back from memory, since taking lanes out of a vector is slower.
        for four in &black_box(counts)[..len.div_ceil(4)] {
            keep_loop_scalar();
            key += four.iter().map(|&count| WEIGHTS[usize::from(count as u8)]).sum::<u64>();
        }
    }
    key
}

/// From place `31 - n` on: 1 for each lane after lane `n`.
static AFTER: [[u8; 32]; 2] = [[0; 32], [1; 32]];

/// The same key for a case whose numbers are bytes.
#[inline(always)]
pub fn key_of_bytes(kernel: Kernel, [len, window @ ..]: &[u8; 1 + 64]) -> u64 {
    let len = usize::from(*len).clamp(9, MOST);
    let halves = black_box(window).as_chunks::<32>().0;
    // Nine piles are always there, so their loops are unrolled.
    let mut key = len as u64 + weigh::<9>(kernel, &[], &halves[0], len.min(32));
    if len > 32 {
        key += weigh::<1>(kernel, &halves[0], &halves[1], len - 32);
    }
    key
}

/// Sums the weights of the first `len` of `piles`, which follow the `earlier` ones. `len` is at least `LEAST`.
#[inline(always)]
fn weigh<const LEAST: usize>(kernel: Kernel, earlier: &[u8], piles: &[u8; 32], len: usize) -> u64 {
    let lanes = *piles;
    let after = |lane: usize| AFTER.as_flattened()[31 - lane..].first_chunk().expect("a lane");
    let mut counts = kernel.add_if_bytes_equal([0; 32], lanes, [1; 32], [ONE; 32]);
    for &pile in earlier {
        counts = kernel.add_if_bytes_equal(counts, lanes, [pile; 32], [1; 32]);
    }
    for lanes_met in [0..LEAST - 1, LEAST - 1..len - 1] {
        for lane in lanes_met {
            counts = kernel.add_if_bytes_equal(counts, lanes, [piles[lane]; 32], *after(lane));
        }
    }
    let stored = counts;
    let (first, others) = black_box(&stored)[..len].split_at(LEAST);
    let weight = |&count: &u8| WEIGHTS[usize::from(count)];
    let mut sum = first.iter().map(weight).sum();
    for count in others {
        keep_loop_scalar();
        sum += weight(count);
    }
    sum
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
                let piles: Vec<u8> = counts.iter().zip(1..).flat_map(|(&count, size)| vec![size; count]).collect();
                if piles.len() > 8 && (counts.len() < 7 || piles.len() == MOST) {
                    let case = from_fn(|at| if at == 0 { piles.len() as u8 } else { piles[(at - 1) % piles.len()] });
                    let found = key_of_bytes(Kernel::best(), &case);
                    assert_eq!(found, key(Kernel::best(), &from_fn(|at| case[at].into()), &mut Counts([[7; 4]; _])));
                    let product: BigUint = counts.iter().map(|&count| &factorials[count]).product();
                    let meaning = (piles.len(), ones, product);
                    assert_eq!(*meanings.entry(found).or_insert(meaning.clone()), meaning);
                }
            });
        }
        assert!(meanings.len() > 10_000, "{} keys", meanings.len());
    }
}

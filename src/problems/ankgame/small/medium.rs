//! Keys for cases of 9 to 32 piles.
//!
//! The answer follows from the number of ones, and from how many sizes occur once, twice, and so on.
//! Those counts are the digits of the key, each with a base of its own, and just fit in 62 bits.

use std::array::from_fn;
use std::hint::black_box;

use super::earlier::earlier_equals;
use crate::Kernel;
use crate::problems::ankgame::keep_loop_plain;

pub const MOST: usize = 32;
/// Added to the count of a pile that is 1.
const ONE: u8 = 64;

/// What a pile adds to the key, by how often its size occurs. A whole size adds more than all rarer ones can.
static WEIGHTS: [u64; 256] = {
    let (mut weights, mut lower_digits, mut count) = ([0; _], MOST as u64, 1);
    while count <= MOST {
        weights[count] = lower_digits / count as u64 + 1;
        weights[count + ONE as usize] = weights[count] + 1;
        lower_digits += weights[count] * (MOST / count * count) as u64;
        count += 1;
    }
    assert!(lower_digits < 1 << 62);
    weights
};

/// The same weights, shared out by how many earlier piles a pile equals, and less the weight of a single pile.
static EARLIER_WEIGHTS: [u64; 256] = {
    let (mut weights, mut earlier) = ([0; _], 0);
    while earlier < MOST {
        weights[earlier] = (earlier as u64 + 1) * WEIGHTS[earlier + 1] - earlier as u64 * WEIGHTS[earlier] - WEIGHTS[1];
        weights[earlier + ONE as usize] = weights[earlier] + 1;
        earlier += 1;
    }
    weights
};

/// The key of the case that starts with its `N`.
#[inline(always)]
pub fn key(kernel: Kernel, [len, window @ ..]: &[u64; 1 + MOST]) -> u64 {
    let (len, mut counts, mut any) = ((*len as usize).min(MOST), [[0; 4]; MOST / 4], [0; 4]);
    for index in 0..MOST / 4 {
        // Nine piles are always there.
        if index >= 3 && 4 * index >= len {
            break;
        }
        counts[index] = earlier_equals(kernel, window.as_chunks().0, index, len, ONE.into());
        any = from_fn(|lane| any[lane] | counts[index][lane]);
    }
    let mut key = len as u64 * WEIGHTS[1];
    if any != [0; 4] {
        // From memory, since taking lanes out of a vector is slower.
        for four in &black_box(&counts)[..len.div_ceil(4)] {
            keep_loop_plain();
            key += four.iter().map(|&count| EARLIER_WEIGHTS[usize::from(count as u8)]).sum::<u64>();
        }
    }
    key
}

/// The same key for a case whose numbers are bytes. One vector holds it, so each pile meets all.
#[inline(always)]
pub fn key_of_bytes(kernel: Kernel, [len, window @ ..]: &[u8; 1 + MOST]) -> u64 {
    let (len, lanes) = (usize::from(*len), *window);
    let mut counts = lanes.map(|pile| ONE * u8::from(pile == 1));
    // The first eight are always there, so their loops are unrolled.
    let (first, others) = black_box(window)[..len].split_at(8);
    for &pile in first {
        counts = kernel.count_equal(counts, lanes, [pile; MOST]);
    }
    for &pile in others {
        counts = kernel.count_equal(counts, lanes, [pile; MOST]);
    }
    let stored = counts;
    let (first, others) = black_box(&stored)[..len].split_at(8);
    let weight = |&count: &u8| WEIGHTS[usize::from(count)];
    let mut key = first.iter().map(weight).sum();
    for count in others {
        keep_loop_plain();
        key += weight(count);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds the keys of `piles` and of all that further sizes make of it, none with more than `most` piles.
    fn extend(piles: &mut Vec<u8>, most: usize, keys: &mut Vec<u64>) {
        let len = piles.len();
        if len > 8 {
            let case = std::array::from_fn(|at| if at == 0 { len as u8 } else { piles[(at - 1) % len] });
            keys.push(key_of_bytes(Kernel::best(), &case));
            assert_eq!(key_of_bytes(Kernel::best(), &case), key(Kernel::best(), &case.map(u64::from)));
        }
        for count in 1..=most.min(MOST - len) {
            piles.resize(len + count, 2 + len as u8);
            extend(piles, count, keys);
            piles.truncate(len);
        }
    }

    #[test]
    fn every_pattern_has_a_key_of_its_own() {
        let mut keys = Vec::new();
        (0..=MOST).for_each(|ones| extend(&mut vec![1; ones], MOST, &mut keys));
        keys.sort_unstable();
        assert!(keys.len() > 200_000 && keys.is_sorted_by(|a, b| a < b), "{} keys", keys.len());
    }
}

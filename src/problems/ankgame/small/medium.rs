//! Keys for cases of 9 to 32 piles.
//!
//! The answer follows from the number of ones, and from how many sizes occur once, twice, and so on.
//! Those counts are the digits of the key, each with a base of its own, and just fit in 62 bits.

use std::hint::black_box;
use std::ops::AddAssign;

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

/// What holds a pile in a vector.
pub trait PileLane: Copy + Eq + From<u8> + Into<u64> + AddAssign {}
impl PileLane for u8 {}
impl PileLane for u64 {}

/// The key of the case that starts with its `N`.
#[inline(always)]
pub fn key<T: PileLane>([len, window @ ..]: &[T; 1 + MOST]) -> u64 {
    let len = (*len).into() as usize;
    match window.first_chunk::<{ MOST / 2 }>() {
        Some(half) if len <= half.len() => key_in_lanes(half, len),
        _ => key_in_lanes(window, len),
    }
}

#[inline(always)]
fn key_in_lanes<T: PileLane, const LANES: usize>(window: &[T; LANES], len: usize) -> u64 {
    let (lanes, mut counts) = (*window, [T::from(0); LANES]);
    for (count, &pile) in counts.iter_mut().zip(&lanes) {
        *count = T::from(ONE * u8::from(pile == T::from(1)));
    }
    // The first eight are always there, so their loops are unrolled.
    let (first, others) = black_box(window)[..len].split_at(8);
    let mut meet = |pile: T| {
        keep_loop_plain();
        for (count, &other) in counts.iter_mut().zip(&lanes) {
            *count += T::from(u8::from(other == pile));
        }
    };
    for &pile in first {
        meet(pile);
    }
    for &pile in others {
        meet(pile);
    }
    // From memory, since taking lanes out of a vector is slower.
    let stored = counts;
    let (first, others) = black_box(&stored)[..len].split_at(8);
    let weight = |&count: &T| WEIGHTS[usize::from(count.into() as u8)];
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
            keys.push(key(&case));
            assert_eq!(key(&case), key(&case.map(u64::from)));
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

//! Keys for cases of up to eight piles, with no branch on how many.
//!
//! With so few piles, the answer follows from four counts: the piles, the ones, the equal pairs,
//! and the piles that repeat another. The last two fix the multiplicities for up to
//! eight piles, and not for nine: (1, 4, 4) and (2, 2, 5) agree in both.

use std::array::from_fn;

use bytemuck::cast;

use super::earlier::earlier_equals;
use crate::engine::Kernel;
use crate::engine::scan::keep_loop_scalar;

pub const MOST: usize = 8;
/// The last three counts add up to less than this: at most 8 ones, 28 pairs and 7 piles.
const KEYS_A_LENGTH: usize = 9 << 8;
/// Every key is below this.
pub const KEYS: usize = (MOST + 1) * KEYS_A_LENGTH;

/// The key of the case that starts with its `N`.
#[inline(always)]
pub fn key(kernel: Kernel, [len, window @ ..]: &[u64; 1 + MOST]) -> u64 {
    let mut parts = [0; 4];
    for index in 0..MOST / 4 {
        let counts = earlier_equals(kernel, window.as_chunks().0, index, *len as usize, 1 << 8);
        let equals = counts.map(|count| count % (1 << 8));
        // Every lane gains 1 << 5 below, so those without an equal lose it here.
        let part = kernel.add_if_equal(counts, equals, [0; 4], [(1u64 << 5).wrapping_neg(); 4]);
        parts = from_fn(|lane| part[lane].wrapping_add(parts[lane]));
    }
    parts.into_iter().fold(len * KEYS_A_LENGTH as u64 + ((MOST as u64) << 5), u64::wrapping_add)
}

/// Bytes above this are used to fill the lanes of missing piles.
pub const LARGEST_BYTE: u8 = u8::MAX - MOST as u8;
const FILLERS: u64 = u64::from_le_bytes([248, 249, 250, 251, 252, 253, 254, 255]);

/// The same keys for cases whose numbers are bytes. `case` gives those from a header on.
#[inline(always)]
pub fn keys_of_bytes<'a>(kernel: Kernel, headers: &[u32], case: impl Fn(u32) -> &'a [u8], keys: &mut [u64]) {
    let (fours, rest) = headers.as_chunks::<4>();
    let (keys, _) = keys.as_chunks_mut();
    for (four, keys) in fours.iter().zip(&mut *keys) {
        keep_loop_scalar();
        *keys = four_keys(kernel, [case(four[0]), case(four[1]), case(four[2]), case(four[3])]);
    }
    if !rest.is_empty() {
        keys[fours.len()] = four_keys(kernel, from_fn(|at| case(rest[at.min(rest.len() - 1)])));
    }
}

/// A case is one word, so a vector holds four.
#[inline(always)]
fn four_keys(kernel: Kernel, cases: [&[u8]; 4]) -> [u64; 4] {
    let word = |case: &[u8]| u64::from_le_bytes(*case.first_chunk().expect("the bytes are padded"));
    let mut lens = [0; 4];
    let mut words = [0; 4];
    // With closures that can panic, `array::map` is too large to be inlined across codegen units.
    for (lane, case) in cases.into_iter().enumerate() {
        lens[lane] = word(case) % 256;
        words[lane] = word(&case[1..]);
    }
    let missing = lens.map(|len| u64::MAX << 8 << ((8 * len - 8) % 64));
    let piles: [u64; 4] = from_fn(|case| words[case] & !missing[case] | FILLERS & missing[case]);
    let bytes: [u8; 32] = cast(piles);
    let mut later_equals = [0u8; 32];
    for distance in 1..MOST {
        let later = cast(piles.map(|word| word >> (8 * distance)));
        later_equals = kernel.add_if_bytes_equal(later_equals, bytes, later, [1; 32]);
    }
    let pairs = kernel.sum_bytes(later_equals);
    let without_later_equal = kernel.sum_bytes(kernel.add_if_bytes_equal([0; 32], later_equals, [0; 32], [1; 32]));
    let parts: [u64; 4] = from_fn(|case| pairs[case] + ((MOST as u64 - without_later_equal[case]) << 5));
    let ones = kernel.sum_bytes(kernel.add_if_bytes_equal([0; 32], bytes, [1; 32], [1; 32]));
    from_fn(|case| lens[case] * KEYS_A_LENGTH as u64 + parts[case] + (ones[case] << 8))
}

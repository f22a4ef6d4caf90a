//! Keys for cases of up to eight piles, with no branch on how many.
//!
//! With so few piles, the answer follows from four counts: the piles, the ones, the equal pairs,
//! and the piles that repeat another. The last two fix the multiplicities for up to
//! eight piles, and not for nine: (1, 4, 4) and (2, 2, 5) agree in both.

use std::array::from_fn;

use bytemuck::cast;

use super::earlier::earlier_equals;
use crate::Kernel;
use crate::problems::ankgame::keep_loop_plain;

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

/// The bytes above this stand for missing piles.
pub const LARGEST_BYTE: u8 = u8::MAX - MOST as u8;
const FILLERS: u64 = u64::from_le_bytes([248, 249, 250, 251, 252, 253, 254, 255]);

/// The same keys for cases whose numbers are bytes. A case is one word, so a vector holds four.
#[inline(always)]
pub fn keys_of_bytes<'a, const N: usize>(kernel: Kernel, cases: impl Iterator<Item = &'a [u8]>, keys: &mut [u64; N]) {
    let (mut lens, mut count) = ([1; N], 0usize);
    for ((word, len), case) in keys.iter_mut().zip(&mut lens).zip(cases) {
        let &[header, ref piles @ ..] = case.first_chunk::<{ 1 + MOST }>().expect("the bytes are padded");
        (*word, *len, count) = (u64::from_le_bytes(*piles), header, count + 1);
    }
    for (words, lens) in keys.as_chunks_mut::<4>().0.iter_mut().zip(&lens.as_chunks::<4>().0[..count.div_ceil(4)]) {
        keep_loop_plain();
        let lens = lens.map(u64::from);
        let missing = lens.map(|len| u64::MAX << 8 << ((8 * len - 8) % 64));
        let piles: [u64; 4] = from_fn(|case| words[case] & !missing[case] | FILLERS & missing[case]);
        let (bytes, mut later_equals): ([u8; 32], _) = (cast(piles), [0u8; 32]);
        for distance in 1..MOST {
            later_equals = kernel.count_equal(later_equals, bytes, cast(piles.map(|word| word >> (8 * distance))));
        }
        let pairs = kernel.sum_bytes(later_equals);
        let without_later_equal = kernel.sum_bytes(kernel.count_equal([0; 32], later_equals, [0; 32]));
        let parts: [u64; 4] = from_fn(|case| pairs[case] + ((MOST as u64 - without_later_equal[case]) << 5));
        let ones = kernel.sum_bytes(kernel.count_equal([0; 32], bytes, [1; 32]));
        *words = from_fn(|case| lens[case] * KEYS_A_LENGTH as u64 + parts[case] + (ones[case] << 8));
    }
}

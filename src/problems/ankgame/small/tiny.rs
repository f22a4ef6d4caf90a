//! Keys for cases of up to eight piles, with no branch on how many.
//!
//! With so few piles, the answer follows from four counts: the piles, the ones, the equal pairs,
//! and the piles that have an equal after them. The last two fix the multiplicities for up to
//! eight piles, and not for nine: (1, 4, 4) and (2, 2, 5) agree in both.

use std::array::from_fn;

use bytemuck::cast;

use crate::Kernel;
use crate::problems::ankgame::keep_loop_plain;

pub const MOST: usize = 8;
/// The last three counts add up to less than this: at most 8 ones, 28 pairs and 7 piles.
const KEYS_A_LENGTH: usize = 9 << 8;
/// Every key is below this.
pub const KEYS: usize = (MOST + 1) * KEYS_A_LENGTH;

/// From place `MOST - n` on: all ones for `n` places, and then zeros.
static WITHIN: [u64; 3 * MOST] = {
    let mut masks = [0; 3 * MOST];
    let mut place = 0;
    while place < MOST {
        masks[place] = u64::MAX;
        place += 1;
    }
    masks
};

/// The key of the case that starts with its `N`.
#[inline(always)]
pub fn key([len, window @ ..]: &[u64; 1 + 2 * MOST]) -> u64 {
    let within: &[u64; 2 * MOST] = WITHIN[MOST - *len as usize..].first_chunk().expect("len is at most MOST");
    let mut later_equals = [0; MOST];
    for distance in 1..MOST {
        for place in 0..if distance < MOST / 2 { MOST } else { MOST / 2 } {
            later_equals[place] += u64::from(window[place] == window[place + distance]) & within[place + distance];
        }
    }
    let part = |place: usize| {
        let equals = later_equals[place];
        (equals + (u64::from(equals != 0) << 5) + (u64::from(window[place] == 1) << 8)) & within[place]
    };
    len * KEYS_A_LENGTH as u64 + (0..MOST).map(part).sum::<u64>()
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

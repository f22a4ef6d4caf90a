//! Keys for cases of up to eight piles, with no branch on how many.
//!
//! With so few piles, the answer follows from four counts: the piles, the ones, the equal pairs,
//! and the piles that have an equal after them. The last two fix the multiplicities for up to
//! eight piles, and not for nine: (1, 4, 4) and (2, 2, 5) agree in both.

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

/// The bytes between this and 128 stand for missing piles.
pub const LARGEST_BYTE: u8 = 127 - MOST as u8;
const FILLERS: u64 = u64::from_le_bytes([120, 121, 122, 123, 124, 125, 126, 127]);
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

/// The same keys for cases whose numbers are bytes. A case is one word, so a vector holds several.
#[inline(always)]
pub fn keys_of_bytes<'a, const N: usize>(cases: impl Iterator<Item = &'a [u8]>, keys: &mut [u64; N]) {
    let (mut lens, mut count) = ([0; N], 0);
    for ((word, len), case) in keys.iter_mut().zip(&mut lens).zip(cases) {
        let &[header, ref piles @ ..] = case.first_chunk::<{ 1 + MOST }>().expect("the bytes are padded");
        (*word, *len, count) = (u64::from_le_bytes(*piles), header, count + 1);
    }
    // 1 in each byte that is 0, for bytes below 128.
    let zeros = |bytes: u64| (128 * EACH_BYTE - bytes) >> 7 & EACH_BYTE;
    let sum = |bytes: u64| [8, 16, 32].iter().fold(bytes, |sums, shift| sums + (sums >> shift)) & 0xff;
    for (word, &len) in keys.iter_mut().zip(&lens[..count]) {
        let missing = u64::MAX << 8 << ((8 * u64::from(len) - 8) % 64);
        let piles = *word & !missing | FILLERS & missing;
        let later_equals: u64 = (1..MOST).map(|distance| zeros(piles ^ piles >> (8 * distance))).sum();
        let parts = later_equals + ((zeros(later_equals) ^ EACH_BYTE) << 5);
        *word = u64::from(len) * KEYS_A_LENGTH as u64 + sum(parts) + (sum(zeros(piles ^ EACH_BYTE)) << 8);
    }
}

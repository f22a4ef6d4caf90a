//! Cases of up to eight piles. In each plane a case is one word, so a vector holds four.
//!
//! The key is the length, and the sum of a byte for each pile.

use std::array::from_fn;

use bytemuck::cast;

use super::lines::{STRIDE, line_of};
use super::planes::{BEHIND, NUMBERS, Plane};
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar};
use crate::engine::{Answers, Batch};
use crate::host::memory::Buffer;

pub const MOST: usize = 8;
const KEYS: usize = MOST << 8;
const KNOWN: u64 = 1 << 48;
/// Room for eight lines. With this much, lengths that are any byte need no bounds check.
const EIGHT_LINES: usize = 8 << 8;

/// What a pile adds to the sum, by how many equal piles follow it: first for piles above 1, and then for ones. Each is
/// the least for which cases of one length have the same sum only if their ones, and the counts of their other sizes,
/// are the same.
const WEIGHTS: [u8; 16] = [0, 1, 4, 7, 3, 3, 3, 1, 25, 22, 19, 8, 8, 2, 4, 1];

#[derive(Debug, Default)]
pub struct TinyLines {
    /// The place after each case, after a 0.
    ends: Buffer<u32>,
    keys: Buffer<u64>,
    /// For each key, 0 or else its line, which has at most 8! and so six bytes. Then come [`KNOWN`] and the length.
    known: Buffer<u64>,
}

impl TinyLines {
    /// Finds the key of each case. None has more than `longest` piles.
    #[inline(always)]
    pub fn find_keys<const PLANES: usize, N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        planes: &[Plane; PLANES],
        longest: usize,
    ) {
        let cases = batch.headers.len();
        let ends = self.ends.room(STRIDE + 4);
        let first = batch.headers[0];
        for (end, header) in ends.iter_mut().zip(batch.headers) {
            *end = header - first;
        }
        ends[cases] = batch.numbers().len() as u32;
        let fours = ends.as_chunks().0.iter().zip(ends[1..].as_chunks().0).take(cases.div_ceil(4));
        for ((starts, ends), keys) in fours.zip(self.keys.room(STRIDE).as_chunks_mut().0) {
            keep_loop_scalar();
            *keys = four_keys(lanes, planes, starts, ends, longest);
        }
    }

    /// Writes the line for each key. `count` solves a case whose key is new.
    #[inline(never)]
    pub fn write<N: Number>(&mut self, batch: Batch<'_, N>, answers: &mut Answers, count: &mut dyn FnMut(&[N]) -> u32) {
        let text = answers.room(8 * STRIDE + EIGHT_LINES);
        let known: &mut [u64; KEYS] = self.known.array();
        let keys = &self.keys[..batch.headers.len()];
        loop {
            // New keys are rare. Looking for them only afterwards keeps a branch out of the loop.
            let mut written = 0;
            let mut all_known = KNOWN;
            let mut copy = |keys: &[u64]| {
                let room: &mut [u8; EIGHT_LINES] = text[written..].first_chunk_mut().expect("there is room");
                let mut len = 0;
                for &key in keys {
                    let line = known[key as usize % KEYS];
                    room[len..][..8].copy_from_slice(&line.to_le_bytes());
                    len += (line >> 56) as usize;
                    all_known &= line;
                }
                written += len;
            };
            let (eights, rest) = keys.as_chunks::<8>();
            eights.iter().for_each(|eight| copy(eight));
            copy(rest);
            if all_known != 0 {
                return answers.advance(written);
            }
            for (&key, &header) in keys.iter().zip(batch.headers) {
                let known = &mut known[key as usize % KEYS];
                if *known == 0 {
                    let line = u128::from_le_bytes(line_of(count(batch.piles(header))));
                    *known = line as u64 | KNOWN | (line >> 64) as u64;
                }
            }
        }
    }
}

/// The keys of the cases whose `N` is at `starts`.
#[inline(always)]
fn four_keys<const PLANES: usize, L: NumberLanes>(
    lanes: L,
    planes: &[Plane; PLANES],
    starts: &[u32; 4],
    ends: &[u32; 4],
    longest: usize,
) -> [u64; 4] {
    // A word ends with its case, and the bytes before the first pile are missing.
    let missing_bits: [u64; 4] =
        from_fn(|case| u64::from(starts[case].wrapping_sub(ends[case]).wrapping_add(1) % 8 * 8));
    let mut words = [[0; 4]; PLANES];
    for (case, end) in std::hint::black_box(ends).iter().enumerate() {
        for (words, plane) in words.iter_mut().zip(planes) {
            words[case] =
                u64::from_le_bytes(*plane[BEHIND - 8 + *end as usize % NUMBERS..].first_chunk().expect("a word"));
        }
    }
    let mut places = [8; 32];
    for (plane, &words) in words.iter().enumerate() {
        places = lanes.keep_if_equal(places, cast(words), [u8::from(plane == 0); 32]);
    }
    // Shifting brings in zeros, which equal no pile.
    let mut later = words;
    for distance in 1..MOST {
        if distance % 2 == 0 && distance >= longest {
            break;
        }
        let mut equal = [u8::MAX; 32];
        for (later, &words) in later.iter_mut().zip(&words) {
            *later = from_fn(|case| later[case] >> 8);
            equal = lanes.keep_if_equal(equal, cast(words), cast(*later));
        }
        places = from_fn(|lane| places[lane].wrapping_sub(equal[lane]));
    }
    let weights: [u64; 4] = cast(lanes.look_up(WEIGHTS, places));
    let sums = lanes.sum_bytes(cast(from_fn::<_, 4, _>(|case| weights[case] >> missing_bits[case])));
    from_fn(|case| sums[case] + 32 * missing_bits[case])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn cases_share_a_sum_only_if_they_agree_in_all_that_the_answer_needs() {
        let mut meanings = BTreeMap::new();
        // Each bit of `cuts` starts a new size. The first size is 1, or else is left out.
        for (len, cuts, has_ones) in
            (1..=MOST).flat_map(|len| (0..1 << len).map(move |bits| (len, bits / 2, bits % 2 == 1)))
        {
            let sizes = Vec::from_iter((0..len).map(|place| u32::count_ones(cuts % (1 << place))));
            let mut counts = Vec::from_iter(sizes.chunk_by(u32::eq).map(<[u32]>::len));
            let ones = if has_ones { counts.remove(0) } else { 0 };
            let weights = counts.iter().flat_map(|&count| &WEIGHTS[..count]).chain(&WEIGHTS[8..][..ones]);
            let sum = u8::try_from(weights.map(|&weight| u32::from(weight)).sum::<u32>()).unwrap();
            counts.sort_unstable();
            assert_eq!(*meanings.entry((len, sum)).or_insert((ones, counts.clone())), (ones, counts));
        }
        assert_eq!(meanings.len(), 2 + 4 + 7 + 12 + 19 + 30 + 45 + 67);
    }
}

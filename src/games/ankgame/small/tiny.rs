//! Cases of up to eight piles. In each plane a case is one word, so a vector holds four, or eight of the shortest.
//!
//! The key is the length, and the sum of a byte for each pile.

use std::array::from_fn;
use std::hint::black_box;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::lines::{STRIDE, line_of};
use super::planes::{BEHIND, NUMBERS, Plane};
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar};
use crate::engine::{Answers, Batch};
use crate::host::memory::Buffer;

pub const MOST: usize = 8;
/// Up to this many piles, a case and its `N` fit a word of 32 bits.
pub const MOST_IN_NARROW_WORD: usize = 3;
const KEYS: usize = MOST << 8;
const KNOWN: u64 = 1 << 48;
/// Room for eight lines. With this much, lengths that are any byte need no bounds check.
const EIGHT_LINES: usize = 8 << 8;

/// Multiplying by this copies a byte to all four, and adds all four up in the top one.
const EACH_BYTE: u32 = 0x0101_0101;

/// What a pile adds to the sum, by how many equal piles follow it: first for piles above 1, and then for ones. Each is
/// the least for which cases of one length have the same sum only if their ones, and the counts of their other sizes,
/// are the same.
const WEIGHTS: [u8; 16] = [0, 1, 4, 7, 3, 3, 3, 1, 25, 22, 19, 8, 8, 2, 4, 1];

#[derive(Debug, Default)]
pub struct TinyLines {
    /// The place after each case, after a 0.
    ends: Buffer<u32>,
    /// These are `u32` if no case has more than [`MOST_IN_NARROW_WORD`] piles.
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
        let ends: &mut [u32; STRIDE + 1] = self.ends.array();
        let first = batch.headers[0];
        for (end, header) in ends.iter_mut().zip(batch.headers) {
            *end = header - first;
        }
        // Copies of the last end fill up its vector.
        ends[cases..cases.next_multiple_of(8) + 1].fill(batch.numbers().len() as u32);
        let keys = self.keys.room(STRIDE);
        if longest <= MOST_IN_NARROW_WORD {
            // If the compiler knew these places, it would work on the lanes one by one.
            let lasts = black_box([3, 3, 3, 3, 7, 7, 7, 7]);
            for (starts, ends, keys) in groups(ends, cast_slice_mut(keys), cases) {
                keep_loop_scalar();
                *keys = keys_of::<u32, 8, PLANES, L>(
                    lanes,
                    narrow_words(lanes, planes, ends, lasts),
                    starts,
                    ends,
                    longest,
                );
            }
        } else {
            for (starts, ends, keys) in groups(ends, keys, cases) {
                keep_loop_scalar();
                *keys = keys_of::<u64, 4, PLANES, L>(lanes, wide_words(planes, ends), starts, ends, longest);
            }
        }
    }

    /// Writes the line for each key. `count` solves a case whose key is new.
    #[inline(never)]
    pub fn write<N: Number>(
        &mut self,
        batch: Batch<'_, N>,
        longest: usize,
        answers: &mut Answers,
        count: &mut dyn FnMut(&[N]) -> u32,
    ) {
        let known = self.known.array();
        let cases = batch.headers.len();
        let count = &mut |index: usize| count(batch.piles(batch.headers[index]));
        match longest {
            ..=MOST_IN_NARROW_WORD => write::<u32>(&cast_slice(&self.keys)[..cases], known, answers, count),
            _ => write::<u64>(&self.keys[..cases], known, answers, count),
        }
    }
}

/// Writes the `known` line for each of `keys`. `count` solves the case at an index whose key is new.
#[inline(never)]
fn write<W: Number>(keys: &[W], known: &mut [u64; KEYS], answers: &mut Answers, count: &mut dyn FnMut(usize) -> u32) {
    let text = answers.room(8 * STRIDE + EIGHT_LINES);
    loop {
        // New keys are rare. Looking for them only afterwards keeps a branch out of the loop.
        let mut written = 0;
        let mut all_known = KNOWN;
        let mut copy = |keys: &[W]| {
            let room: &mut [u8; EIGHT_LINES] = text[written..].first_chunk_mut().expect("there is room");
            let mut len = 0;
            for key in keys {
                let line = known[key.wide() as usize % KEYS];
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
        for (index, key) in keys.iter().enumerate() {
            let known = &mut known[key.wide() as usize % KEYS];
            if *known == 0 {
                let line = u128::from_le_bytes(line_of(count(index)));
                *known = line as u64 | KNOWN | (line >> 64) as u64;
            }
        }
    }
}

/// The starts, the ends and the keys of so many `cases`, a vector's worth at a time.
#[inline(always)]
fn groups<'a, W, const CASES: usize>(
    ends: &'a [u32],
    keys: &'a mut [W],
    cases: usize,
) -> impl Iterator<Item = (&'a [u32; CASES], &'a [u32; CASES], &'a mut [W; CASES])> {
    let spans = ends.as_chunks().0.iter().zip(ends[1..].as_chunks().0);
    spans.zip(&mut keys.as_chunks_mut().0[..cases.div_ceil(CASES)]).map(|((starts, ends), keys)| (starts, ends, keys))
}

/// The `LEN` bytes of `plane` before place `end`.
#[inline(always)]
fn ending_at<const LEN: usize>(plane: &Plane, end: u32) -> [u8; LEN] {
    *plane[BEHIND - LEN + end as usize % NUMBERS..].first_chunk().expect("within the plane")
}

/// For each plane, the words of 64 bits that end at `ends`.
#[inline(always)]
fn wide_words<const PLANES: usize>(planes: &[Plane; PLANES], ends: &[u32; 4]) -> [[u64; 4]; PLANES] {
    let mut words = [[0; 4]; PLANES];
    for (case, &end) in black_box(ends).iter().enumerate() {
        for (words, plane) in words.iter_mut().zip(planes) {
            words[case] = u64::from_le_bytes(ending_at(plane, end));
        }
    }
    words
}

/// The same for words of 32 bits. Four such cases lie within 16 bytes, so one load and a shuffle fetch them all.
/// `lasts` names the last of the four for each case.
#[inline(always)]
fn narrow_words<const PLANES: usize, L: NumberLanes>(
    lanes: L,
    planes: &[Plane; PLANES],
    ends: &[u32; 8],
    lasts: [u32; 8],
) -> [[u32; 8]; PLANES] {
    let lasts = lanes.permute(*ends, lasts);
    let earlier_by = |case: usize| lasts[case].wrapping_sub(ends[case]).wrapping_mul(EACH_BYTE);
    let places: [u32; 8] = from_fn(|case| u32::from_le_bytes([12, 13, 14, 15]).wrapping_sub(earlier_by(case)).to_le());
    let &[_, _, _, middle, _, _, _, last] = black_box(ends);
    let mut words = [[0; 8]; PLANES];
    for (words, plane) in words.iter_mut().zip(planes) {
        let found: [u32; 8] = cast(lanes.look_up([ending_at(plane, middle), ending_at(plane, last)], cast(places)));
        *words = found.map(u32::from_le);
    }
    words
}

/// The keys of the cases whose `N` is at `starts`, from their `words` in each plane.
#[inline(always)]
fn keys_of<W: Number, const CASES: usize, const PLANES: usize, L: NumberLanes>(
    lanes: L,
    words: [[W; CASES]; PLANES],
    starts: &[u32; CASES],
    ends: &[u32; CASES],
    longest: usize,
) -> [W; CASES] {
    let mut places = [8; 32];
    for (plane, &words) in words.iter().enumerate() {
        places = lanes.keep_if_equal(places, cast(words), [u8::from(plane == 0); 32]);
    }
    // Shifting brings in zeros, which equal no pile.
    let mut later = words;
    for distance in 1..if W::IS_NARROW { MOST_IN_NARROW_WORD } else { MOST } {
        if distance > MOST_IN_NARROW_WORD && distance % 2 == 0 && distance >= longest {
            break;
        }
        let mut equal = [u8::MAX; 32];
        for (later, &words) in later.iter_mut().zip(&words) {
            *later = from_fn(|case| later[case] >> W::from(8));
            equal = lanes.keep_if_equal(equal, cast(words), cast(*later));
        }
        places = from_fn(|lane| places[lane].wrapping_sub(equal[lane]));
    }
    // A word ends with its case, and the bytes before the first pile are missing.
    let missing_bits: [W; CASES] =
        from_fn(|case| W::from(starts[case].wrapping_sub(ends[case]).wrapping_add(1) % 8 * 8));
    let in_word = W::from(8 * size_of::<W>() as u32 - 1);
    let weights: [W; CASES] = cast(lanes.look_up([WEIGHTS; 2], places));
    let weights: [W; CASES] = from_fn(|case| weights[case] >> (missing_bits[case] & in_word));
    let sums: [W; CASES] = match W::IS_NARROW {
        true => from_fn(|case| W::from((weights[case].wide() as u32).wrapping_mul(EACH_BYTE) >> 24)),
        false => cast(lanes.sum_bytes(cast(weights))),
    };
    from_fn(|case| sums[case] + W::wrapping_from(32 * missing_bits[case].wide()))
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

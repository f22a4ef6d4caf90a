//! AVX2's operations on text.
//!
//! **Short numbers** are converted where they stand. Each byte gets the value of the two digits that end with it, and
//! that of the two before those. A shuffle then picks both out at the last digits:
//!
//! ```text
//! text     9   _   4   2   _   1   3   0   5   _
//! low      9  90   4  42  20   1  13  30   5  50
//! high     0   0   0   0   4   0   0   1  13  30    digits before a separator count as 0
//! picked   9          42                1305        low + 100 × high
//! ```
//!
//! **Long numbers** take half a vector each: the 16 bytes that end with them. Multiply-adds join neighbours, and
//! after the first a mask clears the earlier numbers. For the second number of `77777 1234567890`:
//!
//! ```text
//! text    37 37 37 37 37 20 31 32 33 34 35 36 37 38 39 30
//! digits   7  7  7  7  7  0  1  2  3  4  5  6  7  8  9  0
//! pairs      77    77    70    12    34    56    78    90
//! masked      0     0     0    12    34    56    78    90
//! fours             0          12        3456        7890
//! eights                       12                34567890    12 × 10^8 + 34567890
//! ```
//!
//! **Medium numbers** go the same way with 8 bytes each, and stop at the eights.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::proof::Avx2;
use crate::engine::lanes::tables::BYTE_PLACES;
use crate::engine::lanes::text::{Block, Spelling, Tails, TextLanes};

impl Avx2 {
    #[inline(always)]
    fn top_bits(self, [low, high]: [__m256i; 2]) -> u64 {
        // SAFETY: `self` proves that the instruction exists.
        let (low, high) = unsafe { (_mm256_movemask_epi8(low) as u32, _mm256_movemask_epi8(high) as u32) };
        u64::from(high) << 32 | u64::from(low)
    }

    /// The digits of `text`, joined into pairs.
    #[inline(always)]
    fn pairs(self, text: __m256i) -> __m256i {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let digits = _mm256_subs_epu8(text, each_byte(b'0'));
            _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10))
        }
    }

    /// The number that each four `pairs` make, without those that are `skipped`.
    #[inline(always)]
    fn eights(self, pairs: __m256i, skipped: __m256i) -> [u32; 8] {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let fours = _mm256_maddubs_epi16(_mm256_andnot_si256(skipped, pairs), _mm256_set1_epi16(1 << 8 | 100));
            cast(_mm256_madd_epi16(fours, _mm256_set1_epi32(1 << 16 | 10_000)))
        }
    }

    /// For loose spelling: 255 for each byte that is not allowed, and otherwise 0.
    #[inline(always)]
    fn loose_flaws(self, bytes: __m256i, before: __m256i) -> __m256i {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let blank = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(twice(BLANKS), bytes), bytes);
            let blank = _mm256_andnot_si256(_mm256_cmpeq_epi8(before, each_byte(b'+')), blank);
            let starts_word = _mm256_cmpgt_epi8(each_byte(b' ' + 1), before);
            let sign = _mm256_and_si256(_mm256_cmpeq_epi8(bytes, each_byte(b'+')), starts_word);
            // Adding 70 takes the digits to 118 and above, and wraps ':' and above round to negative numbers.
            let not_digit = _mm256_cmpgt_epi8(each_byte(118), _mm256_add_epi8(bytes, each_byte(127 - b'9')));
            _mm256_andnot_si256(_mm256_or_si256(blank, sign), not_digit)
        }
    }
}

#[inline(always)]
fn halves(block: &Block) -> [__m256i; 2] {
    cast(*block)
}

#[inline(always)]
fn twice(bytes: [u8; 16]) -> __m256i {
    cast([bytes, bytes])
}

#[inline(always)]
fn each_byte(byte: u8) -> __m256i {
    cast([byte; 32])
}

/// Ten times each digit, since no instruction multiplies bytes.
const TENS: [u8; 16] = [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 0, 0, 0, 0, 0, 0];

/// Indexed by two of `extract`'s codes: how many ends they hold, and the marks of those.
const NIBBLE_COUNTS: [u8; 16] = [0, 1, 1, 1, 1, 2, 2, 2, 1, 2, 2, 2, 1, 2, 2, 2];
const NIBBLE_BITS: [u8; 16] = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 2, 3];
/// `bits << count`, at `4 * bits + count`.
const SHIFTED: [u8; 16] = [0, 0, 0, 0, 1, 2, 4, 8, 2, 4, 8, 16, 3, 6, 12, 24];
const POWERS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// Indexed by a byte's low four bits: the whitespace byte that has them.
const BLANKS: [u8; 16] = *b" \0\0\0\0\0\0\0\0\t\n\x0b\x0c\r\0\0";

/// The highest score that an allowed byte has.
const ALLOWED: u8 = 16;

/// Indexed by a byte's low four bits: what to add to the byte to get its score.
///
/// Bytes with the same low bits are 16 apart. So if one of the `allowed` scores 8, the others score too high, or wrap
/// round. The space and `0` have the same low bits, and score 1 and 17. A byte scores one less within a word, which
/// allows a `0` only there. A byte that is not ASCII gets nothing added, and so scores too high.
const fn score_offsets(allowed: &[u8]) -> [u8; 16] {
    let mut offsets = [2 * ALLOWED; 16];
    offsets[0] = 1u8.wrapping_sub(b' ');
    let mut at = 0;
    while at < allowed.len() {
        offsets[allowed[at] as usize % 16] = 8u8.wrapping_sub(allowed[at]);
        at += 1;
    }
    offsets
}

impl TextLanes for Avx2 {
    /// The highest score in each lane.
    type Findings = __m256i;

    #[inline(always)]
    fn no_findings(self) -> __m256i {
        each_byte(0)
    }

    #[inline(always)]
    fn inspect(self, spelling: Spelling, highest: &mut __m256i, block: &Block, before: &Block) -> u64 {
        let offsets = twice(match spelling {
            Spelling::Exact => const { score_offsets(b"123456789\n") },
            // A tab has the low bits of `9`, so it is left to loose spelling.
            _ => const { score_offsets(b"123456789\n\x0b\x0c\r") },
        });
        let mut digits = halves(block);
        for (bytes, before) in digits.iter_mut().zip(halves(before)) {
            // SAFETY: `self` proves that the instructions exist.
            unsafe {
                let scores = if spelling == Spelling::Loose {
                    self.loose_flaws(*bytes, before)
                } else {
                    let in_word = _mm256_cmpgt_epi8(before, each_byte(b' '));
                    _mm256_add_epi8(_mm256_add_epi8(*bytes, _mm256_shuffle_epi8(offsets, *bytes)), in_word)
                };
                *highest = _mm256_max_epu8(*highest, scores);
                *bytes = _mm256_cmpgt_epi8(*bytes, each_byte(b'0' - 1));
            }
        }
        self.top_bits(digits)
    }

    #[inline(always)]
    fn is_well_spelled(self, highest: __m256i) -> bool {
        self.within(&cast(highest), &[0; 32], ALLOWED) == u32::MAX
    }

    #[inline(always)]
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64 {
        let [low, high] = halves(block);
        // SAFETY: `self` proves that the instructions exist.
        self.top_bits(unsafe {
            let to_top = _mm_cvtsi32_si128(7 - BIT);
            [_mm256_sll_epi16(low, to_top), _mm256_sll_epi16(high, to_top)]
        })
    }

    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        let [low, high] = halves(block);
        // SAFETY: `self` proves that the instruction exists.
        self.top_bits(unsafe { [_mm256_cmpeq_epi8(low, each_byte(byte)), _mm256_cmpeq_epi8(high, each_byte(byte))] })
    }

    /// `pext` would do it in one step, but takes hundreds of cycles on AMD's processors before Zen 3.
    #[inline(always)]
    fn extract(self, marks: [u64; 4], ends: [u64; 4]) -> [u64; 4] {
        let marks: __m256i = cast(marks);
        let ends: __m256i = cast(ends);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            // Two bits hold one end at most. They become 0 for none, 3 for a marked one, and else 1 or 2.
            let marked = _mm256_and_si256(marks, ends);
            let marked = _mm256_and_si256(_mm256_or_si256(marked, _mm256_srli_epi16::<1>(marked)), each_byte(0x55));
            let codes = _mm256_or_si256(ends, _mm256_or_si256(marked, _mm256_add_epi8(marked, marked)));
            let low = _mm256_and_si256(codes, each_byte(15));
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(codes), each_byte(15));

            // Each step joins neighbours: the upper one's bits go after the lower one's count of them.
            let count = _mm256_shuffle_epi8(twice(NIBBLE_COUNTS), low);
            let upper = _mm256_shuffle_epi8(twice(NIBBLE_BITS.map(|bits| 4 * bits)), high);
            let upper = _mm256_shuffle_epi8(twice(SHIFTED), _mm256_or_si256(upper, count));
            let bits = _mm256_or_si256(_mm256_shuffle_epi8(twice(NIBBLE_BITS), low), upper);
            let count = _mm256_add_epi8(count, _mm256_shuffle_epi8(twice(NIBBLE_COUNTS), high));

            let bits = _mm256_maddubs_epi16(bits, _mm256_shuffle_epi8(twice(POWERS), _mm256_slli_epi16::<8>(count)));
            let count = _mm256_maddubs_epi16(count, each_byte(1));

            let lower = _mm256_set1_epi32(0xffff);
            let upper = _mm256_sllv_epi32(_mm256_srli_epi32::<16>(bits), _mm256_and_si256(count, lower));
            let bits = _mm256_or_si256(_mm256_and_si256(bits, lower), upper);
            let count = _mm256_madd_epi16(count, _mm256_set1_epi16(1));

            let lower = _mm256_set1_epi64x(0xffff_ffff);
            let upper = _mm256_sllv_epi64(_mm256_srli_epi64::<32>(bits), _mm256_and_si256(count, lower));
            cast(_mm256_or_si256(_mm256_and_si256(bits, lower), upper))
        }
    }

    #[inline(always)]
    fn pack(self, bytes: [u8; 8], mask: u8) -> [u8; 8] {
        let places = BYTE_PLACES[usize::from(mask)];
        // SAFETY: `self` proves that the instruction exists.
        let packed = unsafe { _mm_shuffle_epi8(cast([bytes, [0; 8]]), cast([places, [0; 8]])) };
        cast::<_, [[u8; 8]; 2]>(packed)[0]
    }

    #[inline(always)]
    fn within(self, text: &[u8; 32], low: &[u8; 32], span: u8) -> u32 {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let above = _mm256_sub_epi8(cast(*text), cast(*low));
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(above, _mm256_min_epu8(above, cast([span; 32])))) as u32
        }
    }

    #[inline(always)]
    fn add_offsets(self, start: [u16; 8], offsets: &[u8; 8]) -> [u16; 8] {
        // SAFETY: `self` proves that the instructions exist.
        cast(unsafe { _mm_add_epi16(cast(start), _mm_cvtepu8_epi16(cast([*offsets, [0; 8]]))) })
    }

    #[inline(always)]
    fn short_numbers(self, text: &[u8; 35], lasts: [&[u8; 8]; 2]) -> [[u32; 8]; 2] {
        let back = |by: usize| -> __m256i { cast(*text[3 - by..].first_chunk::<32>().expect("within the text")) };
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let units = |by| _mm256_subs_epu8(back(by), each_byte(b'0'));
            let tens = |by| _mm256_shuffle_epi8(twice(TENS), units(by));
            let if_digit = |by, bytes| _mm256_and_si256(bytes, _mm256_cmpgt_epi8(back(by), each_byte(b'0' - 1)));
            let low = _mm256_add_epi8(units(0), tens(1));
            let high = if_digit(1, _mm256_add_epi8(units(2), if_digit(2, tens(3))));
            let lasts = _mm256_blend_epi32::<0xf0>(cast([*lasts[0]; 4]), cast([*lasts[1]; 4]));
            let pairs = _mm256_unpacklo_epi8(_mm256_shuffle_epi8(low, lasts), _mm256_shuffle_epi8(high, lasts));
            let [first, second]: [__m128i; 2] = cast(_mm256_maddubs_epi16(pairs, _mm256_set1_epi16(100 << 8 | 1)));
            cast([_mm256_cvtepu16_epi32(first), _mm256_cvtepu16_epi32(second)])
        }
    }

    #[inline(always)]
    fn medium_numbers(self, Tails { texts: [a, b, c, d, e, f, g, h], skipped }: Tails<8, 8>) -> [u32; 8] {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let pairs = _mm256_packus_epi16(self.pairs(cast([*a, *b, *e, *f])), self.pairs(cast([*c, *d, *g, *h])));
            let skipped =
                _mm256_shuffle_epi8(cast([*skipped; 4]), cast([0u8, 1, 2, 3, 4, 5, 6, 7].map(|lane| [lane; 4])));
            self.eights(pairs, _mm256_cmpgt_epi8(skipped, cast([[4u8, 5, 6, 7]; 8])))
        }
    }

    #[inline(always)]
    fn digits_at(self, text: &[u8; 16], places: &[u8; 8]) -> [u64; 8] {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let digits = _mm_shuffle_epi8(_mm_and_si128(cast(*text), cast([15u8; 16])), cast([*places, [0; 8]]));
            cast([_mm256_cvtepu8_epi64(digits), _mm256_cvtepu8_epi64(_mm_srli_epi64::<32>(digits))])
        }
    }

    #[inline(always)]
    fn long_numbers(self, Tails { texts: [a, b, c, d], skipped }: Tails) -> [u64; 4] {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let pairs = _mm256_packus_epi16(
                self.pairs(_mm256_set_m128i(cast(*c), cast(*a))),
                self.pairs(_mm256_set_m128i(cast(*d), cast(*b))),
            );
            let skipped = _mm256_shuffle_epi8(
                _mm256_set1_epi32(i32::from_le_bytes(*skipped)),
                cast([[0u8; 8], [1; 8], [2; 8], [3; 8]]),
            );
            let eights = cast(self.eights(pairs, _mm256_cmpgt_epi8(skipped, cast([[0u8, 1, 2, 3, 4, 5, 6, 7]; 4]))));
            let high = _mm256_mul_epu32(eights, _mm256_set1_epi64x(100_000_000));
            cast(_mm256_add_epi64(high, _mm256_srli_epi64::<32>(eights)))
        }
    }
}

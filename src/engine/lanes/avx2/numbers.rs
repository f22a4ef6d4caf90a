//! AVX2's operations on numbers.

use std::arch::x86_64::*;

use bytemuck::{bytes_of, cast, pod_read_unaligned};

use super::proof::Avx2;
use crate::engine::lanes::numbers::{FourWords, NumberLanes};
use crate::engine::lanes::tables::BYTE_PLACES;
use crate::engine::lanes::width::Number;

impl Avx2 {
    /// Applies `each` to every vector of `values`, and packs the 32 resulting lanes into bytes. A lane must fit a signed
    /// byte, or with `IS_UNSIGNED` an unsigned one.
    #[inline(always)]
    fn narrow<const IS_UNSIGNED: bool, N: Number>(
        self,
        values: &[N; 32],
        each: impl Fn(__m256i) -> __m256i,
    ) -> __m256i {
        let vector = |index: usize| each(pod_read_unaligned(&bytes_of(values)[32 * index..][..32]));
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let eight = |index: usize| match N::IS_NARROW {
                true => vector(index),
                false => _mm256_packs_epi32(vector(2 * index), vector(2 * index + 1)),
            };
            let first = _mm256_packs_epi32(eight(0), eight(1));
            let second = _mm256_packs_epi32(eight(2), eight(3));
            let bytes =
                if IS_UNSIGNED { _mm256_packus_epi16(first, second) } else { _mm256_packs_epi16(first, second) };
            // Packing stays within halves, so each half has half of every vector's lanes.
            if N::IS_NARROW {
                return _mm256_permutevar8x32_epi32(bytes, cast([0u32, 4, 1, 5, 2, 6, 3, 7]));
            }
            let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
            _mm256_shuffle_epi8(halves, cast([[0u8, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]; 2]))
        }
    }

    /// Transposes the square of 32-bit lanes in each half of `rows`, by interleaving them twice.
    #[inline(always)]
    fn transpose_halves(self, mut rows: [__m256i; 4]) -> [__m256i; 4] {
        for _ in 0..2 {
            let [a, b, c, d] = rows;
            // SAFETY: `self` proves that the instructions exist.
            rows = unsafe {
                [
                    _mm256_unpacklo_epi32(a, c),
                    _mm256_unpackhi_epi32(a, c),
                    _mm256_unpacklo_epi32(b, d),
                    _mm256_unpackhi_epi32(b, d),
                ]
            };
        }
        rows
    }

    /// All ones in each lane whose last `bits` start with `byte`. The parts of a lane are given from its end backwards.
    #[inline(always)]
    fn starts_with(self, parts: &[__m256i], bits: __m256i, byte: u8) -> __m256i {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            // A shift by 64 or more gives 0, and so does a negative one. That leaves only the part that holds the byte.
            let mut first = _mm256_setzero_si256();
            for (index, &part) in parts.iter().enumerate() {
                let shift = _mm256_sub_epi64(cast([64 * (index as u64 + 1); 4]), bits);
                first = _mm256_or_si256(first, _mm256_srlv_epi64(part, shift));
            }
            _mm256_cmpeq_epi64(_mm256_and_si256(first, cast([0xffu64; 4])), cast([u64::from(byte); 4]))
        }
    }
}

impl NumberLanes for Avx2 {
    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        debug_assert!(Self::detect().is_some(), "only `detect` may make the proof");
        // SAFETY: `self` proves that the instructions exist.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn above(self, values: [u32; 8], limits: [u32; 8]) -> u8 {
        // SAFETY: `self` proves that the instructions exist.
        unsafe { _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(cast(values), cast(limits)))) as u8 }
    }

    #[inline(always)]
    fn inside(self, values: [u64; 4], first: u64, len: u64) -> u8 {
        // The comparison is signed, so the range is moved to start at the least signed number.
        const LEAST: u64 = 1 << 63;
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let moved = _mm256_add_epi64(cast(values), cast([LEAST.wrapping_sub(first); 4]));
            _mm256_movemask_pd(cast(_mm256_cmpgt_epi64(cast([LEAST ^ len; 4]), moved))) as u8
        }
    }

    #[inline(always)]
    fn equal_to<N: Number>(self, values: &[N; 32], value: N) -> u32 {
        let value = value.wide();
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            _mm256_movemask_epi8(self.narrow::<false, N>(
                values,
                #[inline(always)]
                |vector| match N::IS_NARROW {
                    true => _mm256_cmpeq_epi32(vector, cast([value as u32; 8])),
                    false => _mm256_cmpeq_epi64(vector, cast([value; 4])),
                },
            )) as u32
        }
    }

    #[inline(always)]
    fn permute(self, values: [u32; 8], places: [u32; 8]) -> [u32; 8] {
        // SAFETY: `self` proves that the instruction exists.
        cast(unsafe { _mm256_permutevar8x32_epi32(cast(values), cast(places)) })
    }

    #[inline(always)]
    fn places(self, mask: u8) -> [u32; 8] {
        // SAFETY: `self` proves that the instruction exists.
        cast(unsafe { _mm256_cvtepu8_epi32(cast([BYTE_PLACES[usize::from(mask)], [0; 8]])) })
    }

    #[inline(always)]
    fn byte_planes<const PLANES: usize, N: Number>(self, values: &[N; 32]) -> [[u8; 32]; PLANES] {
        if PLANES == 1 {
            return [cast(self.narrow::<true, N>(values, |vector| vector)); PLANES];
        }
        let mut planes = [[0; 32]; PLANES];
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            if N::IS_NARROW {
                // Each half of a row holds four values, with their bytes interleaved. That makes a square of 4 by 4 fours.
                let fours: &[[u32; 4]; 8] = bytemuck::cast_ref(values);
                let interleaved = cast([[0u8, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]; 2]);
                let mut rows = [interleaved; 4];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row =
                        _mm256_shuffle_epi8(_mm256_set_m128i(cast(fours[index + 4]), cast(fours[index])), interleaved);
                }
                planes.copy_from_slice(bytemuck::cast_slice(&self.transpose_halves(rows)[..PLANES]));
                return planes;
            }
            // Each half of a row holds two values, with their bytes interleaved. That makes a square of 8 by 8 pairs.
            let twos: &[[u64; 2]; 16] = bytemuck::cast_ref(values);
            let interleaved = cast([[0u8, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]; 2]);
            let mut rows = [interleaved; 8];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = _mm256_shuffle_epi8(_mm256_set_m128i(cast(twos[index + 8]), cast(twos[index])), interleaved);
            }
            // Interleaving the upper four rows with the lower four, three times over, transposes it.
            for _ in 0..3 {
                let before = rows;
                for index in 0..4 {
                    rows[2 * index] = _mm256_unpacklo_epi16(before[index], before[index + 4]);
                    rows[2 * index + 1] = _mm256_unpackhi_epi16(before[index], before[index + 4]);
                }
            }
            planes.copy_from_slice(bytemuck::cast_slice(&rows[..PLANES]));
        }
        planes
    }

    #[inline(always)]
    fn look_up(self, tables: [[u8; 16]; 2], places: [u8; 32]) -> [u8; 32] {
        // SAFETY: `self` proves that the instructions exist.
        cast(unsafe { _mm256_shuffle_epi8(cast(tables), cast(places)) })
    }

    #[inline(always)]
    fn keep_if_equal(self, bytes: [u8; 32], a: [u8; 32], b: [u8; 32]) -> [u8; 32] {
        // SAFETY: `self` proves that the instructions exist.
        cast(unsafe { _mm256_and_si256(cast(bytes), _mm256_cmpeq_epi8(cast(a), cast(b))) })
    }

    #[inline(always)]
    fn sum_bytes(self, bytes: [u8; 32]) -> [u64; 4] {
        // SAFETY: `self` proves that the instructions exist.
        cast(unsafe { _mm256_sad_epu8(cast(bytes), _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn read_words<const PARTS: usize>(self, windows: [&[u8; 32]; 4], lens: [u64; 4], is_whole: bool) -> FourWords {
        let each = |value: i64| -> __m256i { cast([value; 4]) };
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let mut parts = [each(0); PARTS];
            for (index, part) in parts.iter_mut().enumerate() {
                let half = |lane: usize| -> __m128i { cast(windows[lane].as_chunks::<16>().0[1 - index / 2]) };
                let even = _mm256_set_m128i(half(2), half(0));
                let odd = _mm256_set_m128i(half(3), half(1));
                let bytes =
                    if index % 2 == 0 { _mm256_unpackhi_epi64(even, odd) } else { _mm256_unpacklo_epi64(even, odd) };
                *part = _mm256_xor_si256(bytes, cast([b'0'; 32]));
            }
            let whole = each(-i64::from(is_whole));
            let bits = _mm256_slli_epi64::<3>(cast(lens));
            let signs = _mm256_and_si256(self.starts_with(&parts, bits, b'-' ^ b'0'), whole);
            let bits = _mm256_add_epi64(bits, _mm256_slli_epi64::<3>(signs));
            // An empty word starts with 0 too.
            let padded = _mm256_andnot_si256(_mm256_cmpeq_epi64(bits, each(8)), self.starts_with(&parts, bits, 0));
            let mut faults = _mm256_and_si256(padded, whole);
            if PARTS > 2 {
                faults = _mm256_or_si256(faults, _mm256_cmpgt_epi64(bits, each(8 * 19)));
            }
            let mut magnitudes = each(0);
            for index in (0..PARTS).rev() {
                let earlier = _mm256_srlv_epi64(each(-1), _mm256_subs_epu16(bits, each(64 * index as i64)));
                let digits = _mm256_andnot_si256(earlier, parts[index]);
                faults = _mm256_or_si256(faults, _mm256_subs_epu8(digits, cast([9u8; 32])));
                let twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
                let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
                let eight = _mm256_add_epi64(_mm256_mul_epu32(fours, each(10_000)), _mm256_srli_epi64::<32>(fours));
                // The multiplication takes 32 bits. Only two parts together have more.
                let mut scaled = _mm256_mul_epu32(magnitudes, each(100_000_000));
                if index + 3 == PARTS {
                    let high = _mm256_mul_epu32(_mm256_srli_epi64::<32>(magnitudes), each(100_000_000));
                    scaled = _mm256_add_epi64(scaled, _mm256_slli_epi64::<32>(high));
                }
                magnitudes = _mm256_add_epi64(scaled, eight);
            }
            FourWords { magnitudes: cast(magnitudes), signs: cast(signs), faults: cast(faults) }
        }
    }

    #[inline(always)]
    fn montgomery(self, a: [u32; 8], b: [u32; 8], modulus: u32, inverse: u32) -> [u32; 8] {
        let [a, b, modulus, inverse]: [__m256i; 4] = cast([a, b, [modulus; 8], [inverse; 8]]);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            // The multiplication takes only the even lanes, so the odd ones are moved there.
            let even = _mm256_mul_epu32(a, b);
            let odd = _mm256_mul_epu32(_mm256_shuffle_epi32::<0xf5>(a), _mm256_shuffle_epi32::<0xf5>(b));
            let even = _mm256_add_epi64(even, _mm256_mul_epu32(_mm256_mul_epu32(even, inverse), modulus));
            let odd = _mm256_add_epi64(odd, _mm256_mul_epu32(_mm256_mul_epu32(odd, inverse), modulus));
            cast(_mm256_blend_epi32::<0xaa>(_mm256_shuffle_epi32::<0xf5>(even), odd))
        }
    }

    #[inline(always)]
    fn transpose(self, rows: [[u32; 8]; 8]) -> [[u32; 8]; 8] {
        let mut rows: [__m256i; 8] = cast(rows);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            // Each quarter is transposed. Then two of the quarters change places.
            for four in rows.as_chunks_mut().0 {
                *four = self.transpose_halves(*four);
            }
            for row in 0..4 {
                let [upper, lower] = [rows[row], rows[row + 4]];
                rows[row] = _mm256_permute2x128_si256::<0x20>(upper, lower);
                rows[row + 4] = _mm256_permute2x128_si256::<0x31>(upper, lower);
            }
        }
        cast(rows)
    }
}

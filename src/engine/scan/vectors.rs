//! Operations on vectors of numbers that the compiler does not find by itself, for use within [`Kernel::enable`].
//!
//! Each has AVX2's instructions, and plain code for every other kernel.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::array::from_fn;

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

use super::kernel::Kernel;
#[cfg(target_arch = "x86_64")]
use super::lanes::BYTE_PLACES;

impl Kernel {
    /// Packs at the start those of `values` that are above `limit`, and counts them. All must be below 2^31.
    #[inline(always)]
    pub(crate) fn select_above(self, values: [u32; 8], limit: u32) -> ([u32; 8], usize) {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // SAFETY: the kernel proves that the instructions exist.
            return unsafe {
                let mask = _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(cast(values), cast([limit; 8])))) as usize;
                let places = _mm256_cvtepu8_epi32(cast([BYTE_PLACES[mask], [0; 8]]));
                (cast(_mm256_permutevar8x32_epi32(cast(values), places)), mask.count_ones() as usize)
            };
        }
        select(values, |value| value > limit)
    }

    /// Those of `values` that are among the `len` from `first` on, and the others, each packed at the start.
    /// Also counts the former. The range may wrap round.
    #[inline(always)]
    pub(crate) fn split(self, values: [u64; 4], first: u64, len: u64) -> ([[u64; 4]; 2], usize) {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // The comparison is signed, so the range is moved to start at the least signed number.
            const LEAST: u64 = 1 << 63;
            // SAFETY: the kernel proves that the instructions exist.
            return unsafe {
                let moved = _mm256_add_epi64(cast(values), cast([LEAST.wrapping_sub(first); 4]));
                let mask = _mm256_movemask_pd(cast(_mm256_cmpgt_epi64(cast([LEAST ^ len; 4]), moved))) as usize;
                let inside = _mm256_permutevar8x32_epi32(cast(values), cast(SPLITS[mask][0]));
                let outside = _mm256_permutevar8x32_epi32(cast(values), cast(SPLITS[mask][1]));
                (cast([inside, outside]), mask.count_ones() as usize)
            };
        }
        let (inside, count) = select(values, |value| value.wrapping_sub(first) < len);
        ([inside, select(values, |value| value.wrapping_sub(first) >= len).0], count)
    }

    /// A number that none of `values` is below, and one that none is above: the least and the greatest, if all have
    /// the same upper half. `None` for fewer than four.
    #[inline(always)]
    pub(crate) fn bounds(self, values: &[u64]) -> Option<[u64; 2]> {
        let last: &[u64; 4] = values.last_chunk()?;
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // AVX2 has the least and the greatest of 32 bits but not of 64, so each half goes by itself.
            let mut least: __m256i = cast(*last);
            let mut most: __m256i = cast(*last);
            // SAFETY: the kernel proves that the instructions exist.
            return unsafe {
                for &four in values.as_chunks::<4>().0 {
                    (least, most) = (_mm256_min_epu32(least, cast(four)), _mm256_max_epu32(most, cast(four)));
                }
                let [a, b]: [__m128i; 2] = cast(least);
                let [c, d]: [__m128i; 2] = cast(most);
                let least = _mm_min_epu32(a, b);
                let most = _mm_max_epu32(c, d);
                let low = _mm_unpacklo_epi64(least, most);
                let high = _mm_unpackhi_epi64(least, most);
                Some(cast(_mm_blend_epi32::<0b1100>(_mm_min_epu32(low, high), _mm_max_epu32(low, high))))
            };
        }
        Some(values.iter().fold([last[0]; 2], |[least, most], &value| [least.min(value), most.max(value)]))
    }

    /// Each of `values` as a byte. One that does not fit gives anything.
    #[inline(always)]
    pub(crate) fn to_bytes(self, values: [u64; 32]) -> [u8; 32] {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            let [a, b, c, d, e, f, g, h]: [__m256i; 8] = cast(values);
            // SAFETY: the kernel proves that the instructions exist.
            return unsafe {
                let first = _mm256_packus_epi32(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d));
                let second = _mm256_packus_epi32(_mm256_packus_epi32(e, f), _mm256_packus_epi32(g, h));
                // Packing stays within halves, so each half has two of every four values.
                let [low, high]: [__m128i; 2] = cast(_mm256_packus_epi16(first, second));
                cast([_mm_unpacklo_epi16(low, high), _mm_unpackhi_epi16(low, high)])
            };
        }
        values.map(|value| value as u8)
    }

    /// For each byte, the one bit that its lowest three bits name.
    #[inline(always)]
    pub(crate) fn one_bit_each(self, bytes: [u8; 32]) -> [u8; 32] {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            let powers = cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 4]);
            // SAFETY: the kernel proves that the instructions exist.
            return cast(unsafe { _mm256_shuffle_epi8(powers, _mm256_and_si256(cast(bytes), cast([7u8; 32]))) });
        }
        bytes.map(|byte| 1 << (byte % 8))
    }

    /// `sums`, with `addends` wherever `a` and `b` agree.
    #[inline(always)]
    pub(crate) fn add_if_equal(self, sums: [u64; 4], a: [u64; 4], b: [u64; 4], addends: [u64; 4]) -> [u64; 4] {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // SAFETY: the kernel proves that the instructions exist.
            return cast(unsafe {
                _mm256_add_epi64(cast(sums), _mm256_and_si256(_mm256_cmpeq_epi64(cast(a), cast(b)), cast(addends)))
            });
        }
        from_fn(|lane| sums[lane].wrapping_add(u64::from(a[lane] == b[lane]) * addends[lane]))
    }

    /// The same for bytes.
    #[inline(always)]
    pub(crate) fn add_if_bytes_equal(self, sums: [u8; 32], a: [u8; 32], b: [u8; 32], addends: [u8; 32]) -> [u8; 32] {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // SAFETY: the kernel proves that the instructions exist.
            return cast(unsafe {
                _mm256_add_epi8(cast(sums), _mm256_and_si256(_mm256_cmpeq_epi8(cast(a), cast(b)), cast(addends)))
            });
        }
        from_fn(|lane| sums[lane].wrapping_add(u8::from(a[lane] == b[lane]) * addends[lane]))
    }

    /// The sum of each eight bytes.
    #[inline(always)]
    pub(crate) fn sum_bytes(self, bytes: [u8; 32]) -> [u64; 4] {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2() {
            // SAFETY: the kernel proves that the instructions exist.
            return cast(unsafe { _mm256_sad_epu8(cast(bytes), _mm256_setzero_si256()) });
        }
        from_fn(|word| bytes[8 * word..][..8].iter().map(|&byte| u64::from(byte)).sum())
    }
}

/// With no branch on which values are `wanted`. The lanes after them hold anything.
#[inline(always)]
fn select<T: Copy, const N: usize>(values: [T; N], wanted: impl Fn(T) -> bool) -> ([T; N], usize) {
    let mut packed = values;
    let mut count = 0;
    for value in values {
        packed[count % N] = value;
        count += usize::from(wanted(value));
    }
    (packed, count)
}

/// For each mask of four 64-bit lanes: the places of the halves of those in it, and of the others.
#[cfg(target_arch = "x86_64")]
const SPLITS: &[[[u32; 8]; 2]; 16] = &{
    let mut table = [[[0; 8]; 2]; 16];
    let mut entry = 0;
    while entry < 16 * 2 * 8 {
        let mask = entry / 16;
        let side = entry / 8 % 2;
        let half = entry % 8;
        table[mask][side][half] = 2 * BYTE_PLACES[mask ^ (15 * side)][half / 2] as u32 % 8 + half as u32 % 2;
        entry += 1;
    }
    table
};

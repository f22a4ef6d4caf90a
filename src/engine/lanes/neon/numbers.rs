//! NEON's operations on numbers. Each works on two vectors, to be as wide as AVX2's.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::proof::Neon;
use crate::engine::lanes::numbers::NumberLanes;
use crate::engine::lanes::width::Number;

impl NumberLanes for Neon {
    #[inline(always)]
    fn above(self, values: [u32; 8], limits: [u32; 8]) -> u8 {
        let [a, b, c, d]: [uint32x4_t; 4] = cast([values, limits]);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let above = vuzp1q_u16(cast(vcgtq_u32(a, c)), cast(vcgtq_u32(b, d)));
            vaddvq_u16(vandq_u16(above, cast([1u16, 2, 4, 8, 16, 32, 64, 128]))) as u8
        }
    }

    #[inline(always)]
    fn inside(self, values: [u64; 4], first: u64, len: u64) -> u8 {
        let values: [uint64x2_t; 2] = cast(values);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let [low, high] = values.map(|two| vcltq_u64(vsubq_u64(two, vdupq_n_u64(first)), vdupq_n_u64(len)));
            vaddvq_u32(vandq_u32(vuzp1q_u32(cast(low), cast(high)), cast([1u32, 2, 4, 8]))) as u8
        }
    }

    #[inline(always)]
    fn permute(self, values: [u32; 8], places: [u32; 8]) -> [u32; 8] {
        let places: [uint32x4_t; 2] = cast(places);
        // SAFETY: `self` proves that the instructions exist.
        cast(places.map(|places| unsafe {
            // The look-up moves bytes, so each place becomes those of its four bytes.
            vqtbl2q_u8(cast(values), cast(vmlaq_n_u32(vdupq_n_u32(0x0302_0100), places, 0x0404_0404)))
        }))
    }

    #[inline(always)]
    fn byte_planes<const PLANES: usize, N: Number>(self, values: &[N; 32]) -> [[u8; 32]; PLANES] {
        // Sixteen values fill this many rows. Any further rows are not used.
        let len = size_of::<N>();
        let rows: &[[u8; 16]] = bytemuck::cast_slice(values);
        let mut halves: [[uint8x16_t; 8]; 2] =
            [0, 1].map(|half| std::array::from_fn(|row| cast(rows[half * len + row % len])));
        // Putting the even bytes before the odd ones, two or three times over, sorts them by their place in a value.
        for _ in 0..len.ilog2() {
            // SAFETY: `self` proves that the instructions exist.
            halves = halves.map(|rows| {
                std::array::from_fn(|row| unsafe {
                    let [a, b] = [rows[2 * row % len], rows[2 * row % len + 1]];
                    if row < len / 2 { vuzp1q_u8(a, b) } else { vuzp2q_u8(a, b) }
                })
            });
        }
        std::array::from_fn(|plane| cast([halves[0][plane], halves[1][plane]]))
    }

    #[inline(always)]
    fn look_up(self, tables: [[u8; 16]; 2], places: [u8; 32]) -> [u8; 32] {
        let halves: [uint8x16_t; 2] = cast(places);
        // SAFETY: `self` proves that the instructions exist.
        cast([0, 1].map(|half| unsafe { vqtbl1q_u8(cast(tables[half]), vandq_u8(halves[half], vdupq_n_u8(15))) }))
    }

    #[inline(always)]
    fn keep_if_equal(self, bytes: [u8; 32], a: [u8; 32], b: [u8; 32]) -> [u8; 32] {
        let [bytes, a, b]: [[uint8x16_t; 2]; 3] = cast([bytes, a, b]);
        // SAFETY: `self` proves that the instructions exist.
        cast([0, 1].map(|half| unsafe { vandq_u8(bytes[half], vceqq_u8(a[half], b[half])) }))
    }

    #[inline(always)]
    fn sum_bytes(self, bytes: [u8; 32]) -> [u64; 4] {
        let halves: [uint8x16_t; 2] = cast(bytes);
        // SAFETY: `self` proves that the instructions exist.
        cast(halves.map(|half| unsafe { vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(half))) }))
    }

    #[inline(always)]
    fn montgomery(self, a: [u32; 8], b: [u32; 8], modulus: u32, inverse: u32) -> [u32; 8] {
        let [a, b]: [[uint32x4_t; 2]; 2] = cast([a, b]);
        // SAFETY: `self` proves that the instructions exist.
        cast([(a[0], b[0]), (a[1], b[1])].map(|(a, b)| unsafe {
            let multiples = vmulq_n_u32(vmulq_u32(a, b), inverse);
            let low = vmlal_n_u32(vmull_u32(vget_low_u32(a), vget_low_u32(b)), vget_low_u32(multiples), modulus);
            let high = vmlal_high_n_u32(vmull_high_u32(a, b), multiples, modulus);
            vuzp2q_u32(cast(low), cast(high))
        }))
    }

    #[inline(always)]
    fn transpose(self, rows: [[u32; 8]; 8]) -> [[u32; 8]; 8] {
        let mut rows: [[uint32x4_t; 2]; 8] = cast(rows);
        // Interleaving the upper four rows with the lower four, three times over, transposes them.
        for _ in 0..3 {
            rows = std::array::from_fn(|row| {
                let [upper, lower] = [rows[row / 2][row % 2], rows[row / 2 + 4][row % 2]];
                // SAFETY: `self` proves that the instructions exist.
                unsafe { [vzip1q_u32(upper, lower), vzip2q_u32(upper, lower)] }
            });
        }
        cast(rows)
    }
}

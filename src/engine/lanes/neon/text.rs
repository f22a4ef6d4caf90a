//! NEON's operations on text.
//!
//! It converts numbers as the AVX2 kernel does, two to a vector. NEON has no multiply-add of
//! neighbours, so it multiplies and then adds in pairs. For `305`, reversed in its lane:
//!
//! ```text
//! digits          5   0   3   0
//! × 1, 10         5   0   3   0    added in pairs: 5, 3
//! × 1, 100          5     300      added in pairs: 305
//! ```
//!
//! Nor can it gather a mask in one step, so each byte is given the weight of its place, and
//! neighbours are added up. For the digits of `12 3 45 `:
//!
//! ```text
//! text       31 32 20 33 20 34 35 20
//! has bit 4  ff ff 00 ff 00 ff ff 00
//! weighted    1  2  0  8  0 32 64  0    3, 8, 32, 64, then 11, 96, then 107 = 0b0110_1011
//! ```

use std::arch::aarch64::*;

use bytemuck::cast;

use super::proof::Neon;
use crate::engine::lanes::tables::{BYTE_PLACES, SHORT_SHUFFLES};
use crate::engine::lanes::text::{Block, DIGIT_BIT, Spelling, Tails, TextLanes};

impl Neon {
    /// For lanes that hold a number last digit first: its value.
    #[inline(always)]
    fn two_short_numbers(self, reversed: uint8x16_t) -> uint64x2_t {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let digits = vqsubq_u8(reversed, vdupq_n_u8(b'0'));
            let pairs = vpaddlq_u8(vmulq_u8(digits, cast([[1u8, 10]; 8])));
            cast(vpaddlq_u16(vmulq_u16(pairs, cast([[1u16, 100]; 4]))))
        }
    }

    /// The digits' values, every other one times ten.
    #[inline(always)]
    fn weighted(self, text: &[u8; 16]) -> uint8x16_t {
        // SAFETY: `self` proves that the instructions exist.
        unsafe { vmulq_u8(vqsubq_u8(cast(*text), vdupq_n_u8(b'0')), cast([[10u8, 1]; 8])) }
    }

    #[inline(always)]
    fn two_long_numbers(self, first: &[u8; 16], second: &[u8; 16], skipped: [u8; 2]) -> uint64x2_t {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let kept = vshlq_u64(vdupq_n_u64(u64::MAX), cast(skipped.map(|pairs| 8 * i64::from(pairs))));
            let pairs = vandq_u8(vpaddq_u8(self.weighted(first), self.weighted(second)), cast(kept));
            let fours = vmlaq_n_u16(vshrq_n_u16::<8>(cast(pairs)), vandq_u16(cast(pairs), vdupq_n_u16(0xff)), 100);
            let eights: uint64x2_t = cast(vmlal_n_u16(vshrq_n_u32::<16>(cast(fours)), vmovn_u32(cast(fours)), 10_000));
            vmlal_n_u32(vshrq_n_u64::<32>(eights), vmovn_u64(eights), 100_000_000)
        }
    }
}

#[inline(always)]
fn quarters(block: &Block) -> [uint8x16_t; 4] {
    cast(*block)
}

impl TextLanes for Neon {
    /// All ones while every byte has been allowed.
    type Findings = uint8x16_t;

    #[inline(always)]
    fn no_findings(self) -> uint8x16_t {
        // Every strip starts with this call.
        debug_assert!(Self::detect().is_some(), "only `detect` may make the proof");
        cast([u8::MAX; 16])
    }

    #[inline(always)]
    fn inspect(self, spelling: Spelling, allowed: &mut uint8x16_t, block: &Block, before: &Block) -> u64 {
        for (bytes, before) in quarters(block).into_iter().zip(quarters(before)) {
            // SAFETY: `self` proves that the instructions exist.
            unsafe {
                let within =
                    |first: u8, last: u8| vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(first)), vdupq_n_u8(last - first));
                let control = if spelling == Spelling::Exact { within(b'\n', b'\n') } else { within(b'\t', b'\r') };
                let blank = vorrq_u8(within(b' ', b' '), control);
                let in_word = vcgtq_u8(before, vdupq_n_u8(b' '));
                let (separator, digit) = if spelling == Spelling::Loose {
                    let blank = vbicq_u8(blank, vceqq_u8(before, vdupq_n_u8(b'+')));
                    (vorrq_u8(blank, vbicq_u8(within(b'+', b'+'), in_word)), within(b'0', b'9'))
                } else {
                    (blank, vorrq_u8(within(b'1', b'9'), vandq_u8(within(b'0', b'0'), in_word)))
                };
                *allowed = vandq_u8(*allowed, vorrq_u8(separator, digit));
            }
        }
        self.with_bit::<DIGIT_BIT>(block)
    }

    #[inline(always)]
    fn is_well_spelled(self, allowed: uint8x16_t) -> bool {
        // SAFETY: `self` proves that the instruction exists.
        unsafe { vminvq_u8(allowed) == u8::MAX }
    }

    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        // SAFETY: `self` proves that the instruction exists.
        self.with_bit::<0>(&cast(quarters(block).map(|bytes| unsafe { vceqq_u8(bytes, vdupq_n_u8(byte)) })))
    }

    #[inline(always)]
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64 {
        let weights: uint8x16_t = cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 2]);
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let [a, b, c, d] = quarters(block).map(|bytes| vandq_u8(vtstq_u8(bytes, vdupq_n_u8(1 << BIT)), weights));
            let sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
            vgetq_lane_u64::<0>(cast(vpaddq_u8(sums, sums)))
        }
    }

    #[inline(always)]
    fn pack(self, bytes: [u8; 8], mask: u8) -> [u8; 8] {
        let places = BYTE_PLACES[usize::from(mask)];
        // SAFETY: `self` proves that the instruction exists.
        cast(unsafe { vtbl1_u8(cast(bytes), cast(places)) })
    }

    #[inline(always)]
    fn short_numbers(self, window: &[u8; 16], ends: usize) -> [u64; 4] {
        let shuffles: [uint8x16_t; 2] = cast(SHORT_SHUFFLES.0[ends]);
        // SAFETY: `self` proves that the instruction exists.
        cast(shuffles.map(|shuffle| self.two_short_numbers(unsafe { vqtbl1q_u8(cast(*window), shuffle) })))
    }

    #[inline(always)]
    fn long_numbers(self, Tails { texts: [a, b, c, d], skipped }: Tails) -> [u64; 4] {
        let [first, second] = cast(*skipped);
        cast([self.two_long_numbers(a, b, first), self.two_long_numbers(c, d, second)])
    }
}

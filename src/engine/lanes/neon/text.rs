//! NEON's operations on text.
//!
//! It converts numbers as the AVX2 kernel does. NEON has no multiply-add of neighbours, so it multiplies and then adds in
//! pairs. For `1305`:
//!
//! ```text
//! digits          1   3   0   5
//! × 10, 1        10   3   0   5    added in pairs: 13, 5
//! × 100, 1         1300     5      added: 1305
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
use crate::engine::lanes::tables::BYTE_PLACES;
use crate::engine::lanes::text::{Block, DIGIT_BIT, Spelling, Tails, TextLanes};

impl Neon {
    /// The numbers whose last digits are at `lasts`, among the last 16 bytes of `text`.
    #[inline(always)]
    fn eight_short_numbers(self, text: &[u8; 19], lasts: &[u8; 8]) -> [u32; 8] {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let [units, tens, hundreds, thousands] = [3, 2, 1, 0].map(|start| {
                vqtbl1_u8(cast(*text[start..].first_chunk::<16>().expect("within the text")), cast(*lasts))
            });
            let value = |digits| vqsub_u8(digits, vdup_n_u8(b'0'));
            let if_digit = |digits, values| vand_u8(values, vcge_u8(digits, vdup_n_u8(b'0')));
            let low = vmla_u8(value(units), value(tens), vdup_n_u8(10));
            let high = vmla_u8(value(hundreds), if_digit(hundreds, value(thousands)), vdup_n_u8(10));
            let numbers = vmlal_u8(vmovl_u8(low), if_digit(tens, high), vdup_n_u8(100));
            cast([vmovl_u16(vget_low_u16(numbers)), vmovl_high_u16(numbers)])
        }
    }

    /// The number that each 8 bytes of `texts` make. Only the pairs of digits that are `kept` count.
    #[inline(always)]
    fn eights(self, texts: [uint8x16_t; 2], kept: uint8x16_t) -> uint32x4_t {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let [first, second] = texts.map(|text| vmulq_u8(vqsubq_u8(text, vdupq_n_u8(b'0')), cast([[10u8, 1]; 8])));
            let pairs = vandq_u8(vpaddq_u8(first, second), kept);
            let fours = vmlaq_n_u16(vshrq_n_u16::<8>(cast(pairs)), vandq_u16(cast(pairs), vdupq_n_u16(0xff)), 100);
            vmlal_n_u16(vshrq_n_u32::<16>(cast(fours)), vmovn_u32(cast(fours)), 10_000)
        }
    }

    #[inline(always)]
    fn four_medium_numbers(self, texts: [[u8; 8]; 4], skipped: [u8; 4]) -> uint32x4_t {
        let bits = skipped.map(|pairs| 8 * i32::from(pairs.saturating_sub(4)));
        // SAFETY: `self` proves that the instructions exist.
        self.eights(cast(texts), cast(unsafe { vshlq_u32(vdupq_n_u32(u32::MAX), cast(bits)) }))
    }

    #[inline(always)]
    fn two_long_numbers(self, first: &[u8; 16], second: &[u8; 16], skipped: [u8; 2]) -> uint64x2_t {
        // SAFETY: `self` proves that the instructions exist.
        unsafe {
            let kept = vshlq_u64(vdupq_n_u64(u64::MAX), cast(skipped.map(|pairs| 8 * i64::from(pairs))));
            let eights: uint64x2_t = cast(self.eights(cast([*first, *second]), cast(kept)));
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
    fn short_numbers(self, text: &[u8; 35], lasts: [&[u8; 8]; 2]) -> [[u32; 8]; 2] {
        [0, 1].map(|half| {
            self.eight_short_numbers(text[16 * half..].first_chunk().expect("within the text"), lasts[half])
        })
    }

    #[inline(always)]
    fn medium_numbers(self, Tails { texts: [a, b, c, d, e, f, g, h], skipped }: Tails<8, 8>) -> [u32; 8] {
        let [first, second] = cast(*skipped);
        cast([self.four_medium_numbers([*a, *b, *c, *d], first), self.four_medium_numbers([*e, *f, *g, *h], second)])
    }

    #[inline(always)]
    fn long_numbers(self, Tails { texts: [a, b, c, d], skipped }: Tails) -> [u64; 4] {
        let [first, second] = cast(*skipped);
        cast([self.two_long_numbers(a, b, first), self.two_long_numbers(c, d, second)])
    }
}

//! AVX-512's operations on text.
//!
//! Numbers are converted a block at a time. Each byte first becomes the value of the two digits that end with it, with
//! a flag (`*`) if either is not a digit. A compression lists the places where numbers end. From there, a permutation
//! gathers every other byte backwards, eight for each number, and all beyond the first flag are cleared:
//!
//! ```text
//! text       9   8   _   1   2   3   4   5   _
//! pairs     9*  98  0*  1*  12  23  34  45  0*
//! gathered  45  23  1*  98 ...                   for the second number
//! cleared   45  23   1   0 ...                   45 + 100 × 23 + 10,000 × 1
//! ```

use bytemuck::cast;

use super::instructions::{Instructions, Vector};
use crate::engine::lanes::text::{Block, Spelling, Tails, TextLanes};

/// The `narrow` kernel does what would gain nothing from wider vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx512<I, N> {
    pub instructions: I,
    pub narrow: N,
}

const FLAG: u8 = 0x80;

/// A constant vector, from the byte at each place.
macro_rules! vector {
    (|$place:ident| $byte:expr) => {
        const {
            let mut vector: Vector = [0; 64];
            let mut $place = 0u8;
            while $place < 64 {
                vector[$place as usize] = $byte;
                $place += 1;
            }
            vector
        }
    };
}

impl<I: Instructions, N> Avx512<I, N> {
    /// The values of the eight numbers whose `pairs` of digits were gathered.
    #[inline(always)]
    fn join(&self, pairs: Vector) -> [u64; 8] {
        let cpu = self.instructions;
        // Subtracting 1 sets the bits below the first flag. It leaves the later flags, which are then taken away.
        let flags = cpu.and_si512(pairs, [FLAG; 64]);
        let pairs = cpu.and_si512(pairs, cpu.andnot_si512(flags, cpu.add_epi64(flags, [u8::MAX; 64])));
        let fours = cpu.maddubs_epi16(pairs, cast([[1u8, 100]; 32]));
        let eights = cpu.madd_epi16(fours, cast([[1u16, 10_000]; 16]));
        let high = cpu.mul_epu32(cpu.srlv_epi64(eights, cast([32u64; 8])), cast([100_000_000u64; 8]));
        cast(cpu.add_epi64(high, cpu.and_si512(eights, cast([0xffff_ffffu64; 8]))))
    }

    #[inline(always)]
    fn convert_blocks(&self, text: &[u8], ends: &[u64], out: &mut [u64]) -> usize {
        let cpu = self.instructions;
        // Every block gets as many rounds as the fullest needs, so that the branch is predictable.
        let rounds = ends.iter().fold(0, |most, ends| ends.count_ones().max(most)).div_ceil(8) as usize;
        let mut earlier_pairs = [FLAG; 64];
        let mut count = 0;
        for ((&block, &before), &ends) in text[1..].as_chunks().0.iter().zip(text.as_chunks().0).zip(ends) {
            let units = cpu.add_epi8(block, [b'0'.wrapping_neg(); 64]);
            let tens = vector!(|byte| if byte.is_ascii_digit() { 10 * (byte - b'0') } else { FLAG });
            let pairs = cpu.add_epi8(units, cpu.permutexvar_epi8(before, tens));
            let pairs = cpu.mask_blend_epi8(cpu.cmple_epu8_mask(units, [9; 64]), [FLAG; 64], pairs);
            // The places of the last digits, counted from the start of the earlier block.
            let lasts = cpu.maskz_compress_epi8(ends, vector!(|place| 63 + place));
            let mut numbers = vector!(|place| place / 8);
            for eight in &mut out[count..].as_chunks_mut().0[..rounds] {
                let backwards = vector!(|place| (place % 8 * 2).wrapping_neg());
                let places = cpu.add_epi8(cpu.permutexvar_epi8(numbers, lasts), backwards);
                *eight = self.join(cpu.permutex2var_epi8(earlier_pairs, places, pairs));
                numbers = cpu.add_epi8(numbers, [8; 64]);
            }
            earlier_pairs = pairs;
            count += ends.count_ones() as usize;
        }
        count
    }
}

impl<I: Instructions, N: TextLanes> TextLanes for Avx512<I, N> {
    /// Has a bit set once a byte was not allowed.
    type Findings = u64;

    #[inline(always)]
    fn no_findings(self) -> u64 {
        0
    }

    #[inline(always)]
    fn inspect(self, spelling: Spelling, findings: &mut u64, block: &Block, before: &Block) -> u64 {
        let cpu = self.instructions;
        // Only a blank finds itself in this table.
        let table = match spelling {
            Spelling::Exact => vector!(|byte| if byte == b'\n' { byte } else { b' ' }),
            _ => vector!(|byte| if matches!(byte, b'\t'..=b'\r') { byte } else { b' ' }),
        };
        let blanks = cpu.cmpeq_epi8_mask(cpu.permutexvar_epi8(*block, table), *block);
        let digits = cpu.cmple_epu8_mask(cpu.add_epi8(*block, [b'0'.wrapping_neg(); 64]), [9; 64]);
        let starts_word = cpu.cmple_epu8_mask(*before, [b' '; 64]);
        *findings |= match spelling {
            Spelling::Loose => !(digits | blanks & !self.equal(before, b'+') | self.equal(block, b'+') & starts_word),
            _ => !(digits | blanks) | self.equal(block, b'0') & starts_word,
        };
        digits
    }

    #[inline(always)]
    fn is_well_spelled(self, findings: u64) -> bool {
        findings == 0
    }

    #[inline(always)]
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64 {
        self.instructions.test_epi8_mask(*block, [1 << BIT; 64])
    }

    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        self.instructions.cmpeq_epi8_mask(*block, [byte; 64])
    }

    #[inline(always)]
    fn extract(self, marks: [u64; 4], ends: [u64; 4]) -> [u64; 4] {
        self.narrow.extract(marks, ends)
    }

    #[inline(always)]
    fn pack(self, bytes: [u8; 8], mask: u8) -> [u8; 8] {
        self.narrow.pack(bytes, mask)
    }

    #[inline(always)]
    fn within(self, text: &[u8; 32], low: &[u8; 32], span: u8) -> u32 {
        self.narrow.within(text, low, span)
    }

    #[inline(always)]
    fn add_offsets(self, start: [u16; 8], offsets: &[u8; 8]) -> [u16; 8] {
        self.narrow.add_offsets(start, offsets)
    }

    #[inline(always)]
    fn short_numbers(self, window: &[u8; 16], ends: usize) -> [u64; 4] {
        self.narrow.short_numbers(window, ends)
    }

    #[inline(always)]
    fn long_numbers(self, tails: Tails) -> [u64; 4] {
        self.narrow.long_numbers(tails)
    }

    #[inline(always)]
    fn block_converter(self) -> Option<impl Fn(&[u8], &[u64], &mut [u64]) -> usize> {
        Some(
            #[inline(always)]
            move |text: &[u8], ends: &[u64], out: &mut [u64]| self.convert_blocks(text, ends, out),
        )
    }
}

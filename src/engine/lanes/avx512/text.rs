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
use crate::engine::lanes::hints::{PREFETCH_DISTANCE, prefetch};
use crate::engine::lanes::text::{Block, BlockConverter, DIGIT_BIT, Spelling, Tails, TextLanes};
use crate::engine::lanes::width::Number;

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

/// The pairs of digits in a block and in the one before it, and the places of the last digits of the block's numbers.
#[derive(Clone, Copy)]
struct Pairs {
    earlier: Vector,
    own: Vector,
    lasts: Vector,
}

impl<I: Instructions, N> Avx512<I, N> {
    /// Each byte gets the pair that is `offsets` from the end of the number that `numbers` names.
    #[inline(always)]
    fn gather(&self, pairs: Pairs, numbers: Vector, offsets: Vector) -> Vector {
        let cpu = self.instructions;
        let places = cpu.add_epi8(cpu.permutexvar_epi8(numbers, pairs.lasts), offsets);
        cpu.permutex2var_epi8(pairs.earlier, places, pairs.own)
    }

    /// Clears what follows the first flag in each lane, and joins neighbours. `less_one` subtracts 1 from each lane.
    #[inline(always)]
    fn join_fours(&self, gathered: Vector, less_one: impl Fn(Vector) -> Vector) -> Vector {
        let cpu = self.instructions;
        // Subtracting 1 sets the bits below the first flag. It leaves the later flags, which are then taken away.
        let flags = cpu.and_si512(gathered, [FLAG; 64]);
        let kept = cpu.and_si512(gathered, cpu.andnot_si512(flags, less_one(flags)));
        cpu.maddubs_epi16(kept, cast([[1u8, 100]; 32]))
    }

    /// Stores numbers of up to 4 digits in lanes of `BYTES = 2`, or of up to 8 in lanes of 4. A whole vector of such lanes
    /// is converted at once, and then spread over as many of `out` as `T` is wider.
    #[inline(always)]
    fn store_small<const BYTES: u8, T: Number>(&self, pairs: Pairs, out: &mut [Vector]) {
        let cpu = self.instructions;
        let width = size_of::<T>() as u8;
        // Neighbouring numbers go to neighbouring lanes of `T`, so shifts can widen the numbers in order.
        let mut numbers = vector!(|place| {
            let width = size_of::<T>() as u8;
            place / width + place % width / BYTES * (64 / width)
        });
        for spread in out.chunks_mut((width / BYTES).into()) {
            let gathered = self.gather(pairs, numbers, vector!(|place| (place % BYTES * 2).wrapping_neg()));
            let mut values = self.join_fours(
                gathered,
                #[inline(always)]
                |flags| {
                    if BYTES == 2 { cpu.add_epi16(flags, [u8::MAX; 64]) } else { cpu.add_epi32(flags, [u8::MAX; 64]) }
                },
            );
            if BYTES == 4 {
                values = cpu.madd_epi16(values, cast([[1u16, 10_000]; 16]));
            }
            for out in spread {
                *out = cpu.and_si512(
                    values,
                    vector!(|place| if place % (size_of::<T>() as u8) < BYTES { u8::MAX } else { 0 }),
                );
                values = cpu.srlv_epi64(values, cast([8 * u64::from(BYTES); 8]));
            }
            numbers = cpu.add_epi8(numbers, [64 / BYTES; 64]);
        }
    }

    /// Stores numbers of up to 16 digits, or with `has_top` of up to 20.
    #[inline(always)]
    fn store_long(&self, pairs: Pairs, has_top: bool, out: &mut [Vector]) {
        let cpu = self.instructions;
        let backwards = vector!(|place| (place % 8 * 2).wrapping_neg());
        let mut numbers = vector!(|place| place / 8);
        for eight in out {
            let gathered = self.gather(pairs, numbers, backwards);
            *eight = self.join(gathered);
            if has_top {
                let tops = self.gather(pairs, numbers, cpu.add_epi8(backwards, [16u8.wrapping_neg(); 64]));
                let tops = cpu.maskz_mov_epi64(cpu.testn_epi64_mask(gathered, [FLAG; 64]), self.join_eights(tops));
                // The factor 10^16 has over 32 bits, so it is applied as 5^8 twice and a shift.
                let tops = cpu.mul_epu32(cpu.mul_epu32(tops, cast([390_625u64; 8])), cast([390_625u64; 8]));
                *eight = cpu.add_epi64(*eight, cpu.sllv_epi64(tops, cast([16u64; 8])));
            }
            numbers = cpu.add_epi8(numbers, [8; 64]);
        }
    }

    /// The value of the 16 digits that each 64-bit lane has gathered.
    #[inline(always)]
    fn join(&self, gathered: Vector) -> Vector {
        let cpu = self.instructions;
        let eights = self.join_eights(gathered);
        let high = cpu.mul_epu32(cpu.srlv_epi64(eights, cast([32u64; 8])), cast([100_000_000u64; 8]));
        cpu.add_epi64(high, cpu.and_si512(eights, cast([0xffff_ffffu64; 8])))
    }

    /// The values of the lower and the upper eight digits that each 64-bit lane has gathered.
    #[inline(always)]
    fn join_eights(&self, gathered: Vector) -> Vector {
        let cpu = self.instructions;
        let fours = self.join_fours(
            gathered,
            #[inline(always)]
            |flags| cpu.add_epi64(flags, [u8::MAX; 64]),
        );
        cpu.madd_epi16(fours, cast([[1u16, 10_000]; 16]))
    }

    /// Stores `VECTORS` vectors for every block, so that there is no branch on its count of numbers.
    #[inline(always)]
    fn convert_blocks<const VECTORS: usize, T: Number>(
        &self,
        text: &[u8],
        ends: &[u64],
        digits: u32,
        out: &mut [T],
    ) -> usize {
        let cpu = self.instructions;
        let mut earlier = [FLAG; 64];
        let mut count = 0;
        for ((block, &before), &ends) in text[1..].as_chunks().0.iter().zip(text.as_chunks().0).zip(ends) {
            prefetch(block.as_ptr().wrapping_add(PREFETCH_DISTANCE));
            let units = cpu.add_epi8(*block, [b'0'.wrapping_neg(); 64]);
            let tens = vector!(|byte| if byte.is_ascii_digit() { 10 * (byte - b'0') } else { FLAG });
            let own = cpu.add_epi8(units, cpu.permutexvar_epi8(before, tens));
            let own = cpu.mask_blend_epi8(cpu.cmple_epu8_mask(units, [9; 64]), [FLAG; 64], own);
            // The places are counted from the start of the earlier block.
            let pairs = Pairs { earlier, own, lasts: cpu.maskz_compress_epi8(ends, vector!(|place| 63 + place)) };
            let room = bytemuck::cast_slice_mut(&mut out[count..][..64 / size_of::<T>() * VECTORS]);
            match digits {
                ..=4 => self.store_small::<2, T>(pairs, room),
                5..=8 => self.store_small::<4, T>(pairs, room),
                _ => self.store_long(pairs, digits > 16, room),
            }
            earlier = own;
            count += ends.count_ones() as usize;
        }
        count
    }
}

impl<I: Instructions, N: TextLanes> TextLanes for Avx512<I, N> {
    /// The first is 0 while every byte is allowed. The second gets a 0 where a byte is out of place.
    type Findings = [Vector; 2];

    #[inline(always)]
    fn no_findings(self) -> [Vector; 2] {
        [[0; 64], [u8::MAX; 64]]
    }

    #[inline(always)]
    fn inspect(self, spelling: Spelling, findings: &mut [Vector; 2], block: &Block, before: &Block) -> u64 {
        let cpu = self.instructions;
        // Only a byte that is allowed finds itself in this table.
        let table = match spelling {
            Spelling::Exact => vector!(|byte| if matches!(byte, b'\n' | b'0'..=b'9') { byte } else { b' ' }),
            Spelling::Plain => vector!(|byte| if matches!(byte, b'\t'..=b'\r' | b'0'..=b'9') { byte } else { b' ' }),
            Spelling::Loose => {
                vector!(|byte| if matches!(byte, b'\t'..=b'\r' | b'+' | b'0'..=b'9') { byte } else { b' ' })
            }
        };
        let [strange, placed] = findings;
        *strange = cpu.or_si512(*strange, cpu.xor_si512(cpu.permutexvar_epi8(*block, table), *block));
        // Each of these is 0 where the byte, or the one before it, is as its name says.
        let after_blank = cpu.subs_epu8(*before, [b' '; 64]);
        if spelling == Spelling::Loose {
            let after_word = cpu.subs_epu8([b' ' + 1; 64], *before);
            let non_digit = cpu.subs_epu8(*block, [b'0' - 1; 64]);
            *placed = cpu.min_epu8(*placed, cpu.or_si512(after_word, cpu.xor_si512(*block, [b'+'; 64])));
            *placed = cpu.min_epu8(*placed, cpu.or_si512(non_digit, cpu.xor_si512(*before, [b'+'; 64])));
        } else {
            *placed = cpu.min_epu8(*placed, cpu.or_si512(after_blank, cpu.xor_si512(*block, [b'0'; 64])));
        }
        self.with_bit::<DIGIT_BIT>(block)
    }

    #[inline(always)]
    fn is_well_spelled(self, [strange, placed]: [Vector; 2]) -> bool {
        self.equal(&strange, 0) & !self.equal(&placed, 0) == u64::MAX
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
        let mut packed = marks;
        for (packed, ends) in packed.iter_mut().zip(ends) {
            *packed = self.instructions.pext_u64(*packed, ends);
        }
        packed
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
    fn short_numbers(self, text: &[u8; 35], lasts: [&[u8; 8]; 2]) -> [[u32; 8]; 2] {
        self.narrow.short_numbers(text, lasts)
    }

    #[inline(always)]
    fn medium_numbers(self, tails: Tails<8, 8>) -> [u32; 8] {
        self.narrow.medium_numbers(tails)
    }

    #[inline(always)]
    fn long_numbers(self, tails: Tails) -> [u64; 4] {
        self.narrow.long_numbers(tails)
    }

    #[inline(always)]
    fn block_converter(self) -> Option<impl BlockConverter> {
        Some(self)
    }
}

impl<I: Instructions, N> BlockConverter for Avx512<I, N> {
    #[inline(always)]
    fn convert<const DIGITS: u32, T: Number>(&self, text: &[u8], ends: &[u64], out: &mut [T]) -> usize {
        let mut most = 0;
        for ends in ends {
            most = ends.count_ones().max(most);
        }
        match most.div_ceil(64 / size_of::<T>() as u32) {
            0 | 1 => self.convert_blocks::<1, T>(text, ends, DIGITS, out),
            2 => self.convert_blocks::<2, T>(text, ends, DIGITS, out),
            _ if T::IS_NARROW => unreachable!("a block has at most 32 numbers"),
            3 => self.convert_blocks::<3, T>(text, ends, DIGITS, out),
            _ => self.convert_blocks::<4, T>(text, ends, DIGITS, out),
        }
    }
}

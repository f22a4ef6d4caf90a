//! The kernel for any processor: eight bytes at a time, in ordinary 64-bit words.
//!
//! A byte is compared by adding a constant that carries into its top bit. To test for `1` to `9`:
//!
//! ```text
//! text          20 30 37 3a    " 07:"
//! + 80 - 31     6f 7f 86 89    the top bit is set from '1' on
//! + 7f - 39     66 76 7d 80    and here from past '9' on, so only '7' has the first alone
//! ```
//!
//! One multiplication gathers a bit from each byte into a mask. Three more join eight digits into a
//! number, since each adds a neighbour times 10, 100 or 10,000. For `12345678`:
//!
//! ```text
//! text    31 32 33 34 35 36 37 38
//! digits   1  2  3  4  5  6  7  8
//! pairs   12    34    56    78
//! fours   1234        5678           1234 × 10,000 + 5678
//! ```

use std::array::from_fn;

use super::numbers::NumberLanes;
use super::text::{Block, DIGIT_BIT, Spelling, Tails, TextLanes};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Portable;

const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

const TOP_BITS: u64 = each_byte(0x80);
const DIGIT_BITS: u64 = each_byte(0x10);

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_le(bytemuck::pod_read_unaligned(&bytes[8 * index..][..8]))
}

/// Top bits for the bytes in `first..=last`. Every byte must be ASCII.
#[inline(always)]
fn within(word: u64, first: u8, last: u8) -> u64 {
    word.wrapping_add(each_byte(0x80 - first)) & !word.wrapping_add(each_byte(0x7f - last))
}

/// The number that eight digits' values make.
#[inline(always)]
fn join(digits: u64) -> u64 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The number that the digits of `text` make, after so many `skipped` pairs of bytes.
#[inline(always)]
fn join_after(text: u64, skipped: u8) -> u64 {
    let digits = text & DIGIT_BITS;
    join(text & u64::MAX.unbounded_shl(16 * u32::from(skipped)) & (digits - (digits >> 4)))
}

impl NumberLanes for Portable {}

impl TextLanes for Portable {
    /// Has a top bit set once a byte was not allowed.
    type Findings = u64;

    #[inline(always)]
    fn no_findings(self) -> u64 {
        0
    }

    #[inline(always)]
    fn inspect(self, spelling: Spelling, findings: &mut u64, block: &Block, before: &Block) -> u64 {
        for index in 0..8 {
            let bytes = word(block, index);
            let before = word(before, index);
            let is = |word: u64, byte: u8| within(word, byte, byte);
            let control = if spelling == Spelling::Exact { is(bytes, b'\n') } else { within(bytes, b'\t', b'\r') };
            let blank = is(bytes, b' ') | control;
            let after_digit = before << 3;
            let allowed = if spelling == Spelling::Loose {
                within(bytes, b'0', b'9') | (blank | is(bytes, b'+') & !after_digit) & !is(before, b'+')
            } else {
                blank | within(bytes, b'1', b'9') | is(bytes, b'0') & after_digit
            };
            *findings |= bytes | !allowed;
        }
        self.with_bit::<DIGIT_BIT>(block)
    }

    #[inline(always)]
    fn is_well_spelled(self, findings: u64) -> bool {
        findings & TOP_BITS == 0
    }

    #[inline(always)]
    fn equal(self, block: &Block, byte: u8) -> u64 {
        self.with_bit::<0>(&block.map(|own| u8::from(own == byte)))
    }

    #[inline(always)]
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64 {
        (0..8).fold(0, |mask, index| {
            let bits = word(block, index) >> BIT & each_byte(1);
            mask | bits.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * index)
        })
    }

    #[inline(always)]
    fn short_numbers(self, text: &[u8; 35], lasts: [&[u8; 8]; 2]) -> [[u32; 8]; 2] {
        // Each byte gets the number that would end with it, since compilers make vector code of that.
        let mut numbers = [0; 32];
        for (last, number) in numbers.iter_mut().enumerate() {
            let value = |back: usize| text[3 + last - back].saturating_sub(b'0');
            let if_digit = |back: usize| u8::from(text[3 + last - back] >= b'0').wrapping_neg();
            let low = value(0).wrapping_add(value(1).wrapping_mul(10));
            let high = value(2).wrapping_add(value(3).wrapping_mul(10) & if_digit(2)) & if_digit(1);
            *number = u16::from(low) + 100 * u16::from(high);
        }
        from_fn(|half| from_fn(|lane| numbers[16 * half + usize::from(lasts[half][lane] % 16)].into()))
    }

    #[inline(always)]
    fn medium_numbers(self, Tails { texts, skipped }: Tails<8, 8>) -> [u32; 8] {
        from_fn(|lane| join_after(word(texts[lane], 0), skipped[lane].saturating_sub(4)) as u32)
    }

    #[inline(always)]
    fn long_numbers(self, Tails { texts, skipped }: Tails) -> [u64; 4] {
        from_fn(|lane| {
            let high = join_after(word(texts[lane], 0), skipped[lane]);
            high * 100_000_000 + join_after(word(texts[lane], 1), skipped[lane].saturating_sub(4))
        })
    }
}

//! The operations on text that the scanner is written with.

use std::convert::Infallible;

use super::tables::BYTE_PLACES;
use super::width::Number;

/// 64 bytes of text. Bit `i` of a mask belongs to byte `i`.
pub type Block = [u8; 64];

/// In well-spelled text, only digits have this bit.
pub const DIGIT_BIT: i32 = 4;

/// Which spellings of numbers a kernel accepts. This is always a compile-time constant, so each variant gets its own
/// code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// Digits, spaces and line feeds. No number starts with 0.
    Exact,
    /// Other ASCII whitespace too, though a kernel may refuse tabs.
    Plain,
    /// Any ASCII whitespace, and a number may start with `+` or 0.
    Loose,
}

/// The `LEN` bytes that end with each of several numbers. Any byte below `0` counts as that digit.
#[derive(Clone, Copy)]
pub struct Tails<'a, const LANES: usize = 4, const LEN: usize = 16> {
    pub texts: [&'a [u8; LEN]; LANES],
    /// For each number, how many pairs of bytes at the start of its last 16 belong to earlier numbers. Whole pairs are
    /// enough, since a separator comes between two numbers. It may be up to 16, though 8 skip all.
    pub skipped: &'a [u8; LANES],
}

/// Only `inspect` must cope with any byte. The rest may give anything for text that fails it.
pub trait TextLanes: Copy {
    /// What `inspect` has seen so far.
    type Findings: Copy;

    fn no_findings(self) -> Self::Findings;

    /// Notes the bytes that `spelling` does not allow, and returns the digits. `before` is `block` one byte earlier.
    fn inspect(self, spelling: Spelling, findings: &mut Self::Findings, block: &Block, before: &Block) -> u64;

    fn is_well_spelled(self, findings: Self::Findings) -> bool;

    /// The bytes that have bit `BIT` set.
    fn with_bit<const BIT: i32>(self, block: &Block) -> u64;

    /// The bytes that are `byte`, in any text.
    fn equal(self, block: &Block, byte: u8) -> u64;

    /// For four blocks, the bits of `marks` at `ends`, packed at the low end. No two ends are adjacent.
    #[inline(always)]
    fn extract(self, marks: [u64; 4], ends: [u64; 4]) -> [u64; 4] {
        std::array::from_fn(|block| {
            let mut packed = 0;
            let mut rest = ends[block];
            for index in 0..rest.count_ones() {
                packed |= (marks[block] >> rest.trailing_zeros() & 1) << index;
                rest &= rest - 1;
            }
            packed
        })
    }

    /// The bytes of `bytes` that `mask` selects, packed at the start. The rest hold anything.
    #[inline(always)]
    fn pack(self, bytes: [u8; 8], mask: u8) -> [u8; 8] {
        BYTE_PLACES[usize::from(mask)].map(|place| bytes[usize::from(place) % 8])
    }

    /// The bytes of `text` that are from 0 to `span` above those of `low`. The subtraction wraps.
    #[inline(always)]
    fn within(self, text: &[u8; 32], low: &[u8; 32], span: u8) -> u32 {
        let mut block = [0; 64];
        for ((is_within, byte), low) in block.iter_mut().zip(text).zip(low) {
            *is_within = if byte.wrapping_sub(*low) <= span { 0xff } else { 0 };
        }
        self.with_bit::<7>(&block) as u32
    }

    /// Each of `offsets`, added to `start`.
    #[inline(always)]
    fn add_offsets(self, start: [u16; 8], offsets: &[u8; 8]) -> [u16; 8] {
        std::array::from_fn(|lane| start[lane] + u16::from(offsets[lane]))
    }

    /// Numbers of up to 4 significant digits, which end with the last 32 bytes of `text`. `lasts` has the places of
    /// their last digits, in each half of those bytes. A place with no digit gives anything.
    fn short_numbers(self, text: &[u8; 35], lasts: [&[u8; 8]; 2]) -> [[u32; 8]; 2];

    /// The number that each tail's digits make.
    fn medium_numbers(self, tails: Tails<8, 8>) -> [u32; 8];

    /// The values of the digits at `places`, which are below 16.
    #[inline(always)]
    fn digits_at(self, text: &[u8; 16], places: &[u8; 8]) -> [u64; 8] {
        places.map(|place| u64::from(text[usize::from(place % 16)] % 16))
    }

    /// The number that each tail's digits make.
    fn long_numbers(self, tails: Tails) -> [u64; 4];

    /// A kernel that can move bytes across whole blocks converts them itself, and needs no list of places.
    #[inline(always)]
    fn block_converter(self) -> Option<impl BlockConverter> {
        None::<Infallible>
    }
}

pub trait BlockConverter {
    /// Stores the numbers that end at `ends`, a mask for each block, and returns their count. None has more than `DIGITS`
    /// significant digits, or is above 2^64 − 1. `text` is a separator and then the blocks. `out` has room for 32 more
    /// numbers than there are.
    fn convert<const DIGITS: u32, N: Number>(&self, text: &[u8], ends: &[u64], out: &mut [N]) -> usize;
}

impl BlockConverter for Infallible {
    fn convert<const DIGITS: u32, N: Number>(&self, _: &[u8], _: &[u64], _: &mut [N]) -> usize {
        match *self {}
    }
}

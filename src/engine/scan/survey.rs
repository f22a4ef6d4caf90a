//! The first pass over a strip: every byte is checked, and the numbers are found as masks.
//!
//! A number ends where a digit is followed by something else. Adding 1 at a number's start ripples
//! through its leading zeros, and reaches its end only if the number is 0:
//!
//! ```text
//! text                     1 2 _ 0 3 _ 0 _
//! digits                   1 1 0 1 1 0 1 0    bit 0 first
//! ends = !d & (d << 1)     0 0 1 0 0 1 0 1    the byte just after each number
//! zeros + starts           1 0 0 0 1 0 0 1    the last number is 0
//! ```

use super::strips::{BLOCKS, STRIP, Strip};
use crate::engine::lanes::{Block, Spelling, TextLanes};

/// How many blocks are looked at to choose how a strip is converted.
pub const SAMPLED_BLOCKS: usize = 8;

/// The masks of the latest strip, one for each block.
pub struct Survey {
    /// The digits, after a mask that is empty.
    digits: [u64; 1 + BLOCKS],
    pub ends: [u64; BLOCKS],
    /// Only with loose spelling.
    zeros: [u64; BLOCKS],
    /// This switches to `Spelling::Loose` at the first `+`, leading zero or tab, since more are likely to follow.
    spelling: Spelling,
    allows_zero: bool,
}

impl Survey {
    pub fn new(spelling: Spelling, allows_zero: bool) -> Self {
        Self { digits: [0; 1 + BLOCKS], ends: [0; BLOCKS], zeros: [0; BLOCKS], spelling, allows_zero }
    }

    /// Returns whether `strip` is well spelled. `each` gets every block's index, the block, and the block
    /// one byte earlier, perhaps twice.
    #[inline(always)]
    pub fn take<L: TextLanes>(&mut self, lanes: L, strip: &Strip, mut each: impl FnMut(usize, &Block, &Block)) -> bool {
        if self.spelling == Spelling::Exact {
            return self.pass(Spelling::Exact, lanes, strip, &mut each);
        }
        if self.spelling == Spelling::Plain && self.pass(Spelling::Plain, lanes, strip, &mut each) {
            return true;
        }
        self.spelling = Spelling::Loose;
        self.pass(Spelling::Loose, lanes, strip, &mut each) && (self.drop_leading_zeros() | self.allows_zero)
    }

    #[inline(always)]
    fn pass<L: TextLanes>(
        &mut self,
        spelling: Spelling,
        lanes: L,
        strip: &Strip,
        each: &mut impl FnMut(usize, &Block, &Block),
    ) -> bool {
        let mut findings = lanes.no_findings();
        // A short strip is padded with spaces, so its blocks can be taken two at a time.
        let twos = strip.blocks.div_ceil(2).min(BLOCKS / 2);
        let blocks: &[[Block; 2]; BLOCKS / 2] = bytemuck::cast_ref(strip.ending_at::<STRIP>(STRIP));
        let before: &[[Block; 2]; BLOCKS / 2] = bytemuck::cast_ref(strip.ending_at::<STRIP>(STRIP - 1));
        for two in 0..twos {
            for half in 0..2 {
                let (index, block, before) = (2 * (two % (BLOCKS / 2)) + half, &blocks[two][half], &before[two][half]);
                self.digits[1 + index] = lanes.inspect(spelling, &mut findings, block, before);
                if spelling == Spelling::Loose {
                    self.zeros[index] = lanes.equal(block, b'0');
                }
                each(index, block, before);
            }
        }
        if twos < BLOCKS / 2 {
            self.zeros[2 * twos..].fill(0);
            self.digits[1 + 2 * twos..].fill(0);
        }
        self.find_ends();
        lanes.is_well_spelled(findings)
    }

    /// For a strip whose spelling was checked in another way.
    #[inline(always)]
    pub fn take_digits(&mut self, digits: &[u64; 1 + BLOCKS]) {
        self.digits = *digits;
        self.find_ends();
    }

    #[inline(always)]
    fn find_ends(&mut self) {
        for index in 0..BLOCKS {
            self.ends[index] = !self.digits[1 + index] & (self.digits[1 + index] << 1 | self.digits[index] >> 63);
        }
    }

    /// Leaves only the significant digits, so that zeros make no number too long. False if a number is 0.
    #[inline(always)]
    fn drop_leading_zeros(&mut self) -> bool {
        let mut starts = [0; BLOCKS];
        let mut carry = false;
        let mut reached_ends = 0;
        for (index, starts) in starts.iter_mut().enumerate() {
            *starts = self.digits[1 + index] & !(self.digits[1 + index] << 1 | self.digits[index] >> 63);
        }
        let mut sums = starts;
        for (sum, &zeros) in sums.iter_mut().zip(&self.zeros) {
            (*sum, carry) = sum.carrying_add(zeros, carry);
        }
        for (index, sum) in sums.iter().enumerate() {
            reached_ends |= sum & self.ends[index];
            self.digits[1 + index] &= sum | !self.zeros[index];
        }
        reached_ends == 0
    }

    /// The significant digits of each block, after a mask that is empty.
    pub fn digits(&self) -> &[u64; 1 + BLOCKS] {
        &self.digits
    }

    /// About how many numbers a block has, going by the first [`SAMPLED_BLOCKS`].
    #[inline(always)]
    pub fn density(&self) -> u32 {
        self.ends[..SAMPLED_BLOCKS].iter().map(|ends| ends.count_ones()).sum::<u32>() / SAMPLED_BLOCKS as u32
    }

    /// Whether every number is at most 2^64 − 1.
    #[inline(always)]
    pub fn all_fit(&self, strip: &Strip) -> bool {
        !self.has_run::<20>() || self.longest_fit(strip)
    }

    /// The same, for a strip that has numbers of 20 digits or more.
    #[inline(never)]
    fn longest_fit(&self, strip: &Strip) -> bool {
        let mut fit = !self.has_run::<21>();
        for (block, masks) in self.digits.windows(2).enumerate() {
            let both = u128::from(masks[1]) << 64 | u128::from(masks[0]);
            let mut twentieth_digits =
                ([1, 2, 4, 8, 4].iter().fold(both, |runs, step| runs & runs << step) >> 64) as u64;
            while twentieth_digits != 0 {
                let end = 64 * block + twentieth_digits.trailing_zeros() as usize + 1;
                fit &= strip.ending_at::<20>(end) <= b"18446744073709551615";
                twentieth_digits &= twentieth_digits - 1;
            }
        }
        fit
    }

    /// Whether some number has at least `LENGTH` significant digits, which must be 32 or fewer.
    #[inline(always)]
    pub fn has_run<const LENGTH: u32>(&self) -> bool {
        let runs = |mask: u64| {
            let doubled = (0..LENGTH.ilog2()).fold(mask, |runs, step| runs & runs >> (1 << step));
            doubled & doubled >> (LENGTH - (1 << LENGTH.ilog2()))
        };
        // Where long numbers are common, the first block already has one.
        if runs(self.digits[1]) != 0 {
            return true;
        }
        let mut found = 0;
        for index in 0..BLOCKS {
            // A run that crosses between two blocks lies within their adjoining halves.
            found |= runs(self.digits[index + 1]) | runs(self.digits[index] >> 32 | self.digits[index + 1] << 32);
        }
        found != 0
    }
}

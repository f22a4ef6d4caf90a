//! A random order of many numbers, which needs no list of them.

use crate::engine::SplitMix64;

/// A permutation of the numbers below `len`.
///
/// Adding, multiplying by an odd number and shifting the upper bits onto the lower are each one-to-one on numbers of a
/// fixed width. A result that is too large is mixed again, which happens less than half the time.
#[derive(Debug, Clone, Copy)]
pub struct Permutation {
    pub len: u64,
    bits: u32,
    keys: [u64; 4],
}

impl Permutation {
    pub fn new(len: u64, random: &mut SplitMix64) -> Self {
        Self { len, bits: (len.saturating_sub(1) | 7).ilog2() + 1, keys: [(); 4].map(|()| random.draw()) }
    }

    #[inline(always)]
    pub fn at(&self, mut place: u64) -> u64 {
        debug_assert!(place < self.len);
        let mask = u64::MAX >> (64 - self.bits);
        loop {
            for key in self.keys {
                place = place.wrapping_add(key.rotate_left(32)).wrapping_mul(key | 1) & mask;
                place ^= place >> self.bits.div_ceil(2);
            }
            if place < self.len {
                return place;
            }
        }
    }
}

//! SplitMix64 (Steele, Lea and Flood, 2014).
//!
//! It is written out here because generated files must never change, and because the generator
//! needs to jump to any place in a stream.

use std::hash::{BuildHasher, RandomState};

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// A stream of random numbers, fixed by its seed.
#[derive(Debug, Clone, Copy)]
pub struct SplitMix64(pub u64);

impl SplitMix64 {
    /// A stream that no input can have been prepared against.
    pub fn unpredictable() -> Self {
        Self(RandomState::new().hash_one(0))
    }

    /// The number at place `index` of the stream.
    #[inline(always)]
    pub const fn at(self, index: u64) -> u64 {
        let mixed = self.skip(index).skip(1).0;
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// This stream, `count` numbers further on.
    #[inline(always)]
    #[must_use]
    pub const fn skip(self, count: u64) -> Self {
        Self(self.0.wrapping_add(GAMMA.wrapping_mul(count)))
    }

    /// The next number.
    #[inline(always)]
    pub fn draw(&mut self) -> u64 {
        let value = self.at(0);
        *self = self.skip(1);
        value
    }

    /// The same with the mixing of wyrand (Wang Yi, 2019), which takes half the time.
    #[cfg(feature = "judge")]
    #[inline(always)]
    pub(crate) fn draw_quickly(&mut self) -> u64 {
        *self = self.skip(1);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        product as u64 ^ (product >> 64) as u64
    }

    /// An unrelated stream for each `index`.
    #[inline(always)]
    #[must_use]
    pub fn fork(self, index: u64) -> Self {
        Self(self.at(index))
    }

    /// The next number, scaled to `1..=most`.
    #[inline(always)]
    pub fn up_to(&mut self, most: u64) -> u64 {
        1 + ((u128::from(self.draw()) * u128::from(most)) >> 64) as u64
    }

    /// A place among `count`, or 0 if there are none.
    #[cfg(feature = "cli")]
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.up_to(count.max(1) as u64) as usize - 1
    }

    /// One of `items`.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.up_to(items.len() as u64) as usize - 1]
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.up_to(last as u64 + 1) as usize - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_stream() {
        let mut stream = SplitMix64(1234567);
        assert_eq!(stream.at(2), 9817491932198370423);
        assert_eq!([stream.draw(), stream.draw()], [6457827717110365317, 3203168211198807973]);
    }
}

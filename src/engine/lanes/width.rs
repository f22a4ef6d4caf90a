//! The two widths that numbers are kept in.

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, Shr};

use bytemuck::Pod;

/// `u64`, or `u32` for a chunk whose numbers are all small. Those take half the cache, and a vector holds twice as many.
pub trait Number:
    Pod
    + Ord
    + Debug
    + From<u32>
    + Into<u64>
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shr<Output = Self>
{
    /// Whether this is `u32`.
    const IS_NARROW: bool = size_of::<Self>() == size_of::<u32>();

    /// The low bits of `value`.
    fn wrapping_from(value: u64) -> Self;

    /// The number in 64 bits.
    #[inline(always)]
    fn wide(self) -> u64 {
        self.into()
    }
}

impl Number for u32 {
    #[inline(always)]
    fn wrapping_from(value: u64) -> Self {
        value as u32
    }
}

impl Number for u64 {
    #[inline(always)]
    fn wrapping_from(value: u64) -> Self {
        value
    }
}

/// `numbers` in 64 bits each.
pub fn widen<N: Number>(numbers: &[N]) -> Vec<u64> {
    numbers.iter().map(|number| number.wide()).collect()
}

/// The same, at the start of `room`.
#[inline(always)]
pub fn widen_into<N: Number>(numbers: &[N], room: &mut [u64]) {
    for (wide, number) in room[..numbers.len()].iter_mut().zip(numbers) {
        *wide = number.wide();
    }
}

/// The same for a fixed number of lanes.
#[inline(always)]
pub fn widened<N: Number, const LEN: usize>(numbers: &[N; LEN]) -> [u64; LEN] {
    std::array::from_fn(|lane| numbers[lane].wide())
}

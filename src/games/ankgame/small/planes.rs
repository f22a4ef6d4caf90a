//! Numbers as planes of bytes: first the lowest byte of each, then the next, and so on.
//!
//! A vector then holds a byte of 32 numbers, and small numbers need few planes.

use super::lines::STRIDE;
use crate::engine::Batch;
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar};
use crate::host::memory::Buffer;

/// The most piles in a case that is compared in planes. Beyond this, comparing all pairs takes longer than counting.
pub const MOST: usize = 52;
/// The most numbers in a batch. With a power of two, a place taken modulo this needs no bounds check.
pub const NUMBERS: usize = ((1 + MOST) * STRIDE).next_power_of_two();
/// The arbitrary bytes before the first number's, which comparisons reach into.
pub const BEHIND: usize = 64;

/// The padding keeps the planes in different cache sets.
pub type Plane = [u8; BEHIND + NUMBERS + 448];

/// The planes of [`Batch::numbers`], none of which has more than `PLANES` bytes.
#[inline(always)]
pub fn split<'a, const PLANES: usize, N: Number, L: NumberLanes>(
    lanes: L,
    batch: Batch<'_, N>,
    buffer: &'a mut Buffer<u8>,
) -> &'a [Plane; PLANES] {
    let planes: &mut [Plane; PLANES] = bytemuck::from_bytes_mut(buffer.room(size_of::<[Plane; PLANES]>()));
    let blocks = batch.numbers().len().min(NUMBERS).div_ceil(32);
    for (index, block) in batch.numbers[batch.headers[0] as usize..].as_chunks().0[..blocks].iter().enumerate() {
        keep_loop_scalar();
        let bytes = lanes.byte_planes::<PLANES, N>(block);
        for plane in 0..PLANES {
            planes[plane][BEHIND + 32 * index % NUMBERS..][..32].copy_from_slice(&bytes[plane]);
        }
    }
    planes
}

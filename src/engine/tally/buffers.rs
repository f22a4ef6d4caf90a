//! The buffers that counting keeps from case to case, and the sizes at which they outgrow the caches.

/// The first `len` elements of `buffer`, which grows if it must. Growing leaves it all zero.
#[inline(always)]
pub fn room<T: bytemuck::Zeroable>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        *buffer = bytemuck::zeroed_vec(len + len / 8);
    }
    &mut buffer[..len]
}

/// From this many piles on, a hash table of their places outgrows the fastest cache, and a Bloom filter pays.
pub const FILTER_FROM: usize = 1 << 12;

/// From this many on, it outgrows the next cache too, and the piles are partitioned first.
pub const PARTITION_FROM: usize = 1 << 15;

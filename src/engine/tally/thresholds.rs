//! The numbers of piles at which counting outgrows the caches.

/// From this many piles on, a hash table of their places outgrows the fastest cache, and a Bloom filter pays.
pub const FILTER_FROM: usize = 1 << 12;

/// From this many on, it outgrows the next cache too, and the piles are partitioned first.
pub const PARTITION_FROM: usize = 1 << 15;

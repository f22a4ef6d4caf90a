//! Counting equal piles, exactly. No one method suits all cases, so there are several.
//!
//! Hashes are drawn afresh for every use. They decide how long counting takes, never its result.

mod bloom_filter;
mod hash_table;
mod histogram;
mod partitioner;

pub use partitioner::Partitioner;

use self::bloom_filter::BloomFilter;
use self::hash_table::HashTable;
use self::histogram::{Histogram, Window};
use crate::engine::math::SplitMix64;
use crate::engine::scan::{Kernel, prefetch};

/// From this many piles on, a hash table of their places outgrows the fastest cache, and a Bloom filter pays.
const FILTER_FROM: usize = 1 << 13;
/// What the filter cannot thin out is split into partitions of at least this many piles, which fit that cache.
const PILES_IN_PARTITION: usize = 1 << 10;
/// With more partitions than this, their ends would not stay in the cache while they are filled.
const MOST_PARTITIONS: usize = 1024;
/// For fewer piles, looking for a window takes as long as hashing them.
const HISTOGRAM_FROM: usize = 100;
/// For fewer piles, all small, visiting their counters is quicker than sweeping a window.
const SWEEP_FROM: usize = 200;

/// Which piles of a case are equal.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Repeats {
    /// How many piles are 1.
    pub ones: u32,
    /// How often each other size occurs, for those that occur more than once, in any order.
    pub counts: Vec<u32>,
}

/// A worker's tables, kept from case to case.
#[derive(Debug)]
pub struct Tally {
    histogram: Histogram,
    outside: Vec<u64>,
    hashing: Hashing,
    repeats: Repeats,
}

#[derive(Debug)]
struct Hashing {
    filter: BloomFilter,
    table: HashTable,
    partitions: Vec<Vec<u64>>,
    random: SplitMix64,
}

impl Default for Tally {
    fn default() -> Self {
        let random = SplitMix64::unpredictable();
        let hashing =
            Hashing { filter: BloomFilter::default(), table: HashTable::default(), partitions: Vec::new(), random };
        Self { histogram: Histogram::default(), outside: Vec::new(), hashing, repeats: Repeats::default() }
    }
}

impl Tally {
    /// Counts the piles of one case, which may come in several pieces.
    pub fn count(&mut self, kernel: Kernel, pieces: &[&[u64]]) -> &Repeats {
        let len: usize = pieces.iter().map(|piece| piece.len()).sum();
        self.repeats.ones = 0;
        self.repeats.counts.clear();
        // A look at the first piles turns most other cases away at once.
        if let ([piles], ..SWEEP_FROM) = (pieces, len)
            && piles.first_chunk::<4>().is_some_and(|first| Window::LEAST.holds(first))
            && Window::LEAST.holds(piles)
        {
            self.histogram.count_few(piles, &mut self.repeats);
            return &self.repeats;
        }
        let longest = pieces.iter().max_by_key(|piece| piece.len()).filter(|_| len >= HISTOGRAM_FROM);
        let Some(window) = longest.and_then(|piece| Window::around(piece, len)) else {
            self.hashing.count(kernel, pieces, len, &mut self.repeats);
            return &self.repeats;
        };
        kernel.enable(
            #[inline(always)]
            || self.count_in_histogram(pieces, window),
        );
        self.hashing.count(kernel, &[&self.outside], self.outside.len(), &mut self.repeats);
        &self.repeats
    }

    #[inline(always)]
    fn count_in_histogram(&mut self, pieces: &[&[u64]], window: Window) {
        self.outside.clear();
        for piece in pieces {
            self.histogram.add(piece, window, &mut self.outside);
        }
        let Repeats { ones, counts } = &mut self.repeats;
        let but_ones = |(size, count): (u64, u32)| if size == 1 { std::mem::replace(ones, count) } else { count };
        append_repeats(counts, window.sizes(), self.histogram.drain(window).map(but_ones));
    }
}

impl Hashing {
    fn count(&mut self, kernel: Kernel, pieces: &[&[u64]], len: usize, repeats: &mut Repeats) {
        let Self { filter, table, partitions, random } = self;
        let filtered = if len >= FILTER_FROM { filter.candidates(kernel, pieces, len, random) } else { None };
        let (pieces, len) =
            filtered.as_ref().map_or((pieces, len), |candidates| (std::slice::from_ref(candidates), candidates.len()));
        if let ([whole], ..FILTER_FROM) = (pieces, len) {
            return table.count(kernel, whole, random, repeats);
        }
        let partition_bits = (len / PILES_IN_PARTITION).clamp(1, MOST_PARTITIONS).ilog2();
        partitions.resize(partitions.len().max(1 << partition_bits), Vec::new());
        let partitions = &mut partitions[..1 << partition_bits];
        partition_by_hash(pieces, random.draw() | 1, partitions);
        for partition in partitions {
            table.count(kernel, partition, random, repeats);
            partition.clear();
            // A very common size swells another partition each time.
            partition.shrink_to(4 * PILES_IN_PARTITION);
        }
    }
}

/// Splits piles by hash into a power of two of `partitions`.
#[inline(never)]
fn partition_by_hash(pieces: &[&[u64]], multiplier: u64, partitions: &mut [Vec<u64>]) {
    for piece in pieces {
        match partitions {
            [only] => only.extend_from_slice(piece),
            _ => {
                let shift = 64 - partitions.len().ilog2();
                for &pile in *piece {
                    let partition = &mut partitions[(pile.wrapping_mul(multiplier) >> shift) as usize];
                    // There are more partitions than the processor can follow by itself.
                    prefetch(partition.as_ptr().wrapping_add(partition.len() + 8));
                    partition.push(pile);
                }
            }
        }
    }
}

/// Appends those of the `len` `counts` that are above 1, with no branch on which they are.
#[inline(always)]
fn append_repeats(repeats: &mut Vec<u32>, len: usize, counts: impl Iterator<Item = u32>) {
    let mut kept = repeats.len();
    // Rounded up, so that filling mostly takes the same branches.
    repeats.resize(kept + len.next_multiple_of(64), 0);
    let room = &mut repeats[..];
    for count in counts {
        room[kept] = count;
        kept += usize::from(count > 1);
    }
    repeats.truncate(kept);
}

/// Appends the first `count` of `piles`, with no branch on how many that is.
#[inline(always)]
fn append_first(list: &mut Vec<u64>, piles: [u64; 8], count: usize) {
    let len = list.len() + count;
    list.extend_from_slice(&piles);
    list.truncate(len);
}

/// The first `len` elements of `buffer`, which grows if it must. Growing loses the contents.
#[inline(always)]
fn room<T: bytemuck::Zeroable>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        *buffer = bytemuck::zeroed_vec(len.next_power_of_two());
    }
    &mut buffer[..len]
}

#[cfg(test)]
mod tests;

//! For piles that fell through the sieves: a filter or a dictionary thins them out, and the hash table counts the rest.

use super::bloom_filter::BloomFilter;
use super::dictionary::Dictionary;
use super::hash_table::{FEW_PILES, HashTable};
use super::repeats::Repeats;
use super::thresholds::{FILTER_FROM, PARTITION_FROM};
use crate::engine::lanes::{Number, NumberLanes, prefetch};
use crate::engine::math::SplitMix64;
use crate::host::memory::Buffer;

const PILES_IN_PARTITION: usize = 1 << 11;

#[derive(Debug)]
pub struct Hashing {
    dictionary: Dictionary,
    filter: BloomFilter,
    partitions: Vec<Vec<u64>>,
    table: HashTable,
    random: SplitMix64,
    /// How many piles were hashed for the previous case, and how many sizes they had. Neighbouring cases tend to be
    /// alike.
    last: (usize, usize),
}

impl Default for Hashing {
    fn default() -> Self {
        let (dictionary, filter, partitions, table, last) = Default::default();
        Self { dictionary, filter, partitions, table, random: SplitMix64::unpredictable(), last }
    }
}

impl Hashing {
    /// Adds what the `len` piles of `pieces` hold to `repeats`, which must have no size in common with them.
    /// `spare` is working memory.
    #[inline(always)]
    pub fn count<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        pieces: &[&[N]],
        len: usize,
        spare: &mut Buffer<u64>,
        repeats: &mut Repeats,
    ) {
        let Self { dictionary, filter, partitions, table, random, last: (last_len, last_sizes) } = self;
        let mut left = None;
        let mut sizes = len;
        let repeats_often = 3 * *last_sizes < 2 * *last_len && *last_sizes <= Dictionary::MOST_SIZES;
        let mut few_sizes = (repeats_often && len > FEW_PILES).then_some(*last_sizes);
        if !repeats_often && len >= FILTER_FROM && *last_len - *last_sizes <= BloomFilter::most_repeats(*last_len) {
            match filter.candidates(lanes, pieces, len, random.draw(), spare) {
                Ok(candidates) => left = Some(candidates),
                // Repeats that come so early mean that there are few sizes.
                Err(passed) if passed < FILTER_FROM / 4 => few_sizes = Some(Dictionary::MOST_SIZES),
                Err(_) => {}
            }
        }
        if let Some(few_sizes) = few_sizes {
            dictionary.open(len, few_sizes.min(len), random.draw() | 1);
            // Nearly every size comes among this many piles.
            let mut entered = 6 * few_sizes;
            for piece in pieces {
                dictionary.enter(&piece[..piece.len().min(entered)]);
                entered = entered.saturating_sub(piece.len());
            }
            let mut others = 0;
            for piece in pieces {
                others += dictionary.sift(piece, spare.room_after(others, piece.len()));
            }
            (left, sizes) = (Some(others), dictionary.drain(lanes, repeats) + others);
        }

        sizes -= match left {
            Some(left) => count_all(lanes, &[&spare[..left]], left, (table, partitions), random, repeats),
            None => count_all(lanes, pieces, len, (table, partitions), random, repeats),
        };
        (*last_len, *last_sizes) = (len, sizes);
    }
}

/// Counts the `len` piles of `pieces` in the hash table. Returns how many repeat another.
#[inline(always)]
fn count_all<N: Number, L: NumberLanes>(
    lanes: L,
    pieces: &[&[N]],
    len: usize,
    (table, partitions): (&mut HashTable, &mut Vec<Vec<u64>>),
    random: &mut SplitMix64,
    repeats: &mut Repeats,
) -> usize {
    if let ([whole], ..PARTITION_FROM) = (pieces, len) {
        return table.count(lanes, whole, random, repeats);
    }
    let mut repeated = 0;
    for piles in partition(pieces, len, random.draw() | 1, partitions) {
        repeated += table.count(lanes, piles, random, repeats);
    }
    repeated
}

/// Splits `len` piles by hash, or only joins them if they are few.
#[inline(always)]
fn partition<'a, N: Number>(
    pieces: &[&[N]],
    len: usize,
    multiplier: u64,
    partitions: &'a mut Vec<Vec<u64>>,
) -> &'a [Vec<u64>] {
    let bits = if len < PARTITION_FROM { 0 } else { (len / PILES_IN_PARTITION).ilog2().min(6) };
    partitions.resize(partitions.len().max(1 << bits), Vec::new());
    for (index, partition) in partitions.iter_mut().enumerate() {
        partition.clear();
        // A common size lands in a different partition each time, so every partition frees its excess memory. Otherwise
        // all of them would grow large.
        partition.shrink_to(if index == 0 { PARTITION_FROM } else { PARTITION_FROM / 2 });
    }
    let partitions = &mut partitions[..1 << bits];
    for piece in pieces {
        if let [only] = partitions {
            only.extend(piece.iter().map(|pile| pile.wide()));
            continue;
        }
        for pile in piece.iter().map(|pile| pile.wide()) {
            let partition = &mut partitions[(pile.wrapping_mul(multiplier) >> (64 - bits)) as usize];
            // There are more partitions than the hardware prefetcher can follow.
            prefetch(partition.as_ptr().wrapping_add(partition.len() + 16));
            partition.push(pile);
        }
    }
    partitions
}

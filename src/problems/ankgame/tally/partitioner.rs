//! For one giant case: all workers partition its piles by hash, and then count the partitions.
//!
//! Equal piles land in the same partition, and a partition is small enough to be counted in the cache.

use std::collections::HashMap;
use std::sync::Mutex;

use super::histogram::{Histogram, Window};
use super::{MOST_PARTITIONS, Repeats, Tally};
use crate::engine::math::SplitMix64;
use crate::engine::scan::Kernel;
use crate::host::memory::{Budget, OutOfMemory, Pages};
use crate::host::sync::lock;
use crate::host::threads::Pool;

/// Piles go to main memory this many at a time.
const BUNDLE: usize = 128;
const BUNDLES_IN_SLAB: usize = 8192;
const PILES_IN_PARTITION: u64 = 1 << 15;

type Bundle = [u64; BUNDLE];

/// The piles of one case, as far as they have been partitioned.
#[derive(Debug)]
pub struct Partitioner {
    stores: Vec<Mutex<WorkerStore>>,
    partition_bits: u32,
    multiplier: u64,
    /// A partition that is larger than this must hold a few sizes very many times.
    largest_even_partition: usize,
    kernel: Kernel,
    budget: Budget,
}

/// The piles that one worker has added.
#[derive(Debug, Default)]
struct WorkerStore {
    ones: u32,
    /// Stretches of mostly small piles are counted on the spot.
    small: Histogram,
    /// For each partition, a bundle that stays in the cache until it is full, and its length.
    filling: Vec<Bundle>,
    filled: Vec<u8>,
    slabs: Vec<Pages<Bundle>>,
    stored: usize,
    /// For each partition, the places of its bundles in the slabs.
    bundles: Vec<Vec<u32>>,
}

impl Partitioner {
    /// A pile itself, and a little for the lists of bundles and the counting.
    pub const BYTES_A_PILE: u64 = 9;

    /// Prepares for a case that claims to have `piles` piles. Memory is taken as they arrive.
    pub fn new(piles: u64, workers: usize, kernel: Kernel) -> Self {
        let partitions =
            (piles / PILES_IN_PARTITION).max(4 * workers as u64).next_power_of_two().min(MOST_PARTITIONS as u64);
        Self {
            stores: (0..workers).map(|_| Mutex::default()).collect(),
            partition_bits: partitions.ilog2(),
            multiplier: SplitMix64::unpredictable().draw() | 1,
            largest_even_partition: (3 * piles / partitions / 2) as usize,
            kernel,
            budget: Budget::default(),
        }
    }

    #[inline(always)]
    fn partition_of(&self, pile: u64) -> usize {
        (pile.wrapping_mul(self.multiplier) >> (64 - self.partition_bits)) as usize
    }

    /// Takes some of the piles, in any order.
    pub fn add(&self, worker: usize, piles: &[u64]) -> Result<(), OutOfMemory> {
        let store = &mut *lock(&self.stores[worker]);
        self.kernel.enable(
            #[inline(always)]
            || {
                if !Window::LEAST.suits(piles) {
                    return self.partition(store, piles);
                }
                let mut outside = Vec::new();
                store.small.add(piles, Window::LEAST, &mut outside);
                self.partition(store, &outside)
            },
        )
    }

    #[inline(always)]
    fn partition(&self, store: &mut WorkerStore, piles: &[u64]) -> Result<(), OutOfMemory> {
        if store.filling.is_empty() {
            let partitions = 1 << self.partition_bits;
            (store.filling, store.filled) = (bytemuck::zeroed_vec(partitions), vec![0; partitions]);
            store.bundles = vec![Vec::new(); partitions];
        }
        store.ones += piles.iter().filter(|&&pile| pile == 1).count() as u32;
        for &pile in piles {
            let partition = self.partition_of(pile);
            let filled = store.filled[partition];
            store.filling[partition][usize::from(filled) % BUNDLE] = pile;
            let filled = filled + u8::from(pile != 1);
            store.filled[partition] = filled;
            if usize::from(filled) == BUNDLE {
                store.flush(partition, &self.budget)?;
            }
        }
        Ok(())
    }

    /// Counts all that was added, on every thread of the pool, and frees it. Each partition's repeats
    /// go through `summarise`.
    pub fn count<T: Send>(&self, pool: &Pool, summarise: impl Fn(&Repeats) -> T + Sync) -> Vec<T> {
        let mut stores: Vec<WorkerStore> = self.stores.iter().map(|store| std::mem::take(&mut *lock(store))).collect();
        stores.retain(|store| !store.filling.is_empty());
        let mut counted: Vec<Vec<(u64, u32)>> = vec![Vec::new(); 1 << self.partition_bits];
        for store in &mut stores {
            counted[self.partition_of(1)].push((1, store.ones));
            if store.small.is_unused() {
                continue;
            }
            for (size, count) in store.small.drain(Window::LEAST).filter(|&(_, count)| count > 0) {
                counted[self.partition_of(size)].push((size, count));
            }
        }
        let tallies: Mutex<Vec<Tally>> = Mutex::default();
        let summaries = pool.share_out(counted.iter().enumerate(), |(partition, counted)| {
            let pieces: Vec<&[u64]> = stores.iter().flat_map(|store| store.pieces(partition)).collect();
            let len: usize = pieces.iter().map(|piece| piece.len()).sum();
            if len > self.largest_even_partition || counted.iter().any(|&(size, _)| size != 1) {
                return summarise(&count_in_map(&pieces, counted));
            }
            let mut tally = lock(&tallies).pop().unwrap_or_default();
            tally.count(self.kernel, &pieces);
            tally.repeats.ones = counted.iter().map(|&(_, ones)| ones).sum();
            let summary = summarise(&tally.repeats);
            lock(&tallies).push(tally);
            summary
        });
        // Giving the pages back takes long enough to be shared too.
        pool.share_out(stores.into_iter(), drop);
        summaries
    }
}

/// Takes memory for each size and not for each pile, and can start from counts.
fn count_in_map(pieces: &[&[u64]], counted: &[(u64, u32)]) -> Repeats {
    let mut counts: HashMap<u64, u32, foldhash::fast::RandomState> = HashMap::default();
    let runs = pieces.iter().flat_map(|piece| piece.chunk_by(u64::eq)).map(|run| (run[0], run.len() as u32));
    for (size, count) in runs.chain(counted.iter().copied()) {
        *counts.entry(size).or_default() += count;
    }
    Repeats { ones: counts.remove(&1).unwrap_or(0), counts: counts.into_values().filter(|&count| count > 1).collect() }
}

impl WorkerStore {
    #[inline(never)]
    fn flush(&mut self, partition: usize, budget: &Budget) -> Result<(), OutOfMemory> {
        self.filled[partition] = 0;
        if self.stored == self.slabs.len() * BUNDLES_IN_SLAB {
            self.slabs.push(Pages::zeroed(BUNDLES_IN_SLAB, budget)?);
        }
        self.slabs[self.stored / BUNDLES_IN_SLAB][self.stored % BUNDLES_IN_SLAB] = self.filling[partition];
        self.bundles[partition].push(self.stored as u32);
        self.stored += 1;
        Ok(())
    }

    fn pieces(&self, partition: usize) -> impl Iterator<Item = &[u64]> {
        let stored = self.bundles.get(partition).into_iter().flatten().map(|&place| {
            let place = place as usize;
            &self.slabs[place / BUNDLES_IN_SLAB][place % BUNDLES_IN_SLAB][..]
        });
        stored.chain(self.filling.get(partition).map(|bundle| &bundle[..usize::from(self.filled[partition])]))
    }
}

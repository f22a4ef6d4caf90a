//! For one giant case: all workers sieve its piles and partition the rest by hash, and then count the partitions.
//!
//! Equal piles land in the same sieve or partition, and a partition is small enough to be counted in the cache.

use std::sync::{Arc, Mutex, OnceLock};

use super::Tally;
use super::dictionary::Dictionary;
use super::repeats::Repeats;
use super::sieve::Sieve;
use super::window::{PileSample, SAMPLE_FROM, Window};
use crate::engine::lanes::{Kernel, Number, widen, with_number_lanes};
use crate::engine::math::SplitMix64;
use crate::host::memory::{Budget, Buffer, OutOfMemory, Pages};
use crate::host::{Pool, lock};

/// Piles go to main memory this many at a time.
const BUNDLE: usize = 128;
const BUNDLES_IN_SLAB: usize = 4096;
const PILES_IN_PARTITION: u64 = 1 << 15;
/// With more partitions than this, their ends would not stay in the cache while they are filled.
const MOST_PARTITIONS: usize = 1024;
const MOST_WINDOWS: usize = 4;
/// Piles pass through the sieves this many at a time, which the fastest cache holds.
const BATCH: usize = 1024;
/// The plan is made once this many piles have arrived. Fewer would be too small a sample.
const PLAN_FROM: usize = 2048;

type Bundle = [u64; BUNDLE];

/// Memory that one giant leaves to the next, since fresh pages cost more than the counting.
#[derive(Debug, Default)]
pub struct SpareTables {
    stores: Mutex<Vec<WorkerStore>>,
    tallies: Mutex<Vec<Tally>>,
}

/// The piles of one case, as far as they have been partitioned.
#[derive(Debug)]
pub struct Partitioner {
    piles: u64,
    plan: OnceLock<Plan>,
    /// Piles that came before there was a plan.
    early: Mutex<Vec<u64>>,
    stores: Vec<Mutex<Option<WorkerStore>>>,
    partitions: usize,
    multiplier: u64,
    kernel: Kernel,
    budget: Budget,
    spare: Arc<SpareTables>,
}

/// It is made once, so that all workers send a given size to the same counter or partition.
#[derive(Debug)]
struct Plan {
    windows: Vec<Window>,
    /// The sizes that fall through the windows, if they are few.
    sizes: Option<Vec<u64>>,
}

/// The piles that one worker has added.
#[derive(Debug, Default)]
struct WorkerStore {
    sieves: [Sieve; MOST_WINDOWS],
    dictionary: Dictionary,
    outside: [Buffer<u64>; 2],
    bundles: Bundles,
}

#[derive(Debug, Default)]
struct Bundles {
    /// For each partition, a bundle that stays in the cache until it is full, and its length.
    filling: Buffer<u64>,
    filled: Vec<u32>,
    slabs: Vec<Pages<Bundle>>,
    stored: usize,
    /// For each partition, the places of its bundles in the slabs.
    places: Vec<Vec<u32>>,
}

impl Partitioner {
    /// 8 bytes for the pile itself, and one for the lists of bundles and the counting.
    pub const BYTES_A_PILE: u64 = 9;

    /// Prepares for a case that claims to have `piles` piles. Memory is taken as they arrive.
    pub fn new(piles: u64, workers: usize, kernel: Kernel, spare: Arc<SpareTables>) -> Self {
        let partitions = (piles / PILES_IN_PARTITION).max(4 * workers as u64).min(MOST_PARTITIONS as u64);
        Self {
            piles,
            plan: OnceLock::new(),
            early: Mutex::default(),
            stores: (0..workers).map(|_| Mutex::default()).collect(),
            partitions: partitions.next_power_of_two() as usize,
            multiplier: SplitMix64::unpredictable().draw() | 1,
            kernel,
            budget: Budget::default(),
            spare,
        }
    }

    /// Takes `piles`, which start at place `first` of the case. Pieces may come in any order.
    pub fn add<N: Number>(&self, worker: usize, first: u64, piles: &[N]) -> Result<(), OutOfMemory> {
        if self.plan.get().is_none() {
            let mut early = lock(&self.early);
            if self.plan.get().is_none() && ((early.len() + piles.len()) as u64) < self.piles.min(PLAN_FROM as u64) {
                early.extend(widen(piles));
                return Ok(());
            }
            self.plan.get_or_init(|| self.plan(first, piles));
            let early_piles = std::mem::take(&mut *early);
            drop(early);
            self.store(worker, &early_piles)?;
        }
        self.store(worker, piles)
    }

    /// The plan for the whole case, going by one piece of it.
    fn plan<N: Number>(&self, first: u64, piece: &[N]) -> Plan {
        let piece = &piece[..piece.len().min(8 * PLAN_FROM)];
        let mut windows = Vec::new();
        let mut left = widen(piece);
        while windows.len() < MOST_WINDOWS && left.len() >= SAMPLE_FROM {
            // Each worker has counters of its own to clear.
            let like_these = self.piles * left.len() as u64 / piece.len() as u64 / self.stores.len() as u64;
            let sample = PileSample::of(&[&left], left.len());
            let after = self.piles - first - piece.len() as u64;
            let Some(window) = sample
                .window_if_sorted(piece.len(), first, after)
                .or(sample.window(like_these as usize))
                .or(Window::of_smallest(&[&left], like_these as usize))
            else {
                break;
            };
            left.retain(|&pile| window.place(pile).is_none());
            windows.push(window);
        }
        Plan { windows, sizes: Dictionary::few_sizes(&left, self.multiplier) }
    }

    fn store<N: Number>(&self, worker: usize, piles: &[N]) -> Result<(), OutOfMemory> {
        let Plan { windows, sizes } = self.plan.get().expect("there is a plan");
        let mut store = lock(&self.stores[worker]);
        let WorkerStore { sieves, dictionary, outside: [current, next], bundles } = store.get_or_insert_with(|| {
            let mut store = lock(&self.spare.stores).pop().unwrap_or_default();
            store.sieves.iter_mut().zip(windows).for_each(|(sieve, &window)| sieve.open(window, self.piles as usize));
            sizes.iter().for_each(|sizes| store.dictionary.open_with(sizes, self.multiplier));
            store.bundles.reset(self.partitions);
            store
        });
        with_number_lanes!(self.kernel, |lanes| {
            for batch in piles.chunks(BATCH) {
                let outside = current.room(BATCH + Sieve::SPARE_ROOM);
                // Only the first step reads piles of type `N`, since those that fall through it are widened.
                let Some((first, later)) = sieves[..windows.len()].split_first_mut() else {
                    match sizes {
                        Some(_) => {
                            let len = dictionary.sift(batch, outside);
                            bundles.add(&outside[..len], self.multiplier, &self.budget)?;
                        }
                        None => bundles.add(batch, self.multiplier, &self.budget)?,
                    }
                    continue;
                };
                let mut len = first.sift(lanes, batch, outside);
                for sieve in later {
                    len = sieve.sift(lanes, &current[..len], next.room(BATCH + Sieve::SPARE_ROOM));
                    std::mem::swap(current, next);
                }
                if sizes.is_some() {
                    len = dictionary.sift(&current[..len], next.room(BATCH));
                    std::mem::swap(current, next);
                }
                bundles.add(&current[..len], self.multiplier, &self.budget)?;
            }
            Ok(())
        })
    }

    /// Counts all that was added, on every thread of the pool. The repeats of each sieve and partition
    /// go through `summarise`.
    pub fn count<T: Send>(&self, pool: &Pool, summarise: impl Fn(&Repeats) -> T + Sync) -> Vec<T> {
        let mut stores: Vec<WorkerStore> = self.stores.iter().filter_map(|store| lock(store).take()).collect();
        let mut summaries = Vec::new();
        let mut tally = self.spare_tally();
        if let (Some(Plan { windows, sizes }), [first, others @ ..]) = (self.plan.get(), &mut stores[..]) {
            let repeats = &mut tally.stage.repeats;
            with_number_lanes!(self.kernel, |lanes| {
                for (index, window) in windows.iter().enumerate() {
                    for other in &mut *others {
                        first.sieves[index].absorb(&mut other.sieves[index]);
                    }
                    repeats.reset(self.piles.min(3 * window.len) as usize);
                    first.sieves[index].drain(lanes, repeats);
                    summaries.push(summarise(repeats));
                }
                if sizes.is_some() {
                    others.iter_mut().for_each(|other| first.dictionary.absorb(&mut other.dictionary));
                    repeats.reset(3 * 8 * PLAN_FROM);
                    first.dictionary.drain(lanes, repeats);
                    summaries.push(summarise(repeats));
                }
            });
        }
        lock(&self.spare.tallies).push(tally);

        summaries.extend(pool.map(0..self.partitions, |partition| {
            let pieces: Vec<&[u64]> = stores.iter().flat_map(|store| store.bundles.pieces(partition)).collect();
            let mut tally = self.spare_tally();
            with_number_lanes!(self.kernel, |lanes| _ = tally.count(lanes, &pieces));
            let summary = summarise(&tally.stage.repeats);
            lock(&self.spare.tallies).push(tally);
            summary
        }));
        // Freeing the pages is slow enough to be worth doing in parallel too.
        pool.map(stores.iter_mut(), |store| store.bundles.slabs.truncate(1));
        // One store is kept for each worker, however many giants were under way.
        let mut spare = lock(&self.spare.stores);
        stores.truncate(self.stores.len() - spare.len());
        spare.append(&mut stores);
        summaries
    }

    fn spare_tally(&self) -> Tally {
        lock(&self.spare.tallies).pop().unwrap_or_default()
    }
}

impl Bundles {
    /// Empties it for a power of two of `partitions`.
    fn reset(&mut self, partitions: usize) {
        self.filling.room(partitions * BUNDLE);
        (self.filled, self.places, self.stored) = (vec![0; partitions], vec![Vec::new(); partitions], 0);
    }

    #[inline(always)]
    fn add<N: Number>(&mut self, piles: &[N], multiplier: u64, budget: &Budget) -> Result<(), OutOfMemory> {
        let Self { filling, filled, slabs, stored, places } = self;
        let shift = 64 - filled.len().ilog2();
        let filled = &mut filled[..];
        let filling = &mut filling.as_chunks_mut::<BUNDLE>().0[..filled.len()];
        for pile in piles {
            let pile = pile.wide();
            let partition = (pile.wrapping_mul(multiplier) >> shift) as usize;
            let at = filled[partition] as usize % BUNDLE;
            filled[partition] += 1;
            filling[partition][at] = pile;
            if at == BUNDLE - 1 {
                places[partition].push(*stored as u32);
                flush(&filling[partition], slabs, stored, budget)?;
            }
        }
        Ok(())
    }

    fn pieces(&self, partition: usize) -> impl Iterator<Item = &[u64]> {
        let stored = self.places[partition].iter().map(|&place| {
            let place = place as usize;
            &self.slabs[place / BUNDLES_IN_SLAB][place % BUNDLES_IN_SLAB][..]
        });
        stored.chain([&self.filling[partition * BUNDLE..][..self.filled[partition] as usize % BUNDLE]])
    }
}

#[cold]
fn flush(
    bundle: &Bundle,
    slabs: &mut Vec<Pages<Bundle>>,
    stored: &mut usize,
    budget: &Budget,
) -> Result<(), OutOfMemory> {
    if *stored == slabs.len() * BUNDLES_IN_SLAB {
        slabs.push(Pages::zeroed(BUNDLES_IN_SLAB, budget)?);
    }
    slabs[*stored / BUNDLES_IN_SLAB][*stored % BUNDLES_IN_SLAB] = *bundle;
    *stored += 1;
    Ok(())
}

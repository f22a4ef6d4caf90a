//! One case that all threads share.

use std::sync::{Arc, OnceLock};

use super::formula::{Formula, combine};
use crate::engine::math::modular::{self, MODULUS};
use crate::engine::tally::{Partitioner, SpareTables};
use crate::engine::{Answers, Factorials, Giant, GiantSetup};
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

/// How many leads one thread adds up at a time.
const STRETCH: usize = 1 << 16;

pub struct GiantCount {
    setup: GiantSetup,
    partitioner: Partitioner,
    parts: OnceLock<Vec<Part>>,
}

/// The repeats of one sieve or partition.
struct Part {
    ones: usize,
    pairs: u32,
    counts: Vec<u32>,
    /// The highest of `counts`.
    most: usize,
}

impl GiantCount {
    pub fn new(setup: GiantSetup, spare: Arc<SpareTables>) -> Self {
        let partitioner = Partitioner::new(setup.piles, setup.threads, setup.kernel, spare);
        Self { setup, partitioner, parts: OnceLock::new() }
    }

    /// The answer, once the piles are condensed.
    pub fn count(&self, table: &Factorials, pool: &Pool) -> u32 {
        let piles = self.setup.piles as usize;
        let parts = self.parts.get().expect("the piles were condensed");
        let ones = parts.iter().map(|part| part.ones).sum();
        // A case of only ones needs no inverses.
        let most = parts.iter().fold(ones % piles, |most, part| part.most.max(most));
        let formula = Formula { factorials: table.factorials(), inverses: table.first_inverses(most + 1, Some(pool)) };
        let symmetries = pool.map(parts.iter(), |part| formula.symmetry(part.pairs, &part.counts));
        let stretch = |from: usize| {
            self.setup.kernel.enable(
                #[inline(always)]
                || formula.even_lead_sum(piles, ones, from..(from + STRETCH).min(ones + 1)),
            )
        };
        combine(piles, ones, modular::product(1, &symmetries, |symmetry| symmetry), || {
            pool.map((0..ones + 1).step_by(STRETCH), stretch).into_iter().fold(0, |a, b| (a + b) % MODULUS)
        })
    }
}

impl Giant for GiantCount {
    fn take(&self, worker: usize, first: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        self.partitioner.add(worker, first, piles)
    }

    fn take_narrow(&self, worker: usize, first: u64, piles: &[u32]) -> Result<(), OutOfMemory> {
        self.partitioner.add(worker, first, piles)
    }

    fn condense(&self, pool: &Pool) {
        self.parts.get_or_init(|| {
            self.partitioner.count(pool, |repeats| {
                let most = repeats.counts().iter().fold(0, |most, &count| count.max(most)) as usize;
                Part { ones: repeats.ones as usize, pairs: repeats.pairs, counts: repeats.counts().to_vec(), most }
            })
        });
    }

    fn answer(&self, table: &Factorials, pool: &Pool, answers: &mut Answers) {
        answers.number(self.count(table, pool).into());
    }
}

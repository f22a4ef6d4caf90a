//! The one table of n! and 1/n! that a run shares.

use std::sync::{Arc, Mutex};

use super::modular::{inverse, mul};
use crate::host::memory::{AppendOnly, Budget, OutOfMemory};
use crate::host::{Pool, lock};

/// A factorial depends on the one before, so each block is cut into runs that advance together.
const RUNS: usize = 8;
/// Not a power of two, so that the runs don't compete for the same cache sets.
const RUN: usize = 4096 + 80;
const BLOCK: usize = RUNS * RUN;
/// From this many new entries on, idle threads help to build them.
const PARALLEL_FROM: usize = 1 << 18;
/// The smallest capacity. It is only address space until it is used.
const LEAST_CAPACITY: usize = 1 << 17;
/// From this many entries on, a table fills a huge page, and moving it costs less than copying it.
const MOVED_FROM: usize = 1 << 19;

/// n! and 1/n! modulo 1,000,000,007, for every n up to the largest case so far.
#[derive(Debug, Default)]
pub struct Factorials {
    table: Arc<FactorialTable>,
    /// The table may grow meanwhile, but what a solver sees of it stays the same.
    len: usize,
}

impl Factorials {
    pub(crate) const BYTES_AN_ENTRY: usize = 2 * size_of::<u32>();

    /// n! at index n.
    #[inline]
    pub fn factorials(&self) -> &[u32] {
        &self.table.factorials.as_slice()[..self.len]
    }

    /// 1/n! at index n.
    #[inline]
    pub fn inverses(&self) -> &[u32] {
        &self.table.inverses.as_slice()[..self.len]
    }
}

#[derive(Debug, Default)]
struct FactorialTable {
    factorials: AppendOnly,
    /// This is extended after `factorials`, so its length is safe for both.
    inverses: AppendOnly,
}

impl FactorialTable {
    fn reserve(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        let budget = Budget::default();
        self.factorials.reserve(capacity, &budget)?;
        self.inverses.reserve(capacity, &budget)
    }

    fn extend(&self, len: usize, pool: &Pool) {
        let known = self.factorials.as_slice();
        self.inverses.append(len - known.len(), |inverses| {
            self.factorials.append(len - known.len(), |factorials| {
                // 0! is 1 by definition, so it is set here and not computed.
                let from = usize::from(known.is_empty());
                (factorials[0], inverses[0]) = (1, 1);
                let before = known.last().map_or(1, |&last| last);
                fill(known.len() + from, before, &mut factorials[from..], &mut inverses[from..], pool);
            });
        });
    }
}

/// Fills the entries from `first` on, given the factorial before it.
fn fill(first: usize, mut running: u32, factorials: &mut [u32], inverses: &mut [u32], pool: &Pool) {
    let alone = (factorials.len() < PARALLEL_FROM).then(Pool::alone);
    let pool = alone.as_ref().unwrap_or(pool);
    let (factorials, last_factorials) = factorials.as_chunks_mut();
    let (inverses, last_inverses) = inverses.as_chunks_mut();
    let blocks = factorials.len();
    let first_of = |block: usize| first + block * BLOCK;

    let mut before = pool.map(0..blocks, |block| run_products(first_of(block)));
    for product in before.as_flattened_mut() {
        (*product, running) = (running, mul(running, *product));
    }
    let fill_block = |(block, (factorials, inverses)): (usize, (&mut [u32; BLOCK], &mut [u32; BLOCK]))| {
        fill_runs(first_of(block), before[block], factorials, inverses);
    };
    pool.map(factorials.iter_mut().zip(inverses).enumerate(), fill_block);
    fill_runs(first_of(blocks), [running], last_factorials, last_inverses);
}

/// The product of the numbers in each run of the block that starts at `first`.
fn run_products(first: usize) -> [u32; RUNS] {
    let mut products = [1; RUNS];
    for step in 0..RUN {
        for (run, product) in products.iter_mut().enumerate() {
            *product = mul(*product, (first + run * RUN + step) as u32);
        }
    }
    products
}

/// Fills `K` equal runs that start at `first`, given the factorial before each.
#[inline(always)]
fn fill_runs<const K: usize>(first: usize, mut running: [u32; K], factorials: &mut [u32], inverses: &mut [u32]) {
    let len = factorials.len() / K;
    for step in 0..len {
        for (run, running) in running.iter_mut().enumerate() {
            *running = mul(*running, (first + run * len + step) as u32);
            factorials[run * len + step] = *running;
        }
    }
    running = running.map(inverse);
    for step in (0..len).rev() {
        for (run, running) in running.iter_mut().enumerate() {
            inverses[run * len + step] = *running;
            *running = mul(*running, (first + run * len + step) as u32);
        }
    }
}

/// The table as the workers share it. Extending it waits for no solver, and holds up only those that
/// need the new entries.
#[derive(Debug, Default)]
pub struct SharedFactorials {
    current: Mutex<Arc<FactorialTable>>,
    extending: Mutex<()>,
}

impl SharedFactorials {
    fn view(&self) -> Factorials {
        let table = Arc::clone(&lock(&self.current));
        Factorials { len: table.inverses.as_slice().len(), table }
    }

    /// The table, extended to `largest`! if it was shorter.
    pub fn covering(&self, largest: usize, pool: &Pool) -> Result<Factorials, OutOfMemory> {
        if let Some(enough) = Some(self.view()).filter(|view| view.len > largest) {
            return Ok(enough);
        }
        let _extending = lock(&self.extending);
        let capacity = self.view().table.inverses.capacity();
        if largest >= capacity {
            // The capacity doubles, so this is rarely needed.
            let roomy = (2 * capacity).max(LEAST_CAPACITY).max(largest + 1);
            self.make_room(roomy).or_else(|_| self.make_room(largest + 1))?;
        }
        let Factorials { table, len } = self.view();
        if largest >= len {
            // Capacity is only address space. The memory behind it is checked when entries are added.
            Budget::check_resident((largest + 1 - len) * Factorials::BYTES_AN_ENTRY)?;
            table.extend(largest + 1, pool);
        }
        Ok(Factorials { table, len: len.max(largest + 1) })
    }

    /// Increases the capacity. A large table with no readers is remapped. Any other table is copied into a new mapping,
    /// which may use huge pages, and the old one is freed by its last reader.
    fn make_room(&self, capacity: usize) -> Result<(), OutOfMemory> {
        if let Some(table) = Arc::get_mut(&mut lock(&self.current))
            && table.inverses.capacity() >= MOVED_FROM
        {
            return table.reserve(capacity);
        }
        let old = self.view();
        let mut new = FactorialTable::default();
        new.reserve(capacity)?;
        new.factorials.append(old.len, |room| room.copy_from_slice(old.factorials()));
        new.inverses.append(old.len, |room| room.copy_from_slice(old.inverses()));
        *lock(&self.current) = Arc::new(new);
        Ok(())
    }

    /// The largest n in the table.
    pub fn largest(&self) -> u64 {
        self.view().len.saturating_sub(1) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_in_steps_of_any_size_alone_and_in_a_pool() {
        grow(&Pool::alone());
        grow(&Pool::new(std::num::NonZeroUsize::new(3)));
    }

    #[test]
    fn grows_while_it_is_read() {
        let shared = SharedFactorials::default();
        let pool = Pool::alone();
        // The second fits the room that there is, and the third does not.
        let held = [5, 100_000, 200_000].map(|largest| shared.covering(largest, &pool).unwrap());
        assert_eq!(held[0].factorials(), [1, 1, 2, 6, 24, 120]);
        assert_eq!(held[0].factorials().as_ptr(), held[1].factorials().as_ptr());
        let at_once = SharedFactorials::default().covering(200_000, &pool).unwrap();
        assert!(held[2].factorials() == at_once.factorials() && held[2].inverses() == at_once.inverses());
        assert!(at_once.inverses().starts_with(held[1].inverses()));
    }

    fn grow(pool: &Pool) {
        let shared = SharedFactorials::default();
        for largest in [0, 1, 5, BLOCK, 2 * BLOCK + 1, 2 * BLOCK + 2, 3 * PARALLEL_FROM + 7] {
            let table = shared.covering(largest, pool).unwrap();
            assert_eq!(table.factorials().len(), largest + 1);
            let mut expected = 1u64;
            for n in 0..=largest {
                expected = expected * (n as u64).max(1) % 1_000_000_007;
                assert_eq!(u64::from(table.factorials()[n]), expected);
                assert_eq!(expected * u64::from(table.inverses()[n]) % 1_000_000_007, 1);
            }
        }
    }
}

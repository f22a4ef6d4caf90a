//! The one table of n! and 1/n! that a run shares.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::modular::{inverse, mul};
use crate::engine::schedule::share_out;
use crate::host::memory::{Budget, OutOfMemory, Pages};

/// A factorial depends on the one before, so each block is cut into runs that advance together.
const RUNS: usize = 8;
/// Not a power of two, so that the runs don't compete for the same cache sets.
const RUN: usize = 4096 + 80;
const BLOCK: usize = RUNS * RUN;
/// From this many new entries on, all threads build them.
const PARALLEL_FROM: usize = 1 << 18;

/// n! and 1/n! modulo 1,000,000,007, for every n up to the largest case so far.
#[derive(Debug, Default)]
pub struct Factorials {
    factorials: Pages<u32>,
    inverses: Pages<u32>,
    len: usize,
}

impl Factorials {
    pub(crate) const BYTES_AN_ENTRY: usize = 2 * size_of::<u32>();

    /// n! at index n.
    #[inline]
    pub fn factorials(&self) -> &[u32] {
        &self.factorials[..self.len]
    }

    /// 1/n! at index n.
    #[inline]
    pub fn inverses(&self) -> &[u32] {
        &self.inverses[..self.len]
    }

    fn extend_to(&mut self, largest: usize) -> Result<(), OutOfMemory> {
        let (old, len) = (self.len.max(1), largest + 1);
        if len <= self.len {
            return Ok(());
        }
        let budget = Budget::default();
        self.factorials.grow(len, &budget)?;
        self.inverses.grow(len, &budget)?;
        (self.factorials[0], self.inverses[0]) = (1, 1);

        let parallel = len - old >= PARALLEL_FROM;
        let first_of = |block: usize| old + block * BLOCK;
        let blocks = (len - old) / BLOCK;
        let products = |block: usize| run_products(first_of(block));
        let mut before = if parallel { share_out(0..blocks, products) } else { (0..blocks).map(products).collect() };
        let mut running = self.factorials[old - 1];
        for product in before.as_flattened_mut() {
            (*product, running) = (running, mul(running, *product));
        }

        let (factorials, last_factorials) = self.factorials[old..len].as_chunks_mut();
        let (inverses, last_inverses) = self.inverses[old..len].as_chunks_mut();
        let fill = |(block, (factorials, inverses)): (usize, (&mut [u32; BLOCK], &mut [u32; BLOCK]))| {
            fill_runs(first_of(block), before[block], factorials, inverses);
        };
        let whole_blocks = factorials.iter_mut().zip(inverses).enumerate();
        if parallel {
            share_out(whole_blocks, fill);
        } else {
            whole_blocks.for_each(fill);
        }
        fill_runs(first_of(blocks), [running], last_factorials, last_inverses);
        self.len = len;
        Ok(())
    }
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

/// The table as the workers share it: read by all, and extended when a larger case is complete.
#[derive(Debug, Default)]
pub struct SharedFactorials(RwLock<Factorials>);

impl SharedFactorials {
    /// The table, as it is.
    pub fn read(&self) -> RwLockReadGuard<'_, Factorials> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The table, extended to `largest`! if it was shorter.
    pub fn covering(&self, largest: usize) -> Result<RwLockReadGuard<'_, Factorials>, OutOfMemory> {
        if self.read().len <= largest {
            let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
            table.extend_to(largest)?;
        }
        Ok(self.read())
    }

    /// The largest n in the table.
    pub fn largest(&self) -> u64 {
        self.read().len.saturating_sub(1) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_in_steps_of_any_size_alone_and_in_a_pool() {
        grow();
        crate::engine::schedule::Pool::new(std::num::NonZeroUsize::new(2)).on_each_thread(|_| grow()).unwrap();
    }

    fn grow() {
        let shared = SharedFactorials::default();
        for largest in [0, 1, 5, BLOCK, 2 * BLOCK + 1, 2 * BLOCK + 2, 3 * PARALLEL_FROM + 7] {
            let table = shared.covering(largest).unwrap();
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

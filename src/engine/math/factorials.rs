//! The one table of n! and 1/n! that a run shares.

use std::sync::{Arc, Mutex};

use super::products::{fill_factorials, fill_inverses};
use crate::engine::lanes::Kernel;
use crate::host::memory::{AppendOnly, Budget, OutOfMemory};
use crate::host::{Pool, lock};

/// The capacity of a table for small cases, and the least of any other. Capacity is only address space until it is
/// used, and the second is in huge pages.
const CAPACITIES: [usize; 2] = [1 << 16, 1 << 21];

/// n! and 1/n! modulo 1,000,000,007, for every n up to the largest case so far.
#[derive(Debug, Default)]
pub struct Factorials {
    table: Arc<FactorialTable>,
    /// The table may grow meanwhile, but what a solver sees of it stays the same.
    len: usize,
    kernel: Kernel,
}

impl Factorials {
    pub(crate) const BYTES_AN_ENTRY: usize = 2 * size_of::<u32>();

    /// n! at index n.
    #[inline]
    pub fn factorials(&self) -> &[u32] {
        &self.table.factorials.as_slice()[..self.len]
    }

    /// 1/n! at index n. The first call computes them.
    #[inline]
    pub fn inverses(&self) -> &[u32] {
        self.first_inverses(self.len, None)
    }

    /// The first `len` of [`Factorials::inverses`]. Only those take time and memory. `pool` may help to compute them.
    #[inline]
    pub fn first_inverses(&self, len: usize, pool: Option<&Pool>) -> &[u32] {
        self.table.inverses.as_slice().get(..len).unwrap_or_else(|| self.extend_inverses(len, pool))
    }

    #[cold]
    fn extend_inverses(&self, len: usize, pool: Option<&Pool>) -> &[u32] {
        // Some to spare keep a run of ever longer cases from coming here each time.
        let factorials = &self.factorials()[..self.len.min(len + len / 4).max(len)];
        self.table.inverses.extend_to(factorials.len(), |known, room| {
            fill_inverses(self.kernel, known.len(), &factorials[known.len()..], room, pool);
        });
        &self.table.inverses.as_slice()[..len]
    }
}

#[derive(Debug, Default)]
struct FactorialTable {
    factorials: AppendOnly,
    /// These have as much room, but are computed only as far as they are read.
    inverses: AppendOnly,
}

impl FactorialTable {
    fn reserve(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        let budget = Budget::default();
        self.factorials.reserve(capacity, &budget)?;
        self.inverses.reserve(capacity, &budget)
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
    fn table(&self) -> Arc<FactorialTable> {
        Arc::clone(&lock(&self.current))
    }

    /// The table, extended to `largest`! if it was shorter.
    pub fn covering(&self, largest: usize, kernel: Kernel, pool: &Pool) -> Result<Factorials, OutOfMemory> {
        let view = |table: Arc<FactorialTable>| Factorials { len: table.factorials.as_slice().len(), table, kernel };
        if let Some(enough) = Some(view(self.table())).filter(|view| view.len > largest) {
            return Ok(enough);
        }
        let _extending = lock(&self.extending);
        let capacity = self.table().inverses.capacity();
        if largest >= capacity {
            // The capacity doubles, so this is rarely needed.
            let roomy = CAPACITIES.into_iter().find(|&least| least > largest).unwrap_or(2 * capacity);
            self.make_room(roomy.max(largest + 1)).or_else(|_| self.make_room(largest + 1))?;
        }
        let table = self.table();
        // The memory behind the capacity is checked when entries are added. That of the inverses is counted now, since
        // reading them cannot fail.
        let added = (largest + 1).saturating_sub(table.factorials.as_slice().len());
        Budget::check_resident(added * Factorials::BYTES_AN_ENTRY)?;
        table.factorials.extend_to(largest + 1, |known, room| fill_factorials(kernel, known, room, Some(pool)));
        Ok(view(table))
    }

    /// Increases the capacity. A large table with no readers is remapped. Any other table is copied into a new mapping,
    /// which may use huge pages, and the old one is freed by its last reader.
    fn make_room(&self, capacity: usize) -> Result<(), OutOfMemory> {
        if let Some(table) = Arc::get_mut(&mut lock(&self.current))
            && table.inverses.capacity() > CAPACITIES[0]
        {
            return table.reserve(capacity);
        }
        let old = self.table();
        let mut new = FactorialTable::default();
        new.reserve(capacity)?;
        for (new, old) in [(&new.factorials, old.factorials.as_slice()), (&new.inverses, old.inverses.as_slice())] {
            new.extend_to(old.len(), |_, room| room.copy_from_slice(old));
        }
        *lock(&self.current) = Arc::new(new);
        Ok(())
    }

    /// The largest n in the table.
    pub fn largest(&self) -> u64 {
        self.table().factorials.as_slice().len().saturating_sub(1) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::super::products::{BLOCK, PARALLEL_FROM};
    use super::*;

    #[test]
    fn grows_in_steps_of_any_size_on_every_kernel_alone_and_in_a_pool() {
        for (kernel, threads) in Kernel::available().into_iter().flat_map(|kernel| [(kernel, 1), (kernel, 3)]) {
            let pool = &Pool::new(std::num::NonZeroUsize::new(threads));
            let shared = SharedFactorials::default();
            for largest in [0, 1, 5, 261, 1000, BLOCK, 2 * BLOCK + 1, 2 * BLOCK + 2, 3 * PARALLEL_FROM + 7] {
                let table = shared.covering(largest, kernel, pool).unwrap();
                table.first_inverses(largest / 2, Some(pool));
                assert_eq!((table.factorials().len(), table.inverses().len()), (largest + 1, largest + 1));
                let mut expected = 1u64;
                for (n, (&factorial, &inverse)) in table.factorials().iter().zip(table.inverses()).enumerate() {
                    expected = expected * (n as u64).max(1) % 1_000_000_007;
                    assert_eq!(u64::from(factorial), expected);
                    assert_eq!((expected * u64::from(inverse) % 1_000_000_007, inverse / 1_000_000_007), (1, 0));
                }
            }
        }
    }

    #[test]
    fn grows_while_it_is_read() {
        let covering = |shared: &SharedFactorials, n| shared.covering(n, Kernel::best(), &Pool::alone()).unwrap();
        let shared = SharedFactorials::default();
        // The second fits the room that there is, and the third does not.
        let held = [5, 10_000, 200_000].map(|largest| covering(&shared, largest));
        assert_eq!(held[0].factorials(), [1, 1, 2, 6, 24, 120]);
        assert_eq!(held[0].factorials().as_ptr(), held[1].factorials().as_ptr());
        let at_once = covering(&SharedFactorials::default(), 200_000);
        assert!(held[2].factorials() == at_once.factorials() && held[2].inverses() == at_once.inverses());
        assert!(at_once.inverses().starts_with(held[1].inverses()));
    }

    #[test]
    fn inverses_are_computed_only_about_as_far_as_they_are_read() {
        let table = SharedFactorials::default().covering(100_000, Kernel::best(), &Pool::alone()).unwrap();
        assert_eq!(table.first_inverses(3, None), [1, 1, 500_000_004]);
        assert!(table.table.inverses.as_slice().len() < 10);
    }
}

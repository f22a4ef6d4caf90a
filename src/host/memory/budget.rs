//! Deciding whether there is memory for a large array, before it is touched.
//!
//! Linux overcommits: it grants memory that it doesn't have, and kills the process later. So the free memory is
//! measured once for each piece of work, and that work's arrays are counted against it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::system;

/// Memory that is left for small allocations, since their failure ends the process.
const HEADROOM: u64 = 32 << 20;
/// This much of a piece of work comes out of the headroom, since measuring the free memory takes longer than solving
/// megabytes of text.
const UNMEASURED: u64 = HEADROOM / 2;
/// One part in this many is left as well, for page tables and whatever else grows with the arrays.
const OVERHEAD: u64 = 64;

/// The system cannot spare the memory.
#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

/// What one piece of work may take, on all of its threads together.
#[derive(Debug, Default)]
pub struct Budget {
    limit: OnceLock<u64>,
    taken: AtomicU64,
}

impl Budget {
    /// Counts `bytes` against the budget, or fails if they exceed it.
    pub fn take(&self, bytes: usize) -> Result<(), OutOfMemory> {
        let measure = || usable([system::free_memory(), system::free_address_space()].into_iter().flatten().min());
        let fits = |&total: &u64| total <= UNMEASURED || total <= *self.limit.get_or_init(measure);
        let add = |taken: u64| taken.checked_add(bytes as u64).filter(fits);
        self.taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).map(drop).map_err(|_| OutOfMemory)
    }

    /// Whether there is memory for `bytes` that already have their addresses.
    pub fn check_resident(bytes: usize) -> Result<(), OutOfMemory> {
        let bytes = bytes as u64;
        if bytes <= UNMEASURED || bytes <= usable(system::free_memory()) { Ok(()) } else { Err(OutOfMemory) }
    }
}

fn usable(free: Option<u64>) -> u64 {
    free.map_or(u64::MAX, |free| free.saturating_sub(HEADROOM + free / OVERHEAD))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::memory::pages::Pages;

    #[test]
    fn arrays_share_a_budget_and_a_refusal_changes_nothing() {
        let budget = Budget { limit: OnceLock::from(100 << 20), ..Budget::default() };
        let mut first = Pages::<u8>::default();
        let mut second = Pages::<u8>::default();
        first.grow(60 << 20, &budget).unwrap();
        second.grow(1000, &budget).unwrap();
        second[999] = 7;
        assert!(second.grow(42 << 20, &budget).is_err());
        assert_eq!((second.len(), second[999]), (1000, 7));
        second.grow(40 << 20, &budget).unwrap();
        assert_eq!((second[999], second[1000]), (7, 0));
    }

    #[test]
    fn free_memory_is_measured_once_small_amounts_add_up() {
        let budget = Budget::default();
        (0..UNMEASURED / 4096).for_each(|_| budget.take(4096).unwrap());
        assert!(budget.limit.get().is_none());
        let budget = Budget { limit: OnceLock::from(0), ..budget };
        assert!(budget.take(1).is_err());
    }
}

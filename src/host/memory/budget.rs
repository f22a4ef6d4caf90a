//! Deciding whether there is memory for a large array, before it is touched.
//!
//! Linux overcommits: it grants memory that it doesn't have, and kills the process later. So the free memory is
//! measured once for each piece of work, and that work's arrays are counted against it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{HUGE_PAGE, system};

/// Memory that is left for small allocations, since their failure ends the process.
const HEADROOM: u64 = 32 << 20;
/// One part in this many is left as well, for page tables and whatever else grows with the arrays.
const OVERHEAD: u64 = 64;

/// The system cannot spare the memory.
#[derive(Debug, Clone, Copy)]
pub struct OutOfMemory;

/// What one piece of work may still take, on all of its threads together.
#[derive(Debug, Default)]
pub struct Budget(OnceLock<AtomicU64>);

impl Budget {
    /// Deducts `bytes` from the budget, or fails if they exceed it. Small amounts come out of the headroom.
    pub fn take(&self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes < HUGE_PAGE {
            return Ok(());
        }
        let left = self.0.get_or_init(|| {
            usable([system::free_memory(), system::free_address_space()].into_iter().flatten().min()).into()
        });
        let spent = left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes as u64));
        spent.map(drop).map_err(|_| OutOfMemory)
    }

    /// Whether there is memory for `bytes` that already have their addresses.
    pub fn check_resident(bytes: usize) -> Result<(), OutOfMemory> {
        if bytes < HUGE_PAGE || bytes as u64 <= usable(system::free_memory()) { Ok(()) } else { Err(OutOfMemory) }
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
        let budget = Budget(OnceLock::from(AtomicU64::new(10 << 20)));
        let mut first = Pages::<u8>::default();
        let mut second = Pages::<u8>::default();
        first.grow(6 << 20, &budget).unwrap();
        second.grow(1000, &budget).unwrap();
        second[999] = 7;
        assert!(second.grow(8 << 20, &budget).is_err());
        assert_eq!((second.len(), second[999]), (1000, 7));
        second.grow(4 << 20, &budget).unwrap();
        assert_eq!((second[999], second[1000]), (7, 0));
    }
}

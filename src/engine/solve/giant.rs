//! A case so large that all threads work on it, as its chunks arrive.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::engine::giant::{Giant, GiantMaker, GiantSetup};
use crate::engine::problem::{Problem, Workspace};
use crate::host::memory::{Budget, OutOfMemory, Pages};
use crate::host::{Pool, lock};

/// A giant case in progress.
pub(super) struct GiantCase {
    setup: GiantSetup,
    own_way: Option<Box<dyn Giant>>,
    /// The piles in one slice, for a problem that has no [`Giant`].
    gathered: Mutex<Pages<u64>>,
    budget: Budget,
    taken: AtomicU64,
    /// Set when memory ran out. Reading goes on, because a fault in the case would be the more useful message.
    starved: AtomicBool,
}

impl GiantCase {
    pub fn new(maker: Option<&GiantMaker>, setup: GiantSetup) -> Self {
        let own_way = maker.map(|make| make(setup));
        Self {
            setup,
            own_way,
            gathered: Mutex::default(),
            budget: Budget::default(),
            taken: AtomicU64::new(0),
            starved: AtomicBool::new(false),
        }
    }

    pub fn take(&self, worker: usize, first: u64, piles: &[u64]) {
        let taken = match &self.own_way {
            _ if self.starved.load(Ordering::Relaxed) => Err(OutOfMemory),
            Some(giant) => giant.take(worker, first, piles),
            None => {
                let mut gathered = lock(&self.gathered);
                let first = first as usize;
                let grown = gathered.grow(first + piles.len(), &self.budget);
                grown.map(|()| gathered[first..][..piles.len()].copy_from_slice(piles))
            }
        };
        self.starved.fetch_or(taken.is_err(), Ordering::Relaxed);
        self.taken.fetch_add(piles.len() as u64, Ordering::Release);
    }

    pub fn is_complete(&self) -> bool {
        self.taken.load(Ordering::Acquire) == self.setup.piles
    }

    pub fn piles(&self) -> u64 {
        self.setup.piles
    }

    /// Whether there was memory for every pile.
    pub fn check_memory(&self) -> Result<(), OutOfMemory> {
        if self.starved.load(Ordering::Relaxed) { Err(OutOfMemory) } else { Ok(()) }
    }

    pub fn answer<P: Problem>(&self, problem: &P, pool: &Pool, work: &mut Workspace<'_, P::Scratch>) {
        match &self.own_way {
            Some(giant) => giant.answer(work.factorials, pool, work.answers),
            None => problem.solve(&std::mem::take(&mut *lock(&self.gathered)), work),
        }
    }
}

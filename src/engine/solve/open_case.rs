//! A case that started in an earlier chunk, and the buffers that hold its piles.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::engine::cases::{CasePart, PooledNumbers, ScannedChunk};
use crate::engine::problem::{Giant, GiantMaker, GiantSetup, Problem, Workspace, piles_with_parities};
use crate::host::memory::{Budget, OutOfMemory, Pages};
use crate::host::{Pool, lock};

/// A piece shorter than this is copied, so that it doesn't hold on to a whole buffer.
const WORTH_SHARING: usize = 2048;

pub(super) enum Piece {
    Shared(Arc<PooledNumbers>, Range<usize>),
    Copied(Vec<u64>),
}

impl Piece {
    pub fn piles(&self) -> &[u64] {
        match self {
            Self::Shared(numbers, range) => numbers.read(range.clone()),
            Self::Copied(piles) => piles,
        }
    }
}

#[derive(Default)]
pub(super) struct OpenCase {
    /// The worker that gets the last piece solves the case from these.
    pub pieces: Vec<Piece>,
    /// A giant case has no pieces: each worker hands over its own.
    pub giant: Option<Arc<GiantCase>>,
}

/// Piles of the current chunk that belong to a giant case.
pub(super) struct GiantShare {
    pub case: Arc<GiantCase>,
    first: u64,
    range: Range<usize>,
}

impl GiantShare {
    pub fn hand_over(&self, worker: usize, numbers: &[u64]) {
        self.case.take(worker, self.first, &numbers[self.range.clone()]);
    }
}

impl OpenCase {
    /// Adds `part`. That of a giant case is returned, to be handed over later.
    pub fn add(&mut self, scanned: &ScannedChunk, part: &CasePart) -> Option<GiantShare> {
        let range = part.places.clone();
        if let Some(case) = &self.giant {
            return Some(GiantShare { case: Arc::clone(case), first: part.before, range });
        }
        if let Some(odd) = scanned.parities() {
            self.copy(&piles_with_parities(odd, range));
        } else if range.len() < WORTH_SHARING {
            self.copy(&scanned.numbers()[range]);
        } else {
            self.pieces.push(Piece::Shared(Arc::clone(scanned.numbers()), range));
        }
        None
    }

    fn copy(&mut self, piles: &[u64]) {
        match self.pieces.last_mut() {
            Some(Piece::Copied(earlier)) => earlier.extend_from_slice(piles),
            _ => self.pieces.push(Piece::Copied(piles.to_vec())),
        }
    }
}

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

    pub fn condense(&self, pool: &Pool) {
        self.own_way.iter().for_each(|giant| giant.condense(pool));
    }

    pub fn answer<P: Problem>(&self, problem: &P, pool: &Pool, work: &mut Workspace<'_, P::Scratch>) {
        match &self.own_way {
            Some(giant) => giant.answer(work.factorials, pool, work.answers),
            None => problem.solve(&std::mem::take(&mut *lock(&self.gathered)), work),
        }
    }
}

//! A case that started in an earlier chunk, and the buffers that hold its piles.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use bytemuck::cast_slice;

use crate::engine::cases::{CasePart, PooledNumbers, ScannedChunk};
use crate::engine::lanes::{Number, widen_into};
use crate::engine::problem::{Giant, GiantMaker, GiantSetup, Problem, Workspace, piles_with_parities};
use crate::engine::scan::{Numbers, with_width};
use crate::host::memory::{Budget, Buffer, OutOfMemory, Pages};
use crate::host::{Pool, lock};

/// A piece shorter than this is copied, so that it doesn't hold on to a whole buffer.
const WORTH_SHARING: usize = 2048;

pub(super) enum Piece {
    Shared(Arc<PooledNumbers>, Range<usize>),
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Piece {
    /// The piles, if they are kept as `N`.
    fn piles<N: Number>(&self) -> Option<&[N]> {
        match self {
            Self::Shared(numbers, range) => (numbers.is_narrow() == N::IS_NARROW).then(|| numbers.read(range.clone())),
            Self::Narrow(piles) => N::IS_NARROW.then(|| cast_slice(piles)),
            Self::Wide(piles) => (!N::IS_NARROW).then(|| cast_slice(piles)),
        }
    }
}

/// Solves the case that `pieces` make up. If any is wide, the others are widened.
pub(super) fn solve_pieces<P: Problem>(problem: &P, pieces: &[Piece], work: &mut Workspace<'_, P::Scratch>) {
    let narrow = Vec::from_iter(pieces.iter().filter_map(Piece::piles::<u32>));
    if narrow.len() == pieces.len() {
        return problem.solve_narrow_pieces(&narrow, work);
    }
    let mut widened = Buffer::zeroed(narrow.iter().map(|piles| piles.len()).sum());
    let mut room = &mut widened[..];
    let wide = pieces.iter().map(|piece| match piece.piles::<u32>() {
        Some(narrow) => {
            let wide = room.split_off_mut(..narrow.len()).expect("there is room for all");
            widen_into(narrow, wide);
            &*wide
        }
        None => piece.piles().expect("it is wide"),
    });
    problem.solve_pieces(&Vec::from_iter(wide), work);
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
    pub fn hand_over(&self, worker: usize, numbers: &Numbers) {
        self.case.take(worker, self.first, numbers, self.range.clone());
    }
}

impl OpenCase {
    /// Adds `part`. That of a giant case is returned, to be handed over later.
    pub fn add(&mut self, scanned: &ScannedChunk, part: &CasePart) -> Option<GiantShare> {
        let range = part.places.clone();
        if let Some(case) = &self.giant {
            return Some(GiantShare { case: Arc::clone(case), first: part.before, range });
        }
        let numbers = scanned.numbers();
        let piece = match scanned.parities() {
            Some(odd) => Piece::Wide(piles_with_parities(odd, range)),
            None if range.len() >= WORTH_SHARING => Piece::Shared(Arc::clone(numbers), range),
            None if numbers.is_narrow() => Piece::Narrow(numbers.values()[range].to_vec()),
            None => Piece::Wide(numbers[range].to_vec()),
        };
        match (self.pieces.last_mut(), piece) {
            (Some(Piece::Narrow(earlier)), Piece::Narrow(piles)) => earlier.extend(piles),
            (Some(Piece::Wide(earlier)), Piece::Wide(piles)) => earlier.extend(piles),
            (_, piece) => self.pieces.push(piece),
        }
        None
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

    /// Takes the `numbers` in `range`, which start at place `first` of the case.
    pub fn take(&self, worker: usize, first: u64, numbers: &Numbers, range: Range<usize>) {
        let len = range.len();
        let taken = match &self.own_way {
            _ if self.starved.load(Ordering::Relaxed) => Err(OutOfMemory),
            Some(giant) if numbers.is_narrow() => giant.take_narrow(worker, first, &numbers.values()[range]),
            Some(giant) => giant.take(worker, first, &numbers[range]),
            None => with_width!(numbers, |N| self.gather(first as usize, &numbers.values::<N>()[range])),
        };
        self.starved.fetch_or(taken.is_err(), Ordering::Relaxed);
        self.taken.fetch_add(len as u64, Ordering::Release);
    }

    fn gather<N: Number>(&self, first: usize, piles: &[N]) -> Result<(), OutOfMemory> {
        let mut gathered = lock(&self.gathered);
        gathered.grow(first + piles.len(), &self.budget)?;
        widen_into(piles, &mut gathered[first..]);
        Ok(())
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

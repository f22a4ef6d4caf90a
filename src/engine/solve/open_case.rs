//! A case that started in an earlier chunk, and the buffers that hold its piles.

use std::ops::Range;
use std::sync::Arc;

use super::giant::GiantCase;
use crate::engine::cases::{CasePart, PooledNumbers, ScannedChunk};
use crate::engine::problem::piles_with_parities;

/// A piece shorter than this is copied, so that it doesn't hold on to a whole buffer.
const WORTH_SHARING: usize = 2048;

pub(super) enum Piece {
    Shared(Arc<PooledNumbers>, Range<usize>),
    Copied(Vec<u64>),
}

impl Piece {
    pub fn piles(&self) -> &[u64] {
        match self {
            Self::Shared(numbers, range) => &numbers[range.clone()],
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

//! The progress of one input.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Stages;
use crate::engine::error::Error;
use crate::engine::output::Answers;

/// A chunk in progress. It is held by a worker or by the board.
pub struct Ticket<S: Stages> {
    pub lane: usize,
    pub index: usize,
    pub source: Arc<S::Source>,
    pub slot: Box<S::Slot>,
    /// The worker that took the chunk, whose cache probably holds it.
    pub worker: usize,
    /// See [`Joined`](super::Joined).
    pub ends_giant: Option<u64>,
    pub is_pending: bool,
}

/// Sorted by lane and index. They are few and come nearly in order, so a tree would only add to the compile time.
pub type Tickets<S> = VecDeque<Ticket<S>>;

impl<S: Stages> Ticket<S> {
    pub fn insert_into(self, tickets: &mut Tickets<S>) {
        let place = tickets.partition_point(|other| (other.lane, other.index) < (self.lane, self.index));
        tickets.insert(place, self);
    }
}

/// Where a lane's next chunk comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intake {
    /// Any worker may take the next chunk, up to this many in all.
    Counted(usize),
    /// The next chunk must be read from a stream first.
    Stream,
    /// A worker is opening, reading or closing the input.
    Busy,
    /// No chunks are left.
    Ended,
}

/// A chunk that is being joined or written is in neither `scanned` nor `finished`, and its count has not moved on yet.
/// That keeps every other worker out of the same step.
pub struct Lane<S: Stages> {
    pub source: Option<Arc<S::Source>>,
    pub intake: Intake,
    pub taken: usize,
    pub scanned: Tickets<S>,
    pub joined: usize,
    pub finished: BTreeMap<usize, (Answers, Result<(), Error>)>,
    pub written: usize,
    /// The chunks from this one on come after an error, and are dropped wherever they turn up.
    pub cut_off: usize,
    /// Chunks that were taken, and have neither reached the output nor been dropped.
    pub under_way: usize,
    /// The bytes of answers that wait, or are being written.
    pub backlog: usize,
    /// The giants that have begun and are not answered, and their memory.
    pub giants: usize,
    pub giant_bytes: u64,
    pub outcome: Result<(), Error>,
}

impl<S: Stages> Lane<S> {
    pub fn opening() -> Self {
        Self {
            source: None,
            intake: Intake::Busy,
            taken: 0,
            scanned: VecDeque::new(),
            joined: 0,
            finished: BTreeMap::new(),
            written: 0,
            cut_off: usize::MAX,
            under_way: 0,
            backlog: 0,
            giants: 0,
            giant_bytes: 0,
            outcome: Ok(()),
        }
    }

    pub fn offers_chunk(&self) -> bool {
        matches!(self.intake, Intake::Counted(_) | Intake::Stream)
    }

    /// Whether it offers chunks that need not be waited for.
    pub fn is_counted(&self) -> bool {
        matches!(self.intake, Intake::Counted(_))
    }

    pub fn can_join(&self) -> bool {
        self.scanned.front().is_some_and(|ticket| ticket.index == self.joined)
    }

    pub fn can_write(&self) -> bool {
        self.finished.contains_key(&self.written)
    }

    pub fn can_close(&self) -> bool {
        self.intake == Intake::Ended && self.under_way == 0
    }
}

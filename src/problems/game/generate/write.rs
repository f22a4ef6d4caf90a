//! Writing a planned file on all threads.

use std::io::Write;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Duration;

use super::{Plan, size};
use crate::engine::schedule::{self, Stages};
use crate::host::sync::lock;
use crate::host::threads::Pool;
use crate::problems::definition::Recipe;
use crate::{Answers, Error};

/// Piles that a worker takes at a time.
const PIECE: u64 = 1 << 15;
/// So many piles are formatted together, if they seem to be at least `LONG`.
const BATCH: usize = 16;
const LONG: u64 = 10_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    case: u64,
    pile: u64,
}

impl Recipe for Plan {
    fn profile(&self) -> &str {
        self.profile.name
    }

    fn estimated_bytes(&self) -> u64 {
        size::estimate(self)
    }

    fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        writeln!(writer, "{}", self.bounds.cases).map_err(Error::Write)?;
        let writing = Writing { plan: self, writer: Mutex::new(writer), outcome: Mutex::new(Ok(())) };
        schedule::run(&writing, 1, pool);
        std::mem::replace(&mut *lock(&writing.outcome), Ok(()))
    }
}

/// A plan as one lane, whose chunks are the pieces between two places.
struct Writing<'a> {
    plan: &'a Plan,
    writer: Mutex<&'a mut (dyn Write + Send)>,
    outcome: Mutex<Result<(), Error>>,
}

impl Stages for Writing<'_> {
    /// Where the next piece starts.
    type Source = Mutex<Place>;
    type Slot = (Place, Place);
    type Scratch = ();

    fn slot(&self) -> Self::Slot {
        Default::default()
    }

    fn scratch(&self, _: usize) {}

    fn open(&self, _: usize) -> Result<(Self::Source, Option<usize>), Error> {
        Ok((Mutex::default(), None))
    }

    fn read(&self, next: &Self::Source, piece: &mut Self::Slot) -> bool {
        let mut next = lock(next);
        *piece = (*next, self.plan.a_piece_after(*next));
        *next = piece.1;
        next.case < self.plan.bounds.cases
    }

    fn finish(
        &self,
        _: &Self::Source,
        piece: &mut Self::Slot,
        (): &mut (),
        text: &mut Answers,
    ) -> Poll<Result<(), Error>> {
        self.plan.format(piece.0, piece.1, text);
        Poll::Ready(Ok(()))
    }

    fn write(&self, _: &Self::Source, text: &[u8]) -> Result<(), Error> {
        lock(&self.writer).write_all(text).map_err(Error::Write)
    }

    fn close(&self, _: Option<Self::Source>, outcome: Result<(), Error>, _: Duration) -> bool {
        *lock(&self.outcome) = outcome.and_then(|()| lock(&self.writer).flush().map_err(Error::Write));
        true
    }
}

impl Plan {
    fn a_piece_after(&self, mut place: Place) -> Place {
        if let Some(piles) = self.layout.fixed_len() {
            return Place {
                case: place.case.saturating_add(PIECE.div_ceil(piles as u64)).min(self.bounds.cases),
                pile: 0,
            };
        }
        let mut room = PIECE;
        while place.case < self.bounds.cases {
            let left = self.case(place.case).piles - place.pile;
            if left > room {
                return Place { pile: place.pile + room, ..place };
            }
            room -= left;
            place = Place { case: place.case + 1, pile: 0 };
        }
        place
    }

    fn format(&self, mut at: Place, end: Place, text: &mut Answers) {
        while at < end {
            let case = self.case(at.case);
            if let (0, Some(header)) = (at.pile, self.layout.header(case.piles)) {
                text.number(header);
            }
            let pile = |place: u64| (self.profile.pile)(&case, place);
            let stop = if at.case == end.case { end.pile } else { case.piles };
            // The last pile is left out of the batches, since a line break may follow it.
            let has_batch = |from: u64| from + (BATCH as u64) < stop;
            let seems_long = has_batch(at.pile) && pile(at.pile) >= LONG;
            while seems_long && has_batch(at.pile) {
                text.spaced_numbers::<BATCH>(std::array::from_fn(|index| pile(at.pile + index as u64)));
                at.pile += BATCH as u64;
            }
            for place in at.pile..stop {
                text.number_then(pile(place), if place + 1 == case.piles { b'\n' } else { b' ' });
            }
            at = Place { case: at.case + 1, pile: 0 };
        }
    }
}

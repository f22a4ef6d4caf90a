//! Writing a planned file on all threads.

use std::io::Write;
use std::sync::Mutex;

use super::{Plan, size};
use crate::engine::output::{AbandonOnPanic, OrderedWriter};
use crate::engine::schedule::Pool;
use crate::host::sync::lock;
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
        let output = OrderedWriter::new(writer, pool.threads());
        let mut first_line = Answers::default();
        first_line.number(self.bounds.cases);
        output.deliver(0, &mut first_line, Ok(()));

        let next = Mutex::new((1, Place::default()));
        let claim = || {
            let mut next = lock(&next);
            let (index, start) = *next;
            (start.case < self.bounds.cases && !output.is_closed()).then(|| {
                *next = (index + 1, self.a_piece_after(start));
                (index, start, next.1)
            })
        };
        pool.on_each_thread(|_| {
            let (_guard, mut text) = (AbandonOnPanic(&output), Answers::default());
            while let Some((index, start, end)) = claim() {
                self.format(start, end, &mut text);
                output.deliver(index, &mut text, Ok(()));
            }
        })?;
        output.finish()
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

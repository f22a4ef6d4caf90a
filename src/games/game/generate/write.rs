//! Writing a planned file on all threads.

use std::io::Write;

use super::plan::{Plan, estimate};
use crate::engine::output::write_pieces;
use crate::engine::{Answers, Error};
use crate::host::Pool;

/// Piles that a worker takes at a time.
const PIECE: u64 = 1 << 15;
/// Piles are formatted in batches of this many, if the first is at least `LONG`.
const BATCH: usize = 16;
const LONG: u64 = 10_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    case: u64,
    pile: u64,
}

impl Plan {
    pub fn estimated_bytes(&self) -> u64 {
        estimate(self)
    }

    pub fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        writeln!(writer, "{}", self.bounds.cases).map_err(Error::Write)?;
        let after = |start: Place| (start.case < self.bounds.cases).then(|| (start, self.a_piece_after(start)));
        let pieces = std::iter::successors(after(Place::default()), |&(_, end)| after(end));
        write_pieces(pool, writer, pieces, |(start, end), (): &mut (), text| self.format(start, end, text))
    }

    fn a_piece_after(&self, mut place: Place) -> Place {
        if let Some(piles) = self.layout.fixed_len() {
            let case = place.case.saturating_add(PIECE.div_ceil(piles as u64));
            return Place { case: case.min(self.bounds.cases), pile: 0 };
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

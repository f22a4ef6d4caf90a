//! A test that is decided and not yet written.

use std::io::Write;
use std::ops::Range;

use super::bulk::Bulk;
use crate::engine::Error;
use crate::engine::output::write_pieces;
use crate::host::Pool;

/// A test is held in memory up to this size, apart from its plain loops.
pub const MOST_HELD: u64 = 4_000_000_000;
/// The text that a worker takes at a time.
const PIECE: u64 = 256 << 10;

/// The target for counts outside any loop, and the target for counts within one.
pub type CountTargets = [Option<i64>; 2];

#[derive(Debug, Default)]
pub struct TestDraft {
    pub text: Vec<u8>,
    /// Each with its place in `text`.
    pub bulks: Vec<(usize, Bulk)>,
    bulk_bytes: u64,
    /// For each of the two targets, whether some count could be as high as the target.
    pub can_grow: [bool; 2],
    pub remark: Option<String>,
}

enum DraftPart<'a> {
    Text(&'a [u8]),
    Rounds(&'a Bulk, Range<u64>),
}

impl TestDraft {
    pub fn has_room(&self, bytes: u64, most: u64) -> bool {
        self.estimated_bytes().saturating_add(bytes) <= most && self.text.len() as u64 + bytes <= MOST_HELD
    }

    pub fn add_bulk(&mut self, bulk: Bulk) {
        self.bulk_bytes += bulk.bytes;
        self.bulks.push((self.text.len(), bulk));
    }

    /// Returns a mark that later changes can be undone to.
    pub fn place(&self) -> (usize, usize) {
        (self.text.len(), self.bulks.len())
    }

    pub fn truncate(&mut self, (text, bulks): (usize, usize)) {
        self.text.truncate(text);
        self.bulk_bytes -= self.bulks.drain(bulks..).map(|(_, bulk)| bulk.bytes).sum::<u64>();
    }

    /// The parts of the test in order, each with its estimated size, which is not far above [`PIECE`].
    fn parts(&self) -> impl Iterator<Item = (DraftPart<'_>, u64)> + Send {
        let starts = [0].into_iter().chain(self.bulks.iter().map(|(at, _)| *at));
        let ends = self.bulks.iter().map(|(at, bulk)| (*at, Some(bulk))).chain([(self.text.len(), None)]);
        starts.zip(ends).flat_map(|(start, (end, bulk))| {
            let text =
                self.text[start..end].chunks(PIECE as usize).map(|text| (DraftPart::Text(text), text.len() as u64));
            text.chain(bulk.into_iter().flat_map(|bulk| {
                let each = bulk.bytes.div_ceil(bulk.rounds).max(1);
                let step = PIECE.div_ceil(each);
                let ranges =
                    (0..bulk.rounds).step_by(step as usize).map(move |from| from..bulk.rounds.min(from + step));
                ranges.map(move |rounds| (DraftPart::Rounds(bulk, rounds.clone()), each * (rounds.end - rounds.start)))
            }))
        })
    }

    pub fn estimated_bytes(&self) -> u64 {
        self.text.len() as u64 + self.bulk_bytes
    }

    pub fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        let mut parts = self.parts();
        let pieces = std::iter::from_fn(|| {
            let mut piece = Vec::new();
            let mut bytes = 0;
            while bytes < PIECE
                && let Some((part, more)) = parts.next()
            {
                piece.push(part);
                bytes += more;
            }
            Some(piece).filter(|piece| !piece.is_empty())
        });
        write_pieces(pool, writer, pieces, |piece, text| {
            for part in piece {
                match part {
                    DraftPart::Text(bytes) => text.bytes(bytes),
                    DraftPart::Rounds(bulk, rounds) => bulk.write(rounds, text),
                }
            }
        })
    }
}

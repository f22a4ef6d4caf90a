//! The part of a test that is held in memory: text, and the loops that are only planned.

use std::io::Write;

use super::bulk::{Buffers, Bulk, PIECE};
use crate::engine::Error;
use crate::engine::output::write_pieces;
use crate::host::Pool;

/// About how much memory a planned loop takes.
const BULK_BYTES: usize = 16 << 10;

#[derive(Debug, Default)]
pub struct Passage {
    pub text: Vec<u8>,
    /// Each with the place in `text` between its first round and its last.
    pub bulks: Vec<(usize, Bulk)>,
    bulk_bytes: u64,
}

enum PassagePart<'a> {
    Text(&'a [u8]),
    Piece(&'a Bulk, u64),
}

impl Passage {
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

    pub fn estimated_bytes(&self) -> u64 {
        self.text.len() as u64 + self.bulk_bytes
    }

    pub fn memory(&self) -> usize {
        self.text.len() + BULK_BYTES * self.bulks.len()
    }

    /// The parts in order, each with its estimated size, which is not far above [`PIECE`].
    fn parts(&self) -> impl Iterator<Item = (PassagePart<'_>, u64)> + Send {
        let starts = [0].into_iter().chain(self.bulks.iter().map(|(at, _)| *at));
        let ends = self.bulks.iter().map(|(at, bulk)| (*at, Some(bulk))).chain([(self.text.len(), None)]);
        starts.zip(ends).flat_map(|(start, (end, bulk))| {
            let text = self.text[start..end].chunks(PIECE as usize);
            let pieces =
                bulk.into_iter().flat_map(|bulk| (0..bulk.pieces()).map(move |piece| PassagePart::Piece(bulk, piece)));
            text.map(|text| (PassagePart::Text(text), text.len() as u64)).chain(pieces.map(|piece| (piece, PIECE)))
        })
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
        write_pieces(pool, writer, pieces, |piece, buffers: &mut Buffers, text| {
            for part in piece {
                match part {
                    PassagePart::Text(bytes) => text.bytes(bytes),
                    PassagePart::Piece(bulk, piece) => bulk.write_piece(piece, buffers, text),
                }
            }
        })
    }
}

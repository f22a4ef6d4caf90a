//! A test that is decided and not yet written, and the attempts that lead to one.

use std::io::Write;
use std::ops::Range;

use super::DraftSpec;
use super::bulk::Bulk;
use super::walk::{Setback, Severity, Walker};
use crate::Error;
use crate::engine::output::write_pieces;
use crate::host::threads::Pool;
use crate::problems::definition::Recipe;
use crate::problems::script::machine::{Halt, Interpreter};

/// All but the plain loops of a test is held in memory, up to this much.
pub const MOST_HELD: u64 = 4_000_000_000;
const ATTEMPTS: u32 = 3000;
/// The text that a worker takes at a time.
const PIECE: u64 = 256 << 10;

/// What the counts outside any loop are meant to be, and those within one.
pub type Knobs = [Option<i64>; 2];

#[derive(Debug)]
pub struct TestDraft {
    profile: &'static str,
    pub text: Vec<u8>,
    /// Each with its place in `text`.
    bulks: Vec<(usize, Bulk)>,
    bulk_bytes: u64,
    /// For each knob, whether some count was not held below it by a bound.
    pub can_grow: [bool; 2],
    pub remark: Option<String>,
}

enum DraftPart<'a> {
    Text(&'a [u8]),
    Rounds(&'a Bulk, Range<u64>),
}

impl TestDraft {
    pub fn new(profile: &'static str) -> Self {
        Self { profile, text: Vec::new(), bulks: Vec::new(), bulk_bytes: 0, can_grow: [false; 2], remark: None }
    }

    pub fn has_room(&self, bytes: u64, most: u64) -> bool {
        self.estimated_bytes().saturating_add(bytes) <= most && self.text.len() as u64 + bytes <= MOST_HELD
    }

    pub fn add_bulk(&mut self, bulk: Bulk) {
        self.bulk_bytes += bulk.bytes;
        self.bulks.push((self.text.len(), bulk));
    }

    /// A point to go back to.
    pub fn place(&self) -> (usize, usize) {
        (self.text.len(), self.bulks.len())
    }

    pub fn truncate(&mut self, (text, bulks): (usize, usize)) {
        self.text.truncate(text);
        self.bulk_bytes -= self.bulks.drain(bulks..).map(|(_, bulk)| bulk.bytes).sum::<u64>();
    }

    /// In order, each with about its size, which is not far above [`PIECE`].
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
}

impl Recipe for TestDraft {
    fn profile(&self) -> &str {
        self.profile
    }

    fn estimated_bytes(&self) -> u64 {
        self.text.len() as u64 + self.bulk_bytes
    }

    fn remark(&self) -> Option<&str> {
        self.remark.as_deref()
    }

    fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        let mut parts = self.parts();
        let pieces = std::iter::from_fn(|| {
            let (mut piece, mut bytes) = (Vec::new(), 0);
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

impl DraftSpec<'_> {
    /// A legal test of up to `most_bytes`. The error is the setback that came latest in the script.
    pub(super) fn draft(&self, knobs: Knobs, most_bytes: u64) -> Result<TestDraft, Setback> {
        let (mut work, mut furthest) = (0, None::<Setback>);
        for attempt in 0..ATTEMPTS {
            let widest_count =
                if work > self.patience { 8 } else { 1 << 40u32.saturating_sub(attempt).max(1 + attempt % 5) };
            let mut walker = Walker::new(self, knobs, most_bytes, attempt, widest_count);
            let setback = match walker.block(&self.syntax.commands).and_then(|()| self.verify(&walker.draft)) {
                Ok(()) => return Ok(walker.draft),
                Err(setback @ Setback { severity: Severity::TooLarge | Severity::Hopeless, .. }) => {
                    return Err(setback);
                }
                Err(setback) => setback,
            };
            let place = |setback: &Setback| setback.at.map(|at| at.start);
            furthest = furthest.filter(|known| place(known) >= place(&setback)).or(Some(setback));
            work += walker.work + walker.bindings.meter.total / 16;
            if work > 2 * self.patience {
                break;
            }
        }
        Err(furthest.expect("there was an attempt"))
    }

    /// Two reads can run together, and an expression can match more than was meant. Only the validator sees that.
    fn verify(&self, draft: &TestDraft) -> Result<(), Setback> {
        let (mut machine, mut at) = (Interpreter::new(&self.program), 0);
        let halt =
            draft.bulks.iter().find_map(|(place, bulk)| match machine.read(&draft.text[..*place], &mut at, false) {
                Halt::Starved if machine.pass_over(bulk.loop_id, bulk.rounds) => None,
                halt => Some(halt),
            });
        let cause = match halt.unwrap_or_else(|| machine.read(&draft.text, &mut at, true)) {
            Halt::Done => return Ok(()),
            Halt::Rejected(rule) => format!("what was written reads back otherwise: {rule}").into(),
            Halt::Mistaken(cause) => cause,
            Halt::Starved | Halt::Boundary => "it would also match what follows it".into(),
        };
        Err(Setback { at: Some(machine.command()), ..Setback::from(cause) })
    }
}

//! Generating the rounds of a loop a column at a time.
//!
//! The loop's [plan](crate::script::columns) is the validator's, with a draw in place of each read. Each batch has its
//! own stream of random numbers, so any thread can make it, and the bytes never depend on which did. A lane that fails a
//! check is drawn again.
//!
//! Nothing may fail once writing has begun. If all rounds are alike, a sample shows that retrying will succeed. If a
//! check depends on the round's number or on earlier rounds, a *sweep* first runs the checks of every batch in order.

mod drawer;
mod drawing;
mod format;
mod plan;
mod ranges;

use std::ops::Range;

use self::drawer::Drawer;
pub use self::plan::{DrawPlan, Request};
use crate::engine::{Answers, SplitMix64};
use crate::script::columns::{Batch, Reason};

/// The text that a worker takes at a time.
pub const PIECE: u64 = 256 << 10;
/// The size is estimated from this much text, and from the counts of this many rounds.
const SAMPLED_BYTES: usize = 96 << 10;
const SAMPLED_ROUNDS: u64 = 1 << 16;
/// How often a whole batch is drawn, if single lanes cannot be mended.
const BATCH_TRIES: u64 = 8;

const REFUSED: Reason = "has assertions that refuse too many draws";

/// A loop of at least three rounds. The first round and the last are batches of their own, so that the interpreter can
/// check how they join the text around them.
#[derive(Debug)]
pub struct Bulk {
    pub plan: DrawPlan,
    random: SplitMix64,
    /// An estimate of the size of the middle batches.
    pub bytes: u64,
    batches_a_piece: u64,
    is_swept: bool,
    /// The slots at the start of each piece, one list after another, if the rounds change any that matter.
    checkpoints: Vec<i64>,
    /// The slots before the last round.
    pub before_last: Vec<i64>,
}

impl Bulk {
    /// Draws a sample, to see that the plan works and how much text it makes.
    pub fn new(plan: DrawPlan, random: SplitMix64) -> Result<Self, Reason> {
        let mut bulk = Self {
            plan,
            random,
            bytes: 0,
            batches_a_piece: 1,
            is_swept: false,
            checkpoints: Vec::new(),
            before_last: Vec::new(),
        };
        let mut drawer = Drawer::new(&bulk.plan);
        let mut slots = bulk.plan.slots.clone();
        bulk.draw(&mut drawer, 0, &mut slots, &bulk.plan.everything, BATCH_TRIES, |_, _| ()).ok_or(REFUSED)?;

        // Multiples of the golden ratio are spread evenly, however many are taken.
        let middle = bulk.last() - 1;
        let spread =
            |turn: u64| 1 + ((u128::from(turn.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * u128::from(middle)) >> 64) as u64;
        let mut text = Answers::default();
        let [mut rounds, mut words] = [0; 2];
        for turn in 0..middle {
            if turn >= 3 && text.text().len() >= SAMPLED_BYTES {
                break;
            }
            let batch = if middle <= 3 { 1 + turn } else { spread(turn) };
            let sample = |own: &Batch<'_>, letters: &[u8]| {
                bulk.plan.format.write(own, letters, true, &mut text);
                words += bulk.plan.format.steps_in(own);
                rounds += own.rounds as u64;
            };
            bulk.draw(&mut drawer, batch, &mut slots.clone(), &bulk.plan.everything, BATCH_TRIES, sample)
                .ok_or(REFUSED)?;
        }
        let bytes_a_step = text.text().len() as f64 / words as f64;
        // Counts vary far more than the lengths of numbers do, and they are quicker to draw.
        for turn in (0..middle.min(SAMPLED_ROUNDS / bulk.plan.step).min(256)).filter(|_| bulk.plan.has_inner_loops) {
            bulk.draw(&mut drawer, spread(turn), &mut slots.clone(), &bulk.plan.frames, 1, |own, _| {
                words += bulk.plan.format.steps_in(own);
                rounds += own.rounds as u64;
            });
        }
        bulk.bytes = (bytes_a_step * words as f64 / rounds as f64 * (bulk.plan.rounds - 2) as f64) as u64;
        bulk.batches_a_piece = (PIECE * middle).div_ceil(bulk.bytes.max(1));
        bulk.before_last = slots;
        Ok(bulk)
    }

    /// Whether it can be written, which may need a sweep first.
    pub fn is_ready(&self) -> bool {
        self.is_swept || !self.plan.needs_sweep
    }

    /// The number of the last batch.
    pub fn last(&self) -> u64 {
        1 + (self.plan.rounds - 2).div_ceil(self.plan.step)
    }

    fn rounds_of(&self, batch: u64) -> Range<u64> {
        let last = self.plan.rounds - 1;
        let start = |batch: u64| if batch == 0 { 0 } else { (1 + (batch - 1) * self.plan.step).min(last) };
        start(batch)..if batch == self.last() { last + 1 } else { start(batch + 1) }
    }

    /// Runs `order` on a batch, gives it to `take` with the letters of its words, and updates the slots.
    fn draw<T>(
        &self,
        drawer: &mut Drawer,
        batch: u64,
        slots: &mut [i64],
        order: &[usize],
        tries: u64,
        take: impl FnOnce(&Batch<'_>, &[u8]) -> T,
    ) -> Option<T> {
        let rounds = self.rounds_of(batch);
        let random = self.random.fork(batch);
        (0..tries).find(|&attempt| drawer.run(&self.plan, order, rounds.clone(), slots, random.fork(attempt)))?;
        let before = slots.to_vec();
        let (own, letters) = drawer.batch(&self.plan, rounds, &before);
        if order.len() >= self.plan.checks.len() {
            self.plan
                .outputs
                .iter()
                .for_each(|&(slot, after)| slots[slot] = own.columns.padded(after).first().map_or(0, |&value| value));
        }
        Some(take(&own, letters))
    }

    /// Runs the checks of all batches in order, and records what each piece starts from.
    pub fn sweep(&mut self) -> Result<(), Reason> {
        let mut drawer = Drawer::new(&self.plan);
        let mut slots = self.plan.slots.clone();
        for batch in 0..=self.last() {
            if batch == self.last() {
                self.before_last.clone_from(&slots);
            } else if batch > 0 && (batch - 1) % self.batches_a_piece == 0 {
                self.checkpoints.extend(&slots);
            }
            self.draw(&mut drawer, batch, &mut slots, &self.plan.checks, BATCH_TRIES, |_, _| ()).ok_or(REFUSED)?;
        }
        self.is_swept = true;
        Ok(())
    }

    /// Appends the text of `batches`, which start from `slots`. `each` may take their elements.
    pub fn write(
        &self,
        batches: Range<u64>,
        slots: &mut [i64],
        text: &mut Answers,
        mut each: impl FnMut(&Batch<'_>, &[u8]),
    ) {
        let mut drawer = Drawer::new(&self.plan);
        for batch in batches {
            let write = |own: &Batch<'_>, letters: &[u8]| {
                self.plan.format.write(own, letters, batch < self.last(), text);
                each(own, letters);
            };
            self.draw(&mut drawer, batch, slots, &self.plan.everything, u64::MAX, write);
        }
    }

    /// The number of pieces that the middle batches make.
    pub fn pieces(&self) -> u64 {
        (self.last() - 1).div_ceil(self.batches_a_piece)
    }

    pub fn batches_of(&self, piece: u64) -> Range<u64> {
        1 + piece * self.batches_a_piece..self.last().min(1 + (piece + 1) * self.batches_a_piece)
    }

    pub fn write_piece(&self, piece: u64, text: &mut Answers) {
        let len = self.plan.slots.len();
        let slots = self.checkpoints.get(piece as usize * len..).and_then(|rest| rest.get(..len));
        self.write(self.batches_of(piece), &mut slots.unwrap_or(&self.before_last).to_vec(), text, |_, _| ());
    }
}

//! Generating the rounds of a loop a column at a time.
//!
//! The loop's [plan](crate::script::columns) is the validator's, with a draw in place of each read. Each batch has its
//! own stream of random numbers, so any thread can make it, and the bytes never depend on which did. A lane that fails a
//! check is drawn again.
//!
//! Nothing may fail once writing has begun. If all rounds are alike, a sample shows that retrying will succeed. If a
//! check depends on the round's number or on earlier rounds, a *sweep* first runs the checks of every batch in order.

mod designer;
mod distinct;
mod drawer;
mod drawing;
mod format;
mod layout;
mod plan;
mod ranges;

use std::ops::Range;

pub use self::designer::Request;
pub use self::drawer::Buffers;
use self::drawer::Drawer;
pub use self::plan::DrawPlan;
use crate::engine::{Answers, SplitMix64};
use crate::script::columns::{Batch, Id, Reason};

/// The text that a worker takes at a time.
pub const PIECE: u64 = 256 << 10;
/// The size is estimated from the text of this many batches, and from the counts of this many rounds.
const SAMPLES: u64 = 4;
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
    pub fn new(plan: DrawPlan, random: SplitMix64, buffers: &mut Buffers) -> Result<Self, Reason> {
        let mut bulk = Self {
            plan,
            random,
            bytes: 0,
            batches_a_piece: 1,
            is_swept: false,
            checkpoints: Vec::new(),
            before_last: Vec::new(),
        };
        (bulk.bytes, bulk.before_last) = bulk.sample(buffers).ok_or(REFUSED)?;
        bulk.batches_a_piece = (PIECE * (bulk.last() - 1)).div_ceil(bulk.bytes.max(1));
        Ok(bulk)
    }

    /// Returns the estimated size, and the slots after the first round. The samples start from those.
    fn sample(&self, buffers: &mut Buffers) -> Option<(u64, Vec<i64>)> {
        let plan = &self.plan;
        let mut drawer = Drawer::new(plan, buffers);
        let mut slots = plan.slots.clone();
        self.draw(&mut drawer, 0, &mut slots, &plan.everything, BATCH_TRIES)?;

        // Each sample is from the middle of its share of the batches, since sorted numbers grow longer along the way.
        let middle = self.last() - 1;
        let spread = |count: u64| (0..count).map(move |turn| 1 + (2 * turn + 1) * middle / (2 * count));
        let mut text = Answers::default();
        let mut rounds = 0;
        let mut tokens = 0;
        let mut count = |drawer: &mut Drawer<'_>| {
            let (batch, _) = drawer.batch();
            rounds += batch.rounds as u64;
            tokens += batch.column(plan.format.total)[0].max(1) as u64 - 1;
            (rounds, tokens)
        };
        let mut totals = (0, 0);
        for batch in spread(middle.min(if plan.has_order { 8 * SAMPLES } else { SAMPLES })) {
            self.draw(&mut drawer, batch, &mut slots.clone(), &plan.everything, BATCH_TRIES)?;
            drawer.write(true, &mut text);
            totals = count(&mut drawer);
        }
        let bytes_a_token = text.text().len() as f64 / totals.1.max(1) as f64;
        // Counts and branches vary far more than the lengths of numbers do, and they are quicker to draw.
        for batch in spread(middle.min(SAMPLED_ROUNDS / plan.step).min(256)).filter(|_| plan.has_frames) {
            if self.draw(&mut drawer, batch, &mut slots.clone(), &plan.sizing, 1).is_some() {
                totals = count(&mut drawer);
            }
        }
        Some(((bytes_a_token * totals.1 as f64 / totals.0 as f64 * (plan.rounds - 2) as f64) as u64, slots))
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

    /// Runs `order` on a batch until it succeeds. If that has the checks, the slots are updated.
    fn draw(&self, drawer: &mut Drawer<'_>, batch: u64, slots: &mut [i64], order: &[Id], tries: u64) -> Option<()> {
        let random = self.random.fork(batch);
        (0..tries).find(|&attempt| drawer.run(order, self.rounds_of(batch), slots, random.fork(attempt)))?;
        for &(slot, after) in self.plan.outputs.iter().filter(|(_, after)| order.contains(after)) {
            slots[slot] = drawer.batch().0.column(after)[0];
        }
        Some(())
    }

    /// Runs the checks of all batches in order, and records what each piece starts from. No batch gets a second try: that
    /// would favour small counts near the limit of a sum, and the sample would no longer show the size.
    pub fn sweep(&mut self, buffers: &mut Buffers) -> Result<(), Reason> {
        let mut drawer = Drawer::new(&self.plan, buffers);
        let mut slots = self.plan.slots.clone();
        for batch in 0..=self.last() {
            if batch == self.last() {
                self.before_last.clone_from(&slots);
            } else if batch > 0 && (batch - 1) % self.batches_a_piece == 0 {
                self.checkpoints.extend(&slots);
            }
            self.draw(&mut drawer, batch, &mut slots, &self.plan.checks, 1).ok_or(REFUSED)?;
        }
        self.is_swept = true;
        Ok(())
    }

    /// Appends the text of `batches`, which start from `slots`. `each` may take their elements.
    pub fn write(
        &self,
        batches: Range<u64>,
        slots: &mut [i64],
        buffers: &mut Buffers,
        text: &mut Answers,
        mut each: impl FnMut(&Batch<'_>, &[u8]),
    ) {
        let mut drawer = Drawer::new(&self.plan, buffers);
        for batch in batches {
            self.draw(&mut drawer, batch, slots, &self.plan.everything, u64::MAX);
            drawer.write(batch < self.last(), text);
            let (batch, letters) = drawer.batch();
            each(&batch, letters);
        }
    }

    /// The number of pieces that the middle batches make.
    pub fn pieces(&self) -> u64 {
        (self.last() - 1).div_ceil(self.batches_a_piece)
    }

    pub fn batches_of(&self, piece: u64) -> Range<u64> {
        1 + piece * self.batches_a_piece..self.last().min(1 + (piece + 1) * self.batches_a_piece)
    }

    pub fn write_piece(&self, piece: u64, buffers: &mut Buffers, text: &mut Answers) {
        let len = self.plan.slots.len();
        let slots = self.checkpoints.get(piece as usize * len..).and_then(|rest| rest.get(..len));
        self.write(self.batches_of(piece), &mut slots.unwrap_or(&self.before_last).to_vec(), buffers, text, |_, _| ());
    }
}

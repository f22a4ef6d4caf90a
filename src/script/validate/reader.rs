//! Taking the rounds that the interpreter offers, a batch at a time.

use std::ops::Range;

use super::layout::{FEWEST_WORDS, ReadPlan};
use super::reading::Reading;
use super::stretch::Stretch;
use super::tokens::Tokens;
use crate::engine::input::Chunk;
use crate::engine::scan::decimals::Room;
use crate::engine::scan::spans::LEAD_IN;
use crate::engine::{Error, Kernel};
use crate::script::columns::{Batch, Columns, Id, Op, Slot};
use crate::script::language::{BOXED, Cells, Datum, Subscript};
use crate::script::machine::{Extremes, Halt, Interpreter, Program};

/// A batch has up to this many rounds, and about this many words, so that its columns stay in the cache.
const ROUNDS: usize = 1024;
const WORDS: usize = 4096;
/// Sharing fewer words than this with another thread is not worth a copy of the registers.
const FEWEST_SHARED: usize = 512;

/// What became of the rounds of one loop.
#[derive(Debug, Clone, Default)]
pub struct LoopCounts {
    pub in_order: u64,
    pub shared: u64,
    /// The rounds that columns could not decide, and left to the interpreter.
    pub doubted: u64,
}

impl LoopCounts {
    /// `replayed` of the shared rounds went to the interpreter too. It ran `alone` rounds before any were shared.
    pub fn ways(&self, replayed: u64, alone: u64, plan: &ReadPlan) -> Vec<(u64, String)> {
        let in_order = if plan.needs_arrays {
            "in columns on one thread, since it looks up arrays"
        } else {
            "in columns on one thread"
        };
        let counts = [
            (self.shared - replayed, "in columns on any thread"),
            (self.in_order, in_order),
            (
                self.doubted + replayed,
                "a value at a time, since a number has an exponent, is too long for a column, or is an outer float",
            ),
            (alone.saturating_sub(self.doubted), "a value at a time, as they are few or at the edge of a chunk"),
        ];
        counts.map(|(count, way)| (count, way.to_owned())).into()
    }
}

/// Rounds that the interpreter has passed over, and that are still to be checked.
#[derive(Debug)]
pub struct Share {
    pub loop_id: usize,
    stretch: Stretch,
    bytes: Range<usize>,
    /// The interpreter as it was before them.
    first_round: u64,
    registers: Cells,
    slots: Vec<i64>,
}

impl Share {
    pub fn rounds(&self) -> u64 {
        self.stretch.rounds as u64
    }

    /// Has an interpreter run the rounds. It finds their fault, or else their extremes.
    pub fn replay(self, program: &Program, plan: &ReadPlan, chunk: &Chunk<'_>) -> Result<Vec<Extremes>, Error> {
        let repeat = &program.loops[self.loop_id];
        let mut machine = Interpreter { address: repeat.body, registers: self.registers, ..Interpreter::new(program) };
        for (slot, &value) in plan.plan.slots.iter().zip(&self.slots) {
            if let Some(index) = slot.index(self.first_round).filter(|_| value != BOXED) {
                machine.assign(slot.name, Some(index), Datum::Integer(value.into()));
            }
        }
        // The interpreter stops at its first offer after the rounds. With no end to the loop, it is sure to make one.
        machine.registers.small[repeat.counter as usize + 1] = i64::MAX;
        machine.offers_from.fill(usize::MAX);
        machine.offers_from[self.loop_id] = self.bytes.end;
        let mut at = self.bytes.start;
        let halt = machine.read(chunk.text, &mut at, false);
        let is_offer = matches!(halt, Halt::Offer(_));
        machine.blame(halt, chunk.text, at, || chunk.position(at))?;
        assert!(is_offer && at == self.bytes.end, "legal rounds end where their layout says");
        Ok(machine.extremes)
    }
}

pub struct Reader<'a> {
    pub text: &'a [u8],
    pub tokens: &'a mut Tokens,
    pub columns: &'a mut Columns,
    pub room: &'a mut Room,
    pub kernel: Kernel,
    /// Where to leave rounds for other threads, if there are any.
    pub shares: Option<&'a mut Vec<Share>>,
}

/// A stretch, and the slots as the rounds so far have left them.
struct Progress<'a> {
    plan: &'a ReadPlan,
    stretch: &'a Stretch,
    first_round: u64,
    slots: Vec<i64>,
}

/// What the nodes of a batch may change.
enum Target<'a, 'p> {
    /// The machine's arrays, and its extremes if the batch is checked.
    Machine(&'a mut Interpreter<'p>),
    Extremes(&'a mut [Extremes]),
}

impl Reader<'_> {
    /// Takes as many rounds as it can from byte `at` on, but never a loop's last. Returns the byte after them.
    pub fn take(
        &mut self,
        machine: &mut Interpreter<'_>,
        plan: &ReadPlan,
        at: usize,
        counts: &mut LoopCounts,
    ) -> usize {
        let is_after_word = plan.plan.starts_after_word;
        let (first_round, left) = machine.rounds(plan.loop_id);
        let offers_from = &mut machine.offers_from[plan.loop_id];
        self.tokens.prepare(self.kernel, self.text, plan.needs_words, plan.needs_lines);
        let place = self.tokens.place_of(self.text, at, is_after_word);
        let has_lead_in = |&place: &usize| self.tokens.starts().is_none_or(|starts| starts[place] as usize >= LEAD_IN);
        let Some(place) = place.filter(has_lead_in) else {
            *offers_from = (at + 1).max(LEAD_IN);
            return at;
        };
        // Until this offer has proved worthwhile, the next one waits.
        *offers_from = at + 16 * FEWEST_WORDS;

        let slots = Vec::from_iter(plan.plan.slots.iter().map(|slot| match slot.index(first_round) {
            Some(index) => machine.arrays[slot.name].small(&Subscript::One(index)),
            None => machine.registers.small[slot.name],
        }));
        let most = usize::try_from(left - 1).unwrap_or(usize::MAX);
        let Some(mut stretch) = Stretch::find(plan, self.text, self.tokens, &slots, place, most) else { return at };
        let words = stretch.place(plan, self.tokens, stretch.rounds) - place;
        if words < FEWEST_WORDS {
            return at;
        }
        // Another thread can be given small integers, but not whatever else an element holds.
        let is_portable = |(slot, &value): (&Slot, _)| slot.shift.is_none() || value != BOXED;
        let is_shared = self.shares.is_some()
            && !plan.needs_arrays
            && words >= FEWEST_SHARED.max(machine.registers.small.len())
            && plan.plan.slots.iter().zip(&slots).all(is_portable);

        let order = if is_shared { &plan.effects } else { &plan.everything };
        let mut progress = Progress { plan, stretch: &stretch, first_round, slots: slots.clone() };
        let is_done = is_shared && self.run_the_last(&mut progress);
        let failed =
            if is_done { None } else { self.run(&mut progress, order, 0, !is_shared, Target::Machine(machine)).err() };
        let after = progress.slots;
        machine.offers_from[plan.loop_id] = 0;
        if let Some(failed) = failed {
            let end = stretch.place(plan, self.tokens, failed.end);
            machine.offers_from[plan.loop_id] = self.tokens.byte_of(self.text, end, is_after_word);
            stretch.rounds = failed.start;
            counts.doubted += failed.len() as u64;
        }
        if stretch.rounds == 0 {
            return at;
        }

        let rounds = stretch.rounds as u64;
        let end = stretch.place(plan, self.tokens, stretch.rounds);
        let end = self.tokens.byte_of(self.text, end, is_after_word);
        *if is_shared { &mut counts.shared } else { &mut counts.in_order } += rounds;
        if let Some(shares) = self.shares.as_mut().filter(|_| is_shared) {
            let registers = machine.registers.clone();
            shares.push(Share { loop_id: plan.loop_id, stretch, bytes: at..end, first_round, registers, slots });
        }
        for &(slot, _) in &plan.outputs {
            if plan.plan.slots[slot].shift.is_none() && after[slot] != BOXED {
                machine.registers.small[plan.plan.slots[slot].name] = after[slot];
            }
        }
        machine.go_to_round(plan.loop_id, first_round + rounds);
        end
    }

    /// Often the last few rounds alone decide what a stretch leaves behind, as with `SET(last = x)`. So they are run with
    /// no value in the variables that the loop changes. Returns false, with nothing changed, if they need one or leave one so.
    fn run_the_last(&mut self, progress: &mut Progress<'_>) -> bool {
        const FEW: usize = 32;
        let plan = progress.plan;
        let mut last = Progress { slots: progress.slots.clone(), ..*progress };
        plan.outputs.iter().for_each(|&(slot, _)| last.slots[slot] = BOXED);
        let start = last.stretch.rounds.saturating_sub(FEW);
        let is_decided = plan.plan.stores.is_empty()
            && self.run(&mut last, &plan.effects, start, false, Target::Extremes(&mut [])).is_ok()
            && plan.outputs.iter().all(|&(slot, _)| last.slots[slot] != BOXED);
        if is_decided {
            progress.slots = last.slots;
        }
        is_decided
    }

    /// Checks a share. If this returns false, the interpreter must decide.
    pub fn check(&mut self, share: &Share, plan: &ReadPlan, extremes: &mut [Extremes]) -> bool {
        let Share { stretch, first_round, slots, .. } = share;
        let mut progress = Progress { plan, stretch, first_round: *first_round, slots: slots.clone() };
        self.run(&mut progress, &plan.checks, 0, true, Target::Extremes(extremes)).is_ok()
    }

    /// Runs `order` on the rounds from `start` on. The error is the rounds of the batch that failed, which has changed
    /// nothing. `is_checked` says that `order` has all the checks.
    fn run(
        &mut self,
        progress: &mut Progress<'_>,
        order: &[Id],
        start: usize,
        is_checked: bool,
        mut target: Target<'_, '_>,
    ) -> Result<(), Range<usize>> {
        let Progress { plan, stretch, .. } = *progress;
        let place = |round: usize| stretch.place(plan, self.tokens, round);
        let step = (stretch.rounds * WORDS / (place(stretch.rounds) - place(0))).clamp(1, ROUNDS);
        for first in (start..stretch.rounds).step_by(step) {
            let rounds = first..stretch.rounds.min(first + step);
            let places = place(rounds.start)..place(rounds.end);
            let mut batch = Batch {
                graph: &plan.plan.graph,
                columns: self.columns,
                kernel: self.kernel,
                rounds: rounds.len(),
                first_round: progress.first_round + first as u64,
                first_word: places.start,
                slots: &progress.slots,
                most_lanes: places.len(),
            };
            let round_starts = stretch.starts.get(rounds.clone()).unwrap_or_default();
            let mut reading = Reading {
                plan,
                text: self.text,
                tokens: self.tokens,
                places,
                round_starts,
                newlines: 0,
                room: self.room,
            };
            let succeeded = order.iter().all(|&id| match (&plan.plan.graph[id].op, &mut target) {
                (Op::Own(..), Target::Machine(machine)) => reading.run(&mut batch, id, &mut machine.extremes),
                (Op::Own(..), Target::Extremes(extremes)) => reading.run(&mut batch, id, extremes),
                (Op::Load(..) | Op::InArray(..), Target::Machine(machine)) => {
                    look_up(&mut batch, id, machine);
                    true
                }
                _ => batch.run(id, self.text),
            });
            if !succeeded || is_checked && !reading.has_no_other_newlines(self.kernel) {
                return Err(rounds);
            }
            if let Target::Machine(machine) = &mut target {
                for store in &plan.plan.stores {
                    machine.change_array(store.name, |array| batch.store(store, self.text, array));
                }
            }
            let after = Vec::from_iter(plan.outputs.iter().map(|&(slot, after)| (slot, batch.column(after)[0])));
            after.into_iter().for_each(|(slot, value)| progress.slots[slot] = value);
        }
        Ok(())
    }
}

/// Runs an operation on an array that the loop does not change.
fn look_up(batch: &mut Batch<'_>, id: Id, machine: &mut Interpreter<'_>) {
    batch.fill(id, |batch, out| {
        for (lane, out) in out[..batch.lanes(id)].iter_mut().enumerate() {
            *out = match batch.graph[id].op {
                Op::Load(name, ref indices) => machine.arrays[name].small(&batch.subscript(indices, lane)),
                Op::InArray(name, values) => {
                    machine.contains(name, Datum::Integer(batch.column(values)[lane].into())).into()
                }
                _ => unreachable!("it is on an array"),
            };
        }
    });
}

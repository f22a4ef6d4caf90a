//! Handing a loop from the walker to columns, and taking back what it leaves behind.

use std::sync::Arc;

use super::bulk::{Bulk, DrawPlan, PIECE, Request};
use super::pattern::Pattern;
use super::spec::{AttemptFailure, Severity};
use super::walker::{NextBytes, Walker};
use crate::engine::{Answers, SplitMix64};
use crate::script::columns::{Batch, Part, Reason};
use crate::script::language::{Action, BOXED, Datum, Loop, Subscript, visit};

/// Fewer words than this are not worth planning, nor are fewer rounds that hold loops.
const FEWEST_WORDS: u64 = 200;
const FEWEST_CASES: u64 = 48;
/// A loop that is run many times is no longer planned after it has been refused this often.
const MOST_REFUSALS: u32 = 3;

impl Walker<'_> {
    /// Makes all rounds of a loop in columns. Returns false, with nothing done, if the walker must make them.
    pub(super) fn in_columns(
        &mut self,
        repeat: &Loop,
        rounds: u64,
        pattern: Option<&Arc<Pattern>>,
    ) -> Result<bool, AttemptFailure> {
        if self.left_out.iter().any(|&(loop_id, _)| loop_id == repeat.id) {
            return Err(AttemptFailure {
                severity: Severity::Stuck,
                .."an array is set again without an UNSET".into()
            });
        } else if rounds < 3 || self.walked.loops[repeat.id].refusals >= MOST_REFUSALS {
            return Ok(false);
        }
        match self.plan(repeat, rounds, pattern) {
            Ok(None) => Ok(false),
            Ok(Some(bulk)) => self.take(repeat, bulk).map(|()| true),
            Err(reason) => {
                let way = &mut self.walked.loops[repeat.id];
                (way.refusal, way.refusals) = (Some(reason), way.refusals + 1);
                Ok(false)
            }
        }
    }

    fn plan(&mut self, repeat: &Loop, rounds: u64, pattern: Option<&Arc<Pattern>>) -> Result<Option<Bulk>, Reason> {
        let spec = self.spec;
        let plan = spec.plan(repeat)?;
        let has_loops = plan.body.iter().any(|part| matches!(part, Part::Loop { .. }));
        if if has_loops { rounds < FEWEST_CASES } else { rounds * plan.body.len() as u64 / 2 < FEWEST_WORDS } {
            return Ok(None);
        }
        let is_shaped = |action: &Action| matches!(action, Action::Loop(inner) if spec.loop_shape(inner.id).is_some());
        if visit(&repeat.body).any(|command| is_shaped(&command.action)) {
            return Err("has a loop in it that gets a shape");
        } else if !self.next_bytes.is_open() || self.ending_aim.is_some() {
            return Err("must help to decide a MATCH, or to end a WHILE");
        }
        let bindings = &self.bindings;
        let slots = plan.slots.iter().map(|slot| match (slot.index(0), &bindings.scalars[slot.name]) {
            (Some(index), _) => bindings.arrays[slot.name].small(&Subscript::One(index)),
            (None, Some(Datum::Integer(value))) => i64::try_from(*value).unwrap_or(BOXED),
            (None, _) => BOXED,
        });
        let request = Request {
            spec,
            loop_id: repeat.id,
            rounds,
            slots: slots.collect(),
            count_target: self.attempt.count_targets[1],
            pattern: pattern.cloned(),
            is_empty: &|name| bindings.arrays[name].len() == 0,
            is_strict: false,
            random: SplitMix64(self.random.draw()),
        };
        let random = SplitMix64(self.random.draw());
        let first = DrawPlan::new(plan.clone(), request.clone())?;
        let is_looked_at = first.has_results || !first.plan.stores.is_empty();
        let is_trusted = self.attempt.trusts_results && self.retry_level == 0;
        if !is_trusted && (is_looked_at && pattern.is_none() || !first.left_out.is_empty()) {
            return Err("must meet an assertion after it");
        }
        let buffers = &mut self.buffers;
        let has_order = first.has_order;
        let mut bulk = Bulk::new(first, random, buffers).or_else(|reason| match has_order {
            true => Bulk::new(DrawPlan::new(plan.clone(), Request { is_strict: true, ..request })?, random, buffers),
            false => Err(reason),
        })?;
        if bulk.plan.needs_sweep {
            let may_wait = self.attempt.may_estimate && !is_looked_at && bulk.bytes > PIECE;
            if may_wait { self.walked.is_estimate = true } else { bulk.sweep(buffers)? }
        }
        self.walked.has_unplanned_results |= is_looked_at && pattern.is_none() || !bulk.plan.left_out.is_empty();
        Ok(Some(bulk))
    }

    fn take(&mut self, repeat: &Loop, bulk: Bulk) -> Result<(), AttemptFailure> {
        self.make_room(bulk.bytes)?;
        if let Some(highest) = bulk.plan.highest_count {
            self.walked.can_grow[1] |= self.attempt.count_targets[1].is_some_and(|target| highest >= target);
        }
        self.left_out.extend(bulk.plan.left_out.iter().map(|&name| (repeat.id, name)));
        self.walked.loops[repeat.id].in_columns += bulk.plan.rounds;
        let rounds = bulk.plan.rounds;
        let outputs =
            Vec::from_iter(bulk.plan.outputs.iter().map(|&(slot, _)| (slot, bulk.plan.plan.slots[slot].clone())));

        let mut slots = bulk.plan.slots.clone();
        self.write_now(&bulk, 0..1, &mut slots)?;
        if bulk.bytes <= PIECE || !bulk.plan.plan.stores.is_empty() {
            for piece in 0..bulk.pieces() {
                self.write_now(&bulk, bulk.batches_of(piece), &mut slots)?;
                self.release()?;
            }
            self.write_now(&bulk, bulk.last()..bulk.last() + 1, &mut slots)?;
        } else {
            self.walked.loops[repeat.id].is_shared = true;
            let mut last = Answers::default();
            slots.clone_from(&bulk.before_last);
            if bulk.is_ready() {
                bulk.write(bulk.last()..bulk.last() + 1, &mut slots, &mut self.buffers, &mut last, |_, _| ());
            }
            self.walked.passage.add_bulk(bulk);
            self.emit(last.text())?;
        }
        for (index, slot) in outputs.into_iter().filter(|&(index, _)| slots[index] != BOXED) {
            let subscript = slot.index(rounds).map(Subscript::One);
            self.store(slot.name, subscript, Datum::Integer(slots[index].into()))?;
        }
        self.next_bytes = NextBytes::ANY;
        Ok(())
    }

    /// Adds some batches to the text, and their elements to the arrays.
    fn write_now(
        &mut self,
        bulk: &Bulk,
        batches: std::ops::Range<u64>,
        slots: &mut [i64],
    ) -> Result<(), AttemptFailure> {
        let mut text = Answers::default();
        let mut stored = Ok(());
        let mut buffers = std::mem::take(&mut self.buffers);
        bulk.write(batches, slots, &mut buffers, &mut text, |batch: &Batch<'_>, letters| {
            for store in &bulk.plan.plan.stores {
                for (lane, &value) in batch.column(store.value).iter().enumerate() {
                    if stored.is_ok() {
                        let subscript = batch.subscript(&store.subscript, lane);
                        stored = self.store(store.name, Some(subscript), store.kind.datum(value, letters));
                    }
                }
            }
        });
        self.buffers = buffers;
        self.walked.work += text.text().len() as u64 / 64;
        stored.and_then(|()| self.emit(text.text()))
    }
}

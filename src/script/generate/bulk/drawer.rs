//! Drawing one batch, and drawing again the lanes that fail.

use std::ops::Range;

use super::plan::DrawPlan;
use crate::engine::{Kernel, SplitMix64};
use crate::script::columns::{Batch, Columns, Graph, Id, Op};

/// How often one lane is drawn again.
const LANE_TRIES: u32 = 400;

/// One thread's memory for drawing batches.
pub struct Drawer {
    columns: Columns,
    /// The letters of the batch's words, after the plan's keywords.
    letters: Vec<u8>,
}

impl Drawer {
    pub fn new(plan: &DrawPlan) -> Self {
        Self { columns: Columns::default(), letters: plan.keywords.clone() }
    }

    pub fn batch<'a>(
        &'a mut self,
        plan: &'a DrawPlan,
        rounds: Range<u64>,
        slots: &'a [i64],
    ) -> (Batch<'a>, &'a mut Vec<u8>) {
        let batch = Batch {
            graph: &plan.plan.graph,
            columns: &mut self.columns,
            kernel: plan.kernel,
            rounds: (rounds.end - rounds.start) as usize,
            first_round: rounds.start,
            first_word: 0,
            slots,
            most_lanes: plan.most_lanes,
        };
        (batch, &mut self.letters)
    }

    /// Runs `order`. Returns false if a lane fails and cannot be mended.
    pub fn run(
        &mut self,
        plan: &DrawPlan,
        order: &[Id],
        rounds: Range<u64>,
        slots: &[i64],
        mut random: SplitMix64,
    ) -> bool {
        let (mut batch, letters) = self.batch(plan, rounds, slots);
        letters.truncate(plan.keywords.len());
        let succeeded = order.iter().enumerate().all(|(done, &id)| match &plan.plan.graph[id].op {
            Op::Own(op, operands) => {
                batch.fill(id, |batch, out| {
                    let operands = [0, 1, 2, 3].map(|place| batch.column(operands[place.min(operands.len() - 1)]));
                    Kernel::enable(
                        batch.kernel,
                        #[inline(always)]
                        || plan.ops[*op].fill(&mut out[..batch.lanes(id)], operands, &mut random, letters),
                    );
                });
                true
            }
            _ => batch.run(id, letters) || mend(plan, &mut batch, &order[..=done], &mut random, letters).is_some(),
        });
        // A short word is copied with the bytes after it.
        letters.resize(letters.len() + super::format::SHORT_WORD, 0);
        succeeded
    }
}

/// Whether a node's value in a lane depends only on that lane of its operands.
fn is_lane_wise(graph: &Graph, id: Id) -> bool {
    !matches!(graph[id].op, Op::Frame { .. } | Op::Spread { .. } | Op::Last { .. } | Op::Scan { .. } | Op::Input(_))
}

/// Draws again what the last of `done` has failed on, in each lane where it has, and computes all that follows from that.
/// That cannot be done if another frame or another lane has used those draws already.
fn mend(
    plan: &DrawPlan,
    batch: &mut Batch<'_>,
    done: &[Id],
    random: &mut SplitMix64,
    letters: &mut Vec<u8>,
) -> Option<()> {
    let graph = &plan.plan.graph;
    let failed = *done.last().filter(|&&failed| is_lane_wise(graph, failed))?;
    let is_draw = |id: Id| matches!(graph[id].op, Op::Own(op, _) if plan.ops[op].is_random());
    let mut is_cause = vec![false; graph.nodes.len()];
    is_cause[failed] = true;
    for &id in done.iter().rev().filter(|&&id| is_lane_wise(graph, id)) {
        if is_cause[id] {
            graph[id].op.operands().into_iter().for_each(|operand| is_cause[operand] = true);
        }
    }
    let mut is_redone = vec![false; graph.nodes.len()];
    for &id in done {
        is_redone[id] = is_cause[id] && is_draw(id) || graph.needs(id).any(|need| is_redone[need]);
    }
    let redone = Vec::from_iter(done.iter().copied().filter(|&id| is_redone[id]));
    (is_redone[failed] && redone.iter().all(|&id| is_lane_wise(graph, id))).then_some(())?;

    // The failed operation has left its column unfinished only if it has a value, and a `Require` has none.
    let mut lanes = vec![0; batch.lanes(failed) + 1];
    let mut count = 0;
    for lane in 0..batch.lanes(failed) {
        lanes[count] = lane;
        count += usize::from(match graph[failed].op {
            Op::Require(test) => batch.columns.padded(test)[lane] == 0,
            _ => batch.in_lane(failed, lane, letters).is_none(),
        });
    }
    lanes.truncate(count);
    // One operation is done for all failed lanes before the next, so that no branch depends on a draw.
    let mut has_failed = vec![false; count];
    for attempt in 1..=LANE_TRIES {
        for &id in &redone {
            for (&lane, has_failed) in lanes.iter().zip(&mut has_failed) {
                let value = match &graph[id].op {
                    Op::Own(op, operands) if !*has_failed => {
                        let cell = |place: usize| operands.get(place).map_or(0, |&own| batch.columns.padded(own)[lane]);
                        Some(plan.ops[*op].in_lane([cell(0), cell(1), cell(2), cell(3)], attempt, random, letters))
                    }
                    Op::Own(..) => None,
                    _ => batch.in_lane(id, lane, letters),
                };
                *has_failed |= value.is_none();
                batch.columns.set(id, lane, value.unwrap_or(0));
            }
        }
        let mut failures = has_failed.iter_mut().map(std::mem::take);
        lanes.retain(|_| failures.next() == Some(true));
        if lanes.is_empty() {
            return Some(());
        }
    }
    None
}

//! Drawing one batch, and drawing again the lanes that fail.

use std::ops::Range;

use foldhash::HashMap;

use super::format::Token;
use super::plan::DrawPlan;
use crate::engine::{Answers, SplitMix64};
use crate::script::columns::{Batch, Columns, Graph, Id, Op};

/// How often one lane is drawn again.
const LANE_TRIES: u32 = 400;

/// One thread's buffers for drawing batches, of any loop.
#[derive(Debug, Default)]
pub struct Buffers {
    columns: Columns,
    /// The columns of the lanes that are drawn again, packed together.
    failed: Columns,
    /// The letters of the batch's words, after the plan's keywords.
    letters: Vec<u8>,
    tokens: Vec<Token>,
}

pub struct Drawer<'a> {
    plan: &'a DrawPlan,
    buffers: &'a mut Buffers,
    /// For each node that has failed, and the order that it was in: how to mend it, if it can be.
    repairs: HashMap<(Id, *const Id), Option<Repair>>,
    rounds: Range<u64>,
    slots: Vec<i64>,
}

/// The nodes to run again, and the other nodes that those need.
struct Repair {
    redone: Vec<Id>,
    kept: Vec<Id>,
}

/// Whether a node's value in a lane depends only on that lane of its operands.
fn is_lane_wise(graph: &Graph, id: Id) -> bool {
    !matches!(graph[id].op, Op::Frame { .. } | Op::Spread { .. } | Op::Last { .. } | Op::Scan { .. } | Op::Input(_))
}

impl Repair {
    /// The draws that the last of `done` depends on, and all that follows from them. They cannot be drawn again if another
    /// frame or another lane has used them already.
    fn of(plan: &DrawPlan, done: &[Id]) -> Option<Self> {
        let graph = &plan.plan.graph;
        let failed = *done.last()?;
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
        let mut kept =
            Vec::from_iter(redone.iter().flat_map(|&id| graph[id].op.operands()).filter(|&id| !is_redone[id]));
        kept.sort_unstable();
        kept.dedup();
        (is_redone[failed] && redone.iter().all(|&id| is_lane_wise(graph, id))).then_some(Self { redone, kept })
    }
}

/// Runs one node. `attempt` counts the tries that have failed in the batch's lanes.
fn run_node(
    plan: &DrawPlan,
    batch: &mut Batch<'_>,
    id: Id,
    attempt: u32,
    random: &mut SplitMix64,
    letters: &mut Vec<u8>,
) -> bool {
    let Op::Own(op, operands) = &plan.plan.graph[id].op else { return batch.run(id, letters) };
    batch.fill(id, |batch, out| {
        let operands = [0, 1, 2, 3].map(|place| batch.column(operands[place.min(operands.len() - 1)]));
        batch.kernel.enable(
            #[inline(always)]
            || plan.ops[*op].fill(&mut out[..batch.lanes(id)], operands, attempt, random, letters),
        );
    });
    true
}

/// Clears `passes` in the lanes where a node that has just failed did so.
fn mark_failures(batch: &Batch<'_>, id: Id, passes: &mut [i64]) {
    match batch.graph[id].op {
        Op::Require(test) => passes.iter_mut().zip(batch.column(test)).for_each(|(passes, test)| *passes &= test),
        ref op => {
            for (lane, passes) in passes.iter_mut().enumerate() {
                *passes &= i64::from(op.in_lane(|operand| Some(batch.column(operand)[lane])).is_some());
            }
        }
    }
}

/// Keeps the lanes that did not pass, with no branch on which they are.
fn keep_failures(lanes: &mut Vec<usize>, passes: &[i64]) {
    let mut count = 0;
    for (place, &passes) in passes.iter().enumerate() {
        lanes[count] = lanes[place];
        count += usize::from(passes == 0);
    }
    lanes.truncate(count);
}

impl<'a> Drawer<'a> {
    pub fn new(plan: &'a DrawPlan, buffers: &'a mut Buffers) -> Self {
        buffers.letters.clone_from(&plan.keywords);
        Self { plan, buffers, repairs: HashMap::default(), rounds: 0..0, slots: Vec::new() }
    }

    /// The batch that was run last, and the letters of its words.
    pub fn batch(&mut self) -> (Batch<'_>, &[u8]) {
        (self.plan.batch(&mut self.buffers.columns, &self.rounds, &self.slots), &self.buffers.letters)
    }

    /// Appends its text. `goes_on` says that another round follows.
    pub fn write(&mut self, goes_on: bool, text: &mut Answers) {
        let batch = self.plan.batch(&mut self.buffers.columns, &self.rounds, &self.slots);
        self.plan.format.write(&batch, &mut self.buffers.letters, &mut self.buffers.tokens, goes_on, text);
    }

    /// Runs `order`. Returns false if a lane fails and cannot be mended.
    pub fn run(&mut self, order: &[Id], rounds: Range<u64>, slots: &[i64], mut random: SplitMix64) -> bool {
        self.rounds = rounds;
        slots.clone_into(&mut self.slots);
        self.buffers.letters.truncate(self.plan.keywords.len());
        (0..order.len()).all(|done| {
            let mut batch = self.plan.batch(&mut self.buffers.columns, &self.rounds, &self.slots);
            run_node(self.plan, &mut batch, order[done], 0, &mut random, &mut self.buffers.letters)
                || self.mend(order, done, &mut random)
        })
    }

    /// Draws again in each lane where a node has failed, until it passes.
    fn mend(&mut self, order: &[Id], done: usize, random: &mut SplitMix64) -> bool {
        let plan = self.plan;
        let failed = order[done];
        let repair = self.repairs.entry((failed, order.as_ptr())).or_insert_with(|| Repair::of(plan, &order[..=done]));
        let Some(Repair { redone, kept }) = repair else { return false };
        let mut all = plan.batch(&mut self.buffers.columns, &self.rounds, &self.slots);
        let mut few = plan.batch(&mut self.buffers.failed, &self.rounds, &self.slots);
        let mut lanes = Vec::from_iter(0..all.lanes(failed));
        let mut passes = vec![1; lanes.len()];
        mark_failures(&all, failed, &mut passes);
        for attempt in 1..=LANE_TRIES {
            keep_failures(&mut lanes, &passes);
            if lanes.is_empty() {
                return true;
            }
            few.set_lanes(plan.plan.graph[failed].frame, lanes.len());
            for &id in kept.iter() {
                let column = all.column(id);
                few.fill(id, |_, out| out.iter_mut().zip(&lanes).for_each(|(out, &lane)| *out = column[lane]));
            }
            passes.truncate(lanes.len());
            passes.fill(1);
            for &id in redone.iter() {
                if !run_node(plan, &mut few, id, attempt, random, &mut self.buffers.letters) {
                    mark_failures(&few, id, &mut passes);
                }
                all.fill(id, |_, out| lanes.iter().zip(few.column(id)).for_each(|(&lane, &value)| out[lane] = value));
            }
        }
        false
    }
}

//! A plan that is complete for `gen`, for one run of its loop.

use std::ops::Range;

use super::designer::{Designer, Request};
use super::drawing::DrawOp;
use super::format::{Format, Placed};
use crate::engine::Kernel;
use crate::engine::scan::spans::LEAD_IN;
use crate::script::columns::{Batch, Columns, Id, Input, Kind, Op, Part, Plan, Reason};
use crate::script::language::Name;

/// A batch has up to this many rounds, and can make about this much text unless one round can make more.
const ROUNDS: u64 = 1024;
const BYTES: u64 = 256 << 10;
/// If a round can be this large, the loops within it are planned instead.
const LARGEST_ROUND: u64 = 4 << 20;

#[derive(Debug)]
pub struct DrawPlan {
    /// Its stores are only those that something looks at later.
    pub plan: Plan,
    pub loop_id: usize,
    pub ops: Vec<DrawOp>,
    /// What the letters of every batch start with: a lead-in, and the fixed words that are chosen from.
    pub keywords: Vec<u8>,
    pub format: Format,
    pub kernel: Kernel,
    pub rounds: u64,
    /// The rounds of a batch, and the most lanes that one of its frames can have.
    pub step: u64,
    pub most_lanes: usize,
    /// The slots before the first round, and those that matter later with their values after a batch.
    pub slots: Vec<i64>,
    pub outputs: Vec<(usize, Id)>,
    /// The nodes to run: for the count of tokens, for the checks and the outputs, and for everything. The last starts with the one
    /// before, so the two draw the same values.
    pub sizing: Vec<Id>,
    pub checks: Vec<Id>,
    pub everything: Vec<Id>,
    pub needs_sweep: bool,
    /// Whether it has branches or inner loops, and whether it draws a sorted list.
    pub has_frames: bool,
    pub has_order: bool,
    /// Whether a command after the loop looks at a variable that it sets.
    pub has_results: bool,
    /// The arrays that are sure to pass their `UNIQUE`, and are not stored.
    pub left_out: Vec<Name>,
    /// The greatest value that one of its counts can have.
    pub highest_count: Option<i64>,
}

/// The most bytes that `parts` can take. `words` has those of each word.
fn most_bytes(parts: &[Part], words: &[u64], designer: &Designer<'_>) -> u64 {
    let own = parts.iter().map(|part| match part {
        &Part::Word(word) => words[word],
        Part::Literal(text) => text.len() as u64,
        Part::Blank(_) | Part::Peek(_) => 1,
        Part::Either([(_, a), (_, b)]) => most_bytes(a, words, designer).max(most_bytes(b, words, designer)),
        Part::Loop { frame, body, .. } => {
            let most = designer.range(designer.plan.graph.count_of(*frame))[1].max(0) as u64;
            most.saturating_mul(most_bytes(body, words, designer).saturating_add(1))
        }
    });
    own.fold(1, u64::saturating_add)
}

impl DrawPlan {
    pub fn new(plan: Plan, request: Request<'_>) -> Result<Self, Reason> {
        let Request { spec, loop_id, rounds, .. } = request;
        let mut designer = Designer { plan, request, ops: Vec::new(), keywords: vec![0; LEAD_IN], highest_count: None };
        designer.fold_constants();
        let left_out = designer.settle_arrays()?;
        let words = designer.plan.words.clone().into_iter().map(|word| match word.kind {
            Kind::Text => designer.text(&word),
            _ if word.bounds.iter().any(|bound| bound.is_clamped) => Err("has a bound of more than 18 digits"),
            _ => designer.number(&word),
        });
        let (items, sizes): (Vec<_>, Vec<_>) = words.collect::<Result<_, _>>()?;
        let bytes = most_bytes(&designer.plan.body, &sizes, &designer);
        (bytes < LARGEST_ROUND).then_some(()).ok_or("can have rounds of 4 MiB or more")?;
        let Designer { mut plan, request, ops, keywords, highest_count } = designer;
        let format = Format::new(&mut plan, &items)?;

        let Plan { graph, slots, .. } = &plan;
        let outlives = |slot: usize| slots[slot].shift.is_none() && spec.usage.outlives(slots[slot].name, loop_id);
        let is_needed = |&slot: &usize| slots[slot].is_carried || outlives(slot);
        let outputs =
            Vec::from_iter((0..slots.len()).filter(is_needed).filter_map(|slot| Some((slot, slots[slot].after?))));
        // A frame's own checks come before its inner frames, while its draws can still be mended.
        let is_frame = |id: Id| matches!(graph[id].op, Op::Frame { .. });
        let mut checks = plan.checks.clone();
        checks.sort_by_key(|&id| if is_frame(id) { id } else { graph[id].frame });
        let varies = |&id: &Id| matches!(graph[id].op, Op::Input(Input::FirstRound | Input::Slot(_)));
        let is_passed_on = |&(slot, _): &(usize, Id)| slots[slot].is_carried || !slots[slot].is_always_set;
        let needs_sweep = graph.order(checks.iter().copied())?.iter().any(varies) || outputs.iter().any(is_passed_on);

        checks.extend(outputs.iter().map(|&(_, after)| after));
        let places = format.items.iter().map(|&Placed(_, places, _)| places).chain([format.total]);
        let written = plan.words.iter().map(|word| word.node).chain(places);
        let everything = graph.order(checks.iter().copied().chain(plan.stored_nodes()).chain(written))?;
        if everything.iter().any(|&id| matches!(graph[id].op, Op::Load(..) | Op::InArray(..))) {
            return Err("looks up an array");
        }
        // Counts are drawn again until they pass their checks, so the size depends on those too.
        let own_checks = plan.checks.iter().copied().filter(|&id| graph[id].frame == plan.frame && !is_frame(id));
        let step = (BYTES / bytes).clamp(1, ROUNDS);
        Ok(Self {
            loop_id,
            kernel: spec.kernel,
            rounds,
            step,
            most_lanes: (step * bytes) as usize,
            slots: request.slots,
            sizing: graph.order(own_checks.chain([format.total]))?,
            checks: graph.order(checks)?,
            needs_sweep,
            has_frames: everything.iter().any(|&id| id != plan.frame && is_frame(id)),
            has_order: ops.iter().any(|op| matches!(op, DrawOp::Rising { .. })),
            has_results: outputs.iter().any(|&(slot, _)| outlives(slot)),
            everything,
            outputs,
            format,
            left_out,
            highest_count,
            keywords,
            ops,
            plan,
        })
    }

    pub fn batch<'a>(&'a self, columns: &'a mut Columns, rounds: &Range<u64>, slots: &'a [i64]) -> Batch<'a> {
        Batch {
            graph: &self.plan.graph,
            columns,
            kernel: self.kernel,
            rounds: (rounds.end - rounds.start) as usize,
            first_round: rounds.start,
            first_word: 0,
            slots,
            most_lanes: self.most_lanes,
        }
    }
}

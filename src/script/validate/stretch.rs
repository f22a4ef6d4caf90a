//! Finding the whole rounds of a loop that a chunk holds.

use super::layout::{ReadOp, ReadPlan, Stride};
use super::tokens::Tokens;
use crate::script::columns::{Id, Input, Op};
use crate::script::language::small_integer;

/// Consecutive rounds of a loop. They are where they would be if the text were legal.
#[derive(Debug)]
pub struct Stretch {
    pub rounds: usize,
    /// The place of the first round. With [`Stride::Lines`], its line.
    first: usize,
    /// With [`Stride::Computed`], the place of each round and of the one after them.
    pub starts: Vec<u32>,
}

impl Stretch {
    /// Finds up to `most` rounds from `place` on. It leaves a word after them, so that the loop is sure to go on.
    pub fn find(
        plan: &ReadPlan,
        text: &[u8],
        tokens: &Tokens,
        slots: &[i64],
        place: usize,
        most: usize,
    ) -> Option<Self> {
        let last = tokens.count().checked_sub(1).filter(|&last| last > place)?;
        let mut starts = Vec::new();
        let (first, rounds) = match plan.stride {
            Stride::Words(width) => (place, (last - place) / width),
            Stride::Lines(lines) => {
                let line = tokens.line_at(place)?;
                let known = tokens.line_starts();
                let last_line = known.len() - 1 - usize::from(known[known.len() - 1] as usize > last);
                (line, (last_line - line) / lines)
            }
            Stride::Computed(end) => {
                let mut round = Round { plan, text, tokens, slots, start: place as i64 };
                starts.push(place as u32);
                while starts.len() <= most
                    && let Some(end) = round.end(end).filter(|&end| round.start < end && end <= last as i64)
                {
                    starts.push(end as u32);
                    round.start = end;
                }
                (place, starts.len() - 1)
            }
        };
        Some(Self { rounds: rounds.min(most), first, starts }).filter(|stretch| stretch.rounds > 0)
    }

    /// The place where a round starts. It may be the one after the last.
    pub fn place(&self, plan: &ReadPlan, tokens: &Tokens, round: usize) -> usize {
        match plan.stride {
            Stride::Words(width) => self.first + round * width,
            Stride::Lines(lines) => tokens.line_starts()[self.first + round * lines] as usize,
            Stride::Computed(_) => self.starts[round] as usize,
        }
    }
}

/// One round, whose nodes are computed as they are needed.
struct Round<'a> {
    plan: &'a ReadPlan,
    text: &'a [u8],
    tokens: &'a Tokens,
    slots: &'a [i64],
    start: i64,
}

impl Round<'_> {
    /// The place after the round, which is the value of `end`.
    #[inline(always)]
    fn end(&self, end: Id) -> Option<i64> {
        let Some(linear) = &self.plan.linear else { return self.value(end) };
        linear.terms.iter().try_fold(self.start.checked_add(linear.constant)?, |sum, &(offset, factor)| {
            sum.checked_add(self.integer(self.start as usize + offset)?.checked_mul(factor)?)
        })
    }

    fn value(&self, id: Id) -> Option<i64> {
        let graph = &self.plan.plan.graph;
        match graph[id].op {
            Op::Input(Input::Slot(slot)) => Some(self.slots[slot]),
            Op::Spread { value, .. } => self.value(value),
            Op::Last { value, otherwise } => {
                let count = graph.count_of(graph[value].frame);
                self.value(if self.value(count)? != 0 { value } else { otherwise })
            }
            Op::Own(op, ref operands) => {
                let operand = |offset: i64| usize::try_from(self.value(operands[0])?.checked_add(offset)?).ok();
                match self.plan.ops[op] {
                    ReadOp::Integer(offset) => self.integer(operand(offset)?),
                    ReadOp::LineAt(offset) => self.tokens.line_at(operand(offset)?).map(|line| line as i64),
                    ReadOp::LineStart => self.tokens.line_starts().get(operand(0)?).map(|&place| place.into()),
                    _ => Some(self.start),
                }
            }
            ref op => op.in_lane(|operand| self.value(operand)),
        }
    }

    #[inline(always)]
    fn integer(&self, place: usize) -> Option<i64> {
        match self.tokens.integers() {
            Some(values) => values.get(place).copied(),
            None => small_integer(&self.text[*self.tokens.starts()?.get(place)? as usize..]).map(|(value, _)| value),
        }
    }
}

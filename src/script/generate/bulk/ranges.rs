//! The least and the greatest value that a column can have, as far as a glance at its operations shows.

use super::drawing::DrawOp;
use crate::script::columns::{Graph, Id, Input, Op};
use crate::script::generate::aim::Aim;
use crate::script::language::Operator;

const ANY: [i64; 2] = [i64::MIN, i64::MAX];
/// Operands further away than this are taken to be anything.
const DEPTH: u32 = 12;

pub struct Ranges<'a> {
    pub graph: &'a Graph,
    pub ops: &'a [DrawOp],
    pub rounds: u64,
}

impl Ranges<'_> {
    pub fn of(&self, id: Id) -> [i64; 2] {
        self.within(id, DEPTH).unwrap_or(ANY)
    }

    fn within(&self, id: Id, depth: u32) -> Option<[i64; 2]> {
        let depth = depth.checked_sub(1)?;
        let of = |id: Id| self.within(id, depth).unwrap_or(ANY);
        let around = |all: &[Option<i64>]| Some([(*all.iter().min()?)?, (*all.iter().max()?)?]);
        match self.graph[id].op {
            Op::Constant(value) => Some([value; 2]),
            Op::Input(Input::FirstRound) => Some([0, self.rounds as i64]),
            Op::Known(value, _) => Some(of(value)).map(|[least, most]| [least.min(0), most.max(0)]),
            Op::Spread { value, step: 0 } => Some(of(value)),
            Op::Spread { value, .. } => {
                let count = self.graph.count_of(self.graph[id].frame);
                let is_outermost = self.graph[count].op == Op::Input(Input::Rounds);
                let [least, most] = of(value);
                Some([least, if is_outermost { most } else { most.checked_add(of(count)[1])? }])
            }
            Op::Arithmetic(operator @ (Operator::Add | Operator::Subtract | Operator::Multiply), a, b) => {
                let [[a, b], [c, d]] = [of(a), of(b)];
                around(&[(a, c), (a, d), (b, c), (b, d)].map(|(a, b)| operator.on_small(a, b)))
            }
            Op::Arithmetic(Operator::Divide | Operator::Remainder, a, _) => {
                let [least, most] = of(a);
                let far = least.checked_neg()?.max(most);
                Some([-far, far])
            }
            Op::Select(test, a, b) => {
                let [[a_least, a_most], [b_least, b_most]] = [of(a), of(b)];
                let is_lesser = matches!(self.graph[test].op, Op::Compare(relation, x, y) if (x, y) == (a, b) && relation.holds(std::cmp::Ordering::Less) && !relation.holds(std::cmp::Ordering::Greater));
                Some([a_least.min(b_least), if is_lesser { a_most.min(b_most) } else { a_most.max(b_most) }])
            }
            Op::Own(op, ref operands) => match self.ops[op] {
                // Such a draw is never relaxed, so that the size of a test can be steered by it.
                DrawOp::Number { aim: Aim::At(mark), .. } => {
                    let [[lowest, highest_low], [lowest_high, highest]] = [of(operands[0]), of(operands[1])];
                    Some([mark.min(lowest_high).max(lowest), mark.min(highest).max(highest_low)])
                }
                DrawOp::Number { aim: Aim::Least, .. } => {
                    Some(of(operands[0])).map(|[least, most]| [least, most.saturating_add(1)])
                }
                DrawOp::Number { .. } | DrawOp::Rising { .. } => {
                    let [least, highest_low] = of(operands[0]);
                    Some([least, of(operands[1])[1].max(highest_low)])
                }
                _ => None,
            },
            _ => None,
        }
    }
}

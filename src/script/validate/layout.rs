//! Completing a plan for reading: where each word is, and what is checked of the text.
//!
//! Places are columns like any other. A `SPACE` needs no operation: every `NEWLINE` is checked, and a batch must hold no
//! more line feeds than those.

use crate::engine::scan::decimals::Decimals;
use crate::script::columns::{Graph, Id, Input, Kind, Op, Part, Plan, ROOT, Reason, Usage};
use crate::script::language::{Operator, Relation};

/// A batch of fewer words than this is slower than the interpreter.
pub const FEWEST_WORDS: usize = 32;
/// The most operations that may find the end of a round, one round after another.
const MOST_IN_ORDER: usize = 100;

/// The operations on tokens. Where one has an offset, its operand is a place, and it looks that many words further on.
#[derive(Debug, Clone, Copy)]
pub enum ReadOp {
    Integer(i64),
    Decimal(i64, Decimals),
    Span(i64),
    IsEmpty(i64),
    /// Fails unless the word's blank is a line feed.
    Newline(i64),
    /// The line that starts there. It fails if none does.
    LineAt(i64),
    /// The place where a line starts.
    LineStart,
    /// The same for the line that is so many further on. The flag says that it stands for a [`Self::Newline`] too.
    RoundEnd(i64, bool),
    /// The place of each round, as [`Stride::Computed`] has found it.
    RoundStart,
    /// Checks one of [`Plan::words`], and records its extremes. The operands are its value and its bounds.
    Admit(usize),
}

/// How the start of each round is found. This is the part that must be done in order.
#[derive(Debug, Clone, Copy)]
pub enum Stride {
    Words(usize),
    /// Each round is this many whole lines, so the line feeds show where it must start if the text is legal.
    Lines(usize),
    /// This node is the place after a round.
    Computed(Id),
}

/// A place as a sum: a constant, the round's own place so many times, and multiples of the integers at fixed offsets from
/// that place. A count and then that many rows have such a stride.
#[derive(Debug, Clone, Default)]
pub struct Linear {
    pub constant: i64,
    starts: i64,
    /// Each with its offset and its factor.
    pub terms: Vec<(usize, i64)>,
}

impl Linear {
    fn of(graph: &Graph, ops: &[ReadOp], end: Id) -> Option<Self> {
        let mut sum = Self::default();
        sum.add(graph, ops, end, 1).filter(|()| sum.starts == 1).map(|()| sum)
    }

    fn add(&mut self, graph: &Graph, ops: &[ReadOp], id: Id, factor: i64) -> Option<()> {
        let is_start = |id: Id| matches!(graph[id].op, Op::Own(op, _) if matches!(ops[op], ReadOp::RoundStart));
        match graph[graph.source(id)].op {
            _ if is_start(id) => self.starts = self.starts.checked_add(factor)?,
            Op::Constant(value) => self.constant = self.constant.checked_add(value.checked_mul(factor)?)?,
            Op::Arithmetic(operator @ (Operator::Add | Operator::Subtract), a, b) => {
                self.add(graph, ops, a, factor)?;
                self.add(graph, ops, b, if operator == Operator::Add { factor } else { factor.checked_neg()? })?;
            }
            Op::Arithmetic(Operator::Multiply, a, b) => {
                let (term, by) = graph.as_constant(b).map(|by| (a, by)).or(graph.as_constant(a).map(|by| (b, by)))?;
                self.add(graph, ops, term, factor.checked_mul(by)?)?;
            }
            Op::Own(op, ref places) if is_start(places[0]) => {
                let ReadOp::Integer(offset) = ops[op] else { return None };
                self.terms.push((offset.try_into().ok()?, factor));
            }
            _ => return None,
        }
        Some(())
    }
}

#[derive(Debug)]
pub struct ReadPlan {
    pub plan: Plan,
    pub loop_id: usize,
    pub ops: Vec<ReadOp>,
    pub stride: Stride,
    /// A computed stride in the form that is quickest to follow, if it has that form.
    pub linear: Option<Linear>,
    /// The slots that the interpreter or a later batch needs, each with its value after a batch.
    pub outputs: Vec<(usize, Id)>,
    /// The nodes to run: for the outputs and the stores, for the checks and the outputs, and for everything.
    pub effects: Vec<Id>,
    pub checks: Vec<Id>,
    pub everything: Vec<Id>,
    /// Whether it looks at arrays, which only the thread that joins the chunks has.
    pub needs_arrays: bool,
    pub needs_words: bool,
    pub needs_lines: bool,
    pub fewest_rounds: u32,
}

/// The word that comes next, or whose blank does: a column of places, plus a constant.
#[derive(Clone, Copy)]
struct Cursor(Id, i64);

/// How many of the blanks in `parts` are `counted`, if that is the same in every round.
fn count(parts: &[Part], counted: &[u8]) -> Option<usize> {
    let own = |part: &Part| match part {
        Part::Blank(byte) => Some(counted.contains(byte).into()),
        Part::Either([(_, a), (_, b)]) => count(a, counted).filter(|&own| Some(own) == count(b, counted)),
        Part::Loop { body, separator, .. } => {
            count(body, counted).filter(|&own| own == 0 && separator.is_none_or(|byte| !counted.contains(&byte)))
        }
        _ => Some(0),
    };
    parts.iter().map(own).sum()
}

fn words(parts: &[Part]) -> Option<usize> {
    count(parts, b" \n")
}

fn whole_lines(parts: &[Part]) -> Option<usize> {
    fn ends_line(parts: &[Part]) -> bool {
        match parts.last() {
            Some(Part::Either(branches)) => branches.iter().all(|(_, parts)| ends_line(parts)),
            last => matches!(last, Some(Part::Blank(b'\n'))),
        }
    }
    count(parts, b"\n").filter(|_| ends_line(parts))
}

struct Layout {
    plan: Plan,
    ops: Vec<ReadOp>,
}

impl Layout {
    fn own(&mut self, op: ReadOp, operands: Vec<Id>) -> Op {
        self.ops.push(op);
        Op::Own(self.ops.len() - 1, operands)
    }

    /// An operation on the word at `cursor`.
    fn at(&mut self, frame: Id, Cursor(places, offset): Cursor, op: impl FnOnce(i64) -> ReadOp) -> Op {
        let places = self.plan.graph.lift(places, frame);
        self.own(op(offset), vec![places])
    }

    fn add_at(&mut self, frame: Id, cursor: Cursor, op: impl FnOnce(i64) -> ReadOp) -> Id {
        let op = self.at(frame, cursor, op);
        self.plan.graph.push(frame, op)
    }

    fn place(&mut self, Cursor(places, offset): Cursor) -> Id {
        self.plan.graph.with_constant(places, Operator::Add, offset)
    }

    fn line_start(&mut self, lines: Id) -> Id {
        let op = self.own(ReadOp::LineStart, vec![lines]);
        self.plan.graph.push(self.plan.graph[lines].frame, op)
    }

    /// Lays out `parts` from `cursor` on, and returns the cursor after them.
    fn parts(&mut self, parts: &[Part], frame: Id, mut cursor: Cursor) -> Result<Cursor, Reason> {
        for part in parts {
            match part {
                &Part::Word(word) => self.word(word, frame, cursor),
                &Part::Peek(node) => self.plan.graph.nodes[node].op = self.at(frame, cursor, ReadOp::Span),
                Part::Literal(text) => {
                    let word = self.add_at(frame, cursor, if text.is_empty() { ReadOp::IsEmpty } else { ReadOp::Span });
                    let is_same = Op::CompareWith(Relation::EQUAL, word, text[..].into());
                    let test = if text.is_empty() { word } else { self.plan.graph.push(frame, is_same) };
                    self.plan.require(frame, test);
                }
                &Part::Blank(byte) => {
                    if byte == b'\n' {
                        let check = self.add_at(frame, cursor, ReadOp::Newline);
                        self.plan.checks.push(check);
                    }
                    cursor.1 += 1;
                }
                Part::Either([(then, a), (otherwise, b)]) => {
                    let ends = [self.parts(a, *then, cursor)?, self.parts(b, *otherwise, cursor)?];
                    cursor = match words(a).zip(words(b)) {
                        Some((a, b)) => {
                            let graph = &mut self.plan.graph;
                            let [more, zero] = [a as i64 - b as i64, 0].map(|more| graph.constant(more));
                            let more = graph.select(graph.count_of(*then), more, zero);
                            Cursor(graph.arithmetic(cursor.0, Operator::Add, more), cursor.1 + b as i64)
                        }
                        None => {
                            let [a, b] = ends.map(|end| self.place(end));
                            let b = self.plan.graph.last(*otherwise, b, cursor.0);
                            Cursor(self.plan.graph.last(*then, a, b), 0)
                        }
                    };
                }
                Part::Loop { frame: inner, body, separator } => {
                    cursor = self.inner_loop(*inner, body, *separator, cursor)?
                }
            }
        }
        Ok(cursor)
    }

    fn word(&mut self, index: usize, frame: Id, cursor: Cursor) {
        let word = self.plan.words[index].clone();
        self.plan.graph.nodes[word.node].op = self.at(frame, cursor, |offset| match word.kind {
            Kind::Integer => ReadOp::Integer(offset),
            Kind::Decimal(most) => ReadOp::Decimal(offset, Decimals { least: word.decimals[0], most }),
            Kind::Text => ReadOp::Span(offset),
        });
        let graph = &mut self.plan.graph;
        let mut bounds = word.bounds.map(|bound| graph.source(bound.value));
        if bounds.iter().any(|&bound| graph[bound].frame != ROOT) {
            bounds = bounds.map(|bound| graph.lift(bound, frame));
        }
        let op = self.own(ReadOp::Admit(index), vec![word.node, bounds[0], bounds[1]]);
        self.plan.checks.push(self.plan.graph.push(frame, op));
    }

    fn inner_loop(
        &mut self,
        inner: Id,
        body: &[Part],
        separator: Option<u8>,
        cursor: Cursor,
    ) -> Result<Cursor, Reason> {
        let frame = self.plan.graph[inner].frame;
        let count = self.plan.graph.count_of(inner);
        let Some(width) = words(body).map(|width| width as i64 + i64::from(separator.is_some())) else {
            let lines = whole_lines(body).filter(|_| separator.is_none());
            let lines = lines.ok_or("has a loop in it whose rounds differ both in their words and in their lines")?;
            let first = self.add_at(frame, cursor, ReadOp::LineAt);
            self.rounds_of_lines(inner, body, first, lines)?;
            let taken = self.plan.graph.with_constant(count, Operator::Multiply, lines as i64);
            let end = self.plan.graph.arithmetic(first, Operator::Add, taken);
            return Ok(Cursor(self.line_start(end), 0));
        };
        let starts = self.plan.graph.ramp(cursor.0, width, inner);
        self.parts(body, inner, Cursor(starts, cursor.1))?;
        let one = self.plan.graph.constant(1);
        let mut taken = self.plan.graph.with_constant(count, Operator::Multiply, width);
        if separator == Some(b'\n') {
            let graph = &mut self.plan.graph;
            let rounds = graph.extreme(count, Relation::GREATER, one);
            let gaps = graph.with_constant(rounds, Operator::Subtract, 1);
            let op = Op::Frame { count: graph.lift(gaps, frame), is_branch: false };
            let gaps = graph.push(frame, op);
            let starts = graph.ramp(cursor.0, width, gaps);
            self.parts(&[Part::Blank(b'\n')], gaps, Cursor(starts, cursor.1 + width - 1))?;
        }
        if separator.is_some() && !self.is_positive(count) {
            // A list of no rounds is an empty word.
            let is_empty = self.add_at(frame, cursor, ReadOp::IsEmpty);
            let is_right = self.plan.graph.select(count, one, is_empty);
            self.plan.require(frame, is_right);
            taken = self.plan.graph.select(count, taken, one);
        }
        let end = self.plan.graph.arithmetic(cursor.0, Operator::Add, taken);
        Ok(Cursor(end, cursor.1 - i64::from(separator.is_some())))
    }

    /// Whether a count is a word whose bounds rule out 0.
    fn is_positive(&self, count: Id) -> bool {
        let graph = &self.plan.graph;
        let word = self.plan.words.iter().find(|word| word.node == graph.source(count));
        word.is_some_and(|word| graph.as_constant(word.bounds[0].value) > Some(0))
    }

    /// Lays out rounds of so many `lines` each. A round must end where the next one starts. That checks its last
    /// `NEWLINE`, and that it holds no line feed beyond those that it asks for.
    fn rounds_of_lines(&mut self, frame: Id, body: &[Part], first: Id, lines: usize) -> Result<(), Reason> {
        let own = self.plan.graph.ramp(first, lines as i64, frame);
        let start = self.line_start(own);
        let (body, is_last_implied) = match body {
            [rest @ .., Part::Blank(b'\n')] => (rest, true),
            _ => (body, false),
        };
        let Cursor(places, offset) = self.parts(body, frame, Cursor(start, 0))?;
        let end = self.place(Cursor(places, offset + i64::from(is_last_implied)));
        let next = self.add_at(frame, Cursor(own, lines as i64), |lines| ReadOp::RoundEnd(lines, is_last_implied));
        let is_joined = self.plan.graph.compare(end, Relation::EQUAL, next);
        self.plan.require(frame, is_joined);
        Ok(())
    }

    /// How many operations it takes to compute a node for one round, if it can be computed that way.
    fn steps_in_order(&self, id: Id, budget: &mut usize) -> Option<()> {
        let graph: &Graph = &self.plan.graph;
        *budget = budget.checked_sub(1)?;
        match graph[id].op {
            Op::Last { value, .. } => match graph[graph[value].frame].op {
                Op::Frame { count, is_branch: true } => self.steps_in_order(count, budget)?,
                _ => return None,
            },
            Op::Own(op, _) => {
                use ReadOp::{Integer, LineAt, LineStart, RoundStart};
                matches!(self.ops[op], Integer(_) | LineAt(_) | LineStart | RoundStart).then_some(())?;
            }
            Op::Constant(_) | Op::Input(Input::Slot(_)) | Op::Spread { step: 0, .. } => {}
            Op::Arithmetic(..) | Op::Compare(..) | Op::Select(..) | Op::Known(..) => {}
            _ => return None,
        }
        graph[id].op.operands().into_iter().try_for_each(|operand| self.steps_in_order(operand, budget))
    }

    fn rounds(&mut self) -> Result<Stride, Reason> {
        let frame = self.plan.frame;
        let round = Vec::from_iter(self.plan.body.iter().cloned().chain(self.plan.separator.map(Part::Blank)));
        let first = self.plan.graph.input(Input::FirstWord);
        if let Some(width) = words(&round) {
            let starts = self.plan.graph.ramp(first, width as i64, frame);
            self.parts(&round, frame, Cursor(starts, 0))?;
            (width > 0).then_some(Stride::Words(width)).ok_or("reads nothing")
        } else if let Some(lines) = whole_lines(&round) {
            let first = self.add_at(ROOT, Cursor(first, 0), ReadOp::LineAt);
            self.rounds_of_lines(frame, &round, first, lines).map(|()| Stride::Lines(lines))
        } else {
            let op = self.own(ReadOp::RoundStart, Vec::new());
            let starts = self.plan.graph.push(frame, op);
            let end = self.parts(&round, frame, Cursor(starts, 0))?;
            let end = self.place(end);
            let is_known = self.steps_in_order(end, &mut { MOST_IN_ORDER });
            is_known
                .map(|()| Stride::Computed(end))
                .ok_or("has rounds whose lines depend on more than their own integers")
        }
    }
}

impl ReadPlan {
    pub fn new(plan: Plan, loop_id: usize, usage: &Usage) -> Result<Self, Reason> {
        let mut layout = Layout { plan, ops: Vec::new() };
        let stride = layout.rounds()?;
        let Layout { plan, ops } = layout;
        let graph = &plan.graph;

        // The interpreter runs a whole round after each batch, and so sets whatever every round sets.
        let outputs = Vec::from_iter(plan.slots.iter().enumerate().filter_map(|(index, slot)| {
            let is_needed = slot.is_carried || !slot.is_always_set && usage.outlives(slot.name, loop_id);
            Some((index, slot.after.filter(|_| is_needed)?))
        }));
        let afters = || outputs.iter().map(|&(_, after)| after);
        let checked = || plan.checks.iter().copied().chain(afters());
        let everything = graph.order(checked().chain(plan.stored_nodes()))?;
        let effects = graph.order(afters().chain(plan.stored_nodes()))?;
        let has_loops = plan.body.iter().any(|part| matches!(part, Part::Loop { .. }));
        Ok(Self {
            loop_id,
            stride,
            linear: if let Stride::Computed(end) = stride { Linear::of(graph, &ops, end) } else { None },
            checks: graph.order(checked())?,
            needs_arrays: everything.iter().any(|&id| matches!(graph[id].op, Op::Load(..) | Op::InArray(..))),
            needs_words: ops.iter().any(|op| matches!(op, ReadOp::Span(_) | ReadOp::Decimal(..))),
            needs_lines: ops.iter().any(|op| matches!(op, ReadOp::LineAt(_))),
            fewest_rounds: if has_loops { 1 } else { FEWEST_WORDS.div_ceil(plan.words.len().max(1)) as u32 },
            outputs,
            effects,
            everything,
            ops,
            plan,
        })
    }
}

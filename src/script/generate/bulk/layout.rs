//! Where the tokens of a batch go. Their places are columns, computed from the counts and the branches that were drawn.

use super::format::{Format, Item, Placed};
use crate::script::columns::{Graph, Id, Op, Part, Plan, ROOT, Reason};
use crate::script::language::{Operator, Relation};

/// A count of tokens, or the place of one: a column, plus a constant.
#[derive(Clone, Copy)]
struct Sum(Id, i64);

struct Layout<'a> {
    graph: &'a mut Graph,
    /// How each word is written.
    words: &'a [Item],
    items: Vec<Placed>,
}

impl Layout<'_> {
    fn node(&mut self, Sum(column, constant): Sum) -> Id {
        self.graph.with_constant(column, Operator::Add, constant)
    }

    fn add(&mut self, a: Sum, b: Sum) -> Sum {
        Sum(self.graph.arithmetic(a.0, Operator::Add, b.0), a.1 + b.1)
    }

    /// The place of each round of a loop, if the first is at `start`, and the tokens of each.
    fn starts(&mut self, frame: Id, start: Id, body: &[Part]) -> (Id, Sum) {
        let each = self.size(body);
        if let Some(more) = self.graph.as_constant(each.0) {
            return (self.graph.ramp(start, each.1 + more, frame), each);
        }
        let [keeps, adds] = [self.graph.constant(1), self.node(each)].map(|operand| self.graph.lift(operand, frame));
        let first = self.graph.lift(start, self.graph[frame].frame);
        (self.graph.add(frame, Op::Scan { keeps, adds, first }), each)
    }

    fn size_of_rounds(&mut self, frame: Id, body: &[Part]) -> Id {
        let zero = self.graph.constant(0);
        let (starts, each) = self.starts(frame, zero, body);
        let each = self.node(each);
        if self.graph.as_constant(each).is_some() {
            return self.graph.arithmetic(self.graph.count_of(frame), Operator::Multiply, each);
        }
        let ends = self.graph.arithmetic(starts, Operator::Add, each);
        self.graph.last(frame, ends, zero)
    }

    fn size(&mut self, parts: &[Part]) -> Sum {
        let zero = self.graph.constant(0);
        parts.iter().fold(Sum(zero, 0), |sum, part| {
            let own = match part {
                &Part::Word(word) => Sum(zero, 1 + i64::from(matches!(self.words[word], Item::Decimal { .. }))),
                Part::Literal(_) => Sum(zero, 1),
                Part::Blank(_) | Part::Peek(_) => Sum(zero, 0),
                Part::Either(branches) => {
                    let [a, b] = branches.each_ref().map(|(frame, body)| {
                        let size = self.size(body);
                        let size = self.node(size);
                        if self.graph[size].frame == *frame { self.graph.last(*frame, size, zero) } else { size }
                    });
                    Sum(self.graph.select(self.graph.count_of(branches[0].0), a, b), 0)
                }
                Part::Loop { frame, body, separator } => {
                    let size = self.size_of_rounds(*frame, body);
                    // A list of no rounds is an empty word.
                    let least = self.graph.constant(separator.is_some().into());
                    Sum(if separator.is_some() { self.graph.extreme(size, Relation::GREATER, least) } else { size }, 0)
                }
            };
            self.add(sum, own)
        })
    }

    fn put(&mut self, item: Item, frame: Id, Sum(places, offset): Sum) {
        self.items.push(Placed(item, self.graph.lift(places, frame), offset));
    }

    /// `next` is the place of the next token. A blank belongs to the token before that.
    fn parts(&mut self, parts: &[Part], frame: Id, mut next: Sum) -> Result<Sum, Reason> {
        for part in parts {
            match part {
                &Part::Word(word) => self.put(self.words[word].clone(), frame, next),
                Part::Literal(text) => self.put(Item::Literal(text.clone()), frame, next),
                Part::Blank(b'\n') => self.put(Item::Newline, frame, Sum(next.0, next.1 - 1)),
                Part::Blank(_) => {}
                Part::Peek(_) => return Err("lets MATCH choose what to write"),
                Part::Either(branches) => {
                    branches.iter().try_for_each(|(frame, body)| self.parts(body, *frame, next).map(drop))?;
                }
                Part::Loop { frame: inner, body, separator } => {
                    // A round writes over this empty word, if there is a round.
                    separator.iter().for_each(|_| self.put(Item::Literal(Vec::new()), frame, next));
                    self.rounds(*inner, body, *separator, next)?;
                }
            }
            let size = self.size(std::slice::from_ref(part));
            next = self.add(next, size);
            if matches!(part, Part::Loop { separator: Some(b'\n'), .. }) {
                self.put(Item::Space, frame, Sum(next.0, next.1 - 1));
            }
        }
        Ok(next)
    }

    fn rounds(&mut self, frame: Id, body: &[Part], separator: Option<u8>, start: Sum) -> Result<(), Reason> {
        let (starts, _) = self.starts(frame, start.0, body);
        let end = self.parts(body, frame, Sum(starts, start.1))?;
        self.parts(separator.map(Part::Blank).as_slice(), frame, end).map(drop)
    }
}

impl Format {
    /// `words` says how each of the plan's words is written.
    pub fn new(plan: &mut Plan, words: &[Item]) -> Result<Self, Reason> {
        let mut layout = Layout { graph: &mut plan.graph, words, items: Vec::new() };
        let first = Sum(layout.graph.constant(0), 1);
        layout.rounds(plan.frame, &plan.body, plan.separator, first)?;
        let total = layout.size_of_rounds(plan.frame, &plan.body);
        let total = layout.node(Sum(total, 1));
        debug_assert_eq!(layout.graph[total].frame, ROOT);
        // A round that starts with a blank changes the last token of the round before.
        let mut items = layout.items;
        items.sort_by_key(|Placed(item, ..)| matches!(item, Item::Newline | Item::Space));
        Ok(Self { items, total, starts_after_word: plan.starts_after_word, has_separator: plan.separator.is_some() })
    }
}

//! Variables that one round leaves to the next.
//!
//! A column cannot wait for its own earlier lanes. But if a round only copies to a variable or adds to it, its value at
//! the end is `keeps * start + adds`, where neither column needs the variable, and one [`Op::Scan`] gives every start.
//! That covers `SET(last = x)` and `SET(sum = sum + n)`, also within branches and inner loops.

use foldhash::HashMap;

use super::graph::{Graph, Id, Op, RECURRENCE};
use crate::script::language::Operator;

/// Gives `start`, which stands for a variable at the start of a round, its operation. `end` is the variable at the end
/// of the round, and `first` is its value before the loop.
pub fn resolve(graph: &mut Graph, start: Id, end: Id, first: Id) {
    let frame = graph[start].frame;
    let terms = Splitter { graph, start, known: HashMap::default() }.split(end);
    graph.nodes[start].op = terms.map_or(Op::Refused(RECURRENCE), |terms| {
        let [keeps, adds] = terms.map(|term| graph.lift(term, frame));
        Op::Scan { keeps, adds, first: graph.lift(first, graph[frame].frame) }
    });
}

struct Splitter<'g> {
    graph: &'g mut Graph,
    start: Id,
    known: HashMap<Id, Option<[Id; 2]>>,
}

impl Splitter<'_> {
    /// Returns `keeps` and `adds` for a node. If they still need the variable, the graph has a circle and is refused.
    fn split(&mut self, id: Id) -> Option<[Id; 2]> {
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        self.known.insert(id, None);
        let terms = self.split_anew(id);
        self.known.insert(id, terms);
        terms
    }

    fn needs_start(&self, id: Id) -> bool {
        self.graph.reaches(id, |id| id == self.start)
    }

    fn split_anew(&mut self, id: Id) -> Option<[Id; 2]> {
        let [zero, one] = [0, 1].map(|value| self.graph.constant(value));
        let frame = self.graph[id].frame;
        Some(match self.graph[id].op {
            _ if id == self.start => [one, zero],
            _ if !self.needs_start(id) => [zero, id],
            Op::Known(value, _) | Op::Spread { value, step: 0 } => self.split(value)?,
            Op::Arithmetic(Operator::Add, a, b) if self.needs_start(b) => self.add_to(b, Operator::Add, a)?,
            Op::Arithmetic(operator @ (Operator::Add | Operator::Subtract), a, b) => self.add_to(a, operator, b)?,
            Op::Select(test, a, b) => {
                let [a, b] = [self.split(a)?, self.split(b)?];
                [0, 1].map(|term| self.graph.select(test, a[term], b[term]))
            }
            Op::Last { value, otherwise } => {
                let [inner, outer] = [self.split(value)?, self.split(otherwise)?];
                [0, 1].map(|term| self.graph.last(self.graph[value].frame, inner[term], outer[term]))
            }
            Op::Scan { keeps, adds, first } => {
                let first = self.split(first)?;
                let adds = [self.graph.lift(zero, frame), adds];
                [0, 1].map(|term| {
                    let first = self.graph.lift(first[term], self.graph[frame].frame);
                    self.graph.add(frame, Op::Scan { keeps, adds: adds[term], first })
                })
            }
            _ => return None,
        })
    }

    fn add_to(&mut self, sum: Id, operator: Operator, term: Id) -> Option<[Id; 2]> {
        let [keeps, adds] = self.split(sum)?;
        Some([keeps, self.graph.arithmetic(adds, operator, term)])
    }
}

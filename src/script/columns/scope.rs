//! What the planner knows at one place in a loop's body.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::graph::{Id, Input, Op, Reason};
use super::plan::{Kind, Part, Plan, Slot};
use super::usage::Usage;
use crate::script::language::{Expr, Name};

#[derive(Debug, Clone, Copy)]
pub struct Value {
    pub node: Id,
    pub kind: Kind,
    /// Whether this round is sure to have set it. If not, its column may hold `BOXED`.
    pub is_set: bool,
}

impl Value {
    pub fn new(node: Id, kind: Kind) -> Self {
        Self { node, kind, is_set: true }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variable {
    Scalar(Name),
    /// The one element of an array that a round sets.
    Element(Name),
}

pub type Variables = IndexMap<Variable, Value>;

/// An array that the loop sets.
#[derive(Debug, Default)]
pub struct Target {
    /// The frame and the subscript of its store, once that is planned.
    pub place: Option<(Id, Vec<Id>)>,
    /// The node for the element of the round before, if a command looks at it, and its slot.
    pub previous: Option<(Id, usize)>,
}

pub struct Planner<'a> {
    pub plan: Plan,
    pub usage: &'a Usage,
    /// The loop's own index, if it has one that no command changes.
    pub index: Option<Name>,
    pub targets: HashMap<Name, (&'a Expr, Target)>,
    pub variables: Variables,
    pub frame: Id,
    /// The frame of the innermost loop.
    pub within: Id,
    /// The lanes in which the current command runs. An `IF` that reads nothing needs no frame, and narrows this instead.
    pub mask: Id,
    /// The parts of the current block so far, and whether the text so far ends in a word.
    pub parts: Vec<Part>,
    pub is_after_word: bool,
}

pub const NOT_AN_INTEGER: Reason = "keeps a float or a word beyond the branch or the round that sets it";

impl Planner<'_> {
    pub fn slot(&mut self, name: Name, shift: Option<i64>) -> usize {
        let slots = &mut self.plan.slots;
        slots.iter().position(|slot| (slot.name, slot.shift) == (name, shift)).unwrap_or_else(|| {
            slots.push(Slot { name, shift, after: None, is_carried: false, is_always_set: false });
            slots.len() - 1
        })
    }

    /// A variable as it is here. One that the loop has not set comes from the interpreter.
    pub fn scalar(&mut self, name: Name) -> Value {
        self.variables.get(&Variable::Scalar(name)).copied().unwrap_or_else(|| {
            let slot = self.slot(name, None);
            Value { node: self.plan.graph.input(Input::Slot(slot)), kind: Kind::Integer, is_set: false }
        })
    }

    /// The node of a value that must be an integer to be kept, as at the end of a branch.
    pub fn integer_or_refused(&mut self, value: Value) -> Id {
        match value.kind {
            Kind::Integer => value.node,
            _ => self.plan.graph.add(self.plan.graph[value.node].frame, Op::Refused(NOT_AN_INTEGER)),
        }
    }

    /// Has a node evaluated even if nothing needs its value, since the script fails where it does.
    pub fn checked(&mut self, node: Id) -> Id {
        self.plan.checks.push(node);
        node
    }

    /// Requires a test to hold wherever the current command runs.
    pub fn require(&mut self, test: Id) {
        let graph = &mut self.plan.graph;
        let one = graph.constant(1);
        let test = graph.select(self.mask, test, one);
        if graph.as_constant(test) != Some(1) {
            let op = Op::Require(graph.lift(test, self.frame));
            let node = graph.add(self.frame, op);
            self.checked(node);
        }
    }

    /// Plans something that runs only in the lanes where `test` holds.
    pub fn masked<T>(&mut self, test: Id, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mask;
        let zero = self.plan.graph.constant(0);
        self.mask = self.plan.graph.select(outer, test, zero);
        let planned = plan(self);
        self.mask = outer;
        planned
    }
}

//! Operations on columns, and the order in which they can run.
//!
//! Every column belongs to a *frame*, and has one value for each of the frame's *lanes*. The root has one lane. The
//! planned loop is a frame within the root, with a lane for each round. An inner loop is a frame with a lane for each of
//! its rounds in all the outer lanes, and a branch is a loop of one round or none.

use foldhash::HashMap;

use crate::script::language::{BOXED, Operator, Relation};

/// A node, by its place in the graph. A frame is known by its [`Op::Frame`].
pub type Id = usize;

pub const ROOT: Id = 0;

/// Why a loop must run a value at a time. It completes a sentence that starts with the loop.
pub type Reason = &'static str;

/// A value that is given anew to each batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Rounds,
    FirstRound,
    /// The place of the batch's first word.
    FirstWord,
    /// One of [`Plan::slots`](super::Plan::slots).
    Slot(usize),
}

/// The operands are in the operation's own frame, unless it says otherwise. A test is 1 or 0.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    Input(Input),
    Arithmetic(Operator, Id, Id),
    Compare(Relation, Id, Id),
    /// The second operand where the first is not 0, and else the third.
    Select(Id, Id, Id),
    /// The value, or 0 in place of [`BOXED`]. It fails on such a value where the second operand is not 0.
    Known(Id, Id),
    /// Fails where the test is 0.
    Require(Id),
    /// The length of a word.
    Length(Id),
    CompareWords(Relation, Id, Id),
    CompareWith(Relation, Id, Box<[u8]>),
    /// Whether a word's first byte, or its blank if it is empty, is one of these.
    StartsWith(Id, Box<[u8]>),
    /// A frame within this one, with as many lanes for each of these as `count` says. Its column says where they end.
    Frame {
        count: Id,
        is_branch: bool,
    },
    /// A value of the parent frame or of the root, plus `step` for each earlier lane of the same parent.
    Spread {
        value: Id,
        step: i64,
    },
    /// The value in the last of this lane's lanes in a child frame, or `otherwise` if it has none.
    Last {
        value: Id,
        otherwise: Id,
    },
    /// A variable at the start of each round. It begins as `first`, which is in the parent frame. Each round clears it
    /// unless `keeps` holds, and then adds `adds`.
    Scan {
        keeps: Id,
        adds: Id,
        first: Id,
    },
    /// An element of an array that the loop does not change, or [`BOXED`].
    Load(usize, Vec<Id>),
    InArray(usize, Id),
    /// An operation that only the validator or only `gen` has, by its place in their own list.
    Own(usize, Vec<Id>),
    /// A value that columns cannot hold. The loop can still be planned if nothing needs it.
    Refused(Reason),
}

impl Op {
    pub fn operands(&self) -> Vec<Id> {
        match *self {
            Self::Constant(_) | Self::Input(_) | Self::Refused(_) => Vec::new(),
            Self::Require(a) | Self::Length(a) | Self::CompareWith(_, a, _) | Self::StartsWith(a, _) => vec![a],
            Self::Frame { count: a, .. } | Self::Spread { value: a, .. } | Self::InArray(_, a) => vec![a],
            Self::Arithmetic(_, a, b) | Self::Compare(_, a, b) | Self::CompareWords(_, a, b) => vec![a, b],
            Self::Known(a, b) | Self::Last { value: a, otherwise: b } => vec![a, b],
            Self::Select(a, b, c) | Self::Scan { keeps: a, adds: b, first: c } => vec![a, b, c],
            Self::Load(_, ref all) | Self::Own(_, ref all) => all.clone(),
        }
    }

    /// The result in one lane, for an operation on integers of that lane alone. `None` if it fails, or is of another kind.
    #[inline(always)]
    pub fn in_lane(&self, mut value: impl FnMut(Id) -> Option<i64>) -> Option<i64> {
        match *self {
            Self::Constant(constant) => Some(constant),
            Self::Arithmetic(operator, a, b) => operator.on_small(value(a)?, value(b)?),
            Self::Compare(relation, a, b) => Some(relation.holds(value(a)?.cmp(&value(b)?)).into()),
            Self::Select(test, a, b) => value(test).and_then(|test| value(if test != 0 { a } else { b })),
            Self::Known(a, needed) => match value(a)? {
                BOXED => (value(needed)? == 0).then_some(0),
                known => Some(known),
            },
            Self::Require(test) => value(test).filter(|&test| test != 0),
            Self::Length(word) => Some((value(word)? as u32).into()),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    pub frame: Id,
    pub op: Op,
}

#[derive(Debug, Clone)]
pub struct Graph {
    pub nodes: Vec<Node>,
    shared: HashMap<(Id, Op), Id>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    #[inline(always)]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node { frame: ROOT, op: Op::Constant(1) }], shared: HashMap::default() }
    }

    /// Adds a node that is never shared, so that its operation can be replaced later.
    pub fn push(&mut self, frame: Id, op: Op) -> Id {
        self.nodes.push(Node { frame, op });
        self.nodes.len() - 1
    }

    /// Adds a node, unless the same one is there already.
    pub fn add(&mut self, frame: Id, op: Op) -> Id {
        let nodes = &mut self.nodes;
        *self.shared.entry((frame, op)).or_insert_with_key(|(_, op)| {
            nodes.push(Node { frame, op: op.clone() });
            nodes.len() - 1
        })
    }

    pub fn constant(&mut self, value: i64) -> Id {
        self.add(ROOT, Op::Constant(value))
    }

    pub fn input(&mut self, input: Input) -> Id {
        self.add(ROOT, Op::Input(input))
    }

    /// How many lanes a frame has for each lane of its parent.
    pub fn count_of(&self, frame: Id) -> Id {
        let Op::Frame { count, .. } = self[frame].op else { unreachable!("it is a frame") };
        count
    }

    /// The node that `id` repeats in an inner frame, or `id` itself.
    pub fn source(&self, id: Id) -> Id {
        if let Op::Spread { value, step: 0 } = self[id].op { self.source(value) } else { id }
    }

    pub fn as_constant(&self, id: Id) -> Option<i64> {
        if let Op::Constant(value) = self[self.source(id)].op { Some(value) } else { None }
    }

    /// Repeats a value for each lane of `frame`, which lies within the value's own.
    pub fn lift(&mut self, id: Id, frame: Id) -> Id {
        if self[id].frame == frame {
            return id;
        }
        let source = self.source(id);
        let value = if self[source].frame == ROOT { source } else { self.lift(id, self[frame].frame) };
        self.add(frame, Op::Spread { value, step: 0 })
    }

    /// Counts up from `first` in steps, anew for each lane of the parent frame.
    pub fn ramp(&mut self, first: Id, step: i64, frame: Id) -> Id {
        let value = self.lift(first, self[frame].frame);
        self.add(frame, Op::Spread { value, step })
    }

    /// Adds an operation in the outermost frame that has all its operands, so that it runs as seldom as it can.
    pub fn apply<const N: usize>(&mut self, operands: [Id; N], op: impl FnOnce([Id; N]) -> Op) -> Id {
        let operands = operands.map(|operand| self.source(operand));
        let frame = operands.iter().map(|&operand| self[operand].frame).max().unwrap_or(ROOT);
        let op = op(operands.map(|operand| self.lift(operand, frame)));
        match op.in_lane(|operand| self.as_constant(operand)) {
            Some(constant) => self.constant(constant),
            None => self.add(frame, op),
        }
    }

    pub fn arithmetic(&mut self, a: Id, operator: Operator, b: Id) -> Id {
        match (self.as_constant(a), operator, self.as_constant(b)) {
            (Some(0), Operator::Add, _) => b,
            (_, Operator::Add | Operator::Subtract, Some(0)) | (_, Operator::Multiply, Some(1)) => a,
            (_, Operator::Power, Some(2)) => self.arithmetic(a, Operator::Multiply, a),
            _ => self.apply([a, b], |[a, b]| Op::Arithmetic(operator, a, b)),
        }
    }

    pub fn with_constant(&mut self, a: Id, operator: Operator, constant: i64) -> Id {
        let constant = self.constant(constant);
        self.arithmetic(a, operator, constant)
    }

    pub fn compare(&mut self, a: Id, relation: Relation, b: Id) -> Id {
        self.apply([a, b], |[a, b]| Op::Compare(relation, a, b))
    }

    pub fn select(&mut self, test: Id, a: Id, b: Id) -> Id {
        match self.as_constant(test) {
            Some(0) => b,
            Some(_) => a,
            None if a == b => a,
            None => self.apply([test, a, b], |[test, a, b]| Op::Select(test, a, b)),
        }
    }

    /// The greater of two values with `Relation::GREATER`, and the lesser with `Relation::LESS`.
    pub fn extreme(&mut self, a: Id, relation: Relation, b: Id) -> Id {
        let is_first = self.compare(a, relation, b);
        self.select(is_first, a, b)
    }

    pub fn not(&mut self, test: Id) -> Id {
        if let Op::Compare(relation, a, b) = self[test].op {
            return self.compare(a, relation.negated(), b);
        }
        let zero = self.constant(0);
        self.compare(test, Relation::EQUAL, zero)
    }

    /// The value that the rounds of `frame` leave behind, in the parent frame.
    pub fn last(&mut self, frame: Id, value: Id, otherwise: Id) -> Id {
        let parent = self[frame].frame;
        let op = Op::Last { value: self.lift(value, frame), otherwise: self.lift(otherwise, parent) };
        self.add(parent, op)
    }

    /// What a node needs: its frame, and its operands.
    pub fn needs(&self, id: Id) -> impl Iterator<Item = Id> + use<> {
        let node = &self[id];
        [node.frame].into_iter().chain(node.op.operands()).filter(|&id| id != ROOT)
    }

    /// The nodes that `wanted` need, each after all that it needs itself. Those of the first come first.
    pub fn order(&self, wanted: impl IntoIterator<Item = Id>) -> Result<Vec<Id>, Reason> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            NotYet,
            Open,
            Done,
        }
        let mut visits = vec![Visit::NotYet; self.nodes.len()];
        let mut order = Vec::new();
        for id in wanted {
            let mut path = vec![id];
            while let Some(&id) = path.last().filter(|&&id| visits[id] != Visit::Done) {
                visits[id] = Visit::Open;
                match (self.needs(id).find(|&need| visits[need] != Visit::Done), &self[id].op) {
                    (_, Op::Refused(reason)) => return Err(reason),
                    (Some(need), _) if visits[need] == Visit::Open => return Err(RECURRENCE),
                    (Some(need), _) => path.push(need),
                    (None, _) => {
                        visits[id] = Visit::Done;
                        order.extend(path.pop());
                    }
                }
            }
        }
        Ok(order)
    }

    /// Whether `id` needs a node that `is_sought`, directly or not, or is one.
    pub fn reaches(&self, id: Id, is_sought: impl Fn(Id) -> bool) -> bool {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            if is_sought(id) {
                return true;
            }
            waiting.extend(self.needs(id).filter(|&need| !std::mem::replace(&mut is_seen[need], true)));
        }
        false
    }
}

pub const RECURRENCE: Reason = "computes a value from the round before, other than by copying it or adding to it";

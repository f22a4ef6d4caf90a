//! What is known of a loop that can run a column at a time.

use super::graph::{Graph, Id, Op};
use crate::engine::scan::spans::bytes_of;
use crate::script::language::{Datum, Name, ReadSite};

/// What the values of a column stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    /// Floats, in units of this many decimals.
    Decimal(u8),
    /// The spans of words.
    Text,
}

/// A bound of a number, in the units of its column.
#[derive(Debug, Clone, Copy)]
pub struct Bound {
    pub value: Id,
    /// Whether the true bound is beyond 64 bits, and so beyond every value of a column.
    pub is_clamped: bool,
}

/// One read of the script. Its node has no operation until the validator or `gen` gives it one.
#[derive(Debug, Clone)]
pub struct Word {
    pub read: ReadSite,
    pub node: Id,
    pub kind: Kind,
    /// For a match, these are the bounds of its length.
    pub bounds: [Bound; 2],
    /// The fewest and the most decimals that a float may be written with.
    pub decimals: [u8; 2],
    /// The frame of the innermost loop around it.
    pub within: Id,
}

/// The layout of a round's text. Words and blanks take turns.
#[derive(Debug, Clone)]
pub enum Part {
    /// One of [`Plan::words`].
    Word(usize),
    /// A word that is always the same. It may be empty.
    Literal(Vec<u8>),
    Blank(u8),
    /// A look at the next word, for `MATCH`.
    Peek(Id),
    Loop {
        frame: Id,
        body: Vec<Part>,
        separator: Option<u8>,
    },
    /// The two branches of an `IF`, each with its frame.
    Either([(Id, Vec<Part>); 2]),
}

/// An integer that a batch takes from the interpreter, and may hand on to the next batch.
#[derive(Debug, Clone)]
pub struct Slot {
    pub name: Name,
    /// For the element that the round before has set: what its subscript adds to that round's index.
    pub shift: Option<i64>,
    /// Its value after the batch, in the root, if the loop changes it.
    pub after: Option<Id>,
    /// Whether a round may look at the value that an earlier round left.
    pub is_carried: bool,
    /// Whether every round sets it.
    pub is_always_set: bool,
}

/// Each lane of the value's frame sets one element of an array.
#[derive(Debug, Clone)]
pub struct Store {
    pub name: Name,
    pub subscript: Vec<Id>,
    pub value: Id,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub graph: Graph,
    /// The loop's own frame.
    pub frame: Id,
    pub body: Vec<Part>,
    pub separator: Option<u8>,
    /// Whether a round starts with the blank of the word before it.
    pub starts_after_word: bool,
    pub words: Vec<Word>,
    /// The nodes that can fail, in the order of the script. A batch is legal if none does.
    pub checks: Vec<Id>,
    pub slots: Vec<Slot>,
    pub stores: Vec<Store>,
}

impl Plan {
    /// Makes a batch fail unless `test` holds in every lane of `frame`.
    pub fn require(&mut self, frame: Id, test: Id) {
        let op = Op::Require(self.graph.lift(test, frame));
        self.checks.push(self.graph.push(frame, op));
    }

    /// The nodes that its stores need.
    pub fn stored_nodes(&self) -> impl Iterator<Item = Id> {
        self.stores.iter().flat_map(|store| store.subscript.iter().copied().chain([store.value]))
    }
}

impl Slot {
    /// For an element: its subscript, in a batch that starts at this round.
    pub fn index(&self, first_round: u64) -> Option<i64> {
        self.shift.map(|shift| first_round as i64 - 1 + shift)
    }
}

impl Kind {
    /// The value that `cell` stands for. `text` is what the spans of words refer to.
    #[inline]
    pub fn datum(self, cell: i64, text: &[u8]) -> Datum {
        match self {
            Self::Integer => Datum::Integer(cell.into()),
            Self::Decimal(decimals) => Datum::Decimal(cell.into(), decimals),
            Self::Text => text[bytes_of(cell)].into(),
        }
    }
}

//! A compiled script: operations on numbered registers.

use std::ops::Range;

use super::rows::RowLoop;
use super::skim::Skim;
use super::stencil::CaseShape;
use crate::problems::script::language::{Cells, Extract, Operator, ReadKind, Relation, Syntax};

/// The first registers are the script's variables, in the order of their names.
pub type Register = u32;
/// The place of an operation.
pub type Address = u32;

#[derive(Debug, Clone, Copy)]
pub struct IntegerRead {
    pub site: u32,
    pub bounds: [Register; 2],
    pub to: Register,
    /// Whether the bounds are constants, so that all between two values that were seen is legal.
    pub is_fixed: bool,
}

/// A subscript.
#[derive(Debug, Clone, Copy)]
pub enum Indices {
    One(Register),
    Two(Register, Register),
    /// One of [`Program::lists`].
    Listed(u32),
}

/// A test that is not a comparison.
#[derive(Debug, Clone, Copy)]
pub enum Query {
    IsEof,
    Match(Register),
    /// One of [`Program::byte_sets`].
    MatchFixed(u32),
    /// One of [`Program::lists`].
    Unique(u32),
    InArray {
        value: Register,
        array: u32,
    },
}

/// A loop's `counter` counts its rounds from 0, and the register after that holds their number.
#[derive(Debug, Clone, Copy)]
pub enum Op {
    Blank(u8),
    Eof,
    /// Each read comes with the blank that must follow, or 0.
    Integer(IntegerRead, u8),
    Float {
        site: u32,
        then: u8,
    },
    Regex {
        site: u32,
        then: u8,
    },
    Literal(Register),
    Copy {
        to: Register,
        from: Register,
    },
    Arithmetic {
        operator: Operator,
        to: Register,
        a: Register,
        b: Register,
    },
    Length {
        to: Register,
        of: Register,
    },
    Load {
        to: Register,
        array: u32,
        indices: Indices,
    },
    Store {
        from: Register,
        array: u32,
        indices: Indices,
    },
    Unset(u32),
    Jump(Address),
    JumpIf {
        relation: Relation,
        a: Register,
        b: Register,
        to: Address,
    },
    Ask {
        query: Query,
        jumps_if: bool,
        to: Address,
    },
    /// An `ASSERT` has failed.
    Fail,
    /// A `WHILE` has no `count`.
    Enter {
        count: Option<Register>,
        counter: Register,
        index: Register,
        first: Address,
        exit: Address,
    },
    Repeat {
        counter: Register,
        index: Register,
        again: Address,
    },
    /// Counts the work of a round that may read nothing.
    Spend(u32),
    /// Takes many rounds of a loop at once. One of [`Program::shortcuts`].
    Shortcut(u32),
    /// Tells the caller that a case starts or ends here.
    Boundary,
    Done,
}

/// A read, in the order of [`ReadSite::id`](crate::problems::script::language::ReadSite::id).
#[derive(Debug, Clone)]
pub struct SiteCode {
    pub kind: ReadKind,
    pub arguments: Vec<Register>,
    pub is_fixed: bool,
    /// With none, nothing uses the value.
    pub to: Option<Register>,
    /// As it is written.
    pub target: Option<Extract>,
}

#[derive(Debug)]
pub struct Shortcut {
    pub counter: Register,
    pub index: Register,
    pub exit: Address,
    pub rows: Option<RowLoop>,
    pub skim: Option<Skim>,
    pub cases: Option<CaseShape>,
    pub words: Option<WordLoop>,
}

/// A loop whose round is a match, and perhaps a blank.
#[derive(Debug, Clone, Copy)]
pub struct WordLoop {
    pub site: u32,
    pub blank: Option<u8>,
    /// The array that gets the match, and what its subscript adds to the loop's index. With none, nothing looks at it.
    pub kept: Option<(u32, i64)>,
}

/// Where a loop is in the program.
#[derive(Debug, Clone, Default)]
pub struct LoopCode {
    pub counter: Register,
    pub addresses: Range<usize>,
}

/// A command, for messages.
#[derive(Debug, Default)]
pub struct Provenance {
    pub at: Extract,
    /// The variables that it looks at, as they are written.
    pub witnesses: Vec<(Extract, Register)>,
}

#[derive(Debug)]
pub struct Program {
    pub syntax: Syntax,
    pub ops: Vec<Op>,
    /// For each operation: its command, as one of `commands`, and the part of that which it does.
    pub origins: Vec<(usize, Extract)>,
    pub commands: Vec<Provenance>,
    /// As they are at the start, with the constants in place.
    pub registers: Cells,
    pub sites: Vec<Option<SiteCode>>,
    pub loops: Vec<LoopCode>,
    pub shortcuts: Vec<Shortcut>,
    pub lists: Vec<Vec<u32>>,
    /// Whether each byte is in the set.
    pub byte_sets: Vec<[bool; 256]>,
    /// Whether a loop reads integers, so that scanning for them may pay.
    pub wants_scan: bool,
}

//! The operations of the machine, on numbered registers.

use crate::script::language::{Operator, Relation};

/// The first registers are the script's variables, in the order of their names.
pub type Register = u32;

/// The place of an operation.
pub type Address = u32;

#[derive(Debug, Clone, Copy)]
pub struct IntegerRead {
    pub site: u32,
    pub bounds: [Register; 2],
    pub to: Register,
    /// Whether the bounds are constants. If so, any value between two that were accepted is legal too.
    pub is_fixed: bool,
}

/// A subscript.
#[derive(Debug, Clone, Copy)]
pub enum Indices {
    One(Register),
    Two(Register, Register),
    /// One of `Program::lists`.
    Listed(u32),
}

/// A test that is not a comparison.
#[derive(Debug, Clone, Copy)]
pub enum Query {
    IsEof,
    Match(Register),
    /// One of `Program::byte_sets`.
    MatchFixed(u32),
    /// One of `Program::lists`.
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
    /// Lets the caller take rounds of this loop a column at a time, if more than `fewest` are left.
    Offer {
        loop_id: u32,
        fewest: u32,
    },
    /// Tells the caller that a case starts or ends here.
    Boundary,
    Done,
}

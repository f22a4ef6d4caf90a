//! A compiled script.

use std::ops::Range;

use super::ops::{Op, Register};
use crate::script::language::{Cells, ReadKind, SourceSpan, Syntax};

/// A read, in the order of [`ReadSite::id`](crate::script::language::ReadSite::id).
#[derive(Debug, Clone)]
pub struct SiteCode {
    pub kind: ReadKind,
    pub arguments: Vec<Register>,
    pub is_fixed: bool,
    /// The register for the value, or `None` if nothing uses it.
    pub to: Option<Register>,
    /// The target, as it is written in the script.
    pub target: Option<SourceSpan>,
}

/// Where a loop is in the program.
#[derive(Debug, Clone, Default)]
pub struct LoopCode {
    pub counter: Register,
    pub index: Register,
    /// Where a round starts, after the loop's test and its separator.
    pub body: usize,
    pub addresses: Range<usize>,
}

/// A command, for messages.
#[derive(Debug, Default)]
pub struct CommandInfo {
    pub at: SourceSpan,
    /// The variables that it looks at, as they are written.
    pub shown_variables: Vec<(SourceSpan, Register)>,
}

#[derive(Debug)]
pub struct Program {
    pub syntax: Syntax,
    pub ops: Vec<Op>,
    /// For each operation: its command, as one of `commands`, and the part of that which it does.
    pub origins: Vec<(usize, SourceSpan)>,
    pub commands: Vec<CommandInfo>,
    /// As they are at the start, with the constants in place.
    pub registers: Cells,
    pub sites: Vec<Option<SiteCode>>,
    pub loops: Vec<LoopCode>,
    pub lists: Vec<Vec<u32>>,
    /// Whether each byte is in the set.
    pub byte_sets: Vec<[bool; 256]>,
}

//! A compiled script.

use std::ops::Range;

use super::ops::{Address, Op, Register};
use super::rows::RowLoop;
use super::skim::Skim;
use super::stencil::CaseShape;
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
    /// The array that stores the match, and what its subscript adds to the loop's index. `None` if the match is not
    /// used.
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
    pub shortcuts: Vec<Shortcut>,
    pub lists: Vec<Vec<u32>>,
    /// Whether each byte is in the set.
    pub byte_sets: Vec<[bool; 256]>,
    /// Whether a loop reads integers, so that scanning for them may pay.
    pub wants_scan: bool,
}

//! A script as a tree.

use std::cmp::Ordering;
use std::sync::Arc;

use super::numeral::Notation;
use super::pattern::Regex;
use super::value::{Datum, Operator};
use crate::engine::{Extent, Position};
use crate::host::{printable, shortened};

/// A variable, by its place in [`Syntax::names`].
pub type Name = usize;

/// Some bytes of the script.
#[derive(Debug, Clone, Copy, Default)]
pub struct SourceSpan {
    pub start: u32,
    pub end: u32,
}

/// A mistake in a script.
#[derive(Debug)]
pub struct ScriptError {
    pub at: SourceSpan,
    pub cause: String,
}

impl SourceSpan {
    pub fn error(self, cause: impl std::fmt::Display) -> ScriptError {
        ScriptError { at: self, cause: cause.to_string() }
    }

    pub fn position(self, source: &[u8]) -> Position {
        Extent::of(&source[..self.start as usize]).end()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Relation(u8);

impl Relation {
    pub const LESS: Self = Self(0b001);
    pub const EQUAL: Self = Self(0b010);
    pub const GREATER: Self = Self(0b100);
    pub const AT_MOST: Self = Self(0b011);
    pub const AT_LEAST: Self = Self(0b110);
    pub const UNEQUAL: Self = Self(0b101);

    #[inline(always)]
    pub fn holds(self, ordering: Ordering) -> bool {
        self.0 >> (ordering as i8 + 1) & 1 == 1
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 0b111)
    }

    /// The relation with its two sides swapped.
    pub fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    Constant(Datum),
    /// Its operands are its subscript.
    Variable(Name),
    Arithmetic(Operator),
    Length,
    // The rest are tests.
    Compare(Relation),
    Not,
    And,
    Or,
    IsEof,
    Match,
    Unique(Vec<Name>),
    InArray(Name),
}

/// An expression or a test.
#[derive(Debug, Clone)]
pub struct Expr {
    pub form: Form,
    pub operands: Vec<Expr>,
    pub at: SourceSpan,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form && self.operands == other.operands
    }
}

impl Expr {
    pub fn new(form: Form, operands: impl Into<Vec<Self>>) -> Self {
        let operands = operands.into();
        Self { form, at: operands.first().map(|first| first.at).unwrap_or_default(), operands }
    }

    pub fn is_test(&self) -> bool {
        !matches!(self.form, Form::Constant(_) | Form::Variable(_) | Form::Arithmetic(_) | Form::Length)
    }

    pub fn constant(&self) -> Option<&Datum> {
        if let Form::Constant(value) = &self.form { Some(value) } else { None }
    }

    /// The variable's name, if the expression is a variable or an element of an array.
    pub fn name(&self) -> Option<Name> {
        if let Form::Variable(name) = self.form { Some(name) } else { None }
    }

    /// The variable's name, if the expression is a variable with no subscript.
    pub fn scalar(&self) -> Option<Name> {
        self.name().filter(|_| self.operands.is_empty())
    }

    /// Matches `n`, `n + 1`, `n - 1` and `1`: a variable with no subscript, plus a constant. Either may be missing.
    pub fn shifted(&self) -> Option<(Option<Name>, i64)> {
        let small = |expr: &Self| match expr.constant()? {
            Datum::Integer(number) => i64::try_from(*number).ok().filter(|&number| number != i64::MIN),
            _ => None,
        };
        match (&self.form, &self.operands[..]) {
            (Form::Arithmetic(Operator::Add), [a, b]) => Some((Some(a.scalar()?), small(b)?)),
            (Form::Arithmetic(Operator::Subtract), [a, b]) => Some((Some(a.scalar()?), -small(b)?)),
            _ => self.scalar().map(|name| (Some(name), 0)).or_else(|| Some((None, small(self)?))),
        }
    }

    /// The expression and all its subexpressions.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|next| waiting.extend(next.operands.iter().rev())))
    }

    /// The variables that it reads.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.nodes().flat_map(|node| match &node.form {
            Form::Variable(name) | Form::InArray(name) => std::slice::from_ref(name).iter().copied(),
            Form::Unique(names) => names.iter().copied(),
            _ => [].iter().copied(),
        })
    }

    /// The operands of a chain of `&&` or of `||`.
    pub fn joined_by(&self, form: &Form) -> Vec<&Self> {
        if self.form == *form {
            self.operands.iter().flat_map(|operand| operand.joined_by(form)).collect()
        } else {
            vec![self]
        }
    }
}

#[derive(Debug, Clone)]
pub enum ReadKind {
    Integer,
    Float(Notation),
    /// The compiled expression, if the pattern is a constant.
    Regex(Option<Arc<Regex>>),
}

/// `INT`, `FLOAT`, `FLOATP` or `REGEX`.
#[derive(Debug, Clone)]
pub struct ReadSite {
    /// Counts the reads of a script, from 0.
    pub id: usize,
    pub kind: ReadKind,
    /// The bounds, and then those of `FLOATP`'s decimals. Or the regular expression.
    pub arguments: Vec<Expr>,
    pub target: Option<Expr>,
}

#[derive(Debug, Clone)]
pub struct Loop {
    /// Counts the loops of a script, from 0.
    pub id: usize,
    pub index: Option<Expr>,
    /// The count of a `REP`, or the test of a `WHILE`.
    pub limit: Expr,
    pub separator: Vec<Instruction>,
    pub body: Vec<Instruction>,
}

#[derive(Debug, Clone)]
pub enum Action {
    /// `SPACE` or `NEWLINE`.
    Blank(u8),
    Eof,
    Read(ReadSite),
    Literal(Expr),
    Assert(Expr),
    Set(Expr, Expr),
    Unset(Vec<Name>),
    Loop(Box<Loop>),
    If(Expr, [Vec<Instruction>; 2]),
}

/// One command of a script.
#[derive(Debug, Clone)]
pub struct Instruction {
    pub action: Action,
    /// The command's text. For a loop or an `IF`, this is only the part before the body.
    pub at: SourceSpan,
}

impl Instruction {
    /// The commands directly within it.
    pub fn blocks(&self) -> [&[Self]; 2] {
        match &self.action {
            Action::Loop(repeat) => [&repeat.body, &repeat.separator],
            Action::If(_, [then, otherwise]) => [then, otherwise],
            _ => [&[], &[]],
        }
    }

    /// Whether the command itself takes text.
    pub fn reads(&self) -> bool {
        matches!(self.action, Action::Read(_) | Action::Blank(_) | Action::Literal(_))
    }

    /// The variable that it sets itself.
    pub fn target(&self) -> Option<&Expr> {
        match &self.action {
            Action::Read(read) => read.target.as_ref(),
            Action::Set(target, _) => Some(target),
            Action::Loop(repeat) => repeat.index.as_ref(),
            _ => None,
        }
    }

    /// The expressions that the command itself evaluates, including the subscript of its target.
    pub fn inputs(&self) -> impl Iterator<Item = &Expr> {
        let own = match &self.action {
            Action::Read(read) => &read.arguments[..],
            Action::Literal(expr) | Action::Assert(expr) | Action::Set(_, expr) | Action::If(expr, _) => {
                std::slice::from_ref(expr)
            }
            Action::Loop(repeat) => std::slice::from_ref(&repeat.limit),
            _ => &[],
        };
        own.iter().chain(self.target().into_iter().flat_map(|target| &target.operands))
    }

    /// The variables that it, or anything within it, may change.
    pub fn changes(&self) -> Vec<Name> {
        let mut names = Vec::new();
        for instruction in visit(std::slice::from_ref(self)) {
            names.extend(instruction.target().and_then(Expr::name));
            if let Action::Unset(unset) = &instruction.action {
                names.extend(unset);
            }
        }
        names
    }
}

/// Every command of `block`, at any depth, in order.
pub fn visit(block: &[Instruction]) -> impl Iterator<Item = &Instruction> {
    let mut waiting = Vec::from_iter(block.iter().rev());
    std::iter::from_fn(move || waiting.pop().inspect(|next| waiting.extend(next.blocks().into_iter().flatten().rev())))
}

#[derive(Debug, Clone, Default)]
pub struct Syntax {
    /// What messages call the script.
    pub title: String,
    pub source: Arc<[u8]>,
    pub names: Vec<String>,
    /// It ends with the `EOF` that every script implies.
    pub commands: Vec<Instruction>,
    pub read_count: usize,
    pub loop_count: usize,
}

impl Syntax {
    /// The script's text at `at`, on one short line.
    pub fn quote(&self, at: SourceSpan) -> String {
        let text = String::from_utf8_lossy(&self.source[at.start as usize..at.end as usize]);
        shortened(&printable(Vec::from_iter(text.lines().map(str::trim)).join(" ")), 100)
    }

    pub fn line(&self, at: SourceSpan) -> u64 {
        at.position(&self.source).line
    }

    /// Finds the positions of commands. Unlike [`SourceSpan::position`], it takes linear time for all of them together.
    pub fn positions(&self) -> impl Fn(SourceSpan) -> Position {
        const STRIDE: usize = 256;
        let mut before = vec![Extent::default()];
        self.source.chunks(STRIDE).for_each(|piece| before.push(before[before.len() - 1].then(Extent::of(piece))));
        move |at| {
            let (start, piece) = (at.start as usize, at.start as usize / STRIDE);
            before[piece].then(Extent::of(&self.source[piece * STRIDE..start])).end()
        }
    }

    /// `a.ctd:3:7: cause`
    pub fn describe(&self, error: &ScriptError) -> String {
        format!("{}:{}: {}", self.title, error.at.position(&self.source), error.cause)
    }

    /// Every loop, in the order of their ids.
    pub fn loops(&self) -> Vec<&Loop> {
        let mut loops = Vec::from_iter(visit(&self.commands).filter_map(|command| match &command.action {
            Action::Loop(repeat) => Some(&**repeat),
            _ => None,
        }));
        loops.sort_by_key(|repeat| repeat.id);
        loops
    }

    /// A line for each loop that reads, with how many of its rounds went each of its `ways`, or else why it has only the
    /// slow one. Where a loop ran `in_columns`, the loops within it were part of those columns.
    pub fn describe_loops(
        &self,
        in_columns: impl Fn(usize) -> bool,
        ways: impl Fn(usize) -> Result<Vec<(u64, String)>, &'static str>,
    ) -> Vec<String> {
        let positions = self.positions();
        let mut lines = Vec::new();
        let mut waiting = Vec::from_iter(self.commands.iter().rev().map(|command| (command, None)));
        while let Some((command, mut around)) = waiting.pop() {
            if let Action::Loop(repeat) = &command.action
                && visit(&repeat.body).any(Instruction::reads)
            {
                let line = positions(command.at).line;
                let own = match ways(repeat.id) {
                    Ok(ways) => {
                        let ways = ways.iter().filter(|(count, _)| *count > 0);
                        let ways = Vec::from_iter(ways.map(|(count, way)| format!("{count} {way}")));
                        (!ways.is_empty()).then(|| format!("rounds: {}", ways.join("; ")))
                    }
                    Err(reason) => Some(format!("a value at a time, since it {reason}")),
                };
                let way = match (around, own) {
                    (None, own) => own.unwrap_or_else(|| "no rounds".to_owned()),
                    (Some(outer), None) => format!("with the loop at line {outer}"),
                    (Some(outer), Some(own)) => format!("with the loop at line {outer}; apart from it, {own}"),
                };
                lines.push(format!("{}:{line}: {}: {way}", self.title, self.quote(command.at)));
                around = around.or(in_columns(repeat.id).then_some(line));
            }
            waiting.extend(command.blocks().into_iter().flatten().rev().map(|inner| (inner, around)));
        }
        lines
    }

    /// For each variable, whether anything reads it.
    pub fn read_names(&self) -> Vec<bool> {
        let mut is_read = vec![false; self.names.len()];
        visit(&self.commands).flat_map(Instruction::inputs).flat_map(Expr::names).for_each(|name| is_read[name] = true);
        is_read
    }
}

impl Loop {
    /// Whether a loop within it reads. One that only computes, as the search of a union-find does, is no list.
    pub fn has_lists(&self) -> bool {
        let is_list = |command: &Instruction| matches!(&command.action, Action::Loop(inner) if visit(&inner.body).any(Instruction::reads));
        visit(&self.body).any(is_list)
    }

    /// Whether it is `WHILE(!ISEOF)`.
    pub fn runs_to_the_end(&self) -> bool {
        self.limit.form == Form::Not && self.limit.operands[0].form == Form::IsEof
    }
}

//! The state of a script that is part of the way through a test.

use std::borrow::Cow;
use std::sync::Arc;

use super::code::Program;
use super::extremes::Extremes;
use super::skim::Share;
use super::stencil::Stencils;
use crate::engine::scan::Integers;
use crate::script::language::{Array, Cells, Datum, Meter, Regex, RegexCache, small_integer};

/// Why the machine has stopped.
#[derive(Debug)]
pub enum Halt {
    /// The machine needs the text that follows, or needs scanned text as bytes.
    NeedsText,
    Boundary,
    Done,
    /// The text breaks this rule.
    Rejected(String),
    /// The script cannot go on.
    ScriptFailed(Cow<'static, str>),
}

impl From<Cow<'static, str>> for Halt {
    fn from(cause: Cow<'static, str>) -> Self {
        Self::ScriptFailed(cause)
    }
}

/// A piece of text, as bytes or as it was scanned.
///
/// A place in scanned text counts numbers and blanks alike: number `k` is at `2k`, and its blank at `2k + 1`.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub text: &'a [u8],
    pub is_end: bool,
    pub values: &'a [i64],
    pub integers: &'a Integers,
}

impl View<'_> {
    /// The blank after number `index`.
    #[inline(always)]
    fn blank(&self, index: usize) -> u8 {
        if self.integers.ends_line.get(index) { b'\n' } else { b' ' }
    }

    #[inline(always)]
    pub fn next_byte<const SCANNED: bool>(&self, at: usize) -> Option<u8> {
        if !SCANNED {
            return self.text.get(at).copied();
        }
        Some(match *self.values.get(at / 2)? {
            _ if at % 2 == 1 => self.blank(at / 2),
            ..0 => b'-',
            value => b'0' + (value / 10i64.pow(value.max(1).ilog10())) as u8,
        })
    }

    #[inline(always)]
    pub fn has_blank<const SCANNED: bool>(&self, at: usize, byte: u8) -> bool {
        match SCANNED {
            true => at % 2 == 1 && self.blank(at / 2) == byte,
            false => self.text.get(at) == Some(&byte),
        }
    }

    /// The integer at `at`, and the place after it.
    #[inline(always)]
    pub fn integer<const SCANNED: bool>(&self, at: usize) -> Option<(i64, usize)> {
        match SCANNED {
            true => self.values.get(at / 2).filter(|_| at.is_multiple_of(2)).map(|&value| (value, at + 1)),
            false => small_integer(self.text.get(at..)?).map(|(value, len)| (value, at + len)),
        }
    }
}

/// An expression that was in a variable, and what it compiles to.
type Compiled = (Datum, Arc<Regex>);

/// A script, part of the way through a test.
pub struct Interpreter<'p> {
    pub program: &'p Program,
    /// The next operation.
    pub address: usize,
    pub registers: Cells,
    pub arrays: Vec<Array>,
    /// For each read.
    pub extremes: Vec<Extremes>,
    pub regexes: Vec<(Option<Compiled>, RegexCache)>,
    pub meter: Meter,
    /// Grows with each piece by more than any piece's length, so that with a place it shows progress.
    pub progress: u64,
    /// Why the latest `UNIQUE` did not hold.
    pub repeat: Option<String>,
    /// The rounds that were passed over, for other threads to check.
    pub shares: Vec<Share>,
    /// No share is made, and no rows are taken, before these places.
    pub shares_from: usize,
    pub rows_from: usize,
    pub stencils: Stencils,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            address: 0,
            registers: program.registers.clone(),
            arrays: vec![Array::default(); program.syntax.names.len()],
            extremes: vec![Extremes::NONE; program.sites.len()],
            regexes: vec![(None, None); program.sites.len()],
            meter: Meter::default(),
            progress: 0,
            repeat: None,
            shares: Vec::new(),
            shares_from: 0,
            rows_from: 0,
            stencils: Stencils::default(),
        }
    }

    /// Runs from `at` in `text`, and leaves `at` where it stops. `is_end` says that no text follows.
    pub fn read(&mut self, text: &[u8], at: &mut usize, is_end: bool) -> Halt {
        self.run::<false>(View { text, is_end, values: &[], integers: &Integers::default() }, at)
    }

    /// The same from place `at` of the first `count` numbers of a text that was scanned.
    pub fn read_scanned(&mut self, integers: &Integers, count: usize, at: &mut usize) -> Halt {
        self.rows_from = 0;
        self.run::<true>(View { text: &[], is_end: false, values: &integers.values()[..count], integers }, at)
    }

    /// The value of a variable that has no subscript.
    pub fn variable(&self, name: usize) -> Option<Datum> {
        self.registers.get(name)
    }

    /// Counts `rounds` of the loop `id` as done. Returns false unless the machine is in that loop.
    pub fn pass_over(&mut self, id: usize, rounds: u64) -> bool {
        let repeat = &self.program.loops[id];
        let is_within = repeat.addresses.contains(&self.address);
        if is_within {
            self.registers.small[repeat.counter as usize] += rounds as i64;
        }
        is_within
    }
}

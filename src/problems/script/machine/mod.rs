//! Running a compiled script over a text that comes in pieces.
//!
//! A piece is read in one of two ways. If the scanner found it to be only integers, each with one
//! blank after it, the machine takes those ready-made, and [`rows`], [`skim`] and [`stencil`] take
//! many rounds of a loop at once. That way only ever says yes. At any doubt the machine goes on in the
//! bytes, and there [`reads`] alone decides what the fault is.

mod code;
mod compile;
mod extremes;
mod feed;
mod reads;
mod rows;
mod skim;
mod state;
mod stencil;
mod words;

use std::borrow::Cow;
use std::sync::Arc;

pub use code::Program;
pub use compile::compile;
pub use extremes::Extremes;
pub use feed::Feed;
pub use skim::Share;

use self::code::{Op, Query};
use self::stencil::Stencils;
use super::language::{Array, BOXED, Cells, Datum, Meter, Operator, Regex, RegexCache, small_integer};
use crate::engine::scan::Integers;

/// Why the machine has stopped.
#[derive(Debug)]
pub enum Halt {
    /// It needs the text that follows, or the bytes of one that was scanned.
    Starved,
    Boundary,
    Done,
    /// The text breaks this rule.
    Rejected(String),
    /// The script cannot go on.
    Mistaken(Cow<'static, str>),
}

impl From<Cow<'static, str>> for Halt {
    fn from(cause: Cow<'static, str>) -> Self {
        Self::Mistaken(cause)
    }
}

/// A piece of text, as bytes or as it was scanned.
///
/// A place in scanned text counts numbers and blanks alike: number `k` is at `2k`, and its blank at `2k + 1`.
#[derive(Clone, Copy)]
struct View<'a> {
    text: &'a [u8],
    is_end: bool,
    values: &'a [i64],
    integers: &'a Integers,
}

impl View<'_> {
    /// The blank after number `index`.
    #[inline(always)]
    fn blank(&self, index: usize) -> u8 {
        if self.integers.ends_line.get(index) { b'\n' } else { b' ' }
    }

    #[inline(always)]
    fn next_byte<const SCANNED: bool>(&self, at: usize) -> Option<u8> {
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
    fn has_blank<const SCANNED: bool>(&self, at: usize, byte: u8) -> bool {
        match SCANNED {
            true => at % 2 == 1 && self.blank(at / 2) == byte,
            false => self.text.get(at) == Some(&byte),
        }
    }

    /// The integer at `at`, and the place after it.
    #[inline(always)]
    fn integer<const SCANNED: bool>(&self, at: usize) -> Option<(i64, usize)> {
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
    program: &'p Program,
    /// The next operation.
    address: usize,
    registers: Cells,
    arrays: Vec<Array>,
    /// For each read.
    pub extremes: Vec<Extremes>,
    regexes: Vec<(Option<Compiled>, RegexCache)>,
    meter: Meter,
    /// Grows with each piece by more than any piece's length, so that with a place it shows progress.
    progress: u64,
    /// Why the latest `UNIQUE` did not hold.
    repeat: Option<String>,
    /// The rounds that were passed over, for other threads to check.
    shares: Vec<Share>,
    /// The places before which no share is made, and no rows are taken.
    shares_from: usize,
    rows_from: usize,
    stencils: Stencils,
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
    fn read_scanned(&mut self, integers: &Integers, count: usize, at: &mut usize) -> Halt {
        self.rows_from = 0;
        self.run::<true>(View { text: &[], is_end: false, values: &integers.values()[..count], integers }, at)
    }

    /// The value of a variable that has no subscript.
    pub fn variable(&self, name: usize) -> Option<Datum> {
        self.registers.get(name)
    }

    /// Counts `rounds` of the loop `id` as done. False unless it is in that loop.
    pub fn pass_over(&mut self, id: usize, rounds: u64) -> bool {
        let repeat = &self.program.loops[id];
        let is_within = repeat.addresses.contains(&self.address);
        if is_within {
            self.registers.small[repeat.counter as usize] += rounds as i64;
        }
        is_within
    }

    #[inline(never)]
    fn run<const SCANNED: bool>(&mut self, view: View<'_>, place: &mut usize) -> Halt {
        let (ops, mut address, mut at) = (&self.program.ops[..], self.address, *place);
        self.progress += 1 << 40;
        // Leaves the loop with the reason, and with `address` at the operation that could not be done.
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(halt) => break Halt::from(halt),
                }
            };
        }
        // Does the next operation too, if that is the blank `then` and the text has it.
        macro_rules! take_blank {
            ($then:expr) => {
                if $then != 0 && view.has_blank::<SCANNED>(at, $then) {
                    (address, at) = (address + 1, at + 1);
                }
            };
        }
        let halt = loop {
            match ops[address] {
                Op::Integer(read, then) => {
                    let quick = view.integer::<SCANNED>(at).filter(|&(value, _)| self.admit(read, [value; 2]));
                    if let Some((value, next)) = quick {
                        (self.registers.small[read.to as usize], at) = (value, next);
                    } else {
                        at = attempt!(self.read_number(read.site, self.bytes::<SCANNED>(view), at));
                    }
                    take_blank!(then);
                }
                Op::Blank(byte) if view.has_blank::<SCANNED>(at, byte) => at += 1,
                Op::Blank(byte) => break reads::miss(self.bytes::<SCANNED>(view), at, Some(&[byte])),
                Op::Eof if !SCANNED && view.is_end && at == view.text.len() => {}
                Op::Eof => break reads::miss(self.bytes::<SCANNED>(view), at, None),
                Op::Float { site, then } => {
                    at = match if SCANNED { None } else { self.read_decimal(site, &view.text[at..]) } {
                        Some(len) => at + len,
                        None => attempt!(self.read_number(site, self.bytes::<SCANNED>(view), at)),
                    };
                    take_blank!(then);
                }
                Op::Regex { site, then } => {
                    at = match if SCANNED { None } else { self.read_word(site, &view.text[at..]) } {
                        Some(len) => at + len,
                        None => attempt!(self.read_regex(site, self.bytes::<SCANNED>(view), at)),
                    };
                    take_blank!(then);
                }
                Op::Literal(text) => at = attempt!(self.read_literal(text, self.bytes::<SCANNED>(view), at)),
                Op::Copy { to, from } => match self.small(from) {
                    BOXED => attempt!(self.copy(to, from)),
                    value => self.registers.small[to as usize] = value,
                },
                Op::Arithmetic { operator, to, a, b } => match compute(self.small(a), operator, self.small(b)) {
                    Some(value) => self.registers.small[to as usize] = value,
                    None => attempt!(self.compute(to, a, operator, b, at)),
                },
                Op::Length { to, of } => self.registers.small[to as usize] = attempt!(self.string(of)).len() as i64,
                Op::Load { to, array, indices } => attempt!(self.load(to, array, indices)),
                Op::Store { from, array, indices } => attempt!(self.store(from, array, indices, at)),
                Op::Unset(name) => self.unset(name as usize),
                Op::Jump(to) => {
                    address = to as usize;
                    continue;
                }
                Op::JumpIf { relation, a, b, to } => {
                    let ordering = match (self.small(a), self.small(b)) {
                        (BOXED, _) | (_, BOXED) => attempt!(self.compare(a, b, at)),
                        (a, b) => a.cmp(&b),
                    };
                    if relation.holds(ordering) {
                        address = to as usize;
                        continue;
                    }
                }
                Op::Ask { query, jumps_if, to } => {
                    let next = view.next_byte::<SCANNED>(at);
                    if next.is_none()
                        && !view.is_end
                        && matches!(query, Query::IsEof | Query::Match(_) | Query::MatchFixed(_))
                    {
                        break Halt::Starved;
                    }
                    if attempt!(self.ask(query, next, at)) == jumps_if {
                        address = to as usize;
                        continue;
                    }
                }
                Op::Fail if SCANNED => break Halt::Starved,
                Op::Fail => break Halt::Rejected(self.failed_assertion(address)),
                Op::Enter { count, counter, index, first, exit } => {
                    let count = match count.map(|count| (count, self.small(count))) {
                        None => i64::MAX,
                        Some((_, count @ 0..=0xffff_ffff)) => count,
                        Some((count, _)) => attempt!(self.value(count).and_then(|count| count.count())).into(),
                    };
                    self.registers.small[counter as usize..][..2].copy_from_slice(&[0, count]);
                    self.registers.small[index as usize] = 0;
                    address = if count == 0 { exit } else { first } as usize;
                    continue;
                }
                Op::Repeat { counter, index, again } => {
                    let [done, count] = self.registers.small[counter as usize..].first_chunk_mut().expect("it has two");
                    *done += 1;
                    let (done, goes_on) = (*done, *done < *count);
                    self.registers.small[index as usize] = done;
                    if goes_on {
                        address = again as usize;
                        continue;
                    }
                }
                Op::Spend(steps) => attempt!(self.spend(steps.into(), at)),
                Op::Shortcut(shortcut) if !SCANNED => {
                    let shortcut = &self.program.shortcuts[shortcut as usize];
                    at = shortcut.words.map_or(at, |words| self.take_words(shortcut, words, view.text, at));
                }
                Op::Shortcut(shortcut) => {
                    let shortcut = &self.program.shortcuts[shortcut as usize];
                    let mut is_small = false;
                    if shortcut.cases.is_some() {
                        (at, is_small) = self.take_cases(shortcut, &view, address, at);
                    }
                    if at >= self.shares_from && !is_small {
                        at = self.share(shortcut, view.values, address, at);
                    }
                    if let Some(rows) = &shortcut.rows
                        && self.take_rows(shortcut, rows, &view, &mut at)
                    {
                        address = shortcut.exit as usize;
                        continue;
                    }
                }
                Op::Boundary => {
                    address += 1;
                    break Halt::Boundary;
                }
                Op::Done => break Halt::Done,
            }
            address += 1;
        };
        (self.address, *place) = (address, at);
        halt
    }

    /// The bytes and whether they end the text, unless it was scanned.
    #[inline(always)]
    fn bytes<'a, const SCANNED: bool>(&self, view: View<'a>) -> Option<(&'a [u8], bool)> {
        (!SCANNED).then_some((view.text, view.is_end))
    }
}

/// `None` unless both operands and the result are small integers.
#[inline(always)]
fn compute(a: i64, operator: Operator, b: i64) -> Option<i64> {
    let result = match operator {
        _ if a == BOXED || b == BOXED => None,
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => a.checked_div(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::Power => a.checked_pow(b.try_into().ok()?),
    };
    result.filter(|&result| result != BOXED)
}

//! The loop that runs one operation after another.

use super::interpreter::{Halt, Interpreter, View};
use super::ops::{Op, Query};
use super::reads;
use crate::script::language::{BOXED, Operator};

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

impl Interpreter<'_> {
    #[inline(never)]
    pub fn run<const SCANNED: bool>(&mut self, view: View<'_>, place: &mut usize) -> Halt {
        let ops = &self.program.ops[..];
        let mut address = self.address;
        let mut at = *place;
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
                        break Halt::NeedsText;
                    }
                    if attempt!(self.ask(query, next, at)) == jumps_if {
                        address = to as usize;
                        continue;
                    }
                }
                Op::Fail if SCANNED => break Halt::NeedsText,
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

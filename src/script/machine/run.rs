//! The loop that runs one operation after another.

use super::interpreter::{Halt, Interpreter};
use super::ops::{Op, Query};
use super::reads;
use crate::script::language::{BOXED, small_integer};

impl Interpreter<'_> {
    /// Runs from `place` in `text`, and leaves `place` where it stops. `is_end` says that no text follows.
    #[inline(never)]
    pub fn read(&mut self, text: &[u8], place: &mut usize, is_end: bool) -> Halt {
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
                if $then != 0 && text.get(at) == Some(&$then) {
                    (address, at) = (address + 1, at + 1);
                }
            };
        }
        let halt = loop {
            match ops[address] {
                Op::Integer(read, then) => {
                    let quick = small_integer(&text[at..]).filter(|&(value, _)| self.admit(read, value));
                    if let Some((value, len)) = quick {
                        (self.registers.small[read.to as usize], at) = (value, at + len);
                    } else {
                        at = attempt!(self.read_number(read.site, (text, is_end), at));
                    }
                    take_blank!(then);
                }
                Op::Blank(byte) if text.get(at) == Some(&byte) => at += 1,
                Op::Blank(byte) => break reads::miss((text, is_end), at, Some(&[byte])),
                Op::Eof if is_end && at == text.len() => {}
                Op::Eof => break reads::miss((text, is_end), at, None),
                Op::Float { site, then } => {
                    at = match self.read_decimal(site, &text[at..]) {
                        Some(len) => at + len,
                        None => attempt!(self.read_number(site, (text, is_end), at)),
                    };
                    take_blank!(then);
                }
                Op::Regex { site, then } => {
                    at = match self.read_word(site, &text[at..]) {
                        Some(len) => at + len,
                        None => attempt!(self.read_regex(site, (text, is_end), at)),
                    };
                    take_blank!(then);
                }
                Op::Literal(wanted) => at = attempt!(self.read_literal(wanted, (text, is_end), at)),
                Op::Copy { to, from } => match self.small(from) {
                    BOXED => attempt!(self.copy(to, from)),
                    value => self.registers.small[to as usize] = value,
                },
                Op::Arithmetic { operator, to, a, b } => match operator.on_small(self.small(a), self.small(b)) {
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
                    let next = text.get(at).copied();
                    if next.is_none()
                        && !is_end
                        && matches!(query, Query::IsEof | Query::Match(_) | Query::MatchFixed(_))
                    {
                        break Halt::NeedsText;
                    }
                    if attempt!(self.ask(query, next, at)) == jumps_if {
                        address = to as usize;
                        continue;
                    }
                }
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
                Op::Offer { loop_id, fewest } => {
                    let loop_id = loop_id as usize;
                    self.rounds_run[loop_id] += 1;
                    if at >= self.offers_from[loop_id] && self.rounds(loop_id).1 > fewest.into() {
                        address += 1;
                        break Halt::Offer(loop_id);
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
}

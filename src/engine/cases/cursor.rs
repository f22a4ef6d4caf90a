//! The position in an input, compared with the counts that `T` and each `N` announce.

use super::chunk_cases::{CasePart, ChunkCases};
use super::layout::Layout;
use crate::engine::error::{Cause, Error, Field};
use crate::engine::input::Chunk;
use crate::engine::lanes::Number;

/// A place between two numbers of an input.
#[derive(Debug, Clone, Copy)]
pub struct CaseCursor {
    layout: Layout,
    promised: Option<u64>,
    done: u64,
    /// The latest case's piles, and how many of them are still to come.
    piles: u64,
    left: u64,
    total_piles: u64,
}

impl CaseCursor {
    /// The place before `T`.
    pub fn new(layout: Layout) -> Self {
        Self { layout, promised: None, done: 0, piles: 0, left: 0, total_piles: 0 }
    }

    /// The cases that are complete.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// `T`, once it is read.
    pub fn promised(&self) -> Option<u64> {
        self.promised
    }

    /// The piles of all cases that have begun.
    pub fn total_piles(&self) -> u64 {
        self.total_piles
    }

    /// How many piles of the latest case were passed, and how many it has.
    pub fn within_case(&self) -> (u64, u64) {
        (self.piles - self.left, self.piles)
    }

    /// The case that the next number belongs to, counted from 1.
    pub fn case(&self) -> Option<u64> {
        (self.remaining() > 0).then_some(self.done + 1)
    }

    /// What the next number stands for. `None` after the last case.
    pub fn expects(&self) -> Option<Field> {
        match self.promised {
            None => Some(Field::CaseCount),
            Some(cases) if cases == self.done => None,
            _ if self.left == 0 && self.layout.fixed_len().is_none() => Some(Field::PileCount),
            _ => Some(Field::Pile),
        }
    }

    /// Moves past one number, which must be expected.
    pub fn take(&mut self, value: u64) -> Result<(), Cause> {
        match self.expects().expect("a number is expected") {
            Field::CaseCount => self.promised = Some(value),
            Field::PileCount => self.open(value)?,
            field if value == 0 => return Err(Cause::Zero { field }),
            _ => {
                if self.left == 0 {
                    self.open(self.layout.group() as u64)?;
                }
                self.pass_piles(0, 1);
            }
        }
        Ok(())
    }

    /// Moves past a chunk's `count` positive numbers, and records their division into `cases`. It stops after the last
    /// case, or before an illegal `N`. Only the headers are read from `numbers`.
    #[inline]
    pub fn take_chunk<N: Number>(&mut self, count: usize, numbers: &[N], cases: &mut ChunkCases) -> Result<(), Cause> {
        cases.head = (self.left > 0).then(|| self.pass_piles(0, count));
        cases.end = cases.head.as_ref().map_or(0, |head| head.places.end);
        if self.left > 0 {
            return Ok(());
        }

        let (whole, piles) = cases.find_whole(count, numbers, self.remaining());
        self.done += whole;
        self.total_piles += piles;

        if self.remaining() > 0 && cases.end < count {
            let (piles, header_len) =
                self.layout.fixed_len().map_or_else(|| (numbers[cases.end].wide(), 1), |piles| (piles as u64, 0));
            self.open(piles)?;
            cases.tail = Some(self.pass_piles(cases.end + header_len, count));
            cases.end = count;
        }
        Ok(())
    }

    /// Checks that the input may end after `chunk`, if it does.
    pub fn check_ending(&self, chunk: &mut Chunk<'_>) -> Result<(), Error> {
        if let Some(error) = chunk.interruption(self.promised.map(|cases| (cases, self.done))) {
            return Err(error);
        }
        let (found, expected) = self.within_case();
        let cause = match self.promised {
            _ if !chunk.is_last() => return Ok(()),
            None => Cause::Empty,
            Some(_) if found < expected => Cause::MissingPiles { expected, found },
            Some(expected) if self.done < expected => Cause::MissingCases { expected, found: self.done },
            Some(_) => return Ok(()),
        };
        Err(chunk.fault(chunk.text.len(), self.case(), cause).into())
    }

    fn remaining(&self) -> u64 {
        self.promised.unwrap_or(0) - self.done
    }

    fn open(&mut self, piles: u64) -> Result<(), Cause> {
        self.layout.check_len(piles)?;
        (self.piles, self.left) = (piles, piles);
        self.total_piles += piles;
        Ok(())
    }

    /// Moves past the numbers from `start` to `end`, as far as they belong to the open case.
    fn pass_piles(&mut self, start: usize, end: usize) -> CasePart {
        let len = self.left.min((end - start) as u64);
        let part = CasePart { places: start..start + len as usize, before: self.piles - self.left, piles: self.piles };
        self.left -= len;
        self.done += u64::from(self.left == 0);
        part
    }
}

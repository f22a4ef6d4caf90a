//! The state of a script that is part of the way through a test.

use std::borrow::Cow;
use std::sync::Arc;

use super::code::Program;
use super::extremes::Extremes;
use crate::host::Pool;
use crate::script::language::{Array, Cells, Datum, Meter, Name, Regex, RegexCache, Subscript};

/// Why the machine has stopped.
#[derive(Debug)]
pub enum Halt {
    /// The machine needs the text that follows.
    NeedsText,
    Boundary,
    /// A round of this loop is about to start, and many more follow.
    Offer(usize),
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
    /// For each loop: the place in this piece before which it offers no rounds, and how many it has started itself.
    pub offers_from: Vec<usize>,
    pub rounds_run: Vec<u64>,
    /// The threads that may help with a large `UNIQUE`.
    pub pool: Option<&'p Pool>,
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
            offers_from: vec![0; program.loops.len()],
            rounds_run: vec![0; program.loops.len()],
            pool: None,
        }
    }

    /// The value of a variable that has no subscript.
    pub fn variable(&self, name: usize) -> Option<Datum> {
        self.registers.get(name)
    }

    /// How many rounds of a loop are done, and how many are left with the current one.
    #[inline(always)]
    pub fn rounds(&self, loop_id: usize) -> (u64, u64) {
        let counter = self.program.loops[loop_id].counter;
        (self.small(counter) as u64, (self.small(counter + 1) - self.small(counter)) as u64)
    }

    /// Goes to the start of a round of a loop. Returns false, and does nothing, unless the machine is in that loop.
    pub fn go_to_round(&mut self, loop_id: usize, round: u64) -> bool {
        let repeat = &self.program.loops[loop_id];
        let is_within = repeat.addresses.contains(&self.address);
        if is_within {
            self.address = repeat.body;
            self.registers.small[repeat.counter as usize] = round as i64;
            self.registers.small[repeat.index as usize] = round as i64;
        }
        is_within
    }

    /// Changes an array, and keeps the meter's count of what is stored.
    pub fn change_array<T>(&mut self, name: Name, change: impl FnOnce(&mut Array) -> T) -> T {
        self.meter.stored -= self.arrays[name].weight();
        let result = change(&mut self.arrays[name]);
        self.meter.stored += self.arrays[name].weight();
        result
    }

    /// Sets a variable, or its element at `index`.
    pub fn assign(&mut self, name: Name, index: Option<i64>, value: Datum) {
        match index {
            Some(index) => drop(self.change_array(name, |array| array.set(&Subscript::One(index), &value))),
            None => self.registers.set(name, Some(value)),
        }
    }
}

//! Feeding the chunks of an input to the machine, and finding the line and column of a fault.

use super::code::Program;
use super::extremes::Extremes;
use super::interpreter::{Halt, Interpreter};
use super::ops::Op;
use super::skim::Share;
use super::stencil::Stencils;
use crate::engine::input::{Bookmark, Chunk};
use crate::engine::scan::Integers;
use crate::engine::{Cause, Error, Fault, Position};
use crate::script::language::SourceSpan;

/// A machine, and the text that it has not yet been able to take.
pub struct Feed<'p> {
    pub machine: Interpreter<'p>,
    /// The start of something that went on past its chunk, and where that is.
    unfinished: Option<(Vec<u8>, Bookmark)>,
    /// How long `unfinished` must grow before the next try, so that a huge match takes linear time.
    enough: usize,
}

/// The byte offset of a place in scanned text.
fn offset(text: &[u8], count: usize, at: usize) -> usize {
    let blank = |index: usize| memchr::memchr2_iter(b' ', b'\n', text).nth(index).unwrap_or(text.len());
    match at {
        0 => 0,
        _ if at == 2 * count => text.len(),
        _ => text.len().min(blank((at - 1) / 2) + 1 - at % 2),
    }
}

impl<'p> Feed<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { machine: Interpreter::new(program), unfinished: None, enough: 0 }
    }

    /// Takes a chunk that is all `integers`, as far as that is quick. Returns the byte that it got to.
    ///
    /// With `shares`, some of the checking is left to those.
    pub fn take_scanned(&mut self, text: &[u8], integers: &Integers, shares: Option<&mut Vec<Share>>) -> usize {
        if self.unfinished.is_some() {
            return 0;
        }
        let count = integers.values().len();
        let mut at = 0;
        self.machine.shares_from = if shares.is_some() { 0 } else { usize::MAX };
        // The result is ignored: whatever stops the machine here stops it again when it reads the bytes.
        self.machine.read_scanned(integers, count, &mut at);
        shares.into_iter().for_each(|shares| shares.append(&mut self.machine.shares));
        offset(text, count, at)
    }

    /// Runs the machine on a chunk from byte `start` on. `each` gets each stretch of text that was read, and whether a
    /// case ends after it. Returns false if `each` did, which stops the run.
    pub fn take(
        &mut self,
        chunk: &mut Chunk<'_>,
        start: usize,
        mut each: impl FnMut(&Interpreter<'p>, &[u8], bool) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let interruption = chunk.interruption(None);
        let mut unfinished = self.unfinished.take();
        if let Some((text, _)) = &mut unfinished {
            text.extend_from_slice(chunk.text);
            if text.len() < self.enough && !chunk.is_last() && !chunk.is_paused() {
                self.unfinished = unfinished;
                return Ok(true);
            }
        }
        let text = unfinished.as_ref().map_or(chunk.text, |(text, _)| text);
        let mut at = start;
        let bookmark =
            |at: usize| unfinished.as_ref().map_or_else(|| chunk.bookmark(at), |(_, mark)| mark.after(&text[..at]));
        let halt = loop {
            let from = at;
            let halt = self.machine.read(text, &mut at, chunk.is_last() && interruption.is_none());
            if !each(&self.machine, &text[from..at], matches!(halt, Halt::Boundary))? {
                return Ok(false);
            } else if !matches!(halt, Halt::Boundary) {
                break halt;
            }
        };
        self.machine.blame(halt, || chunk.position_of(bookmark(at)))?;
        self.enough = 2 * (text.len() - at);
        self.unfinished = (at < text.len()).then(|| (text[at..].to_vec(), bookmark(at)));
        interruption.map_or(Ok(true), Err)
    }
}

impl Share {
    /// Runs these rounds in full, and gives what they hold.
    pub fn check(self, program: &Program, chunk: &Chunk<'_>, integers: &Integers) -> Result<Vec<Extremes>, Error> {
        let address = self.address;
        let registers = self.registers;
        let shares_from = usize::MAX;
        let stencils = Stencils::none_for(address);
        let mut machine = Interpreter { address, registers, shares_from, stencils, ..Interpreter::new(program) };
        let count = self.places.end.div_ceil(2);
        let mut at = self.places.start;
        if !matches!(machine.read_scanned(integers, count, &mut at), Halt::NeedsText)
            || at < 2 * count
            || machine.has_failed()
        {
            let [mut at, end] = [at, 2 * count].map(|at| offset(chunk.text, integers.values().len(), at));
            let halt = machine.read(&chunk.text[..end], &mut at, false);
            machine.blame(halt, || chunk.position(at))?;
        }
        Ok(machine.extremes)
    }
}

impl Interpreter<'_> {
    fn has_failed(&self) -> bool {
        matches!(self.program.ops[self.address], Op::Fail)
    }

    /// The command that it has got to.
    pub fn command(&self) -> SourceSpan {
        self.program.commands[self.program.origins[self.address].0].at
    }

    /// `line 3 of a.ctd: INT(1, n, x[i]), with n = 5, i = 2`
    fn context(&self) -> String {
        let syntax = &self.program.syntax;
        let command = &self.program.commands[self.program.origins[self.address].0];
        let mut values = Vec::new();
        for &(written, register) in command.shown_variables.iter().take(8) {
            let value =
                self.registers.get(register as usize).map(|value| format!("{} = {value}", syntax.quote(written)));
            values.extend(value.filter(|value| !values.contains(value)));
        }
        let values = if values.is_empty() { String::new() } else { format!(", with {}", values.join(", ")) };
        match syntax.quote(command.at) {
            implied if implied.is_empty() => format!("{} ends at line {}", syntax.title, syntax.line(command.at)),
            written => format!("line {} of {}: {written}{values}", syntax.line(command.at), syntax.title),
        }
    }

    /// Turns `halt` into an error, if it is one. `position` gives the line and column that the machine has reached.
    pub fn blame(&self, halt: Halt, position: impl FnOnce() -> Position) -> Result<(), Error> {
        match halt {
            Halt::Rejected(rule) => {
                let cause = Cause::Illegal { rule: format!("{rule} ({})", self.context()) };
                Err(Fault { position: position(), case: None, cause }.into())
            }
            Halt::ScriptFailed(cause) => {
                let mistake = self.program.syntax.describe(&self.program.origins[self.address].1.error(cause));
                Err(Error::Script { mistake, position: position() })
            }
            Halt::NeedsText | Halt::Boundary | Halt::Done => Ok(()),
        }
    }
}

//! Feeding the chunks of an input to the machine, and finding the line and column of a fault.

use super::code::Program;
use super::interpreter::{Halt, Interpreter};
use crate::engine::input::{Bookmark, Chunk};
use crate::engine::{Cause, Error, Fault, Position, Rejection};
use crate::script::language::SourceSpan;

/// A machine, and the text that it has not yet been able to take.
pub struct Feed<'p> {
    pub machine: Interpreter<'p>,
    /// The start of something that went on past its chunk, and where that is.
    unfinished: Option<(Vec<u8>, Bookmark)>,
    /// How long `unfinished` must grow before the next try, so that a huge match takes linear time.
    enough: usize,
}

impl<'p> Feed<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { machine: Interpreter::new(program), unfinished: None, enough: 0 }
    }

    /// Runs the machine on a chunk. `each` gets each stretch of text that was read, and whether a case ends after it.
    /// `offer` may take rounds of a loop from a place in the chunk on, and returns the place after them.
    ///
    /// Returns false if `each` did, which stops the run.
    pub fn take(
        &mut self,
        chunk: &mut Chunk<'_>,
        mut offer: impl FnMut(&mut Interpreter<'p>, usize, usize) -> usize,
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
        let mut at = 0;
        // What is offered are places in the chunk, so nothing is offered in a copy.
        self.machine.offers_from.fill(if unfinished.is_some() { usize::MAX } else { 0 });
        let bookmark =
            |at: usize| unfinished.as_ref().map_or_else(|| chunk.bookmark(at), |(_, mark)| mark.after(&text[..at]));
        let halt = loop {
            let from = at;
            let halt = self.machine.read(text, &mut at, chunk.is_last() && interruption.is_none());
            if let Halt::Offer(loop_id) = halt {
                at = offer(&mut self.machine, loop_id, at);
            }
            if !each(&self.machine, &text[from..at], matches!(halt, Halt::Boundary))? {
                return Ok(false);
            } else if !matches!(halt, Halt::Boundary | Halt::Offer(_)) {
                break halt;
            }
        };
        self.machine.blame(halt, text, at, || chunk.position_of(bookmark(at)))?;
        self.enough = 2 * (text.len() - at);
        self.unfinished = (at < text.len()).then(|| (text[at..].to_vec(), bookmark(at)));
        interruption.map_or(Ok(true), Err)
    }
}

impl Interpreter<'_> {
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

    /// Turns `halt` into an error, if it is one. The machine has reached `at` in `text`, whose line and column
    /// `position` gives.
    pub fn blame(&self, halt: Halt, text: &[u8], at: usize, position: impl FnOnce() -> Position) -> Result<(), Error> {
        match halt {
            Halt::Rejected(rule) => {
                let cause = Cause::Illegal { rule: format!("{rule} ({})", self.context()) };
                let start = text[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
                let word = text[start..].split(u8::is_ascii_whitespace).next().unwrap_or_default().to_vec();
                let rejection = Some(Rejection { command: self.command().start as usize, word }.into());
                Err(Fault { position: position(), case: None, cause, rejection }.into())
            }
            Halt::ScriptFailed(cause) => {
                let mistake = self.program.syntax.describe(&self.program.origins[self.address].1.error(cause));
                Err(Error::Script { mistake, position: position() })
            }
            Halt::NeedsText | Halt::Boundary | Halt::Offer(_) | Halt::Done => Ok(()),
        }
    }
}

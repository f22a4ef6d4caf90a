//! The destination for the results of a sequence of inputs.

use std::io::{self, Write};
use std::ops::ControlFlow;

use crate::engine::error::Error;
use crate::engine::input::{Input, Inputs};
#[cfg(feature = "cli")]
use crate::host::Sink;
use crate::host::{Region, lock};

/// Text is buffered until there is this much.
const BUFFERED: usize = 32 << 10;

/// Takes each input's answers and then its outcome, in the order of the inputs.
pub trait Destination<T>: Send {
    /// The writer for the current input.
    fn writer(&mut self) -> io::Result<&mut dyn Write>;

    /// Sets the writer's next `len` bytes aside, if several threads can fill it at once.
    fn reserve(&mut self, _len: usize) -> io::Result<Option<Region>> {
        Ok(None)
    }

    /// Ends the current input, and returns whether to go on to the next.
    fn end(&mut self, outcome: Result<T, Error>) -> ControlFlow<()>;
}

/// Gathers small pieces of text for a [`Destination`].
pub struct Buffered<'a, T> {
    destination: &'a mut dyn Destination<T>,
    pending: Vec<u8>,
}

impl<'a, T> Buffered<'a, T> {
    pub fn new(destination: &'a mut dyn Destination<T>) -> Self {
        Self { destination, pending: Vec::new() }
    }

    /// Writes `text`, or returns the region that it must be put in.
    pub fn write(&mut self, text: &[u8]) -> io::Result<Option<Region>> {
        let writer = self.destination.writer()?;
        // Two such pieces would not fit the buffer together, so copying one would save no write.
        let is_large = text.len() > BUFFERED / 2;
        if is_large || self.pending.len() + text.len() > BUFFERED {
            writer.write_all(&std::mem::take(&mut self.pending))?;
        }
        if is_large {
            return match self.destination.reserve(text.len())? {
                None => self.destination.writer()?.write_all(text).map(|()| None),
                region => Ok(region),
            };
        }
        self.pending.extend_from_slice(text);
        Ok(None)
    }

    /// Ends the current input. The answers before a fault are written, but no failed write is tried again.
    pub fn end(&mut self, outcome: Result<T, Error>) -> ControlFlow<()> {
        let pending = std::mem::take(&mut self.pending);
        let flushed = match outcome {
            Err(Error::Write(_)) => Ok(()),
            _ => self.destination.writer().and_then(|writer| writer.write_all(&pending).and_then(|()| writer.flush())),
        };
        self.destination.end(flushed.map_err(Error::Write).and(outcome))
    }
}

struct OneWriter<W, T> {
    writer: W,
    reserve: fn(&mut W, usize) -> io::Result<Option<Region>>,
    outcome: Option<Result<T, Error>>,
}

impl<W: Write + Send, T: Send> Destination<T> for OneWriter<W, T> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        Ok(&mut self.writer)
    }

    fn reserve(&mut self, len: usize) -> io::Result<Option<Region>> {
        (self.reserve)(&mut self.writer, len)
    }

    fn end(&mut self, outcome: Result<T, Error>) -> ControlFlow<()> {
        self.outcome = Some(outcome);
        ControlFlow::Continue(())
    }
}

impl<W: Write + Send, T: Send> OneWriter<W, T> {
    fn take<'a>(
        mut self,
        input: Input<'a>,
        run: impl FnOnce(Inputs<'_, 'a>, &mut dyn Destination<T>),
    ) -> Result<T, Error> {
        let input = std::sync::Mutex::new(Some(input));
        run(Inputs { count: 1, open: &|_| Ok(lock(&input).take().expect("it is opened once")) }, &mut self);
        self.outcome.expect("every input is ended")
    }
}

/// Calls `run`, which is written for many inputs, on a single one.
pub fn with_one_input<'a, T: Send>(
    input: Input<'a>,
    writer: &mut (dyn Write + Send),
    run: impl FnOnce(Inputs<'_, 'a>, &mut dyn Destination<T>),
) -> Result<T, Error> {
    OneWriter { writer, reserve: |_, _| Ok(None), outcome: None }.take(input, run)
}

/// The same for a sink, which several threads may fill at once.
#[cfg(feature = "cli")]
pub fn with_one_sink<'a, T: Send>(
    input: Input<'a>,
    sink: &mut Sink,
    run: impl FnOnce(Inputs<'_, 'a>, &mut dyn Destination<T>),
) -> Result<T, Error> {
    OneWriter { writer: sink, reserve: |sink, len| sink.reserve(len), outcome: None }.take(input, run)
}

//! Taking cases out of an input: some of them as one test, or all of them as many.

mod parts;
mod split;

use std::io::{BufWriter, Write};
use std::path::Path;

pub use self::parts::PartLimits;
pub use self::split::{SplitSummary, Splitting};
use crate::engine::{CaseRange, Engine, Error, counted};
use crate::host::{Monitor, Monitored, Outcome, Sink, WriteWith, allow_closed_pipe};
use crate::judge::{InputFile, Io, Problem, files_of, refuse_clashes};

/// This much output to a pipe or terminal is buffered, since it could not be taken back after a fault.
const HELD_BACK: usize = 16 << 20;

#[derive(Debug)]
pub struct Cut<'a> {
    pub problem: &'a Problem,
    pub input: InputFile,
    pub wanted: CaseRange,
    /// With none, it is standard output.
    pub output: Option<&'a Path>,
    pub io: Io,
}

impl Cut<'_> {
    pub fn run(&self, engine: &mut Engine, monitor: &dyn Monitor) -> Outcome {
        let cutter = self.problem.cutter()?;
        let outputs = [("the cases".to_owned(), self.output.map(Path::to_owned))];
        refuse_clashes(files_of(self.problem, []).iter().chain([&self.input]), &outputs)?;
        let input = self.input.open(self.io)?;
        monitor.follow(input.progress());
        let sink = Sink::open(self.output, engine.pool())?;
        let held = if sink.is_staged() { 0 } else { HELD_BACK };
        let mut writer = BufWriter::with_capacity(held, Monitored { sink, monitor });
        // The engine flushes even after a fault. This writer ignores that, and so keeps what is held back.
        let total = cutter.cut(engine, input, self.wanted, &mut WriteWith(|text: &[u8]| writer.write_all(text)));
        let total = total.and_then(|total| writer.flush().map(|()| total).map_err(Error::Write));

        let sink = writer.into_parts().0.sink;
        let total = total.map_err(|error| self.input.failure(error, &sink.name));
        let is_whole = total.and_then(|total| refuse_absent(&self.input, self.wanted, total));
        allow_closed_pipe(is_whole.and_then(|()| sink.commit()))
    }
}

/// Fails if some of the `wanted` cases are not among the `total` that `input` has.
pub fn refuse_absent(input: &InputFile, wanted: CaseRange, total: u64) -> Outcome {
    let name = input.name();
    let last = wanted.last.unwrap_or(wanted.first);
    let absent = || unable!("{name}: there is no case {last}: it has {}", counted(total, "case"));
    wanted.len_within(total).map(drop).ok_or_else(absent)
}

//! The job of solving: from a chunk's cases to their answers.

mod open_case;

use std::io::Write;
use std::sync::Arc;
use std::task::Poll;

use self::open_case::{GiantCase, GiantShare, OpenCase, solve_pieces};
use super::cases::{CasePart, CaseReader, ScannedChunk, SpareNumbers, WholeCases};
use super::error::Error;
use super::input::{Decoding, Input, Inputs, Kept};
use super::math::Factorials;
use super::output::{Destination, with_one_input};
use super::pipeline::{Job, JobContext, Turn};
use super::problem::{Batch, GiantMaker, GiantSetup, Problem, Workspace, scanned_for};
use super::scan::with_width;
use super::schedule::Joined;
use super::{Engine, Stats};
use crate::host::threads::timed_serial;

/// The memory that a run of small cases needs on two threads.
const WORKING_MEMORY: u64 = 128 << 20;
/// The memory that a giant case needs for each thread, however few piles it has.
const GIANT_BYTES_A_THREAD: u64 = 3 << 20;

pub struct Solving<'a, P> {
    problem: &'a P,
    engine: &'a Engine,
    spare: SpareNumbers,
    giants: Option<GiantMaker>,
}

pub struct SolveState {
    reader: CaseReader,
    open: Option<OpenCase>,
}

pub struct SolveBuffers {
    scanned: ScannedChunk,
    /// The chunk's piles that belong to giant cases: its head, its tail, or both.
    giant_shares: Vec<GiantShare>,
    /// The case that the chunk's head completes.
    closed: Option<OpenCase>,
}

impl<P: Problem> Job for Solving<'_, P> {
    type Buffers = SolveBuffers;
    type Scratch = P::Scratch;
    type State = SolveState;
    type Outcome = Stats;

    fn buffers(&self) -> SolveBuffers {
        const {
            assert!(P::LAYOUT.group() > 0, "a case needs at least one pile");
            assert!(!P::PARITIES_ONLY || P::LAYOUT.fixed_len().is_some(), "a header needs its value");
        }
        let scanned = ScannedChunk::new(self.engine.kernel, P::LAYOUT, scanned_for::<P>(), &self.spare);
        SolveBuffers { scanned, giant_shares: Vec::new(), closed: None }
    }

    fn start(&self) -> SolveState {
        SolveState { reader: CaseReader::new(P::LAYOUT), open: None }
    }

    fn keeps(&self) -> Kept {
        if P::PARITIES_ONLY { Kept::Bits } else { Kept::Numbers }
    }

    fn scan(&self, buffers: &mut SolveBuffers, text: &[u8]) {
        buffers.scanned.scan(text);
    }

    fn join(&self, buffers: &mut SolveBuffers, state: &mut SolveState, turn: &mut Turn<'_>) -> Result<(), Error> {
        let read = state.reader.join(&mut turn.chunk, &mut buffers.scanned);
        let cases = &buffers.scanned.cases;
        for part in [cases.head.clone(), cases.tail.clone()].into_iter().flatten() {
            self.add_part(buffers, state, &mut turn.joined, part);
        }
        read
    }

    fn finish(&self, buffers: &mut SolveBuffers, context: JobContext<'_, P::Scratch>) -> Poll<Result<(), Error>> {
        for share in buffers.giant_shares.drain(..) {
            share.hand_over(context.worker, buffers.scanned.numbers());
        }
        if !self.is_ready(buffers) {
            return Poll::Pending;
        }
        Poll::Ready(self.answer(&buffers.scanned, buffers.closed.take(), context))
    }

    /// A giant is answered once the earlier chunks have handed over their piles too.
    fn is_ready(&self, buffers: &SolveBuffers) -> bool {
        buffers.closed.as_ref().and_then(|case| case.giant.as_deref()).is_none_or(GiantCase::is_complete)
    }

    fn outcome(&self, state: SolveState, stats: Stats) -> Stats {
        Stats { cases: state.reader.cursor.done(), ..stats }
    }
}

impl<'a, P: Problem> Solving<'a, P> {
    pub fn new(problem: &'a P, engine: &'a Engine) -> Self {
        Self { problem, engine, spare: SpareNumbers::default(), giants: problem.giants() }
    }

    /// Adds a chunk's head or tail to the case that spans chunks.
    fn add_part(&self, buffers: &mut SolveBuffers, state: &mut SolveState, joined: &mut Joined, part: CasePart) {
        let setup = GiantSetup { piles: part.piles, threads: self.engine.threads(), kernel: self.engine.kernel };
        let giant_bytes = (part.piles >= self.engine.tuning.giant && !P::PARITIES_ONLY)
            .then(|| P::GIANT_BYTES_A_PILE * part.piles + GIANT_BYTES_A_THREAD * setup.threads as u64);
        let open = state.open.get_or_insert_with(|| {
            joined.begins_giant = giant_bytes;
            OpenCase {
                pieces: Vec::new(),
                giant: giant_bytes.map(|_| Arc::new(GiantCase::new(self.giants.as_ref(), setup))),
            }
        });
        buffers.giant_shares.extend(open.add(&buffers.scanned, &part));
        if part.is_last() {
            (buffers.closed, joined.ends_giant) = (state.open.take(), giant_bytes);
        }
    }

    fn answer(
        &self,
        scanned: &ScannedChunk,
        closed: Option<OpenCase>,
        JobContext { answers, scratch, serial, .. }: JobContext<'_, P::Scratch>,
    ) -> Result<(), Error> {
        let Engine { kernel, pool, factorials, .. } = self.engine;
        let numbers = scanned.numbers();
        let largest = kernel.enable(
            #[inline(always)]
            || {
                if P::NEEDS_FACTORIALS {
                    with_width!(numbers, |N| scanned.cases.largest(numbers.values::<N>()))
                } else {
                    0
                }
            },
        );
        let OpenCase { pieces, giant } = closed.unwrap_or_default();
        if let Some(giant) = &giant {
            giant.check_memory().map_err(|_| Self::out_of_memory(giant.piles()))?;
            timed_serial(serial, || giant.condense(pool));
        }
        let table = timed_serial(serial, || factorials.covering(largest as usize, *kernel, pool));
        let factorials = &table.map_err(|_| Self::out_of_memory(largest))?;
        let work = &mut Workspace { answers, scratch, factorials, kernel: *kernel };

        if let Some(giant) = giant {
            timed_serial(serial, || giant.answer(self.problem, pool, work));
        } else if !pieces.is_empty() {
            solve_pieces(self.problem, &pieces, work);
        }
        match (scanned.cases.whole(), scanned.parities()) {
            (WholeCases::Fixed { places, .. }, Some(odd)) => self.problem.solve_parities(odd, places, work),
            (WholeCases::Fixed { places, .. }, None) => {
                // Using the constant tells the compiler the length of each case.
                numbers[places].chunks_exact(P::LAYOUT.group()).for_each(|piles| self.problem.solve(piles, work));
            }
            (WholeCases::Counted(lists), _) => {
                for headers in lists {
                    match numbers.is_narrow() {
                        true => self.problem.solve_narrow_batch(Batch { numbers: numbers.padded(), headers }, work),
                        false => self.problem.solve_batch(Batch { numbers: numbers.padded(), headers }, work),
                    }
                }
            }
        }
        Ok(())
    }

    fn out_of_memory(piles: u64) -> Error {
        let table = if P::NEEDS_FACTORIALS { Factorials::BYTES_AN_ENTRY as u64 } else { 0 };
        Error::OutOfMemory { piles, bytes: (P::GIANT_BYTES_A_PILE + table) * piles + WORKING_MEMORY }
    }
}

impl Engine {
    /// Writes the answers to `input`, in order. The writer needs no buffering of its own.
    ///
    /// After [`Error::Malformed`], exactly the answers to the cases before the fault were written.
    pub fn solve<P: Problem>(
        &mut self,
        problem: &P,
        input: Input<'_>,
        mut writer: impl Write + Send,
    ) -> Result<Stats, Error> {
        with_one_input(input, &mut writer, |inputs, destination| self.solve_all(problem, inputs, destination))
    }

    /// Solves `inputs`, several at a time.
    pub(crate) fn solve_all<P: Problem>(
        &mut self,
        problem: &P,
        inputs: Inputs<'_, '_>,
        destination: &mut dyn Destination<Stats>,
    ) {
        self.run(&Solving::new(problem, self), inputs, Decoding::ALL, destination);
    }
}

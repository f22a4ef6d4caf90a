//! The job of solving: from a chunk's cases to their answers.

mod giant;
mod open_case;

use std::sync::Arc;
use std::time::Instant;

pub use giant::{Giant, GiantSetup};

use self::giant::GiantCase;
use self::open_case::{GiantShare, OpenCase, Piece};
use super::cases::{CasePart, CaseReader, ScannedChunk, WholeCases};
use super::math::Factorials;
use super::schedule::{Job, JobContext, wait_until};
use super::{Batch, Engine, Problem, Workspace};
use crate::Error;

/// What a run of small cases may take on two threads.
const WORKING_MEMORY: u64 = 128 << 20;

pub(super) struct Solving<'a, P> {
    pub problem: &'a P,
    pub engine: &'a Engine,
}

pub(super) struct SolveState {
    pub reader: CaseReader,
    open: Option<OpenCase>,
}

pub(super) struct SolveBuffers<S> {
    scanned: ScannedChunk,
    scratch: S,
    /// The case that the chunk's head completes, unless it is a giant.
    closed: Vec<Piece>,
    giant_share: Option<GiantShare>,
}

impl<P: Problem> Job for Solving<'_, P> {
    type Buffers = SolveBuffers<P::Scratch>;
    type State = SolveState;

    fn buffers(&self) -> Self::Buffers {
        const {
            assert!(P::LAYOUT.group() > 0, "a case needs at least one pile");
            assert!(!P::PARITIES_ONLY || P::LAYOUT.fixed_len().is_some(), "a header needs its value");
        }
        let scanned = ScannedChunk::new(self.engine.kernel, P::LAYOUT, P::PARITIES_ONLY);
        SolveBuffers { scanned, scratch: Default::default(), closed: Vec::new(), giant_share: None }
    }

    fn start(&self) -> SolveState {
        SolveState { reader: CaseReader::new(P::LAYOUT), open: None }
    }

    fn keeps_values(&self) -> bool {
        !P::PARITIES_ONLY
    }

    fn scan(&self, buffers: &mut Self::Buffers, text: &[u8]) {
        buffers.scanned.scan(text);
    }

    fn join(
        &self,
        buffers: &mut Self::Buffers,
        mut context: JobContext<'_, '_>,
        state: &mut SolveState,
    ) -> Result<(), Error> {
        let read = state.reader.join(context.chunk, &mut buffers.scanned);
        let cases = &buffers.scanned.cases;
        for part in [cases.head.clone(), cases.tail.clone()].into_iter().flatten() {
            // After a giant that has no answer, the chunk's other cases must have none either.
            self.add_part(buffers, &mut context, state, part).inspect_err(|_| buffers.scanned.cases.prepare(&[]))?;
        }
        read
    }

    fn finish(&self, buffers: &mut Self::Buffers, context: JobContext<'_, '_>) -> Result<(), Error> {
        let SolveBuffers { scanned, scratch, .. } = buffers;
        let (kernel, numbers) = (self.engine.kernel, scanned.numbers());
        // First, because the worker at the case's end waits for it.
        if let Some(share) = buffers.giant_share.take() {
            share.hand_over(context.thread, numbers);
        }
        let closed = std::mem::take(&mut buffers.closed);
        let largest = kernel.enable(
            #[inline(always)]
            || if P::NEEDS_FACTORIALS { scanned.cases.largest(numbers) } else { 0 },
        );
        let factorials =
            &self.engine.factorials.covering(largest as usize).map_err(|_| Self::out_of_memory(largest))?;
        let work = &mut Workspace { answers: context.answers, scratch, factorials, kernel };

        if !closed.is_empty() {
            self.problem.solve_pieces(&closed.iter().map(Piece::piles).collect::<Vec<_>>(), work);
        }
        match (scanned.cases.whole(), scanned.parities()) {
            (WholeCases::Fixed { places, .. }, Some(odd)) => self.problem.solve_parities(odd, places, work),
            (WholeCases::Fixed { places, .. }, None) => {
                // The constant, so that the compiler knows the length of each case.
                numbers[places].chunks_exact(P::LAYOUT.group()).for_each(|piles| self.problem.solve(piles, work));
            }
            (WholeCases::Counted(lists), _) => {
                for headers in lists {
                    self.problem.solve_batch(Batch { numbers: numbers.padded(), headers }, work);
                }
            }
        }
        Ok(())
    }
}

impl<P: Problem> Solving<'_, P> {
    /// Adds a chunk's head or tail to the case that spans chunks.
    fn add_part(
        &self,
        buffers: &mut SolveBuffers<P::Scratch>,
        context: &mut JobContext<'_, '_>,
        state: &mut SolveState,
        part: CasePart,
    ) -> Result<(), Error> {
        let open = state.open.get_or_insert_with(|| self.open_case(part.piles));
        buffers.giant_share = open.add(&buffers.scanned, &part);
        let Some(complete) = state.open.take_if(|_| part.is_last()) else { return Ok(()) };
        buffers.closed = complete.pieces;
        // A giant is answered within the turn, so that only one is in memory. The workers that
        // wait for their turn help.
        if let Some(share) = buffers.giant_share.take() {
            let start = Instant::now();
            share.hand_over(context.thread, buffers.scanned.numbers());
            wait_until(|| share.case.is_complete() || (context.abandoned)());
            if share.case.is_complete() {
                let answered =
                    share.case.answer(self.problem, &self.engine.factorials, &mut buffers.scratch, context.answers);
                answered.map_err(|_| Self::out_of_memory(part.piles))?;
            }
            *context.shared_time += start.elapsed();
        }
        Ok(())
    }

    fn open_case(&self, piles: u64) -> OpenCase {
        let setup = GiantSetup { piles, threads: self.engine.threads(), kernel: self.engine.kernel };
        let is_giant = piles >= self.engine.tuning.giant && !P::PARITIES_ONLY;
        OpenCase { pieces: Vec::new(), giant: is_giant.then(|| Arc::new(GiantCase::new(self.problem, setup))) }
    }

    fn out_of_memory(piles: u64) -> Error {
        let table = if P::NEEDS_FACTORIALS { Factorials::BYTES_AN_ENTRY as u64 } else { 0 };
        Error::OutOfMemory { piles, bytes: (P::GIANT_BYTES_A_PILE + table) * piles + WORKING_MEMORY }
    }
}

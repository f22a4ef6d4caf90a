//! Counting the winning orders, on the engine.

use std::sync::Arc;

use super::formula::Formula;
use super::general::count;
use super::giant::GiantCount;
use super::small::SmallAnswers;
use crate::engine::lanes::{Number, with_number_lanes};
use crate::engine::math::SharedFactorials;
use crate::engine::tally::{Partitioner, SpareTables, Tally};
use crate::engine::{Batch, Factorials, Giant, GiantMaker, GiantSetup, Kernel, Layout, Problem, Tuning, Workspace};
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

/// A thread's tables.
#[derive(Debug, Default)]
pub struct Scratch {
    tally: Tally,
    small: SmallAnswers,
}

impl Problem for Ankgame {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = true;
    const GIANT_BYTES_A_PILE: u64 = Partitioner::BYTES_A_PILE;
    const TAKES_NARROW: bool = true;
    type Scratch = Scratch;

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Scratch>) {
        self.solve_pieces(&[piles], work);
    }

    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, Scratch>) {
        solve_pieces(pieces, work);
    }

    fn solve_narrow_pieces(&self, pieces: &[&[u32]], work: &mut Workspace<'_, Scratch>) {
        solve_pieces(pieces, work);
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, Scratch>) {
        solve_batch(batch, work);
    }

    fn solve_narrow_batch(&self, batch: Batch<'_, u32>, work: &mut Workspace<'_, Scratch>) {
        solve_batch(batch, work);
    }

    fn giants(&self) -> Option<GiantMaker> {
        let spare = Arc::new(SpareTables::default());
        Some(Box::new(move |setup| Box::new(GiantCount::new(setup, Arc::clone(&spare)))))
    }
}

fn solve_pieces<N: Number>(pieces: &[&[N]], work: &mut Workspace<'_, Scratch>) {
    let formula = formula(work.factorials, pieces.iter().map(|piece| piece.len()).sum());
    let answer = with_number_lanes!(work.kernel, |lanes| count(lanes, pieces, 0, &mut work.scratch.tally, formula));
    work.answers.number(answer.into());
}

fn solve_batch<N: Number>(batch: Batch<'_, N>, work: &mut Workspace<'_, Scratch>) {
    // No case is longer than its chunk.
    let formula = formula(work.factorials, batch.numbers().len());
    let Scratch { tally, small } = &mut *work.scratch;
    with_number_lanes!(work.kernel, |lanes| small.solve(lanes, batch, work.answers, formula, tally));
}

/// The formula for cases that `table` reaches, and that have at most this many `piles`.
fn formula(table: &Factorials, piles: usize) -> Formula<'_> {
    let factorials = table.factorials();
    Formula { factorials, inverses: table.first_inverses(factorials.len().min(piles + 1), None) }
}

/// The answer to one case, on this thread and with nothing kept.
pub(super) fn count_once(piles: &[u64]) -> Result<u32, OutOfMemory> {
    let (kernel, pool) = (Kernel::best(), &Pool::alone());
    let table = || SharedFactorials::default().covering(piles.len(), kernel, pool);
    if (piles.len() as u64) < Tuning::default().giant {
        let table = &table()?;
        let formula = formula(table, piles.len());
        return Ok(with_number_lanes!(kernel, |lanes| count(lanes, &[piles], 0, &mut Tally::default(), formula)));
    }
    let giant = GiantCount::new(GiantSetup { piles: piles.len() as u64, threads: 1, kernel }, Arc::default());
    for (piece, first) in piles.chunks(1 << 16).zip((0..).step_by(1 << 16)) {
        giant.take(0, first, piece)?;
    }
    giant.condense(pool);
    Ok(giant.count(&table()?, pool))
}

/// The problem, for an [`Engine`](crate::Engine). It prints [`count`](super::count) for each case.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ankgame;

//! Counting the winning orders, on the engine. `docs/mathematics.md` derives the formula.

use super::Ankgame;
use super::small::{self, SmallAnswers};
use super::tally::{Partitioner, Repeats, Tally};
use crate::engine::math::Factorials;
use crate::engine::math::modular::{self, MODULUS};
use crate::engine::{Batch, Giant, GiantSetup};
use crate::host::memory::OutOfMemory;
use crate::host::threads::Pool;
use crate::{Answers, Kernel, Layout, Problem, Workspace};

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
    type Scratch = Scratch;

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Scratch>) {
        self.solve_pieces(&[piles], work);
    }

    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, Scratch>) {
        work.answers.number(count(pieces, &mut work.scratch.tally, work.factorials, work.kernel).into());
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, Scratch>) {
        let (Scratch { tally, small }, kernel) = (&mut *work.scratch, work.kernel);
        let count = |piles: &[u64]| count(&[piles], tally, work.factorials, kernel);
        kernel.enable(
            #[inline(always)]
            || small::solve_batch(batch, small, work.answers, count),
        );
    }

    fn giant(&self, setup: GiantSetup) -> Option<Box<dyn Giant>> {
        let partitioner = Partitioner::new(setup.piles, setup.threads, setup.kernel);
        Some(Box::new(GiantCount { partitioner, piles: setup.piles as usize }))
    }
}

/// The answer to one case. The table must reach its number of piles.
#[inline(never)]
pub(super) fn count(pieces: &[&[u64]], tally: &mut Tally, table: &Factorials, kernel: Kernel) -> u32 {
    let piles = pieces.iter().map(|piece| piece.len()).sum();
    let repeats = tally.count(kernel, pieces);
    let ones = repeats.ones as usize;
    combine(piles, ones, symmetry(repeats, table), || even_lead_sum(table, piles, ones, 0..ones + 1))
}

/// 1 / (c₁! ⋯ c_k!)
#[inline(always)]
fn symmetry(repeats: &Repeats, table: &Factorials) -> u32 {
    let inverses = table.inverses();
    modular::product(&repeats.counts, |count| inverses[count as usize])
}

/// Σ (N−x−1)! / (M−x)! over the even x in `leads`, which starts at an even one.
#[inline(always)]
fn even_lead_sum(table: &Factorials, piles: usize, ones: usize, leads: std::ops::Range<usize>) -> u32 {
    // From the last lead to the first, so that one index serves both tables.
    let last = (leads.end - 1) & !1;
    let len = last - leads.start + 1;
    let (factorials, inverses) =
        (&table.factorials()[piles - last - 1..][..len], &table.inverses()[ones - last..][..len]);
    let terms = (0..len).step_by(2).map(|at| u64::from(factorials[at]) * u64::from(inverses[at]));
    // The halves of up to 2^30 terms add up without overflow, so there is one reduction in all.
    let (high, low) = terms.fold((0, 0), |(high, low), term| (high + (term >> 32), low + (term & 0xffff_ffff)));
    let modulus = u64::from(MODULUS);
    ((((high % modulus) << 32) + low) % modulus) as u32
}

#[inline(always)]
fn combine(piles: usize, ones: usize, symmetry: u32, even_lead_sum: impl FnOnce() -> u32) -> u32 {
    match piles - ones {
        0 => piles as u32 % 2,
        others => modular::mul(modular::mul(others as u32, symmetry), even_lead_sum()),
    }
}

struct GiantCount {
    partitioner: Partitioner,
    piles: usize,
}

impl Giant for GiantCount {
    fn take(&self, worker: usize, _: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        self.partitioner.add(worker, piles)
    }

    fn answer(&self, table: &Factorials, pool: &Pool, answers: &mut Answers) {
        const STRETCH: usize = 1 << 16;
        let partitions = self.partitioner.count(pool, |repeats| (repeats.ones as usize, symmetry(repeats, table)));
        let ones = partitions.iter().map(|&(ones, _)| ones).sum();
        let answer = combine(self.piles, ones, modular::product(&partitions, |(_, symmetry)| symmetry), || {
            let stretch = |from: usize| even_lead_sum(table, self.piles, ones, from..(from + STRETCH).min(ones + 1));
            pool.share_out((0..ones + 1).step_by(STRETCH), stretch).into_iter().fold(0, |a, b| (a + b) % MODULUS)
        });
        answers.number(answer.into());
    }
}

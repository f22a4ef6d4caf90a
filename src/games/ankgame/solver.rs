//! Counting the winning orders, on the engine. `docs/mathematics.md` derives the formula.

use std::sync::Arc;

use super::small::SmallAnswers;
use crate::engine::math::modular::{self, MODULUS};
use crate::engine::tally::{Partitioner, Repeats, SpareTables, Tally};
use crate::engine::{Answers, Batch, Factorials, Giant, GiantMaker, Kernel, Layout, Problem, Tuning, Workspace};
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
    type Scratch = Scratch;

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Scratch>) {
        self.solve_pieces(&[piles], work);
    }

    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, Scratch>) {
        work.answers.number(count(pieces, &mut work.scratch.tally, work.factorials, work.kernel).into());
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, Scratch>) {
        let Scratch { tally, small } = &mut *work.scratch;
        let kernel = work.kernel;
        small.solve(kernel, batch, work.answers, |piles| count(&[piles], tally, work.factorials, kernel));
    }

    fn giants(&self) -> Option<GiantMaker> {
        let spare = Arc::new(SpareTables::default());
        Some(Box::new(move |setup| {
            let partitioner = Partitioner::new(setup.piles, setup.threads, setup.kernel, Arc::clone(&spare));
            Box::new(GiantCount { partitioner, piles: setup.piles as usize, kernel: setup.kernel })
        }))
    }
}

/// The answer to one case, on this thread and with nothing kept. The table must reach its number of piles.
pub(super) fn count_once(piles: &[u64], table: &Factorials) -> Result<u32, OutOfMemory> {
    let kernel = Kernel::best();
    if (piles.len() as u64) < Tuning::default().giant {
        return Ok(count(&[piles], &mut Tally::default(), table, kernel));
    }
    let partitioner = Partitioner::new(piles.len() as u64, 1, kernel, Arc::default());
    for (piece, first) in piles.chunks(1 << 16).zip((0..).step_by(1 << 16)) {
        partitioner.add(0, first, piece)?;
    }
    Ok(GiantCount { partitioner, piles: piles.len(), kernel }.count(table, &Pool::alone()))
}

/// The answer to one case. The table must reach its number of piles.
#[inline(never)]
fn count(pieces: &[&[u64]], tally: &mut Tally, table: &Factorials, kernel: Kernel) -> u32 {
    kernel.enable(
        #[inline(always)]
        |kernel| {
            let piles = pieces.iter().map(|piece| piece.len()).sum();
            let repeats = tally.count(kernel, pieces);
            let ones = repeats.ones as usize;
            combine(
                piles,
                ones,
                symmetry(repeats, table),
                #[inline(always)]
                || even_lead_sum(table, piles, ones, 0..ones + 1),
            )
        },
    )
}

/// 1 / 2^k at index k.
static HALVES: [u32; 256] = {
    let mut halves = [1; _];
    let mut k = 1;
    while k < halves.len() {
        halves[k] = modular::mul(halves[k - 1], MODULUS.div_ceil(2));
        k += 1;
    }
    halves
};

/// 1 / (c₁! ⋯ c_k!)
#[inline(always)]
fn symmetry(repeats: &Repeats, table: &Factorials) -> u32 {
    let inverses = table.inverses();
    let pairs = HALVES.get(repeats.pairs as usize).map_or_else(|| modular::power(HALVES[1], repeats.pairs), |&it| it);
    modular::product(pairs, repeats.counts(), |count| inverses[count as usize])
}

/// Σ (N−x−1)! / (M−x)! over the even x in `leads`, which starts at an even one.
#[inline(always)]
fn even_lead_sum(table: &Factorials, piles: usize, ones: usize, leads: std::ops::Range<usize>) -> u32 {
    // The sum runs from the last lead to the first, so that one index serves both tables.
    let last = (leads.end - 1) & !1;
    let len = last - leads.start + 1;
    let factorials = &table.factorials()[piles - last - 1..][..len];
    let inverses = &table.inverses()[ones - last..][..len];
    // The halves of up to 2^30 terms add up without overflow, so there is one reduction in all.
    let mut high = 0;
    let mut low = u64::from(factorials[0]) * u64::from(inverses[0]);
    // Read as one word, two entries fill a lane of a vector, and need no shuffle.
    let second = |two: &[u32; 2]| {
        let word: u64 = bytemuck::pod_read_unaligned(bytemuck::bytes_of(two));
        if cfg!(target_endian = "big") { word & 0xffff_ffff } else { word >> 32 }
    };
    for (factorials, inverses) in factorials[1..].as_chunks().0.iter().zip(inverses[1..].as_chunks().0) {
        let term = second(factorials) * second(inverses);
        (high, low) = (high + (term >> 32), low + (term & 0xffff_ffff));
    }
    let modulus = u64::from(MODULUS);
    ((((high % modulus) << 32) + low) % modulus) as u32
}

#[inline(always)]
fn combine(piles: usize, ones: usize, symmetry: u32, even_lead_sum: impl FnOnce() -> u32) -> u32 {
    match piles - ones {
        0 => piles as u32 % 2,
        others => modular::mul(modular::mul(others as u32, even_lead_sum()), symmetry),
    }
}

struct GiantCount {
    partitioner: Partitioner,
    piles: usize,
    kernel: Kernel,
}

impl GiantCount {
    fn count(&self, table: &Factorials, pool: &Pool) -> u32 {
        const STRETCH: usize = 1 << 16;
        let parts = self.partitioner.count(pool, |repeats| (repeats.ones as usize, symmetry(repeats, table)));
        let ones = parts.iter().map(|&(ones, _)| ones).sum();
        let stretch = |from: usize| {
            self.kernel.enable(
                #[inline(always)]
                |_| even_lead_sum(table, self.piles, ones, from..(from + STRETCH).min(ones + 1)),
            )
        };
        combine(self.piles, ones, modular::product(1, &parts, |(_, symmetry)| symmetry), || {
            pool.map((0..ones + 1).step_by(STRETCH), stretch).into_iter().fold(0, |a, b| (a + b) % MODULUS)
        })
    }
}

impl Giant for GiantCount {
    fn take(&self, worker: usize, first: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        self.partitioner.add(worker, first, piles)
    }

    fn answer(&self, table: &Factorials, pool: &Pool, answers: &mut Answers) {
        answers.number(self.count(table, pool).into());
    }
}

/// The problem, for an [`Engine`](crate::Engine). It prints [`count`](super::count) for each case.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ankgame;

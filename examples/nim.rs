//! Plain Nim, with the fast paths that the built-in games use: `cargo run --example nim < INPUT`.
//!
//! The first player wins if the XOR of the piles is not 0. Only `solve` is required. The other methods give the same
//! answers sooner, for tiny cases, for cases that span chunks, and for giant ones.

use std::io::{stdin, stdout};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use stonemill::{
    Answers, Batch, Engine, Error, Factorials, Giant, GiantMaker, Input, Layout, OutOfMemory, Pool, Problem, Workspace,
};

/// The most piles in a case that is solved without a branch on its length.
const TINY: usize = 8;

struct Nim;

fn xor(piles: &[u64]) -> u64 {
    piles.iter().fold(0, |sum, pile| sum ^ pile)
}

fn answer(sum: u64, answers: &mut Answers) {
    answers.word(if sum == 0 { "Second" } else { "First" });
}

impl Problem for Nim {
    const LAYOUT: Layout = Layout::Counted;
    const GIANT_BYTES_A_PILE: u64 = 0;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        answer(xor(piles), work.answers);
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, ()>) {
        work.kernel.enable(
            #[inline(always)]
            || {
                for &header in batch.headers() {
                    let [len, piles @ ..] = *batch.start::<{ 1 + TINY }>(header);
                    let own = |index: usize| if (index as u64) < len { piles[index] } else { 0 };
                    let sum = if len <= TINY as u64 {
                        xor(&std::array::from_fn::<_, TINY, _>(own))
                    } else {
                        xor(batch.piles(header))
                    };
                    answer(sum, work.answers);
                }
            },
        );
    }

    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, ()>) {
        answer(pieces.iter().fold(0, |sum, piece| sum ^ xor(piece)), work.answers);
    }

    fn giants(&self) -> Option<GiantMaker> {
        Some(Box::new(|_| Box::new(SharedXor::default())))
    }
}

/// Every thread adds its own pieces, so a giant case is never held in memory.
#[derive(Default)]
struct SharedXor(AtomicU64);

impl Giant for SharedXor {
    fn take(&self, _worker: usize, _first: u64, piles: &[u64]) -> Result<(), OutOfMemory> {
        self.0.fetch_xor(xor(piles), Relaxed);
        Ok(())
    }

    fn answer(&self, _: &Factorials, _: &Pool, answers: &mut Answers) {
        answer(self.0.load(Relaxed), answers);
    }
}

fn main() -> Result<(), Error> {
    Engine::new().solve(&Nim, Input::reader(stdin()), stdout()).map(drop)
}

#[test]
fn every_path_finds_the_cases_whose_piles_pair_up() {
    // Piles in equal pairs lose, since the second player mirrors each move. One more pile wins, by taking it.
    let pairs = (1..20).cycle().take(2000).chain([40_000, 300_000]);
    let cases = Vec::from_iter(pairs.flat_map(|pairs| [(pairs, 0), (pairs, 1)]));
    let mut input = format!("{}\n", cases.len());
    for &(pairs, extra) in &cases {
        let piles = (1..=pairs).chain(1..=pairs + extra).map(|pile| format!(" {pile}"));
        input += &format!("{}{}\n", 2 * pairs + extra, String::from_iter(piles));
    }
    let mut answers = Vec::new();
    Engine::new().solve(&Nim, Input::bytes(input.as_bytes()), &mut answers).unwrap();
    assert!(answers == "Second\nFirst\n".repeat(cases.len() / 2).as_bytes());
}

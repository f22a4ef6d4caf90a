//! E&D (SDOI 2009), put on the engine from outside: `cargo run --example e_and_d < INPUT`.
//!
//! Each consecutive pair of piles is one game of PUPPYGM, and a move is made in any one pair.

use std::io::{stdin, stdout};
use std::process::ExitCode;

use stonemill::{Engine, Input, Layout, Problem, Workspace};

struct EAndD;

impl Problem for EAndD {
    const LAYOUT: Layout = Layout::CountedInGroups(2);
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        let grundy = |pair: &[u64]| ((pair[0] - 1) | (pair[1] - 1)).trailing_ones();
        let sum = piles.chunks(2).fold(0, |sum, pair| sum ^ grundy(pair));
        work.answers.word(if sum == 0 { "NO" } else { "YES" });
    }
}

fn main() -> ExitCode {
    match Engine::new().solve(&EAndD, Input::reader(stdin()), stdout()) {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("e_and_d: {error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn agrees_with_game_search() {
    fn wins(piles: [u64; 4], known: &mut std::collections::HashMap<[u64; 4], bool>) -> bool {
        let mut moves = (0..4).flat_map(|kept| (1..piles[kept]).map(move |part| (kept, part)));
        let result = known.get(&piles).copied().unwrap_or_else(|| {
            moves.any(|(kept, part)| {
                let mut next = piles;
                (next[kept], next[kept ^ 1]) = (part, piles[kept] - part);
                !wins(next, known)
            })
        });
        *known.entry(piles).or_insert(result)
    }
    let positions: Vec<[u64; 4]> =
        (0..10_000).map(|code| [1, 10, 100, 1000].map(|unit| 1 + code / unit % 10)).collect();
    let cases: String = positions.iter().map(|[a, b, c, d]| format!("4\n{a} {b} {c} {d}\n")).collect();
    let mut answers = Vec::new();
    let mut known = Default::default();
    Engine::new().solve(&EAndD, Input::bytes(format!("10000\n{cases}").as_bytes()), &mut answers).unwrap();
    let expected: String =
        positions.iter().map(|&piles| if wins(piles, &mut known) { "YES\n" } else { "NO\n" }).collect();
    assert!(answers == expected.as_bytes());
}

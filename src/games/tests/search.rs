//! The oracle for the games: a search that knows nothing but the legal moves.

use std::collections::HashMap;

pub struct GameSearch {
    moves: fn(&[u64]) -> Vec<Vec<u64>>,
    known: HashMap<Vec<u64>, bool>,
}

impl GameSearch {
    pub fn new(moves: fn(&[u64]) -> Vec<Vec<u64>>) -> Self {
        Self { moves, known: HashMap::new() }
    }

    /// Whether the player to move wins.
    pub fn wins(&mut self, position: &[u64]) -> bool {
        if let Some(&wins) = self.known.get(position) {
            return wins;
        }
        let wins = (self.moves)(position).iter().any(|next| !self.wins(next));
        self.known.insert(position.to_vec(), wins);
        wins
    }
}

/// The moves of the games that take stones from the first pile.
pub fn take_from_first(piles: &[u64]) -> Vec<Vec<u64>> {
    let Some((&first, rest)) = piles.split_first() else { return Vec::new() };
    (0..first).map(|left| [left].iter().filter(|&&left| left > 0).chain(rest).copied().collect()).collect()
}

/// Every sequence of 1 to `longest` numbers from 1 to `largest`.
pub fn sequences(longest: u32, largest: u64) -> impl Iterator<Item = Vec<u64>> {
    (1..=longest).flat_map(move |len| {
        (0..largest.pow(len)).map(move |code| (0..len).map(|place| 1 + code / largest.pow(place) % largest).collect())
    })
}

/// The engine's answers to `cases`, with the usual chunks, and with tiny ones in each kernel, which must agree.
pub fn solve_all<P: crate::Problem>(problem: &P, cases: &[Vec<u64>]) -> Vec<String> {
    let mut text = format!("{}\n", cases.len());
    for piles in cases {
        let header = P::LAYOUT.header(piles.len() as u64);
        text.extend(header.iter().chain(piles).map(|number| format!("{number} ")));
    }
    let solve = |kernel, tuning| {
        let mut engine = crate::Engine::new().with_kernel(kernel).with_tuning(tuning);
        let mut answers = Vec::new();
        engine.solve(problem, crate::Input::bytes(text.as_bytes()), &mut answers).unwrap();
        String::from_utf8(answers).unwrap()
    };
    let usual = solve(crate::Kernel::best(), crate::engine::Tuning::default());
    for kernel in crate::Kernel::available() {
        assert!(
            usual == solve(kernel, crate::engine::Tuning { chunk: 999, giant: 40 }),
            "{kernel:?} differs in tiny chunks"
        );
    }
    usual.lines().map(str::to_owned).collect()
}

//! PUPPYGM's limits, its kinds of test, and one case in words.

use super::{Puppygm, Split, mistakes, name, winner, winning_move};
use crate::engine::{Problem, scanned_for};
use crate::games::game::generate::{Cases, Draw, Profile, Role};
use crate::games::game::{Game, Limits, SubtaskLimit};
use crate::games::player::Player;

const CASES: u64 = 1000;
const LARGEST: u64 = 10_000;
const SUBTASKS: [SubtaskLimit; 3] = [
    SubtaskLimit { max_value: 10, points: 26 },
    SubtaskLimit { max_value: 100, points: 30 },
    SubtaskLimit { max_value: LARGEST, points: 44 },
];

pub fn game() -> Game {
    Game {
        name: "puppygm",
        title: "Two Stacks of Nuts",
        source: "CodeChef PUPPYGM, Lunchtime 26",
        authors: &["Pavel Sheftelevich"],
        limits: Limits {
            layout: Puppygm::LAYOUT,
            max_cases: CASES,
            max_n: 2,
            max_sum_n: 2 * CASES,
            max_value: LARGEST,
            seconds: 1,
            subtasks: &SUBTASKS,
        },
        noun: "number",
        words: const { &[name(Player::First), name(Player::Second)] },
        solve_all: |engine, inputs, destination| engine.solve_all(&Puppygm, inputs, destination),
        scanned: scanned_for::<Puppygm>(),
        explain,
        mistakes: mistakes::MISTAKES,
        profiles: PROFILES,
    }
}

static PROFILES: &[Profile] = &[
    Profile::UNIFORM,
    parities::<1, 1>("odd-odd", "both stacks odd: the first player always loses"),
    parities::<1, 0>("odd-even", "A odd and B even"),
    parities::<0, 1>("even-odd", "A even and B odd"),
    parities::<0, 0>("even-even", "both stacks even"),
    Profile {
        name: "edges",
        purpose: "every pair of the four least and four largest stacks",
        pile: edge,
        ..Profile::BASE
    },
    subtask(0, "subtask-1", "uniform within the first subtask's limit"),
    subtask(1, "subtask-2", "uniform within the second subtask's limit"),
    subtask(2, "subtask-3", "uniform within the third subtask's limit"),
    Profile {
        name: "all-small",
        purpose: "all small pairs: every one up to --max-value",
        cases: Cases::Every(|_, largest| largest.checked_mul(largest)),
        max_value: Some(CASES.isqrt()),
        pile: |case, place| 1 + digit(case, place, case.bounds.max_value),
        ..Profile::BASE
    },
];

const fn subtask(index: usize, name: &'static str, purpose: &'static str) -> Profile {
    Profile { name, purpose, role: Role::Subtask, max_value: Some(SUBTASKS[index].max_value), ..Profile::BASE }
}

/// Stacks whose remainders modulo 2 are `A` and `B`.
const fn parities<const A: u64, const B: u64>(name: &'static str, purpose: &'static str) -> Profile {
    let pile = |case: &Draw<'_>, place: u64| {
        let odd = if place == 0 { A } else { B };
        let choices = case.bounds.max_value / 2 + (case.bounds.max_value & odd);
        2 * (case.for_pile(place).up_to(choices) - odd) + odd
    };
    Profile { name, purpose, needs_value: 2 - A * B, pile, ..Profile::BASE }
}

/// One of the last two digits of the case's number, in `base`.
fn digit(case: &Draw<'_>, place: u64, base: u64) -> u64 {
    (if place == 0 { case.index / base } else { case.index }) % base
}

fn edge(case: &Draw<'_>, place: u64) -> u64 {
    let choice = digit(case, place, 8);
    let largest = case.bounds.max_value;
    let inward = (choice / 2).min(largest - 1);
    if choice.is_multiple_of(2) { 1 + inward } else { largest - inward }
}

fn explain(stacks: &[u64]) -> String {
    let a = stacks[0];
    let b = stacks[1];
    let reason = match winning_move(a, b) {
        Some(Split { stack, into: (one, rest) }) => { let other = if stack == a { b } else { a };
format!("the first player wins, by throwing away {other} and splitting {stack} into {one} and {rest}: two odd stacks") }
        None if (a, b) == (1, 1) => "the second player wins: neither stack can be split, so there is no winning move".to_owned(),
        None => "the second player wins: both stacks are odd, so every split leaves an even one, and there is no winning move".to_owned(),
    };
    format!("stacks: {a} {b}\n{reason}\nanswer: {}", name(winner(a, b)))
}

//! Sequential Nim's limits, kinds of test and known mistakes, and one case in words.

use super::{Seqnim, name};
use crate::engine::{Problem, counted, scanned_for};
use crate::games::ankgame::explain::outcome;
use crate::games::ankgame::{winner, winner_by_lead};
use crate::games::game::Symptom::Prints;
use crate::games::game::generate::Profile;
use crate::games::game::generate::pile_profiles::{ALL_ONES, ALL_SMALL, DUPS, GIANT, MAX, MIXED, TINY, WIDE};
use crate::games::game::{Game, Limits, Mistake, Test, list_piles, one_by_one};
use crate::games::player::Player;

pub fn game() -> Game {
    Game {
        name: "seqnim",
        title: "Sequential Nim",
        source: "Codeforces 1382B",
        authors: &[],
        limits: Limits {
            layout: Seqnim::LAYOUT,
            max_cases: 1000,
            max_n: 100_000,
            max_sum_n: 100_000,
            max_value: 1_000_000_000,
            seconds: 1,
            subtasks: &[],
        },
        noun: "pile",
        words: const { &[name(Player::First), name(Player::Second)] },
        solve_all: |engine, inputs, destination| engine.solve_all(&Seqnim, inputs, destination),
        scanned: scanned_for::<Seqnim>(),
        explain,
        profiles: PROFILES,
        mistakes: MISTAKES,
    }
}

static PROFILES: &[Profile] = &[
    Profile::UNIFORM,
    WIDE,
    DUPS,
    MIXED,
    TINY,
    GIANT,
    ALL_ONES,
    Profile {
        name: "leading-ones",
        purpose: "a run of ones of any length, and then other piles",
        max_n: Some(100),
        needs_value: 2,
        pile: |case, place| if place + 1 < case.for_case().up_to(case.piles) { 1 } else { case.above_one(place) },
        ..Profile::BASE
    },
    MAX,
    ALL_SMALL,
];

static MISTAKES: &[Mistake] = &[
    Mistake {
        id: "all-ones-parity",
        advice: "when every pile is 1 the rule turns round: the first player wins if N is odd",
        symptom: Prints(|piles, _, found| found == name(winner_by_lead(lead(piles), false))),
        probes,
    },
    Mistake {
        id: "counts-every-one",
        advice: "every pile of 1 is counted, but only those before the first larger pile matter",
        symptom: Prints(|piles, _, found| {
            let ones = piles.iter().filter(|&&pile| pile == 1).count();
            found == name(winner_by_lead(ones as u64, ones == piles.len()))
        }),
        probes,
    },
    Mistake {
        id: "nim-xor",
        advice: "this is not Nim, and XOR does not decide it: only the first pile may be taken from",
        symptom: Prints(|piles, _, found| (found == "Second") == (piles.iter().fold(0, |sum, pile| sum ^ pile) == 0)),
        probes,
    },
];

fn lead(piles: &[u64]) -> u64 {
    piles.iter().take_while(|&&pile| pile == 1).count() as u64
}

fn probes() -> Vec<Test> {
    let cases: [&[u64]; 10] =
        [&[1], &[1, 1], &[1, 1, 1], &[2], &[2, 2], &[1, 2], &[2, 1], &[1, 3, 1], &[1, 1, 2, 1], &[3, 1, 2]];
    one_by_one(cases.map(<[u64]>::to_vec))
}

fn explain(piles: &[u64]) -> String {
    let rule = if lead(piles) == piles.len() as u64 {
        "every pile is 1, so every move is forced: the first player wins when N is odd"
    } else {
        "whoever first faces a pile above 1 wins: the first player, after an even number of ones"
    };
    let ones = counted(lead(piles), "leading one");
    let answer = name(winner(piles));
    let shown = list_piles(piles);
    format!("piles: {shown} (N = {}, with {ones})\n{rule}\n{}\nanswer: {answer}", piles.len(), outcome(piles))
}

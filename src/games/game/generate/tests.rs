use std::num::NonZeroUsize;

use super::*;
use crate::engine::GeneratorOptions;
use crate::games::game::Game;
use crate::games::{ankgame, games, puppygm};
use crate::host::{Outcome, Pool};

fn plan(game: &Game, profile: &str, options: GeneratorOptions<'_>) -> Outcome<Plan> {
    Plan::new(game, game.profiles.iter().find(|other| other.name == profile).unwrap(), options)
}

fn text(plan: &Plan, threads: usize) -> Vec<u8> {
    let mut text = Vec::new();
    plan.write(&Pool::new(NonZeroUsize::new(threads)), &mut text).unwrap();
    text
}

#[test]
fn options_come_to_the_bounds_that_the_manual_gives() {
    let ankgame = ankgame::game();
    let puppygm = puppygm::game();
    for (game, profile, (cases, max_n), expected) in [
        (&ankgame, "uniform", (None, None), (10, 100_000)),
        // N shrinks to keep its sum legal, but not below 10.
        (&ankgame, "uniform", (Some(1000), None), (1000, 1000)),
        (&ankgame, "uniform", (Some(500_000), None), (500_000, 10)),
        // As many cases as the sum of N and the limit on T allow, and at least one.
        (&ankgame, "uniform", (None, Some(4000)), (250, 4000)),
        (&ankgame, "uniform", (None, Some(5)), (1000, 5)),
        (&ankgame, "uniform", (None, Some(2_000_000)), (1, 2_000_000)),
        (&ankgame, "mixed", (None, None), (500, 2000)),
        (&ankgame, "giant", (None, None), (1, 100_000)),
        (&ankgame, "max", (None, None), (1000, 100_000)),
        (&ankgame, "max", (Some(1_000_000), None), (1_000_000, 100_000)),
        (&ankgame, "max", (Some(1_000_001), None), (1_000_001, 10)),
        (&ankgame, "max", (None, Some(100_001)), (9, 100_001)),
        (&ankgame, "all-small", (None, Some(2)), (3 + 9, 2)),
        (&puppygm, "uniform", (None, None), (1000, 2)),
        (&puppygm, "all-small", (None, None), (31 * 31, 2)),
    ] {
        let bounds = plan(game, profile, GeneratorOptions { cases, max_n, ..Default::default() }).unwrap().bounds;
        assert_eq!((bounds.cases, bounds.max_n), expected, "{} {profile} {cases:?} {max_n:?}", game.name);
    }
}

#[test]
fn no_profile_exceeds_the_sum_of_n_by_more_than_it_must() {
    for game in games() {
        let total = game.limits.max_sum_n;
        let counts = [1, 11, 1000, total / 10 + 1, total, total + 1].map(|cases| (Some(cases), None));
        let lengths = [10, 100_000, 100_001, total + 1].map(|max_n| (None, Some(max_n)));
        for profile in game.profiles.iter().filter(|profile| !matches!(profile.cases, Cases::Every(_))) {
            for (cases, max_n) in counts.into_iter().chain(lengths) {
                let Ok(plan) = Plan::new(&game, profile, GeneratorOptions { cases, max_n, ..Default::default() })
                else {
                    continue;
                };
                let piles: u64 = (0..plan.bounds.cases).map(|index| plan.case(index).piles).sum();
                let most = total.max(10 * cases.unwrap_or(0)).max(max_n.unwrap_or(0));
                assert!(piles <= most, "{} {} {cases:?} {max_n:?}: {piles}", game.name, profile.name);
            }
        }
    }
}

#[test]
fn the_written_text_is_that_of_the_cases_and_near_its_estimate() {
    for game in games() {
        for (profile, threads) in game.profiles.iter().zip([1, 3].into_iter().cycle()) {
            let options = GeneratorOptions { seed: 9, size: Some(400_000), ..Default::default() };
            let plan = Plan::new(&game, profile, options).unwrap();
            let text = text(&plan, threads);
            assert!(text == game.text(&plan.cases()), "{} {}", game.name, profile.name);
            assert!(plan.estimated_bytes().abs_diff(text.len() as u64) < 40_000, "{} {}", game.name, profile.name);
        }
    }
}

#[test]
fn more_cases_of_the_same_bounds_only_add_to_the_end() {
    let cases = |count: u64| {
        let options = GeneratorOptions { seed: 4, cases: Some(count), max_n: Some(30), ..Default::default() };
        plan(&ankgame::game(), "mixed", options).unwrap().cases()
    };
    assert_eq!(cases(50)[..20], cases(20));
}

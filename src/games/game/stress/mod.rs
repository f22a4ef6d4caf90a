//! The tests of a search, in order: samples, small cases, edges, profiles, and random ones.

pub mod edges;

use self::edges::{edge_tests, edge_values, every_value_tests, into_tests, small_tests};
use super::generate::{Plan, Role};
use super::mistakes::Test;
use super::{Game, assets};
use crate::engine::{GeneratorOptions, NamedTest, SplitMix64};

/// The tests that `stress` tries first, in order.
pub fn planned_tests(game: &Game, seed: u64) -> impl Iterator<Item = NamedTest> + Send {
    let random = SplitMix64(seed).fork(0);
    let limits = &game.limits;
    let given = ["sample", "corners"]
        .map(|name| (name.to_owned(), game.cases(assets::of(game, &format!("{name}.in")).as_bytes())));
    // Made only when their turn comes, since most failures show at once.
    let small = std::iter::once_with(move || small_tests(limits, random.fork(0))).flatten();
    let edges = std::iter::once_with(move || edge_tests(limits, random.fork(1))).flatten();
    let values = std::iter::once_with(move || every_value_tests(limits, random.fork(1))).flatten();
    let mut profiles: Vec<_> = game.profiles.iter().collect();
    profiles.sort_by_key(|profile| profile.role != Role::Hostile);
    let profiles = profiles.into_iter().filter_map(move |profile| {
        let plan = Plan::new(game, profile, GeneratorOptions::seeded(seed)).ok()?;
        let kills = (profile.role == Role::Hostile).then_some(profile.purpose);
        let test = NamedTest::new(format!("profile {}", profile.name), game.text(&plan.cases()));
        Some(NamedTest { kills, is_large: true, ..test })
    });
    let listed = given.into_iter().chain(small).chain(edges).chain(values);
    listed.map(|(name, test)| NamedTest::new(name, game.text(&test))).chain(profiles)
}

/// Cases from several profiles, on scales of every order of magnitude, mixed together.
pub fn random_test(game: &Game, mut random: SplitMix64) -> Test {
    const SOURCES: u64 = 4;
    let limits = &game.limits;
    let any_scale = |random: &mut SplitMix64, most: u64| {
        let bits = random.up_to(u64::from(most.ilog2()) + 1);
        (most >> (bits - 1)).div_ceil(random.up_to(2))
    };
    let edges = edge_values(limits);
    let mut test = vec![vec![1; limits.layout.group()]];
    for _ in 0..SOURCES {
        let profile = &game.profiles[random.up_to(game.profiles.len() as u64) as usize - 1];
        let max_n = limits.on_n().map(|(max_n, _)| any_scale(&mut random, max_n));
        let cases = (limits.max_sum_n / 16 / max_n.unwrap_or(1)).clamp(1, limits.max_cases / SOURCES);
        let seeded = GeneratorOptions::seeded(random.draw());
        let max_value = Some(any_scale(&mut random, limits.max_value));
        let options = GeneratorOptions { cases: Some(cases), max_n, max_value, ..seeded };
        // Some profiles refuse some bounds.
        let Ok(plan) = Plan::new(game, profile, options) else { continue };
        for mut case in plan.cases() {
            if random.up_to(8) == 1 {
                let old = random.pick(&case);
                let new = random.pick(&edges);
                case.iter_mut().filter(|pile| **pile == old).for_each(|pile| *pile = new);
            }
            test.push(case);
        }
    }
    random.shuffle(&mut test);
    into_tests(limits, "random", test).swap_remove(0).1
}

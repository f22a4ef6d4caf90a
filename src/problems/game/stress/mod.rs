//! The tests of a search, in order: samples, small cases, edges, profiles, and random ones for ever.

pub mod edges;

use self::edges::{edge_tests, edge_values, every_value_tests, into_tests, small_tests};
use super::generate::{Plan, Role};
use super::text::{input_text, read_test};
use super::{Game, assets};
use crate::engine::math::SplitMix64;
use crate::problems::definition::{GeneratorOptions, Mistake, NamedTest, StressSuite, Test};

impl StressSuite for Game {
    fn tests(&self, seed: u64) -> Box<dyn Iterator<Item = NamedTest> + Send + '_> {
        let random = SplitMix64(seed).fork(0);
        let planned = planned_tests(self, seed, random).map(|(name, test)| NamedTest { name, is_random: false, test });
        Box::new(planned.chain((1..).map(move |number| {
            let test = random_test(self, random.fork(1 + number));
            NamedTest { name: format!("random-{number}"), is_random: true, test }
        })))
    }

    fn allows(&self, test: &[Vec<u64>]) -> bool {
        self.limits.allow(test)
    }

    fn text(&self, test: &[Vec<u64>]) -> Vec<u8> {
        input_text(self.limits.layout, test)
    }

    fn noun(&self) -> &str {
        self.noun
    }

    fn mistakes(&self) -> &[Mistake] {
        self.mistakes
    }
}

fn planned_tests(game: &Game, seed: u64, random: SplitMix64) -> impl Iterator<Item = (String, Test)> + Send {
    let limits = &game.limits;
    let given = ["sample", "corners"]
        .map(|name| (name.to_owned(), read_test(limits.layout, assets::of(game, &format!("{name}.in")))));
    // Made only when their turn comes, since most failures show at once.
    let small = std::iter::once_with(move || small_tests(limits, random.fork(0))).flatten();
    let edges = std::iter::once_with(move || edge_tests(limits, random.fork(1))).flatten();
    let values = std::iter::once_with(move || every_value_tests(limits, random.fork(1))).flatten();
    let mut profiles: Vec<_> = game.profiles.iter().collect();
    profiles.sort_by_key(|profile| profile.role != Role::Hostile);
    let profiles = profiles.into_iter().filter_map(move |profile| {
        let plan = Plan::new(game, profile, GeneratorOptions { seed, ..Default::default() }).ok()?;
        Some((format!("profile {}", profile.name), plan.cases()))
    });
    given.into_iter().chain(small).chain(edges).chain(values).chain(profiles)
}

/// Cases from several profiles, on scales of every order of magnitude, mixed together.
fn random_test(game: &Game, mut random: SplitMix64) -> Test {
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
        let options = GeneratorOptions {
            settings: &[],
            seed: random.draw(),
            cases: Some(cases),
            size: None,
            max_n,
            max_value: Some(any_scale(&mut random, limits.max_value)),
        };
        // Some profiles cannot work within some scales.
        let Ok(plan) = Plan::new(game, profile, options) else { continue };
        for mut case in plan.cases() {
            if random.up_to(8) == 1 {
                let (old, new) = (random.pick(&case), random.pick(&edges));
                case.iter_mut().filter(|pile| **pile == old).for_each(|pile| *pile = new);
            }
            test.push(case);
        }
    }
    random.shuffle(&mut test);
    into_tests(limits, "random", test).swap_remove(0).1
}

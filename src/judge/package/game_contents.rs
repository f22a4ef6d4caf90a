//! A game's tests, statement and programs, for a package.

use std::collections::{BTreeSet, HashSet};

use super::expected::{ExpectedSubmission, ExpectedSubmissions};
use super::{game_programs, probes};
use crate::engine::math::modular::MODULUS;
use crate::engine::{Engine, GeneratorOptions, Input, SplitMix64};
use crate::games::game::generate::{Cases, Plan, Profile, Role};
use crate::games::game::validate::{MAX_PILE, validate};
use crate::games::game::{Game, Limits, assets, edge_tests};
use crate::host::{Failure, Outcome};
use crate::judge::limits::{GivenLimits, RunLimits};

/// A test with three of the largest cases finds as many mistakes as one with ten. Only the profile `max` reaches the
/// sum of N.
const LARGE_CASES: u64 = 3;
/// The line of a validator's source that the limits replace.
const PLACE_FOR_LIMITS: &str = "// The package's limits go here.\n";

pub fn subtasks(limits: &Limits) -> Vec<Subtask> {
    let subtasks = limits.subtasks.iter().map(|subtask| Subtask {
        points: subtask.points,
        condition: ending_in("every size is at most", subtask.max_value),
        validator_flags: vec![MAX_PILE.to_owned(), subtask.max_value.to_string()],
    });
    subtasks.collect()
}

pub struct GameContents<'a> {
    pub game: &'a Game,
    /// The contest's limits, lifted as far as the load tests need.
    limits: Limits,
    has_load: bool,
    /// The checksums of the tests on which probes behave like a plain solution: all but the sample and the first secret
    /// test.
    spared: BTreeSet<u32>,
}

impl<'a> GameContents<'a> {
    pub fn new(game: &'a Game) -> Self {
        Self { game, limits: game.limits, has_load: false, spared: BTreeSet::new() }
    }

    /// The game's programs. The probes know the tests that a package of any format has with the default seed.
    pub fn expected_by_default(game: &'a Game, given: GivenLimits) -> Outcome<ExpectedSubmissions> {
        let mut contents = Self::new(game);
        let mut engine = Engine::new();
        let scored = Vec::from_iter((0..game.limits.subtasks.len()).map(Some));
        let mut test_lists = Vec::new();
        for subtasks in [scored, vec![None]].into_iter().filter(|subtasks| !subtasks.is_empty()) {
            let groups = contents.secret_groups(&mut engine, subtasks, 0)?;
            let secret = groups.into_iter().flat_map(|(_, tests)| tests).map(|test| test.name);
            test_lists.push(std::iter::once("sample".to_owned()).chain(secret).collect());
        }
        let programs = contents.programs(given, given.over(RunLimits::of_game(game)));
        Ok(ExpectedSubmissions { programs, omissions: Vec::new(), test_lists })
    }

    /// The tests of each of `subtasks`. No test comes twice, since judges' tools warn of that.
    pub fn secret_groups(
        &mut self,
        engine: &mut Engine,
        subtasks: Vec<Option<usize>>,
        seed: u64,
    ) -> Outcome<Vec<(Option<usize>, Vec<TestFile>)>> {
        let mut seen = HashSet::new();
        let group = |subtask| {
            let mut tests = self.secret_tests(engine, subtask, seed)?;
            tests.retain(|test| seen.insert(test.input.clone()));
            Ok((subtask, tests))
        };
        subtasks.into_iter().map(group).collect()
    }

    fn generate(
        &self,
        engine: &Engine,
        name: String,
        profile: &'static Profile,
        options: GeneratorOptions<'_>,
    ) -> Outcome<TestFile> {
        let mut input = Vec::new();
        Plan::new(self.game, profile, options)?.write(engine.pool(), &mut input).map_err(Failure::unable)?;
        Ok(TestFile { name, input })
    }

    /// Validates a test, and returns its numbers of cases and piles. An illegal test is a fault of this program, and
    /// not the user's.
    fn check(&self, engine: &mut Engine, test: &TestFile, limits: &Limits) -> Outcome<(u64, u64)> {
        let illegal = |error| unable!("the test {} of {} failed validation: {error}", test.name, self.game.name);
        let measured =
            validate(engine, limits.layout, Some(limits), Input::bytes(&test.input), false).map_err(illegal)?;
        Ok((measured.cases, measured.total_piles))
    }

    pub fn sample(&self) -> (&str, &str) {
        (assets::of(self.game, "sample.in"), assets::of(self.game, "sample.ans"))
    }

    /// The tests of a subtask, counted from 0, or of the whole problem: the corner cases, every profile and the edge
    /// cases. Ask for the tests first, since the statement and the probes depend on them.
    fn secret_tests(&mut self, engine: &mut Engine, subtask: Option<usize>, seed: u64) -> Outcome<Vec<TestFile>> {
        let contest = self.game.limits;
        let limits =
            Limits { max_value: subtask.map_or(contest.max_value, |at| contest.subtasks[at].max_value), ..contest };
        let mut tests = Vec::new();
        let corners = assets::of(self.game, "corners.in");
        // The corner cases are written for the whole problem, so they may break an easier subtask's limit.
        if limits.max_value == contest.max_value || limits.allow(&self.game.cases(corners.as_bytes())) {
            tests.push(TestFile { name: "corners".to_owned(), input: corners.into() });
        }
        for (profile, number) in self.game.profiles.iter().zip(0..) {
            let fitting = limits.max_sum_n / limits.max_n;
            let large = matches!(profile.cases, Cases::Fill) && profile.max_n.is_none() && fitting < limits.max_cases;
            let options = GeneratorOptions {
                seed: SplitMix64(seed).at(number),
                cases: large.then_some(LARGE_CASES.min(fitting)),
                max_value: Some(profile.max_value.map_or(limits.max_value, |most| most.min(limits.max_value))),
                ..Default::default()
            };
            // A profile that stands for one subtask is left out of the others.
            if profile.role != Role::Subtask || subtask.is_none() {
                tests.push(self.generate(engine, profile.name.to_owned(), profile, options)?);
            }
        }
        let edges = edge_tests(&limits, SplitMix64(seed)).into_iter();
        tests.extend(edges.map(|(name, test)| TestFile { name, input: self.game.text(&test) }));
        let is_first = subtask.unwrap_or(0) == 0;
        self.spared.extend(tests.iter().skip(is_first.into()).map(|test| probes::checksum(&test.input)));
        tests.into_iter().map(|test| self.check(engine, &test, &limits).map(|_| test)).collect()
    }

    /// One of a series of tests of about `size` bytes, with more cases than the contest allows. The typical profiles
    /// take turns.
    pub fn load_test(&mut self, engine: &mut Engine, number: u64, size: u64, seed: u64) -> Outcome<TestFile> {
        let typical: Vec<_> = self.game.profiles.iter().filter(|profile| profile.role == Role::Typical).collect();
        let profile = typical[number as usize % typical.len()];
        let options = GeneratorOptions { seed: SplitMix64(!seed).at(number), size: Some(size), ..Default::default() };
        let test = self.generate(engine, format!("load-{}", profile.name), profile, options)?;
        let any_count = Limits { max_cases: u64::MAX, max_sum_n: u64::MAX, ..self.limits };
        let (cases, piles) = self.check(engine, &test, &any_count)?;
        self.limits.max_cases = self.limits.max_cases.max(round_up(cases));
        self.limits.max_sum_n = self.limits.max_sum_n.max(round_up(piles));
        self.has_load = true;
        self.spared.insert(probes::checksum(&test.input));
        Ok(test)
    }

    pub fn statement(&self) -> Statement {
        let [legend, input, output] = ["legend", "input", "output"]
            .map(|name| assets::of(self.game, &format!("statement/{name}.txt")).to_owned());
        let mut limits = vec![from_one("T", self.limits.max_cases)];
        if let Some((max_n, max_sum_n)) = self.limits.on_n() {
            limits.extend([from_one("N", max_n), ending_in("The sum of N over all cases is at most", max_sum_n)]);
        }
        limits.push(ending_in("Every size is from 1 to", self.limits.max_value));
        let contest = &self.game.limits;
        let is_lifted = self.limits.max_cases > contest.max_cases || self.limits.max_sum_n > contest.max_sum_n;
        Statement { legend, input, output, limits, is_lifted }
    }

    pub fn input_validator(&self) -> String {
        let constants = [
            ("MAX_CASES", self.limits.max_cases),
            ("HAS_COUNT", self.limits.on_n().is_some().into()),
            ("MAX_PILES", self.limits.max_n),
            ("MAX_TOTAL_PILES", self.limits.max_sum_n),
            ("MAX_PILE", self.limits.max_value),
        ];
        let constants = constants.map(|(name, value)| format!("constexpr uint64_t {name} = {value};\n")).concat();
        assets::text("validators/input.cpp").replace(PLACE_FOR_LIMITS, &constants)
    }

    pub fn answer_validator(&self) -> String {
        let words = self.game.words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(", ");
        let constants =
            format!("constexpr uint64_t MODULUS = {MODULUS};\nconst std::set<std::string> WORDS = {{{words}}};\n");
        assets::text("validators/answer.cpp").replace(PLACE_FOR_LIMITS, &constants)
    }

    pub fn programs(&self, given: GivenLimits, limits: RunLimits) -> Vec<ExpectedSubmission> {
        let submissions = game_programs::submissions(self.game, given, self.has_load);
        submissions.chain(game_programs::probes(self.game, limits, &self.spared)).collect()
    }
}

/// Up to two significant digits, for a statement that reads well.
fn round_up(value: u64) -> u64 {
    value.next_multiple_of(10u64.pow(value.max(10).ilog10() - 1))
}

/// `value` in TeX and in plain text, as a power of ten if it is a large one.
fn number(value: u64) -> (String, String) {
    let exponent = value.ilog10();
    if exponent >= 4 && value == 10u64.pow(exponent) {
        (format!("10^{{{exponent}}}"), format!("10^{exponent}"))
    } else {
        (value.to_string(), value.to_string())
    }
}

fn from_one(name: &str, most: u64) -> Sentence {
    let (tex, plain) = number(most);
    Sentence { tex: format!("$1 \\le {name} \\le {tex}$"), plain: format!("1 ≤ {name} ≤ {plain}") }
}

fn ending_in(words: &str, value: u64) -> Sentence {
    let (tex, plain) = number(value);
    Sentence { tex: format!("{words} ${tex}$"), plain: format!("{words} {plain}") }
}

/// Part of the score, for easier tests.
#[derive(Debug)]
pub struct Subtask {
    /// Out of 100.
    pub points: u32,
    pub condition: Sentence,
    /// The flags that make the input validator check the condition.
    pub validator_flags: Vec<String>,
}

#[derive(Debug)]
pub struct TestFile {
    pub name: String,
    pub input: Vec<u8>,
}

/// A problem's statement. Its paragraphs have blank lines between them, and no character that TeX or Markdown treats
/// specially.
#[derive(Debug)]
pub struct Statement {
    pub legend: String,
    pub input: String,
    pub output: String,
    pub limits: Vec<Sentence>,
    /// Whether load tests took the limits past the contest's.
    pub is_lifted: bool,
}

/// Text with mathematics in it.
#[derive(Debug)]
pub struct Sentence {
    pub tex: String,
    pub plain: String,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::games;

    #[test]
    fn a_generated_test_that_is_illegal_is_an_error() {
        static TOO_LARGE: [Profile; 1] =
            [Profile { name: "too-large", pile: |case, _| case.bounds.max_value + 1, ..Profile::UNIFORM }];
        let game = Game { profiles: &TOO_LARGE, ..games().nth(1).unwrap() };
        let mut export = GameContents::new(&game);
        let engine = &mut Engine::new();
        for (outcome, name, most) in [
            (export.secret_tests(engine, None, 0).map(drop), "too-large", 10_000),
            (export.secret_tests(engine, Some(0), 0).map(drop), "too-large", 10),
            (export.load_test(engine, 0, 1000, 0).map(drop), "load-too-large", 10_000),
        ] {
            let failure = outcome.unwrap_err();
            let place = format!("the test {name} of puppygm failed validation: 2:1: case 1");
            let expected = format!("{place}: a pile size must be from 1 to {most}, found {}", most + 1);
            assert_eq!((failure.code, failure.message), (2, expected));
        }
    }

    #[test]
    fn no_profile_is_left_out_of_the_whole_problem() {
        for (game, seed) in games().zip(1..) {
            let tests = GameContents::new(&game).secret_tests(&mut Engine::new(), None, seed).unwrap();
            let expected = ["corners"].into_iter().chain(game.profiles.iter().map(|profile| profile.name));
            assert!(tests.iter().map(|test| &test.name).take(1 + game.profiles.len()).eq(expected));
        }
    }
}

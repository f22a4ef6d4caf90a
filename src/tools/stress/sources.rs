//! Where tests come from: a package, the problem's own suite or a generator, and then changes to earlier ones.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::iter::once;
use std::time::Duration;

use super::context::{OwnTest, StressContext};
use super::corpus::Corpus;
use super::dictionary::Dictionary;
use super::edit::Invariants;
use super::pace::{Kind, LONGEST_QUICK, Pace};

use crate::engine::{NamedTest, SplitMix64};
use crate::host::process::End;
use crate::host::{Outcome, lock};
use crate::judge::{Executable, LONGEST_SERVED, Language, ScratchFolder, read_whole};
use crate::script::shapes::Shape;

/// The generator's tests that count as planned, and the most bytes of one.
const PLANNED_SEEDS: u64 = 20;
const LONGEST_GENERATED: u64 = 256 << 20;
/// Generator seeds start this far apart, so that the tests of one `--seed` are not those of the next.
const SEEDS_APART: u64 = 1_000_000;
/// After this many draws in a row with no new test, the search ends.
const MOST_MISSES: u32 = 300;
/// What the name of a changed test starts with.
const CHANGED: &str = "changed-";
/// Most random tests are tiny, since those are cheap, and show most mistakes of logic.
const SIZES: [(u64, u64); 6] = [(20, 4), (54, 8), (78, 20), (92, 100), (99, 3000), (100, 200_000)];

/// After this many draws in a row with no quick test, a slow one will do.
const PATIENT_MISSES: u32 = 40;
/// Of the planned tests that are as hopeless as the many before them, and take this long to refuse, few are tried.
const SLOW_REFUSAL: Duration = Duration::from_millis(10);

#[derive(Debug, Clone)]
pub enum TestOrigin {
    Own(OwnTest),
    Generator,
    /// stonemill made the test, so a validator may well refuse it.
    Made,
}

#[derive(Debug)]
pub struct Candidate {
    pub test: NamedTest,
    pub origin: TestOrigin,
    pub is_planned: bool,
    /// The shape that a planned test was put in.
    shape: Option<Shape>,
}

type Planned<'a> = Box<dyn Iterator<Item = Outcome<Candidate>> + Send + 'a>;

pub struct Sources<'a> {
    context: &'a StressContext<'a>,
    planned: Planned<'a>,
    pub is_plan_done: bool,
    is_exhausted: bool,
    /// How many distinct tests have followed the planned ones.
    generated: u64,
    random: SplitMix64,
    /// How many random tests, or generator seeds, have been drawn.
    drawn: u64,
    pub corpus: Corpus,
    dictionary: Dictionary,
    pace: Pace,
    /// How long building had taken when the latest test was given out.
    building: Duration,
    /// For the latest 64 random tests and the latest 64 mutated ones: a bit for each that the validators refused.
    refusals: [u64; 2],
    /// The same for the planned tests of each shape, as a count.
    refusals_in_a_row: HashMap<Option<usize>, u32>,
    seen: HashSet<u64>,
    hasher: RandomState,
    pub invariants: Invariants,
}

/// A package's samples come first, and its other tests after the small ones of its script.
fn plan<'a>(context: &'a StressContext<'a>) -> Planned<'a> {
    const SMALL_FIRST: usize = 30;
    const NEAR_MISSES_UP_TO: usize = 4096;
    let (samples, secret): (Vec<_>, Vec<_>) =
        context.own_tests.iter().partition(|test| test.name.starts_with("sample"));
    let planned = |test, origin, shape| Candidate { test, origin, is_planned: true, shape };
    let own = move |test: &OwnTest| {
        Ok(planned(NamedTest::new(test.name.clone(), test.load(&test.input)?), TestOrigin::Own(test.clone()), None))
    };
    let suite =
        context.problem.generator().ok().filter(|_| context.stress.generator.is_none() && context.has_answers());
    let mut random = SplitMix64(context.stress.seed).fork(1);
    let made = suite.into_iter().flat_map(|suite| suite.planned_tests(context.stress.seed)).flat_map(move |test| {
        let model = test.as_ref().ok().filter(|test| test.invites_shapes);
        let model =
            model.and_then(|test| Some((test.name.clone(), test.is_large, context.outlined(test.text.clone())?)));
        let mut random = SplitMix64(random.draw());
        once(test.map(|test| planned(test, TestOrigin::Made, None))).chain(Shape::all().into_iter().flat_map(
            move |shape| {
                let Some((name, is_large, model)) = &model else { return Vec::new() };
                let name = format!("{name}-{shape}").to_lowercase();
                let shaped = model.arranged(shape, &mut random);
                let small = shaped.as_ref().filter(|text| text.len() <= NEAR_MISSES_UP_TO);
                let small = small.and_then(|text| context.outlined(text.clone()));
                let near_misses = [(); 2]
                    .map(|()| (format!("{name}-nearly"), small.as_ref().and_then(|test| test.swapped(&mut random))));
                let tests = once((name, shaped)).chain(near_misses);
                tests
                    .filter_map(|(name, text)| Some(NamedTest { is_large: *is_large, ..NamedTest::new(name, text?) }))
                    .map(|test| Ok(planned(test, TestOrigin::Made, Some(shape))))
                    .collect()
            },
        ))
    });
    // If a package's script cannot generate, its own tests can still be mutated, so the error is ignored.
    let is_needed = context.own_tests.is_empty();
    let mut made = made.filter(move |test| is_needed || test.is_ok()).fuse();
    let mut secret = secret.into_iter().map(own);
    let mut count = 0;
    Box::new(samples.into_iter().map(own).chain(std::iter::from_fn(move || {
        count += 1;
        (count <= SMALL_FIRST).then(|| made.next()).flatten().or_else(|| secret.next()).or_else(|| made.next())
    })))
}

fn dictionary(context: &StressContext<'_>) -> Dictionary {
    const MOST_TESTS: usize = 8;
    const LONGEST_FILE: u64 = 1 << 20;
    let mut dictionary = Dictionary::default();
    let programs = [Some(&context.stress.solution.executable), context.stress.reference.as_ref()];
    for program in programs.into_iter().flatten() {
        // A command such as `python3 a.py` names its source.
        let named = program.files().filter(|file| Language::of(file).is_some() && program.sources.files.is_empty());
        program
            .sources
            .files
            .values()
            .cloned()
            .chain(named.flat_map(read_whole))
            .for_each(|source| dictionary.add_source(&source));
    }
    context.peers.iter().flat_map(|peers| peers.sources()).for_each(|source| dictionary.add_source(&source));
    for test in context.own_tests.iter().take(MOST_TESTS) {
        let files =
            once(&test.input).chain(&test.answer).filter(|file| file.size().is_some_and(|size| size <= LONGEST_FILE));
        files.flat_map(|file| test.load(file)).for_each(|text| dictionary.add_test(&text));
    }
    dictionary
}

impl<'a> Sources<'a> {
    pub fn new(context: &'a StressContext<'a>) -> Self {
        Self {
            context,
            planned: plan(context),
            is_plan_done: false,
            is_exhausted: false,
            generated: 0,
            random: SplitMix64(context.stress.seed).fork(2),
            drawn: 0,
            corpus: Corpus::new(context.own_tests.len()),
            dictionary: dictionary(context),
            pace: Pace::new(context.stress.is_timed()),
            building: Duration::ZERO,
            refusals: [0; 2],
            refusals_in_a_row: HashMap::new(),
            seen: HashSet::new(),
            hasher: RandomState::new(),
            invariants: Invariants::default(),
        }
    }

    fn is_new(&mut self, text: &[u8]) -> bool {
        self.seen.insert(self.hasher.hash_one(text))
    }

    /// `None` when no new test can be found.
    pub fn next(&mut self) -> Outcome<Option<Candidate>> {
        let StressContext { screen, stress, .. } = self.context;
        let building = *lock(&self.context.building);
        self.pace.end(building - std::mem::replace(&mut self.building, building));
        // A given `--budget` goes to the plan first.
        let takes_turns = screen.is_some() && stress.generator.is_none() && stress.budget.is_none();
        let is_due = takes_turns && self.pace.is_random_due() && !self.is_exhausted;
        let due = if is_due { self.next_random()? } else { None };
        if let Some(candidate) = due.map_or_else(|| self.next_planned(), |due| Ok(Some(due)))? {
            return Ok(Some(candidate));
        }
        let candidate = self.next_random()?;
        self.is_plan_done |=
            self.context.stress.generator.is_none() || self.drawn > PLANNED_SEEDS || candidate.is_none();
        Ok(candidate)
    }

    fn next_planned(&mut self) -> Outcome<Option<Candidate>> {
        while let Some(candidate) = self.planned.next().transpose()? {
            let Candidate { test, origin, shape, .. } = &candidate;
            // A large test takes long to refuse, and is seldom legal where the small ones of its shape were not.
            let refusals = self.refusals_in_a_row.get(&shape.map(|own| own as usize)).copied().unwrap_or(0);
            let is_slow = test.text.len() > LONGEST_SERVED
                || self.pace.latest > SLOW_REFUSAL && self.random.fork(test.text.len() as u64).up_to(4) > 1;
            let is_hopeless = is_slow && refusals >= if shape.is_some() { 6 } else { 16 };
            // A package's own tests are noted too, so that a copy of one never counts as new.
            let is_new = self.is_new(&test.text);
            if matches!(origin, TestOrigin::Own(_)) || !is_hopeless && (is_new || test.is_large) {
                self.pace.begin(Kind::Planned, test.text.len(), false);
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    fn next_random(&mut self) -> Outcome<Option<Candidate>> {
        for misses in (0..MOST_MISSES).filter(|_| self.context.has_answers()) {
            // A game's tests are all long, and quick to solve.
            let allows_slow =
                self.pace.allows_slow() || misses >= PATIENT_MISSES || self.context.problem.game.is_some();
            self.drawn += 1;
            let (test, origin) = match &self.context.stress.generator {
                Some(generator) => (Some(self.generate(generator)?), TestOrigin::Generator),
                None => (self.draw(allows_slow), TestOrigin::Made),
            };
            if let Some(test) = test.filter(|test| self.is_new(&test.text)) {
                self.generated += 1;
                let is_costly = self.context.is_costly(&test.text);
                let kind = if is_costly || test.text.len() > LONGEST_QUICK { Kind::Slow } else { Kind::Quick };
                self.pace.begin(kind, test.text.len(), is_costly);
                return Ok(Some(Candidate { test, origin, is_planned: false, shape: None }));
            }
        }
        let is_first_time = !std::mem::replace(&mut self.is_exhausted, true);
        if self.context.stress.generator.is_some() && self.generated == 1 && is_first_time {
            let gap = "nothing new was tried: the generator gives one test for every seed, which is its last argument";
            self.context.note_gap(gap.to_owned());
        }
        Ok(None)
    }

    /// Goes on with the random tests.
    pub fn drop_plan(&mut self) {
        self.planned = Box::new(std::iter::empty());
    }

    /// Takes the validators' verdict on a test.
    pub fn learn(&mut self, candidate: &Candidate, is_legal: bool) {
        if candidate.is_planned && matches!(candidate.origin, TestOrigin::Made) {
            let count = self.refusals_in_a_row.entry(candidate.shape.map(|own| own as usize)).or_default();
            *count = if is_legal { 0 } else { *count + 1 };
        }
        let refusals = &mut self.refusals[usize::from(candidate.test.name.starts_with(CHANGED))];
        *refusals = *refusals << 1 | u64::from(!is_legal);
    }

    fn generate(&mut self, generator: &Executable) -> Outcome<NamedTest> {
        // Many generators read the seed into a 32-bit integer.
        let seed = self.context.stress.seed.wrapping_mul(SEEDS_APART).wrapping_add(self.drawn) % (1 << 31);
        let mut run = generator.with_arguments([seed.to_string()]);
        let scratch = ScratchFolder::new()?;
        (run.output, run.bounds.output) = (Some(scratch.path("test").into()), LONGEST_GENERATED);
        let finished = run.run()?;
        let end = &finished.end;
        let said = finished.crash_message();
        let hint = finished.refusal_hint();
        let is_thwarted = !hint.is_empty() && scratch.path("test").metadata().is_ok_and(|test| test.len() == 0);
        if *end != End::Exit(0) || is_thwarted {
            return Err(unable!("the generator failed with seed {seed} ({end}){said}{hint}"));
        }
        let text = read_whole(&scratch.path("test"))?;
        self.context.outlined(text.clone()).inspect(|test| self.invariants.learn(test));
        Ok(NamedTest::new(format!("the generator's seed {seed}"), text))
    }

    /// Draws a random test, or mutates an earlier one. The more random tests the validators refuse, the more often it
    /// mutates.
    fn draw(&mut self, allows_slow: bool) -> Option<NamedTest> {
        let mut random = self.random.fork(self.drawn);
        let number = self.drawn;
        let context = self.context;
        let is_spared = |text: &[u8]| !allows_slow && (text.len() > LONGEST_QUICK || context.is_costly(text));
        // A game's own random tests know its rules better than any change does.
        let share = if self.context.problem.game.is_some() { 12 } else { 48 };
        let changes = random.up_to(80) <= share + u64::from(self.refusals[0].count_ones()) * (78 - share) / 64;
        let Some(suite) = self.context.problem.generator().ok().filter(|_| !changes) else {
            let text = self.mutant(allows_slow, &mut random).filter(|text| !is_spared(text))?;
            return Some(NamedTest::new(format!("{CHANGED}{number}"), text));
        };
        let percentile = random.up_to(100);
        let most = SIZES.iter().find(|&&(share, _)| percentile <= share)?.1;
        let most = if allows_slow { most } else { most.min(100) };
        let mut size = most / 8 + random.up_to(most - most / 8);
        loop {
            let mut text = suite.random_test(SplitMix64(random.draw()), size)?;
            if random.up_to(80) <= 8 + u64::from(self.refusals[0].count_ones()) {
                let model = self.context.outlined(text.clone());
                text = model.and_then(|model| model.arranged_anyhow(&mut random)).unwrap_or(text);
            }
            if !is_spared(&text) {
                return Some(NamedTest::new(format!("random-{number}"), text));
            }
            size = Some((size * 3 / 4).min(8 * size.isqrt())).filter(|&size| size > 0)?;
        }
    }

    fn mutant(&mut self, allows_slow: bool, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let mut text = self.corpus.model(random).filter(|text| allows_slow || text.len() <= LONGEST_QUICK)?.to_vec();
        // Where most changes are refused, several at once nearly always are.
        let most = if self.refusals[1].count_ones() > 32 { 2 } else { 8 };
        for _ in 0..random.pick(&[1, 1, 1, 2, 2, 3, 5, 8]).min(most) {
            // A change may leave a text that its script no longer reads. The validators then have the last word.
            let Some(test) = self.context.outlined(text.clone()).filter(|_| text.len() <= 4 * LONGEST_SERVED) else {
                break;
            };
            let changed = match random.up_to(10) {
                1 => self
                    .context
                    .outlined(self.corpus.model(random)?.to_vec())
                    .and_then(|other| test.crossed(&other, random)),
                _ => test.mutated(&self.dictionary, random),
            };
            text = changed.unwrap_or(text);
        }
        Some(text)
    }
}

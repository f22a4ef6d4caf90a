//! Shrinking and diagnosis, on solutions that are functions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::diagnose::Evidence;
use super::dictionary::Dictionary;
use super::edit::{Invariants, Outlined};
use super::judge::{Judge, Trial};
use super::shrink::{Deadline, shrink};
use super::timing::{Slowness, slowness};

use crate::engine::{Engine, Input, NamedTest, SplitMix64, Strictness};
use crate::games::game::{Game, Mistake, Symptom, Test, one_by_one};
use crate::games::games;
use crate::host::process::{End, Finished};
use crate::host::{Failure, Outcome};
use crate::judge::{Problem, Verdict};
use crate::script::Script;
use crate::script::shapes::Shape;
use crate::tools::infer::Inferred;
use crate::tools::infer::tests::inferred;

fn open(name: &str) -> Arc<Problem> {
    Problem::open(name.as_ref(), &Default::default()).unwrap().into()
}

fn script(source: &str) -> Arc<Problem> {
    let file = tempfile::Builder::new().suffix(".ctd").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    open(file.path().to_str().unwrap())
}

fn is_legal(problem: &Problem, text: &[u8]) -> bool {
    let validators = problem.validators().unwrap();
    let strictness = Strictness::CONTEST;
    let mut engine = Engine::new().with_threads(1);
    validators[0].validate(&mut engine, Input::bytes(text), strictness).is_ok()
}

/// A solution that gives a verdict on each part of a legal text.
struct Pretend<F> {
    problem: Arc<Problem>,
    solution: F,
}

impl<F: FnMut(&[u8]) -> Vec<Verdict>> Judge for Pretend<F> {
    fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        Some(Outlined { outline: self.problem.outline(&text)?, text })
    }

    fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>> {
        if !is_legal(&self.problem, &input) {
            return Ok(None);
        }
        let verdicts = (self.solution)(&input);
        let failed = verdicts.iter().position(|&verdict| verdict != Verdict::Accepted);
        let verdict = failed.map_or(Verdict::Accepted, |case| verdicts[case]);
        let lines = verdicts.iter().map(|&verdict| if verdict == Verdict::Accepted { "right\n" } else { "wrong\n" });
        let end = End::Exit(0);
        let (wall, waited, cpu, peak_memory, stderr, exception, refusal) = Default::default();
        Ok(Some(Trial {
            verdict,
            detail: String::new(),
            wrong_word: failed.filter(|_| verdict == Verdict::WrongAnswer),
            expected: Some("right\n".repeat(verdicts.len()).into()),
            output: lines.collect::<String>().into(),
            finished: Finished { end, wall, waited, cpu, peak_memory, stderr, exception, refusal },
            input,
        }))
    }
}

/// A solution to a game, which gives a verdict on a case, and knows the cases before it.
fn player(game: &str, mut solution: impl FnMut(&[Vec<u64>], &[u64]) -> Verdict) -> impl Judge {
    let rules = open(game);
    let solution = move |text: &[u8]| {
        let test = rules.solver().unwrap().cases(text);
        (0..test.len()).map(|case| solution(&test[..case], &test[case])).collect()
    };
    Pretend { problem: open(game), solution }
}

fn wrong_if(wrong: bool) -> Verdict {
    if wrong { Verdict::WrongAnswer } else { Verdict::Accepted }
}

/// 40 cases of up to 200 piles, each of them a multiple of 3 above 1000.
fn large_test() -> Test {
    (1..=40).map(|case| (0..5 * case).map(|place| 1002 + 3 * (place * place * 7919 % 100_000_007)).collect()).collect()
}

fn within(budget: Duration) -> Deadline {
    Deadline { end: Instant::now() + budget, reward: Duration::ZERO, tests: usize::MAX }
}

fn shrunk(game: &str, test: Test, budget: Duration, judge: &mut dyn Judge) -> Outcome<(Test, bool)> {
    let game = open(game);
    let found = judge.run(game.solver().unwrap().text(&test))?.unwrap();
    assert_ne!(found.verdict, Verdict::Accepted);
    let (trial, minimal) = shrink(judge, None, found, within(budget))?;
    Ok((game.solver().unwrap().cases(&trial.input), minimal))
}

const AMPLE: Duration = Duration::from_secs(3600);

#[track_caller]
fn assert_shrinks(test: Test, solution: impl FnMut(&[Vec<u64>], &[u64]) -> Verdict, expected: &[&[u64]]) {
    let (test, minimal) = shrunk("ankgame", test, AMPLE, &mut player("ankgame", solution)).unwrap();
    assert!(test == expected && minimal, "{test:?}");
}

#[test]
fn a_failure_comes_down_to_its_least_witness() {
    let any_pile =
        |wrong: fn(u64) -> bool| move |_: &[Vec<u64>], piles: &[u64]| wrong_if(piles.iter().any(|&p| wrong(p)));
    assert_shrinks(large_test(), any_pile(|pile| pile > 77_777), &[&[77_778]]);
    assert_shrinks(large_test(), any_pile(|pile| pile > 100 && pile % 2 == 1), &[&[101]]);
    assert_shrinks(large_test(), |_, piles| wrong_if(piles.len() >= 13), &[&[1; 13]]);
}

#[test]
fn equal_piles_are_lowered_together_and_parity_is_kept() {
    let mut test = large_test();
    test[30][100] = test[30][3];
    let has_repeat = |piles: &[u64]| (1..piles.len()).any(|at| piles[at] > 5 && piles[..at].contains(&piles[at]));
    assert_shrinks(test, |_, piles| wrong_if(has_repeat(piles)), &[&[6, 6]]);
    assert_shrinks(vec![vec![9; 11]], |_, piles| wrong_if(piles.len() % 2 == 1 && piles.len() > 1), &[&[1; 3]]);
}

#[test]
fn an_earlier_case_stays_if_the_failure_needs_it() {
    let solution = |before: &[Vec<u64>], _: &[u64]| wrong_if(before.iter().any(|piles| piles.len() >= 3));
    assert_shrinks(large_test(), solution, &[&[1, 1, 1], &[1]]);
}

#[test]
fn another_verdict_is_not_the_same_failure() {
    let solution =
        |_: &[Vec<u64>], piles: &[u64]| if piles.len() < 4 { Verdict::RuntimeError } else { Verdict::WrongAnswer };
    assert_shrinks(large_test(), solution, &[&[1; 4]]);
}

#[test]
fn a_run_that_only_just_times_out_is_not_taken() {
    let mut always_slow_but_never_killed = player("ankgame", |_, _| Verdict::TimeLimit);
    let test = vec![vec![5, 6], vec![7]];
    assert_eq!(shrunk("ankgame", test.clone(), AMPLE, &mut always_slow_but_never_killed).unwrap(), (test, true));
}

#[test]
fn only_legal_tests_are_tried() {
    let mut judge = player("puppygm", |_, stacks| {
        assert!(stacks.len() == 2 && !stacks.contains(&0), "{stacks:?}");
        wrong_if(stacks[1] >= 50)
    });
    let test = vec![vec![3, 4], vec![9000, 777], vec![5, 6]];
    assert_eq!(shrunk("puppygm", test, AMPLE, &mut judge).unwrap(), (vec![vec![1, 50]], true));
}

#[test]
fn shrinking_ends_with_its_budget_or_its_judge() {
    let mut judge = player("ankgame", |_, _| Verdict::WrongAnswer);
    assert_eq!(shrunk("ankgame", large_test(), Duration::ZERO, &mut judge).unwrap(), (large_test(), false));

    struct OnlyOnce<J>(J, bool);
    impl<J: Judge> Judge for OnlyOnce<J> {
        fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
            self.0.outlined(text)
        }

        fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>> {
            if std::mem::replace(&mut self.1, true) { Err(Failure::unable("broken")) } else { self.0.run(input) }
        }
    }
    assert_eq!(shrunk("ankgame", large_test(), AMPLE, &mut OnlyOnce(judge, false)).unwrap_err().message, "broken");
}

fn diagnosis(test: Test, solution: impl FnMut(&[Vec<u64>], &[u64]) -> Verdict) -> Option<&'static str> {
    const ON_SEVENS: Mistake = Mistake {
        id: "sevens",
        advice: "",
        symptom: Symptom::Prints(|piles, right, found| (found != right) == piles.contains(&7)),
        probes: || one_by_one([vec![7], vec![1, 7], vec![8]]),
    };
    const ONE_PROBE: Mistake = Mistake {
        id: "nines",
        symptom: Symptom::FailsOn(|test| test[0].contains(&9)),
        probes: || one_by_one([vec![9], vec![8]]),
        ..ON_SEVENS
    };
    let game = &Game { mistakes: &[ON_SEVENS, ONE_PROBE], ..games().next().unwrap() };
    let mut judge = player("ankgame", solution);
    let origin = &NamedTest::default();
    let found = &judge.run(game.text(&test)).unwrap().unwrap();
    let evidence = Evidence { game: Some(game), has_cases: true, slowness: None, origin, found, smallest: found };
    evidence.diagnose(&mut judge).unwrap().map(|hint| hint.id)
}

#[test]
fn a_mistake_is_named_only_if_all_its_probes_agree_and_two_go_wrong() {
    assert_eq!(diagnosis(vec![vec![7, 2]], |_, piles| wrong_if(piles.contains(&7))), Some("sevens"));
    assert_eq!(diagnosis(vec![vec![7, 2]], |_, piles| wrong_if(piles.iter().any(|&pile| pile >= 7))), None);
    assert_eq!(diagnosis(vec![vec![7, 2]], |_, piles| wrong_if(piles[0] == 7)), None);
    assert_eq!(diagnosis(vec![vec![9]], |_, piles| wrong_if(piles.contains(&9))), None);
}

#[test]
fn state_is_blamed_only_if_the_case_is_right_alone() {
    assert_eq!(diagnosis(vec![vec![1], vec![2]], |before, _| wrong_if(!before.is_empty())), Some("leftover-state"));
    assert_eq!(diagnosis(vec![vec![1], vec![2]], |_, piles| wrong_if(piles == [2])), None);
}

fn rows(text: &[u8]) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect();
    str::from_utf8(text).unwrap().lines().map(numbers).collect()
}

/// Has the problem's tests outlined by a script that is inferred from `tests`, in place of its own.
fn guess(problem: &Problem, tests: &[Vec<u8>]) {
    let Inferred { script, outline, .. } = inferred(tests).unwrap();
    problem.guess(Script::new("", script.as_bytes()).unwrap(), Script::new("", outline.as_bytes()).unwrap());
}

/// What the first of the script's tests of some size, on which `fails` holds, comes down to.
fn least_witness(source: &str, guesses: bool, fails: fn(&[u8]) -> bool) -> String {
    let mut judge = Pretend { problem: script(source), solution: |text: &[u8]| vec![wrong_if(fails(text))] };
    let tests = (0..2000).filter_map(|seed| judge.problem.generator().unwrap().random_test(SplitMix64(seed), 200));
    if guesses {
        guess(&judge.problem, &Vec::from_iter(tests.clone().take(8)));
    }
    let test = tests.filter(|text| text.len() > 400).find(|text| fails(text)).expect("some test fails");
    let found = judge.run(test).unwrap().unwrap();
    let (trial, is_minimal) = shrink(&mut judge, None, found, within(AMPLE)).unwrap();
    assert!(is_minimal);
    String::from_utf8(trial.input).unwrap().replace('\n', "/")
}

const LIST: &str = "INT(1, 1000, n) NEWLINE REP(n, SPACE) INT(-10^9, 10^9) END NEWLINE";
const GRAPH: &str = "INT(1, 1000, n) SPACE INT(0, 1000, m) NEWLINE REP(m) INT(1, n) SPACE INT(1, n) NEWLINE END";
const GRID: &str =
    r#"INT(1, 30, n) SPACE INT(1, 30, m) NEWLINE REP(n) REGEX("[ab]+", s) ASSERT(STRLEN(s) == m) NEWLINE END"#;
const CASES: &str = "INT(1, 50, t) NEWLINE REP(t) INT(1, 500, n) NEWLINE REP(n, SPACE) INT(0, 999) END NEWLINE END";
const TWO_LISTS: &str = "INT(1, 999, n) SPACE INT(1, n) NEWLINE REP(n, SPACE) INT(0, 999) END NEWLINE REP(n, SPACE) INT(0, 999) END NEWLINE";
const TREE: &str = "INT(2, 1000, n) NEWLINE REP(n - 1) INT(1, n) SPACE INT(1, n) NEWLINE END";

#[test]
fn counts_follow_their_lists_with_a_script_and_by_guessing() {
    type Fails = fn(&[u8]) -> bool;
    let all: [(&str, Fails, &str); 5] = [
        (LIST, |text| rows(text)[1].iter().any(|&value| value < -41.0), "1/-42/"),
        (GRAPH, |text| rows(text)[1..].iter().any(|edge| edge[0] > edge[1]), "2 1/2 1/"),
        (GRID, |text| text.windows(3).any(|three| three == b"bab"), "1 3/bab/"),
        (CASES, |text| rows(text).iter().skip(2).step_by(2).any(|case| case.len() > 1 && case[0] > 6.0), "1/2/7 0/"),
        (TWO_LISTS, |text| rows(text)[1].iter().zip(&rows(text)[2]).any(|(a, b)| *a > 4.0 && *b > 8.0), "1 1/5/9/"),
    ];
    for ((source, fails, expected), guesses) in all.into_iter().flat_map(|row| [(row, false), (row, true)]) {
        assert_eq!(least_witness(source, guesses, fails), expected, "guessing: {guesses}");
    }
}

#[test]
fn every_kind_of_list_and_value_shrinks() {
    type Fails = fn(&[u8]) -> bool;
    let has_large: Fails = |text| rows(text)[1..].iter().flatten().any(|&value| value >= 5.0);
    let all: [(&str, Fails, &str); 10] = [
        ("INT(1, 999, n) NEWLINE REP(2 * n, SPACE) INT(5, 99) END NEWLINE", has_large, "1/5 5/"),
        ("INT(1, 30, n) NEWLINE REP(n) REP(n, SPACE) INT(0, 99) END NEWLINE END", has_large, "1/5/"),
        ("INT(1, 30, n) NEWLINE REPI(i, n) REP(i + 1, SPACE) INT(0, 99) END NEWLINE END", has_large, "1/5/"),
        (
            "INT(1, 30, n) SPACE INT(1, 30, m) NEWLINE SET(all = n * m) REP(all) INT(0, 99) NEWLINE END",
            has_large,
            "1 1/5/",
        ),
        ("INT(3, 9) NEWLINE WHILE(!ISEOF) INT(0, 99) SPACE INT(-9, -2) NEWLINE END", has_large, "3/5 -2/"),
        ("INT(1, 999, n) NEWLINE REP(n) FLOAT(-9, 9) NEWLINE END", has_large, "1/5/"),
        ("INT(1, 999, n) NEWLINE REP(n) FLOATP(-9, 9, 3, 3) NEWLINE END", has_large, "1/5.000/"),
        ("INT(1, 999, n) NEWLINE REP(n) INT(0, 10^30) NEWLINE END", has_large, "1/5/"),
        (
            "INT(1, 999, n) NEWLINE REPI(i, n, SPACE) INT(1, n, p[i]) END NEWLINE ASSERT(UNIQUE(p))",
            |text| rows(text)[1].windows(3).any(|three| three[0] > three[1] && three[1] > three[2]),
            "3/3 2 1/",
        ),
        // Only values that are raised let the list be short.
        (
            LIST,
            |text| rows(text)[1].iter().sum::<f64>() > 1.9e9 && rows(text)[1].iter().all(|&value| value >= 0.0),
            "2/950000000 950000001/",
        ),
    ];
    for (source, fails, expected) in all {
        assert_eq!(least_witness(source, false, fails), expected, "{source}");
    }
}

/// By walking from vertex 1.
fn is_tree(text: &[u8]) -> bool {
    let rows = rows(text);
    let mut reached = vec![1.0];
    while let Some(edge) = rows[1..].iter().find(|edge| reached.contains(&edge[0]) != reached.contains(&edge[1])) {
        reached.push(edge[usize::from(reached.contains(&edge[0]))]);
    }
    reached.len() == rows.len()
}

#[test]
fn a_generators_trees_stay_trees() {
    let solution = |text: &[u8]| {
        assert!(is_tree(text), "{}", text.escape_ascii());
        let ends = rows(text)[1..].concat();
        vec![wrong_if(ends.iter().any(|vertex| ends.iter().filter(|&end| end == vertex).count() > 3))]
    };
    let mut judge = Pretend { problem: script(TREE), solution };
    let mut invariants = Invariants::default();
    let model = judge.outlined(format!("100\n{}", "1 1\n".repeat(99)).into()).unwrap();
    let trees = Vec::from_iter((0..20).map(|seed| model.arranged(Shape::Tree, &mut SplitMix64(seed)).unwrap()));
    trees.iter().for_each(|tree| invariants.learn(&judge.outlined(tree.clone()).unwrap()));
    let found = judge.run(trees[0].clone()).unwrap().unwrap();
    assert_eq!(
        shrink(&mut judge, Some(&invariants), found, within(AMPLE)).unwrap().0.input,
        b"5\n1 2\n1 3\n1 4\n1 5\n"
    );
}

#[test]
fn a_scripts_tests_are_legal_and_no_change_to_one_panics() {
    for path in glob::glob("tests/scripts/*.ctd").unwrap() {
        let problem = open(path.unwrap().to_str().unwrap());
        let mut random = SplitMix64(1);
        let mut legal = 0;
        let suite = problem.generator().unwrap();
        let planned = suite.planned_tests(1).take(80).map(|test| test.unwrap().text);
        let tests =
            Vec::from_iter(planned.chain((0..60).filter_map(|seed| suite.random_test(SplitMix64(seed), 1 + seed))));
        guess(&problem, &tests);
        let mut dictionary = Dictionary::default();
        dictionary.add_source(b"if (word == \"special\" && n < 9000000000000000000) return 47;");
        for text in &tests {
            assert!(is_legal(&problem, text), "{}: {}", problem.name, text.escape_ascii());
            for outline in [suite.outline(text), problem.outline(text)] {
                let test = Outlined { outline: outline.unwrap(), text: text.clone() };
                let other = &tests[random.below(tests.len())];
                let crossed = test
                    .crossed(&Outlined { outline: suite.outline(other).unwrap(), text: other.clone() }, &mut random);
                Invariants::default().learn(&test);
                let changed = (0..3).filter_map(|_| test.mutated(&dictionary, &mut random)).chain(crossed);
                let changed = changed.filter(|changed| changed.len() < 1 << 16);
                let changed = changed.inspect(|changed| drop((suite.outline(changed), problem.outline(changed))));
                legal += changed.filter(|changed| changed != text && is_legal(&problem, changed)).count();
            }
        }
        assert!(legal > 10, "{}: {legal}", problem.name);
    }
}

/// Gives each run of another judge its processor time.
struct Timed<J, F>(J, F);

impl<J: Judge, F: FnMut(f64) -> f64> Judge for Timed<J, F> {
    fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        self.0.outlined(text)
    }

    fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>> {
        let user = Duration::from_secs_f64(self.1(input.len() as f64));
        let mut trial = self.0.run(input)?;
        trial.iter_mut().for_each(|trial| trial.finished.cpu.user = user);
        Ok(trial)
    }
}

#[test]
fn growth_is_measured_on_a_busy_machine_too() {
    let problem = script("INT(1, 10^5, n) NEWLINE REP(n) INT(1, 1) NEWLINE END");
    let input = format!("20000\n{}", "1\n".repeat(20_000));
    for (seed, power) in (0..20).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let judge = Pretend { problem: problem.clone(), solution: |_: &[u8]| vec![Verdict::Accepted] };
        let mut random = SplitMix64(seed);
        let time = |bytes: f64| (0.001 + 2.0 * (bytes / 40_000.0).powi(power)) * random.pick(&[1.0, 1.6, 2.2]);
        let found = slowness(&mut Timed(judge, time), input.as_bytes(), Duration::from_secs(1)).unwrap();
        assert!(matches!(found, Some(Slowness::Size { power: Some(own), .. }) if own == power as u32), "{found:?}");
    }
}

#[test]
fn growth_that_is_steeper_than_linear_is_named() {
    let list = script("INT(1, 10^5, n) NEWLINE REP(n) INT(1, 1) NEWLINE END");
    let ankgame = open("ankgame");
    for (problem, start, power, expected) in [
        (&list, "", 1, None),
        (&list, "", 2, Some("steep-growth")),
        (&list, "", 3, Some("steep-growth")),
        (&ankgame, "1\n", 2, Some("quadratic-counting")),
    ] {
        let separator = if start.is_empty() { "\n" } else { " " };
        let input = format!("{start}20000\n{}\n", ["1"; 20_000].join(separator));
        let judge = Pretend { problem: problem.clone(), solution: |_: &[u8]| vec![Verdict::Accepted] };
        let judge = &mut Timed(judge, |bytes: f64| 0.001 + 20.0 * (bytes / 40_000.0).powi(power));
        let slowness = slowness(judge, input.as_bytes(), Duration::from_secs(1)).unwrap();
        let found = &Trial { verdict: Verdict::TimeLimit, ..judge.run(input.into()).unwrap().unwrap() };
        let game = problem.solver().ok();
        let origin = &NamedTest::default();
        let evidence = Evidence { game, has_cases: false, slowness: slowness.as_ref(), origin, found, smallest: found };
        assert_eq!(evidence.diagnose(judge).unwrap().map(|hint| hint.id), expected, "{slowness:?}");
    }
}

/// A solution that takes one time on the values that are all 7, and another on any others.
struct SlowOnSevens<J>(J, [f64; 2]);

impl<J: Judge> Judge for SlowOnSevens<J> {
    fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        self.0.outlined(text)
    }

    fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>> {
        self.run_within(Duration::from_millis(500), input)
    }

    fn run_within(&mut self, limit: Duration, input: Vec<u8>) -> Outcome<Option<Trial>> {
        let user = Duration::from_secs_f64(self.1[usize::from(!input.ends_with(b"\n7\n7\n"))]);
        let mut trial = self.0.run(input)?.unwrap();
        trial.finished.cpu.user = user;
        trial.verdict = if user > limit { Verdict::TimeLimit } else { Verdict::Accepted };
        Ok(Some(trial))
    }
}

#[test]
fn a_killer_input_is_named_on_a_slow_machine_too() {
    let problem = script("INT(1, 10^5, n) NEWLINE REP(n) INT(1, 10^9) NEWLINE END");
    let input = format!("200\n{}", "7\n".repeat(200));
    for (times, is_killer) in [([1.1, 0.2], true), ([40.0, 0.8], true), ([40.0, 1.1], true), ([1.1, 0.8], false)] {
        let judge = Pretend { problem: problem.clone(), solution: |_: &[u8]| vec![Verdict::Accepted] };
        let found = slowness(&mut SlowOnSevens(judge, times), input.as_bytes(), Duration::from_secs(1)).unwrap();
        assert_eq!(matches!(found, Some(Slowness::Values(_))), is_killer, "{times:?}");
    }
}

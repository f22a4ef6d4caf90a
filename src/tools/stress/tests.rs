//! Shrinking and diagnosis, on solutions that are functions.

use std::time::{Duration, Instant};

use super::diagnose::diagnose;
use super::judge::{Judge, Trial};
use super::shrink::shrink;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{End, Finished};
use crate::problems::definition::{Mistake, Symptom, Test, one_by_one};
use crate::tools::runner::Verdict;

/// A solution that gives a verdict on a case, and knows the cases before it.
struct Pretend<F>(F);

impl<F: FnMut(&[Vec<u64>], &[u64]) -> Verdict> Judge for Pretend<F> {
    fn run(&mut self, test: Test) -> Outcome<Trial> {
        let verdicts: Vec<Verdict> = (0..test.len()).map(|case| self.0(&test[..case], &test[case])).collect();
        let failed = verdicts.iter().position(|&verdict| verdict != Verdict::Accepted);
        let verdict = failed.map_or(Verdict::Accepted, |case| verdicts[case]);
        let lines = verdicts.iter().map(|&verdict| if verdict == Verdict::Accepted { "right\n" } else { "wrong\n" });
        let (end, cpu) = (End::Exit(0), Default::default());
        Ok(Trial {
            verdict,
            detail: String::new(),
            wrong_case: failed.filter(|_| verdict == Verdict::WrongAnswer),
            expected: "right\n".repeat(test.len()).into(),
            output: lines.collect::<String>().into(),
            finished: Finished { end, wall: Duration::ZERO, cpu, peak_memory: 0, stderr: String::new() },
            test,
        })
    }
}

fn wrong_if(wrong: bool) -> Verdict {
    if wrong { Verdict::WrongAnswer } else { Verdict::Accepted }
}

/// 40 cases of up to 200 piles, each of them a multiple of 3 above 1000.
fn large_test() -> Test {
    (1..=40).map(|case| (0..5 * case).map(|place| 1002 + 3 * (place * place * 7919 % 100_000_007)).collect()).collect()
}

fn shrunk(problem: &str, test: Test, budget: Duration, judge: &mut dyn Judge) -> Outcome<(Test, bool)> {
    let (problem, found) = (crate::problems::open(problem.as_ref()).unwrap().unwrap(), judge.run(test)?);
    assert_ne!(found.verdict, Verdict::Accepted);
    let (trial, minimal) = shrink(judge, problem.stress_suite()?, found, Instant::now() + budget)?;
    Ok((trial.test, minimal))
}

const AMPLE: Duration = Duration::from_secs(3600);

#[track_caller]
fn assert_shrinks(test: Test, solution: impl FnMut(&[Vec<u64>], &[u64]) -> Verdict, expected: &[&[u64]]) {
    let (test, minimal) = shrunk("ankgame", test, AMPLE, &mut Pretend(solution)).unwrap();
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
    let mut always_slow_but_never_killed = Pretend(|_: &[Vec<u64>], _: &[u64]| Verdict::TimeLimit);
    let test = vec![vec![5, 6], vec![7]];
    assert_eq!(shrunk("ankgame", test.clone(), AMPLE, &mut always_slow_but_never_killed).unwrap(), (test, true));
}

#[test]
fn only_legal_tests_are_tried() {
    let mut judge = Pretend(|_: &[Vec<u64>], stacks: &[u64]| {
        assert!(stacks.len() == 2 && !stacks.contains(&0), "{stacks:?}");
        wrong_if(stacks[1] >= 50)
    });
    let test = vec![vec![3, 4], vec![9000, 777], vec![5, 6]];
    assert_eq!(shrunk("puppygm", test, AMPLE, &mut judge).unwrap(), (vec![vec![1, 50]], true));
}

#[test]
fn shrinking_ends_with_its_budget_or_its_judge() {
    let mut judge = Pretend(|_: &[Vec<u64>], _: &[u64]| Verdict::WrongAnswer);
    assert_eq!(shrunk("ankgame", large_test(), Duration::ZERO, &mut judge).unwrap(), (large_test(), false));

    struct OnlyOnce<J>(Option<J>);
    impl<J: Judge> Judge for OnlyOnce<J> {
        fn run(&mut self, test: Test) -> Outcome<Trial> {
            self.0.take().ok_or_else(|| Failure::unable("broken"))?.run(test)
        }
    }
    assert_eq!(shrunk("ankgame", large_test(), AMPLE, &mut OnlyOnce(Some(judge))).unwrap_err().message, "broken");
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
    let mut judge = Pretend(solution);
    let failure = judge.run(test).unwrap();
    diagnose(&mut judge, &[ON_SEVENS, ONE_PROBE], &failure).unwrap().map(|diagnosis| diagnosis.id)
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

//! Running one submission on a package's tests. No test is run twice, whichever groups and time limits ask for it.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{SetRun, TestRun};
use crate::engine::Engine;
use crate::host::{Failure, Outcome, UNABLE, lock};
use crate::judge::check::Check;
use crate::judge::package::scoring::Group;
use crate::judge::package::{Package, Submission};
use crate::judge::sets::TestSet;
use crate::judge::sets::report::{Scores, TestResult};
use crate::judge::{Grades, Limits, Mark, Solution, SpareFolders, Verdict, grade};

/// A set of tests, with what their package says of them.
pub struct PackageTests<'a> {
    pub set: &'a TestSet,
    pub names: Vec<String>,
    pub root: Group,
    /// For each test, the first that is the same file and has the same settings. Groups often share tests by links.
    pub twins: Vec<usize>,
}

impl<'a> PackageTests<'a> {
    pub fn new(package: &Package, set: &'a TestSet) -> Outcome<Self> {
        let names = Vec::from_iter(set.tests.iter().map(|test| package.test_name(test.input.path())));
        let mut first = HashMap::new();
        let mut twins = Vec::new();
        for (place, (test, name)) in set.tests.iter().zip(&names).enumerate() {
            let setup = package.setup_at(name)?;
            let is_own =
                package.metadata.is_submit_answer || package.polygon.is_some() || !setup.files.files.is_empty();
            let files: Option<Vec<_>> = test.files().map(|file| file.place()).collect();
            let key = (files.filter(|_| !is_own).ok_or(place), setup.arguments, package.output_flags(name)?);
            twins.push(*first.entry(key).or_insert(place));
        }
        let mut root = package.groups(&names)?;
        if !set.is_whole_package() || set.lacks_tests {
            root.lift_ranges();
        }
        Ok(Self { set, root, names, twins })
    }

    /// Whether these are all of the package's tests, so that a score means something.
    pub fn is_complete(&self) -> bool {
        self.set.is_whole_package() && !self.set.lacks_tests
    }
}

/// What a submission got on a test, with the test's name.
pub type Judged = (String, TestResult, Mark);

/// What a submission got under one time limit.
pub struct Graded {
    pub grades: Grades,
    /// In the order of judging.
    pub results: Vec<Judged>,
}

impl Graded {
    pub fn scores(&self, is_complete: bool) -> Scores {
        let first_failure =
            self.results.iter().map(|(_, result, _)| result.verdict).find(|own| *own != Verdict::Accepted);
        Scores {
            score: self.grades.total.score.filter(|_| is_complete),
            groups: self.grades.groups.clone(),
            first_failure,
        }
    }
}

fn mark_of(run: &TestRun) -> Mark {
    Mark { verdict: run.result.verdict, feedback: run.feedback.clone() }
}

/// Grades with `results`, which judges some tests as [`grade`] asks.
fn graded(
    package: &Package,
    tests: &PackageTests<'_>,
    solution: &Solution,
    mut results: impl FnMut(&[usize], bool, &[Judged]) -> Outcome<Vec<TestRun>>,
) -> Outcome<Graded> {
    let mut judged = Vec::new();
    let mut run = |places: &[usize], stops_at_failure: bool| {
        let mut marks = Vec::new();
        for (run, &place) in results(places, stops_at_failure, &judged)?.into_iter().zip(places) {
            if run.result.code == UNABLE {
                return Err(Failure::unable(run.result.detail));
            }
            marks.push(mark_of(&run));
            judged.push((tests.names[place].clone(), run.result.clone(), mark_of(&run)));
        }
        Ok(marks)
    };
    let grades = grade(package, &tests.root, &tests.names, &solution.executable.sources, &mut run)?;
    for (name, mark, reason) in &grades.static_checks {
        judged.push((name.clone(), TestResult::judged(name.clone(), Ok((mark.verdict, reason.clone()))), mark.clone()));
    }
    Ok(Graded { grades, results: judged })
}

/// The scores of a solution that has been run on every test of `set`, and the static validator's results.
pub fn scores_of(
    package: &Package,
    set: &TestSet,
    solution: &Solution,
    runs: &[TestRun],
) -> Outcome<(Scores, Vec<TestResult>)> {
    let tests = PackageTests::new(package, set)?;
    let graded = graded(package, &tests, solution, |places, stops_at_failure, _| {
        let failure = places.iter().position(|&place| stops_at_failure && runs[place].result.code != 0);
        Ok(places[..failure.map_or(places.len(), |last| last + 1)].iter().map(|&place| runs[place].clone()).collect())
    })?;
    let checks = &graded.results[graded.results.len() - graded.grades.static_checks.len()..];
    Ok((graded.scores(tests.is_complete()), checks.iter().map(|(_, result, _)| result.clone()).collect()))
}

pub struct Attempt<'a> {
    pub package: &'a Package,
    pub submission: &'a Submission,
    pub solution: Solution,
    pub tests: &'a PackageTests<'a>,
    pub check: &'a Check<'a>,
    pub limits: Limits,
    pub jobs: NonZeroUsize,
    /// The runs so far by their test's twin, each with the time that it was given.
    pub runs: Mutex<HashMap<usize, (Duration, TestRun)>>,
}

impl Attempt<'_> {
    /// The result of a test under `limit`. If it has to be run, it gets `allowed`, which may be more.
    pub fn run_test(&self, engine: &mut Engine, place: usize, limit: Duration, allowed: Duration) -> Outcome<TestRun> {
        // Unless there are scores, one time-out at the margin shows all that the margin is for.
        let is_past =
            |(given, run): &(Duration, TestRun)| run.result.verdict == Verdict::TimeLimit && *given >= allowed;
        let is_plainly_slow =
            allowed > limit && !self.package.metadata.is_scored && lock(&self.runs).values().any(is_past);
        let allowed = if is_plainly_slow { limit } else { allowed };
        let twin = self.tests.twins[place];
        let answers = |(given, run): &&(Duration, TestRun)| run.result.verdict != Verdict::TimeLimit || *given >= limit;
        let known = lock(&self.runs).get(&twin).filter(answers).map(|(_, run)| run.clone());
        let scaled = |time| Limits { time, ..self.limits }.for_program(&self.solution.executable);
        let mut run = known.map(Ok).unwrap_or_else(|| {
            // A run that goes on to a margin needs no second try to be sure of its time-out.
            let limits = Limits { repeats_time_out: allowed == limit && !is_plainly_slow, ..scaled(allowed) };
            let solution = self.solution.clone();
            let run = SetRun {
                solution,
                limits,
                check: self.check,
                jobs: self.jobs,
                keep: None,
                folders: SpareFolders::default(),
            };
            let run = run.run_test(engine, self.tests.set, &self.tests.set.tests[place])?;
            lock(&self.runs).insert(twin, (allowed, run.clone()));
            Outcome::Ok(run)
        })?;
        // A time-out at the margin is worded anew, so that it names the limit itself.
        let is_open = [Verdict::Accepted, Verdict::WrongAnswer, Verdict::RuntimeError].contains(&run.result.verdict)
            || run.result.verdict == Verdict::TimeLimit && allowed > limit;
        let finished = run.finished.as_ref().filter(|_| is_open);
        if let Some(time_out) = finished.and_then(|finished| scaled(limit).time_out_of(finished, run.is_cut_short)) {
            run.result = TestResult { time: run.result.time, ..TestResult::judged(run.result.name, Ok(time_out)) };
            run.feedback = Default::default();
        }
        Ok(run)
    }

    /// Forgets a test's run, so that it is timed again.
    pub fn forget(&self, place: usize) {
        lock(&self.runs).remove(&self.tests.twins[place]);
    }

    /// Runs tests in order, several at once, until `is_last` holds for one. Where the submission may time out, it is
    /// left running until `margin`.
    pub fn run_tests(
        &self,
        engine: &Engine,
        places: &[usize],
        [limit, margin]: [Duration; 2],
        mut is_last: impl FnMut(usize, &TestRun) -> bool + Send,
    ) -> Outcome<Vec<TestRun>> {
        let is_over = AtomicBool::new(false);
        let mut runs = Vec::new();
        let work = |engine: &mut Engine, &place: &usize| {
            let may_time_out = self.submission.permits(&self.tests.names[place], Verdict::TimeLimit);
            let run = || {
                self.run_test(engine, place, limit, if may_time_out { margin } else { limit }).map(|run| (place, run))
            };
            (!is_over.load(Ordering::Relaxed)).then(run).transpose()
        };
        engine.in_order(self.jobs.get(), places.iter(), work, |run: Option<(usize, TestRun)>| {
            if let Some((place, run)) = run.filter(|_| !is_over.load(Ordering::Relaxed)) {
                is_over.store(run.result.code == UNABLE || is_last(place, &run), Ordering::Relaxed);
                runs.push(run);
            }
            Ok(())
        })?;
        Ok(runs)
    }

    /// Grades the submission. Judging ends early once `is_settled` holds for the results so far.
    pub fn grade(
        &self,
        engine: &Engine,
        limits: [Duration; 2],
        is_settled: impl Fn(&[Judged]) -> bool + Sync,
    ) -> Outcome<Graded> {
        graded(self.package, self.tests, &self.solution, |places, stops_at_failure, earlier| {
            let mut judged = earlier.to_vec();
            if is_settled(&judged) {
                return Ok(Vec::new());
            }
            self.run_tests(engine, places, limits, |place, run| {
                judged.push((self.tests.names[place].clone(), run.result.clone(), mark_of(run)));
                run.result.code != 0 && (stops_at_failure || is_settled(&judged))
            })
        })
    }
}

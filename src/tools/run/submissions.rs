//! Running a package's own submissions, to see whether each gets the verdict that it is filed under.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::SetRun;
use crate::engine::Engine;
use crate::host::{AT_FAULT, Monitor, Outcome, UNABLE, printable};
use crate::judge::check::Check;
use crate::judge::package::{Expectation, Package, Submission};
use crate::judge::sets::report::{TestExtra, TestResult};
use crate::judge::sets::{Selection, TestEntry, TestSet};
use crate::judge::{Language, Limits, NamedFiles, Solution, Verdict};

/// The time limit for the submissions that are timed to infer the real limit.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct SubmissionsRun<'a> {
    pub package: &'a Package,
    pub check: &'a Check<'a>,
    pub limits: Limits,
    /// Whether the time limit was stated or given. If not, it is inferred from the accepted submissions.
    pub is_time_stated: bool,
    pub files: NamedFiles,
    pub jobs: NonZeroUsize,
}

fn is_among(verdicts: &[Verdict], result: &TestResult) -> bool {
    verdicts.contains(&result.verdict.in_package())
}

/// `WA`, or `TLE or RTE on secret/hard`.
fn expected(expectation: &Expectation) -> String {
    let Expectation { tests, permitted, required } = expectation;
    let verdicts = if required.len() < permitted.len() { required } else { permitted };
    let verdicts = Vec::from_iter(verdicts.iter().map(|verdict| verdict.package_name())).join(" or ");
    let tests = Vec::from_iter(tests.iter().map(|pattern| printable(pattern.as_str()))).join(", ");
    if tests.is_empty() { verdicts } else { format!("{verdicts} on {tests}") }
}

/// A test's name within the package, and what came of it.
type Judged = (String, TestResult);

fn forbidden(submission: &Submission, (name, result): &Judged) -> bool {
    submission.expectations.iter().any(|expected| expected.covers(name) && !is_among(&expected.permitted, result))
}

fn is_shown(expected: &Expectation, results: &[Judged]) -> bool {
    let mut covered = results.iter().filter(|(name, _)| expected.covers(name)).peekable();
    covered.peek().is_none() || covered.any(|(_, result)| is_among(&expected.required, result))
}

impl SubmissionsRun<'_> {
    /// The time limit of a package that states none, for any command: it follows from the slowest right submission
    /// on all of the package's tests. `None` if no such submission passes here.
    pub fn infer_time_limit(&self, engine: &Engine, monitor: &dyn Monitor) -> Outcome<Option<Duration>> {
        let mut set = TestSet::of_package(self.package, None, Selection::default())?;
        set.take_snapshots();
        self.time_submissions(engine, &set, monitor, &mut |_| Ok(()))
    }

    /// Runs the submissions that set the time limit, and gives that.
    fn time_submissions(
        &self,
        engine: &Engine,
        set: &TestSet,
        monitor: &dyn Monitor,
        each: &mut dyn FnMut(TestResult) -> Outcome,
    ) -> Outcome<Option<Duration>> {
        let mut slowest = None;
        for submission in self.package.submissions()?.iter().filter(|submission| submission.sets_time_limit) {
            monitor.status(format!("timing {}", printable(&submission.name)));
            let result = self.judge_one(engine, set, submission, PATIENCE)?;
            slowest = slowest.max(result.time.filter(|_| result.code == 0));
            each(result)?;
        }
        Ok(slowest.map(|slowest| self.package.metadata.timing.limit_after(slowest)))
    }

    /// Calls `each` with a result for each submission, with code 0 if it is as filed. Returns the time limit, unless that
    /// is neither stated nor can be inferred.
    pub fn run(
        &self,
        engine: &Engine,
        set: &TestSet,
        monitor: &dyn Monitor,
        mut each: impl FnMut(TestResult) -> Outcome,
    ) -> Outcome<Option<Duration>> {
        let mut submissions = self.package.submissions()?;
        submissions.sort_by_key(|submission| !submission.sets_time_limit);
        let limit = if self.is_time_stated {
            Some(self.limits.time)
        } else if set.is_whole_package() {
            // These submissions are judged by the same runs that time them.
            submissions.retain(|submission| !submission.sets_time_limit);
            self.time_submissions(engine, set, monitor, &mut each)?
        } else {
            self.infer_time_limit(engine, monitor)?
        };
        for submission in &submissions {
            monitor.status(printable(&submission.name));
            each(self.judge_one(engine, set, submission, limit.unwrap_or(self.limits.time))?)?;
        }
        Ok(limit)
    }

    /// A line for each rule of `submissions.yaml` that is about no test of the package.
    pub fn idle_rules(&self, set: &TestSet) -> Outcome<Vec<String>> {
        let names = Vec::from_iter(set.tests.iter().map(|test| self.package.test_name(test.input.path())));
        let mut lines = Vec::new();
        let submissions = if set.is_whole_package() { self.package.submissions()? } else { Vec::new() };
        for Submission { name, expectations, .. } in &submissions {
            for rule in expectations.iter().filter(|rule| !names.iter().any(|test| rule.covers(test))) {
                lines.push(format!("{}: it must get {}, and there is no such test", printable(name), expected(rule)));
            }
        }
        Ok(lines)
    }

    fn judge_one(
        &self,
        engine: &Engine,
        set: &TestSet,
        submission: &Submission,
        time: Duration,
    ) -> Outcome<TestResult> {
        let name = printable(&submission.name);
        let wanted = Vec::from_iter(submission.expectations.iter().map(expected)).join("; ");
        let result = match self.package.build(submission) {
            Ok(None) => TestResult::skipped(name, format!("not run: it is not in {}", Language::all_names())),
            Err(failure) if failure.code == AT_FAULT => {
                TestResult::new(name, Verdict::CompileError, AT_FAULT, failure.message)
            }
            Err(failure) => TestResult::judged(name, Err(failure)),
            Ok(Some(executable)) => {
                let solution = Solution { executable, runs_apart: true, files: self.files.clone() };
                let limits = Limits { time, ..self.limits };
                let Self { check, jobs, .. } = *self;
                let run = SetRun { solution, limits, check, jobs, keep: None, folders: Default::default() };
                match self.run_tests(&run, engine, set, submission) {
                    Ok(results) => conclude(name, submission, &wanted, &results),
                    Err(failure) => TestResult::judged(name, Err(failure)),
                }
            }
        };
        let as_filed = (!result.is_gap).then_some(result.code == 0);
        let wall_seconds = result.time.map(|time| time.as_secs_f64());
        Ok(TestResult { extra: Some(TestExtra::Submission { expected: wanted, as_filed, wall_seconds }), ..result })
    }

    /// Runs the tests until it is certain whether the submission gets the verdict that it is filed under.
    fn run_tests(
        &self,
        run: &SetRun<'_>,
        engine: &Engine,
        set: &TestSet,
        submission: &Submission,
    ) -> Outcome<Vec<Judged>> {
        let is_decided = AtomicBool::new(false);
        let mut results = Vec::new();
        let work = |engine: &mut Engine, test: &TestEntry| {
            let test = Some(test).filter(|_| !is_decided.load(Ordering::Relaxed));
            test.map(|test| Ok((self.package.test_name(test.input.path()), run.run_test(engine, set, test)?.result)))
                .transpose()
        };
        engine.in_order(self.jobs.get(), set.tests.iter(), work, |judged: Option<Judged>| {
            if let Some(judged) = judged.filter(|_| !is_decided.load(Ordering::Relaxed)) {
                let is_wrong = judged.1.code == UNABLE || forbidden(submission, &judged);
                let has_failed = judged.1.code != 0;
                results.push(judged);
                let is_enough = has_failed
                    && submission.is_judged_lazily
                    && submission.expectations.iter().all(|expected| is_shown(expected, &results));
                is_decided.store(is_wrong || is_enough, Ordering::Relaxed);
            }
            Ok(())
        })?;
        Ok(results)
    }
}

fn conclude(name: String, submission: &Submission, wanted: &str, results: &[Judged]) -> TestResult {
    let wrong = results.last().filter(|last| last.1.code == UNABLE || forbidden(submission, last));
    let failed = results.iter().filter(|(_, result)| result.code != 0);
    let is_required = |(name, result): &&Judged| {
        submission.expectations.iter().any(|expected| expected.covers(name) && is_among(&expected.required, result))
    };
    let telling = wrong.or(failed.clone().find(is_required)).or(failed.clone().next());
    let is_as_filed = wrong.is_none() && submission.expectations.iter().all(|expected| is_shown(expected, results));
    let (verdict, code) = telling.map_or((Verdict::Accepted, 0), |(_, result)| (result.verdict, result.code));
    let place = telling.map(|(test, _)| format!(" on {}", printable(test))).unwrap_or_default();
    let detail = match (is_as_filed, telling) {
        (_, Some((_, result))) if code == UNABLE => result.detail.clone(),
        (true, _) if submission.expectations.is_empty() => {
            format!("no verdict is expected of its folder, which may be misspelt; it got {verdict}{place}")
        }
        (true, Some(_)) => format!("as filed,{place}"),
        (true, None) => "as filed".to_owned(),
        (false, Some((_, result))) => {
            format!("NOT AS FILED: expected {wanted}, got {verdict}{place}: {}", result.detail)
        }
        (false, None) => format!("NOT AS FILED: expected {wanted}, got {verdict} on every test"),
    };
    let time = results.iter().filter_map(|(_, result)| result.time).max();
    TestResult {
        time,
        is_gap: submission.expectations.is_empty() && code != UNABLE,
        ..TestResult::new(name, verdict, if code == UNABLE { UNABLE } else { u8::from(!is_as_filed) }, detail)
    }
}

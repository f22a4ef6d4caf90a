//! Running a package's own submissions, to see whether each gets the verdict that it is filed under.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use super::check::Check;
use super::monitor::Monitor;
use super::run::SetRun;
use super::runner::{COMPILE_ERROR, Runner, Verdict};
use super::scratch::ScratchFolder;
use super::sets::report::{JURY_FAULT, TestResult};
use super::sets::{TestSet, in_order};
use crate::Engine;
use crate::host::failure::{AT_FAULT, Outcome, UNABLE};
use crate::host::process::Clock;
use crate::host::text::printable;
use crate::problems::definition::{Expectation, Jury, Submission};

/// The verdict on a submission that could not be run here.
pub const SKIPPED: &str = "skipped";
/// The limit for those that set the time limit.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct SubmissionsRun<'a> {
    pub jury: &'a dyn Jury,
    pub check: &'a Check<'a>,
    /// With none, it follows from the right submissions.
    pub time_limit: Option<Duration>,
    pub clock: Clock,
    pub memory_limit: u64,
    pub output_limit: Option<u64>,
    pub jobs: NonZeroUsize,
}

/// A verdict as the package format has it, where too much memory or output is a run-time error.
fn filed_as(verdict: &str) -> &str {
    if [Verdict::Accepted, Verdict::WrongAnswer, Verdict::TimeLimit].iter().any(|own| own.name() == verdict) {
        verdict
    } else {
        "RTE"
    }
}

fn is_among(verdicts: &[String], result: &TestResult) -> bool {
    verdicts.iter().any(|verdict| verdict == filed_as(result.verdict))
}

/// `WA`, or `TLE or RTE on secret/hard`.
fn expected(expectation: &Expectation) -> String {
    let Expectation { tests, permitted, required } = expectation;
    let verdicts = if required.len() < permitted.len() { required } else { permitted }.join(" or ");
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
    /// Gives `each` a result for each submission, with code 0 if it is as filed. Gives the time limit.
    pub fn run(
        &self,
        engine: &Engine,
        set: &TestSet,
        mut submissions: Vec<Submission>,
        monitor: &dyn Monitor,
        mut each: impl FnMut(TestResult) -> Outcome,
    ) -> Outcome<Duration> {
        submissions.sort_by_key(|submission| !submission.sets_time_limit);
        let (derived, mut slowest) = (|slowest| self.jury.timing().limit_after(slowest), Duration::ZERO);
        for submission in &submissions {
            monitor.status(printable(&submission.name));
            let limit = self.time_limit.unwrap_or(if submission.sets_time_limit { PATIENCE } else { derived(slowest) });
            let result = self.try_submission(engine, set, submission, limit)?;
            slowest =
                slowest.max(result.time.filter(|_| submission.sets_time_limit && result.code == 0).unwrap_or_default());
            each(result)?;
        }
        Ok(self.time_limit.unwrap_or(derived(slowest)))
    }

    fn try_submission(
        &self,
        engine: &Engine,
        set: &TestSet,
        submission: &Submission,
        time_limit: Duration,
    ) -> Outcome<TestResult> {
        let (name, wanted) =
            (printable(&submission.name), Vec::from_iter(submission.expectations.iter().map(expected)).join("; "));
        let result = match self.jury.build(submission) {
            Ok(None) => TestResult::new(name, SKIPPED, 0, "it is not in C, C++, Java, Python or Rust".to_owned()),
            Err(failure) if failure.code == AT_FAULT => TestResult::new(name, COMPILE_ERROR, AT_FAULT, failure.message),
            Err(failure) => TestResult::new(name, JURY_FAULT, UNABLE, failure.message),
            Ok(Some(program)) => {
                let folder = ScratchFolder::new()?;
                let (program, clock, memory_limit) = (program.into(), self.clock, self.memory_limit);
                let runner = Runner { program, folder: Some(folder.path("")), time_limit, clock, memory_limit };
                let run =
                    SetRun { runner, check: self.check, output_limit: self.output_limit, jobs: self.jobs, keep: None };
                match self.judge(&run, engine, set, submission) {
                    Ok(results) => conclude(name, submission, &wanted, &results),
                    Err(failure) => TestResult::new(name, JURY_FAULT, UNABLE, failure.message),
                }
            }
        };
        let (is_as_filed, seconds) =
            ((result.verdict != SKIPPED).then_some(result.code == 0), result.time.map(|time| time.as_secs_f64()));
        Ok(TestResult {
            fields: json!({ "expected": wanted, "as_filed": is_as_filed, "wall_seconds": seconds }),
            ..result
        })
    }

    /// Runs the tests until nothing could change whether it is as filed.
    fn judge(&self, run: &SetRun<'_>, engine: &Engine, set: &TestSet, submission: &Submission) -> Outcome<Vec<Judged>> {
        let (is_decided, mut results) = (AtomicBool::new(false), Vec::new());
        let work = |place: usize, engine: &mut Engine| {
            let test = Some(&set.tests[place]).filter(|_| !is_decided.load(Ordering::Relaxed));
            test.map(|test| Ok((self.jury.test_name(test.input.path()), run.run_test(engine, set, test)?.0)))
                .transpose()
        };
        in_order(set.tests.len(), self.jobs, engine, work, |judged: Option<Judged>| {
            if let Some(judged) = judged.filter(|_| !is_decided.load(Ordering::Relaxed)) {
                let (is_wrong, has_failed) =
                    (judged.1.code == UNABLE || forbidden(submission, &judged), judged.1.code != 0);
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
    let (verdict, code) = telling.map_or((Verdict::Accepted.name(), 0), |(_, result)| (result.verdict, result.code));
    let event = telling.map(|(test, result)| {
        if is_as_filed {
            format!(" on {}", printable(test))
        } else {
            format!(" on {}: {}", printable(test), result.detail)
        }
    });
    let detail = match is_as_filed {
        _ if code == UNABLE => telling.map(|(_, result)| result.detail.clone()).unwrap_or_default(),
        true if submission.expectations.is_empty() => {
            format!("its folder expects nothing; {verdict}{}", event.unwrap_or_default())
        }
        true => format!("as filed{}", event.map(|event| format!(",{event}")).unwrap_or_default()),
        false => {
            format!("NOT AS FILED: expected {wanted}, got {verdict}{}", event.unwrap_or(" on every test".to_owned()))
        }
    };
    let time = results.iter().filter_map(|(_, result)| result.time).max();
    TestResult {
        time,
        ..TestResult::new(name, verdict, if code == UNABLE { UNABLE } else { u8::from(!is_as_filed) }, detail)
    }
}

//! Running a package's own submissions: the time limit that they give, and whether each does what it is filed under.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::attempt::{Attempt, Graded, PackageTests};
use super::expectations::{describe_all, first_miss, forbidden, idle_rules, is_settled, telling};
use crate::engine::Engine;
use crate::host::{AT_FAULT, Monitor, Outcome, printable};
use crate::judge::check::Check;
use crate::judge::package::scoring::shown;
use crate::judge::package::{Package, Submission};
use crate::judge::sets::report::{Scores, TestExtra, TestResult};
use crate::judge::sets::{Selection, TestSet};
use crate::judge::{Limits, NamedFiles, Remarks, Solution, Verdict};

/// The time limit for the submissions that are timed to infer the real limit.
const PATIENCE: Duration = Duration::from_secs(60);
/// What judges allow a submission's files to take, unless the package states otherwise.
const USUAL_CODE_LIMIT: u64 = 128 << 10;

/// Where the time limit comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeLimit {
    /// The user set it, so the package's margins do not apply.
    Given,
    Stated,
    Inferred,
}

pub struct SubmissionsRun<'a> {
    pub package: &'a Package,
    pub check: &'a Check<'a>,
    pub limits: Limits,
    pub time_limit: TimeLimit,
    /// The files that the user has named, in place of the standard streams.
    pub files: NamedFiles,
    pub jobs: NonZeroUsize,
}

impl<'a> SubmissionsRun<'a> {
    /// Builds each of `submissions`, on all cores. A failure with exit code 1 is a compile error.
    fn attempts<'t>(
        &self,
        engine: &Engine,
        tests: &'t PackageTests<'t>,
        submissions: &'t [Submission],
        monitor: &dyn Monitor,
    ) -> Outcome<Vec<Outcome<Attempt<'t>>>>
    where
        'a: 't,
    {
        let Self { package, check, limits, jobs, .. } = *self;
        // A cache that cannot be opened is no fault of any one submission.
        package.cache()?;
        let mut attempts = Vec::new();
        let build = |_: &mut Engine, submission: &'t Submission| {
            monitor.status(format!("building {}", printable(&submission.name)));
            let solution = Solution::of_package(package, &submission.program).map(|own| own.with_files(&self.files));
            Ok(solution.map(|solution| Attempt {
                package,
                submission,
                solution,
                tests,
                check,
                limits,
                jobs,
                runs: Default::default(),
            }))
        };
        engine.in_order(engine.threads(), submissions.iter(), build, |attempt| {
            attempts.push(attempt);
            Ok(())
        })?;
        Ok(attempts)
    }

    /// The time limit of a package that states none, for any command: it follows from the slowest submission that must
    /// be fast enough, on all of the package's tests. `None` if no such submission passes here.
    pub fn infer_time_limit(&self, engine: &Engine, monitor: &dyn Monitor) -> Outcome<Option<Duration>> {
        let mut set = TestSet::of_package(self.check.problem, None, Selection::default(), monitor)?;
        set.take_snapshots();
        let tests = PackageTests::new(self.package, &set)?;
        let mut submissions = self.package.submissions()?;
        submissions.retain(|submission| tests.names.iter().any(|name| submission.sets_time_limit_on(name)));
        self.limit_from(engine, &self.attempts(engine, &tests, &submissions, monitor)?, monitor)
    }

    fn limit_from(
        &self,
        engine: &Engine,
        attempts: &[Outcome<Attempt<'_>>],
        monitor: &dyn Monitor,
    ) -> Outcome<Option<Duration>> {
        let mut slowest = None;
        for attempt in attempts.iter().flatten() {
            let Attempt { submission, tests, .. } = attempt;
            monitor.status(format!("timing {}", printable(&submission.name)));
            let places = Vec::from_iter(
                (0..tests.names.len()).filter(|&place| submission.sets_time_limit_on(&tests.names[place])),
            );
            let is_fit = |place: usize, verdict| {
                verdict != Verdict::JuryFault && submission.permits(&tests.names[place], verdict)
            };
            // One that cannot be started is reported when it is judged.
            let runs =
                attempt.run_tests(engine, &places, [PATIENCE; 2], |place, run| !is_fit(place, run.result.verdict));
            let runs = runs.unwrap_or_default();
            if runs.iter().zip(&places).all(|(run, &place)| is_fit(place, run.result.verdict)) {
                // The limit is for a program without sanitizers, and is raised again for one that has them.
                let unscaled = |time| Limits { time, ..self.limits }.as_stated(&attempt.solution.executable).time;
                slowest = slowest.max(runs.iter().filter_map(|run| run.result.time).max().map(unscaled));
            }
        }
        Ok(slowest.map(|slowest| self.package.metadata.timing.limit_after(slowest)))
    }

    /// Calls `each` with a result for each of `submissions`, with code 0 if it is as filed. Returns the time limit,
    /// unless that is neither stated nor can be inferred.
    pub fn run(
        &self,
        engine: &Engine,
        set: &TestSet,
        submissions: &[Submission],
        remarks: &mut Remarks,
        monitor: &dyn Monitor,
        mut each: impl FnMut(TestResult) -> Outcome,
    ) -> Outcome<Option<Duration>> {
        let tests = PackageTests::new(self.package, set)?;
        let attempts = self.attempts(engine, &tests, submissions, monitor)?;
        let limit = match self.time_limit {
            TimeLimit::Given | TimeLimit::Stated => Some(self.limits.time),
            // These submissions are judged by the same runs that time them.
            _ if set.is_whole_package() && submissions.len() == self.package.submissions()?.len() => {
                self.limit_from(engine, &attempts, monitor)?
            }
            _ => self.infer_time_limit(engine, monitor)?,
        };
        let timing = self.package.metadata.timing;
        if self.time_limit == TimeLimit::Stated && !self.package.metadata.is_legacy && !timing.is_multiple() {
            let resolution = timing.resolution;
            remarks.warnings.push(format!(
                "{}: its time limit is no multiple of limits.time_resolution, {resolution} s",
                self.package.tree.name
            ));
        }
        let groups = Vec::from_iter(tests.root.all().into_iter().map(|group| group.name.as_str()));
        for (submission, attempt) in submissions.iter().zip(&attempts) {
            monitor.status(printable(&submission.name));
            remarks
                .unchecked
                .extend(idle_rules(submission, &tests.names, &groups).into_iter().filter(|_| tests.is_complete()));
            let name = printable(&submission.name);
            let mut scores = Scores::default();
            let result = match attempt {
                Err(failure) if failure.code == AT_FAULT => {
                    let is_expected =
                        submission.expectations.iter().any(|rule| rule.overall.contains(&Verdict::CompileError));
                    TestResult::new(name, Verdict::CompileError, u8::from(!is_expected), failure.message.clone())
                }
                Err(failure) => TestResult::skipped(name, format!("not run: {}", failure.message)),
                Ok(_) if tests.names.is_empty() => TestResult::skipped(name, "not run: there are no tests".to_owned()),
                Ok(attempt) => self
                    .judge_one(engine, attempt, limit.unwrap_or(self.limits.time), &mut scores, &mut remarks.warnings)
                    .unwrap_or_else(|failure| TestResult::judged(name, Err(failure))),
            };
            let as_filed = (!result.is_gap).then_some(result.code == 0);
            let wall_seconds = result.time.map(|time| time.as_secs_f64());
            let extra =
                Some(TestExtra::Submission { expected: describe_all(submission), as_filed, wall_seconds, scores });
            each(TestResult { extra, ..result })?;
        }
        Ok(limit)
    }

    /// The time past which a submission is clearly too slow.
    fn margin(&self, limit: Duration) -> Duration {
        let has_margins = self.time_limit != TimeLimit::Given && !self.package.sanitizes;
        limit.mul_f64(if has_margins { self.package.metadata.timing.margin.max(1.0) } else { 1.0 })
    }

    fn judge_one(
        &self,
        engine: &Engine,
        attempt: &Attempt<'_>,
        limit: Duration,
        scores: &mut Scores,
        warnings: &mut Vec<String>,
    ) -> Outcome<TestResult> {
        let Attempt { submission, tests, .. } = attempt;
        let metadata = &self.package.metadata;
        let name = printable(&submission.name);
        let margin = self.margin(limit);
        let grade = |limit| {
            attempt.grade(engine, [limit, margin], |results| !metadata.is_scored && is_settled(submission, results))
        };
        let graded = grade(limit)?;
        *scores = graded.scores(tests.is_complete());
        let total = &graded.grades.total;
        let best = tests.root.best_score(metadata.minimises);
        let miss = first_miss(submission, &graded, best, tests.is_complete());

        let mut margin_fault = None;
        if miss.is_none() && !metadata.is_legacy {
            margin_fault = self.margin_fault(engine, attempt, &graded, limit)?;
        } else if miss.is_none()
            && margin > limit
            && graded.results.iter().any(|(_, result, _)| result.verdict == Verdict::TimeLimit)
        {
            let with_more = grade(margin)?.grades.total;
            if (with_more.verdict, with_more.score) != (total.verdict, total.score) {
                let score =
                    with_more.score.map(|score| format!(" and a score of {}", shown(score))).unwrap_or_default();
                let seconds = margin.as_secs_f64();
                warnings.push(format!(
                    "{name}: it is near the time limit: in {seconds} s it gets {}{score}",
                    with_more.verdict
                ));
            }
        }
        if let Some((score, best)) = scores
            .score
            .zip(best)
            .filter(|(score, best)| (score - best).abs() > 1e-5 && miss.is_none() && submission.must_be_accepted())
        {
            warnings.push(format!(
                "{name}: it is filed as accepted, and scores {} where the best is {}",
                shown(score),
                shown(best)
            ));
        }
        let bytes = self
            .package
            .tree
            .read_program(&submission.program.path)?
            .values()
            .map(|text| text.len() as u64)
            .sum::<u64>();
        if metadata.code_limit.is_none()
            && self.package.polygon.is_none()
            && !metadata.is_submit_answer
            && bytes > USUAL_CODE_LIMIT
        {
            warnings
                .push(format!("{name}: it has {bytes} bytes, and judges allow 128 KiB unless limits.code says more"));
        }

        // A grader may accept a submission as a whole although some tests fail.
        let is_graded = self.package.has_graders()?
            && self.package.polygon.is_none()
            && forbidden(submission, &graded.results).is_none();
        let failure = miss.as_ref().and_then(|miss| miss.shown_by);
        let failure = failure.or_else(|| telling(submission, &graded.results, is_graded.then_some(total.verdict)));
        let verdict = failure.filter(|_| !is_graded).map_or(total.verdict, |(_, result, _)| result.verdict);
        let place = failure.map(|(test, result, _)| {
            if result.verdict == verdict {
                format!(" on {}", printable(test))
            } else {
                format!(" with {} on {}", result.verdict, printable(test))
            }
        });
        let mut result = TestResult::new(name, verdict, 0, String::new());
        result.time = graded.results.iter().filter_map(|(_, result, _)| result.time).max();
        let wanted = describe_all(submission);
        (result.code, result.is_gap, result.detail) = match (miss, margin_fault) {
            // The tests that are missing may be those that it is meant to fail.
            (Some(miss), _) if tests.set.lacks_tests && miss.shown_by.is_none() => {
                (0, true, format!("expected {wanted}, got {}, but the package lacks tests", miss.got))
            }
            (Some(miss), _) => {
                let reason = miss.shown_by.map(|(_, result, _)| format!(": {}", result.detail)).unwrap_or_default();
                result.diff = miss.shown_by.map(|(_, result, _)| result.diff.clone()).unwrap_or_default();
                (AT_FAULT, false, format!("NOT AS FILED: expected {wanted}, got {}{reason}", miss.got))
            }
            (None, Some(fault)) => (AT_FAULT, false, format!("WITHIN THE MARGIN: {fault}")),
            _ if submission.expectations.is_empty() => (
                0,
                true,
                format!(
                    "no verdict is expected of its folder, which may be misspelt; it got {verdict}{}",
                    place.unwrap_or_default()
                ),
            ),
            _ => (0, false, place.map_or("as filed".to_owned(), |place| format!("as filed,{place}"))),
        };
        Ok(result)
    }

    /// In 2025-09, the time limit must keep its distance from the submissions that bound it on either side.
    fn margin_fault(
        &self,
        engine: &Engine,
        attempt: &Attempt<'_>,
        graded: &Graded,
        limit: Duration,
    ) -> Outcome<Option<String>> {
        let Attempt { submission, tests, .. } = attempt;
        if self.time_limit == TimeLimit::Given || self.package.sanitizes || self.package.polygon.is_some() {
            return Ok(None);
        }
        let timing = self.package.metadata.timing;
        let seconds = limit.as_secs_f64();
        let is_slow = |time: Option<Duration>| time.filter(|time| time.mul_f64(timing.multiplier) > limit);
        for (name, ..) in graded
            .results
            .iter()
            .filter(|(name, result, _)| submission.sets_time_limit_on(name) && is_slow(result.time).is_some())
        {
            // The machine may have been busy, so the test is timed once more.
            let place = tests.names.iter().position(|own| own == name).expect("it is a test");
            attempt.forget(place);
            if let Some(time) = is_slow(attempt.run_tests(engine, &[place], [limit; 2], |_, _| true)?[0].result.time) {
                let (time, most) = (time.as_secs_f64(), seconds / timing.multiplier);
                return Ok(Some(format!(
                    "it takes {time:.2} s on {}, and under a limit of {seconds} s it may take {most:.2} s (ac_to_time_limit)",
                    printable(name)
                )));
            }
        }
        let margin = self.margin(limit);
        for rule in submission.expectations.iter().filter(|rule| rule.bounds_limit_above && tests.is_complete()) {
            let places = Vec::from_iter((0..tests.names.len()).filter(|&place| rule.covers(&tests.names[place])));
            let runs =
                attempt.run_tests(engine, &places, [margin; 2], |_, run| run.result.verdict == Verdict::TimeLimit)?;
            if runs.last().is_some_and(|run| run.result.verdict != Verdict::TimeLimit) {
                let time = runs.iter().filter_map(|run| run.result.time).max().unwrap_or_default().as_secs_f64();
                let least = margin.as_secs_f64();
                return Ok(Some(format!(
                    "it takes {time:.2} s at most, and under a limit of {seconds} s it must take {least:.2} s (time_limit_to_tle)"
                )));
            }
        }
        Ok(None)
    }
}

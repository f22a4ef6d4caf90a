//! What came of each test of a set, and of the whole: as a line, as JSON and as JUnit XML.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;
use serde_json::{Map, Value};

use super::entry::Omissions;
use crate::engine::counted;
use crate::host::process::Clock;
use crate::host::{AT_FAULT, Failure, Outcome, UNABLE};
use crate::judge::grading::Grade;
use crate::judge::report::{Policy, Remarks, Report};
use crate::judge::verdict::Verdict;

#[derive(Debug, Clone, Serialize)]
pub struct TestResult {
    pub name: String,
    pub verdict: Verdict,
    /// The exit code that this result calls for.
    #[serde(skip)]
    pub code: u8,
    pub detail: String,
    /// Whether the test was not checked at all. `detail` then says why, and the set is incomplete.
    #[serde(skip)]
    pub is_gap: bool,
    #[serde(skip)]
    pub time: Option<Duration>,
    /// The lines around the first wrong word: those of the answer after `-`, and those of the output after `+`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    #[serde(flatten)]
    pub extra: Option<TestExtra>,
}

/// What a command's JSON adds to each test. A figure is null for a test that was not run.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum TestExtra {
    Run {
        cpu_seconds: Option<f64>,
        wall_seconds: Option<f64>,
        waited_seconds: Option<f64>,
        peak_memory_bytes: Option<u64>,
    },
    Submission {
        expected: String,
        as_filed: Option<bool>,
        wall_seconds: Option<f64>,
        #[serde(flatten)]
        scores: Scores,
    },
    Input {
        bytes: u64,
        cases: Option<u64>,
        variables: Map<String, Value>,
        limits_reached: Vec<String>,
    },
    Comparison {
        differences: Vec<String>,
    },
}

/// What a solution got on a package.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Scores {
    /// `None` if the problem is not scored, or not all of its tests were taken.
    pub score: Option<f64>,
    pub groups: Vec<Grade>,
    /// The verdict that a judge without scores would give.
    #[serde(skip)]
    pub first_failure: Option<Verdict>,
}

impl TestResult {
    pub fn new(name: String, verdict: Verdict, code: u8, detail: String) -> Self {
        Self { name, verdict, code, detail, is_gap: false, time: None, diff: Vec::new(), extra: None }
    }

    pub fn skipped(name: String, reason: String) -> Self {
        Self { is_gap: true, ..Self::new(name, Verdict::Skipped, 0, reason) }
    }

    /// From a verdict and its reason, or from the jury's failure.
    pub fn judged(name: String, verdict: Outcome<(Verdict, String)>) -> Self {
        let (verdict, reason) = verdict.unwrap_or_else(|failure| (Verdict::JuryFault, failure.message));
        let code = match verdict {
            Verdict::Accepted | Verdict::Ran => 0,
            Verdict::JuryFault => UNABLE,
            _ => AT_FAULT,
        };
        Self::new(name, verdict, code, reason)
    }

    /// The detail, with the test's name before it unless it starts with that name already.
    fn line(&self) -> String {
        let Self { name, detail, .. } = self;
        if detail.starts_with(name) { detail.clone() } else { format!("{name}: {detail}") }
    }
}

/// What the report on a test set adds to a [`Report`].
#[derive(Debug, Serialize)]
pub struct SetDetails {
    #[serde(skip)]
    command: &'static str,
    pub tests: Vec<TestResult>,
    /// What `validate` checks in a package beside its tests' inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<TestResult>,
    skipped: Vec<String>,
    ignored: Vec<String>,
    #[serde(flatten)]
    pub extra: Option<SetExtra>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum SetExtra {
    Run {
        time_limit_seconds: f64,
        clock: Clock,
        /// Set for one solution on a package's own tests.
        #[serde(flatten)]
        scores: Option<Scores>,
    },
    Validation {
        limits_not_reached: Vec<String>,
    },
}

pub type SetReport = Report<SetDetails>;

impl SetReport {
    /// The verdict is that of the first of the worst tests, or `success` if all pass. With [`Verdict::AsExpected`] as
    /// `success`, only a test's exit code says whether it passes.
    pub fn of_set(
        command: &'static str,
        problem: &str,
        success: Verdict,
        tests: Vec<TestResult>,
        omissions: Omissions,
        policy: Policy,
    ) -> Self {
        let mut remarks = omissions.all_remarks();
        remarks.unchecked.extend(tests.iter().filter(|test| test.is_gap).map(TestResult::line));
        let worst =
            tests.iter().rev().max_by_key(|test| (test.code, ![success, Verdict::AsExpected].contains(&test.verdict)));
        let checked = match (worst.map_or((success, 0), |test| (test.verdict, test.code)), success) {
            ((_, 0), Verdict::AsExpected) | ((Verdict::AsExpected, 0), _) => (success, 0),
            ((_, AT_FAULT), Verdict::AsExpected) => (Verdict::Mismatch, AT_FAULT),
            (worst, _) => worst,
        };
        let findings = tests.iter().filter(|test| test.code != 0).map(TestResult::line).collect();
        let skipped = omissions.skipped.iter().map(|skipped| skipped.file.name()).collect();
        let details =
            SetDetails { command, tests, checks: Vec::new(), skipped, ignored: omissions.ignored, extra: None };
        Self::new(problem, checked, findings, remarks, policy, details)
    }

    /// Such as `WA: 5 tests, 4 AC, 1 WA`.
    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::<_, u64>::new();
        self.details.tests.iter().for_each(|test| *counts.entry((test.code, test.verdict.name())).or_default() += 1);
        let counts = counts.iter().map(|((_, verdict), count)| format!(", {count} {verdict}"));
        format!("{}: {}{}", self.verdict, counted(self.details.tests.len(), "test"), String::from_iter(counts))
    }

    /// Each remark is a test of its own: failed if it fails the set, and otherwise skipped.
    fn junit_suite(&self) -> TestSuite {
        let title = format!("{} {}", self.details.command, self.problem);
        let case = |name: &str, mut status: TestCaseStatus, message: &str| {
            status.set_message(message);
            let mut case = TestCase::new(name, status);
            case.set_classname(&title);
            case
        };
        let failed = || TestCaseStatus::non_success(NonSuccessKind::Failure);
        let mut suite = TestSuite::new(&title);
        for test in self.details.tests.iter().chain(&self.details.checks) {
            let mut status = match test.code {
                0 if test.is_gap || test.verdict == Verdict::Incomplete => TestCaseStatus::skipped(),
                0 => TestCaseStatus::success(),
                AT_FAULT => failed(),
                _ => TestCaseStatus::non_success(NonSuccessKind::Error),
            };
            status.set_type(test.verdict.name());
            let mut case = case(&test.name, status, &test.detail);
            case.time = test.time;
            suite.add_test_case(case);
        }
        let Remarks { unchecked, warnings } = &self.remarks;
        let kinds =
            [("unchecked", unchecked, !self.policy.allow_incomplete), ("warning", warnings, self.policy.strict)];
        for (kind, lines, fails) in kinds {
            for line in lines {
                let mut status = if fails { failed() } else { TestCaseStatus::skipped() };
                status.set_type(kind);
                suite.add_test_case(case(line, status, line));
            }
        }
        suite
    }
}

pub fn junit<'a>(reports: impl IntoIterator<Item = &'a SetReport>) -> Outcome<String> {
    let suites = reports.into_iter().map(SetReport::junit_suite);
    quick_junit::Report::new("stonemill").add_test_suites(suites).to_string().map_err(Failure::unable)
}

//! What came of each test of a set, and of the whole: as a line, as JSON and as JUnit XML.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::Omissions;
use crate::engine::error::counted;
use crate::host::failure::{AT_FAULT, Failure, Outcome, UNABLE};
use crate::problems::definition::Definition;
use crate::tools::json::merged;
use crate::tools::runner::Verdict;

/// The verdict on a test that could not be judged, through no fault of the solution.
pub const JURY_FAULT: &str = "FAIL";

#[derive(Debug, Clone)]
pub struct TestResult {
    pub name: String,
    pub verdict: &'static str,
    /// The exit code that it calls for.
    pub code: u8,
    pub detail: String,
    pub time: Option<Duration>,
    /// What else the JSON says of it.
    pub fields: Value,
}

impl TestResult {
    pub fn new(name: String, verdict: &'static str, code: u8, detail: String) -> Self {
        Self { name, verdict, code, detail, time: None, fields: Value::Null }
    }

    /// From a verdict and its reason, or from the jury's failure.
    pub fn judged(name: String, verdict: Outcome<(Verdict, String)>) -> Self {
        match verdict {
            Ok((verdict, reason)) => Self::new(name, verdict.name(), u8::from(verdict != Verdict::Accepted), reason),
            Err(failure) => Self::new(name, JURY_FAULT, UNABLE, failure.message),
        }
    }
}

#[derive(Debug)]
pub struct SetReport {
    command: &'static str,
    problem: String,
    /// The verdict on a set whose tests all have it.
    success: &'static str,
    /// If set, a test's own verdict says nothing of its success, and this is the verdict on a set that fails.
    pub failure: Option<&'static str>,
    pub tests: Vec<TestResult>,
    pub omissions: Omissions,
    /// Whether an omission fails the set.
    is_strict: bool,
    /// What else the JSON says of the set.
    pub fields: Value,
}

impl SetReport {
    pub fn new(
        command: &'static str,
        problem: &dyn Definition,
        success: &'static str,
        tests: Vec<TestResult>,
        omissions: Omissions,
        is_strict: bool,
    ) -> Self {
        Self {
            command,
            problem: problem.name().to_owned(),
            success,
            failure: None,
            tests,
            omissions,
            is_strict,
            fields: Value::Null,
        }
    }

    /// That of the first of the worst tests, and its exit code.
    pub fn verdict(&self) -> (&'static str, u8) {
        let worst = self.tests.iter().rev().max_by_key(|test| (test.code, test.verdict != self.success));
        match worst.map_or((self.success, 0), |test| (test.verdict, test.code)) {
            (_, 0) if self.is_strict && !self.omissions.warnings().is_empty() => ("incomplete", AT_FAULT),
            (_, 0) if self.failure.is_some() => (self.success, 0),
            (verdict, AT_FAULT) => (self.failure.unwrap_or(verdict), AT_FAULT),
            worst => worst,
        }
    }

    /// Such as `WA: 5 tests: 4 AC, 1 WA`.
    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::<_, u64>::new();
        self.tests.iter().for_each(|test| *counts.entry((test.code, test.verdict)).or_default() += 1);
        let counts = counts.iter().map(|((_, verdict), count)| format!(", {count} {verdict}"));
        format!("{}: {}{}", self.verdict().0, counted(self.tests.len() as u64, "test"), String::from_iter(counts))
    }

    pub fn json(&self) -> Value {
        let tests = self.tests.iter().map(|test| {
            merged(json!({ "name": test.name, "verdict": test.verdict, "detail": test.detail }), &test.fields)
        });
        let mut report = json!({
            "verdict": self.verdict().0,
            "problem": self.problem,
            "skipped": Vec::from_iter(self.omissions.skipped.iter().map(|(file, _)| file.name())),
            "ignored": self.omissions.ignored,
            "warnings": self.omissions.warnings(),
        });
        report["tests"] = tests.collect();
        merged(report, &self.fields)
    }

    /// Each warning is a test of its own: skipped, or failed if the set is strict.
    pub fn junit(&self) -> Outcome<String> {
        let title = format!("{} {}", self.command, self.problem);
        let case = |name: &str, mut status: TestCaseStatus, message: &str| {
            status.set_message(message);
            let mut case = TestCase::new(name, status);
            case.set_classname(&title);
            case
        };
        let mut suite = TestSuite::new(&title);
        for test in &self.tests {
            let mut status = match test.code {
                0 => TestCaseStatus::success(),
                AT_FAULT => TestCaseStatus::non_success(NonSuccessKind::Failure),
                _ => TestCaseStatus::non_success(NonSuccessKind::Error),
            };
            status.set_type(test.verdict);
            let mut case = case(&test.name, status, &test.detail);
            case.time = test.time;
            suite.add_test_case(case);
        }
        for warning in self.omissions.warnings() {
            let failed = self.is_strict.then(|| TestCaseStatus::non_success(NonSuccessKind::Failure));
            suite.add_test_case(case(&warning, failed.unwrap_or_else(TestCaseStatus::skipped), &warning));
        }
        quick_junit::Report::new("stonemill").add_test_suite(suite).to_string().map_err(Failure::unable)
    }
}

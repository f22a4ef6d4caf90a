//! What came of each test of a set, and of the whole: as a line, as JSON and as JUnit XML.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::Omissions;
use crate::engine::error::counted;
use crate::host::failure::{AT_FAULT, Failure, Outcome, UNABLE};
use crate::problems::definition::{Definition, Verdict};
use crate::tools::json::merged;
use crate::tools::remarks::{Policy, Remarks};

#[derive(Debug, Clone)]
pub struct TestResult {
    pub name: String,
    pub verdict: Verdict,
    /// The exit code that it calls for.
    pub code: u8,
    pub detail: String,
    /// Whether it was not held to any standard. `detail` then says why, and the set is incomplete.
    pub is_gap: bool,
    pub time: Option<Duration>,
    /// What else the JSON says of it.
    pub fields: Value,
}

impl TestResult {
    pub fn new(name: String, verdict: Verdict, code: u8, detail: String) -> Self {
        Self { name, verdict, code, detail, is_gap: false, time: None, fields: Value::Null }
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

    /// Its detail, after its name unless it starts with that.
    fn line(&self) -> String {
        if self.detail.starts_with(&self.name) {
            self.detail.clone()
        } else {
            format!("{}: {}", self.name, self.detail)
        }
    }
}

#[derive(Debug)]
pub struct SetReport {
    command: &'static str,
    problem: String,
    /// The verdict on a set whose tests all pass. With [`Verdict::AsExpected`], a test's own verdict does not say
    /// whether it passes.
    success: Verdict,
    pub tests: Vec<TestResult>,
    omissions: Omissions,
    pub policy: Policy,
    /// What else the JSON says of the set.
    pub fields: Value,
}

impl SetReport {
    pub fn new(
        command: &'static str,
        problem: &dyn Definition,
        success: Verdict,
        tests: Vec<TestResult>,
        omissions: Omissions,
        policy: Policy,
    ) -> Self {
        Self { command, problem: problem.name().to_owned(), success, tests, omissions, policy, fields: Value::Null }
    }

    pub fn remarks(&self) -> Remarks {
        let mut remarks = self.omissions.all_remarks();
        remarks.unchecked.extend(self.tests.iter().filter(|test| test.is_gap).map(TestResult::line));
        remarks
    }

    /// That of the first of the worst tests, and its exit code.
    pub fn verdict(&self) -> (Verdict, u8) {
        let worst = self.tests.iter().rev().max_by_key(|test| (test.code, test.verdict != self.success));
        let checked = match (worst.map_or((self.success, 0), |test| (test.verdict, test.code)), self.success) {
            ((_, 0), Verdict::AsExpected) => (Verdict::AsExpected, 0),
            ((_, AT_FAULT), Verdict::AsExpected) => (Verdict::Mismatch, AT_FAULT),
            (worst, _) => worst,
        };
        self.remarks().conclude(checked, self.policy)
    }

    /// Such as `WA: 5 tests, 4 AC, 1 WA`.
    pub fn summary(&self) -> String {
        let mut counts = BTreeMap::<_, u64>::new();
        self.tests.iter().for_each(|test| *counts.entry((test.code, test.verdict.name())).or_default() += 1);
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
            "skipped": Vec::from_iter(self.omissions.skipped.iter().map(|skipped| skipped.file.name())),
            "ignored": self.omissions.ignored,
        });
        report["tests"] = tests.collect();
        let findings = Vec::from_iter(self.tests.iter().filter(|test| test.code != 0).map(TestResult::line));
        merged(merged(report, &self.remarks().json(&findings)), &self.fields)
    }

    /// Each remark is a test of its own: failed if it fails the set, and otherwise skipped.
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
                0 if test.is_gap => TestCaseStatus::skipped(),
                0 => TestCaseStatus::success(),
                AT_FAULT => TestCaseStatus::non_success(NonSuccessKind::Failure),
                _ => TestCaseStatus::non_success(NonSuccessKind::Error),
            };
            status.set_type(test.verdict.name());
            let mut case = case(&test.name, status, &test.detail);
            case.time = test.time;
            suite.add_test_case(case);
        }
        let Remarks { unchecked, warnings } = self.remarks();
        let kinds =
            [("unchecked", unchecked, !self.policy.allow_incomplete), ("warning", warnings, self.policy.strict)];
        for (kind, lines, fails) in kinds {
            for line in lines {
                let mut status = if fails {
                    TestCaseStatus::non_success(NonSuccessKind::Failure)
                } else {
                    TestCaseStatus::skipped()
                };
                status.set_type(kind);
                suite.add_test_case(case(&line, status, &line));
            }
        }
        quick_junit::Report::new("stonemill").add_test_suite(suite).to_string().map_err(Failure::unable)
    }
}

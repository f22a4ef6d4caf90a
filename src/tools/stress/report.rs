//! The report on a stress test.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use super::context::Stress;
use super::finding::{Finding, ShrinkOutcome};
use super::search::Search;
use crate::host::AT_FAULT;
use crate::host::process::{Clock, End};
use crate::judge::{Remarks, Report, Verdict};

#[derive(Debug, Serialize)]
pub struct StressDetails<'a> {
    seed: u64,
    tests: u64,
    cases: u64,
    unchecked_tests: u64,
    refused_tests: u64,
    planned_tests_done: bool,
    clock: Clock,
    time_limit_seconds: f64,
    slowest_seconds: f64,
    cpu_seconds: f64,
    wall_seconds: f64,
    peak_memory_bytes: u64,
    #[serde(flatten)]
    failure: Option<FailureDetails<'a>>,
}

#[derive(Debug, Serialize)]
struct FailureDetails<'a> {
    detail: &'a str,
    found_in: &'a str,
    input_path: Cow<'a, str>,
    expected_path: Option<Cow<'a, str>>,
    actual_path: Cow<'a, str>,
    unshrunk_path: Option<Cow<'a, str>>,
    diagnosis: Option<&'a str>,
    diagnosis_id: Option<&'a str>,
    minimal: bool,
    deterministic: bool,
    legality_guessed: bool,
    exit_code: Option<i32>,
    signal: Option<&'a str>,
    exception: Option<&'a str>,
    stderr: &'a str,
    repeat: String,
}

impl StressResult<'_> {
    pub fn report(&self) -> Report<StressDetails<'_>> {
        let Self { stress, search, finding, remarks } = self;
        let [slowest_seconds, cpu_seconds, wall_seconds] = search.slowest.map(|time| time.as_secs_f64());
        let details = StressDetails {
            seed: stress.seed,
            tests: search.tests,
            cases: search.cases.unwrap_or(search.tests),
            unchecked_tests: search.unchecked,
            refused_tests: search.refused,
            planned_tests_done: search.planned_until.is_some(),
            clock: stress.limits.clock,
            time_limit_seconds: stress.limits.time.as_secs_f64(),
            slowest_seconds,
            cpu_seconds,
            wall_seconds,
            peak_memory_bytes: search.peak_memory,
            failure: finding.as_ref().map(|finding| self.failure_details(finding)),
        };
        let trial = finding.as_ref().map(|finding| &finding.trial);
        let checked = trial.map_or((Verdict::Accepted, 0), |trial| (trial.verdict, AT_FAULT));
        let findings = Vec::from_iter(trial.map(|trial| format!("{}: {}", trial.verdict, trial.detail)));
        Report::new(&stress.check.problem.name, checked, findings, remarks.clone(), stress.policy, details)
    }

    fn failure_details<'a>(&self, finding @ Finding { trial, saved, hint, .. }: &'a Finding) -> FailureDetails<'a> {
        FailureDetails {
            detail: &trial.detail,
            found_in: &finding.origin,
            input_path: saved.input.to_string_lossy(),
            expected_path: saved.expected.as_deref().map(Path::to_string_lossy),
            actual_path: saved.actual.to_string_lossy(),
            unshrunk_path: saved.unshrunk.as_deref().map(Path::to_string_lossy),
            diagnosis: hint.as_ref().map(|hint| &*hint.advice),
            diagnosis_id: hint.as_ref().map(|hint| hint.id),
            minimal: finding.shrink_outcome == ShrinkOutcome::Minimal,
            deterministic: finding.deterministic,
            legality_guessed: finding.is_legality_guessed,
            exit_code: if let End::Exit(code) = trial.finished.end { Some(code) } else { None },
            signal: if let End::Signal(name) = &trial.finished.end { Some(name) } else { None },
            exception: trial.finished.exception.as_deref(),
            stderr: &trial.finished.stderr,
            repeat: self.repeat_command(finding),
        }
    }
}

pub struct StressResult<'a> {
    pub(super) stress: &'a Stress<'a>,
    pub(super) search: Search,
    pub(super) finding: Option<Finding>,
    pub(super) remarks: Remarks,
}

//! The report on a load test.

use serde::Serialize;
use serde_json::{Value, json};

use super::plan::Pacing;
use super::records::{Attempt, LoadRecords};
use crate::judge::{Report, StatedLimits, Verdict};

#[derive(Debug, Serialize)]
pub struct LoadDetails<'a> {
    command: &'static str,
    judge: &'a str,
    limits: StatedLimits,
    rate: Option<f64>,
    concurrency: Option<usize>,
    submissions: Vec<SubmissionDetails<'a>>,
    mismatches: usize,
    lost: usize,
    unfinished: usize,
    unsent: usize,
    interrupted: bool,
    seconds: f64,
    latency_seconds: Value,
    throughput_per_second: Option<f64>,
    queue: Vec<Value>,
    measured_seconds: Value,
    flips: Vec<&'a str>,
    /// The gaps and the warnings together.
    notes: Vec<String>,
}

#[derive(Debug, Serialize)]
struct SubmissionDetails<'a> {
    name: &'a str,
    expected: Verdict,
    allowed: &'a [Verdict],
    verdict: Verdict,
    as_expected: bool,
    judge_verdict: Option<&'a str>,
    detail: Option<&'a str>,
    judge: Option<&'a str>,
    idle: bool,
    due_seconds: f64,
    latency_seconds: Option<f64>,
    seconds: Option<f64>,
    memory_bytes: Option<u64>,
}

impl LoadRecords {
    pub fn report(&self) -> Report<LoadDetails<'_>> {
        let ended = self.attempts.iter().enumerate().filter(|(_, attempt)| attempt.end.is_some());
        let no_latency = json!({ "count": 0, "min": null, "p50": null, "p95": null, "p99": null, "max": null });
        let timed = self.schedule.timed.map(|timed| self.programs[timed].name());
        let remarks = self.remarks();
        let details = LoadDetails {
            command: "loadtest",
            judge: &self.judge,
            limits: self.limits.into(),
            rate: if let Pacing::Rate(rate) = self.schedule.pace { Some(rate) } else { None },
            concurrency: if let Pacing::Concurrency(most) = self.schedule.pace { Some(most) } else { None },
            submissions: ended.map(|(serial, attempt)| self.submission_details(serial, attempt)).collect(),
            mismatches: self.mismatches(),
            lost: self.lost(),
            unfinished: self.attempts.len() - self.ended().count(),
            unsent: self.unsent(),
            interrupted: self.is_interrupted,
            seconds: self.elapsed.as_secs_f64(),
            latency_seconds: self.latency().map_or(no_latency, |latency| json!(latency)),
            throughput_per_second: self.throughput(),
            queue: self.queue_over_time().map(|(at, length)| json!({ "seconds": at, "length": length })).collect(),
            measured_seconds: json!({ "name": timed, "idle": self.measured(true), "under_load": self.measured(false) }),
            flips: self.flips().map(|(program, _)| program.name()).collect(),
            notes: [&remarks.unchecked[..], &remarks.warnings].concat(),
        };
        Report::new(&self.problem, self.checked(), self.findings(), remarks, self.policy, details)
    }

    fn submission_details<'a>(&'a self, serial: usize, attempt: &'a Attempt) -> SubmissionDetails<'a> {
        let program = &self.programs[attempt.program];
        let judgement = attempt.judgement();
        SubmissionDetails {
            name: program.name(),
            expected: program.allowed[0],
            allowed: &program.allowed,
            verdict: attempt.verdict(),
            as_expected: self.is_as_expected(attempt),
            judge_verdict: judgement.map(|judgement| &*judgement.said),
            detail: judgement.map_or(attempt.why_lost(), |judgement| judgement.detail.as_deref()),
            judge: judgement.and_then(|judgement| judgement.judge.as_deref()),
            idle: serial < self.schedule.idle,
            due_seconds: attempt.due.as_secs_f64(),
            latency_seconds: attempt.latency(),
            seconds: judgement.and_then(|judgement| judgement.seconds),
            memory_bytes: judgement.and_then(|judgement| judgement.memory_bytes),
        }
    }
}

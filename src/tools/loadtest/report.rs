//! The report on a load test.

use serde::Serialize;
use serde_json::{Value, json};

use super::assessment::Assessment;
use super::baseline::Comparison;
use super::capacity::{Capacity, Trial};
use super::hosts::HostSummary;
use super::plan::{Pacing, timed_program};
use super::records::{Attempt, LoadRecords};
use super::replay::Sizing;
use crate::judge::{Report, StatedLimits, Verdict};

#[derive(Debug, Serialize)]
pub struct LoadDetails<'a> {
    command: &'static str,
    judge: &'a str,
    limits: Option<StatedLimits>,
    rate: Option<f64>,
    concurrency: Option<usize>,
    submissions: Vec<SubmissionDetails<'a>>,
    mismatches: usize,
    lost: usize,
    unfinished: usize,
    unsent: usize,
    interrupted: bool,
    seconds: f64,
    sending_stopped_seconds: Option<f64>,
    latency_seconds: Value,
    offered_per_second: Option<f64>,
    throughput_per_second: Option<f64>,
    queue: Vec<Value>,
    measured_seconds: Value,
    flips: Vec<&'a str>,
    /// The gaps and the warnings together.
    notes: Vec<String>,
    hosts: &'a [HostSummary],
    capacity_per_minute: Option<f64>,
    capacity: Option<Value>,
    hosts_needed: Option<usize>,
    replay: Option<Value>,
    baseline: Option<&'a Comparison>,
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
    test: Option<usize>,
    idle: bool,
    measured: bool,
    due_seconds: f64,
    late_seconds: f64,
    latency_seconds: Option<f64>,
    judging_seconds: Option<f64>,
    seconds: Option<f64>,
    memory_bytes: Option<u64>,
}

fn capacity_details(capacity: &Capacity, records: &LoadRecords) -> Value {
    let per_minute = |rate: Option<f64>| rate.map(|rate| rate * 60.0);
    let trial = |trial: &Trial| {
        json!({
            "per_minute": trial.rate * 60.0,
            "short": trial.is_short,
            "submissions": trial.sent.len(),
            "verdicts_per_minute": per_minute(trial.served),
            "latency_seconds": trial.series(records).latency(),
            "result": trial.result,
        })
    };
    let range = [capacity.proved(), capacity.failing()].map(per_minute);
    json!({ "range_per_minute": range, "trials": Value::from_iter(capacity.trials.iter().map(trial)) })
}

fn replay_details(Sizing { speed, mark, as_replayed, as_recorded }: &Sizing) -> Value {
    json!({
        "speed": speed,
        "mark_seconds": mark.as_secs_f64(),
        "p95_seconds": as_replayed.0,
        "p95_seconds_at_recorded_speed": as_recorded.0,
        "hosts_needed_at_recorded_speed": as_recorded.hosts_needed(*mark),
    })
}

impl LoadRecords {
    /// `None` if the programs are of several problems.
    pub fn limits(&self) -> Option<StatedLimits> {
        let first = &self.programs[0].problem;
        self.programs.iter().all(|program| program.is_of(first)).then(|| first.limits.into())
    }

    fn submission_details<'a>(&'a self, serial: usize, attempt: &'a Attempt) -> SubmissionDetails<'a> {
        let program = &self.programs[attempt.program];
        let judgement = attempt.judgement();
        SubmissionDetails {
            name: &program.name,
            expected: program.allowed[0],
            allowed: &program.allowed,
            verdict: attempt.verdict(),
            as_expected: self.is_as_expected(attempt),
            judge_verdict: judgement.map(|judgement| &*judgement.said),
            detail: judgement.map_or(attempt.why_lost(), |judgement| judgement.detail.as_deref()),
            judge: attempt.host(),
            test: judgement.and_then(|judgement| judgement.failed_test),
            idle: attempt.is_idle,
            measured: self.measured.contains(&serial),
            due_seconds: attempt.due.as_secs_f64(),
            late_seconds: attempt.lateness(),
            latency_seconds: attempt.latency(),
            judging_seconds: attempt.judging_seconds(),
            seconds: attempt.seconds(),
            memory_bytes: judgement.and_then(|judgement| judgement.memory_bytes),
        }
    }
}

impl Assessment<'_> {
    pub fn report(&self) -> Report<LoadDetails<'_>> {
        let Self { records, remarks, .. } = self;
        let series = records.series();
        let ended = records.attempts.iter().enumerate().filter(|(_, attempt)| attempt.end.is_some());
        let no_latency = json!({ "count": 0, "min": null, "p50": null, "p95": null, "p99": null, "max": null });
        let timed = timed_program(&records.programs);
        let times = |is_alone| records.run_times(timed?, is_alone);
        let timed_name = timed.map(|timed| &records.programs[timed].name);
        let details = LoadDetails {
            command: "loadtest",
            judge: &records.judge,
            limits: records.limits(),
            rate: if let Pacing::Rate(rate) = records.pace { Some(rate) } else { None },
            concurrency: if let Pacing::Concurrency(most) = records.pace { Some(most) } else { None },
            submissions: ended.map(|(serial, attempt)| records.submission_details(serial, attempt)).collect(),
            mismatches: records.mismatches(),
            lost: records.lost(),
            unfinished: records.attempts.len() - records.ended().count(),
            unsent: records.unsent,
            interrupted: records.is_interrupted,
            seconds: records.elapsed.as_secs_f64(),
            sending_stopped_seconds: series.sending_stopped(),
            latency_seconds: series.latency().map_or(no_latency, |latency| json!(latency)),
            offered_per_second: series.offered(),
            throughput_per_second: series.throughput(),
            queue: records.queue_over_time().map(|(at, length)| json!({ "seconds": at, "length": length })).collect(),
            measured_seconds: json!({ "name": timed_name, "idle": times(true), "under_load": times(false) }),
            flips: records.flips().map(|(program, _)| &program.name[..]).collect(),
            notes: [&remarks.unchecked[..], &remarks.warnings].concat(),
            hosts: &self.hosts,
            capacity_per_minute: self.capacity.and_then(Capacity::per_minute),
            capacity: self.capacity.map(|capacity| capacity_details(capacity, records)),
            hosts_needed: self.sizing.and_then(Sizing::hosts_needed),
            replay: self.sizing.map(replay_details),
            baseline: self.comparison.as_ref(),
        };
        Report::new(&records.problem, self.checked, self.findings.clone(), remarks.clone(), self.policy, details)
    }
}

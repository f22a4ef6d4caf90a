//! Comparing a run with the report of an earlier one.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::capacity::Capacity;
use super::plan::Pacing;
use super::records::LoadRecords;
use super::replay::Sizing;
use crate::host::{Outcome, printable, read_text};
use crate::tools::statistics::Percentiles;

/// The report of the longest run fits.
const LONGEST_REPORT: usize = 256 << 20;

/// The fields of a report that are compared. The last two, and `measured`, are not in a report of format version 2.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    command: String,
    problem: String,
    rate: Option<f64>,
    concurrency: Option<usize>,
    submissions: Vec<SavedSubmission>,
    #[serde(default)]
    unfinished: usize,
    throughput_per_second: Option<f64>,
    findings: Vec<String>,
    capacity_per_minute: Option<f64>,
    hosts_needed: Option<f64>,
}

#[derive(Debug, Deserialize)]
struct SavedSubmission {
    idle: bool,
    measured: Option<bool>,
    latency_seconds: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub name: &'static str,
    pub before: f64,
    pub now: f64,
    pub ratio: f64,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Of each figure that both runs have.
    pub changes: Vec<Change>,
    pub findings_before: usize,
    pub findings_now: usize,
    #[serde(skip)]
    pub warning: Option<String>,
}

impl Baseline {
    pub fn read(path: &Path) -> Outcome<Self> {
        let name = printable(path);
        let refuse = |cause: String| unable!("{name}: this is not a report of `loadtest --json`: {}", printable(cause));
        let baseline: Self = serde_json::from_slice(&read_text(path, &name, LONGEST_REPORT)?)
            .map_err(|error| refuse(error.to_string()))?;
        if baseline.command == "loadtest" {
            Ok(baseline)
        } else {
            Err(refuse(format!("it is of {}", baseline.command)))
        }
    }

    /// The percentiles are taken anew, since an earlier release left lost submissions out of them.
    fn latency(&self) -> Option<Percentiles> {
        let measured = self.submissions.iter().filter(|own| own.measured.unwrap_or(!own.idle));
        let latencies =
            measured.map(|own| own.latency_seconds).chain(std::iter::repeat_n(None, self.unfinished.min(1 << 20)));
        Percentiles::of(latencies.map(|latency| latency.unwrap_or(f64::INFINITY)))
    }

    pub fn compare(
        &self,
        records: &LoadRecords,
        capacity: Option<&Capacity>,
        sizing: Option<&Sizing>,
        findings: &[String],
    ) -> Comparison {
        let before = self.latency();
        let now = records.series().latency();
        let both = |figure: fn(Percentiles) -> Option<f64>| before.and_then(figure).zip(now.and_then(figure));
        let per_minute = |rate: Option<f64>| rate.map(|rate| rate * 60.0);
        let capacity_now = capacity.and_then(Capacity::per_minute);
        let hosts_now = sizing.and_then(Sizing::hosts_needed).map(|hosts| hosts as f64);
        let figures = [
            ("capacity, a minute", self.capacity_per_minute.zip(capacity_now)),
            ("hosts needed", self.hosts_needed.zip(hosts_now)),
            (
                "verdicts a minute",
                per_minute(self.throughput_per_second).zip(per_minute(records.series().throughput())),
            ),
            ("p50, s", both(|all| Some(all.p50))),
            ("p95, s", both(|all| all.p95)),
            ("p99, s", both(|all| all.p99)),
        ];
        let change = |(name, both): (_, Option<(f64, f64)>)| {
            both.map(|(before, now)| Change { name, before, now, ratio: now / before })
        };
        let pace =
            self.rate.map(Pacing::Rate).or(self.concurrency.map(Pacing::Concurrency)).unwrap_or(Pacing::Recorded);
        let is_same_load = match (pace, records.pace) {
            _ if capacity.is_some() || self.capacity_per_minute.is_some() => {
                capacity.is_some() == self.capacity_per_minute.is_some()
            }
            (Pacing::Rate(before), Pacing::Rate(now)) => (before / now - 1.0).abs() < 1e-6,
            (before, now) => before == now,
        };
        let other = match is_same_load {
            _ if self.problem != records.problem => Some(format!("another problem, {}", printable(&self.problem))),
            false => Some("another load".to_owned()),
            true => None,
        };
        Comparison {
            changes: figures.into_iter().filter_map(change).collect(),
            findings_before: self.findings.len(),
            findings_now: findings.len(),
            warning: other.map(|other| format!("the baseline is of {other}, so a change need not be the judge's")),
        }
    }
}

//! A report for programs to read.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::findings::{GROUPS, SpeedRatio};
use super::limit::serial_parts;
use super::{Machine, Measurements};
use crate::host::AT_FAULT;
use crate::judge::{Policy, Remarks, Report, Verdict};
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::rounds::Cache;
use crate::tools::bench::row::{Disqualified, Row, Subject};

#[derive(Debug, Serialize)]
pub struct BenchDetails<'a> {
    input: &'a str,
    bytes: u64,
    stored_bytes: u64,
    runs: usize,
    cold: bool,
    not_cold_because: Option<&'a str>,
    checked: bool,
    machine: &'a Machine,
    limited_by: Value,
    steps: Vec<Value>,
    serial_share: Option<f64>,
    ratios: Vec<RatioDetails<'a>>,
    fastest: BTreeMap<&'static str, Winner<'a>>,
    baseline: Option<Value>,
    rows: Vec<RowDetails<'a>>,
}

/// The fields that tell a row from the others.
#[derive(Debug, Serialize)]
struct RowName<'a> {
    name: &'a str,
    threads: Option<usize>,
    method: Option<String>,
    block: Option<usize>,
    depth: Option<usize>,
}

#[derive(Debug, Serialize)]
struct RatioDetails<'a> {
    faster: RowName<'a>,
    slower: RowName<'a>,
    ratio: Estimate,
    beyond_noise: bool,
}

#[derive(Debug, Serialize)]
struct Winner<'a> {
    #[serde(flatten)]
    row: RowName<'a>,
    lead: Option<RatioDetails<'a>>,
}

#[derive(Debug, Serialize)]
struct RowDetails<'a> {
    #[serde(flatten)]
    row: RowName<'a>,
    kind: &'static str,
    status: &'static str,
    reason: Option<&'a str>,
    serial_seconds: Option<BTreeMap<&'static str, f64>>,
    baseline: Option<Value>,
    /// A row that was not timed has none.
    #[serde(flatten)]
    figures: Option<Figures>,
}

#[derive(Debug, Serialize)]
struct Figures {
    bytes: u64,
    gb_per_second: f64,
    gb_per_second_range: [f64; 2],
    spread: Option<f64>,
    noisy: bool,
    median_seconds: f64,
    min_seconds: f64,
    max_seconds: f64,
    user_seconds: f64,
    system_seconds: f64,
    latency_seconds: Option<Value>,
    share_of_read_limit: Option<f64>,
    share_of_read_limit_range: Option<[f64; 2]>,
}

fn row_name(row: &Row) -> RowName<'_> {
    let transfer = row.transfer();
    RowName {
        name: &row.name,
        threads: row.threads(),
        method: transfer.map(|transfer| transfer.method.name()),
        block: transfer.map(|transfer| transfer.block),
        depth: transfer.map(|transfer| transfer.depth),
    }
}

fn ratio_details(ratio: SpeedRatio<'_>) -> RatioDetails<'_> {
    let [faster, slower] = [ratio.faster, ratio.slower].map(row_name);
    RatioDetails { faster, slower, ratio: ratio.ratio, beyond_noise: ratio.is_beyond_noise() }
}

impl Measurements {
    fn figures(&self, row: &Row) -> Option<Figures> {
        let speed = row.speed()?;
        let walls = row.samples.iter().map(|sample| sample.wall);
        let share = self.share_of_read_limit(row);
        let latency = |percent: f64| row.latencies.percentile(percent);
        Some(Figures {
            bytes: row.bytes,
            gb_per_second: speed.value,
            gb_per_second_range: [speed.low, speed.high],
            spread: row.spread(),
            noisy: row.is_noisy(),
            median_seconds: row.seconds()?.value,
            min_seconds: walls.clone().min()?.as_secs_f64(),
            max_seconds: walls.max()?.as_secs_f64(),
            user_seconds: row.median(|sample| Some(sample.cpu.user))?.value,
            system_seconds: row.median(|sample| Some(sample.cpu.system))?.value,
            latency_seconds: latency(50.0).map(|p50| json!({"p50": p50, "p99": latency(99.0)})),
            share_of_read_limit: share.map(|share| share.value),
            share_of_read_limit_range: share.map(|share| [share.low, share.high]),
        })
    }

    fn row_details<'a>(&self, row: &'a Row) -> RowDetails<'a> {
        let change = self.baseline.as_ref().map(|baseline| baseline.change(self, row));
        let (status, reason) = row.status();
        RowDetails {
            row: row_name(row),
            kind: if row.subject == Subject::Program { "program" } else { "stage" },
            status,
            reason,
            serial_seconds: serial_parts(row).map(BTreeMap::from),
            baseline: change.map(|change| json!({"change": change.word(), "ratio": change.ratio()})),
            figures: self.figures(row),
        }
    }

    /// A program that was wrong or failed is a finding.
    pub fn report(&self) -> Report<BenchDetails<'_>> {
        let fastest = GROUPS.into_iter().filter_map(|(job, _, is_in)| {
            let (best, lead) = self.winner(is_in)?;
            Some((job, Winner { row: row_name(best), lead: lead.map(ratio_details) }))
        });
        let baseline = self.baseline.as_ref();
        let details = BenchDetails {
            input: &self.input,
            bytes: self.bytes,
            stored_bytes: self.stored_bytes,
            runs: self.runs,
            cold: self.cache == Cache::Cold,
            not_cold_because: if let Cache::NotDropped(reason) = &self.cache { Some(reason) } else { None },
            checked: self.is_checked(),
            machine: &self.machine,
            limited_by: self.limit().map_or(json!("unclear"), |step| json!(step)),
            steps: self.steps().into_iter().map(|(step, seconds)| json!({"step": step, "seconds": seconds})).collect(),
            serial_share: self.serial_share(),
            ratios: self.ratios().into_iter().map(ratio_details).collect(),
            fastest: fastest.collect(),
            baseline: baseline
                .map(|baseline| json!({"file": baseline.name, "differences": baseline.differences(self)})),
            rows: self.rows.iter().map(|row| self.row_details(row)).collect(),
        };
        let findings = Vec::from_iter(self.rows.iter().filter_map(|row| match &row.disqualified {
            Some(Disqualified::Wrong(reason) | Disqualified::Failed(reason)) => Some(format!("{}: {reason}", row.name)),
            _ => None,
        }));
        let code = if findings.is_empty() { 0 } else { AT_FAULT };
        let remarks = Remarks { unchecked: Vec::new(), warnings: self.warnings() };
        Report::new(self.problem(), (Verdict::Skipped, code), findings, remarks, Policy::default(), details)
    }
}

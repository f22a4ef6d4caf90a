//! A report for programs to read.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::comparisons::{Job, Place, SpeedRatio, Supply};
use super::limit::serial_parts;
use super::{Machine, Measurements};
use crate::host::AT_FAULT;
use crate::host::disk::Pattern;
use crate::judge::{Policy, Remarks, Report, Verdict};
use crate::tools::bench::cores::CoreShare;
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::io::sustained;
use crate::tools::bench::row::{Disqualified, Row, fastest};
use crate::tools::bench::sample::Percentiles;
use crate::tools::bench::workload::Cache;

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
    cores: Option<CoreShare>,
    busy: bool,
    limited_by: Value,
    commands: Vec<Value>,
    steps: Vec<Value>,
    serial_share: Option<f64>,
    ratios: Vec<RatioDetails<'a>>,
    fastest: BTreeMap<String, Winner<'a>>,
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
    pattern: Option<Pattern>,
    dir: Option<Cow<'a, str>>,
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
    level_with: Vec<RowName<'a>>,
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
    cold: Option<bool>,
    runs: usize,
    bytes: Option<u64>,
    gb_per_second: Option<f64>,
    gb_per_second_range: Option<[f64; 2]>,
    iops: Option<f64>,
    iops_range: Option<[f64; 2]>,
    spread: Option<f64>,
    noisy: bool,
    median_seconds: Option<f64>,
    min_seconds: Option<f64>,
    max_seconds: Option<f64>,
    user_seconds: Option<f64>,
    system_seconds: Option<f64>,
    latency_seconds: Option<Percentiles>,
    fsync_seconds: Option<Percentiles>,
    peak_memory_bytes: Option<u64>,
    share_of_read_limit: Option<f64>,
    share_of_read_limit_range: Option<[f64; 2]>,
    sustained: Option<Value>,
}

fn row_name(row: &Row) -> RowName<'_> {
    let transfer = row.transfer();
    RowName {
        name: &row.name,
        threads: row.threads(),
        method: transfer.map(|transfer| transfer.method.name()),
        block: transfer.map(|transfer| transfer.block),
        depth: transfer.map(|transfer| transfer.depth),
        pattern: transfer.map(|transfer| transfer.pattern),
        dir: row.dir.as_ref().map(|dir| dir.path.to_string_lossy()),
    }
}

fn ratio_details(ratio: SpeedRatio<'_>) -> RatioDetails<'_> {
    let [faster, slower] = [ratio.faster, ratio.slower].map(row_name);
    RatioDetails { faster, slower, ratio: ratio.ratio, beyond_noise: ratio.is_beyond_noise() }
}

fn supply_details(supply: Supply<'_>) -> Value {
    json!({
        "name": supply.task.name,
        "threads": supply.task.threads(),
        "gb_per_second": supply.task.speed(),
        "disk": row_name(supply.disk),
        "limited_by": supply.limit().unwrap_or("unclear"),
    })
}

fn sustained_details(row: &Row) -> Option<Value> {
    let slices = &row.timings.slices;
    let speeds = sustained::speeds(slices);
    Some(
        json!({"slice_bytes": slices.first()?.bytes, "gb_per_second": speeds, "slowdown": sustained::slowdown(slices)}),
    )
}

impl Measurements {
    fn row_details<'a>(&self, row: &'a Row) -> RowDetails<'a> {
        let change = self.baseline.as_ref().map(|baseline| baseline.change(self, row));
        let (status, reason) = row.status();
        let walls = row.samples.iter().map(|sample| sample.wall.as_secs_f64());
        let value = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.value);
        let range = |estimate: Option<Estimate>| estimate.map(|estimate| [estimate.low, estimate.high]);
        let share = self.share_of_read_limit(row);
        RowDetails {
            row: row_name(row),
            kind: if row.is_program() { "program" } else { "stage" },
            status,
            reason,
            serial_seconds: serial_parts(row).map(BTreeMap::from),
            baseline: change.map(|change| json!({"change": change.word(), "ratio": change.ratio()})),
            cold: row.cache.as_ref().map(|cache| *cache == Cache::Cold),
            runs: row.samples.len(),
            bytes: row.is_timed().then_some(row.bytes),
            gb_per_second: value(row.speed()),
            gb_per_second_range: range(row.speed()),
            iops: value(row.iops()),
            iops_range: range(row.iops()),
            spread: row.spread(),
            noisy: row.is_noisy(),
            median_seconds: value(row.seconds()),
            min_seconds: walls.clone().reduce(f64::min),
            max_seconds: walls.reduce(f64::max),
            user_seconds: value(row.median(|sample| Some(sample.cpu.user))),
            system_seconds: value(row.median(|sample| Some(sample.cpu.system))),
            latency_seconds: row.timings.requests.percentiles(),
            fsync_seconds: row.timings.fsyncs.percentiles(),
            peak_memory_bytes: row.peak_memory.filter(|_| row.is_timed()),
            share_of_read_limit: value(share),
            share_of_read_limit_range: range(share),
            sustained: sustained_details(row),
        }
    }

    /// The fastest row of any folder, ranked among the rows of that folder.
    fn winner(&self, job: Job) -> Option<(String, Winner<'_>)> {
        let (best, _) = fastest(self.rows.iter().filter(|row| job.has(row)))?;
        let ranking = self.ranking(job, best.dir_number())?;
        let place = job.place.map_or("", |_| if job.reads { " from disk" } else { " to disk" });
        let level_with = ranking.level.iter().map(|tie| row_name(tie.slower)).collect();
        let winner = Winner { row: row_name(ranking.best), lead: ranking.lead.map(ratio_details), level_with };
        Some(((job.name() + place).replace(' ', "_"), winner))
    }

    /// A program that was wrong or failed is a finding.
    pub fn report(&self) -> Report<BenchDetails<'_>> {
        let dirs = self.dir_numbers();
        let between_dirs = self.rows.iter().filter_map(|row| self.beside_first_dir(row));
        let baseline = self.baseline.as_ref();
        let details = BenchDetails {
            input: &self.input,
            bytes: self.bytes,
            stored_bytes: self.stored_bytes,
            runs: self.timed_rows().map(|row| row.samples.len()).min().unwrap_or(0),
            cold: self.is_cold(),
            not_cold_because: self.not_cold_because(),
            checked: self.is_checked(),
            machine: &self.machine,
            cores: self.cores,
            busy: self.is_busy(),
            commands: dirs.iter().flat_map(|&dir| self.supplies(dir)).map(supply_details).collect(),
            limited_by: self.limit().map_or(json!("unclear"), |step| json!(step)),
            steps: self.steps().into_iter().map(|(step, seconds)| json!({"step": step, "seconds": seconds})).collect(),
            serial_share: self.serial_share(),
            ratios: dirs.iter().flat_map(|&dir| self.ratios(dir)).chain(between_dirs).map(ratio_details).collect(),
            fastest: Job::all([None, Some(Place::Disk)]).filter_map(|job| self.winner(job)).collect(),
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

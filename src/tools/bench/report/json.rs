//! A report for programs to read.

use serde_json::{Map, Value, json};

use super::findings::{GROUPS, SpeedRatio};
use super::limit::serial_parts;
use super::{BenchReport, Cache};
use crate::tools::bench::row::{Disqualified, Row, Subject};
use crate::tools::json::merged;

/// The fields that tell a row from the others.
fn identity(row: &Row) -> Value {
    let transfer = row.transfer();
    json!({
        "name": row.name,
        "threads": row.threads(),
        "method": transfer.map(|transfer| transfer.method.name()),
        "block": transfer.map(|transfer| transfer.block),
        "depth": transfer.map(|transfer| transfer.depth),
    })
}

fn ratio(ratio: &SpeedRatio<'_>) -> Value {
    json!({
        "faster": identity(ratio.faster),
        "slower": identity(ratio.slower),
        "ratio": ratio.ratio,
        "beyond_noise": ratio.is_beyond_noise(),
    })
}

impl BenchReport {
    /// Unless it was not timed.
    fn figures(&self, row: &Row) -> Option<Value> {
        let (speed, walls) = (row.speed()?, row.samples.iter().map(|sample| sample.wall));
        let (share, latency) = (self.share_of_read_limit(row), |percent: f64| row.latencies.percentile(percent));
        Some(json!({
            "bytes": row.bytes,
            "gb_per_second": speed.value,
            "gb_per_second_range": [speed.low, speed.high],
            "spread": row.spread(),
            "noisy": row.is_noisy(),
            "median_seconds": row.seconds()?.value,
            "min_seconds": walls.clone().min()?.as_secs_f64(),
            "max_seconds": walls.max()?.as_secs_f64(),
            "user_seconds": row.median(|sample| Some(sample.cpu.user))?.value,
            "system_seconds": row.median(|sample| Some(sample.cpu.system))?.value,
            "latency_seconds": latency(50.0).map(|p50| json!({"p50": p50, "p99": latency(99.0)})),
            "share_of_read_limit": share.map(|share| share.value),
            "share_of_read_limit_range": share.map(|share| [share.low, share.high]),
        }))
    }

    fn row(&self, row: &Row) -> Value {
        let change = self.baseline.as_ref().map(|baseline| baseline.change(self, row));
        let serial =
            serial_parts(row).map(|parts| Map::from_iter(parts.map(|(part, time)| (part.to_owned(), json!(time)))));
        let fields = json!({
            "kind": if row.subject == Subject::Program { "program" } else { "stage" },
            "status": row.status().0,
            "reason": row.status().1,
            "serial_seconds": serial,
            "baseline": change.map(|change| json!({"change": change.word(), "ratio": change.ratio()})),
        });
        merged(merged(identity(row), &fields), &self.figures(row).unwrap_or_default())
    }

    /// A line for each program that was wrong or failed.
    fn findings_of_rows(&self) -> Vec<String> {
        let line = |row: &Row| match &row.disqualified {
            Some(Disqualified::Wrong(reason) | Disqualified::Failed(reason)) => Some(format!("{}: {reason}", row.name)),
            _ => None,
        };
        self.rows.iter().filter_map(line).collect()
    }

    pub fn json(&self) -> Value {
        let steps = self.steps().into_iter().map(|(step, seconds)| json!({"step": step, "seconds": seconds}));
        let fastest = GROUPS.into_iter().filter_map(|(job, _, is_in)| {
            let (best, lead) = self.winner(is_in)?;
            Some((job.to_owned(), merged(identity(best), &json!({"lead": lead.as_ref().map(ratio)}))))
        });
        let baseline = self.baseline.as_ref();
        json!({
            "problem": self.problem(),
            "input": self.input,
            "bytes": self.bytes,
            "stored_bytes": self.stored_bytes,
            "runs": self.runs,
            "cold": self.cache == Cache::Cold,
            "not_cold_because": if let Cache::NotDropped(reason) = &self.cache { json!(reason) } else { Value::Null },
            "checked": self.is_checked(),
            "machine": self.machine,
            "limited_by": self.limit().map_or(json!("unclear"), |step| json!(step)),
            "steps": Vec::from_iter(steps),
            "serial_share": self.serial_share(),
            "ratios": Vec::from_iter(self.ratios().iter().map(ratio)),
            "fastest": Map::from_iter(fastest),
            "findings": self.findings_of_rows(),
            // A benchmark measures, and checks all that it sets out to.
            "unchecked": [],
            "warnings": self.warnings(),
            "baseline": baseline.map(|baseline| json!({"file": baseline.name, "differences": baseline.differences(self)})),
            "rows": Vec::from_iter(self.rows.iter().map(|row| self.row(row))),
        })
    }
}

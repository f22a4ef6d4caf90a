//! What each host was sent, and how fast it is beside the others.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::records::{Attempt, LoadRecords};
use crate::engine::counted;
use crate::host::printable;
use crate::judge::Verdict;
use crate::tools::statistics::grouped;

/// The most hosts that a report's text has a line for.
pub const MOST_SHOWN: usize = 100;
/// A shorter time, in seconds, is mostly the program's start and the judge's rounding.
const LEAST_TIMED: f64 = 0.01;

#[derive(Debug, Serialize)]
pub struct HostSummary {
    pub name: String,
    pub submissions: usize,
    pub mismatches: usize,
    /// The fastest host has 1.
    pub relative_speed: Option<f64>,
    /// The share of the run that it spent judging.
    pub busy_share: Option<f64>,
    pub findings: Vec<String>,
}

/// The programs that have no verdict from `host`.
pub fn not_judged_by(records: &LoadRecords, host: &str) -> Vec<usize> {
    let own = records.attempts.iter().filter(|attempt| attempt.host() == Some(host));
    let judged = HashSet::<_>::from_iter(own.map(|attempt| attempt.program));
    (0..records.programs.len()).filter(|program| !judged.contains(program)).collect()
}

/// A line for each of several hosts that judged nothing, or not every probe.
pub fn gaps(records: &LoadRecords) -> Vec<String> {
    let remedy = if records.load.is_sized() { ": raise --submissions or --duration" } else { "" };
    let gap = |host: &String| {
        let missing = not_judged_by(records, host);
        let probes =
            Vec::from_iter(missing.iter().map(|&index| &records.programs[index]).filter(|own| own.probe.is_some()));
        if missing.len() == records.programs.len() {
            return Some(format!("the host {host} judged nothing{remedy}"));
        }
        let example = printable(&probes.first()?.name);
        Some(format!("the host {host} did not judge {}, such as {example}{remedy}", counted(probes.len(), "probe")))
    };
    records.hosts.iter().filter(|_| records.hosts.len() > 1).take(MOST_SHOWN).filter_map(gap).collect()
}

/// The least time of each program whose time shows a host's speed. Noise only adds to a time.
fn best_times(records: &LoadRecords, attempts: &[&Attempt]) -> HashMap<usize, f64> {
    let is_fit = |attempt: &&&Attempt| {
        attempt.verdict() == Verdict::Accepted && records.programs[attempt.program].measures_speed()
    };
    let times =
        grouped(attempts.iter().filter(is_fit).filter_map(|attempt| Some((attempt.program, attempt.seconds()?))));
    times.into_iter().map(|(program, times)| (program, times.into_iter().fold(f64::MAX, f64::min))).collect()
}

/// The findings are left empty. Speeds are compared on the programs that every timed host has run.
pub fn summaries(records: &LoadRecords) -> Vec<HostSummary> {
    let by_host = grouped(records.attempts.iter().filter_map(|attempt| Some((attempt.host()?, attempt))));
    let of = |host: &str| by_host.get(host).map_or(&[][..], Vec::as_slice);
    let times = Vec::from_iter(records.hosts.iter().map(|host| best_times(records, of(host))));
    let is_common = |program: &usize| times.iter().all(|own| own.is_empty() || own.contains_key(program));
    let common = Vec::from_iter((0..records.programs.len()).filter(is_common));
    let total = |own: &HashMap<usize, f64>| Some(common.iter().filter_map(|program| own.get(program)).sum::<f64>());
    let totals = Vec::from_iter(times.iter().map(|own| total(own).filter(|&total| total > 0.0)));
    let fastest = totals.iter().flatten().copied().reduce(f64::min).filter(|&fastest| fastest >= LEAST_TIMED);
    let summary = |(host, total): (&String, Option<f64>)| {
        let busy = of(host).iter().try_fold(0.0, |sum, attempt| Some(sum + attempt.judging_seconds()?));
        HostSummary {
            name: host.clone(),
            submissions: of(host).len(),
            mismatches: of(host).iter().filter(|attempt| records.is_mismatch(attempt)).count(),
            relative_speed: fastest.zip(total).map(|(fastest, total)| fastest / total),
            busy_share: busy.map(|busy| busy / records.elapsed.as_secs_f64()),
            findings: Vec::new(),
        }
    };
    records.hosts.iter().zip(totals).map(summary).collect()
}

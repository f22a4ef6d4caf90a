//! A report for the terminal: a row for each program, the figures, and the findings.

use super::findings::verdict_counts;
use super::plan::Pacing;
use super::records::{Attempt, LoadRecords, Percentiles, occurrences};
use crate::engine::counted;
use crate::host::{printable, seconds, shortened, size};
use crate::judge::{StatedLimits, Verdict, aligned};

const COLUMNS: [&str; 7] = ["program", "expected", "given", "time", "memory", "latency", ""];
const SPARKLINE: usize = 40;

impl LoadRecords {
    /// What was tried, and how.
    pub fn heading(&self) -> [String; 2] {
        let pace = match self.schedule.pace {
            Pacing::Concurrency(1) => "one at a time".to_owned(),
            Pacing::Concurrency(most) => format!("{most} at a time"),
            Pacing::Rate(rate) => format!("{rate} a second"),
        };
        let idle =
            if self.schedule.idle > 0 { format!("{} alone and then ", self.schedule.idle) } else { String::new() };
        let count = counted(self.schedule.order.len(), "submission");
        let StatedLimits { time_seconds: time, memory_mib: memory, output_mib: output } = self.limits.into();
        [
            format!("{} on {}", self.problem, self.judge),
            format!("{count}, {idle}{pace}; limits of {time} s, {memory} MiB of memory and {output} MiB of output"),
        ]
    }

    pub fn summary(&self) -> String {
        let ended = self.ended().count();
        let mismatches = self.mismatches();
        let lost = self.lost();
        let mut parts = vec![format!("{} of {} as expected", ended - mismatches - lost, counted(ended, "submission"))];
        let others = [
            (mismatches, "with a wrong verdict"),
            (lost, "lost"),
            (self.attempts.len() - ended, "still waiting"),
            (self.unsent(), "not sent"),
        ];
        parts.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
        let (verdict, _) = self.remarks().conclude(self.checked(), self.policy);
        let cut = if self.is_interrupted && verdict != Verdict::Interrupted { " until interrupted" } else { "" };
        format!("{verdict}: {}, in {:.1} s{cut}", parts.join(", "), self.elapsed.as_secs_f64())
    }
}

/// Each figure is the median of the program's submissions.
fn row(records: &LoadRecords, index: usize) -> Option<[String; 7]> {
    let program = &records.programs[index];
    let attempts = Vec::from_iter(records.of_program(index));
    let median = |figure: fn(&Attempt) -> Option<f64>, show: fn(f64) -> String| {
        Percentiles::of(attempts.iter().copied().filter_map(figure)).map_or("-".to_owned(), |all| show(all.p50))
    };
    let cells = [
        shortened(&printable(program.name()), 50),
        Vec::from_iter(program.allowed.iter().map(|verdict| verdict.name())).join("/"),
        verdict_counts(&occurrences(attempts.iter().map(|attempt| attempt.verdict()))),
        median(|attempt| attempt.judgement()?.seconds, seconds),
        median(|attempt| Some(attempt.judgement()?.memory_bytes? as f64), |bytes| size(bytes as u64)),
        median(Attempt::latency, seconds),
        if attempts.iter().all(|attempt| records.is_as_expected(attempt)) { "" } else { "<--" }.to_owned(),
    ];
    (!attempts.is_empty()).then_some(cells)
}

fn table(records: &LoadRecords) -> Vec<String> {
    let mut rows = vec![COLUMNS.map(str::to_owned)];
    rows.extend((0..records.programs.len()).filter_map(|index| row(records, index)));
    aligned(&rows, 3..6)
}

fn figures(records: &LoadRecords) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(records.latency().map(|Percentiles { p50, p95, p99, max, .. }| {
        let [p50, p95, p99, max] = [p50, p95, p99, max].map(seconds);
        format!("time to a verdict: p50 {p50}, p95 {p95}, p99 {p99}, most {max}")
    }));
    if records.schedule.pace != Pacing::Concurrency(1) {
        lines.extend(records.throughput().map(|rate| format!("throughput: {rate:.2} verdicts a second")));
        let queue = records.queue(SPARKLINE);
        let most = queue.iter().copied().max().unwrap_or(0);
        let bar = |length: &usize| [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(length * 8).div_ceil(most.max(1))];
        lines.push(format!("queue over time: |{}| at most {most}", String::from_iter(queue.iter().map(bar))));
    }
    let shares = Vec::from_iter(records.shares().iter().map(|(judge, count)| format!("{judge} {count}")));
    lines.extend((!shares.is_empty()).then(|| format!("verdicts by judge: {}", shares.join(", "))));
    if records.attempts.len() > occurrences(records.attempts.iter().map(|attempt| attempt.program)).len() {
        for (is_alone, state) in [(true, "idle"), (false, "under load")] {
            lines.extend(records.measured(is_alone).zip(records.schedule.timed).map(|(times, timed)| {
                let name = printable(records.programs[timed].name());
                let runs = counted(times.count, "run");
                let median = seconds(times.p50);
                let most = seconds(times.max);
                format!("time of {name}, {state}: median {median}, from {:.3} to {most}, in {runs}", times.min)
            }));
        }
        lines.extend(records.flips().next().is_none().then(|| "no verdict flipped".to_owned()));
    }
    lines
}

pub fn terminal(records: &LoadRecords) -> String {
    let findings = records.findings().into_iter().map(|finding| format!("finding: {finding}"));
    let ending = records.remarks().lines().chain(findings).chain([records.summary()]).collect();
    let parts = [records.heading().to_vec(), table(records), figures(records), ending];
    Vec::from_iter(parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"))).join("\n\n")
}

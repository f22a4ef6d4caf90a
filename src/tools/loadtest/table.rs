//! A report for the terminal: tables of the programs and the hosts, the figures, and the findings.

use std::collections::BTreeSet;

use super::assessment::Assessment;
use super::baseline::{Change, Comparison};
use super::capacity::{Capacity, Trial};
use super::findings::verdict_counts;
use super::hosts::{HostSummary, MOST_SHOWN};
use super::plan::{Pacing, timed_program};
use super::records::{Attempt, LoadRecords};
use super::replay::{MOST_HOSTS, Prediction, Sizing};
use crate::engine::counted;
use crate::host::{printable, seconds, shortened, size};
use crate::judge::{StatedLimits, Verdict, aligned};
use crate::tools::statistics::{Percentiles, a_minute, grouped, median, occurrences, rounded};

const SPARKLINE: usize = 40;

/// A time to a verdict, which is infinite for a submission that got none.
fn wait(time: f64) -> String {
    if time.is_finite() { seconds(time) } else { "never".to_owned() }
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".to_owned())
}

/// A table with no rows has no lines.
fn titled<const N: usize>(
    titles: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    figures: std::ops::Range<usize>,
) -> Vec<String> {
    let rows = Vec::from_iter([titles.map(str::to_owned)].into_iter().chain(rows));
    if rows.len() > 1 { aligned(&rows, figures) } else { Vec::new() }
}

impl Assessment<'_> {
    /// What was tried, and how.
    pub fn heading(&self) -> [String; 2] {
        let records = self.records;
        let pace = match records.pace {
            _ if self.capacity.is_some() => "in search of the capacity".to_owned(),
            Pacing::Concurrency(1) => "one at a time".to_owned(),
            Pacing::Concurrency(most) => format!("{most} at a time"),
            Pacing::Rate(rate) => a_minute(rate),
            Pacing::Recorded => {
                self.sizing.map_or("as recorded".to_owned(), |sizing| format!("replayed at speed {}", sizing.speed))
            }
        };
        let idle = Some(records.measured.start).filter(|&idle| idle > 0 && self.capacity.is_none());
        let idle = idle.map(|idle| format!("{idle} alone and then ")).unwrap_or_default();
        let count = counted(records.attempts.len() + records.unsent, "submission");
        let limits = records.limits().map(|StatedLimits { time_seconds, memory_mib, output_mib }| {
            format!("; limits of {time_seconds} s, {memory_mib} MiB of memory and {output_mib} MiB of output")
        });
        [
            format!("{} on {}", records.problem, records.judge),
            format!("{count}, {idle}{pace}{}", limits.unwrap_or_default()),
        ]
    }

    pub fn summary(&self) -> String {
        let records = self.records;
        let ended = records.ended().count();
        let mismatches = records.mismatches();
        let lost = records.lost();
        let mut parts = vec![format!("{} of {} as expected", ended - mismatches - lost, counted(ended, "submission"))];
        let others = [
            (mismatches, "with a wrong verdict"),
            (lost, "lost"),
            (records.attempts.len() - ended, "still waiting"),
            (records.unsent, "not sent"),
        ];
        parts.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")));
        let (verdict, _) = self.remarks.conclude(self.checked, self.policy);
        parts.extend((verdict == Verdict::Faulty).then(|| format!("but {}", counted(self.findings.len(), "finding"))));
        let cut = if records.is_interrupted && verdict != Verdict::Interrupted { " until interrupted" } else { "" };
        format!("{verdict}: {}, in {:.1} s{cut}", parts.join(", "), records.elapsed.as_secs_f64())
    }
}

/// Each figure is the median of the program's submissions.
fn programs(records: &LoadRecords) -> Vec<String> {
    let mut by_program = grouped(records.ended().map(|attempt| (attempt.program, attempt)));
    by_program.sort_keys();
    let row = |(index, attempts): (usize, Vec<&Attempt>)| {
        let program = &records.programs[index];
        let figure = |figure: fn(&Attempt) -> Option<f64>, show: fn(f64) -> String| {
            or_dash(median(attempts.iter().copied().filter_map(figure)).map(show))
        };
        [
            shortened(&printable(&program.name), 60),
            Vec::from_iter(program.allowed.iter().map(|verdict| verdict.name())).join("/"),
            verdict_counts(&occurrences(attempts.iter().map(|attempt| attempt.verdict()))),
            figure(Attempt::seconds, seconds),
            figure(|attempt| Some(attempt.judgement()?.memory_bytes? as f64), |bytes| size(bytes as u64)),
            figure(|attempt| Some(attempt.latency().unwrap_or(f64::INFINITY)), wait),
            if attempts.iter().all(|attempt| records.is_as_expected(attempt)) { "" } else { "<--" }.to_owned(),
        ]
    };
    titled(["program", "expected", "given", "time", "memory", "latency", ""], by_program.into_iter().map(row), 3..6)
}

fn hosts(hosts: &[HostSummary]) -> Vec<String> {
    let row = |host: &HostSummary| {
        [
            shortened(&host.name, 60),
            host.submissions.to_string(),
            host.mismatches.to_string(),
            or_dash(host.relative_speed.map(|speed| format!("{speed:.2}"))),
            or_dash(host.busy_share.map(|share| format!("{:.0}%", share * 100.0))),
            if host.findings.is_empty() { "" } else { "<--" }.to_owned(),
        ]
    };
    titled(["host", "verdicts", "wrong", "speed", "busy", ""], hosts.iter().take(MOST_SHOWN).map(row), 1..5)
}

fn figures(records: &LoadRecords) -> Vec<String> {
    let series = records.series();
    let mut lines = Vec::new();
    lines.extend(series.latency().map(|Percentiles { count, p50, p95, p99, max, .. }| {
        let named = [("p50", Some(p50)), ("p95", p95), ("p99", p99), ("most", Some(max))];
        let figures = Vec::from_iter(named.iter().filter_map(|&(name, time)| Some(format!("{name} {}", wait(time?)))));
        format!("time to a verdict: {}, of {}", figures.join(", "), counted(count, "submission"))
    }));
    if records.pace != Pacing::Concurrency(1) {
        let offered = series.offered().filter(|_| !matches!(records.pace, Pacing::Concurrency(_)));
        let offered =
            offered.map(|rate| format!(", of {} that were offered", rounded(rate * 60.0))).unwrap_or_default();
        lines.extend(series.throughput().map(|rate| format!("throughput: {}{offered}", a_minute(rate))));
        let queue = records.queue(SPARKLINE);
        let most = queue.iter().copied().max().unwrap_or(0);
        let bar = |length: &usize| [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(length * 8).div_ceil(most.max(1))];
        lines.push(format!("queue over time: |{}| at most {most}", String::from_iter(queue.iter().map(bar))));
    }
    if records.attempts.len() > occurrences(records.attempts.iter().map(|attempt| attempt.program)).len() {
        for (is_alone, state) in [(true, "idle"), (false, "under load")] {
            lines.extend(timed_program(&records.programs).and_then(|timed| {
                let times = records.run_times(timed, is_alone)?;
                let name = printable(&records.programs[timed].name);
                let runs = counted(times.count, "run");
                let [median, most] = [times.p50, times.max].map(seconds);
                Some(format!("time of {name}, {state}: median {median}, from {:.3} to {most}, in {runs}", times.min))
            }));
        }
        lines.extend(records.flips().next().is_none().then(|| "no verdict flipped".to_owned()));
    }
    lines
}

fn trials(capacity: &Capacity, records: &LoadRecords) -> Vec<String> {
    let row = |trial: &Trial| {
        let latency = trial.series(records).latency();
        [
            rounded(trial.rate * 60.0).to_string(),
            trial.sent.len().to_string(),
            or_dash(trial.served.map(|served| rounded(served * 60.0).to_string())),
            or_dash(latency.and_then(|latency| latency.p95).map(wait)),
            format!("{}{}", trial.result.words(), if trial.is_short { ", in a short trial" } else { "" }),
        ]
    };
    let mut lines =
        titled(["sent a minute", "submissions", "verdicts a minute", "p95", ""], capacity.trials.iter().map(row), 0..4);
    let rates = [capacity.best().map(|best| best.rate), capacity.proved(), capacity.failing()];
    lines.push(match rates.map(|rate| rate.map(|rate| rounded(rate * 60.0))) {
        [Some(best), Some(low), Some(high)] => {
            format!("capacity: {best} submissions a minute, in a range of {low} to {high}")
        }
        [_, Some(low), _] => format!("capacity: at least {low} submissions a minute"),
        _ => "capacity: no rate passed".to_owned(),
    });
    lines
}

fn sizing(Sizing { speed, mark, as_replayed, as_recorded }: &Sizing, connected: usize) -> Vec<String> {
    let needed = [as_replayed, as_recorded].map(|prediction| prediction.hosts_needed(*mark));
    let near = needed.iter().flat_map(|hosts| hosts.map_or(MOST_HOSTS..=MOST_HOSTS, |hosts| hosts - 1..=hosts + 1));
    let shown = BTreeSet::from_iter(near.chain([1, 2, connected]).filter(|hosts| (1..=MOST_HOSTS).contains(hosts)));
    let is_faster = *speed != 1.0;
    let row = |hosts: usize| {
        let p95 = |prediction: &Prediction| seconds(prediction.0[hosts - 1]);
        [hosts.to_string(), p95(as_replayed), if is_faster { p95(as_recorded) } else { String::new() }]
    };
    let titles = ["hosts", "predicted p95", if is_faster { "at the recorded speed" } else { "" }];
    let [replayed, recorded] =
        needed.map(|hosts| hosts.map_or(format!("more than {MOST_HOSTS}, or faster ones"), |hosts| hosts.to_string()));
    let answer =
        if is_faster { format!("{replayed} at speed {speed}; {recorded} at the recorded speed") } else { replayed };
    let mut lines = titled(titles, shown.into_iter().map(row), 0..3);
    lines.push(format!("hosts needed to keep p95 within {}: {answer}", humantime::format_duration(*mark)));
    lines
}

fn changes(comparison: &Comparison) -> Vec<String> {
    let row = |&Change { name, before, now, ratio }: &Change| {
        let [before, now] =
            [before, now].map(|figure| if figure.is_finite() { rounded(figure).to_string() } else { "never".into() });
        [name.to_owned(), before, now, or_dash(ratio.is_normal().then(|| format!("{ratio:.2}")))]
    };
    let findings =
        ["findings".into(), comparison.findings_before.to_string(), comparison.findings_now.to_string(), String::new()];
    titled(["", "baseline", "now", "ratio"], comparison.changes.iter().map(row).chain([findings]), 1..4)
}

pub fn terminal(assessment: &Assessment<'_>) -> String {
    let records = assessment.records;
    let findings = assessment.findings.iter().map(|finding| format!("finding: {finding}"));
    let parts = [
        assessment.heading().to_vec(),
        programs(records),
        hosts(&assessment.hosts),
        figures(records),
        assessment.capacity.map(|capacity| trials(capacity, records)).unwrap_or_default(),
        assessment.sizing.map(|own| sizing(own, records.hosts.len())).unwrap_or_default(),
        assessment.comparison.as_ref().map(changes).unwrap_or_default(),
        assessment.remarks.lines().chain(findings).chain([assessment.summary()]).collect(),
    ];
    Vec::from_iter(parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"))).join("\n\n")
}

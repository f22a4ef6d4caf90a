//! How the judge held up under load, and whether we did.

use super::evidence::Evidence;
use crate::host::{printable, seconds};
use crate::judge::{Remarks, Verdict};
use crate::tools::loadtest::plan::{Pacing, timed_program};
use crate::tools::loadtest::records::{Attempt, LoadRecords};
use crate::tools::statistics::{a_minute, median};

/// Run times that grow this many times, and by this many seconds, are a finding. Two threads of one core stay below
/// that.
const SEVERALFOLD: f64 = 2.5;
const LEAST_GROWTH: f64 = 0.05;
/// With a greater share of the waiting, we are a bottleneck.
const OWN_SHARE: f64 = 0.2;

impl Evidence<'_> {
    /// The program that the load slowed the most. The later half of its runs counts, since a queue takes time to build
    /// up.
    pub fn slowdown(&self, is_measured: impl Fn(&Attempt) -> bool) -> Option<String> {
        let timed =
            self.groups.iter().filter(|group| group.verdict() == Verdict::Accepted && group.program.measures_speed());
        let slowed = timed.filter_map(|group| {
            let times = |is_wanted: &dyn Fn(&Attempt) -> bool| {
                Vec::from_iter(group.attempts.iter().filter(|own| is_wanted(own)).filter_map(|own| own.seconds()))
            };
            let loaded = Some(times(&|own| !own.is_alone && is_measured(own))).filter(|times| times.len() >= 3)?;
            let at_best = || loaded.iter().copied().reduce(f64::min).map(|time| (time, "at best"));
            let (idle, when) = median(times(&|own| own.is_alone)).map(|time| (time, "alone")).or_else(at_best)?;
            let later = median(loaded[(loaded.len() / 2).min(loaded.len() - 3)..].iter().copied())?;
            (later >= idle * SEVERALFOLD && later - idle >= LEAST_GROWTH).then_some((group.program, idle, when, later))
        });
        let (program, idle, when, later) = slowed.max_by(|a, b| (a.3 - a.1).total_cmp(&(b.3 - b.1)))?;
        let [idle, later] = [idle, later].map(seconds);
        Some(format!(
            "run times grow severalfold under load: {} took {idle} {when}, and {later} under load",
            printable(&program.name)
        ))
    }
}

impl LoadRecords {
    pub(super) fn load_findings(&self) -> Vec<String> {
        let series = self.series();
        // A replay has bursts, and a fixed number in flight cannot grow.
        let growth = series.growth().filter(|_| matches!(self.pace, Pacing::Rate(_)));
        let growth = growth.zip(series.offered().zip(series.served())).map(|((first, last), (offered, served))| {
            let rates = format!("submissions came at {}, and verdicts at {}", a_minute(offered), a_minute(served));
            format!(
                "the queue only grows: {rates}, so the shortest wait rose from {} to {}",
                seconds(first),
                seconds(last)
            )
        });
        let over_mark = self.load.max_p95.zip(series.latency()).and_then(|(mark, latency)| {
            let p95 = Some(latency.p95_or_max()).filter(|&p95| p95 > mark.as_secs_f64() && !self.is_interrupted)?;
            let name = if latency.p95.is_some() { "p95 of the" } else { "the longest" };
            let taken = if p95.is_finite() { seconds(p95) } else { "that of a lost submission".to_owned() };
            Some(format!("{name} time to a verdict is {taken}, over the mark of {}", seconds(mark.as_secs_f64())))
        });
        growth.into_iter().chain(over_mark).collect()
    }

    pub(super) fn load_remarks(&self, remarks: &mut Remarks) {
        let series = self.series();
        match (self.pace, series.sender_lag()) {
            (Pacing::Concurrency(most), _) if most > 1 && series.own_share() > OWN_SHARE => {
                let share = format!(
                    "it caused {:.0}% of the waiting, which the latencies leave out",
                    series.own_share() * 100.0
                );
                remarks
                    .warnings
                    .push(format!("stonemill was a bottleneck: {share}, so the judge's throughput may be higher"));
            }
            (Pacing::Rate(_) | Pacing::Recorded, Some(lag)) => {
                let late = format!("stonemill was the bottleneck, and sent the last submissions {} late", seconds(lag));
                remarks.unchecked.push(format!("the load that was asked for: {late}"));
            }
            _ => {}
        }
        if self.load.max_p95.is_some() && series.latency().is_some_and(|latency| latency.p95.is_none()) {
            remarks.unchecked.push("--max-p95: a 95th percentile needs 20 submissions".to_owned());
        }
        let is_timed =
            |is_alone| timed_program(&self.programs).and_then(|timed| self.run_times(timed, is_alone)).is_some();
        if is_timed(false) && !is_timed(true) && self.pace != Pacing::Recorded {
            remarks.warnings.push("no program was timed on the idle judge: add --idle 5".into());
        }
    }
}

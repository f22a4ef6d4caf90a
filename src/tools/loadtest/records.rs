//! What happened to each submission, and the figures of a series of them.

use std::ops::Range;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};

use super::catalog::Program;
use super::judge::{JudgeVerdict, Serial, SubmissionResult};
use super::plan::{Load, Pacing};
use crate::judge::{Remarks, Verdict};
use crate::tools::statistics::{Percentiles, grouped, median};

const QUEUE_POINTS: usize = 200;
/// Fewer submissions than this show no trend.
const LEAST_FOR_TREND: usize = 12;
/// A shorter delay, in seconds, may be the noise of a busy machine.
const NOISE: f64 = 0.5;

/// One submission. Its times count from the start of the run.
#[derive(Debug)]
pub struct Attempt {
    pub program: usize,
    pub due: Duration,
    /// When it left. Until then, any delay is ours and not the judge's.
    pub sent: Duration,
    /// When it is lost.
    pub deadline: Duration,
    /// Whether it is no part of the load.
    pub is_idle: bool,
    /// Whether no other submission was waiting at the same time as this one.
    pub is_alone: bool,
    /// None, if the run was interrupted first.
    pub end: Option<(Duration, SubmissionResult)>,
    /// How long after its end we learnt of it.
    pub unnoticed: Duration,
}

impl Attempt {
    pub fn judgement(&self) -> Option<&JudgeVerdict> {
        if let Some((_, SubmissionResult::Judged(judgement))) = &self.end { Some(judgement) } else { None }
    }

    pub fn why_lost(&self) -> Option<&str> {
        match &self.end {
            Some((_, SubmissionResult::Lost(why) | SubmissionResult::Undelivered(why))) => Some(why),
            _ => None,
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.judgement().map_or(Verdict::Unanswered, |judgement| judgement.verdict)
    }

    pub fn host(&self) -> Option<&str> {
        self.judgement()?.host.as_deref()
    }

    /// The most time on a test, as the judge reports it.
    pub fn seconds(&self) -> Option<f64> {
        self.judgement()?.seconds
    }

    /// When it got its verdict or was lost.
    pub fn ended(&self) -> Option<f64> {
        Some(self.end.as_ref()?.0.as_secs_f64())
    }

    /// Seconds until its verdict or its loss.
    pub fn waited(&self) -> Option<f64> {
        Some(self.ended()? - self.sent.as_secs_f64())
    }

    pub fn latency(&self) -> Option<f64> {
        self.judgement().and(self.waited())
    }

    /// Seconds by which we sent it late.
    pub fn lateness(&self) -> f64 {
        self.sent.saturating_sub(self.due).as_secs_f64()
    }

    /// How long a host worked on it. With no queue before it, that is at most its latency.
    pub fn judging_seconds(&self) -> Option<f64> {
        self.judgement()?.judging_seconds.or(self.latency().filter(|_| self.is_alone))
    }
}

/// Submissions that were sent one after another, at one pace.
#[derive(Clone, Copy)]
pub struct Series<'a>(pub &'a [Attempt]);

impl Series<'_> {
    /// A submission with no verdict counts as waiting for ever.
    pub fn latency(self) -> Option<Percentiles> {
        Percentiles::of(self.0.iter().map(|attempt| attempt.latency().unwrap_or(f64::INFINITY)))
    }

    fn verdict_times(self) -> Option<Percentiles> {
        Percentiles::of(self.0.iter().filter_map(|attempt| attempt.judgement().and(attempt.ended())))
    }

    /// Verdicts a second, from the first submission to the last verdict.
    pub fn throughput(self) -> Option<f64> {
        let ends = self.verdict_times()?;
        Some(ends.count as f64 / (ends.max - self.0[0].sent.as_secs_f64())).filter(|rate| rate.is_finite())
    }

    /// Verdicts a second, from the first verdict to the last. For a judge that was never idle, this is what it can do.
    pub fn served(self) -> Option<f64> {
        self.verdict_times().and_then(rate_within)
    }

    /// Submissions a second, from the first that was sent to the last.
    pub fn offered(self) -> Option<f64> {
        Percentiles::of(self.0.iter().map(|attempt| attempt.sent.as_secs_f64())).and_then(rate_within)
    }

    /// When the last submission left.
    pub fn sending_stopped(self) -> Option<f64> {
        self.0.iter().map(|attempt| attempt.sent).max().map(|last| last.as_secs_f64())
    }

    /// If the queue only grew, the shortest wait in the first third of the series and in the last.
    ///
    /// The Nth departure is paired with the Nth arrival, so the order in which the judge works does not matter. A queue
    /// that is bounded empties now and then, so its shortest wait stays the same, however long some programs take.
    pub fn growth(self) -> Option<(f64, f64)> {
        let sorted = |time: fn(&Attempt) -> Option<f64>| {
            let mut times = Vec::from_iter(self.0.iter().filter_map(time));
            times.sort_by(f64::total_cmp);
            times
        };
        let arrivals = sorted(|attempt| Some(attempt.sent.as_secs_f64()));
        let waits = Vec::from_iter(sorted(Attempt::ended).iter().zip(&arrivals).map(|(end, arrival)| end - arrival));
        let count = Some(waits.len()).filter(|&count| count >= LEAST_FOR_TREND)?;
        let shortest =
            |third| waits[count * third / 3..count * (third + 1) / 3].iter().copied().fold(f64::MAX, f64::min);
        let [first, middle, last] = [0, 1, 2].map(shortest);
        let span = arrivals[count - 1] - arrivals[0];
        // The queue has gained three submissions, and more than a drift in the judge's speed would explain.
        let least_rise = [3.0 * span / count as f64, span / 100.0, first / 4.0].into_iter().fold(NOISE, f64::max);
        let is_steady_rise = last - first > least_rise && (middle - first).min(last - middle) > least_rise / 3.0;
        // Departures also fall behind while long programs fill the idle hosts, although nothing waits then.
        (is_steady_rise && self.mean_delay().is_none_or(|delay| delay > least_rise / 2.0)).then_some((first, last))
    }

    /// How much longer a submission took than the quickest of its program, on average. `None` if no program went twice.
    fn mean_delay(self) -> Option<f64> {
        let by_program = grouped(self.0.iter().filter_map(|attempt| Some((attempt.program, attempt.waited()?))));
        let delays = Vec::from_iter(by_program.into_values().flat_map(|mut waits| {
            waits.sort_by(f64::total_cmp);
            let quickest = waits[0];
            waits.into_iter().skip(1).map(move |wait| wait - quickest)
        }));
        (!delays.is_empty()).then(|| delays.iter().sum::<f64>() / delays.len() as f64)
    }

    /// If we could not keep up with the pace, how late the last third of the submissions were sent.
    pub fn sender_lag(self) -> Option<f64> {
        let span = (self.0.last()?.due - self.0[0].due).as_secs_f64();
        median(self.0[self.0.len() * 2 / 3..].iter().map(Attempt::lateness)).filter(|&lag| lag > NOISE.max(span / 20.0))
    }

    /// The share of the time that submissions were due and we had not sent them, or had ended and we did not know it.
    pub fn own_share(self) -> f64 {
        let own: f64 = self.0.iter().map(|attempt| attempt.lateness() + attempt.unnoticed.as_secs_f64()).sum();
        if own > NOISE { own / (own + self.0.iter().filter_map(Attempt::waited).sum::<f64>()) } else { 0.0 }
    }
}

/// How many of some `times` come in a second.
fn rate_within(times: Percentiles) -> Option<f64> {
    Some((times.count - 1) as f64 / (times.max - times.min)).filter(|rate| rate.is_finite())
}

#[derive(Debug)]
pub struct LoadRecords {
    pub problem: String,
    pub judge: String,
    pub load: Load,
    pub programs: Vec<Program>,
    pub attempts: Vec<Attempt>,
    /// The submissions that the figures are of, and their pace.
    pub measured: Range<Serial>,
    pub pace: Pacing,
    /// Every host that was connected, or that a verdict named.
    pub hosts: IndexSet<String>,
    /// The hosts that have gone at some time, each with its finding.
    pub dropped: IndexMap<String, String>,
    pub elapsed: Duration,
    /// The judge's own faults, and what is merely worth knowing. Each with how often it came up.
    pub incidents: IndexMap<String, usize>,
    pub notes: IndexMap<String, usize>,
    pub remarks: Remarks,
    /// Why the run ended before its time, and how many submissions were then left.
    pub cut_short: Option<String>,
    pub unsent: usize,
    pub is_interrupted: bool,
}

impl LoadRecords {
    pub fn series(&self) -> Series<'_> {
        Series(&self.attempts[self.measured.clone()])
    }

    pub fn ended(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.end.is_some())
    }

    pub fn judged(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.judgement().is_some())
    }

    pub fn is_as_expected(&self, attempt: &Attempt) -> bool {
        self.programs[attempt.program].allows(attempt.verdict())
    }

    pub fn is_mismatch(&self, attempt: &Attempt) -> bool {
        attempt.judgement().is_some() && !self.is_as_expected(attempt)
    }

    pub fn mismatches(&self) -> usize {
        self.attempts.iter().filter(|attempt| self.is_mismatch(attempt)).count()
    }

    pub fn lost(&self) -> usize {
        self.attempts.iter().filter_map(Attempt::why_lost).count()
    }

    /// The times that the judge reported for a program: on the idle judge if `is_alone`, and otherwise under load.
    pub fn run_times(&self, program: usize, is_alone: bool) -> Option<Percentiles> {
        let own = self.attempts.iter().filter(|attempt| attempt.program == program && attempt.is_alone == is_alone);
        Percentiles::of(own.filter_map(Attempt::seconds))
    }

    /// The most submissions that were sent and had not ended, in each of this many equal `parts` of the run.
    pub fn queue(&self, parts: usize) -> Vec<usize> {
        let ends = self.attempts.iter().filter_map(|attempt| Some((attempt.end.as_ref()?.0, -1)));
        let mut changes = Vec::from_iter(self.attempts.iter().map(|attempt| (attempt.sent, 1)).chain(ends));
        changes.sort_unstable();
        let mut changes = changes.into_iter().peekable();
        let mut length = 0_isize;
        let most_until = |part: usize| {
            let end = self.elapsed * part as u32 / parts as u32;
            let mut most = length;
            while let Some((_, change)) = changes.next_if(|&(when, _)| when <= end) {
                length += change;
                most = most.max(length);
            }
            most as usize
        };
        (1..=parts).map(most_until).collect()
    }

    /// The start of each part in seconds, and its length.
    pub fn queue_over_time(&self) -> impl Iterator<Item = (f64, usize)> {
        let step = self.elapsed.as_secs_f64() / QUEUE_POINTS as f64;
        self.queue(QUEUE_POINTS).into_iter().enumerate().map(move |(part, length)| (part as f64 * step, length))
    }
}

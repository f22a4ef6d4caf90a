//! What happened to each submission, and the figures that follow.

use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;

use super::judge::{JudgeVerdict, SubmissionResult};
use super::plan::Schedule;
use crate::host::{AT_FAULT, Outcome};
use crate::judge::package::ExpectedSubmission;
use crate::judge::{Policy, RunLimits, Verdict};

const QUEUE_POINTS: usize = 200;

/// One submission. Its times count from the start of the run.
#[derive(Debug)]
pub struct Attempt {
    pub program: usize,
    pub due: Duration,
    /// Whether no other submission was waiting at the same time as this one.
    pub is_alone: bool,
    /// None, if the run was interrupted first.
    pub end: Option<(Duration, SubmissionResult)>,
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

    /// Seconds until its verdict or its loss.
    pub fn waited(&self) -> Option<f64> {
        Some(self.end.as_ref()?.0.saturating_sub(self.due).as_secs_f64())
    }

    pub fn latency(&self) -> Option<f64> {
        self.judgement().and(self.waited())
    }
}

#[derive(Debug)]
pub struct LoadRecords {
    pub problem: String,
    pub judge: String,
    pub limits: RunLimits,
    pub programs: Vec<ExpectedSubmission>,
    pub schedule: Schedule,
    pub attempts: Vec<Attempt>,
    pub elapsed: Duration,
    /// The judge's own faults, and what is merely worth knowing. Each with how often it came up.
    pub incidents: IndexMap<String, usize>,
    pub notes: IndexMap<String, usize>,
    /// Why each program that was left out could not be sent.
    pub omissions: Vec<String>,
    pub policy: Policy,
    /// Why the run ended before all submissions were sent.
    pub cut_short: Option<String>,
    pub is_interrupted: bool,
}

/// Percentiles by nearest rank, so each is one of the values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Percentiles {
    pub count: usize,
    pub min: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl Percentiles {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(values);
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let min = *sorted.first()?;
        let [p50, p95, p99, max] = [50, 95, 99, 100].map(|percent| sorted[(count * percent).div_ceil(100) - 1]);
        Some(Self { count, min, p50, p95, p99, max })
    }
}

/// How often each of `items` occurs, in the order in which they first do.
pub fn occurrences<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> IndexMap<T, usize> {
    let mut counts = IndexMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

impl LoadRecords {
    pub fn ended(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.end.is_some())
    }

    pub fn of_program(&self, program: usize) -> impl Iterator<Item = &Attempt> {
        self.ended().filter(move |attempt| attempt.program == program)
    }

    pub fn is_as_expected(&self, attempt: &Attempt) -> bool {
        let allowed = &self.programs[attempt.program].allowed;
        let verdict = attempt.verdict();
        allowed.contains(&verdict) || verdict == Verdict::Rejected && allowed[..] != [Verdict::Accepted]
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

    pub fn unsent(&self) -> usize {
        self.schedule.order.len() - self.attempts.len()
    }

    /// The submissions that were sent under load, after the idle ones.
    fn paced(&self) -> &[Attempt] {
        self.attempts.get(self.schedule.idle..).unwrap_or_default()
    }

    pub fn latency(&self) -> Option<Percentiles> {
        Percentiles::of(self.paced().iter().filter_map(Attempt::latency))
    }

    /// Verdicts a second, from the start of the load to its last verdict.
    pub fn throughput(&self) -> Option<f64> {
        let ends = self.paced().iter().filter_map(|attempt| Some(attempt.due.as_secs_f64() + attempt.latency()?));
        let ends = Percentiles::of(ends)?;
        Some(ends.count as f64 / (ends.max - self.paced()[0].due.as_secs_f64())).filter(|rate| rate.is_finite())
    }

    /// The times that the judge reported for the timed program: on the idle judge if `is_alone`, and otherwise under
    /// load.
    pub fn measured(&self, is_alone: bool) -> Option<Percentiles> {
        let attempts = self.of_program(self.schedule.timed?).filter(|attempt| attempt.is_alone == is_alone);
        Percentiles::of(attempts.filter_map(|attempt| attempt.judgement()?.seconds))
    }

    /// The most submissions that were due and had not ended, in each of this many equal `parts` of the run.
    pub fn queue(&self, parts: usize) -> Vec<usize> {
        let ends = self.attempts.iter().filter_map(|attempt| Some((attempt.end.as_ref()?.0.max(attempt.due), -1)));
        let mut changes = Vec::from_iter(self.attempts.iter().map(|attempt| (attempt.due, 1)).chain(ends));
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

    /// How many verdicts each of several judges gave.
    pub fn shares(&self) -> IndexMap<&str, usize> {
        occurrences(self.attempts.iter().filter_map(|attempt| attempt.judgement()?.judge.as_deref()))
    }

    /// The verdict and the exit code on the submissions that were sent.
    pub fn checked(&self) -> (Verdict, u8) {
        let verdict = match self.mismatches() {
            1.. => Verdict::Mismatch,
            _ if self.lost() > 0 || self.cut_short.is_some() && self.unsent() > 0 => Verdict::Lost,
            _ if self.is_interrupted => Verdict::Interrupted,
            _ => Verdict::AsExpected,
        };
        (verdict, if verdict == Verdict::AsExpected { 0 } else { AT_FAULT })
    }

    /// The exit code. It is a failure if nothing at all got to the judge.
    pub fn code(&self) -> Outcome<u8> {
        let is_undelivered = |attempt: &&Attempt| matches!(attempt.end, Some((_, SubmissionResult::Undelivered(_))));
        // A submission that was still waiting when the run was given up does not show that the judge was reached.
        let is_unheard = |attempt: &Attempt| {
            is_undelivered(&attempt) || self.cut_short.is_some() && attempt.why_lost() == self.cut_short.as_deref()
        };
        match self.attempts.iter().find(is_undelivered).and_then(Attempt::why_lost) {
            Some(why) if self.attempts.iter().all(is_unheard) => Err(unable!("no submission reached the judge: {why}")),
            _ => Ok(self.remarks().conclude(self.checked(), self.policy).1),
        }
    }
}

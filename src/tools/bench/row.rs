//! One thing that is timed, and its runs.

use std::time::Duration;

use super::estimate::Estimate;
use super::io::Transfer;
use super::sample::{Latencies, Sample};
use super::solving::Stage;
use crate::engine::counted;
use crate::host::{Outcome, printable};

/// A row whose spread is wider than this is not to be trusted.
pub const WIDEST_SPREAD: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A step of solving, on this many threads.
    Stage(Stage, usize),
    Transfer(Transfer),
    Program,
}

#[derive(Debug)]
pub enum Disqualified {
    /// The program's answers are wrong. It is still timed, but not ranked.
    Wrong(String),
    /// The program crashed or was killed.
    Failed(String),
    /// The system doesn't allow this method.
    Refused(String),
}

#[derive(Debug)]
pub struct Row {
    pub name: String,
    pub subject: Subject,
    /// What one run takes in or writes.
    pub bytes: u64,
    pub samples: Vec<Sample>,
    pub latencies: Latencies,
    pub disqualified: Option<Disqualified>,
}

impl Row {
    pub fn new(name: String, subject: Subject, bytes: u64) -> Self {
        Self { name, subject, bytes, samples: Vec::new(), latencies: Latencies::new(), disqualified: None }
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.disqualified, None | Some(Disqualified::Wrong(_)))
    }

    pub fn transfer(&self) -> Option<Transfer> {
        if let Subject::Transfer(transfer) = self.subject { Some(transfer) } else { None }
    }

    pub fn threads(&self) -> Option<usize> {
        match self.subject {
            Subject::Stage(_, threads) | Subject::Transfer(Transfer { threads, .. }) => Some(threads),
            Subject::Program => None,
        }
    }

    /// Whether it reads the file, and does nothing with it.
    pub fn only_reads(&self) -> bool {
        match self.subject {
            Subject::Stage(stage, _) => matches!(stage, Stage::ReadMapped | Stage::Read | Stage::ReadPipe),
            Subject::Transfer(transfer) => !transfer.method.writes(),
            Subject::Program => false,
        }
    }

    /// What a sentence calls it.
    pub fn title(&self) -> String {
        let threads = self.threads().map(|threads| format!(" on {}", counted(threads, "thread")));
        printable(&self.name) + &threads.unwrap_or_default()
    }

    /// `ok`, or else the kind of failure and its reason.
    pub fn status(&self) -> (&'static str, Option<&str>) {
        match &self.disqualified {
            None => ("ok", None),
            Some(Disqualified::Wrong(reason)) => ("wrong", Some(reason)),
            Some(Disqualified::Failed(reason)) => ("failed", Some(reason)),
            Some(Disqualified::Refused(reason)) => ("refused", Some(reason)),
        }
    }

    /// The median of one of a run's times, in seconds.
    pub fn median(&self, time: impl Fn(&Sample) -> Option<Duration>) -> Option<Estimate> {
        Estimate::of(self.samples.iter().filter_map(time).map(|time| time.as_secs_f64()))
    }

    pub fn seconds(&self) -> Option<Estimate> {
        Some(self.median(|sample| Some(sample.wall))?.doubting(self.samples.len()))
    }

    /// In GB/s.
    pub fn speed(&self) -> Option<Estimate> {
        Some(Estimate::exact(self.bytes as f64 / 1e9).over(self.seconds()?))
    }

    /// The spread of the wall time. `None` for a single run.
    pub fn spread(&self) -> Option<f64> {
        self.median(|sample| Some(sample.wall)).filter(|_| self.samples.len() > 1).map(Estimate::spread)
    }

    pub fn is_noisy(&self) -> bool {
        self.spread().is_some_and(|spread| spread > WIDEST_SPREAD)
    }
}

/// Of the rows that can be ranked, the one with the best median, and its speed.
pub fn fastest<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<(&'a Row, Estimate)> {
    let ranked = rows.into_iter().filter(|row| row.disqualified.is_none()).filter_map(|row| Some((row, row.speed()?)));
    ranked.max_by(|a, b| a.1.value.total_cmp(&b.1.value))
}

/// Adds one run to a row.
pub type TimeOnce<'a> = Box<dyn Fn(&mut Row) -> Outcome + 'a>;

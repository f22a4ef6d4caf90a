//! One thing that is timed, and its runs.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use super::estimate::Estimate;
use super::io::{Dir, FileStep, Method, Task, Transfer};
use super::sample::{Sample, Timings};
use super::solving::Stage;
use super::workload::Cache;
use crate::engine::counted;
use crate::host::printable;
use crate::tools::statistics::three_digits;

/// A row whose spread is wider than this is not to be trusted.
pub const WIDEST_SPREAD: f64 = 0.1;
const IOPS: &str = "IOPS";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A step of solving, on this many threads.
    Stage(Stage, usize),
    Transfer(Transfer),
    /// Work on text that is in memory, on this many threads.
    Task(Task, usize),
    /// The program at this place in the list of them.
    Program(usize),
}

#[derive(Debug)]
pub enum Disqualified {
    /// The program's answers are wrong. It is still timed, but not ranked.
    Wrong(String),
    /// The program crashed, was killed, or did not read the file.
    Failed(String),
    /// The system doesn't allow this method.
    Refused(String),
}

#[derive(Debug)]
pub struct Row {
    pub name: String,
    pub subject: Subject,
    /// For `bench io`: the folder that it writes in, or whose new file it reads.
    pub dir: Option<Rc<Dir>>,
    /// What one run takes in or writes.
    pub bytes: u64,
    /// The part of the file that its runs choose from.
    pub span: Range<u64>,
    /// `None` if the page cache has no bearing on it.
    pub cache: Option<Cache>,
    pub samples: Vec<Sample>,
    pub timings: Timings,
    /// For a program: the most of any run.
    pub peak_memory: Option<u64>,
    /// How long its last run took, with getting ready and clearing up.
    pub cost: Duration,
    pub disqualified: Option<Disqualified>,
}

impl Row {
    pub fn new(name: String, subject: Subject, bytes: u64) -> Self {
        let (dir, cache, samples, timings, peak_memory, cost, disqualified) = Default::default();
        Self { name, subject, dir, bytes, span: 0..bytes, cache, samples, timings, peak_memory, cost, disqualified }
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn is_program(&self) -> bool {
        matches!(self.subject, Subject::Program(_))
    }

    pub fn method(&self) -> Option<Method> {
        self.transfer().map(|transfer| transfer.method)
    }

    /// A sustained write has only one run, since a second would find the drive's cache full.
    pub fn is_sustained(&self) -> bool {
        self.method() == Some(Method::Sustained)
    }

    /// The number of its folder, if there are several.
    pub fn dir_number(&self) -> Option<usize> {
        self.dir.as_ref()?.number
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.disqualified, None | Some(Disqualified::Wrong(_)))
    }

    pub fn transfer(&self) -> Option<Transfer> {
        if let Subject::Transfer(transfer) = self.subject { Some(transfer) } else { None }
    }

    pub fn threads(&self) -> Option<usize> {
        match self.subject {
            Subject::Stage(_, threads) | Subject::Task(_, threads) => Some(threads),
            Subject::Transfer(transfer) => Some(transfer.threads),
            Subject::Program(_) => None,
        }
    }

    /// Whether it reads the file, and does nothing with it.
    pub fn only_reads(&self) -> bool {
        match self.subject {
            Subject::Stage(stage, _) => matches!(stage, Stage::ReadMapped | Stage::Read | Stage::ReadPipe),
            Subject::Transfer(transfer) => transfer.method.reads_the_file(),
            Subject::Task(..) | Subject::Program(_) => false,
        }
    }

    /// What a sentence calls it.
    pub fn title(&self) -> String {
        let threads = self.threads().map(|threads| format!(" on {}", counted(threads, "thread")));
        printable(&self.name) + &threads.unwrap_or_default()
    }

    /// The same, with its folder if there are several.
    pub fn full_title(&self) -> String {
        self.title() + &self.dir_number().map(|number| format!(" in dir {number}")).unwrap_or_default()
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

    /// Requests a second. For small files, a request is a file.
    pub fn iops(&self) -> Option<Estimate> {
        Some(Estimate::exact(self.bytes.div_ceil(self.transfer()?.block as u64) as f64).over(self.seconds()?))
    }

    /// False if it only deletes, so that its GB/s would mean nothing.
    pub fn moves_bytes(&self) -> bool {
        self.transfer().is_none_or(|transfer| transfer.step != Some(FileStep::Delete))
    }

    /// The unit that is usual for its kind.
    pub fn unit(&self) -> &'static str {
        if self.transfer().is_some_and(Transfer::counts_requests) { IOPS } else { "GB/s" }
    }

    /// Its speed in that unit.
    pub fn headline(&self) -> Option<Estimate> {
        if self.unit() == IOPS { self.iops() } else { self.speed() }
    }

    /// `2.10 GB/s` or `9100 IOPS`.
    pub fn headline_text(&self) -> String {
        self.headline().map(|speed| format!("{} {}", three_digits(speed.value), self.unit())).unwrap_or_default()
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

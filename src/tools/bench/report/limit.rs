//! Where the time goes, and whether one step takes more of it than any other.

use std::time::Duration;

use serde::Serialize;

use super::{BenchForm, Measurements};
use crate::engine::Stats;
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::row::{Row, fastest};
use crate::tools::bench::sample::Sample;
use crate::tools::bench::solving::Stage;
use crate::tools::bench::workload::Cache;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bottleneck {
    Disk,
    Reading,
    Decompression,
    Parsing,
    Writing,
}

impl Bottleneck {
    /// The step's name in a list, and its name as the subject of a sentence.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Disk => ("disk", "The disk"),
            Self::Reading => ("reading", "Reading from the page cache"),
            Self::Decompression => ("decompression", "Decompression"),
            Self::Parsing => ("parsing", "Parsing, with the counting,"),
            Self::Writing => ("writing", "Writing the answers"),
        }
    }
}

/// The time that more threads cannot shorten, in seconds, by part.
pub type SerialParts = [(&'static str, f64); 4];

pub fn serial_parts(row: &Row) -> Option<SerialParts> {
    let seconds = |part: fn(Stats) -> Duration| Some(row.median(|sample| sample.stats.map(part))?.value);
    Some([
        ("join", seconds(|stats| stats.serial)?),
        ("read", seconds(|stats| stats.serial_read)?),
        ("write", seconds(|stats| stats.serial_write)?),
        ("giants", seconds(|stats| stats.serial_giants)?),
    ])
}

impl Measurements {
    /// The seconds of each step, the most first. None, if the rows that show them were not chosen.
    pub(super) fn steps(&self) -> Vec<(Bottleneck, Estimate)> {
        let steps = match &self.form {
            BenchForm::Solving { .. } => self.steps_of_solving(self.aside.first()),
            BenchForm::Disk { .. } => self.steps_of_reading(),
        };
        let mut steps = steps.unwrap_or_default();
        steps.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        steps
    }

    /// Each row does all the work of the row before it, so the time of a step is the difference between two rows.
    /// `stored` only reads the bytes of a compressed file.
    fn steps_of_solving(&self, stored: Option<&Row>) -> Option<Vec<(Bottleneck, Estimate)>> {
        let best = |stage: Stage| fastest(self.rows_of(stage))?.0.seconds();
        let reading = if self.is_cold() { Bottleneck::Disk } else { Bottleneck::Reading };
        let text = best(Stage::ReadMapped)?;
        let mut steps = match stored {
            Some(stored) => vec![(reading, stored.seconds()?), (Bottleneck::Decompression, text)],
            None => vec![(reading, text)],
        };
        steps.push((Bottleneck::Parsing, best(Stage::Solve)?));
        steps.extend(best(Stage::SolveToFile).map(|seconds| (Bottleneck::Writing, seconds)));
        let mut before = Estimate::exact(0.0);
        for (_, seconds) in &mut steps {
            let choice = std::mem::replace(seconds, seconds.less(before));
            before = if choice.value > before.value { choice } else { before };
        }
        Some(steps)
    }

    /// The threads of the fastest way to read either work, or wait for the disk.
    fn steps_of_reading(&self) -> Option<Vec<(Bottleneck, Estimate)>> {
        let (row, _) = self.read_limit()?;
        let transfer = row.transfer()?;
        if row.cache != Some(Cache::Cold) && !transfer.method.is_direct() {
            return Some(vec![(Bottleneck::Reading, row.seconds()?)]);
        }
        let cores = transfer.threads.min(self.machine.cores) as u32;
        let working = |sample: &Sample| (sample.cpu.total() / cores).min(sample.wall);
        let seconds = |time: &dyn Fn(&Sample) -> Duration| {
            Some(row.median(|sample| Some(time(sample)))?.doubting(row.samples.len()))
        };
        let waiting = seconds(&|sample| sample.wall - working(sample))?;
        Some(vec![(Bottleneck::Reading, seconds(&working)?), (Bottleneck::Disk, waiting)])
    }

    /// The step that takes the most time, if it does so beyond the noise.
    pub(super) fn limit(&self) -> Option<Bottleneck> {
        let steps = self.steps();
        let (&(step, most), others) = steps.split_first()?;
        others.iter().all(|&(_, seconds)| most.exceeds(seconds)).then_some(step)
    }

    pub(super) fn limit_line(&self) -> Option<String> {
        let steps = Some(self.steps()).filter(|steps| steps.len() > 1)?;
        let total: f64 = steps.iter().map(|(_, seconds)| seconds.value).sum();
        let is_io = matches!(self.form, BenchForm::Disk { .. });
        let names = |step: Bottleneck| {
            if is_io && step == Bottleneck::Reading { ("processor", "The processor") } else { step.names() }
        };
        let shares = Vec::from_iter(steps.iter().map(|&(step, Estimate { value, low, high })| {
            let [value, low, high] = [value, low, high].map(|seconds| (100.0 * seconds / total).min(100.0));
            format!("{} {value:.0}% ({low:.0} to {high:.0})", names(step).0)
        }));
        let run = if is_io { "the fastest reading" } else { "the run" };
        Some(match self.limit() {
            Some(step) => format!("{} limits {run}: {}.", names(step).1, shares.join(", ")),
            None => format!("No limit on {run} stands out from the noise: {}.", shares.join(", ")),
        })
    }

    /// Each serial part's share of a one-thread run.
    pub(super) fn serial_shares(&self, solve: Stage) -> Option<SerialParts> {
        let row = self.rows_of(solve).find(|row| row.threads() == Some(1))?;
        let whole = row.seconds()?.value;
        Some(serial_parts(row)?.map(|(part, time)| (part, time / whole)))
    }

    pub(super) fn serial_share(&self) -> Option<f64> {
        Some(self.serial_shares(Stage::Solve)?.iter().map(|(_, share)| share).sum())
    }
}

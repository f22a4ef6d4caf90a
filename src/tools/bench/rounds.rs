//! Timing rows in turn, so that a busy spell falls on all of them alike.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::cores::CoreProbe;
use super::rival::Rival;
use super::row::Row;
use super::workload::Cache;
use crate::engine::SplitMix64;
use crate::host::{Monitor, Outcome};

/// The options that both benchmarks share.
#[derive(Debug)]
pub struct BenchSettings {
    pub runs: Option<NonZeroUsize>,
    pub cold: bool,
    pub rivals: Vec<Rival>,
    pub rival_time_limit: Duration,
}

impl BenchSettings {
    pub const USUAL_RUNS: usize = 5;

    /// The runs that every row is to get.
    pub fn rounds(&self) -> usize {
        self.runs.map_or(Self::USUAL_RUNS, usize::from)
    }

    pub(super) fn cache(&self) -> Cache {
        if self.cold { Cache::Cold } else { Cache::Warm }
    }
}

pub struct Rounds<'a> {
    /// Gets the file ready for a row, and adds one run to the row.
    time_once: &'a dyn Fn(&mut Row) -> Outcome,
    monitor: &'a dyn Monitor,
    done: u64,
    pub cores: CoreProbe,
}

impl<'a> Rounds<'a> {
    /// `threads` is the most that any row can keep busy.
    pub fn new(threads: usize, time_once: &'a dyn Fn(&mut Row) -> Outcome, monitor: &'a dyn Monitor) -> Self {
        Self { time_once, monitor, done: 0, cores: CoreProbe::new(threads) }
    }

    /// Gives one more run to each of `rows` that can have one.
    pub fn next<'r>(&mut self, rows: impl IntoIterator<Item = &'r mut Row>) -> Outcome {
        self.done += 1;
        // A run is affected by the one before. In a fixed order that would be a bias, and no spread would show it.
        let mut order = Vec::from_iter(rows.into_iter().filter(|row| row.is_timed()));
        SplitMix64(self.done).shuffle(&mut order);
        for row in order {
            self.monitor.status(format!("run {}: {}", row.samples.len() + 1, row.full_title()));
            self.cores.probe_if_due();
            let start = Instant::now();
            (self.time_once)(row)?;
            row.cost = start.elapsed();
        }
        Ok(())
    }
}

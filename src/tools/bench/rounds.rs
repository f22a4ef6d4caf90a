//! Timing rows in turn, so that a busy spell falls on all of them alike.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::rival::Rival;
use super::row::{Row, TimeOnce};
use super::workload::Workload;
use crate::engine::SplitMix64;
use crate::host::machine::evict;
use crate::host::{Monitor, Outcome};

/// The options that both benchmarks share.
#[derive(Debug)]
pub struct BenchSettings {
    pub runs: NonZeroUsize,
    pub cold: bool,
    pub rivals: Vec<Rival>,
    pub rival_time_limit: Duration,
}

impl BenchSettings {
    pub(super) fn measure(
        &self,
        workload: &Workload,
        mut rows: Vec<(Row, TimeOnce<'_>)>,
        monitor: &dyn Monitor,
    ) -> Outcome<(Vec<Row>, Cache)> {
        let mut cache = if self.cold { Cache::Cold } else { Cache::Warm };
        for round in 1..=self.runs.get() {
            // A run is affected by the one before. In a fixed order that would be a bias, and no spread would show it.
            let mut order = Vec::from_iter(rows.iter_mut().filter(|(row, _)| row.is_timed()));
            SplitMix64(round as u64).shuffle(&mut order);
            for (row, time_once) in order {
                monitor.status(format!("run {round} of {}: {}", self.runs, row.title()));
                if let Err(reason) = self.cool(workload) {
                    cache = Cache::NotDropped(reason);
                }
                time_once(row)?;
            }
        }
        Ok((rows.into_iter().map(|(row, _)| row).collect(), cache))
    }

    /// Drops the input from the page cache, if runs are to be cold.
    pub(super) fn cool(&self, workload: &Workload) -> Result<(), String> {
        if self.cold { evict(&workload.input) } else { Ok(()) }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Cache {
    Warm,
    Cold,
    NotDropped(String),
}

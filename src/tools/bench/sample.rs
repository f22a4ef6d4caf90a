//! The times of one run, and of its requests.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;

use crate::engine::Stats;
use crate::host::process::CpuTime;

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub wall: Duration,
    pub cpu: CpuTime,
    /// The engine's statistics, if the run solved the input.
    pub stats: Option<Stats>,
}

impl Sample {
    /// Times `work`, which runs in this process.
    pub fn of<E>(work: impl FnOnce() -> Result<Option<Stats>, E>) -> Result<Self, E> {
        let before = CpuTime::own();
        let start = Instant::now();
        let stats = work()?;
        let wall = start.elapsed();
        let after = CpuTime::own();
        let user = after.user.saturating_sub(before.user);
        let system = after.system.saturating_sub(before.system);
        Ok(Self { wall, cpu: CpuTime { user, system }, stats })
    }
}

/// How long requests took, to within 1%.
#[derive(Debug, Clone)]
pub struct Latencies(Histogram<u64>);

impl Latencies {
    pub fn new() -> Self {
        let an_hour = 3_600_000_000_000;
        Self(Histogram::new_with_max(an_hour, 2).expect("the bounds are valid"))
    }

    pub fn record(&mut self, time: Duration) {
        self.0.saturating_record(time.as_nanos() as u64);
    }

    pub fn add(&mut self, more: &Self) {
        self.0.add(&more.0).expect("all have the same bounds");
    }

    /// In seconds, unless there was no request.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.value_at_percentile(percent) as f64 / 1e9)
    }
}

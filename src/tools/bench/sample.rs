//! The times of one run, and of its requests.

use std::io;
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

    /// Times `work` on each of `parts`, with a thread for each, and then `finish`.
    pub fn of_threads<T: Send>(
        parts: &mut [T],
        work: impl Fn(&mut T) -> io::Result<()> + Sync,
        finish: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Self> {
        let (own, others) = parts.split_first_mut().expect("there is a thread");
        Self::of(|| {
            std::thread::scope(|scope| {
                let started =
                    others.iter_mut().map(|part| std::thread::Builder::new().spawn_scoped(scope, || work(part)));
                let started = started.collect::<io::Result<Vec<_>>>()?;
                let ended = started.into_iter().map(|thread| thread.join().expect("it doesn't panic"));
                work(own).and(ended.collect::<io::Result<()>>())
            })?;
            finish().map(|()| None)
        })
    }
}

/// The times within a row's runs.
#[derive(Debug, Default)]
pub struct Timings {
    pub requests: Latencies,
    /// Each `fsync` alone. Its time is also in that of the requests which it made safe.
    pub fsyncs: Latencies,
    /// For a sustained write: each slice of it, in order.
    pub slices: Vec<Slice>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Slice {
    pub bytes: u64,
    pub time: Duration,
}

impl Timings {
    pub fn add(&mut self, more: &Self) {
        self.requests.add(&more.requests, Duration::ZERO);
        self.fsyncs.add(&more.fsyncs, Duration::ZERO);
        self.slices.extend(&more.slices);
    }
}

/// How long requests took, to within 1%.
#[derive(Debug, Clone)]
pub struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        let an_hour = 3_600_000_000_000;
        Self(Histogram::new_with_max(an_hour, 2).expect("the bounds are valid"))
    }
}

impl Latencies {
    pub fn record(&mut self, time: Duration) {
        self.0.saturating_record(time.as_nanos() as u64);
    }

    /// Calls `work`, and records how long it took.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.record(start.elapsed());
        result
    }

    /// Records each of `more`, made longer by `delay`.
    pub fn add(&mut self, more: &Self, delay: Duration) {
        for times in more.0.iter_recorded() {
            self.0.saturating_record_n(times.value_iterated_to() + delay.as_nanos() as u64, times.count_at_value());
        }
    }

    /// `None` if there was no request.
    pub fn percentiles(&self) -> Option<Percentiles> {
        let at = |percent: f64| self.0.value_at_percentile(percent) as f64 / 1e9;
        let p99_9 = (self.0.len() >= 1000).then(|| at(99.9));
        (!self.0.is_empty()).then(|| Percentiles { p50: at(50.0), p99: at(99.0), p99_9 })
    }
}

/// In seconds.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    /// It is given from 1,000 requests on. With fewer, it would only be the slowest.
    pub p99_9: Option<f64>,
}

/// `950ns`, `1.2ms` or `15s`.
pub fn latency(seconds: f64) -> String {
    let mut units = [(1e9, "ns"), (1e6, "µs"), (1e3, "ms")].into_iter();
    let (scale, unit) = units.find(|(scale, _)| seconds * scale < 999.5).unwrap_or((1.0, "s"));
    format!("{:.*}{unit}", usize::from(seconds * scale < 9.95), seconds * scale)
}

//! How much of the processor a benchmark really gets. Other programs, a container's quota or a virtual machine's host
//! can each take a part, and more threads then seem to be no use.

use std::time::{Duration, Instant};

use super::estimate::Estimate;
use super::sample::Sample;

/// A container's quota is dealt out in periods of this length, so a shorter probe could miss it.
const PROBE_TIME: Duration = Duration::from_millis(100);
const PROBE_EVERY: Duration = Duration::from_secs(2);
/// With less than this share of a core for each thread, the machine counts as busy.
const ENOUGH: f64 = 0.8;

#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct CoreShare {
    /// The threads that tried to run all the time.
    pub wanted: usize,
    /// Their CPU time, over the time that passed.
    pub got: f64,
}

impl CoreShare {
    pub fn is_short(self) -> bool {
        self.got < ENOUGH * self.wanted as f64
    }
}

/// Keeps some threads spinning now and then, between two runs, and sees how much CPU time they get.
#[derive(Debug)]
pub struct CoreProbe {
    threads: usize,
    last: Option<Instant>,
    results: Vec<f64>,
}

impl CoreProbe {
    pub fn new(threads: usize) -> Self {
        Self { threads, last: None, results: Vec::new() }
    }

    pub fn probe_if_due(&mut self) {
        if self.last.is_some_and(|last| last.elapsed() < PROBE_EVERY) {
            return;
        }
        let start = Instant::now();
        let spin = |(): &mut ()| {
            while start.elapsed() < PROBE_TIME {}
            Ok(())
        };
        let sample = Sample::of_threads(&mut vec![(); self.threads], spin, || Ok(()));
        self.results.extend(sample.map(|sample| sample.cpu.total().div_duration_f64(sample.wall)));
        self.last = Some(Instant::now());
    }

    /// The median of the probes so far.
    pub fn share(&self) -> Option<CoreShare> {
        Some(CoreShare { wanted: self.threads, got: Estimate::of(self.results.iter().copied())?.value })
    }
}

//! A model of a judge: one queue, first come first served, before hosts that are all alike.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use crate::tools::statistics::Percentiles;

pub const MOST_HOSTS: usize = 100;

/// The 95th percentile of the time to a verdict, with 1 host, 2 hosts and so on.
#[derive(Debug)]
pub struct Prediction(pub Vec<f64>);

impl Prediction {
    /// Each of `jobs` is when a submission comes, and how long a host takes for it. `overhead` is the part of a latency
    /// that takes no host, such as the upload.
    pub fn new(jobs: &[(Duration, Duration)], overhead: f64) -> Self {
        let p95 = |hosts: usize| {
            let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); hosts]);
            let latency = |&(arrival, work): &(Duration, Duration)| {
                let mut first_free = free_at.peek_mut().expect("there is a host");
                first_free.0 = first_free.0.max(arrival).saturating_add(work);
                (first_free.0 - arrival).as_secs_f64() + overhead
            };
            Percentiles::of(jobs.iter().map(latency)).map(|all| all.p95_or_max())
        };
        Self((1..=MOST_HOSTS).filter_map(p95).collect())
    }

    /// The fewest hosts that keep the percentile within `mark`.
    pub fn hosts_needed(&self, mark: Duration) -> Option<usize> {
        self.0.iter().position(|&p95| p95 <= mark.as_secs_f64()).map(|place| place + 1)
    }
}

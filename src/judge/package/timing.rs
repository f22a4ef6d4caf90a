//! A package's time limit and its margins.

use std::time::Duration;

/// The time limit, or how it follows from the slowest right submission.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub stated: Option<Duration>,
    /// The limit is at least this many times the time of a submission that must be fast enough.
    pub multiplier: f64,
    /// A submission that must be too slow takes at least this many times the limit.
    pub margin: f64,
    /// An inferred limit is rounded up to a multiple of this many seconds.
    pub resolution: f64,
}

impl Timing {
    pub fn limit_after(self, slowest: Duration) -> Duration {
        let Self { multiplier, resolution, .. } = self;
        Duration::from_secs_f64((slowest.as_secs_f64() * multiplier / resolution).ceil().max(1.0) * resolution)
    }

    /// Whether a stated limit is a multiple of the resolution.
    pub fn is_multiple(self) -> bool {
        let steps = self.stated.unwrap_or_default().as_secs_f64() / self.resolution;
        (steps - steps.round()).abs() < 1e-6
    }
}

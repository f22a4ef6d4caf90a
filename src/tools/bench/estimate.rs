//! A measured value, with the range that noise leaves for it.

use serde::Serialize;

use crate::tools::statistics::three_digits;

/// With this many runs or more, their range holds the true median at least 15 times in 16.
const ENOUGH_RUNS: usize = 5;
/// Fewer runs understate the noise. So one run is assumed to be uncertain by this share, two runs by half of it, and so
/// on.
const DOUBT_OF_ONE_RUN: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// How many of the sorted `runs` lie outside the median's 95% confidence interval, on each side.
/// Their count below the true median is binomial, whatever the noise is like.
fn outside(runs: usize) -> usize {
    ((runs as f64 - 1.0) / 2.0 - 0.98 * (runs as f64).sqrt()).max(0.0) as usize
}

impl Estimate {
    pub const fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// The median of `runs`, and its confidence interval.
    pub fn of(runs: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(runs);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let outside = outside(sorted.len());
        let value = f64::midpoint(sorted[last / 2], sorted[last.div_ceil(2)]);
        Some(Self { value, low: sorted[outside], high: sorted[last - outside] })
    }

    /// Widens the range, if it came from few `runs`.
    pub fn doubting(self, runs: usize) -> Self {
        let doubt = if runs < ENOUGH_RUNS { DOUBT_OF_ONE_RUN / runs.max(1) as f64 } else { 0.0 };
        Self { low: self.low.min(self.value * (1.0 - doubt)), high: self.high.max(self.value * (1.0 + doubt)), ..self }
    }

    /// Half of the range, as a share of the value.
    pub fn spread(self) -> f64 {
        (self.high - self.low) / 2.0 / self.value
    }

    /// The ratio, from the least to the most that the two ranges allow.
    pub fn over(self, other: Self) -> Self {
        Self { value: self.value / other.value, low: self.low / other.high, high: self.high / other.low }
    }

    /// The difference, with the widest range that the two ranges allow. It is never below 0.
    pub fn less(self, other: Self) -> Self {
        let [value, low, high] =
            [self.value - other.value, self.low - other.high, self.high - other.low].map(|rest| rest.max(0.0));
        Self { value, low, high }
    }

    /// Whether it is greater beyond the noise: the two ranges don't meet.
    pub fn exceeds(self, other: Self) -> bool {
        self.low > other.high
    }

    /// `1.8 (1.6 to 2.1)`.
    pub fn with_range(self) -> String {
        let [value, low, high] = [self.value, self.low, self.high].map(three_digits);
        format!("{value} ({low} to {high})")
    }

    /// As a ratio: `1.8× (1.6 to 2.1)`.
    pub fn times(self) -> String {
        self.with_range().replacen(' ', "× ", 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance that the interval which leaves out this many runs on each side holds the true median.
    fn confidence(runs: usize, outside: usize) -> f64 {
        let ways = |below: usize| (0..below).map(|taken| (runs - taken) as f64 / (taken + 1) as f64).product::<f64>();
        1.0 - 2.0 * (0..=outside).map(ways).sum::<f64>() / 2f64.powi(runs as i32)
    }

    #[test]
    fn the_interval_is_about_as_sure_as_it_says_and_no_wider() {
        for runs in ENOUGH_RUNS..200 {
            let all = Estimate::of((0..runs).rev().map(|run| run as f64)).unwrap();
            let outside = all.low as usize;
            assert_eq!((all.value, all.high), ((runs - 1) as f64 / 2.0, (runs - 1 - outside) as f64));
            assert!(confidence(runs, outside) >= 0.9375 && confidence(runs, outside + 1) < 0.96, "{runs}");
        }
        assert_eq!(Estimate::of([]), None);
    }

    #[test]
    fn few_runs_that_agree_are_still_doubted() {
        let range = |runs: usize| Estimate::exact(8.0).doubting(runs);
        assert_eq!([1, 2, 5].map(|runs| (range(runs).low, range(runs).high)), [(6.0, 10.0), (7.0, 9.0), (8.0, 8.0)]);
    }
}

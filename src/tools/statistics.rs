//! Percentiles, counts and rounding, for the reports of load tests and benchmarks.

use indexmap::IndexMap;
use serde::Serialize;

/// Percentiles by nearest rank, so each is one of the values. A value may be infinite, which is null in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Percentiles {
    pub count: usize,
    pub min: f64,
    pub p50: f64,
    /// These two are given once they are more than the greatest value: from 20 values on, and from 100 on.
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub max: f64,
}

impl Percentiles {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(values);
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let min = *sorted.first()?;
        let rank = |percent: usize| (count * percent).div_ceil(100);
        let tail = |percent| (rank(percent) < count).then(|| sorted[rank(percent) - 1]);
        Some(Self { count, min, p50: sorted[rank(50) - 1], p95: tail(95), p99: tail(99), max: sorted[count - 1] })
    }

    /// The figure to hold against a mark for the 95th percentile. With few values, that is the greatest.
    pub fn p95_or_max(&self) -> f64 {
        self.p95.unwrap_or(self.max)
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Percentiles::of(values).map(|all| all.p50)
}

/// The `items` that have each key, in the order in which the keys first occur.
pub fn grouped<K: std::hash::Hash + Eq, T>(items: impl IntoIterator<Item = (K, T)>) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    items.into_iter().for_each(|(key, item)| groups.entry(key).or_default().push(item));
    groups
}

/// How often each of `items` occurs, in the order in which they first do.
pub fn occurrences<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> IndexMap<T, usize> {
    let mut counts = IndexMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// A rate that is given by the second, as `37.5 a minute`.
pub fn a_minute(rate: f64) -> String {
    format!("{} a minute", rounded(rate * 60.0))
}

/// The decimals that give three significant digits, or else a whole number. Timings are too noisy for more.
fn decimals(value: f64) -> usize {
    let magnitude = if value > 0.0 { value.log10().floor() } else { 0.0 };
    (2.0 - magnitude).clamp(0.0, 9.0) as usize
}

pub fn rounded(value: f64) -> f64 {
    let scale = 10_f64.powi(decimals(value) as i32);
    (value * scale).round() / scale
}

/// The same as text, with its final zeros.
pub fn three_digits(value: f64) -> String {
    format!("{value:.*}", decimals(value))
}

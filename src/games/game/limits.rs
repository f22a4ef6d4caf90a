//! A contest's limits. Generating, validating, stress-testing and packaging all read them here.

use crate::engine::Layout;

/// The largest legal values. The least is always 1.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub layout: Layout,
    /// `T`.
    pub max_cases: u64,
    /// `N`.
    pub max_n: u64,
    /// The sum of `N` over a file.
    pub max_sum_n: u64,
    /// The size of a pile.
    pub max_value: u64,
    pub seconds: u64,
    /// Easier limits that earn part of the score, in rising order.
    pub subtasks: &'static [SubtaskLimit],
}

/// Part of the score, for tests with smaller piles.
#[derive(Debug, Clone, Copy)]
pub struct SubtaskLimit {
    pub max_value: u64,
    /// Out of 100.
    pub points: u32,
}

impl Limits {
    pub fn lines_per_case(&self) -> u64 {
        1 + u64::from(self.on_n().is_some())
    }

    /// The largest `N` and sum of `N`, if cases have an `N`.
    pub fn on_n(&self) -> Option<(u64, u64)> {
        self.layout.header(self.max_n).map(|max_n| (max_n, self.max_sum_n))
    }

    /// Whether a file of `cases` is legal.
    pub fn allow(&self, cases: &[Vec<u64>]) -> bool {
        let legal = |piles: &Vec<u64>| {
            piles.len() as u64 <= self.max_n
                && self.layout.check_len(piles.len() as u64).is_ok()
                && piles.iter().all(|pile| (1..=self.max_value).contains(pile))
        };
        (1..=self.max_cases).contains(&(cases.len() as u64))
            && cases.iter().map(|piles| piles.len() as u64).sum::<u64>() <= self.max_sum_n
            && cases.iter().all(legal)
    }
}

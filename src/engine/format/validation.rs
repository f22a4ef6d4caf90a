//! Deciding whether a test is legal.

use std::ops::RangeInclusive;

/// What is asked of a test, beside its exact layout.
#[derive(Debug, Clone, Copy)]
pub struct Strictness {
    /// Whether the contest's limits hold.
    pub limits: bool,
    /// Whether it may be compressed.
    pub decompress: bool,
    /// Whether variables are measured even with no limits, which takes longer.
    pub measure: bool,
    /// A subtask's bound on a game's piles. Scripts ignore it.
    pub max_pile: Option<u64>,
}

impl Strictness {
    /// The contest's limits hold, and the test may be compressed.
    pub const CONTEST: Self = Self { limits: true, decompress: true, measure: false, max_pile: None };
}

/// What a legal test holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Such as `2 cases, 5 piles`.
    pub contents: String,
    /// The length of its text, after decompression.
    pub bytes: u64,
    /// The number of cases, if the test is a count and then that many cases.
    pub cases: Option<u64>,
    pub(crate) lines_per_case: Option<u64>,
    /// The variables that were checked against limits, or measured.
    pub variables: Vec<Variable>,
}

/// A quantity with limits, such as `N`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the script.
    pub name: String,
    /// The least and the greatest in the test, in decimal, if it has any.
    pub seen: Option<RangeInclusive<String>>,
    /// The lower and the upper limit, if they were enforced.
    pub(crate) limits: [Option<Limit>; 2],
}

#[derive(Debug)]
pub struct Limit {
    /// A number, or what it is computed from.
    pub shown: String,
    pub is_reached: bool,
}

impl Variable {
    /// Each limit, as `max N = 100000`, and whether the test reaches it.
    pub fn limits_reached(&self) -> impl Iterator<Item = (String, bool)> {
        let limits = ["min", "max"].into_iter().zip(&self.limits);
        limits.filter_map(|(end, limit)| {
            limit.as_ref().map(|limit| (format!("{end} {} = {}", self.name, limit.shown), limit.is_reached))
        })
    }
}

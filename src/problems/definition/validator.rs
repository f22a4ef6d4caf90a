//! Deciding whether a test is legal.

use crate::Engine;
use crate::engine::input::Inputs;
use crate::engine::output::Destination;

pub trait Validator: Sync {
    /// An illegal test is an [`Error::Malformed`](crate::Error::Malformed).
    fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    );
}

/// What is asked of a test, beside its exact layout.
#[derive(Debug, Clone, Copy)]
pub struct Strictness {
    /// Whether the contest's limits hold.
    pub limits: bool,
    /// Whether it may be compressed.
    pub decompress: bool,
    /// Whether variables are measured even with no limits, which takes longer.
    pub measure: bool,
}

/// What a legal test holds.
#[derive(Debug, Default)]
pub struct Summary {
    /// Such as `2 cases, 5 piles`.
    pub contents: String,
    /// Of text, after decompression.
    pub bytes: u64,
    /// They follow the first line, if the test has any.
    pub cases: Option<u64>,
    pub lines_per_case: Option<u64>,
    /// Those that were checked against limits, or measured.
    pub variables: Vec<Variable>,
}

/// A quantity with limits, such as `N`.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// The least and the greatest in the test, in decimal, if it has any.
    pub seen: Option<[String; 2]>,
    /// The lower and the upper one, if they were enforced.
    pub limits: [Option<Limit>; 2],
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

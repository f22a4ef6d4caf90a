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
#[derive(Debug)]
pub struct Summary {
    /// Such as `2 cases, 5 piles`.
    pub contents: String,
    /// Of text, after decompression.
    pub bytes: u64,
    /// They follow the first line.
    pub cases: u64,
    pub lines_per_case: u64,
    /// Those that were checked against limits, or measured.
    pub variables: Vec<Variable>,
}

/// A quantity with limits, such as `N`.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// The least and the greatest in the test.
    pub seen: [u64; 2],
    /// Those that were enforced, if any were.
    pub limits: Option<[u64; 2]>,
}

impl Variable {
    /// The lower and the upper limit, as `max N = 100000`, and whether the test reaches it.
    pub fn limits_reached(&self) -> Option<[(String, bool); 2]> {
        let (limits, name) = (self.limits?, &self.name);
        let reached =
            |end: usize, word: &str| (format!("{word} {name} = {}", limits[end]), self.seen[end] == limits[end]);
        Some([reached(0, "min"), reached(1, "max")])
    }
}

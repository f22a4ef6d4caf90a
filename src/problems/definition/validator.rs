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
}

/// What a legal test holds.
#[derive(Debug)]
pub struct Summary {
    /// Such as `2 cases, 5 piles`.
    pub contents: String,
    /// They follow the first line.
    pub cases: u64,
    pub lines_per_case: u64,
    /// Those that were checked against limits.
    pub variables: Vec<Variable>,
}

/// A quantity with limits, such as `N`, and those of them that the test reaches.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub min_reached: Option<String>,
    pub max_reached: Option<String>,
}

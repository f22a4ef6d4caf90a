//! Validation: the exact layout and the contest's limits, on the parallel engine.
//!
//! Vector scans and bit counts only say that a chunk is fine. At any doubt, [`rules`] goes
//! through the chunk word by word, and alone decides what the fault is.

mod job;
mod rules;

use super::{Game, Limits};
use crate::engine::error::counted;
use crate::engine::input::{Decoding, Inputs};
use crate::engine::output::{Destination, with_one_input};
use crate::problems::definition::{Strictness, Summary, Validator, Variable};
use crate::{Engine, Error, Input, Layout};

/// The least and the most of some numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The least.
    pub least: u64,
    /// The most.
    pub most: u64,
}

impl Span {
    const EMPTY: Self = Self { least: u64::MAX, most: 0 };

    #[inline(always)]
    fn with(self, value: u64) -> Self {
        self.join(Self { least: value, most: value })
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

/// What a valid file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Measured {
    /// `T`.
    pub cases: u64,
    /// The sum of `N`.
    pub total_piles: u64,
    /// `N`, if the cases have one and the contest's limits were checked.
    pub piles: Option<Span>,
    /// The piles' sizes, if the contest's limits were checked.
    pub sizes: Option<Span>,
}

/// Checks that `input` has exactly `layout`, and is within `limits` if there are any.
pub fn validate(
    engine: &mut Engine,
    layout: Layout,
    limits: Option<&Limits>,
    input: Input<'_>,
    decompress: bool,
) -> Result<Measured, Error> {
    let job = job::Validating {
        rules: rules::Rules { layout, limits },
        kernel: engine.kernel(),
        report: &|measured| measured,
    };
    with_one_input(input, &mut std::io::sink(), |inputs, destination| {
        engine.run(&job, inputs, Decoding { decompress, transcode: false }, destination);
    })
}

impl Validator for Game {
    fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        let rules =
            rules::Rules { layout: self.limits.layout, limits: Some(&self.limits).filter(|_| strictness.limits) };
        let job = job::Validating {
            rules,
            kernel: engine.kernel(),
            report: &|measured| self.summarise(measured, rules.limits),
        };
        engine.run(&job, inputs, Decoding { decompress: strictness.decompress, transcode: false }, destination);
    }
}

impl Game {
    fn summarise(&self, Measured { cases, total_piles, piles, sizes }: Measured, enforced: Option<&Limits>) -> Summary {
        let limits = &self.limits;
        let exactly = |value: u64| Some(Span::EMPTY.with(value));
        let (mut contents, mut spans) = (counted(cases, "case"), vec![("T", exactly(cases), limits.max_cases)]);
        if let Some((max_n, max_sum_n)) = limits.on_n() {
            contents += &format!(", {}", counted(total_piles, self.noun));
            spans.extend([("N", piles, max_n), ("sum of N", exactly(total_piles), max_sum_n)]);
        }
        spans.push(("size", sizes, limits.max_value));
        let reached = |seen: u64, limit: u64| (seen == limit).then(|| limit.to_string());
        let variables = spans.into_iter().filter_map(|(name, span, most)| {
            let span = enforced.and(span)?;
            Some(Variable {
                name: name.into(),
                min_reached: reached(span.least, 1),
                max_reached: reached(span.most, most),
            })
        });
        Summary { contents, variables: variables.collect() }
    }
}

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
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::{Cutter, Limit, Strictness, Summary, Validator, Variable};
use crate::{Engine, Error, Input, Layout, MAX_PILES};

/// The flag with which a package asks for a subtask's limit.
pub const MAX_PILE: &str = "--max-pile";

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
    pub bytes: u64,
    /// `T`.
    pub cases: u64,
    /// The sum of `N`.
    pub total_piles: u64,
    /// `N`, if the cases have one and values were measured.
    pub piles: Option<Span>,
    /// The piles' sizes, if values were measured.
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
        measures: limits.is_some(),
        report: &|measured| measured,
    };
    with_one_input(input, &mut std::io::sink(), |inputs, destination| {
        engine.run(&job, inputs, Decoding { decompress, ..Decoding::NONE }, destination);
    })
}

/// A game's validator, with the flags of a subtask.
pub struct GameValidator<'a> {
    game: &'a Game,
    max_pile: Option<u64>,
}

impl<'a> GameValidator<'a> {
    pub fn new(game: &'a Game, flags: &[String]) -> Outcome<Self> {
        // A judge gives all of a package's validators the same flags, so one that is not ours is no fault.
        let is_misspelt = |name: &&str| {
            let letters = name.to_lowercase().replace(['-', '_'], "");
            *name != MAX_PILE && strsim::damerau_levenshtein(&letters, &MAX_PILE.replace('-', "")) <= 1
        };
        if let Some(name) = flags.iter().filter_map(|flag| flag.split('=').next()).find(is_misspelt) {
            return Err(Failure::unable(format!("there is no flag {}: did you mean {MAX_PILE}?", printable(name))));
        }
        let given = flags.iter().enumerate().filter_map(|(place, flag)| match flag.strip_prefix(MAX_PILE)? {
            "" => Some(flags.get(place + 1).map_or("", String::as_str)),
            rest => rest.strip_prefix('='),
        });
        let parse = |text: &str| {
            let refusal =
                || Failure::unable(format!("{MAX_PILE} needs a number from 1 on, found \"{}\"", printable(text)));
            text.parse().ok().filter(|&most| most > 0).ok_or_else(refusal)
        };
        Ok(Self { game, max_pile: given.map(parse).collect::<Outcome<Vec<u64>>>()?.pop() })
    }

    /// The limits to enforce. A subtask's holds even where the contest's are dropped.
    fn limits(&self, with_contests: bool) -> Option<Limits> {
        let contest = self.game.limits;
        match (self.max_pile, with_contests) {
            (most, true) => Some(Limits { max_value: contest.max_value.min(most.unwrap_or(u64::MAX)), ..contest }),
            (most, false) => {
                Some(Limits { max_value: most?, max_cases: u64::MAX, max_n: MAX_PILES, max_sum_n: u64::MAX, ..contest })
            }
        }
    }

    fn summarise(&self, measured: Measured, enforced: Option<&Limits>) -> Summary {
        let Measured { bytes, cases, total_piles, piles, sizes } = measured;
        let limits = enforced.unwrap_or(&self.game.limits);
        let exactly = |value: u64| Some(Span::EMPTY.with(value));
        let (mut contents, mut spans) = (counted(cases, "case"), vec![("T", exactly(cases), limits.max_cases)]);
        if let Some((max_n, max_sum_n)) = limits.on_n() {
            contents += &format!(", {}", counted(total_piles, self.game.noun));
            spans.extend([("N", piles, max_n), ("sum of N", exactly(total_piles), max_sum_n)]);
        }
        spans.push(("size", sizes, limits.max_value));
        let variables = spans.into_iter().filter_map(|(name, span, most)| {
            let seen = span.map(|span| [span.least, span.most])?;
            let limit =
                |bound: u64, seen: u64| enforced.map(|_| Limit { shown: bound.to_string(), is_reached: bound == seen });
            let limits = [limit(1, seen[0]), limit(most, seen[1])];
            Some(Variable { name: name.into(), seen: Some(seen.map(|seen| seen.to_string())), limits })
        });
        Summary {
            contents,
            bytes,
            cases: Some(cases),
            lines_per_case: self.game.lines_per_case(),
            variables: variables.collect(),
        }
    }
}

impl Validator for GameValidator<'_> {
    fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        let limits = self.limits(strictness.limits);
        let rules = rules::Rules { layout: self.game.limits.layout, limits: limits.as_ref() };
        let job = job::Validating {
            rules,
            kernel: engine.kernel(),
            measures: limits.is_some() || strictness.measure,
            report: &|measured| self.summarise(measured, rules.limits),
        };
        engine.run(&job, inputs, Decoding { decompress: strictness.decompress, ..Decoding::NONE }, destination);
    }
}

//! Validation: the exact layout and the contest's limits, on the parallel engine.
//!
//! Vector scans and bit counts only say that a chunk is fine. At any doubt, [`rules`] goes
//! through the chunk word by word, and alone decides what the fault is.

mod job;
mod rules;

use self::job::Measured;
use self::rules::Span;
use super::Game;
use super::limits::Limits;
use crate::engine::input::{Decoding, Inputs};
use crate::engine::output::{Destination, with_one_input};
use crate::engine::{Engine, Error, Input, Layout, Limit, MAX_PILES, Strictness, Summary, Variable, counted};
use crate::host::{Outcome, printable};

/// The flag with which a package asks for a subtask's limit.
pub const MAX_PILE: &str = "--max-pile";

/// Checks that `input` has exactly `layout`, and is within `limits` if there are any.
pub fn validate(
    engine: &mut Engine,
    layout: Layout,
    limits: Option<&Limits>,
    input: Input<'_>,
    decompress: bool,
) -> Result<Measured, Error> {
    let rules = rules::Rules { layout, limits };
    let job = job::Validating { rules, kernel: engine.kernel(), measures: limits.is_some(), report: &|all| all };
    with_one_input(input, &mut std::io::sink(), |inputs, destination| {
        engine.run(&job, inputs, Decoding { decompress, ..Decoding::NONE }, destination);
    })
}

/// The bound that [`MAX_PILE`] sets among a judge's flags, if any.
pub fn max_pile_flag(flags: &[String]) -> Outcome<Option<u64>> {
    // A judge gives all of a package's validators the same flags, so one that is not ours is no fault.
    let is_misspelt = |name: &&str| {
        let letters = name.to_lowercase().replace(['-', '_'], "");
        *name != MAX_PILE && strsim::damerau_levenshtein(&letters, &MAX_PILE.replace('-', "")) <= 1
    };
    if let Some(name) = flags.iter().filter_map(|flag| flag.split('=').next()).find(is_misspelt) {
        return Err(unable!("there is no flag {}: did you mean {MAX_PILE}?", printable(name)));
    }
    let given = flags.iter().enumerate().filter_map(|(place, flag)| match flag.strip_prefix(MAX_PILE)? {
        "" => Some(flags.get(place + 1).map_or("", String::as_str)),
        rest => rest.strip_prefix('='),
    });
    let parse = |text: &str| {
        let refusal = || unable!("{MAX_PILE} needs a number from 1 on, found \"{}\"", printable(text));
        text.parse().ok().filter(|&most| most > 0).ok_or_else(refusal)
    };
    Ok(given.map(parse).collect::<Outcome<Vec<u64>>>()?.pop())
}

impl Game {
    /// The limits to enforce. A subtask's limit holds even under `--limits none`.
    fn enforced_limits(&self, strictness: Strictness) -> Option<Limits> {
        let contest = self.limits;
        match (strictness.max_pile, strictness.limits) {
            (most, true) => Some(Limits { max_value: contest.max_value.min(most.unwrap_or(u64::MAX)), ..contest }),
            (most, false) => {
                Some(Limits { max_value: most?, max_cases: u64::MAX, max_n: MAX_PILES, max_sum_n: u64::MAX, ..contest })
            }
        }
    }

    fn summarise(&self, measured: Measured, enforced: Option<&Limits>) -> Summary {
        let Measured { bytes, cases, total_piles, piles, sizes } = measured;
        let limits = enforced.unwrap_or(&self.limits);
        let exactly = |value: u64| Some(Span::EMPTY.with(value));
        let mut contents = counted(cases, "case");
        let mut spans = vec![("T", exactly(cases), limits.max_cases)];
        if let Some((max_n, max_sum_n)) = limits.on_n() {
            contents += &format!(", {}", counted(total_piles, self.noun));
            spans.extend([("N", piles, max_n), ("sum of N", exactly(total_piles), max_sum_n)]);
        }
        spans.push(("size", sizes, limits.max_value));
        let variables = spans.into_iter().filter_map(|(name, span, most)| {
            let seen = span.map(|span| [span.least, span.most])?;
            let limit =
                |bound: u64, seen: u64| enforced.map(|_| Limit { shown: bound.to_string(), is_reached: bound == seen });
            let limits = [limit(1, seen[0]), limit(most, seen[1])];
            Some(Variable { name: name.into(), seen: Some(seen[0].to_string()..=seen[1].to_string()), limits })
        });
        let lines_per_case = Some(limits.lines_per_case());
        Summary {
            contents,
            bytes,
            cases: Some(cases),
            lines_per_case,
            variables: variables.collect(),
            loops: Vec::new(),
        }
    }

    pub fn validate_all(
        &self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        let limits = self.enforced_limits(strictness);
        let rules = rules::Rules { layout: self.limits.layout, limits: limits.as_ref() };
        let report = &|measured| self.summarise(measured, rules.limits);
        let measures = limits.is_some() || strictness.measure;
        let job = job::Validating { rules, kernel: engine.kernel(), measures, report };
        engine.run(&job, inputs, Decoding { decompress: strictness.decompress, ..Decoding::NONE }, destination);
    }
}

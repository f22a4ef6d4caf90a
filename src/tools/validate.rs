//! Validating one input, and saying what it holds.

use super::inputs::{InputFile, Io};
use super::monitor::Monitor;
use crate::Engine;
use crate::host::failure::Outcome;
use crate::problems::definition::{Strictness, Summary, Validator, Variable};

pub struct Validation<'a> {
    pub validator: &'a dyn Validator,
    pub strictness: Strictness,
    pub io: Io,
}

impl Validation<'_> {
    pub fn run(&self, engine: &mut Engine, source: &InputFile, monitor: &dyn Monitor) -> Outcome<Summary> {
        let (input, _mapped) = source.open(self.io)?;
        monitor.follow(input.progress());
        self.validator.validate(engine, input, self.strictness).map_err(|error| error.into_failure(&source.name(), ""))
    }

    /// What follows `valid:` in the report.
    pub fn describe(&self, summary: &Summary) -> String {
        let mut reached = Vec::new();
        for Variable { name, min_reached, max_reached } in &summary.variables {
            reached.extend(min_reached.iter().map(|limit| format!("min {name} = {limit}")));
            reached.extend(max_reached.iter().map(|limit| format!("max {name} = {limit}")));
        }
        let limits = match reached.is_empty() {
            _ if !self.strictness.limits => "the contest's limits were not checked".to_owned(),
            true => "reaches no limit".to_owned(),
            false => format!("reaches {}", reached.join(", ")),
        };
        format!("{}; {limits}", summary.contents)
    }
}

/// The limits reached, as testlib's `--testOverviewLogFileName` has them.
pub fn overview(summary: &Summary) -> String {
    let hit = |limit: &Option<String>, end: &'static str| if limit.is_some() { end } else { "" };
    let lines = summary.variables.iter().map(|Variable { name, min_reached, max_reached }| {
        format!("\"{name}\":{}{}\n", hit(min_reached, " min-value-hit"), hit(max_reached, " max-value-hit"))
    });
    lines.collect()
}

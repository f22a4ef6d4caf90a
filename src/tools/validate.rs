//! Validating inputs, and saying what they hold.

use std::io::{self, Write};
use std::ops::ControlFlow;

use super::inputs::{Found, InputFile, Io, in_batches};
use super::monitor::Monitor;
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::Outcome;
use crate::problems::definition::{Strictness, Summary, Validator, Variable};
use crate::{Engine, Error};

pub struct Validation<'a> {
    pub validator: &'a dyn Validator,
    pub strictness: Strictness,
    pub io: Io,
}

type OnVerdict<'a> = &'a mut (dyn FnMut(Outcome<(&InputFile, Summary)>) + Send);

struct Verdicts<'a> {
    waiting: std::slice::Iter<'a, Found>,
    each: OnVerdict<'a>,
    unused: io::Sink,
}

impl Destination<Summary> for Verdicts<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        Ok(&mut self.unused)
    }

    fn end(&mut self, outcome: Result<Summary, Error>) -> ControlFlow<()> {
        let source = &self.waiting.next().expect("each input ends once").source;
        (self.each)(outcome.map(|summary| (source, summary)).map_err(|error| error.into_failure(&source.name(), "")));
        ControlFlow::Continue(())
    }
}

impl Validation<'_> {
    /// Gives `each` the verdicts, in the order of `inputs`.
    pub fn run(&self, engine: &mut Engine, inputs: Vec<Outcome<Found>>, monitor: &dyn Monitor, each: OnVerdict<'_>) {
        for batch in in_batches(inputs) {
            let Ok(batch) = batch.map_err(|failure| each(Err(failure))) else { continue };
            let open =
                &|index: usize| batch[index].source.try_open(self.io).inspect(|input| monitor.follow(input.progress()));
            let verdicts = &mut Verdicts { waiting: batch.iter(), each, unused: io::sink() };
            self.validator.validate_all(engine, Inputs { count: batch.len(), open }, self.strictness, verdicts);
        }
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

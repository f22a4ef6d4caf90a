//! Checking a format against all of every test, at the speed of `validate`.
//!
//! The script that does so has very wide bounds, and measures each field as it goes. So a large test is read once,
//! unless it holds something that its sample did not.

use std::io::{self, Write};
use std::ops::ControlFlow;

use super::field::{Field, Kind, widen};
use super::format::Format;
use super::number::{MOST_DIGITS, Number, UNIT, ladders};
use super::render::{Meaning, Purpose, Rendered, render};
use super::rules::{Relation, RuleKind};
use super::term::Term;
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::engine::{Cause, Engine, Error, Fault, Strictness, Summary};
use crate::host::{Monitor, Outcome};
use crate::judge::{InputFile, Io};
use crate::script::Script;

/// What messages call the script.
pub const TITLE: &str = "the inferred script";

pub struct Confirmation<'a> {
    pub tests: &'a [InputFile],
    pub io: Io,
    pub monitor: &'a dyn Monitor,
}

/// A test that does not follow the format, at a place that no wider field mends.
#[derive(Debug)]
pub struct Misfit {
    pub test: usize,
    pub fault: Fault,
    pub step: usize,
    pub field: Option<usize>,
}

struct Outcomes<'a> {
    each: &'a mut (dyn FnMut(Summary) + Send),
    passed: usize,
    error: Option<Error>,
    unused: io::Sink,
}

impl Destination<Summary> for Outcomes<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        Ok(&mut self.unused)
    }

    fn end(&mut self, outcome: Result<Summary, Error>) -> ControlFlow<()> {
        self.error = outcome.map(&mut self.each).err();
        self.passed += usize::from(self.error.is_none());
        if self.error.is_none() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Bounds that leave room for any likely value. Numbers of up to 18 digits are read fastest.
fn wide_range(field: &Field) -> [i128; 2] {
    let size = field.range[0].abs().max(field.range[1].abs());
    let digits = if field.kind == Kind::Float { 17 - field.decimals[1].min(16) } else { 18 };
    let mut bounds = (digits..=MOST_DIGITS).map(|digits| UNIT * 10i128.pow(digits as u32));
    let most = bounds.find(|&most| most >= size).unwrap_or(size);
    [-most, most]
}

fn measuring(format: &Format<'_>) -> Rendered {
    let mut wide = format.clone();
    let layout = format.layout;
    for (place, field) in
        wide.fields.iter_mut().enumerate().filter(|(place, own)| own.kind != Kind::Word && !layout.is_key(*place))
    {
        let is_vertex = format
            .claims
            .iter()
            .any(|claim| matches!(claim.rule.kind, RuleKind::Graph(..)) && claim.rule.involves(place));
        field.range = if layout.is_count(place) || is_vertex && field.range[0] >= 0 {
            [0, UNIT * i128::from(u32::MAX)]
        } else {
            wide_range(field)
        };
    }
    render(&wide, Purpose::Measuring)
}

fn take_measures(format: &mut Format<'_>, names: &[String], summary: &Summary) {
    for (field, name) in format.fields.iter_mut().zip(names) {
        let name = if field.kind == Kind::Word { &format!("STRLEN({name})") } else { name };
        let seen = summary.variables.iter().filter(|own| own.name == *name).filter_map(|own| own.seen.as_ref());
        for end in seen.flat_map(|seen| [seen.start(), seen.end()]).filter_map(|end| Number::parse(end.as_bytes())) {
            widen(&mut field.seen, end.range());
            widen(&mut field.range, end.range());
        }
    }
}

impl Confirmation<'_> {
    /// Validates the tests from `from` on, and returns the first that `script` refuses.
    pub fn first_refused(
        &self,
        engine: &mut Engine,
        script: &str,
        from: usize,
        each: &mut (dyn FnMut(Summary) + Send),
    ) -> Outcome<Option<(usize, Fault)>> {
        let script = Script::new(TITLE, script.as_bytes())?;
        let tests = &self.tests[from..];
        let open =
            &|place: usize| tests[place].try_open(self.io).inspect(|input| self.monitor.follow(input.progress()));
        let mut outcomes = Outcomes { each, passed: 0, error: None, unused: io::sink() };
        script.syntax.validate_all(engine, Inputs { count: tests.len(), open }, Strictness::CONTEST, &mut outcomes);
        match outcomes.error {
            Some(Error::Malformed(fault)) if fault.rejection.is_some() => Ok(Some((from + outcomes.passed, fault))),
            // A test that lacks its sentinel can send the script into an endless loop.
            Some(Error::Script { position, .. }) => {
                let cause = Cause::Illegal { rule: "it goes on otherwise".to_owned() };
                Ok(Some((from + outcomes.passed, Fault::new(position, None, cause))))
            }
            Some(error) => Err(tests[outcomes.passed].failure(error, "")),
            None => Ok(None),
        }
    }

    /// Widens the fields and drops the rules of `format` until it accepts the tests from `from` on.
    pub fn run(&self, engine: &mut Engine, format: &mut Format<'_>, mut from: usize) -> Outcome<Option<Misfit>> {
        loop {
            let script = measuring(format);
            let refused = self.first_refused(engine, &script.text, from, &mut |summary| {
                take_measures(format, &script.names, &summary)
            })?;
            let Some((test, fault)) = refused else { return Ok(None) };
            let Some(rejection) = &fault.rejection else {
                return Ok(Some(Misfit { test, fault, step: 0, field: None }));
            };
            from = test;
            match script.meaning_at(rejection.command).unwrap_or(Meaning::Layout(0, None)) {
                Meaning::Rule(rule) => {
                    let size = format.fields[rule.field].seen[1];
                    let claim = format.claims.iter_mut().find(|claim| claim.rule == rule);
                    // The sum in a sample is only a part of that in its test.
                    if let Some(RuleKind::Sum(Relation::AtMost, Term::Constant(most))) =
                        claim.map(|claim| &mut claim.rule.kind)
                    {
                        *most = ladders()[1]
                            .iter()
                            .copied()
                            .find(|&rung| rung > *most && rung <= 10 * size)
                            .unwrap_or(*most);
                    }
                    format.retain(|claim| claim.rule != rule);
                }
                Meaning::Layout(step, field) => {
                    let word = &rejection.word[..];
                    // Text in place of a number more likely means that the layout is wrong.
                    let may_widen = |&field: &usize| match format.fields[field].kind {
                        _ if word.is_empty() || format.layout.is_key(field) || format.layout.is_count(field) => false,
                        kind => kind == Kind::Word || Number::parse(word).is_some(),
                    };
                    if !field.filter(may_widen).is_some_and(|field| format.admit(field, word)) {
                        return Ok(Some(Misfit { test, fault, step, field }));
                    }
                }
            }
        }
    }
}

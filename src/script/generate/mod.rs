//! Making a test from a script alone.
//!
//! The script is walked, and each read draws its value instead. [`conditions`] are what later commands
//! will ask of that value, and steer the draw. Whatever still fails is drawn again, a round of a loop
//! at a time. A long loop is handed over to columns as a [`bulk`], which all threads make when the test is written.
//! Where plain draws keep failing, [`attempts`] tries shapes. The validator has the last word on each [`draft`].

mod aim;
mod attempts;
mod blame;
mod bulk;
mod choose;
mod conditions;
mod draft;
mod fit;
mod handover;
mod passage;
mod pattern;
mod size;
mod spec;
mod spell;
mod stress;
mod strip;
mod template;
mod walk;
mod walker;

use self::aim::Aim;
pub use self::draft::TestDraft;
use self::spec::DraftSpec;
use super::cases::CaseLoop;
use super::language::{Action, Datum, Expr, Form, ReadKind, Syntax, parse, visit};
use super::shapes::Shape;
use crate::engine::{GeneratorOptions, find_profile};
use crate::host::{Outcome, printable};

const PROFILES: [(&str, Aim, &str); 5] = [
    ("uniform", Aim::Uniform, "Each value anywhere within its bounds"),
    ("small", Aim::Small, "Each value within 10 of zero, or of the bound nearest to it"),
    ("min", Aim::Least, "Each value as low as the script allows"),
    ("max", Aim::Most, "Each value as high as the script allows"),
    ("edges", Aim::Edges, "Each value at a bound or next to one, or -1, 0 or 1"),
];

impl Syntax {
    pub fn profiles(&self) -> Vec<(&str, &str)> {
        PROFILES.map(|(name, _, purpose)| (name, purpose)).into()
    }

    pub fn plan(&self, profile: Option<&str>, options: GeneratorOptions<'_>) -> Outcome<TestDraft> {
        if options.max_n.or(options.max_value).is_some() {
            return Err(unable!("--max-n and --max-value are for the games: with a script, use --set NAME=VALUE"));
        }
        let mut presets = vec![None; self.names.len()];
        for (name, value) in options.settings {
            let (name, value) =
                self.preset(name, value).map_err(|cause| unable!("--set {}: {cause}", printable(name)))?;
            presets[name] = Some(value);
        }
        if let Some(cases) = options.cases {
            let refusal = |cause| unable!("--cases does not fit {}, since {cause}: use --set", self.title);
            let name = CaseLoop::of(self).map_err(refusal)?.repeat.limit.scalar().expect("it is a variable");
            presets[name] = Some(Datum::Integer(cases.into()));
        }
        let (_, aim, _) = PROFILES[find_profile(&self.title, &self.profiles(), profile)?];
        let shape = options.shape.map(Shape::named).transpose()?;
        let spec = DraftSpec { aim, presets, shape, ..DraftSpec::new(self, options.seed) };
        if let Some(shape) = shape.filter(|&shape| attempts::places_for(&spec.fits, shape).is_empty()) {
            return Err(unable!("--shape {shape} does not fit {}: it needs {}", self.title, shape.needs()));
        }
        spec.sized_draft(options.size)
    }

    /// A number may be written as in a script, such as `2*10^5`. A string is taken as it is.
    fn preset(&self, name: &str, value: &str) -> Result<(usize, Datum), String> {
        let reads = Vec::from_iter(visit(&self.commands).filter_map(|command| match &command.action {
            Action::Read(read) => Some((read.target.as_ref().and_then(Expr::name)?, &read.kind)),
            _ => None,
        }));
        let Some(&(found, kind)) = reads.iter().find(|(known, _)| self.names[*known].eq_ignore_ascii_case(name)) else {
            let names = indexmap::IndexSet::<_>::from_iter(reads.iter().map(|(name, _)| &self.names[*name][..]));
            let names = if names.is_empty() { "none".to_owned() } else { Vec::from_iter(names).join(", ") };
            return Err(format!("{} reads no such variable (it has {names})", self.title));
        };
        if matches!(kind, ReadKind::Regex(_)) {
            return Ok((found, value.as_bytes().into()));
        }
        let parsed =
            parse("", format!("SET(x = {value})").as_bytes()).ok().and_then(|set| match &set.commands[0].action {
                Action::Set(_, Expr { form: Form::Constant(number), .. }) if set.commands.len() == 2 => {
                    Some(number.clone().canonical())
                }
                _ => None,
            });
        let number = parsed.ok_or_else(|| format!("expected a number, found \"{}\"", printable(value)))?;
        number.expect_number(matches!(kind, ReadKind::Integer))?;
        Ok((found, number))
    }
}

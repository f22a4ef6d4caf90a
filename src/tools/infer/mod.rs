//! Writing a script from a problem's tests.
//!
//! A [`sample`] of each test is kept. The [`search`] finds the shortest [`layout`] that explains them, and [`evidence`]
//! the [`rules`] that hold in its [`table`] of values. That [`mod@format`] is then [confirmed](confirm) on all of every test.
//! With a package, [`probes`] find the true bounds. Without one they are rounded from what was seen.

mod checks;
mod choose;
mod confirm;
mod evidence;
mod field;
mod format;
mod layout;
mod names;
mod number;
mod package;
mod pattern;
mod probes;
mod proposals;
mod regex;
mod render;
mod rules;
mod sample;
mod search;
mod skeleton;
mod table;
mod term;
#[cfg(test)]
pub mod tests;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::time::{Duration, Instant};

use self::confirm::{Confirmation, Misfit};
use self::format::Format;
use self::layout::Layout;
pub use self::package::{Validators, infer_for};
use self::render::{Purpose, render};
use self::sample::{Sample, Sampler, quirk};
use self::table::Table;
use self::trials::Trials;
use crate::engine::input::Decoding;
use crate::engine::{Engine, Fault, counted};
use crate::host::{Failure, Monitor, Outcome};
use crate::judge::{InputFile, Io, ScratchFolder, Snapshot};

/// The most tests that are learnt from at first, the most bytes of each, and of all together.
const MOST_SAMPLES: usize = 200;
const SAMPLE_BYTES: usize = 256 << 10;
const ALL_SAMPLE_BYTES: usize = 6 << 20;
/// How often a test may show that the layout was wrong.
const MOST_MISFITS: usize = 24;
/// Up to this size, the finished script reads the tests once more.
const RECHECKED_BYTES: u64 = 16 << 20;

pub struct Inference<'a> {
    pub tests: Vec<InputFile>,
    pub validators: Option<Validators<'a>>,
    /// How long they are asked. With `None` only the number of trials is bounded, so the result is always the same.
    pub trial_time: Option<Duration>,
    /// Whether tests that share no layout get a loose one, in place of an error.
    pub is_lenient: bool,
    pub io: Io,
    pub monitor: &'a dyn Monitor,
}

#[derive(Debug)]
pub struct Inferred {
    pub script: String,
    /// A script of the same layout that reads any word.
    pub outline: String,
    /// Where it comes from, such as `12 tests`.
    pub basis: String,
    pub warnings: Vec<String>,
}

/// The sample of a test, and the lines that it must have because the test was refused there.
struct Sampled {
    sample: Sample,
    bytes: usize,
    wanted: BTreeSet<u64>,
}

/// What came of an attempt with one layout.
enum Attempt {
    Done(Inferred),
    /// The test has something at this place that the samples did not.
    Refused(usize, Fault),
}

const QUIRKS: [(u8, &str); 4] = [
    (quirk::CARRIAGE_RETURN, "ends in CR LF"),
    (quirk::NO_LINE_FEED, "has no line feed at its end"),
    (quirk::TRAILING_SPACE | quirk::TRAILING_BLANKS, "ends in a space or a tab"),
    (quirk::LEADING_BLANKS | quirk::WIDE_GAPS, "has extra spaces or tabs"),
];

impl Inference<'_> {
    pub fn run(mut self, engine: &mut Engine) -> Outcome<Inferred> {
        // Each test is read more than once, so a pipe is copied first.
        let scratch = ScratchFolder::new()?;
        for (place, test) in self.tests.iter_mut().enumerate().filter(|(_, test)| !test.can_be_read_at_will()) {
            let path = scratch.create(&place.to_string(), test, |file| {
                std::io::copy(&mut test.raw_reader()?, file).map(drop).map_err(crate::engine::Error::Read)
            });
            *test = test.copied_to(path?);
        }
        Snapshot::of(&self.tests).unless_changed(self.learn(engine))
    }

    fn sample(&self, engine: &Engine, test: usize, bytes: usize, wanted: BTreeSet<u64>) -> Outcome<Sampled> {
        let input = &self.tests[test];
        let mut sampler = Sampler::new(bytes, wanted.clone());
        input.copy_to(Decoding::UNPACKED, engine.pool(), &mut sampler as &mut dyn Write, "")?;
        let sample = sampler.finish();
        let cause = match &sample.text[..] {
            [0xef, 0xbb, 0xbf, ..] => "it starts with a byte-order mark: save it as plain UTF-8",
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is in UTF-16: save it as plain UTF-8",
            text if text.contains(&0) => "it has NUL bytes, so it is no plain text",
            text if text.windows(2).any(|two| two[0] == b'\r' && two[1] != b'\n') => {
                "it has a CR with no line feed after it: save it with LF line ends"
            }
            text if text.contains(&b'\x0c') => "it has a form feed, where a space or a line feed should be",
            _ => return Ok(Sampled { sample, bytes, wanted }),
        };
        Err(at_fault!("{}: {cause}", input.name()))
    }

    fn learn(&self, engine: &mut Engine) -> Outcome<Inferred> {
        let count = self.tests.len();
        let bytes = (ALL_SAMPLE_BYTES / count.clamp(1, MOST_SAMPLES)).min(SAMPLE_BYTES);
        let first = (0..count).step_by(count.div_ceil(MOST_SAMPLES).max(1));
        let first = first.map(|test| Ok((test, self.sample(engine, test, bytes, BTreeSet::new())?)));
        let mut sampled = first.collect::<Outcome<BTreeMap<_, _>>>()?;
        if sampled.values().all(|own| own.sample.filled == 0) {
            let cause = self
                .tests
                .first()
                .map(|test| at_fault!("{}: it is empty, so there is nothing to learn from", test.name()));
            return Err(cause.unwrap_or_else(|| Failure::unable("there is no test to learn from")));
        }
        let mut latest = None::<(Layout, usize, Fault)>;
        let mut is_stuck = false;
        for _ in 0..MOST_MISFITS {
            let samples = Vec::from_iter(sampled.values().map(|own| &own.sample));
            let layouts =
                if is_stuck { choose::anything() } else { choose::layouts(&samples, self.validators.is_some()) };
            if !self.is_lenient && !is_stuck {
                // A layout that held for a long way is not given up for one that explains less.
                if let Some((_, test, fault)) = latest.as_ref().filter(|(before, ..)| {
                    before.counts() >= layouts[0].counts().max(1)
                        && before.sketch.looseness() < layouts[0].sketch.looseness()
                }) {
                    return Err(self.no_layout(*test, fault));
                }
                if let Some((layout, (place, line))) = choose::outlier(&layouts[0], &samples) {
                    return Err(self.departure(engine, &layout, &sampled, place, line));
                }
            }
            let layout = self.settled(&layouts, &samples)?;
            let (test, fault) = match self.attempt(engine, layout, &sampled)? {
                Attempt::Done(inferred) => return Ok(inferred),
                Attempt::Refused(test, fault) => (test, fault),
            };
            let line = fault.position.line - 1;
            let (mut bytes, mut wanted) =
                sampled.get(&test).map_or((bytes, BTreeSet::new()), |own| (own.bytes, own.wanted.clone()));
            let is_repeated = !wanted.insert(line.saturating_sub(2));
            if is_repeated && !is_stuck && (self.is_lenient || sampled[&test].sample.is_whole) {
                // The layout has the test's words, but no script can tell them apart among its odd blanks.
                is_stuck = true;
            } else if is_repeated {
                // The line alone has not helped, as when it is deep within a list of cases.
                bytes = Some(8 * bytes)
                    .filter(|&more| more <= 4 * ALL_SAMPLE_BYTES)
                    .ok_or_else(|| self.no_layout(test, &fault))?;
            }
            latest = Some((layout.clone(), test, fault));
            sampled.insert(test, self.sample(engine, test, bytes, wanted)?);
        }
        let (_, test, fault) = latest.expect("some test was refused");
        Err(self.no_layout(test, &fault))
    }

    fn no_layout(&self, test: usize, fault: &Fault) -> Failure {
        let cause = fault.cause.to_string();
        // The rest is a place in a script that the user never sees.
        let cause =
            cause.rsplit_once(" (line ").or(cause.rsplit_once(" (the inferred")).map_or(&*cause, |(rule, _)| rule);
        at_fault!("{}:{}: this breaks the layout that the rest has: {cause}", self.tests[test].name(), fault.position)
    }

    /// The error for a sample that does not follow the `layout` of most others.
    fn departure(
        &self,
        engine: &mut Engine,
        layout: &Layout,
        sampled: &BTreeMap<usize, Sampled>,
        place: usize,
        line: u64,
    ) -> Failure {
        let test = *sampled.keys().nth(place).expect("it is a sample");
        let fits = |sample: &&Sample| Table::new(layout, vec![sample]).is_ok();
        let mut table =
            Table::new(layout, sampled.values().map(|own| &own.sample).filter(fits).collect()).expect("each fits");
        let mut format = Format::learn(&mut table);
        format.claims.clear();
        let confirmation = Confirmation { tests: &self.tests[test..=test], io: self.io, monitor: self.monitor };
        match confirmation.run(engine, &mut format, 0) {
            Ok(Some(misfit)) => self.no_layout(test, &misfit.fault),
            Ok(None) => at_fault!("{}:{}: this breaks the layout that the rest has", self.tests[test].name(), line + 1),
            Err(failure) => failure,
        }
    }

    /// Of layouts that all fit, the first whose own tests the validators accept.
    fn settled<'l>(&self, layouts: &'l [Layout], samples: &[&Sample]) -> Outcome<&'l Layout> {
        for layout in layouts.iter().filter(|_| layouts.len() > 1) {
            let format = Format::learn(&mut Table::new(layout, samples.to_vec()).expect("it fits"));
            let is_telling =
                |table: &Table<'_>| layouts.iter().any(|other| Table::new(other, table.samples.clone()).is_err());
            let mut ask = self.validators.as_ref().expect("only they have rivals").asker(self.monitor)?;
            if Trials::new(format, samples, &mut ask).layout_holds(&is_telling)? {
                return Ok(layout);
            }
        }
        Ok(&layouts[0])
    }

    fn attempt(&self, engine: &mut Engine, layout: &Layout, sampled: &BTreeMap<usize, Sampled>) -> Outcome<Attempt> {
        let samples = Vec::from_iter(sampled.values().map(|own| &own.sample));
        let mut table = Table::new(layout, samples.clone()).expect("it fits");
        let mut format = Format::learn(&mut table);
        if self.validators.is_none() {
            format.retain(|claim| claim.is_convincing);
        }
        let confirmation = Confirmation { tests: &self.tests, io: self.io, monitor: self.monitor };
        let mut from = 0;
        while let Some(misfit) = confirmation.run(engine, &mut format, from)? {
            if !sampled.get(&misfit.test).is_some_and(|own| own.explains(&misfit, &mut format)) {
                return Ok(Attempt::Refused(misfit.test, misfit.fault));
            }
            from = misfit.test;
        }

        let mut basis = counted(self.tests.len(), "test");
        let mut warnings = Vec::from_iter(QUIRKS.into_iter().filter_map(|(quirk, what)| {
            let mut lines = sampled
                .iter()
                .flat_map(|(&test, own)| own.sample.lines(0..own.sample.total).iter().map(move |line| (test, line)));
            let (test, line) = lines.find(|(_, line)| line.quirks & quirk != 0)?;
            Some(format!("{}:{}: the line {what}, so the script allows that", self.tests[test].name(), line.number + 1))
        }));
        let blank_end = sampled.iter().find(|(_, own)| format.has_blank_end && own.sample.filled < own.sample.total);
        warnings.extend(
            blank_end.map(|(&test, _)| {
                format!("{}: blank lines end it, so the script allows them", self.tests[test].name())
            }),
        );
        let mut tried = 0;
        if let Some(validators) = &self.validators {
            let mut ask = validators.asker(self.monitor)?;
            let smallest = samples.iter().filter(|sample| sample.is_whole).min_by_key(|sample| sample.text.len());
            if smallest.map_or(Ok(true), |sample| ask(&sample.text))? {
                let mut trials = Trials::new(format, &samples, &mut ask);
                trials.deadline = self.trial_time.map(|time| Instant::now() + time);
                trials.probe(&table, &validators.letters())?;
                tried = trials.count;
                format = trials.format;
                basis += &format!(", and {} put to the validators", counted(tried, "trial test"));
            } else {
                warnings.push(
                    "the validators refuse the package's own shortest test, so they were not asked about others"
                        .to_owned(),
                );
                format.retain(|claim| claim.is_convincing);
            }
        }
        for (place, field) in format.fields.iter_mut().enumerate().filter(|(_, field)| !field.has_known_letters) {
            field.guess_letters(table.texts(place));
        }
        format.guess_bounds(&table);

        let mut script = format!("# Inferred from {basis}. It accepts all of the given tests.\n");
        script += "# What is marked as a guess may be wrong: compare it with the statement.\n";
        if format.lacks_a_rule {
            script += "# It lacks a rule: the validators refuse some tests that it allows.\n";
        }
        script += &format!("\n{}", render(&format, Purpose::Use).text);
        // Bounds that are rounded outwards from what was measured hold for certain, but a rule that trials gave may not.
        if (tried > 0 || self.tests.iter().filter_map(InputFile::size).sum::<u64>() <= RECHECKED_BYTES)
            && let Some((test, fault)) = confirmation.first_refused(engine, &script, 0, &mut drop)?
        {
            return Ok(Attempt::Refused(test, fault));
        }
        Ok(Attempt::Done(Inferred {
            script,
            outline: render(&if tried > 0 { format.roomier() } else { format }, Purpose::Outlining).text,
            basis,
            warnings,
        }))
    }
}

impl Sampled {
    /// Widens the format by the line of a misfit. That is for a line which the sample has, but which the layout cannot
    /// reach, since the cases before it were not kept.
    fn explains(&self, misfit: &Misfit, format: &mut Format<'_>) -> bool {
        let number = misfit.fault.position.line - 1;
        let Some(line) = self.sample.line(number).filter(|_| self.wanted.contains(&number.saturating_sub(2))) else {
            return false;
        };
        let quirks = &mut format.quirks[misfit.step];
        let before = (quirks.some, quirks.all);
        (quirks.some, quirks.all) = (quirks.some | line.quirks, quirks.all & line.quirks);
        let word = misfit.fault.rejection.as_ref().map(|rejection| &rejection.word).filter(|word| !word.is_empty());
        let field = misfit.field.filter(|&field| !format.layout.is_key(field) && !format.layout.is_count(field));
        before != (quirks.some, quirks.all)
            || number >= self.sample.filled && !std::mem::replace(&mut format.has_blank_end, true)
            || field.zip(word).is_some_and(|(field, word)| format.admit(field, word))
    }
}

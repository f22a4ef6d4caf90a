//! Making trial tests, and putting them to a package's validators.
//!
//! A trial test is an edit of a legal one, which keeps the rules that were not found, or is generated from the format,
//! which reaches any size. A test that the validators accept widens the format, and disproves the rules that it breaks.

use std::collections::HashSet;
use std::time::Instant;

use super::confirm::TITLE;
use super::field::Kind;
use super::format::Format;
use super::render::{Purpose, render};
use super::sample::Sample;
use super::table::Table;
use crate::engine::SplitMix64;
use crate::host::Outcome;
use crate::host::cache::Key;
use crate::script::Script;

/// After so many trials, or so many bytes of them, what is still unknown stays a guess.
const MOST_TRIALS: usize = 1000;
const MOST_BYTES: usize = 400 << 20;
/// The most legal tests that are kept to be edited, and the most bytes of one.
const MOST_MODELS: usize = 24;
const LONGEST_MODEL: usize = 4 << 10;
const SAMPLED: usize = 32 << 10;
/// How many tests are made, in the hope that one shows what is wanted.
const EDITS: usize = 60;
const DRAWS: u64 = 14;

/// Says whether the validators accept a test.
pub type Ask<'a> = &'a mut dyn FnMut(&[u8]) -> Outcome<bool>;

/// Whether a test shows what a trial is about.
pub type Witness<'w> = &'w dyn Fn(&Table<'_>) -> bool;

/// Given a row of a legal test, returns the new words of some fields and rows.
pub type Edit<'e> = &'e dyn Fn(&Table<'_>, usize, &mut SplitMix64) -> Option<Vec<(usize, usize, Vec<u8>)>>;

pub struct Trials<'a, 'v> {
    pub format: Format<'a>,
    ask: Ask<'v>,
    models: Vec<Vec<u8>>,
    refused: HashSet<String>,
    pub count: usize,
    pub deadline: Option<Instant>,
    bytes: usize,
    random: SplitMix64,
}

impl<'a, 'v> Trials<'a, 'v> {
    pub fn new(format: Format<'a>, samples: &[&Sample], ask: Ask<'v>) -> Self {
        let small = samples.iter().filter(|sample| sample.is_whole && sample.text.len() <= LONGEST_MODEL);
        let models = small.take(MOST_MODELS / 2).map(|sample| sample.text.clone()).collect();
        Self { format, ask, models, refused: HashSet::new(), count: 0, deadline: None, bytes: 0, random: SplitMix64(0) }
    }

    fn has_budget(&self) -> bool {
        self.count < MOST_TRIALS && self.bytes < MOST_BYTES && self.deadline.is_none_or(|end| Instant::now() < end)
    }

    /// `None` if the text does not have the layout, or has a word where the format has a number.
    fn with_table<T>(format: &Format<'_>, text: &[u8], work: impl FnOnce(&Table<'_>) -> Option<T>) -> Option<T> {
        let sample = Sample::of(text, SAMPLED);
        let mut table = Table::new(format.layout, vec![&sample]).ok()?;
        table.measure_with(|field| format.fields[field].kind == Kind::Word);
        work(&table)
    }

    fn shows(&self, text: &[u8], witness: Witness<'_>) -> bool {
        Self::with_table(&self.format, text, |table| witness(table).then_some(())).is_some()
    }

    /// An edit of `field` in some legal test.
    pub fn edited(&mut self, field: usize, edit: Edit<'_>, witness: Witness<'_>) -> Option<Vec<u8>> {
        let scope = self.format.layout.scope_of(field);
        (0..EDITS).find_map(|_| {
            let mut random = SplitMix64(self.random.draw());
            let model = self.models.get(random.below(self.models.len())).filter(|_| self.has_budget())?;
            let text = Self::with_table(&self.format, model, |table| {
                let row = Some(random.below(table.rows[scope].len())).filter(|&row| row < table.rows[scope].len())?;
                let words = edit(table, row, &mut random)?
                    .into_iter()
                    .map(|(field, row, word)| Some((table.word(field, row)?.1.span.clone(), word)));
                let mut words = words.collect::<Option<Vec<_>>>()?;
                words.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
                words.dedup_by_key(|(span, _)| span.start);
                let mut text = model.clone();
                words
                    .into_iter()
                    .for_each(|(span, word)| drop(text.splice(span.start as usize..span.end as usize, word)));
                Some(text)
            });
            text.filter(|text| self.shows(text, witness))
        })
    }

    /// A test of `format` whose counts are as small as they may be, or a little larger.
    pub fn generated(&mut self, format: &Format<'_>, witness: Witness<'_>) -> Option<Vec<u8>> {
        let script =
            Script::new(TITLE, render(format, Purpose::Use).text.as_bytes()).ok().filter(|_| self.has_budget())?;
        let mut failures = 0;
        for draw in 0..DRAWS {
            match script.syntax.small_test(self.random.draw(), [3, 5, 2, 8][draw as usize % 4]) {
                Some(text) if self.shows(&text, witness) => return Some(text),
                Some(text) if text.len() <= SAMPLED => {}
                _ if failures == 1 => break,
                _ => failures += 1,
            }
        }
        None
    }

    /// Whether the validators accept a test. The format learns nothing from it.
    pub fn is_legal(&mut self, text: &[u8]) -> Outcome<bool> {
        let hash = (text.len() <= SAMPLED).then(|| Key::bare().with(text).name());
        if hash.as_ref().is_some_and(|hash| self.refused.contains(hash)) {
            return Ok(false);
        }
        self.count += 1;
        self.bytes += text.len();
        let is_legal = (self.ask)(text)?;
        self.refused.extend(hash.filter(|_| !is_legal));
        Ok(is_legal)
    }

    /// Puts a test to the validators, and makes room for it if they accept it.
    pub fn put(&mut self, text: Option<Vec<u8>>) -> Outcome<Option<bool>> {
        let Some(text) = text else { return Ok(None) };
        if !self.is_legal(&text)? {
            return Ok(Some(false));
        }
        let before = self.format.clone();
        Self::with_table(&before, &text, |table| {
            self.format.absorb(table);
            Some(())
        });
        if text.len() <= LONGEST_MODEL {
            // The given tests come first, and stay.
            if self.models.len() == MOST_MODELS {
                self.models.remove(MOST_MODELS / 2);
            }
            self.models.push(text);
        }
        Ok(Some(true))
    }
}

//! The words of some samples, in a column for each field of their layout.

use std::ops::Range;

use super::layout::{Layout, Part, TOP};
use super::number::{Number, UNIT};
use super::sample::{Line, Sample, Word};
use super::skeleton::{Event, Stop, Walk};
use super::term::Term;

/// One pass through a scope, such as one list of one test.
#[derive(Debug, Clone)]
pub struct Run {
    pub sample: usize,
    /// The row of the scope around it.
    pub parent: usize,
    pub rows: Range<usize>,
    /// How many rounds it has in the test, if that is known. It has fewer rows if its sample is not whole.
    pub rounds: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub run: u32,
    pub index: u32,
}

/// The quirks that some of a step's lines have, and those that all have.
#[derive(Debug, Clone, Copy)]
pub struct Quirks {
    pub some: u8,
    pub all: u8,
}

#[derive(Debug)]
pub struct Table<'a> {
    pub layout: &'a Layout,
    pub samples: Vec<&'a Sample>,
    /// For each scope.
    pub runs: Vec<Vec<Run>>,
    pub rows: Vec<Vec<Row>>,
    /// For each field, a word for each row of its scope. The last row of a sample that is not whole may lack some.
    words: Vec<Vec<Option<&'a Word>>>,
    /// The lengths of the words that were cut short, each with its field and its row.
    cut_words: Vec<(usize, usize, u64)>,
    /// What rules speak of: a number's value, or a word's length. See [`Self::measure_with`].
    measures: Vec<Vec<i128>>,
    /// For each step.
    pub quirks: Vec<Quirks>,
    pub has_blank_end: bool,
}

/// Stands for a measure that is not known.
const MISSING: i128 = i128::MIN;

impl Run {
    pub fn is_whole(&self) -> bool {
        self.rounds == Some(self.rows.len() as u64)
    }
}

impl<'a> Table<'a> {
    /// The error is the first sample that does not follow the layout, and the line at which it departs.
    pub fn new(layout: &'a Layout, samples: Vec<&'a Sample>) -> Result<Self, (usize, u64)> {
        let mut table = Self {
            layout,
            samples: samples.clone(),
            runs: vec![Vec::new(); layout.scopes.len()],
            rows: vec![Vec::new(); layout.scopes.len()],
            words: vec![Vec::new(); layout.places.len()],
            cut_words: Vec::new(),
            measures: Vec::new(),
            quirks: vec![Quirks { some: 0, all: u8::MAX }; layout.parts.len()],
            has_blank_end: false,
        };
        for (place, sample) in samples.into_iter().enumerate() {
            table.open(TOP, place, Some(1));
            table.add_row(TOP, 0);
            let mut walk = Walk::new(sample, u64::MAX);
            match walk.follow(&layout.sketch.steps, 0, &mut |_, step, event| table.take(place, step, event)) {
                Ok(()) if walk.at < sample.filled => return Err((place, walk.at)),
                Err(Stop::Mismatch(line)) => return Err((place, line)),
                Ok(()) => table.has_blank_end |= walk.at < sample.total,
                Err(Stop::Unknown) => {}
            }
        }
        for (field, words) in table.words.iter_mut().enumerate() {
            words.resize(table.rows[layout.scope_of(field)].len(), None);
        }
        Ok(table)
    }

    fn open(&mut self, scope: usize, sample: usize, rounds: Option<u64>) {
        let parent = self.rows[self.layout.scopes[scope].parent].len().saturating_sub(1);
        let start = self.rows[scope].len();
        self.runs[scope].push(Run { sample, parent, rows: start..start, rounds });
    }

    fn add_row(&mut self, scope: usize, index: u64) {
        let run = self.runs[scope].len() - 1;
        self.rows[scope].push(Row { run: run as u32, index: index as u32 });
        self.runs[scope][run].rows.end += 1;
    }

    fn put(&mut self, field: usize, word: Option<&'a Word>) {
        self.words[field].resize(self.rows[self.layout.scope_of(field)].len() - 1, None);
        self.words[field].push(word);
    }

    fn take(&mut self, sample: usize, step: usize, event: Event<'a>) -> Result<(), Stop> {
        let scope = self.layout.step_scopes[step];
        match event {
            Event::Open => self.open(scope, sample, None),
            Event::Round(index) => self.add_row(scope, index),
            Event::Close(rounds) => self.runs[scope].last_mut().expect("it was opened").rounds = Some(rounds),
            Event::Line(line) => self.add_line(sample, step, line)?,
            Event::Rows { lines, first } => lines.iter().try_for_each(|line| {
                self.add_row(scope, line.number - first);
                self.add_line(sample, step + 1, line)
            })?,
        }
        Ok(())
    }

    fn add_line(&mut self, sample: usize, step: usize, line: &'a Line) -> Result<(), Stop> {
        let Quirks { some, all } = self.quirks[step];
        self.quirks[step] = Quirks { some: some | line.quirks, all: all & line.quirks };
        let layout = self.layout;
        // A sentinel has no pattern.
        if layout.sketch.patterns[step].is_none() {
            return Ok(());
        }
        let end = self.add_parts(sample, &layout.parts[step], line, 0);
        end.filter(|&end| end == line.width).map(drop).ok_or(Stop::Mismatch(line.number))
    }

    /// Returns the position after the parts.
    fn add_parts(&mut self, sample: usize, parts: &'a [Part], line: &'a Line, mut position: u64) -> Option<u64> {
        let own = self.samples[sample];
        let words = own.words(line);
        for part in parts {
            match part {
                &Part::Field(field) => {
                    self.put(field, words.get(position as usize));
                    if line.width == 1 && words.first().is_some_and(|word| word.span.end - word.span.start > 1000) {
                        self.cut_words.push((field, self.words[field].len() - 1, line.bytes));
                    }
                    position += 1;
                }
                Part::List { scope, fields, sentinel } => {
                    let left = line.width.checked_sub(position + u64::from(sentinel.is_some()))?;
                    let rounds =
                        self.layout.scopes[*scope].count.map_or(Some(left), |count| self.count(count, *scope))?;
                    let len = rounds.checked_mul(fields.len() as u64).filter(|&len| len <= left)?;
                    self.open(*scope, sample, Some(rounds));
                    let kept = words.get(position as usize..).unwrap_or_default().chunks_exact(fields.len());
                    for (index, group) in (0..rounds).zip(kept) {
                        self.add_row(*scope, index);
                        fields.clone().zip(group).for_each(|(field, word)| self.put(field, Some(word)));
                    }
                    position += len;
                    if let Some(sentinel) = sentinel {
                        words.get(position as usize).is_none_or(|word| own.text(word) == sentinel).then_some(())?;
                        position += 1;
                    }
                }
                Part::Kinds { branches, .. } => {
                    let key = own.text(words.first()?);
                    let (_, scope, parts) = branches.iter().find(|(word, ..)| word == key)?;
                    self.open(*scope, sample, Some(1));
                    self.add_row(*scope, 0);
                    position = self.add_parts(sample, parts, line, position)?;
                }
            }
        }
        Some(position)
    }

    /// The count of a list that is about to be read.
    fn count(&self, count: Term, scope: usize) -> Option<u64> {
        let variable = |field: usize| Some(i128::from((*self.words[field].last()?)?.count?) * UNIT);
        let around = self.layout.indexed(self.layout.scopes[scope].parent);
        let index = around.and_then(|own| self.rows[own].last()).map_or(0, |row| row.index);
        (count.value(variable, index.into(), UNIT)? / UNIT).try_into().ok()
    }

    pub fn run_of(&self, scope: usize, row: usize) -> &Run {
        &self.runs[scope][self.rows[scope][row].run as usize]
    }

    /// The word of a field in a row, and the sample that has it.
    pub fn word(&self, field: usize, row: usize) -> Option<(&'a Sample, &'a Word)> {
        Some((self.samples[self.run_of(self.layout.scope_of(field), row).sample], self.words[field][row]?))
    }

    pub fn text(&self, field: usize, row: usize) -> Option<&'a [u8]> {
        self.word(field, row).map(|(sample, word)| sample.text(word))
    }

    pub fn texts(&self, field: usize) -> impl Iterator<Item = &'a [u8]> + Clone {
        (0..self.words[field].len()).filter_map(move |row| self.text(field, row))
    }

    /// Works out the measures, given which fields are words.
    pub fn measure_with(&mut self, is_word: impl Fn(usize) -> bool) {
        let column = |field: usize| {
            let is_word = is_word(field);
            let measure = |row: usize| match (self.words[field][row]?, is_word) {
                (word, true) => Some(word.span.len() as i128 * UNIT),
                (&Word { count: Some(count), .. }, _) => Some(i128::from(count) * UNIT),
                _ => Some(Number::parse(self.text(field, row)?)?.value),
            };
            (0..self.words[field].len()).map(|row| measure(row).unwrap_or(MISSING)).collect()
        };
        self.measures = (0..self.words.len()).map(column).collect();
        for &(field, row, len) in &self.cut_words {
            if is_word(field) {
                self.measures[field][row] = i128::from(len) * UNIT;
            }
        }
    }

    #[inline]
    pub fn measure(&self, field: usize, row: usize) -> Option<i128> {
        Some(self.measures[field][row]).filter(|&measure| measure != MISSING)
    }

    pub fn measures(&self, field: usize, rows: Range<usize>) -> impl Iterator<Item = i128> + Clone {
        self.measures[field][rows].iter().copied().filter(|&measure| measure != MISSING)
    }

    pub fn column(&self, field: usize) -> impl Iterator<Item = i128> + Clone {
        self.measures(field, 0..self.measures[field].len())
    }

    /// The row of the scope `outer` that a row of `scope` lies in.
    #[inline]
    pub fn row_in(&self, outer: usize, mut scope: usize, mut row: usize) -> usize {
        while scope != outer {
            row = self.run_of(scope, row).parent;
            scope = self.layout.scopes[scope].parent;
        }
        row
    }

    /// The value of a term in a row.
    #[inline]
    pub fn value(&self, term: Term, scope: usize, row: usize) -> Option<i128> {
        let variable = |field: usize| self.measure(field, self.row_in(self.layout.scope_of(field), scope, row));
        let indexed = term.has_index().then(|| self.layout.indexed(scope)).flatten();
        let index = indexed.map_or(0, |own| self.rows[own][self.row_in(own, scope, row)].index);
        term.value(variable, index.into(), UNIT)
    }
}

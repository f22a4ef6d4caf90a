//! A skeleton says which lines of a test repeat, and how often. It leaves out what the lines hold.
//!
//! `n`, and then `n` rows, is the steps `Line`, `Open(n)`, `Line`, `Close`.

use super::sample::{Line, Sample, quirk};
use super::term::Term;

/// Only the first words of a line can be counts. A variable is the number of its step times this, plus its position.
pub const POSITIONS: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Line,
    Open(Rounds),
    Close,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rounds {
    Counted(Term),
    ToTheEnd,
    /// Up to the last line of the test, which has these words.
    ToSentinel(Vec<Vec<u8>>),
}

/// Why a walk ends before the steps do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The test does not follow the steps at this line.
    Mismatch(u64),
    /// The sample lacks a line that says how to go on, or the walk has had its share of rounds.
    Unknown,
}

/// Each comes with its step.
pub enum Event<'a> {
    Line(&'a Line),
    Open,
    Round(u64),
    /// All the rounds of a loop over one line, as far as they were kept. The first round is at the line `first`.
    Rows {
        lines: &'a [Line],
        first: u64,
    },
    /// A loop has ended after so many rounds.
    Close(u64),
}

pub type Visitor<'a, 'v> = &'v mut dyn FnMut(&Walk<'a>, usize, Event<'a>) -> Result<(), Stop>;

/// A place in a sample, with the lines that the variables come from.
#[derive(Debug, Clone)]
pub struct Walk<'a> {
    pub sample: &'a Sample,
    pub at: u64,
    /// For each step, the line that it read last.
    lines: Vec<Option<&'a Line>>,
    /// The round of the innermost loop.
    pub index: u64,
    rounds_left: u64,
}

/// The step that closes the loop which is opened at `open`.
pub fn closing(steps: &[Step], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..steps.len()).find(|&step| {
        depth += i32::from(matches!(steps[step], Step::Open(_))) - i32::from(steps[step] == Step::Close);
        depth == 0
    })
}

impl<'a> Walk<'a> {
    pub fn new(sample: &'a Sample, most_rounds: u64) -> Self {
        Self { sample, at: 0, lines: Vec::new(), index: 0, rounds_left: most_rounds }
    }

    pub fn variable(&self, variable: usize) -> Option<i128> {
        let line = (*self.lines.get(variable / POSITIONS)?)?;
        self.sample.words(line).get(variable % POSITIONS)?.count.map(i128::from)
    }

    pub fn count(&self, term: Term) -> Option<u64> {
        term.value(|variable| self.variable(variable), self.index, 1)?.try_into().ok()
    }

    /// The lines that are left. An empty one may follow the last.
    pub fn left(&self) -> u64 {
        (self.sample.total + 1).saturating_sub(self.at)
    }

    /// Follows the steps from `from` on. Of a loop that is not closed, it follows only the first round.
    pub fn follow(&mut self, steps: &[Step], from: usize, visit: Visitor<'a, '_>) -> Result<(), Stop> {
        let mut step = from;
        while let Some(own) = steps.get(step) {
            match own {
                Step::Line if self.left() == 0 => return Err(Stop::Mismatch(self.sample.total)),
                Step::Line => {
                    let line = self.sample.line(self.at).ok_or(Stop::Unknown)?;
                    self.lines.resize(self.lines.len().max(step + 1), None);
                    self.lines[step] = Some(line);
                    visit(self, step, Event::Line(line))?;
                    self.at += 1;
                }
                Step::Open(rounds) => step = self.repeat(steps, step, rounds, visit)?,
                Step::Close => {}
            }
            step += 1;
        }
        Ok(())
    }

    fn round(&mut self, steps: &[Step], open: usize, index: u64, visit: Visitor<'a, '_>) -> Result<(), Stop> {
        self.rounds_left = self.rounds_left.checked_sub(1).ok_or(Stop::Unknown)?;
        self.index = index;
        visit(self, open, Event::Round(index))?;
        self.follow(steps, open + 1, visit)
    }

    /// Returns the last step that it has dealt with.
    fn repeat(&mut self, steps: &[Step], open: usize, rounds: &Rounds, visit: Visitor<'a, '_>) -> Result<usize, Stop> {
        let mismatch = Stop::Mismatch(self.at);
        let (count, end) = match rounds {
            Rounds::Counted(term) => (self.count(*term).ok_or(mismatch)?, u64::MAX),
            Rounds::ToTheEnd => (u64::MAX, self.sample.filled),
            Rounds::ToSentinel(_) => (u64::MAX, self.sample.filled.checked_sub(1).ok_or(mismatch)?),
        };
        let count = count.min(end.saturating_sub(self.at));
        if count > self.left() {
            return Err(Stop::Mismatch(self.sample.total));
        }
        let Some(close) = closing(steps, open) else {
            self.index = 0;
            return if count > 0 { Ok(open) } else { Err(Stop::Unknown) };
        };
        visit(self, open, Event::Open)?;
        let outer = self.index;
        let start = self.at;
        // If a round has no loop within it, then it is known where each starts, even past a gap in the sample.
        let lines = steps[open + 1..close].iter().all(|step| *step == Step::Line).then_some((close - open - 1) as u64);
        let count = if let (Some(lines), false) = (lines, end == u64::MAX) { count.div_ceil(lines) } else { count };
        if lines.is_some_and(|lines| count * lines > self.left()) {
            return Err(Stop::Mismatch(self.sample.total));
        }
        let mut done = 0;
        if lines == Some(1) {
            visit(self, open, Event::Rows { lines: self.sample.lines(start..start + count), first: start })?;
        }
        while lines != Some(1) && done < count && self.at < end {
            match self.round(&steps[..close], open, done, visit) {
                Err(Stop::Unknown) if lines.is_some() => break,
                outcome => outcome?,
            }
            done += 1;
        }
        if let Some(lines) = lines {
            self.at = start + count * lines;
            done = count;
        }
        self.index = outer;
        if let Rounds::ToSentinel(words) = rounds {
            let line =
                self.sample.line(self.at).filter(|line| self.at == end && line.quirks & quirk::LEADING_BLANKS == 0);
            line.filter(|line| self.sample.texts(line).eq(words)).ok_or(Stop::Mismatch(end))?;
            visit(self, close, Event::Line(line.expect("it is the sentinel")))?;
            self.at += 1;
        }
        visit(self, open, Event::Close(done)).map(|()| close)
    }
}

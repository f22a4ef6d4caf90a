//! The files that a check is given, what it finds, and how that is put in words.

use super::dialect::invisible_mark;
use crate::engine::scan::token;
use crate::engine::{MOST_COUNTED, counted};
use crate::host::{Failure, Outcome};
use crate::judge::inputs::InputFile;
use crate::judge::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct TestFiles {
    pub input: InputFile,
    pub output: InputFile,
    pub answer: Option<InputFile>,
}

impl TestFiles {
    pub fn all(&self) -> impl Iterator<Item = &InputFile> {
        [&self.input, &self.output].into_iter().chain(&self.answer)
    }

    pub fn refuse_shared_stdin(&self) -> Outcome {
        match self.all().filter(|file| file.is_stdin()).count() {
            0 | 1 => Ok(()),
            _ => Err(Failure::unable("only one of the files can be standard input")),
        }
    }
}

/// What came of a check. A failure of the input or of the answer file is the jury's.
#[derive(Debug)]
pub enum CheckResult {
    Right(String),
    /// With the differences, if words were compared.
    Wrong(String, Box<Differences>),
    /// The output could not be opened.
    NoOutput(Failure),
}

impl CheckResult {
    pub fn wrong(reason: String) -> Self {
        Self::Wrong(reason, Box::default())
    }

    /// The verdict and its reason. An error is the jury's fault.
    pub fn verdict(self) -> Outcome<(Verdict, String)> {
        match self {
            Self::Right(reason) => Ok((Verdict::Accepted, reason)),
            Self::Wrong(reason, _) => Ok((Verdict::WrongAnswer, reason)),
            Self::NoOutput(failure) => Err(failure),
        }
    }
}

/// What a checker says of an output, beside whether it is right.
#[derive(Debug, Clone, Default)]
pub struct Feedback {
    pub score: Option<Score>,
    /// Its whole message to the jury.
    pub message: String,
}

/// The score that a checker gives. The test's group decides what it comes to.
#[derive(Debug, Clone)]
pub enum Score {
    /// From the Kattis format's `score.txt`.
    Points(f64),
    /// From its `score_multiplier.txt`.
    Share(f64),
    /// What the checker wrote in place of one of those. It matters only if the problem is scored.
    Malformed(String),
    /// testlib's points, which an output that is not fully right may get too.
    Testlib(f64),
}

#[derive(Debug)]
pub struct Ruling {
    pub result: CheckResult,
    pub feedback: Feedback,
}

impl From<CheckResult> for Ruling {
    /// Where words were compared, the reason stands for the message.
    fn from(result: CheckResult) -> Self {
        let message = if let CheckResult::Wrong(reason, _) = &result { reason.clone() } else { String::new() };
        Self { result, feedback: Feedback { score: None, message } }
    }
}

/// What one word of the right answers stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Case,
    /// Where the cases are not known.
    Word,
}

/// How an output differs from the right answer.
#[derive(Debug, Default)]
pub struct Differences {
    pub(super) unit: Unit,
    pub(super) expected: u64,
    /// How many answers are wrong, and how many are missing.
    pub(super) wrong: u64,
    pub(super) missing: u64,
    /// The first few differences.
    pub(super) listed: Vec<Difference>,
    /// How many words follow the last answer, and the first of them.
    pub(super) extra: Option<(u64, Excerpt)>,
}

#[derive(Debug)]
pub(super) struct Difference {
    /// Counted from 1.
    pub place: u64,
    /// The start of its case, or its line in the output.
    pub context: Option<String>,
    pub expected: Excerpt,
    pub found: Excerpt,
}

/// A word of any length, of which only the start is kept. At the end of a text its length is 0.
#[derive(Debug, Clone, Default)]
pub(super) struct Excerpt {
    pub start: Vec<u8>,
    pub len: u64,
}

impl Excerpt {
    /// Enough for any number that a program would print.
    const KEPT: usize = 4096;

    pub fn clear(&mut self) {
        self.start.clear();
        self.len = 0;
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.start.extend_from_slice(&bytes[..bytes.len().min(Self::KEPT - self.start.len())]);
        self.len += bytes.len() as u64;
    }

    pub fn whole(&self) -> Option<&[u8]> {
        (self.start.len() as u64 == self.len).then_some(&self.start)
    }
}

impl std::fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mark = invisible_mark(&self.start).map(|mark| format!(" (it holds {mark})")).unwrap_or_default();
        match self.len {
            0 => formatter.write_str("the end of the output"),
            1..=32 => write!(formatter, "{}{mark}", token::quote(&self.start)),
            len => write!(formatter, "{} ({len} bytes long){mark}", token::quote(&self.start)),
        }
    }
}

impl Differences {
    /// Whether nothing differs.
    pub fn is_right(&self) -> bool {
        self.listed.is_empty() && self.extra.is_none()
    }

    /// The number of the first wrong case, counted from 1, and its right answer.
    pub(crate) fn first_wrong_case(&self) -> Option<(u64, &[u8])> {
        self.listed.first().map(|first| (first.place, &first.expected.start[..]))
    }

    /// Has `show` give the start of each listed case.
    pub(crate) fn show_cases(&mut self, show: impl FnOnce(&[u64]) -> Vec<String>) {
        if self.unit == Unit::Case && !self.listed.is_empty() {
            let shown = show(&Vec::from_iter(self.listed.iter().map(|difference| difference.place)));
            self.listed.iter_mut().zip(shown).for_each(|(difference, case)| difference.context = Some(case));
        }
    }

    /// What is compared, and what the right answers consist of.
    fn nouns(&self) -> (&'static str, &'static str) {
        if self.unit == Unit::Case { ("case", "answer") } else { ("word", "word") }
    }

    /// A line for each difference that was kept, and one for the count of the rest.
    pub(crate) fn list(&self) -> impl Iterator<Item = String> {
        let lines = self.listed.iter().map(|Difference { place, context, expected, found }| {
            let context = context.as_ref().map(|context| format!(" ({context})")).unwrap_or_default();
            format!("{} {place}{context}: expected {expected}, found {found}", self.nouns().0)
        });
        let rest = self.wrong + self.missing - self.listed.len() as u64;
        lines.chain((rest > 0).then(|| format!("and {rest} more")))
    }

    /// One line, with the first difference and how many there are.
    pub fn describe(&self) -> String {
        let (compared, answer) = self.nouns();
        let mut parts = Vec::from_iter(self.list().next());
        if let differing @ 1.. = self.wrong + self.missing {
            let verb = if differing == 1 { "differs" } else { "differ" };
            parts.push(format!("{differing} of {} {verb}", counted(self.expected, compared)));
        }
        if self.missing > 0 {
            parts.push(format!("missing output: it ends after {}", counted(self.expected - self.missing, answer)));
        }
        if let Some((words, first)) = &self.extra {
            let at_least = if *words == MOST_COUNTED { "at least " } else { "" };
            let words = counted(*words, "word");
            parts.push(format!("extra output: {at_least}{words} after the last answer, starting with {first}"));
        }
        if self.unit == Unit::Word && self.expected == 0 {
            parts.push("the answer is empty".to_owned());
        }
        if parts.is_empty() { counted(self.expected, &format!("right {answer}")) } else { parts.join("; ") }
    }
}

//! Comparing words with the right answers, as those arrive.

use super::words::Words;
use super::{Dialect, invisible_mark};
use crate::engine::error::{MOST_COUNTED, counted};
use crate::engine::scan::token;
use crate::{Engine, Error, Input};

pub struct Comparison {
    words: Words,
    ignore_case: bool,
    word: Vec<u8>,
    differences: Differences,
}

#[derive(Debug, Default)]
pub struct Differences {
    cases: u64,
    /// Cases with another answer, and with none.
    wrong: u64,
    missing: u64,
    first: Option<Difference>,
    /// How many words follow the last answer, and the first of them.
    extra: Option<(u64, String)>,
}

#[derive(Debug)]
struct Difference {
    case: u64,
    expected: String,
    found: String,
}

impl Comparison {
    pub fn new(output: Input<'static>, dialect: Dialect, engine: &Engine) -> Self {
        Self {
            words: Words::new(output, dialect, engine),
            ignore_case: dialect.ignore_case,
            word: Vec::new(),
            differences: Differences::default(),
        }
    }

    /// Takes the next right answers, which must be whole lines.
    pub fn expect(&mut self, mut lines: &[u8]) {
        let total = self.differences.cases + count_lines(lines);
        while !lines.is_empty() {
            let found = self.words.peek();
            let same = common_start(lines, found, self.ignore_case);
            let whole = lines[..same].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            let all_found_agree = whole > 0 && whole == found.len();
            self.words.consume(whole);
            lines = &lines[whole..];
            if !all_found_agree && !lines.is_empty() {
                lines = self.compare_one(lines, total);
            }
        }
        self.differences.cases = total;
    }

    /// Compares the first of `lines`, the last of which is case `total`. Gives those that remain.
    fn compare_one<'b>(&mut self, lines: &'b [u8], total: u64) -> &'b [u8] {
        let end = lines.iter().position(|&byte| byte == b'\n').expect("answers are whole lines");
        let len = self.words.take(&mut self.word);
        if len != end as u64 || common_start(lines, &self.word, self.ignore_case) != end {
            self.differences.first.get_or_insert_with(|| Difference {
                case: total + 1 - count_lines(lines),
                expected: token::quote(&lines[..end]),
                found: show(&self.word, len),
            });
            if len == 0 {
                self.differences.missing += count_lines(lines);
                return &[];
            }
            self.differences.wrong += 1;
        }
        &lines[end + 1..]
    }

    pub fn finish(mut self) -> Result<Differences, Error> {
        for _ in 0..MOST_COUNTED {
            match self.words.take(&mut self.word) {
                0 => break,
                len => self.differences.extra.get_or_insert_with(|| (0, show(&self.word, len))).0 += 1,
            }
        }
        self.words.failure.map_or(Ok(self.differences), Err)
    }
}

fn count_lines(lines: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', lines).count() as u64
}

/// How many bytes at the start are the same.
#[inline]
fn common_start(a: &[u8], b: &[u8], ignore_case: bool) -> usize {
    let fold = if ignore_case { b'a' - b'A' } else { 0 };
    let folded = move |byte: u8| byte | if byte.is_ascii_uppercase() { fold } else { 0 };
    let same = |(a, b): &(&u8, &u8)| folded(**a) == folded(**b);
    let blocks = a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0);
    let start = 32 * blocks.take_while(|(a, b)| a == b || ignore_case && a.map(folded) == b.map(folded)).count();
    start + a[start..].iter().zip(&b[start..]).take_while(same).count()
}

fn show(start: &[u8], len: u64) -> String {
    let mark = invisible_mark(start).map(|mark| format!(" (it holds {mark})")).unwrap_or_default();
    match len {
        0 => "the end of the output".to_owned(),
        1..=32 => token::quote(start) + &mark,
        _ => format!("{} ({len} bytes long){mark}", token::quote(start)),
    }
}

impl Differences {
    pub fn is_right(&self) -> bool {
        self.first.is_none() && self.extra.is_none()
    }

    /// Counted from 1.
    pub fn first_wrong_case(&self) -> Option<u64> {
        self.first.as_ref().map(|first| first.case)
    }

    /// One line. `input` is that of the first wrong case.
    pub fn describe(&self, input: Option<&str>) -> String {
        let mut parts = Vec::new();
        if let Some(Difference { case, expected, found }) = &self.first {
            let input = input.map(|input| format!(" ({input})")).unwrap_or_default();
            let differing = self.wrong + self.missing;
            parts.push(format!("case {case}{input}: expected {expected}, found {found}"));
            parts.push(format!(
                "{differing} of {} differ{}",
                counted(self.cases, "case"),
                if differing == 1 { "s" } else { "" }
            ));
        }
        if self.missing > 0 {
            parts.push(format!("missing output: it ends after {}", counted(self.cases - self.missing, "answer")));
        }
        if let Some((words, first)) = &self.extra {
            let at_least = if *words == MOST_COUNTED { "at least " } else { "" };
            parts.push(format!(
                "extra output: {at_least}{} after the last answer, starting with {first}",
                counted(*words, "word")
            ));
        }
        if parts.is_empty() { counted(self.cases, "right answer") } else { parts.join("; ") }
    }
}

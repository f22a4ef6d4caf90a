//! Comparing words with the right answers, as those arrive.

use super::Dialect;
use super::differences::{Difference, Differences, Excerpt, Unit};
use super::words::{Lines, Words};
use crate::engine::error::MOST_COUNTED;
use crate::{Engine, Error, Input};

pub struct Comparison {
    words: Words,
    dialect: Dialect,
    most_listed: usize,
    /// The last two words that were compared on their own.
    expected: Excerpt,
    found: Excerpt,
    differences: Differences,
}

impl Comparison {
    pub fn new(output: Input<'static>, dialect: Dialect, engine: &Engine) -> Self {
        let (expected, found, differences) = Default::default();
        Self { words: Words::new(output, dialect, engine), dialect, most_listed: 1, expected, found, differences }
    }

    /// Keeps so many differences, and not only the first.
    pub fn listing(self, most: usize) -> Self {
        Self { most_listed: most.max(1), ..self }
    }

    /// Takes the answers to the next cases, which must be whole lines.
    pub fn expect(&mut self, mut lines: &[u8]) {
        self.compare(&mut lines);
    }

    /// Takes all the right answers from a text. The error is that text's.
    pub fn expect_words(&mut self, answer: Input<'static>, dialect: Dialect, engine: &Engine) -> Result<(), Error> {
        let mut answer = Words::new(answer, dialect, engine);
        self.differences.unit = Unit::Word;
        self.compare(&mut answer);
        answer.failure.map_or(Ok(()), Err)
    }

    fn compare(&mut self, answers: &mut impl Lines) {
        while let expected @ [_, ..] = answers.peek() {
            let found = self.words.peek();
            if found.is_empty() && self.differences.listed.len() == self.most_listed {
                let (len, lines) = (expected.len(), count_lines(expected));
                self.differences.missing += lines;
                self.differences.expected += lines;
                answers.consume(len);
                continue;
            }
            let (lines, [in_expected, in_found]) = agreeing_lines(expected, found, self.dialect);
            self.differences.expected += lines;
            answers.consume(in_expected);
            self.words.consume(in_found);
            if lines == 0 {
                self.compare_one(answers);
            }
        }
    }

    /// For a word that differs, or that goes on in another chunk.
    fn compare_one(&mut self, answers: &mut impl Lines) {
        self.expected.clear();
        self.found.clear();
        let is_same = loop {
            let (expected, found) = (answers.peek(), self.words.peek());
            let same = common_start(expected, found, self.dialect.ignore_case);
            let len = memchr::memchr(b'\n', &expected[..same]).unwrap_or(same);
            self.expected.extend(&expected[..len]);
            self.found.extend(&found[..len]);
            let goes_on = len > 0 && len == expected.len().min(found.len());
            answers.consume(len);
            self.words.consume(len);
            if !goes_on {
                break len < same;
            }
        };
        let is_first = !is_same && self.differences.listed.is_empty() && self.differences.unit == Unit::Word;
        let line = is_first.then(|| self.words.line()).flatten();
        while !answers.finish_word(&mut self.expected) {}
        self.words.take(&mut self.found);

        let Self { expected, found, differences, most_listed, dialect: Dialect { tolerance, .. }, .. } = self;
        let both = expected.whole().zip(found.whole());
        differences.expected += 1;
        if is_same
            || tolerance.zip(both).is_some_and(|(tolerance, (expected, found))| tolerance.admits(expected, found))
        {
            return;
        }
        *if found.len == 0 { &mut differences.missing } else { &mut differences.wrong } += 1;
        if differences.listed.len() < *most_listed {
            let context = line.map(|line| format!("line {line} of the output"));
            let (place, expected, found) = (differences.expected, expected.clone(), found.clone());
            differences.listed.push(Difference { place, context, expected, found });
        }
    }

    /// The error is the output's.
    pub fn finish(mut self) -> Result<Differences, Error> {
        for _ in 0..MOST_COUNTED {
            self.found.clear();
            self.words.take(&mut self.found);
            if self.found.len == 0 {
                break;
            }
            self.differences.extra.get_or_insert_with(|| (0, self.found.clone())).0 += 1;
        }
        self.words.failure.map_or(Ok(self.differences), Err)
    }
}

/// How many whole lines at the start agree, and their length in each text.
fn agreeing_lines(expected: &[u8], found: &[u8], dialect: Dialect) -> (u64, [usize; 2]) {
    let (mut lines, mut ends) = (0, [0; 2]);
    loop {
        let (expected, found) = (&expected[ends[0]..], &found[ends[1]..]);
        let same = common_start(expected, found, dialect.ignore_case);
        let whole = expected[..same].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        lines += count_lines(&expected[..whole]);
        ends = ends.map(|end| end + whole);

        let Some(tolerance) = dialect.tolerance else { return (lines, ends) };
        let word = |text: &[u8]| Some(whole..same + text[same..].iter().position(|&byte| byte == b'\n')?);
        match (word(expected), word(found)) {
            (Some(a), Some(b)) if tolerance.admits(&expected[a.clone()], &found[b.clone()]) => {
                (lines, ends) = (lines + 1, [ends[0] + a.len() + 1, ends[1] + b.len() + 1]);
            }
            _ => return (lines, ends),
        }
    }
}

fn count_lines(lines: &[u8]) -> u64 {
    if lines.is_empty() { 0 } else { memchr::memchr_iter(b'\n', lines).count() as u64 }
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

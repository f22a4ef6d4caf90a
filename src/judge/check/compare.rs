//! Comparing words with the right answers, as those arrive.
//!
//! All threads rewrite the output's chunks as one word a line, and one thread compares those with the answers in bulk.
//! After a difference, it compares pair by pair for a while.

use super::dialect::Dialect;
use super::result::{Difference, Differences, Excerpt, Unit};
use super::tolerance::Tolerance;
use super::words::{Lines, Words};
use crate::engine::scan::{Closeness, pass_pairs};
use crate::engine::{Engine, Error, Input, Kernel, MOST_COUNTED};

/// After a word that differs, this many words are compared one pair at a time, before bulk comparison is tried again.
const IN_PAIRS: u64 = 128;

pub struct Comparison {
    words: Words,
    kernel: Kernel,
    dialect: Dialect,
    closeness: Option<Closeness>,
    most_listed: usize,
    /// The last two words that were compared on their own.
    expected: Excerpt,
    found: Excerpt,
    differences: Differences,
}

impl Comparison {
    pub fn new(output: Input<'static>, dialect: Dialect, engine: &Engine) -> Self {
        let (expected, found, differences) = Default::default();
        let words = Words::new(output, dialect, engine);
        let closeness = dialect.tolerance.map(Tolerance::closeness);
        Self { words, kernel: engine.kernel(), dialect, closeness, most_listed: 1, expected, found, differences }
    }

    /// Keeps this many differences, and not only the first.
    pub fn listing(self, most: usize) -> Self {
        Self { most_listed: most.max(1), ..self }
    }

    /// Takes the answers to the next cases, which must be whole lines.
    pub fn expect(&mut self, mut lines: &[u8]) {
        self.compare(&mut lines);
    }

    /// Compares with all the words of an answer file. An error is that of the answer file.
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
                let len = expected.len();
                let lines = count_lines(expected);
                self.differences.missing += lines;
                self.differences.expected += lines;
                answers.consume(len);
                continue;
            }
            let (same, len) = equal_lines(expected, found, self.dialect.ignore_case);
            let must_be_listed = self.differences.listed.len() < self.most_listed;
            let mut wrong = 0;
            let passes = |words: [&[u8]; 2]| {
                let is_right = self.dialect.ignore_case && words[0].eq_ignore_ascii_case(words[1])
                    || self.dialect.tolerance.is_some_and(|tolerance| tolerance.admits(words));
                wrong += u64::from(!is_right && !must_be_listed);
                is_right || !must_be_listed
            };
            let texts = [&expected[len..], &found[len..]];
            let (pairs, lens) = pass_pairs(self.kernel, texts, self.closeness.as_ref(), IN_PAIRS, passes);
            self.differences.expected += same + pairs;
            self.differences.wrong += wrong;
            answers.consume(len + lens[0]);
            self.words.consume(len + lens[1]);
            if same + pairs == 0 {
                self.compare_one(answers);
            }
        }
    }

    /// Compares one word slowly. This is for a word that is to be listed, is long, or is near the end of a chunk.
    fn compare_one(&mut self, answers: &mut impl Lines) {
        self.expected.clear();
        self.found.clear();
        let is_same = loop {
            let expected = answers.peek();
            let found = self.words.peek();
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
        while !answers.finish_word(&mut self.expected) {}
        self.words.take(&mut self.found);

        let both = self.expected.whole().zip(self.found.whole()).map(<[_; 2]>::from);
        self.differences.expected += 1;
        if !is_same && !self.dialect.tolerance.zip(both).is_some_and(|(tolerance, both)| tolerance.admits(both)) {
            self.record_difference();
        }
        answers.next_word();
        self.words.next_word();
    }

    fn record_difference(&mut self) {
        let Self { words, expected, found, differences, most_listed, .. } = self;
        *if found.len == 0 { &mut differences.missing } else { &mut differences.wrong } += 1;
        if differences.listed.len() < *most_listed {
            let line = (differences.listed.is_empty() && differences.unit == Unit::Word).then(|| words.line());
            let context = line.flatten().map(|line| format!("line {line} of the output"));
            let [expected, found] = [expected, found].map(|word| word.clone());
            differences.listed.push(Difference { place: differences.expected, context, expected, found });
        }
    }

    /// Reads the rest of the output, and returns the differences. An error is that of the output.
    pub fn finish(mut self) -> Result<Differences, Error> {
        for _ in 0..MOST_COUNTED {
            self.found.clear();
            self.words.take(&mut self.found);
            if self.found.len == 0 {
                break;
            }
            self.differences.extra.get_or_insert_with(|| (0, self.found.clone())).0 += 1;
            self.words.next_word();
        }
        self.words.failure.map_or(Ok(self.differences), Err)
    }
}

/// How many whole lines at the start are the same, and their length.
fn equal_lines(expected: &[u8], found: &[u8], ignore_case: bool) -> (u64, usize) {
    let same = &expected[..common_start(expected, found, ignore_case)];
    let len = same.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    (count_lines(&same[..len]), len)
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

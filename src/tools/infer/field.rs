//! What one field may be: an integer, a float with its decimals, or a word with its alphabet.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::number::{MOST_DIGITS, Number, UNIT, round_up};
use super::table::Table;

const MOST_KEYWORDS: usize = 16;
const LONGEST_KEYWORD: usize = 24;
pub const CLASSES: [RangeInclusive<u8>; 3] = [b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    Word,
}

/// For each byte, whether it is allowed.
pub type Letters = [bool; 256];

#[derive(Debug, Clone)]
pub struct Field {
    pub kind: Kind,
    /// The bounds of its value, or of a word's length, and the least and the greatest that the given tests have.
    pub range: [i128; 2],
    pub seen: [i128; 2],
    /// For each bound, whether the validators refused what lies just beyond it.
    pub is_confirmed: [bool; 2],
    pub decimals: [usize; 2],
    pub has_exponent: bool,
    /// Whether it may be `-0.0`, which no `FLOAT` reads. Its sign is then read apart, and no rule speaks of it.
    pub has_signed_zero: bool,
    /// The letters that it starts with, and those that follow.
    pub firsts: Letters,
    pub rest: Letters,
    /// Whether the first letter has an alphabet of its own, as a name's capital does.
    pub is_split: bool,
    /// Whether the validators have been asked about other letters, and mind them.
    pub has_known_letters: bool,
    /// If there are any, it is one of these words.
    pub keywords: BTreeSet<Vec<u8>>,
}

pub const EMPTY: [i128; 2] = [i128::MAX, i128::MIN];

pub fn widen<T: Ord + Copy>(range: &mut [T; 2], [low, high]: [T; 2]) {
    *range = [range[0].min(low), range[1].max(high)];
}

pub fn members(letters: &Letters) -> impl Iterator<Item = u8> + Clone {
    (0..=u8::MAX).filter(|&byte| letters[usize::from(byte)])
}

/// Opens each class of letters of which much has been seen, or some letter only once. Otherwise the alphabet is a
/// choice, such as `ACGT`.
fn generalise(letters: &mut Letters, counts: &[u64; 256]) {
    for class in CLASSES {
        let seen = Vec::from_iter(class.clone().map(|byte| counts[usize::from(byte)]).filter(|&count| count > 0));
        let is_open =
            seen.len() > 2 && seen.iter().filter(|&&count| count == 1).count() > 1 || seen.len() * 10 > class.len() * 7;
        class.filter(|_| is_open).for_each(|byte| letters[usize::from(byte)] = true);
    }
}

impl Field {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            range: EMPTY,
            seen: EMPTY,
            is_confirmed: [false; 2],
            decimals: [usize::MAX, 0],
            has_exponent: false,
            has_signed_zero: false,
            firsts: [false; 256],
            rest: [false; 256],
            is_split: false,
            has_known_letters: false,
            keywords: BTreeSet::new(),
        }
    }

    /// The narrowest field that allows all `words`.
    pub fn of<'a>(words: impl Iterator<Item = &'a [u8]> + Clone, is_word: bool) -> Self {
        let is_word = is_word || words.clone().any(|word| Number::parse(word).is_none());
        let mut field = Self::new(if is_word { Kind::Word } else { Kind::Integer });
        words.clone().for_each(|word| _ = field.admit(word));
        if is_word {
            let count = words.clone().count();
            let is_apart = members(&field.firsts).all(|byte| !field.rest[usize::from(byte)]) && field.range[0] > UNIT;
            let is_decimal =
                members(&field.rest).eq(b'0'..=b'9') && members(&field.firsts).all(|byte| matches!(byte, b'1'..=b'9'));
            let has_classes = CLASSES.iter().all(|class| {
                [&field.firsts, &field.rest].iter().any(|own| !members(own).any(|byte| class.contains(&byte)))
            });
            field.is_split = is_apart && has_classes && count > 2 || is_decimal && count > 5;
            field.keywords = Self::keywords(words).unwrap_or_default();
        }
        field.seen = field.range;
        field
    }

    /// The words, if they are few and each comes again and again.
    fn keywords<'a>(words: impl Iterator<Item = &'a [u8]>) -> Option<BTreeSet<Vec<u8>>> {
        let mut counts = BTreeMap::<_, usize>::new();
        for word in words {
            *counts.entry(word).or_default() += 1;
            (counts.len() <= MOST_KEYWORDS && word.len() <= LONGEST_KEYWORD && word.is_ascii()).then_some(())?;
        }
        let total = counts.values().sum::<usize>();
        let singles = counts.values().filter(|&&count| count == 1).count();
        let is_text = counts.keys().any(|word| word.len() > 1 && word.iter().any(u8::is_ascii_alphabetic));
        (is_text && total >= 3 * counts.len() && 10 * singles <= total)
            .then(|| counts.into_keys().map(<[u8]>::to_vec).collect())
    }

    /// Makes room for `word`. Returns whether that changed anything.
    pub fn admit(&mut self, word: &[u8]) -> bool {
        let before = (self.kind, self.range, self.decimals, self.has_exponent, self.has_signed_zero);
        let mut has_new_letter = !std::mem::replace(&mut self.firsts[usize::from(word[0])], true);
        if let Some(number) = Number::parse(word).filter(|_| self.kind != Kind::Word) {
            self.kind = if number.is_integer { self.kind } else { Kind::Float };
            self.has_exponent |= number.has_exponent;
            self.has_signed_zero |= word[0] == b'-' && number.value == 0;
            widen(&mut self.range, number.range());
            widen(&mut self.decimals, [number.decimals; 2]);
            return before != (self.kind, self.range, self.decimals, self.has_exponent, self.has_signed_zero);
        }
        if self.kind != Kind::Word {
            self.kind = Kind::Word;
            self.range = [UNIT, MOST_DIGITS as i128 * UNIT];
            self.seen = self.range;
            b"0123456789-.".iter().for_each(|&byte| self.rest[usize::from(byte)] = true);
        }
        for &byte in &word[1..] {
            has_new_letter |= !std::mem::replace(&mut self.rest[usize::from(byte)], true);
        }
        widen(&mut self.range, [word.len() as i128 * UNIT; 2]);
        let is_new_keyword = !self.keywords.is_empty() && self.keywords.insert(word.to_vec());
        if self.keywords.len() > MOST_KEYWORDS || word.len() > LONGEST_KEYWORD || !word.is_ascii() {
            self.keywords.clear();
        }
        has_new_letter || is_new_keyword || before.0 != self.kind
    }

    pub fn letters(&self) -> Letters {
        std::array::from_fn(|byte| self.firsts[byte] || self.rest[byte])
    }

    /// Opens the alphabet to letters that other tests are likely to have.
    pub fn guess_letters<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) {
        let mut counts = [[0; 256]; 2];
        for word in words.filter(|_| self.kind == Kind::Word) {
            for (place, &byte) in word.iter().enumerate() {
                counts[usize::from(place > 0 || !self.is_split)][usize::from(byte)] += 1;
            }
        }
        let has_zero = self.firsts[usize::from(b'0')];
        generalise(&mut self.firsts, &counts[0]);
        generalise(&mut self.rest, &counts[1]);
        self.firsts[usize::from(b'0')] = has_zero;
    }

    /// The bounds that a setter most likely stated. A bound that the tests reach again and again is taken as it is.
    /// Otherwise, the fewer values there are, the further the true bound may be from them.
    pub fn guessed_range(&self, table: &Table<'_>, field: usize) -> [i128; 2] {
        let scope = table.layout.scope_of(field);
        let count = table.column(field).count();
        let tests = table.samples.len();
        let slack = |end: i128| {
            let rows = (0..table.rows[scope].len()).filter(|&row| table.measure(field, row) == Some(end));
            let samples = Vec::from_iter(rows.map(|row| table.run_of(scope, row).sample).take(1000));
            let is_in_several = samples.first() != samples.last();
            let is_repeated = is_in_several && tests >= 5 || samples.len() >= 4 && count >= 50;
            // Among many tests, one nearly always has the largest value.
            let is_likely = tests >= 8 && end % (10 * UNIT) == 0 && end.abs() < 1000 * UNIT;
            if is_repeated || is_likely {
                0.0
            } else {
                (6.0 / count as f64).clamp(0.03, if tests >= 8 { 0.26 } else { 9.0 })
            }
        };
        let [low, high] = self.seen;
        let most = round_up(high, if (high + UNIT) % (1000 * UNIT) == 0 { slack(high) } else { slack(high).max(1e-5) });
        let rounded = -round_up(-low, slack(low));
        let least = match low {
            _ if self.kind == Kind::Word => low.min(UNIT * (1 + i128::from(self.is_split))),
            _ if low < 0 && -low * 10 >= high * 9 && -low <= most => -most,
            _ if low <= 0 => rounded,
            // A positive float may have to stay so.
            _ if low < UNIT && low * 50 > high => low,
            _ if low < UNIT => low.min(UNIT / 10i128.pow(self.decimals[1].min(9) as u32)),
            _ if slack(low) == 0.0 || low * 4 > high * 3 && count >= 8 => rounded.max(UNIT),
            // Setters include the smallest test, so among many tests a low count is the bound.
            _ if tests >= 8 && low <= 5 * UNIT && count <= 4 * tests => low / UNIT * UNIT,
            _ => UNIT,
        };
        [least, most]
    }
}

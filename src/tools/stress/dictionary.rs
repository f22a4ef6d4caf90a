//! Words and numbers that may be special to a problem: those of its samples, their answers, and its solutions' sources.

use indexmap::IndexSet;

use crate::engine::SplitMix64;
use crate::judge::words;
use crate::tools::literals::literals;

const MOST_ENTRIES: usize = 200;
const LONGEST_ENTRY: usize = 80;

/// Each has the entries from sources, and then those from tests.
#[derive(Debug, Default)]
pub struct Dictionary {
    texts: [IndexSet<Vec<u8>>; 2],
    numbers: [IndexSet<i64>; 2],
}

fn pick<'a, T>(groups: &'a [IndexSet<T>; 2], random: &mut SplitMix64) -> Option<&'a T> {
    let first = usize::from(random.up_to(3) == 1);
    [first, 1 - first].into_iter().find_map(|group| groups[group].get_index(random.below(groups[group].len())))
}

impl Dictionary {
    fn add(&mut self, group: usize, entry: &[u8]) {
        match str::from_utf8(entry).ok().and_then(|text| text.parse().ok()) {
            // Every search tries the smallest numbers anyway.
            Some(-2..=2) => {}
            Some(number) if self.numbers[group].len() < MOST_ENTRIES => drop(self.numbers[group].insert(number)),
            None if self.texts[group].len() < MOST_ENTRIES && (1..=LONGEST_ENTRY).contains(&entry.len()) => {
                self.texts[group].insert(entry.to_vec());
            }
            _ => {}
        }
    }

    pub fn add_source(&mut self, source: &[u8]) {
        // A format for printing is in no test.
        let is_plain = |text: &Vec<u8>| {
            text.len() == 1 || !text.iter().any(|byte| b"%\\{".contains(byte)) && !text.starts_with(b"__")
        };
        for literal in literals(source)
            .into_iter()
            .filter(is_plain)
            .filter(|text| fast_float2::parse::<f64, _>(text).is_err() || !text.contains(&b'.'))
        {
            words(&literal).chain([literal.trim_ascii()]).for_each(|entry| self.add(0, entry));
        }
    }

    /// Takes an input or an answer.
    pub fn add_test(&mut self, text: &[u8]) {
        let phrases = text.split(|&byte| byte == b'\n').filter(|line| !line.iter().any(u8::is_ascii_digit));
        words(text).chain(phrases.map(<[u8]>::trim_ascii)).take(10 * MOST_ENTRIES).for_each(|entry| self.add(1, entry));
    }

    /// An entry, or a number near one or made from one.
    pub fn number(&self, random: &mut SplitMix64) -> Option<i64> {
        let entry = *pick(&self.numbers, random)?;
        let other = *pick(&self.numbers, random)?;
        let factor = 1 + random.up_to(9) as i64;
        let made = [
            entry,
            entry,
            entry,
            entry.saturating_mul(factor),
            entry / 2,
            entry.saturating_add(other),
            entry.saturating_mul(other),
            entry.saturating_neg(),
        ];
        Some(random.pick(&made).saturating_add(random.pick(&[0, 0, 0, -1, 1])))
    }

    /// An entry. Of a few, it is the one whose letters are most like `letters`.
    pub fn text(&self, letters: &[u8], random: &mut SplitMix64) -> Option<&[u8]> {
        let class = |byte: u8| {
            [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit]
                .iter()
                .position(|is| is(&byte))
                .ok_or(byte)
        };
        let is_foreign = |&byte: &u8| byte != b' ' && letters.iter().all(|&known| class(known) != class(byte));
        let entries = (0..4).filter_map(|_| pick(&self.texts, random));
        entries.min_by_key(|entry| entry.iter().any(is_foreign)).map(Vec::as_slice)
    }
}

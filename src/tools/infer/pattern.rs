//! Finding what the lines of one step hold: so many words, a list with its count, or one of several kinds of query.
//!
//! Each pattern has a cost, which is about 100 for each command that it adds to a script. What a pattern leaves
//! unexplained costs much more.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::sample::{Class, Line, Word};
use super::skeleton::{POSITIONS, Walk};
use super::term::Term;

const FIELD: u32 = 100;
/// The cost of a field that holds both numbers and text. It rises with the lines that do so.
const MIXED: u32 = 300;
/// A wider line is a list, even if its width never changes.
const WIDEST: usize = 12;
const MOST_KINDS: usize = 12;
const LONGEST_KEY: usize = 20;

/// A line that a step has read.
#[derive(Clone)]
pub struct Visit<'a> {
    pub walk: Rc<Walk<'a>>,
    pub line: &'a Line,
    pub index: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// The single words that the line starts with.
    pub head: usize,
    pub tail: Tail,
    /// How many of its fields are mixed, and how many of its lists have no count.
    pub looseness: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tail {
    None,
    /// `count` times a `group` of words, and then single ones again.
    List {
        count: Term,
        group: usize,
        after: usize,
    },
    /// Words up to the end of the line, or up to a sentinel there.
    Free {
        sentinel: Option<Vec<u8>>,
    },
    /// The first word says which pattern the rest follows.
    Kinds(Vec<(Vec<u8>, Pattern)>),
}

/// What is known of a step, apart from its lines.
#[derive(Clone, Copy)]
pub struct Setting<'s> {
    pub step: usize,
    /// The variables of earlier lines, and those of them that count something already.
    pub variables: &'s [usize],
    pub used: &'s [usize],
    pub is_repeated: bool,
    /// The cost of a list whose length never changes, so that it could as well be single words.
    pub doubt: Option<u32>,
}

impl Setting<'_> {
    /// Of two counts that are equal in every test, this prefers one that is not used yet, and then the earlier.
    /// The earlier the step, the more that weighs, so that lists come in the order of their counts.
    pub fn preference(&self, term: Term) -> u32 {
        let cost = |own: &usize| {
            40 * u32::from(self.used.contains(own)) + (own % POSITIONS * 18usize.saturating_sub(self.step) / 2) as u32
        };
        term.variables().iter().map(cost).sum()
    }
}

impl<'a> Visit<'a> {
    pub fn words(&self) -> &'a [Word] {
        self.walk.sample.words(self.line)
    }

    pub fn text(&self, position: usize) -> Option<&'a [u8]> {
        self.words().get(position).map(|word| self.walk.sample.text(word))
    }

    fn count(&self, term: Term, step: usize) -> Option<u64> {
        let variable = |variable: usize| match variable / POSITIONS == step {
            true => self.words().get(variable % POSITIONS)?.count.map(i128::from),
            false => self.walk.variable(variable),
        };
        term.value(variable, self.index, 1)?.try_into().ok()
    }
}

/// The classes of all `words`, as bits.
fn classes<'a>(words: impl Iterator<Item = &'a Word>) -> u8 {
    words.fold(0, |all, word| all | word.class as u8)
}

/// The variables among the first `head` words.
pub fn variables(visits: &[Visit<'_>], step: usize, head: usize) -> impl Iterator<Item = usize> {
    let is_count = |&position: &usize| {
        visits.iter().all(|visit| visit.words().get(position).is_some_and(|word| word.count.is_some()))
    };
    (0..head.min(POSITIONS)).filter(is_count).map(move |position| step * POSITIONS + position)
}

struct Finder<'s, 'a> {
    visits: &'s [Visit<'a>],
    setting: Setting<'s>,
    /// The words before this position are dealt with.
    start: usize,
    narrowest: usize,
    widths_vary: bool,
}

/// The cheapest pattern that all `visits` follow, and its cost.
pub fn find(visits: &[Visit<'_>], setting: Setting<'_>) -> (Pattern, u32) {
    Finder::new(visits, setting, 0).best()
}

impl<'s, 'a> Finder<'s, 'a> {
    fn new(visits: &'s [Visit<'a>], setting: Setting<'s>, start: usize) -> Self {
        let narrowest = visits.iter().map(|visit| visit.line.width).min().unwrap_or(0);
        let widths_vary = visits.iter().any(|visit| visit.line.width != narrowest);
        Self { visits, setting, start, narrowest: narrowest as usize, widths_vary }
    }

    fn best(&self) -> (Pattern, u32) {
        let mut found = Vec::new();
        if !self.widths_vary && self.narrowest <= WIDEST {
            found.push(self.priced(self.narrowest, Tail::None, 0));
        }
        if !self.widths_vary && self.narrowest > 8 && self.visits.len() > 1 {
            let count = Term::Constant((self.narrowest - self.start) as i128);
            found.push(self.priced(self.start, Tail::List { count, group: 1, after: 0 }, 700));
        }
        if self.widths_vary || self.narrowest > self.start + 1 || self.setting.doubt == Some(0) {
            self.add_lists(&mut found);
        }
        let plain = found.iter().filter(|(pattern, _)| pattern.looseness == 0).map(|&(_, cost)| cost).min();
        match (self.kinds(), plain) {
            (Some((kinds, _)), Some(cost)) if self.have_other_rules(&kinds) => return (kinds, cost),
            (kinds, _) => found.extend(kinds),
        }
        if self.widths_vary || found.is_empty() {
            found.push(self.free());
        }
        found.into_iter().min_by_key(|&(_, cost)| cost).expect("a free list fits any line")
    }

    /// The classes of the words at every `step`th position from `position` on, for so many `words` of each line.
    fn column(&self, position: usize, step: usize, words: usize) -> u8 {
        classes(self.visits.iter().flat_map(|visit| visit.words().iter().skip(position).step_by(step).take(words)))
    }

    fn priced(&self, head: usize, tail: Tail, cost: u32) -> (Pattern, u32) {
        let (group, after) = match tail {
            Tail::List { group, after, .. } => (group, after),
            Tail::Free { .. } => (1, 0),
            _ => (0, 0),
        };
        let singles = (self.start..head).map(|position| self.column(position, 1, 1));
        let listed = (head..head + group).map(|position| {
            let words = self.visits.iter().map(|visit| &visit.words()[..visit.words().len().saturating_sub(after)]);
            classes(words.flat_map(|words| words.iter().skip(position).step_by(group).take(8)))
        });
        let mixed = singles.chain(listed).filter(|&all| all == Class::Number as u8 | Class::Text as u8).count() as u32;
        let looseness = mixed + u32::from(tail == Tail::Free { sentinel: None });
        (
            Pattern { head, tail, looseness },
            cost + FIELD * (head - self.start + group + after) as u32
                + (MIXED + 40 * self.visits.len().min(40) as u32) * mixed,
        )
    }

    fn add_lists(&self, found: &mut Vec<(Pattern, u32)>) {
        let Setting { step, is_repeated, .. } = self.setting;
        let most = self.narrowest.min(self.start + 4);
        let all = Vec::from_iter(self.setting.variables.iter().copied().chain(variables(self.visits, step, most)));
        for (count, cost) in Term::counts(&all, is_repeated) {
            let Some(first) = self.visits[0].count(count, step) else { continue };
            for group in 1..=if matches!(count, Term::Shifted(_, 0)) { 3 } else { 1 } {
                let singles = self.visits[0].line.width.checked_sub(first.saturating_mul(group));
                let Some(singles) = singles.filter(|&own| (self.start as u64..=most as u64).contains(&own)) else {
                    continue;
                };
                let fits = |visit: &Visit<'_>| {
                    visit.count(count, step).and_then(|own| own.checked_mul(group)) == Some(visit.line.width - singles)
                };
                if !self.visits.iter().all(fits) {
                    continue;
                }
                let own = count.variables().into_iter().filter(|own| own / POSITIONS == step);
                let least_head = own.map(|own| own % POSITIONS + 1).max();
                let usual = 190 * u32::from(is_repeated) + 110 * u32::from(least_head.is_some() || singles > 0);
                let doubt = if self.widths_vary { 0 } else { self.setting.doubt.unwrap_or(usual) };
                // Single words come after a list only if the list directly follows its count.
                let head = least_head
                    .filter(|&head| self.widths_vary && head + 1 == singles as usize && self.ends_apart(head));
                let head = head.unwrap_or(singles as usize);
                if head >= least_head.unwrap_or(0) {
                    let tail = Tail::List { count, group: group as usize, after: singles as usize - head };
                    let cost = 40 + cost + doubt + self.setting.preference(count) + 160 * (group as u32 - 1);
                    found.push(self.priced(head, tail, cost));
                }
            }
        }
    }

    /// Whether the last word of each line is less like the list before it than the word at `position` is. The test is
    /// by the classes of the words, and then by their lengths.
    fn ends_apart(&self, position: usize) -> bool {
        let long = self.visits.iter().map(Visit::words).filter(|words| words.len() > position + 2);
        let distance = |a: &Word, b: &Word| 100 * usize::from(a.class != b.class) + a.span.len().abs_diff(b.span.len());
        let [first, last] = [false, true].map(|is_last| {
            let pick = |words: &'a [Word]| {
                distance(&words[if is_last { words.len() - 1 } else { position }], &words[position + 1])
            };
            long.clone().map(pick).sum::<usize>()
        });
        last > 2 * first + long.count() / 2
    }

    fn by_first_word(&self) -> Option<BTreeMap<&'a [u8], Vec<Visit<'a>>>> {
        let is_key = |visit: &Visit<'_>| {
            visit.words().first().is_some_and(|word| match word.class {
                Class::Text => word.span.len() <= LONGEST_KEY,
                _ => word.count.is_some_and(|count| count <= 9),
            })
        };
        let is_possible = self.setting.is_repeated && self.start == 0 && (self.widths_vary || self.narrowest > 1);
        (is_possible && self.visits.iter().all(is_key)).then_some(())?;
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        self.visits
            .iter()
            .for_each(|visit| kinds.entry(visit.text(0).unwrap_or_default()).or_default().push(visit.clone()));
        // In lines of text, the first words must come again and again to be taken for kinds.
        let is_text = self.column(0, 1, 8) == Class::Text as u8;
        let most = if is_text { self.visits.len() / 4 } else { self.visits.len() - 1 };
        Some(kinds).filter(|kinds| (2..=MOST_KINDS.min(most)).contains(&kinds.len()))
    }

    fn kinds(&self) -> Option<(Pattern, u32)> {
        let (mut pattern, mut cost) = self.priced(1, Tail::None, 100);
        let mut kinds = Vec::new();
        for (key, visits) in self.by_first_word()? {
            let (own, price) = Finder::new(&visits, self.setting, 1).best();
            pattern.looseness += own.looseness;
            cost += 50 + price;
            kinds.push((key.to_vec(), own));
        }
        Some((Pattern { tail: Tail::Kinds(kinds), ..pattern }, cost))
    }

    /// Whether kinds of one width still differ, as `1 i x` and `2 l r` do: in one of them a number is always bounded by
    /// a variable or by the next number, and in another it is often not.
    fn have_other_rules(&self, pattern: &Pattern) -> bool {
        let kinds = self.by_first_word().unwrap_or_default();
        if self.widths_vary
            || pattern.looseness > 0
            || kinds.len() > 4
            || kinds.values().any(|visits| visits.len() < 10)
        {
            return false;
        }
        let own = |position: usize| self.setting.step * POSITIONS + position;
        (1..self.narrowest.min(POSITIONS - 1)).any(|position| {
            let bounds = self
                .setting
                .variables
                .iter()
                .copied()
                .chain((position + 1 < self.narrowest).then(|| own(position + 1)));
            bounds.into_iter().any(|bound| {
                let value = |visit: &Visit<'_>, variable| visit.count(Term::Shifted(variable, 0), self.setting.step);
                let breaks =
                    |visit: &&Visit<'_>| value(visit, own(position)).is_none_or(|own| Some(own) > value(visit, bound));
                let shares = Vec::from_iter(
                    kinds.values().map(|visits| (10 * visits.iter().filter(breaks).count()).div_ceil(visits.len())),
                );
                shares.contains(&0) && shares.iter().any(|&tenths| tenths >= 4)
            })
        })
    }

    fn free(&self) -> (Pattern, u32) {
        let differs = |&head: &usize| {
            self.column(head - 1, 1, 1).count_ones() == 1 && self.column(head - 1, 1, 1) & self.column(head, 1, 8) == 0
        };
        let head = (self.start + 1..=self.narrowest.min(self.start + 3)).rfind(differs).unwrap_or(self.start);
        let ends_all = |sentinel: &&[u8]| {
            self.visits.iter().all(|visit| {
                let mut words = visit.walk.sample.texts(visit.line).skip(head);
                words.find(|word| word[0] == sentinel[0]) == Some(sentinel) && words.next().is_none()
            })
        };
        let sentinel =
            [&b"0"[..], b"-1"].into_iter().find(ends_all).filter(|_| self.widths_vary && self.visits.len() > 2);
        let changes = self.visits.windows(2).filter(|two| two[0].line.width != two[1].line.width).count().min(8);
        let cost = if sentinel.is_some() { 400 } else { 600 + 200 * changes as u32 + 20 * self.visits.len() as u32 };
        self.priced(head, Tail::Free { sentinel: sentinel.map(<[u8]>::to_vec) }, cost)
    }
}

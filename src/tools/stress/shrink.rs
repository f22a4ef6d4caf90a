//! Reducing a failing test to a minimal legal one with the same verdict, by its outline.
//!
//! Each step makes the text shorter, or lowers something in it, so the steps come to an end.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::edit::{Invariants, Outlined, Renumbering};
use super::judge::{Judge, Trial};
use crate::host::process::End;
use crate::host::{Failure, Outcome};
use crate::judge::Verdict;
use crate::script::{Item, ItemKind};

/// With more lists, values or letters than this, they are not tried one at a time.
const FEW: usize = 64;
/// With more than this, they are not tried in pairs.
const HANDFUL: usize = 12;

#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub end: Instant,
    /// Whenever the test has halved, the deadline moves to at least this far ahead.
    pub reward: Duration,
    /// How many more tests may be tried.
    pub tests: usize,
}

/// The smallest failure found by `deadline`, and whether no step was left to try.
pub fn shrink(
    judge: &mut dyn Judge,
    invariants: Option<&Invariants>,
    found: Trial,
    deadline: Deadline,
) -> Outcome<(Trial, bool)> {
    let Some(test) = judge.outlined(found.input.clone()).map(Rc::new) else { return Ok((found, false)) };
    let passed = HashSet::new();
    let hasher = RandomState::new();
    let rewarded = found.input.len();
    let mut shrinker = Shrinker { judge, invariants, best: found, test, deadline, rewarded, passed, hasher };
    match shrinker.run() {
        Ok(()) => Ok((shrinker.best, true)),
        Err(Stop::OutOfTime) => Ok((shrinker.best, false)),
        Err(Stop::Broken(failure)) => Err(failure),
    }
}

enum Stop {
    OutOfTime,
    Broken(Failure),
}

type Reduction<T = ()> = Result<T, Stop>;

struct Shrinker<'a> {
    judge: &'a mut dyn Judge,
    invariants: Option<&'a Invariants>,
    best: Trial,
    /// The input of `best`, with its outline.
    test: Rc<Outlined>,
    deadline: Deadline,
    /// The length at which the deadline was last put off.
    rewarded: usize,
    /// Hashes of the candidates that have been tried.
    passed: HashSet<u64>,
    hasher: RandomState,
}

/// Values that are lowered together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ValueGroup {
    All,
    /// A count that has no list, and the numbers that it bounds.
    Dimension(u32),
    Site(u32),
    Only(u32),
}

impl ValueGroup {
    fn of(item: &Item) -> Self {
        item.indexes.or(item.counts).map_or(Self::Site(item.site), Self::Dimension)
    }

    fn has(self, item: &Item) -> bool {
        self == Self::All || self == Self::of(item) || self == Self::Only(item.span.start)
    }
}

/// Returns the text with `new` applied to the magnitude of each value in `group`.
fn with_sizes(test: &Outlined, group: ValueGroup, new: impl Fn(u64) -> u64) -> Vec<u8> {
    let lowered = |old: i64| (i128::from(new(old.unsigned_abs())) * i128::from(old.signum())) as i64;
    test.with_values(|item, old| if group.has(item) { lowered(old) } else { old })
}

impl Shrinker<'_> {
    /// Repeats the steps until none helps. A later step is tried only when the earlier ones change nothing.
    fn run(&mut self) -> Reduction {
        let steps = [
            Self::remove_units,
            Self::concentrate,
            Self::flatten,
            Self::round,
            Self::remove_pairs,
            Self::lower_letters,
            Self::lower_values,
        ];
        'steps: loop {
            for step in steps {
                let before = Rc::clone(&self.test);
                step(self)?;
                if !Rc::ptr_eq(&before, &self.test) {
                    continue 'steps;
                }
            }
            return Ok(());
        }
    }

    /// Keeps `text` if it is legal and still fails.
    fn attempt(&mut self, text: Vec<u8>) -> Reduction<bool> {
        if text == self.test.text || !self.passed.insert(self.hasher.hash_one(&text)) {
            return Ok(false);
        }
        if self.deadline.tests == 0 || Instant::now() >= self.deadline.end {
            return Err(Stop::OutOfTime);
        }
        self.deadline.tests -= 1;
        let keeps = |invariants: &Invariants| {
            self.judge.outlined(text.clone()).is_some_and(|test| invariants.are_kept_by(&test))
        };
        if !self.invariants.is_none_or(keeps) || !self.judge.may_fail(&text).map_err(Stop::Broken)? {
            return Ok(false);
        }
        // A test that only just runs out of time would not fail reliably.
        let fails = |trial: &Trial| {
            trial.verdict == self.best.verdict
                && (trial.verdict != Verdict::TimeLimit || trial.finished.end == End::KilledForTime)
        };
        let Some(trial) = self.judge.run(text).map_err(Stop::Broken)?.filter(fails) else { return Ok(false) };
        let Some(test) = self.judge.outlined(trial.input.clone()) else { return Ok(false) };
        if test.text.len() <= self.rewarded / 2 {
            self.rewarded = test.text.len();
            self.deadline.end = self.deadline.end.max(Instant::now() + self.deadline.reward);
        }
        (self.best, self.test) = (trial, Rc::new(test));
        Ok(true)
    }

    /// How many units of `dimension` can be removed. A count with no list, such as that of vertices, has units only if
    /// most of them are in use.
    fn len(&self, dimension: usize) -> usize {
        let is_dense = |len: usize| len <= 2 * self.test.indices(dimension).count();
        let own = self.test.outline.dimensions.get(dimension);
        own.filter(|own| !own.lists.is_empty() || own.count.is_some() && is_dense(own.len)).map_or(0, |own| own.len)
    }

    fn remove(&mut self, dimension: usize, units: Range<usize>) -> Reduction<bool> {
        let test = Rc::clone(&self.test);
        for renumbering in Renumbering::ALL {
            if let Some(splices) = test.removal(dimension, units.clone(), renumbering)
                && self.attempt(test.spliced(splices))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Removes halves of each dimension, then quarters, and so on.
    fn remove_units(&mut self) -> Reduction {
        for dimension in 0..FEW {
            let mut width = self.len(dimension).div_ceil(2);
            while width > 0 {
                // If removals from a long list keep failing, only its ends are tried: then its length is what matters.
                let mut end = self.len(dimension);
                let mut refusals = 0;
                while end > 0 && refusals <= FEW {
                    let start = end.saturating_sub(width);
                    refusals += usize::from(!self.remove(dimension, start..end)?);
                    let resists = start > FEW && refusals >= 4 && self.len(dimension) > 8 * width;
                    end = if resists { width.min(start) } else { start }.min(self.len(dimension));
                }
                width = if width == 1 { 0 } else { width.div_ceil(2) };
            }
        }
        Ok(())
    }

    /// Halves a list, and makes its values as large as allowed. An overflow may need only a few large values.
    fn concentrate(&mut self) -> Reduction {
        for dimension in 0..FEW {
            let test = Rc::clone(&self.test);
            let len = self.len(dimension);
            let Some(splices) = (len > 3).then(|| test.removal(dimension, len / 2..len, Renumbering::Clamp)) else {
                continue;
            };
            let Some(half) = splices.and_then(|splices| self.judge.outlined(test.spliced(splices))) else { continue };
            for sign in [1, -1] {
                let is_plain = |item: &Item| matches!(ValueGroup::of(item), ValueGroup::Site(_));
                if self.attempt(half.with_values(|item, old| if is_plain(item) { sign * i64::MAX } else { old }))? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Removes two units at once, which keeps a parity.
    fn remove_pairs(&mut self) -> Reduction {
        let test = Rc::clone(&self.test);
        for dimension in (0..FEW).filter(|_| test.outline.items.len() <= 2 * HANDFUL) {
            for later in 1..Some(self.len(dimension)).filter(|&len| len <= HANDFUL).unwrap_or(0) {
                let without = |test: &Outlined, unit: usize| {
                    test.outline.dimensions.get(dimension).filter(|own| unit < own.len)?;
                    Some(test.spliced(test.removal(dimension, unit..unit + 1, Renumbering::Clamp)?))
                };
                let Some(shorter) = without(&test, later).and_then(|text| self.judge.outlined(text)) else { continue };
                for text in (0..later).filter_map(|earlier| without(&shorter, earlier)) {
                    if self.attempt(text)? {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    fn groups(&self) -> Vec<ValueGroup> {
        let own = BTreeSet::from_iter(self.test.values().map(|(item, _)| ValueGroup::of(item)));
        [ValueGroup::All].into_iter().chain(own).take(FEW).collect()
    }

    /// The distances from zero that the values of `group` have, in rising order.
    fn sizes(&self, group: ValueGroup) -> Vec<u64> {
        let sizes = self.test.values().filter(|(item, _)| group.has(item)).map(|(_, value)| value.unsigned_abs());
        BTreeSet::from_iter(sizes).into_iter().collect()
    }

    /// Lowers many values at once: all to 0 or 1, or each to its rank. 0 and 1 often have a special meaning, so ranks
    /// start at 2 first.
    fn flatten(&mut self) -> Reduction {
        for group in self.groups() {
            for least in [0, 1] {
                self.attempt(with_sizes(&self.test, group, |size| size.min(least)))?;
            }
            for least in [2, 1, 0] {
                let sizes = Vec::from_iter(self.sizes(group).into_iter().filter(|&size| size >= least));
                let rank = |size: u64| sizes.binary_search(&size).map_or(size, |rank| least + rank as u64);
                self.attempt(with_sizes(&self.test, group, rank))?;
            }
        }
        Ok(())
    }

    /// Drops the decimals of floats, or replaces them by zeros where their number is fixed. It tries all floats at
    /// once, and then each alone.
    fn round(&mut self) -> Reduction {
        let floats = |test: &Outlined| test.outline.items.iter().filter(|item| item.kind == ItemKind::Decimals).count();
        let singles = (0..Some(floats(&self.test)).filter(|&count| count <= FEW).unwrap_or(0)).rev().map(Some);
        for only in [None].into_iter().chain(singles) {
            for (kept, pads) in [0, 2, 3, 4, 7].into_iter().flat_map(|kept| [(kept, false), (kept, true)]) {
                let all = self.test.outline.items.iter().filter(|item| item.kind == ItemKind::Decimals).enumerate();
                let splices = all.filter(|(place, _)| only.is_none_or(|only| only == *place)).map(|(_, item)| {
                    let (start, rest) = item.text(&self.test.text).split_at(kept.min(item.span.len()));
                    let zeros = rest.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
                    (item.span.clone(), start.iter().copied().chain(zeros.filter(|_| pads)).collect())
                });
                if self.attempt(self.test.spliced(splices))? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Each letter becomes an earlier one: everywhere, and then in single places.
    fn lower_letters(&mut self) -> Reduction {
        let places = |test: &Outlined| {
            let words = test.outline.items.iter().filter(|item| item.kind == ItemKind::Word);
            Vec::from_iter(words.flat_map(|item| item.span.clone()).map(|place| place as usize))
        };
        let letters = |test: &Outlined| BTreeSet::from_iter(places(test).into_iter().map(|place| test.text[place]));
        let singles = Some(places(&self.test)).filter(|places| places.len() <= FEW).unwrap_or_default();
        let everywhere = letters(&self.test).into_iter().map(|letter| (Some(letter), places(&self.test)));
        let singles = singles.into_iter().map(|place| (None, vec![place]));
        for (letter, places) in Vec::from_iter(everywhere.chain(singles)) {
            let from = letter.unwrap_or(self.test.text[places[0]]);
            let used = letters(&self.test);
            let start = [b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9'].into_iter().find(|range| range.contains(&from));
            let unused = start.clone().and_then(|mut range| range.find(|letter| !used.contains(letter)));
            let lower =
                BTreeSet::from_iter(used.into_iter().take(2).chain(unused).chain(start.map(|range| *range.start())));
            for to in lower.into_iter().filter(|&to| to < from) {
                let mut text = self.test.text.clone();
                places.iter().for_each(|&place| text[place] = if text[place] == from { to } else { text[place] });
                if self.attempt(text)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn lower_values(&mut self) -> Reduction {
        for group in self.groups() {
            // All magnitudes from `from` upwards are lowered together, which keeps their differences.
            for rank in 0..Some(self.sizes(group).len()).filter(|&len| len <= FEW).unwrap_or(0) {
                let sizes = self.sizes(group);
                let Some(&from) = sizes.get(rank) else { break };
                let least = if rank == 0 { 0 } else { sizes[rank - 1] + 1 };
                self.lower(group, from, least, |size, to| if size >= from { size - (from - to) } else { size })?;
            }
            for from in Some(self.sizes(group)).filter(|sizes| sizes.len() <= FEW).unwrap_or_default() {
                self.lower(group, from, 0, |size, to| if size == from { to } else { size })?;
            }
        }
        let mut repeats = BTreeMap::<u64, usize>::new();
        self.test.values().for_each(|(_, value)| *repeats.entry(value.unsigned_abs()).or_default() += 1);
        for place in 0..Some(self.test.values().count()).filter(|&count| count <= FEW).unwrap_or(0) {
            let Some((item, value)) = self.test.values().nth(place) else { break };
            if repeats.get(&value.unsigned_abs()).is_some_and(|&count| count > 1) {
                self.lower(ValueGroup::Only(item.span.start), value.unsigned_abs(), 0, |_, to| to)?;
            }
        }
        Ok(())
    }

    /// Lowers a magnitude towards `least`: first to the four smallest values, and then by ever smaller steps.
    fn lower(&mut self, group: ValueGroup, from: u64, least: u64, new: impl Fn(u64, u64) -> u64) -> Reduction {
        let start = Rc::clone(&self.test);
        let mut attempt = |to: u64| self.attempt(with_sizes(&start, group, |size| new(size, to)));
        for to in least..from.min(least + 4) {
            if attempt(to)? {
                return Ok(());
            }
        }
        let mut size = from;
        // Steps of powers of two keep the low bits, which parity and wrapping depend on.
        for step in (0..=from.max(1).ilog2()).rev().map(|bit| 1 << bit) {
            if size - least >= step && attempt(size - step)? {
                size -= step;
            }
        }
        Ok(())
    }
}

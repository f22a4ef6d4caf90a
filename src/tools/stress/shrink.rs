//! Reducing a failing test to a minimal legal one with the same verdict.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::time::Instant;

use super::judge::{Judge, Trial};
use crate::host::failure::{Failure, Outcome};
use crate::host::process::End;
use crate::problems::definition::{StressSuite, Test};
use crate::tools::runner::Verdict;

/// With more cases, piles or sizes than this, they are not tried one at a time.
const FEW: usize = 64;

/// The smallest failure found by `deadline`, and whether no step was left to try.
pub fn shrink(
    judge: &mut dyn Judge,
    suite: &dyn StressSuite,
    found: Trial,
    deadline: Instant,
) -> Outcome<(Trial, bool)> {
    let mut shrinker =
        Shrinker { judge, suite, best: found, deadline, passed: HashSet::new(), hasher: RandomState::new() };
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
    suite: &'a dyn StressSuite,
    best: Trial,
    deadline: Instant,
    /// Hashes of the candidates that did not fail.
    passed: HashSet<u64>,
    hasher: RandomState,
}

impl Shrinker<'_> {
    fn run(&mut self) -> Reduction {
        loop {
            let before = self.best.test.clone();
            self.fewer_cases()?;
            for case in 0..self.best.test.len().min(FEW) {
                self.remove_parts(|test| test[case].len(), |test, part| drop(test[case].drain(part)))?;
            }
            self.smaller_values()?;
            self.remove_pairs()?;
            if self.best.test == before {
                return Ok(());
            }
        }
    }

    /// Keeps `change` if the test stays legal and still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Test)) -> Reduction<bool> {
        let mut test = self.best.test.clone();
        change(&mut test);
        let hash = self.hasher.hash_one(&test);
        if test == self.best.test || self.passed.contains(&hash) || !self.suite.allows(&test) {
            return Ok(false);
        }
        if Instant::now() >= self.deadline {
            return Err(Stop::OutOfTime);
        }
        let trial = self.judge.run(test).map_err(Stop::Broken)?;
        // A test that only just runs out of time would not fail reliably.
        let fails = trial.verdict == self.best.verdict
            && (trial.verdict != Verdict::TimeLimit || trial.finished.end == End::KilledForTime);
        if fails {
            self.best = trial;
        } else {
            self.passed.insert(hash);
        }
        Ok(fails)
    }

    fn fewer_cases(&mut self) -> Reduction {
        // The wrong case alone, then with the one before it, then with all before it.
        let wrong = self.best.wrong_case.unwrap_or(0);
        for first in [wrong, wrong.saturating_sub(1), 0] {
            if self.attempt(|test| *test = test[first..=wrong].to_vec())? {
                break;
            }
        }
        self.remove_parts(Vec::len, |test, part| drop(test.drain(part)))
    }

    /// Removes halves of a list, then quarters, and so on.
    fn remove_parts(&mut self, len: impl Fn(&Test) -> usize, remove: impl Fn(&mut Test, Range<usize>)) -> Reduction {
        let mut width = len(&self.best.test).div_ceil(2);
        loop {
            // A long list that resists is tried only at its ends: it is the count that matters.
            let (mut end, mut refusals) = (len(&self.best.test), 0);
            while end > 0 {
                let start = end.saturating_sub(width);
                refusals += usize::from(!self.attempt(|test| remove(test, start..end))?);
                end = if start > FEW && refusals >= 4 && len(&self.best.test) > 8 * width {
                    width.min(start)
                } else {
                    start
                };
                if end == start && refusals > FEW {
                    break;
                }
            }
            if width == 1 {
                return Ok(());
            }
            width = width.div_ceil(2);
        }
    }

    /// Removes two piles at once, which keeps the parity that these games turn on.
    fn remove_pairs(&mut self) -> Reduction {
        let places = places(&self.best.test);
        if places.len() > 12 {
            return Ok(());
        }
        for (later, &(case, place)) in places.iter().enumerate() {
            for &(earlier_case, earlier_place) in &places[..later] {
                let both = |test: &mut Test| {
                    test[case].remove(place);
                    test[earlier_case].remove(earlier_place);
                };
                if self.attempt(both)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn smaller_values(&mut self) -> Reduction {
        // All at once: every size becomes its rank. 1 is special, so first it is kept apart.
        for least in [2, 1] {
            let sizes: Vec<u64> = self.sizes().into_iter().filter(|&size| size >= least).collect();
            self.attempt(|test| {
                replace(test, |pile| sizes.binary_search(&pile).map_or(pile, |rank| least + rank as u64))
            })?;
        }
        if self.sizes().len() > FEW {
            return Ok(());
        }
        // All sizes from one up move together, which keeps their differences.
        for rank in 0..self.sizes().len() {
            let sizes = self.sizes();
            let Some(&from) = sizes.get(rank) else { break };
            let least = if rank == 0 { 1 } else { sizes[rank - 1] + 1 };
            self.lower(from, least, |test, from, to| {
                replace(test, |pile| if pile >= from { pile - (from - to) } else { pile })
            })?;
        }
        for from in self.sizes() {
            self.lower(from, 1, |test, from, to| replace(test, |pile| if pile == from { to } else { pile }))?;
        }
        let places = places(&self.best.test);
        for &(case, place) in places.iter().filter(|_| places.len() <= FEW) {
            for to in 1..self.best.test[case][place].min(4) {
                if self.attempt(|test| test[case][place] = to)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Brings a value down towards `least`: by jumps to the least few, and then by ever smaller steps.
    fn lower(&mut self, from: u64, least: u64, change: impl Fn(&mut Test, u64, u64)) -> Reduction {
        let start = self.best.test.clone();
        let mut attempt = |to: u64| {
            self.attempt(|test| {
                test.clone_from(&start);
                change(test, from, to);
            })
        };
        for to in least..from.min(least + 3) {
            if attempt(to)? {
                return Ok(());
            }
        }
        let mut value = from;
        // Steps of powers of two keep the low bits, which parity and wrapping depend on.
        for step in (0..=from.ilog2()).rev().map(|bit| 1 << bit) {
            if value - least >= step && attempt(value - step)? {
                value -= step;
            }
        }
        Ok(())
    }

    fn sizes(&self) -> Vec<u64> {
        self.best.test.iter().flatten().copied().collect::<BTreeSet<u64>>().into_iter().collect()
    }
}

fn places(test: &Test) -> Vec<(usize, usize)> {
    test.iter().enumerate().flat_map(|(case, piles)| (0..piles.len()).map(move |place| (case, place))).collect()
}

fn replace(test: &mut Test, new: impl Fn(u64) -> u64) {
    test.iter_mut().flatten().for_each(|pile| *pile = new(*pile));
}

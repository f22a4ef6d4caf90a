//! Stress-testing a solution: find an input that it fails, shrink that, and name the mistake.

mod diagnose;
mod judge;
mod report;
mod shrink;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub use report::StressReport;

use self::judge::{Judge, ProgramJudge, Trial};
use self::report::Finding;
use super::check::invisible_mark;
use super::monitor::Monitor;
use super::runner::{Runner, Verdict};
use crate::host::failure::{Failure, Outcome};
use crate::host::sync::lock;
use crate::host::threads::Pool;
use crate::problems::definition::{Definition, NamedTest, StressSuite};

/// How often a failure is run again, to see if it is the same each time.
const CONFIRMATIONS: usize = 5;

#[derive(Debug)]
pub struct Stress<'a> {
    pub problem: &'a dyn Definition,
    pub runner: Runner,
    pub seed: u64,
    pub budget: Duration,
    pub shrink_budget: Duration,
    pub jobs: std::num::NonZeroUsize,
    pub save: Option<PathBuf>,
}

/// How the search went.
#[derive(Debug, Default)]
struct Search {
    tests: u64,
    cases: u64,
    slowest: Duration,
    peak_memory: u64,
    /// Whether all the planned tests were run, and random ones begun.
    reached_random: bool,
    /// The earliest test that failed: its place, its name, and what happened.
    failed: Option<(usize, String, Trial)>,
    /// What a right output held that a judge would not overlook.
    invisible_mark: Option<&'static str>,
    broken: Option<Failure>,
}

impl Stress<'_> {
    pub fn run(&self, monitor: &dyn Monitor) -> Outcome<StressReport<'_>> {
        let suite = self.problem.stress_suite()?;
        let mut search = self.search(suite, monitor)?;
        let Some((_, origin, found)) = search.failed.take() else {
            return Ok(StressReport { stress: self, suite, search, finding: None });
        };

        monitor.status(format!("{} on {origin}: shrinking", found.verdict));
        let mut judge = ProgramJudge::new(self)?;
        let (smallest, minimal) =
            shrink::shrink(&mut judge, suite, found.clone(), Instant::now() + self.shrink_budget)?;
        monitor.status(format!("{} on {origin}: confirming", found.verdict));
        let mut deterministic = true;
        for _ in 0..if smallest.verdict == Verdict::TimeLimit { 1 } else { CONFIRMATIONS } {
            deterministic &= judge.run(smallest.test.clone())?.repeats(&smallest);
        }
        monitor.status(format!("{} on {origin}: looking for a known mistake", found.verdict));
        let diagnosis = if deterministic { diagnose::diagnose(&mut judge, suite.mistakes(), &smallest)? } else { None };
        let saved = report::save(self.save.as_deref(), &suite.text(&smallest.test), &smallest)?;
        let finding = Finding {
            origin,
            found_cases: found.test.len(),
            trial: smallest,
            minimal,
            deterministic,
            diagnosis,
            saved,
        };
        Ok(StressReport { stress: self, suite, search, finding: Some(finding) })
    }

    fn search(&self, suite: &dyn StressSuite, monitor: &dyn Monitor) -> Outcome<Search> {
        let start = Instant::now();
        let tests = Mutex::new(suite.tests(self.seed).enumerate());
        let search = Mutex::new(Search::default());
        let work = || -> Outcome {
            let mut judge = ProgramJudge::new(self)?;
            loop {
                let goes_on = |search: &Search| {
                    search.failed.is_none()
                        && search.broken.is_none()
                        && (search.tests == 0 || start.elapsed() < self.budget)
                };
                if !goes_on(&lock(&search)) {
                    return Ok(());
                }
                let Some((place, NamedTest { name, is_random, test })) = lock(&tests).next() else { return Ok(()) };
                let trial = judge.run(test)?;
                let mut search = lock(&search);
                monitor.status(format!("{} tests run, now {name}", search.tests + 1));
                search.reached_random |= is_random;
                search.record(place, name, trial);
            }
        };
        let finished = Pool::new(Some(self.jobs)).on_each_thread(|| {
            if let Err(failure) = work() {
                lock(&search).broken = Some(failure);
            }
        });
        finished.map_err(|error| Failure::unable(crate::Error::Threads(error)))?;
        let mut search = std::mem::take(&mut *lock(&search));
        search.broken.take().map_or(Ok(search), Err)
    }
}

impl Search {
    fn record(&mut self, place: usize, name: String, trial: Trial) {
        self.tests += 1;
        self.cases += trial.test.len() as u64;
        self.slowest = self.slowest.max(trial.finished.wall);
        self.peak_memory = self.peak_memory.max(trial.finished.peak_memory);
        if trial.verdict == Verdict::Accepted {
            self.invisible_mark = self.invisible_mark.or_else(|| invisible_mark(&trial.output));
        } else if self.failed.as_ref().is_none_or(|(earliest, ..)| place < *earliest) {
            self.failed = Some((place, name, trial));
        }
    }
}

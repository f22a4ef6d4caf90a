//! The search for the highest rate at which a judge's queue stays bounded and its verdicts right.
//!
//! Short trials triple the rate until one fails. A judge whose queue grows is never idle, so that trial shows what it
//! can do. Full trials then go just below and just above that rate, and bisect if the guess was wrong.

use std::ops::Range;
use std::time::Duration;

use serde::Serialize;

use super::driver::Driver;
use super::judge::Serial;
use super::mix::Mix;
use super::plan::{HIGHEST_RATE, MOST_SUBMISSIONS, Order, Pacing, Phase};
use super::records::{Attempt, LoadRecords, Series};
use crate::host::{Outcome, seconds};
use crate::tools::statistics::{Percentiles, a_minute};

/// The search is over once a rate has passed, and one that is at most this many times as high has failed.
const PRECISION: f64 = 1.15;
const MOST_TRIALS: usize = 20;

/// The times to a verdict on the idle judge, in seconds. They size the trials.
#[derive(Debug, Clone, Copy)]
pub struct IdleLatency {
    pub mean: f64,
    pub longest: f64,
}

impl IdleLatency {
    /// How many seconds a trial lasts. It outlasts the programs, since many hosts would otherwise take all its
    /// submissions at once.
    pub fn trial_span(self, rate: f64, is_short: bool) -> f64 {
        let spans = match is_short {
            true => [20.0 / rate, 3.0, 4.0 * self.mean, 2.0 * self.longest],
            false => [60.0 / rate, 10.0, 10.0 * self.mean, 4.0 * self.longest],
        };
        spans.into_iter().fold(0.0, f64::max)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrialResult {
    Passed,
    QueueGrows,
    WrongVerdicts,
    Lost,
    OverTheMark,
    /// We could not send that fast, so the trial says nothing of the judge.
    SentLate,
}

#[derive(Debug, Clone)]
pub struct Trial {
    /// In submissions a second, as are all rates here.
    pub rate: f64,
    pub is_short: bool,
    pub sent: Range<Serial>,
    pub result: TrialResult,
    pub served: Option<f64>,
}

#[derive(Debug, Default)]
pub struct Capacity {
    pub trials: Vec<Trial>,
}

impl TrialResult {
    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::QueueGrows => "the queue grows",
            Self::WrongVerdicts => "wrong verdicts",
            Self::Lost => "lost submissions",
            Self::OverTheMark => "p95 is over the mark",
            Self::SentLate => "stonemill could not send that fast",
        }
    }
}

impl Trial {
    pub fn series<'a>(&self, records: &'a LoadRecords) -> Series<'a> {
        Series(&records.attempts[self.sent.clone()])
    }
}

impl Capacity {
    /// The highest rate that passed, in submissions a minute.
    pub fn per_minute(&self) -> Option<f64> {
        self.best().map(|best| best.rate * 60.0)
    }

    /// The lowest rate at which the judge failed.
    pub fn failing(&self) -> Option<f64> {
        let is_failed = |trial: &&Trial| ![TrialResult::Passed, TrialResult::SentLate].contains(&trial.result);
        self.trials.iter().filter(is_failed).map(|trial| trial.rate).reduce(f64::min)
    }

    /// The full trial of the highest rate that passed.
    pub fn best(&self) -> Option<&Trial> {
        let passed = self.trials.iter().filter(|trial| trial.result == TrialResult::Passed && !trial.is_short);
        passed.max_by(|a, b| a.rate.total_cmp(&b.rate))
    }

    /// The low end of the range. A rate that is a little too high can pass, and its verdicts then come more slowly.
    pub fn proved(&self) -> Option<f64> {
        self.best().map(|best| best.served.map_or(best.rate, |served| served.min(best.rate)))
    }

    fn is_sender_bound(&self) -> bool {
        self.trials.iter().any(|trial| trial.result == TrialResult::SentLate)
    }

    pub fn is_found(&self) -> bool {
        self.best().zip(self.failing()).is_some_and(|(best, failing)| failing <= best.rate * PRECISION)
    }

    /// The rate of the next trial, and whether that is a short one. `None` ends the search.
    pub fn next(&self, first_rate: f64) -> Option<(f64, bool)> {
        let Some(last) = self.trials.last() else { return Some((first_rate.min(HIGHEST_RATE), true)) };
        let passing = self.best().map(|best| best.rate);
        if self.is_found() || self.trials.len() >= MOST_TRIALS {
            return None;
        } else if self.is_sender_bound() {
            // The judge is faster than we are. One full trial at a rate that we can keep gives a lower bound.
            return passing.is_none().then_some((last.rate / 3.0, false));
        }
        let Some(failing) = self.failing() else {
            return match last.rate < HIGHEST_RATE {
                true => Some(((last.rate * 3.0).min(HIGHEST_RATE), true)),
                false => last.is_short.then_some((HIGHEST_RATE, false)),
            };
        };
        let was_guessed = self.trials.iter().nth_back(1).is_some_and(|before| before.result == TrialResult::QueueGrows);
        let guess = match last.result {
            TrialResult::QueueGrows => last.served.map(|served| (served * 0.95).min(failing / (PRECISION - 0.01))),
            TrialResult::Passed if was_guessed => Some(last.rate * (PRECISION - 0.01)),
            _ => None,
        };
        let halfway = passing.map_or(failing / 2.0, |passing| (passing * failing).sqrt());
        Some((
            guess.filter(|&guess| passing.unwrap_or(0.0) * 1.05 < guess && guess < failing).unwrap_or(halfway),
            false,
        ))
    }
}

struct Search<'a, 'b> {
    driver: &'a mut Driver<'b>,
    mix: Mix,
    idle: IdleLatency,
}

impl Search<'_, '_> {
    /// `Err` says why the trial cannot be made.
    fn trial(&mut self, rate: f64, is_short: bool) -> Result<Trial, String> {
        let records = &self.driver.records;
        let load = records.load;
        let usual = self.idle.trial_span(rate, is_short);
        let span = load.duration.filter(|_| !is_short).map_or(usual, |duration| duration.as_secs_f64().max(usual));
        let count = ((span * rate - 1e-6).ceil() as usize).next_multiple_of(self.mix.round_len());
        // An overloaded judge is left well before a submission would be lost.
        let longest_wait = (5.0 * self.idle.longest).max(5.0).min(load.timeout().as_secs_f64() / 4.0);
        let longest_wait = longest_wait.max(2.0 * self.idle.longest);
        if records.attempts.len() + count > MOST_SUBMISSIONS {
            return Err(format!("a run sends {MOST_SUBMISSIONS} submissions at most"));
        } else if records.elapsed.as_secs_f64() + count as f64 / rate + longest_wait > load.max_time.as_secs_f64() {
            return Err(format!("a trial at {} would not fit in --max-time", a_minute(rate)));
        }
        let orders = self.mix.sequence().take(count).map(Order::of);
        let phase = Phase {
            longest_wait: Some(Duration::from_secs_f64(longest_wait)),
            ..Phase::new(orders, Pacing::Rate(rate))
        };
        let sent = self.driver.run(&format!("at {}: ", a_minute(rate)), &phase);

        let records = &self.driver.records;
        let series = Series(&records.attempts[sent.clone()]);
        let p95 = series.latency().map(|latency| latency.p95_or_max());
        let result = match load.max_p95 {
            _ if series.0.iter().any(|attempt| records.is_mismatch(attempt)) => TrialResult::WrongVerdicts,
            _ if series.0.iter().any(|attempt| attempt.judgement().is_none()) => TrialResult::Lost,
            _ if series.sender_lag().is_some() => TrialResult::SentLate,
            _ if sent.len() < count || series.growth().is_some() => TrialResult::QueueGrows,
            Some(mark) if p95 > Some(mark.as_secs_f64()) => TrialResult::OverTheMark,
            _ => TrialResult::Passed,
        };
        Ok(Trial { rate, is_short, served: series.served(), sent, result })
    }

    /// Returns why the search ended, for the case that it has not found the capacity.
    fn run(&mut self, capacity: &mut Capacity) -> String {
        let hosts = self.driver.records.hosts.len().max(1) as f64;
        // A command's start may be all of its latency, and two that start together take no less.
        let first_rate = (1.5 * hosts / self.idle.mean).min(100.0 * hosts);
        while let Some((rate, is_short)) = capacity.next(first_rate) {
            if rate * self.idle.longest < 0.25 && capacity.failing().is_some() && capacity.best().is_none() {
                return "the judge also fails at a rate that leaves it mostly idle".to_owned();
            }
            match self.trial(rate, is_short) {
                Ok(_) if self.driver.has_stopped() => return "the run ended early".to_owned(),
                Ok(trial) => capacity.trials.push(trial),
                Err(why) => return why,
            }
        }
        match capacity.failing() {
            _ if capacity.is_sender_bound() => "stonemill was the bottleneck".to_owned(),
            Some(_) => format!("{MOST_TRIALS} trials did not agree"),
            None => "the judge passed at the highest rate that stonemill sends".to_owned(),
        }
    }
}

/// Each program goes alone first, since no rate can pass if it fails there.
pub fn search(driver: &mut Driver<'_>) -> Outcome<Capacity> {
    let mix = Mix::new(driver.records.programs.iter().enumerate());
    let mix = mix.ok_or_else(|| unable!("--capacity sends submissions, and not probes: there are none to send"))?;
    if !mix.is_whole() {
        let lack = "the mix lacks one of AC, WA, TLE and RE, so a contest may put another load on the judge";
        driver.records.remarks.warnings.push(lack.to_owned());
    }
    let mut capacity = Capacity::default();
    let alone = driver.run("alone: ", &Phase::alone(mix.programs().map(Order::of)));
    let records = &mut driver.records;
    let alone = &records.attempts[alone];
    if records.is_interrupted || records.unsent > 0 || !alone.iter().all(|attempt| records.is_as_expected(attempt)) {
        return Ok(capacity);
    }
    let latency_of = |program| alone.iter().find(|attempt| attempt.program == program).and_then(Attempt::latency);
    let latencies = Vec::from_iter(mix.sequence().take(mix.round_len() * alone.len()).filter_map(latency_of));
    let mean = latencies.iter().sum::<f64>() / latencies.len() as f64;
    let idle = Percentiles::of(latencies).expect("the mix is not empty");
    if let Some(mark) = records.load.max_p95.filter(|mark| idle.p95_or_max() > mark.as_secs_f64()) {
        let [taken, mark] = [idle.p95_or_max(), mark.as_secs_f64()].map(seconds);
        records
            .incidents
            .insert(format!("no rate keeps p95 within {mark}: a verdict takes {taken} on the idle judge"), 1);
        return Ok(capacity);
    }

    let why = Search { driver, mix, idle: IdleLatency { mean, longest: idle.max } }.run(&mut capacity);
    let records = &mut driver.records;
    if let Some(best) = capacity.best() {
        records.measured = best.sent.clone();
        records.pace = Pacing::Rate(best.rate);
    }
    records.remarks.unchecked.extend((!capacity.is_found()).then(|| format!("the capacity was not found: {why}")));
    Ok(capacity)
}

//! Measuring why a test takes too long: because of its values, or because of its size.

use std::time::Duration;

use super::edit::{Outlined, Renumbering, within};
use super::judge::{Judge, Trial};
use crate::engine::SplitMix64;
use crate::host::Outcome;
use crate::judge::Verdict;
use crate::script::{Dimension, Rounds};

/// If no list is this long, a time-out is due to the values and not to the size.
const LONG: usize = 100;
/// Less than this, beyond the time to start, is noise.
const MEASURABLE: Duration = Duration::from_millis(4);
const POINTS: usize = 3;
/// How often the sizes are timed again, and the most wall time to spend on that while they disagree.
const LEAST_ROUNDS: u32 = 2;
const MOST_ROUNDS: u32 = 40;
const RETIMING: Duration = Duration::from_secs(1);
const MOST_HALVINGS: u32 = 14;

#[derive(Debug)]
pub enum Slowness {
    /// The same lists with random values take only this long.
    Values(Duration),
    Size {
        /// Bytes of input, and the processor time on them.
        points: Vec<(usize, Duration)>,
        /// The power of the size that the time grew with, if it was the same at each step.
        power: Option<u32>,
    },
}

/// Finds out why `input` takes longer than `limit`. `None` if neither its values nor its size explain that.
pub fn slowness(judge: &mut dyn Judge, input: &[u8], limit: Duration) -> Outcome<Option<Slowness>> {
    let Some(test) = judge.outlined(input.to_vec()).filter(|test| longest(test) >= LONG) else { return Ok(None) };
    match time_on_random_values(judge, &test, limit)? {
        // If random values come near the limit too, the original must take three times as long as they do.
        Some(time) if time < limit / 2 || outlasts(judge, input, 3 * time)? => Ok(Some(Slowness::Values(time))),
        _ => growth(judge, &test),
    }
}

fn outlasts(judge: &mut dyn Judge, input: &[u8], limit: Duration) -> Outcome<bool> {
    Ok(judge.run_within(limit, input.to_vec())?.is_some_and(|trial| trial.verdict == Verdict::TimeLimit))
}

fn longest(test: &Outlined) -> usize {
    test.outline.dimensions.iter().filter(|own| !own.lists.is_empty()).map(|own| own.len).max().unwrap_or(0)
}

fn time_if_ended(trial: Option<Trial>) -> Option<Duration> {
    let has_ended = |trial: &Trial| matches!(trial.verdict, Verdict::Accepted | Verdict::WrongAnswer);
    trial.filter(has_ended).map(|trial| trial.finished.cpu.total())
}

fn time_on_random_values(judge: &mut dyn Judge, test: &Outlined, limit: Duration) -> Outcome<Option<Duration>> {
    let mut random = SplitMix64(0);
    let text = test.with_values(|item, old| {
        item.bounds().filter(|_| item.counts.is_none()).map_or(old, |bounds| within(&mut random, bounds))
    });
    Ok(if text == test.text { None } else { time_if_ended(judge.run_within(limit * 3 / 2, text)?) })
}

/// Halves each long list `halvings` times. The number of cases stays, if the lists within them are long.
fn scaled(test: &Outlined, halvings: u32, renumbering: Renumbering) -> Vec<u8> {
    let long = test.outline.dimensions.iter().enumerate().filter(|(_, own)| own.len >= LONG && !own.lists.is_empty());
    let is_flat =
        |own: &Dimension| own.lists.iter().any(|list| !matches!(list.rounds, Rounds::Spans { is_flat: false, .. }));
    let has_flat = long.clone().any(|(_, own)| is_flat(own));
    let cut = long.filter(|(_, own)| is_flat(own) || !has_flat);
    let kept = |own: &Dimension| (own.len >> halvings).max(1);
    test.spliced(cut.filter_map(|(place, own)| test.removal(place, kept(own)..own.len, renumbering)).flatten())
}

/// The power of the size that the time beyond `start` grew with, if it was the same at each step.
fn power(points: &[(Vec<u8>, Duration)], start: Duration) -> Option<u32> {
    let powers = Vec::from_iter(points.windows(2).map(|pair| {
        let [before, after] = [pair[0].1, pair[1].1].map(|time| time.saturating_sub(start));
        after.div_duration_f64(before).log(pair[1].0.len() as f64 / pair[0].0.len() as f64)
    }));
    (1..=4).find(|&power| powers.iter().all(|own| (own - f64::from(power)).abs() < 0.45))
}

/// Times ever longer prefixes of `test`, until three are clear of the noise and agree on a power of growth.
fn growth(judge: &mut dyn Judge, test: &Outlined) -> Outcome<Option<Slowness>> {
    let mut start = Duration::MAX;
    let mut points = Vec::new();
    let mut slowness = None;
    for halvings in (1..=(longest(test) / 4).ilog2().min(MOST_HALVINGS)).rev() {
        let mut ways = [Renumbering::Clamp, Renumbering::Contract].into_iter();
        let run = |way: Renumbering| judge.run(scaled(test, halvings, way)).transpose();
        let Some(first) = ways.find_map(run).transpose()? else { continue };
        let text = first.input.clone();
        let Some(time) = time_if_ended(Some(first)) else { break };
        start = start.min(time);
        points.push((text, time));
        points.drain(..points.len().saturating_sub(POINTS));
        // The time to start varies too, and more so if it is long.
        let noise = start + MEASURABLE.max(start / 2);
        let is_clear =
            |points: &[(Vec<u8>, Duration)]| points.len() == POINTS && points.iter().all(|own| own.1 > noise);
        // Noise only adds time, so the least of several runs counts. Taking turns spreads it over all sizes.
        let mut spent = Duration::ZERO;
        for round in 0..MOST_ROUNDS {
            let is_settled = round >= LEAST_ROUNDS && power(&points, start).is_some();
            if is_settled || !is_clear(&points) || spent > RETIMING {
                break;
            }
            for (text, time) in &mut points {
                let again = judge.run(text.clone())?;
                spent += again.as_ref().map_or(RETIMING, |trial| trial.finished.wall);
                *time = time_if_ended(again).map_or(*time, |again| again.min(*time));
            }
        }
        if is_clear(&points) {
            let sizes = points.iter().map(|(text, time)| (text.len(), *time));
            let power = power(&points, start);
            slowness = Some(Slowness::Size { points: sizes.collect(), power });
            if power.is_some() {
                break;
            }
        }
    }
    Ok(slowness)
}

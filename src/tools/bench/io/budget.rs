//! Sharing the time out: how much each run moves, and which rows get more runs.

use std::time::{Duration, Instant};

use super::method::Transfer;
use super::target::Trial;
use crate::host::Outcome;
use crate::tools::bench::report::Measurements;
use crate::tools::bench::rounds::{BenchSettings, Rounds};
use crate::tools::bench::row::Row;

/// The budget for each run of every row, in each folder.
const BUDGET_A_RUN: Duration = Duration::from_secs(6);
/// The runs end by this share of the budget. The rest is for a run that is slower than expected, and for clearing up.
const USABLE: f64 = 0.9;
/// Unless the number of runs is given, a run is short enough that all rows could have this many. A median of many
/// short runs has a far narrower range than one of a few long runs.
const RUNS_PLANNED: usize = 30;
/// A shorter sequential run would show little but a seek or the start of reading ahead. So a run moves this much if
/// the time allows it for the fewest runs.
const WORTHWHILE: u64 = 64 << 20;
/// A disk is taken to have a quota if a short run is this many times as fast as a longer one.
const QUOTA_FACTOR: f64 = 3.0;
/// One stall can slow a longer run as much, so it must be slow this many times in a row.
const QUOTA_TRIES: usize = 3;
/// If time runs short, every row still gets this many runs.
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 60;

#[derive(Debug)]
pub struct Budget<'a> {
    settings: &'a BenchSettings,
    start: Instant,
    total: Duration,
    /// Whether sequential rows must move the whole file, however long that takes.
    moves_all: bool,
}

impl<'a> Budget<'a> {
    pub fn start(settings: &'a BenchSettings, given: Option<Duration>, dirs: usize, has_size: bool) -> Self {
        let runs = settings.rounds().max(BenchSettings::USUAL_RUNS).saturating_mul(dirs);
        let total = given.unwrap_or(BUDGET_A_RUN * u32::try_from(runs).unwrap_or(u32::MAX));
        Self { settings, start: Instant::now(), total, moves_all: has_size && given.is_none() }
    }

    /// Returns a test of whether there is still time to make or warm one of `files`. Together they get a sixth of it.
    pub fn for_a_file(&self, files: usize) -> impl Fn() -> bool {
        let start = Instant::now();
        move || start.elapsed() < self.total / 6 / files as u32
    }

    fn left(&self) -> Duration {
        self.total.mul_f64(USABLE).saturating_sub(self.start.elapsed())
    }

    /// The seconds for one run of every row: if there are to be many runs, and if there are to be few.
    fn for_a_round(&self) -> [f64; 2] {
        let runs = self.settings.runs.map_or([RUNS_PLANNED, self.settings.rounds()], |runs| [runs.get(); 2]);
        runs.map(|runs| self.left().max(self.total / 2).as_secs_f64() / runs as f64)
    }

    /// Tries each row untimed, and cuts it to what it can move in its time. `trial` is given the seconds that are
    /// enough to judge a row's speed, and returns its runs of growing sizes.
    pub fn fit(&self, rows: &mut [Row], trial: impl Fn(Transfer, &mut Row, f64) -> Outcome<Vec<Trial>>) -> Outcome {
        let long_enough =
            self.total.as_secs_f64() / (self.settings.rounds().max(RUNS_PLANNED) * rows.len()) as f64 / 2.0;
        let mut to_cut = Vec::new();
        let mut quotas = Vec::new();
        for row in rows {
            let Some(transfer) = row.transfer() else { continue };
            // A long trial would fill the drive's cache before a sustained write has begun.
            let long_enough = if row.is_sustained() { 0.0 } else { long_enough };
            let mut trials = trial(transfer, row, long_enough)?;
            // Through the page cache, a short run can be the faster for other reasons.
            if transfer.method.is_direct() && !quotas.contains(&(row.dir_number(), row.unit())) {
                for _ in 1..QUOTA_TRIES {
                    if has_slowed(&trials) {
                        trials.extend(trial(transfer, row, long_enough)?);
                    }
                }
                quotas.extend(has_slowed(&trials).then(|| (row.dir_number(), row.unit())));
            }
            let Some(last) = trials.last() else { continue };
            if !row.is_sustained() && (transfer.counts_requests() || !self.moves_all) {
                let whole = last.cost * row.bytes as f64 / last.bytes as f64;
                to_cut.push((row, transfer, whole));
            }
        }
        let wholes = Vec::from_iter(to_cut.iter().map(|(_, _, whole)| *whole));
        let longest = self.for_a_round().map(|round| longest_run(wholes.clone(), round));
        for (row, transfer, whole) in to_cut {
            let [short, long] = longest.map(|longest| (row.bytes as f64 * (longest / whole).min(1.0)) as u64);
            let bytes = match transfer.counts_requests() {
                // A quota on bytes or on requests lets a short burst through at full speed.
                _ if quotas.contains(&(row.dir_number(), row.unit())) => long,
                true => short,
                false => short.max(long.min(WORTHWHILE)),
            };
            let least = transfer.least_bytes();
            row.bytes = bytes.next_multiple_of(least).max(least).min(row.bytes);
        }
        Ok(())
    }

    /// Gives every row its runs. Unless their number was given, the rest of the time then goes to the rows whose noise
    /// leaves a question open.
    pub fn spend(&self, measured: &mut Measurements, rounds: &mut Rounds<'_>) -> Outcome {
        let fits = |cost: Duration| cost < self.left();
        let must_finish = self.moves_all || self.settings.runs.is_some() || !self.settings.rivals.is_empty();
        while measured.rounds < self.settings.rounds()
            && (must_finish || measured.rounds < FEWEST_RUNS || fits(measured.all_rows().map(|row| row.cost).sum()))
        {
            measured.add_round(rounds)?;
        }
        while self.settings.runs.is_none() {
            let wanted = measured.wanting_runs();
            let may_run = |row: &Row| row.is_timed() && !row.is_sustained() && row.samples.len() < MOST_RUNS;
            let rows = measured.all_rows_mut().zip(wanted).filter(|(row, is_wanted)| *is_wanted && may_run(row));
            let rows = Vec::from_iter(rows.map(|(row, _)| row));
            if rows.is_empty() || !fits(rows.iter().map(|row| row.cost).sum()) {
                break;
            }
            rounds.next(rows)?;
        }
        measured.cores = rounds.cores.share();
        Ok(())
    }
}

/// Whether the last trial was far slower than an earlier one.
fn has_slowed(trials: &[Trial]) -> bool {
    let speed = |trial: &Trial| trial.bytes as f64 / trial.wall;
    trials.last().is_some_and(|last| trials.iter().any(|earlier| speed(earlier) > QUOTA_FACTOR * speed(last)))
}

/// Rows differ a thousandfold in speed, so no one size suits them all.
/// This is the longest that a run may take, if all together are to take `budget`. `whole` has the seconds that each
/// would need for the whole file. What the quick ones leave goes to the slow ones.
pub(super) fn longest_run(mut whole: Vec<f64>, mut budget: f64) -> f64 {
    whole.sort_by(|a, b| b.total_cmp(a));
    while let Some(quickest) = whole.pop() {
        let share = budget / (whole.len() + 1) as f64;
        if quickest > share {
            return share;
        }
        budget -= quickest;
    }
    f64::INFINITY
}

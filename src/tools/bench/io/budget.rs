//! Sharing the time out: how much each run moves, and which rows get more runs.

use std::time::{Duration, Instant};

use crate::host::Outcome;
use crate::tools::bench::report::Measurements;
use crate::tools::bench::rounds::{BenchSettings, Rounds};
use crate::tools::bench::row::Row;

/// The budget for each run of every row, in each folder.
const BUDGET_A_RUN: Duration = Duration::from_secs(6);
/// The runs end by this share of the budget. The rest is for a run that is slower than expected, and for clearing up.
const USABLE: f64 = 0.9;
/// The share of the time that goes to the runs which every row gets, if the noise is to decide on the others.
const FOR_ALL_ROWS: f64 = 0.35;
/// If time runs short, every row still gets this many runs.
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 40;

#[derive(Debug)]
pub struct Budget<'a> {
    settings: &'a BenchSettings,
    start: Instant,
    total: Duration,
    /// Whether sequential rows must move the whole file, however long that takes.
    pub moves_all: bool,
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

    /// The seconds for one run of every row.
    pub fn for_a_round(&self) -> f64 {
        let share = if self.settings.runs.is_some() { 1.0 } else { FOR_ALL_ROWS };
        share * self.left().max(self.total / 2).as_secs_f64() / self.settings.rounds() as f64
    }

    /// Gives every row its runs. Unless their number was given, the rest of the time then goes to the rows whose noise
    /// leaves a question open.
    pub fn spend(&self, measured: &mut Measurements, rounds: &mut Rounds<'_>) -> Outcome {
        let fits = |cost: Duration| cost < self.left();
        let must_finish = self.moves_all || self.settings.runs.is_some() || !self.settings.rivals.is_empty();
        while measured.runs < self.settings.rounds()
            && (must_finish || measured.runs < FEWEST_RUNS || fits(measured.all_rows().map(|row| row.cost).sum()))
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

/// Rows differ a thousandfold in speed, so no one size suits them all.
/// This is the longest that a run may take, if all together are to take `budget`. `whole` has the seconds that each
/// would need for the whole file. What the quick ones leave goes to the slow ones.
pub fn longest_run(mut whole: Vec<f64>, mut budget: f64) -> f64 {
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

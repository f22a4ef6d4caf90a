//! Which rows are held against each other, and whether the noise allows a result.

use indexmap::IndexSet;

use super::{BenchForm, Measurements};
use crate::host::disk::Pattern;
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::io::Method;
use crate::tools::bench::row::{Row, Subject, WIDEST_SPREAD, fastest};
use crate::tools::bench::solving::Stage;
use crate::tools::bench::workload::Cache;

/// How much faster one row is than another.
#[derive(Debug, Clone, Copy)]
pub struct SpeedRatio<'a> {
    pub faster: &'a Row,
    pub slower: &'a Row,
    pub ratio: Estimate,
    /// Whether the slower row has more threads, on a machine that had no cores for them.
    pub is_unfair: bool,
}

impl SpeedRatio<'_> {
    pub fn is_beyond_noise(&self) -> bool {
        self.ratio.low > 1.0 && !self.is_unfair
    }

    /// Whether more runs could still show a difference that matters.
    fn is_open(&self) -> bool {
        self.ratio.low <= 1.0 && self.ratio.high > 1.0 + WIDEST_SPREAD
    }
}

/// Where a row's bytes come from or go to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Disk,
    PageCache,
}

fn place(row: &Row) -> Option<Place> {
    let method = row.method()?;
    let is_cached =
        method == Method::Write || !method.is_direct() && row.cache.as_ref().is_some_and(|cache| *cache != Cache::Cold);
    Some(if is_cached { Place::PageCache } else { Place::Disk })
}

/// Rows that do the same job, and so have a fastest one.
#[derive(Debug, Clone, Copy)]
pub struct Job {
    pub reads: bool,
    pub pattern: Pattern,
    /// With none, either place will do.
    pub place: Option<Place>,
}

impl Job {
    /// Each kind of job, for each of `places`.
    pub fn all(places: [Option<Place>; 2]) -> impl Iterator<Item = Self> {
        let kinds =
            [Pattern::Sequential, Pattern::Random].into_iter().flat_map(|pattern| [(true, pattern), (false, pattern)]);
        kinds.flat_map(move |(reads, pattern)| places.map(|place| Self { reads, pattern, place }))
    }

    pub fn has(self, row: &Row) -> bool {
        row.transfer().is_some_and(|transfer| {
            let is_its_kind = if self.reads { transfer.method.reads_the_file() } else { transfer.method.only_writes() };
            is_its_kind
                && transfer.pattern == self.pattern
                && self.place.is_none_or(|wanted| place(row) == Some(wanted))
        })
    }

    /// `reading` or `random writing`.
    pub fn name(self) -> String {
        let pattern = if self.pattern == Pattern::Random { "random " } else { "" };
        format!("{pattern}{}", if self.reads { "reading" } else { "writing" })
    }
}

/// The rows of one job in one folder.
#[derive(Debug)]
pub struct Ranking<'a> {
    /// The row with the best median.
    pub best: &'a Row,
    /// Over the fastest row of another method, or if there is none, over the next row.
    pub lead: Option<SpeedRatio<'a>>,
    /// Each row that `best` does not beat beyond the noise, the fastest first.
    pub level: Vec<SpeedRatio<'a>>,
}

/// `solve` or `validate` in memory, beside the disk that would feed it.
#[derive(Debug)]
pub struct Supply<'a> {
    pub task: &'a Row,
    pub disk: &'a Row,
    pub ratio: SpeedRatio<'a>,
}

impl Supply<'_> {
    /// `disk` or `processor`, if one is slower beyond the noise.
    pub fn limit(&self) -> Option<&'static str> {
        self.ratio.is_beyond_noise().then(|| if self.ratio.slower.is(self.disk) { "disk" } else { "processor" })
    }
}

impl Measurements {
    fn ratio<'a>(&self, a: &'a Row, b: &'a Row) -> Option<SpeedRatio<'a>> {
        let (faster, slower) = if a.speed()?.value >= b.speed()?.value { (a, b) } else { (b, a) };
        let is_unfair =
            self.is_busy() && slower.threads().zip(faster.threads()).is_some_and(|(more, fewer)| more > fewer);
        Some(SpeedRatio { faster, slower, ratio: faster.speed()?.over(slower.speed()?), is_unfair })
    }

    /// The number of each folder that has rows. `None` stands for the only one, or for FILE.
    pub(super) fn dir_numbers(&self) -> IndexSet<Option<usize>> {
        self.rows.iter().map(Row::dir_number).collect()
    }

    /// The rows of that folder which can be ranked.
    pub(super) fn ranked_in(&self, dir: Option<usize>) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.dir_number() == dir && row.disqualified.is_none())
    }

    /// Compares each `--vs` program with stonemill, or with the fastest way to read. Also compares solving on the most
    /// threads with the fewest, unless the machine was too busy for that.
    pub(super) fn ratios(&self, dir: Option<usize>) -> Vec<SpeedRatio<'_>> {
        let programs = || self.ranked_in(dir).filter(|row| row.is_program());
        let reader = fastest(self.ranked_in(dir).filter(|row| row.only_reads())).map(|(row, _)| row);
        let ours = reader.filter(|_| matches!(self.form, BenchForm::Disk { .. })).or(programs().next());
        let threads =
            self.rows_of(Stage::Solve).last().zip(self.rows_of(Stage::Solve).next()).filter(|_| !self.is_busy());
        let pairs = threads.into_iter().chain(programs().filter_map(|rival| Some((ours?, rival))));
        pairs.filter(|(a, b)| !a.is(b)).filter_map(|(a, b)| self.ratio(a, b)).collect()
    }

    /// Compares a row of a later folder with the same row of the first.
    pub(super) fn beside_first_dir<'a>(&'a self, row: &'a Row) -> Option<SpeedRatio<'a>> {
        let first = self.ranked_in(Some(1)).find(|first| first.subject == row.subject)?;
        self.ratio(row, first).filter(|_| row.dir_number() > Some(1) && row.disqualified.is_none())
    }

    pub(super) fn ranking(&self, job: Job, dir: Option<usize>) -> Option<Ranking<'_>> {
        let rows = self.ranked_in(dir).filter(|row| job.has(row));
        let (best, _) = fastest(rows.clone())?;
        let mut others = Vec::from_iter(rows.filter(|row| !row.is(best)).filter_map(|row| self.ratio(best, row)));
        others.sort_by(|a, b| a.ratio.value.total_cmp(&b.ratio.value));
        let lead = others.iter().find(|other| other.slower.method() != best.method()).or(others.first()).copied();
        others.retain(|other| !other.is_beyond_noise());
        Some(Ranking { best, lead, level: others })
    }

    /// The disk's speed is that of the way in which the tool itself reads.
    pub(super) fn supplies(&self, dir: Option<usize>) -> Vec<Supply<'_>> {
        let feeds = |row: &&Row| row.method() == Some(Method::MmapAhead) && place(row) == Some(Place::Disk);
        let disk = fastest(self.ranked_in(dir).filter(feeds)).map(|(row, _)| row);
        let tasks = self.aside.iter().filter(|row| matches!(row.subject, Subject::Task(..)));
        tasks.filter_map(|task| Some(Supply { task, disk: disk?, ratio: self.ratio(task, disk?)? })).collect()
    }

    /// For each row, and then each that is aside, whether it is noisy or is part of a question that is still open.
    pub(in crate::tools::bench) fn wanting_runs(&self) -> Vec<bool> {
        let mut ratios = Vec::from_iter(self.rows.iter().filter_map(|row| self.beside_first_dir(row)));
        for dir in self.dir_numbers() {
            let jobs = Job::all([Some(Place::Disk), Some(Place::PageCache)]);
            ratios.extend(jobs.filter_map(|job| self.ranking(job, dir)).flat_map(|ranking| ranking.level));
            ratios.extend(self.supplies(dir).iter().map(|supply| supply.ratio));
            ratios.extend(self.ratios(dir));
        }
        ratios.retain(SpeedRatio::is_open);
        let is_in_question = |row: &Row| ratios.iter().any(|ratio| ratio.faster.is(row) || ratio.slower.is(row));
        self.all_rows().map(|row| row.is_noisy() && row.transfer().is_some() || is_in_question(row)).collect()
    }
}

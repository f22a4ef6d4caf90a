//! The measurements, and what follows from them.

mod baseline;
mod chart;
mod comparisons;
mod findings;
mod heading;
mod json;
mod limit;
mod saved;
mod tables;
#[cfg(test)]
mod tests;
mod warnings;

use std::path::Path;
use std::rc::Rc;

pub use self::saved::Baseline;
use self::saved::NO_PROBLEM;
use super::cores::CoreShare;
use super::estimate::Estimate;
use super::io::Dir;
use super::rounds::{BenchSettings, Rounds};
use super::row::{Disqualified, Row, Subject, fastest};
use super::solving::Stage;
use super::workload::Cache;
use crate::engine::Kernel;
use crate::host::machine::{file_system, processor, system_version};
use crate::host::{Outcome, Pool};

/// What only one of the two benchmarks has.
#[derive(Debug)]
pub enum BenchForm {
    Solving {
        problem: String,
        is_compressed: bool,
        /// Whether the answers of `--vs` programs were checked.
        checked: bool,
    },
    Disk {
        /// The folders that the benchmark wrote to.
        dirs: Vec<Rc<Dir>>,
    },
}

#[derive(Debug)]
pub struct Measurements {
    pub(super) form: BenchForm,
    pub(super) input: String,
    /// The size of the input, after any decompression.
    pub(super) bytes: u64,
    pub(super) stored_bytes: u64,
    /// The rounds in which every row was run.
    pub(super) rounds: usize,
    pub(super) was_to_be_cold: bool,
    pub(super) machine: Machine,
    pub(super) cores: Option<CoreShare>,
    pub(super) rows: Vec<Row>,
    /// Rows that are timed only for a conclusion, and are not in the table.
    pub(super) aside: Vec<Row>,
    pub baseline: Option<Baseline>,
}

impl Measurements {
    /// With no rows yet. The input is called `title`, and lies at `place`.
    pub fn new(form: BenchForm, place: &Path, title: &str, len: u64, settings: &BenchSettings) -> Self {
        Self {
            form,
            input: title.to_owned(),
            bytes: len,
            stored_bytes: len,
            rounds: 0,
            was_to_be_cold: settings.cold,
            machine: describe(place),
            cores: None,
            rows: Vec::new(),
            aside: Vec::new(),
            baseline: None,
        }
    }

    fn timed_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(|row| row.is_timed())
    }

    pub(super) fn all_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(&self.aside)
    }

    pub(super) fn all_rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.rows.iter_mut().chain(&mut self.aside)
    }

    /// The most cores that any row can keep busy.
    pub(super) fn most_threads(&self) -> usize {
        self.all_rows().filter_map(Row::threads).max().unwrap_or(1).min(self.machine.cores)
    }

    /// Gives one more run to every row that has several.
    pub(super) fn add_round(&mut self, rounds: &mut Rounds<'_>) -> Outcome {
        rounds.next(self.all_rows_mut().filter(|row| !row.is_sustained()))?;
        self.rounds += 1;
        self.cores = rounds.cores.share();
        Ok(())
    }

    /// Why the file could not be dropped from the page cache, if some run found that.
    fn not_cold_because(&self) -> Option<&str> {
        self.timed_rows().find_map(|row| match &row.cache {
            Some(Cache::NotDropped(reason)) => Some(reason.as_str()),
            _ => None,
        })
    }

    fn is_cold(&self) -> bool {
        self.was_to_be_cold && self.not_cold_because().is_none()
    }

    fn is_busy(&self) -> bool {
        self.cores.is_some_and(CoreShare::is_short)
    }

    fn dirs(&self) -> &[Rc<Dir>] {
        if let BenchForm::Disk { dirs } = &self.form { dirs } else { &[] }
    }

    /// Whether the row's file is on no disk at all.
    fn is_on_tmpfs(&self, row: &Row) -> bool {
        row.dir.as_ref().map_or(Some(&*self.machine.file_system), |dir| dir.file_system.as_deref()) == Some("tmpfs")
    }

    /// Whether the system refused every row, so that nothing was measured.
    pub fn is_all_refused(&self) -> bool {
        self.rows.iter().all(|row| matches!(row.disqualified, Some(Disqualified::Refused(_))))
    }

    fn problem(&self) -> &str {
        if let BenchForm::Solving { problem, .. } = &self.form { problem } else { NO_PROBLEM }
    }

    fn is_compressed(&self) -> bool {
        matches!(self.form, BenchForm::Solving { is_compressed: true, .. })
    }

    fn is_checked(&self) -> bool {
        matches!(self.form, BenchForm::Solving { checked: true, .. })
    }

    /// From the fewest threads to the most.
    fn rows_of(&self, wanted: Stage) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| matches!(row.subject, Subject::Stage(stage, _) if stage == wanted))
    }

    fn programs(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.is_program())
    }

    /// The fastest row that only reads.
    fn read_limit(&self) -> Option<(&Row, Estimate)> {
        fastest(self.rows.iter().filter(|row| row.only_reads()))
    }

    fn share_of_read_limit(&self, row: &Row) -> Option<Estimate> {
        let (limit, speed) = self.read_limit()?;
        Some(if row.is(limit) { Estimate::exact(1.0) } else { row.speed()?.over(speed) })
    }
}

/// What the figures were measured on.
#[derive(Debug, serde::Serialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: usize,
    /// The scanner's kernel.
    pub kernel: &'static str,
    /// The operating system and its kernel's version.
    pub system: String,
    /// The file system that holds the input.
    pub file_system: String,
}

pub fn describe(input: &Path) -> Machine {
    let known = |fact: Option<String>| fact.unwrap_or_else(|| "unknown".to_owned());
    Machine {
        cpu: processor().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
        cores: Pool::new(None).threads(),
        kernel: Kernel::best().name(),
        system: format!("{} {}", std::env::consts::OS, known(system_version())),
        file_system: known(file_system(input)),
    }
}

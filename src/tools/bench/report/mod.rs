//! The measurements, and what follows from them.

mod baseline;
mod chart;
mod findings;
mod json;
mod limit;
mod saved;
mod tables;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use self::saved::Baseline;
use self::saved::NO_PROBLEM;
use super::estimate::Estimate;
use super::rounds::{BenchSettings, Cache};
use super::row::{Row, Subject, fastest};
use super::solving::Stage;
use super::workload::Workload;
use crate::engine::Kernel;
use crate::host::machine::{file_system, processor, system_version};
use crate::host::{Pool, printable, size};

/// What only one of the two benchmarks has.
#[derive(Debug)]
pub enum BenchForm {
    Solving {
        problem: String,
        is_compressed: bool,
        /// Reading a compressed file as it is. It yields no text, and so is no row of the table.
        stored: Option<Box<Row>>,
        /// Whether the answers of `--vs` programs were checked.
        checked: bool,
    },
    Disk {
        /// The folder that the benchmark wrote to.
        folder: String,
        file_system: Option<String>,
        /// For a warm run: how much of the file was still in the page cache at the end.
        percent_cached: Option<usize>,
    },
}

#[derive(Debug)]
pub struct Measurements {
    pub(super) form: BenchForm,
    pub(super) input: String,
    /// The size of the input, after any decompression.
    pub(super) bytes: u64,
    pub(super) stored_bytes: u64,
    pub(super) runs: usize,
    pub(super) cache: Cache,
    pub(super) machine: Machine,
    pub(super) rows: Vec<Row>,
    pub baseline: Option<Baseline>,
}

impl Measurements {
    pub fn new(form: BenchForm, workload: &Workload, settings: &BenchSettings, cache: Cache, rows: Vec<Row>) -> Self {
        Self {
            form,
            input: workload.title.clone(),
            bytes: workload.len,
            stored_bytes: workload.len,
            runs: settings.runs.get(),
            cache,
            machine: describe(&workload.input),
            rows,
            baseline: None,
        }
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
        self.rows.iter().filter(|row| row.subject == Subject::Program)
    }

    /// The fastest row that only reads.
    fn read_limit(&self) -> Option<(&Row, Estimate)> {
        fastest(self.rows.iter().filter(|row| row.only_reads()))
    }

    fn share_of_read_limit(&self, row: &Row) -> Option<Estimate> {
        let (limit, speed) = self.read_limit()?;
        Some(if std::ptr::eq(row, limit) { Estimate::exact(1.0) } else { row.speed()?.over(speed) })
    }

    /// The lines above a table.
    fn heading(&self) -> Vec<String> {
        let Machine { cpu, cores, kernel, system, file_system } = &self.machine;
        let cache = if self.cache == Cache::Cold { "cold" } else { "warm" };
        let stored =
            if self.is_compressed() { format!(" of text in {}", size(self.stored_bytes)) } else { String::new() };
        let Self { input, runs, .. } = self;
        let text = size(self.bytes) + &stored;
        let mut lines = vec![format!("{} on {input}: {text}, {cache} cache, median of {runs}", self.problem())];
        lines.push(match &self.form {
            BenchForm::Solving { .. } => format!("{cpu}, {cores} cores, {kernel} kernel; {system}; {file_system}"),
            BenchForm::Disk { folder, file_system: written, .. } => {
                let writes = self.rows.iter().filter_map(Row::transfer).any(|transfer| transfer.method.writes());
                let written = written.as_deref().unwrap_or("an unknown file system");
                let writing = if writes { format!("; writing in {folder}, on {written}") } else { String::new() };
                format!("{cpu}, {cores} cores; {system}; {file_system}{writing}")
            }
        });
        lines.iter().map(printable).collect()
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

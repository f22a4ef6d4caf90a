//! Measuring how fast this machine takes in a file, and where the time goes.

mod chart;
mod machine;
mod report;
mod rival;
mod stages;
mod tables;
#[cfg(test)]
mod tests;
mod workload;

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use self::report::{Row, Sample};
use self::stages::Stage;
use super::inputs::{InputFile, Io};
use super::monitor::Monitor;
use crate::host::failure::{Failure, Outcome};
use crate::host::machine::evict;
use crate::host::text::printable;
use crate::problems::definition::Definition;
use crate::{Engine, Kernel};
pub use chart::svg;
pub use report::BenchReport;
pub use rival::Rival;
pub use tables::{markdown, terminal};
pub use workload::Workload;

#[derive(Debug)]
pub struct Benchmark<'a> {
    pub problem: &'a dyn Definition,
    pub workload: Workload,
    pub runs: NonZeroUsize,
    pub threads: usize,
    pub cold: bool,
    pub rivals: Vec<Rival>,
    pub rival_time_limit: Duration,
}

/// 1, 2, 4 … and `most`.
fn thread_counts(most: usize) -> impl Iterator<Item = NonZeroUsize> {
    (0..usize::BITS)
        .map(|bit| 1 << bit)
        .take_while(move |&count| count < most)
        .chain([most])
        .filter_map(NonZeroUsize::new)
}

impl Benchmark<'_> {
    pub fn run(&self, monitor: &dyn Monitor) -> Outcome<BenchReport> {
        monitor.status("checking the input".to_owned());
        let bytes = self.check_input()?;

        let mut stages = vec![Stage::ReadMapped, Stage::Read, Stage::ReadPipe];
        stages.extend(Kernel::available().into_iter().map(Stage::Scan).chain([Stage::Solve, Stage::SolveToFile]));
        let ladder: Vec<(Stage, NonZeroUsize)> = stages
            .into_iter()
            .flat_map(|stage| {
                thread_counts(if stage == Stage::ReadPipe { 1 } else { self.threads })
                    .map(move |threads| (stage, threads))
            })
            .collect();
        let mut rows: Vec<Row> = ladder.iter().map(|&(stage, threads)| Row::of_stage(stage, threads.get())).collect();
        let own = if self.rivals.is_empty() { None } else { Some(Rival::stonemill(self)?) };
        let rivals: Vec<&Rival> = own.iter().chain(&self.rivals).collect();
        for rival in &rivals {
            monitor.status(format!("checking the answers of {}", printable(&rival.name)));
            rows.push(Row::of_program(rival.name.clone(), rival.check_answers(self)?));
        }

        // Round by round, so that a busy spell falls on all rows alike.
        let mut not_cold = None;
        for round in 1..=self.runs.get() {
            for (index, row) in rows.iter_mut().enumerate().filter(|(_, row)| row.is_timed()) {
                monitor.status(format!("run {round} of {}: {}", self.runs, printable(&row.name)));
                if self.cold {
                    not_cold = not_cold.or(evict(&self.workload.input).err());
                }
                match ladder.get(index) {
                    Some(&(stage, threads)) => row.samples.push(stage.measure(self, threads)?),
                    None => rivals[index - ladder.len()].measure(self, row)?,
                }
            }
        }
        let cache = match (self.cold, not_cold) {
            (false, _) => report::Cache::Warm,
            (true, None) => report::Cache::Cold,
            (true, Some(reason)) => report::Cache::NotDropped(reason),
        };
        Ok(BenchReport {
            problem: self.problem.name().to_owned(),
            input: self.workload.title.clone(),
            bytes,
            runs: self.runs.get(),
            cache,
            machine: machine::describe(&self.workload.input),
            rows,
        })
    }

    /// Solves the input once, which also brings it into the page cache. Gives its size.
    fn check_input(&self) -> Outcome<u64> {
        let source = self.source();
        if self.workload.input.exists() && source.size().is_none() || self.workload.input == Path::new("-") {
            return Err(Failure::unable(format!(
                "{}: bench needs a regular file, which it can read many times",
                source.name()
            )));
        }
        let input = source.open(Io::Mmap)?;
        let solved =
            self.problem.solver()?.solve(&mut Engine::new().with_threads(self.threads), input, &mut std::io::sink());
        solved.map_err(|error| error.into_failure(&source.name(), ""))?;
        Ok(source.size().unwrap_or(0))
    }

    fn source(&self) -> InputFile {
        InputFile::new(&self.workload.input)
    }
}

//! The measurements, and what follows from them.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::machine::Machine;
use super::stages::Stage;
use crate::Stats;
use crate::host::process::CpuTime;
use crate::host::text::{printable, size};

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub wall: Duration,
    pub cpu: CpuTime,
    /// The engine's, if it ran.
    pub stats: Option<Stats>,
}

/// The time that more threads cannot shorten, in seconds.
#[derive(Debug, Clone, Copy, Serialize)]
struct SerialParts {
    join: f64,
    read: f64,
    write: f64,
    giants: f64,
}

#[derive(Debug)]
pub enum Disqualified {
    /// Its answers. It is timed all the same.
    Wrong(String),
    /// It crashed or was killed.
    Failed(String),
}

#[derive(Debug)]
pub struct Row {
    pub name: String,
    /// `None` for another program.
    pub stage: Option<(Stage, usize)>,
    pub samples: Vec<Sample>,
    pub disqualified: Option<Disqualified>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Cache {
    Warm,
    Cold,
    NotDropped(String),
}

#[derive(Debug)]
pub struct BenchReport {
    pub(super) problem: String,
    pub(super) input: String,
    pub(super) bytes: u64,
    pub(super) runs: usize,
    pub(super) cache: Cache,
    pub(super) machine: Machine,
    pub(super) rows: Vec<Row>,
}

/// A row's runs, summed up. Times are medians unless their name says otherwise.
#[derive(Debug, Serialize)]
pub struct Figures {
    pub gb_per_second: f64,
    pub median_seconds: f64,
    pub min_seconds: f64,
    pub max_seconds: f64,
    pub user_seconds: f64,
    pub system_seconds: f64,
    /// Its speed over that of the fastest reading row.
    pub share_of_read_limit: f64,
}

fn median(times: impl Iterator<Item = Duration>) -> Option<f64> {
    let mut times: Vec<Duration> = times.collect();
    times.sort_unstable();
    Some((*times.get(times.len() / 2)? + times[(times.len() - 1) / 2]).as_secs_f64() / 2.0)
}

impl Row {
    fn serial_parts(&self) -> Option<SerialParts> {
        let seconds =
            |part: fn(Stats) -> Duration| median(self.samples.iter().filter_map(|sample| sample.stats).map(part));
        Some(SerialParts {
            join: seconds(|stats| stats.serial)?,
            read: seconds(|stats| stats.serial_read)?,
            write: seconds(|stats| stats.serial_write)?,
            giants: seconds(|stats| stats.serial_giants)?,
        })
    }

    pub fn of_stage(stage: Stage, threads: usize) -> Self {
        Self { name: stage.name(), stage: Some((stage, threads)), samples: Vec::new(), disqualified: None }
    }

    pub fn of_program(name: String, disqualified: Option<Disqualified>) -> Self {
        Self { name, stage: None, samples: Vec::new(), disqualified }
    }

    pub fn is_timed(&self) -> bool {
        !matches!(self.disqualified, Some(Disqualified::Failed(_)))
    }

    pub fn threads(&self) -> Option<usize> {
        self.stage.map(|(_, threads)| threads)
    }

    /// `ok`, `wrong` or `failed`, and the reason for the last two.
    pub fn status(&self) -> (&'static str, Option<&str>) {
        match &self.disqualified {
            None => ("ok", None),
            Some(Disqualified::Wrong(reason)) => ("wrong", Some(reason)),
            Some(Disqualified::Failed(reason)) => ("failed", Some(reason)),
        }
    }

    fn seconds(&self) -> Option<f64> {
        median(self.samples.iter().map(|sample| sample.wall))
    }
}

impl BenchReport {
    pub fn all_right(&self) -> bool {
        self.rows.iter().all(|row| row.disqualified.is_none())
    }

    /// The rows of a stage, from the fewest threads to the most.
    fn rows_of(&self, wanted: Stage) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.stage.is_some_and(|(stage, _)| stage == wanted))
    }

    fn best_seconds(&self, stages: &[Stage]) -> f64 {
        stages.iter().flat_map(|&stage| self.rows_of(stage)).filter_map(Row::seconds).fold(f64::INFINITY, f64::min)
    }

    fn read_seconds(&self) -> f64 {
        self.best_seconds(&[Stage::ReadMapped, Stage::Read, Stage::ReadPipe])
    }

    pub(super) fn figures(&self, row: &Row) -> Option<Figures> {
        let (median_seconds, walls) = (row.seconds()?, row.samples.iter().map(|sample| sample.wall));
        Some(Figures {
            gb_per_second: self.bytes as f64 / median_seconds / 1e9,
            median_seconds,
            min_seconds: walls.clone().min()?.as_secs_f64(),
            max_seconds: walls.max()?.as_secs_f64(),
            user_seconds: median(row.samples.iter().map(|sample| sample.cpu.user))?,
            system_seconds: median(row.samples.iter().map(|sample| sample.cpu.system))?,
            share_of_read_limit: self.read_seconds() / median_seconds,
        })
    }

    /// The seconds that each step adds to those before it, the largest first.
    fn time_by_step(&self) -> [(&'static str, f64); 3] {
        let (read, solve, write) = (
            self.best_seconds(&[Stage::ReadMapped]),
            self.best_seconds(&[Stage::Solve]),
            self.best_seconds(&[Stage::SolveToFile]),
        );
        let reading = if self.cache == Cache::Cold { "disk" } else { "reading" };
        let mut steps =
            [(reading, read), ("parsing", (solve - read).max(0.0)), ("writing", (write - solve.max(read)).max(0.0))];
        steps.sort_by(|a, b| b.1.total_cmp(&a.1));
        steps
    }

    /// Each serial part's share of a one-thread run.
    fn serial_shares(&self, solve: Stage) -> Option<[(&'static str, f64); 4]> {
        let row = self.rows_of(solve).next()?;
        let (SerialParts { join, read, write, giants }, whole) = (row.serial_parts()?, row.seconds()?);
        Some(
            [("join", join), ("read", read), ("write", write), ("giants", giants)]
                .map(|(part, time)| (part, time / whole)),
        )
    }

    fn serial_share(&self) -> Option<f64> {
        Some(self.serial_shares(Stage::Solve)?.iter().map(|(_, share)| share).sum())
    }

    /// The lines above a table.
    pub(super) fn heading(&self) -> [String; 2] {
        let Machine { cpu, cores, kernel, system, file_system } = &self.machine;
        let cache = if self.cache == Cache::Cold { "cold" } else { "warm" };
        [
            format!(
                "{} on {}: {}, {cache} cache, median of {}",
                self.problem,
                printable(&self.input),
                size(self.bytes),
                self.runs
            ),
            printable(format!("{cpu}, {cores} cores, {kernel} kernel; {system}; {file_system}")),
        ]
    }

    /// The lines below a table.
    pub(super) fn findings(&self) -> Vec<String> {
        let steps = self.time_by_step();
        let total: f64 = steps.iter().map(|(_, seconds)| seconds).sum();
        let shares = steps.map(|(step, seconds)| format!("{step} {:.0}%", 100.0 * seconds / total));
        let limit = match steps[0].0 {
            "disk" => "The disk",
            "reading" => "Reading from the page cache",
            "parsing" => "Parsing, with the counting,",
            _ => "Writing the answers",
        };
        let mut lines = vec![format!("{limit} limits the run: {}.", shares.join(", "))];
        lines.extend(self.serial_share().map(|share| format!("Serial share of solving: {:.1}%.", 100.0 * share)));
        lines.extend(self.serial_shares(Stage::SolveToFile).map(|parts| {
            let parts = parts.map(|(part, share)| format!("{part} {:.1}%", 100.0 * share));
            format!("Serial parts of solving to a file: {}.", parts.join(", "))
        }));
        if let Cache::NotDropped(reason) = &self.cache {
            lines.push(format!(
                "These figures are not cold. The file could not be dropped from the page cache: {reason}."
            ));
        }
        for row in &self.rows {
            if let (status, Some(reason)) = row.status() {
                lines.push(format!("{}: {}: {reason}", status.to_uppercase(), printable(&row.name)));
            }
        }
        lines
    }

    pub fn json(&self) -> Value {
        let row = |row: &Row| {
            let mut fields = self.figures(row).map_or(json!({}), |figures| json!(figures));
            fields["name"] = json!(row.name);
            fields["kind"] = json!(if row.stage.is_some() { "stage" } else { "program" });
            fields["serial_seconds"] = json!(row.serial_parts());
            fields["threads"] = json!(row.threads());
            (fields["status"], fields["reason"]) = (json!(row.status().0), json!(row.status().1));
            fields
        };
        json!({
            "problem": self.problem,
            "input": self.input,
            "bytes": self.bytes,
            "runs": self.runs,
            "cold": self.cache == Cache::Cold,
            "not_cold_because": if let Cache::NotDropped(reason) = &self.cache { json!(reason) } else { Value::Null },
            "machine": self.machine,
            "limited_by": self.time_by_step()[0].0,
            "serial_share": self.serial_share(),
            "rows": self.rows.iter().map(row).collect::<Vec<Value>>(),
        })
    }
}

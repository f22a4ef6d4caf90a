//! What was asked for, and the package as far as it has been written.

use crate::judge::package::{GameContents, Subtask};
use crate::judge::{GivenLimits, Problem, RunLimits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A folder in the legacy Kattis format, for problemtools
    Kattis,
    /// A folder in the 2025-09 format, for BAPCtools
    Bapc,
    /// A zip to upload to DOMjudge
    Domjudge,
    /// A folder with init.yml, for a DMOJ judge
    Dmoj,
    /// A folder for online-judge-tools
    Oj,
    /// A zip with 1.in and 1.out at its root, for QingdaoU and its kin
    #[value(alias = "qingdaou", alias = "qduoj")]
    Flat,
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub problem: &'a Problem,
    pub format: Format,
    pub seed: u64,
    /// Bytes of extra tests, past the contest's limits.
    pub load: Option<u64>,
    /// The most bytes in one of those.
    pub test_size: Option<u64>,
    pub given: GivenLimits,
}

/// A package that is being written. Its limits grow with its tests, so those come first.
pub struct Draft<'a> {
    pub request: Request<'a>,
    pub contents: GameContents<'a>,
    /// Empty unless the format awards points by subtask. DOMjudge and BAPCtools only pass or fail.
    pub subtasks: Vec<Subtask>,
    pub limits: RunLimits,
    pub tests: Vec<Written>,
}

impl Draft<'_> {
    pub fn is_scored(&self) -> bool {
        !self.subtasks.is_empty()
    }

    /// The time limit, with no fraction if it is whole.
    pub fn seconds(&self) -> serde_json::Value {
        let time = self.limits.time;
        if time.subsec_nanos() == 0 { time.as_secs().into() } else { time.as_secs_f64().into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Sample,
    Secret,
    /// Counted from 0.
    Subtask(usize),
}

#[derive(Debug)]
pub struct Written {
    pub group: Group,
    pub input: String,
    pub answers: String,
}

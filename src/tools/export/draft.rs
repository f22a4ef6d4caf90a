//! What was asked for, and the package as far as it has been written.

use std::time::Duration;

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
    /// Whether what the format cannot express is left out with a warning, where it would be an error.
    pub allows_loss: bool,
}

impl Format {
    pub fn is_legacy(self) -> bool {
        matches!(self, Self::Kattis | Self::Domjudge)
    }

    /// Whether it is a version of the Kattis format.
    pub fn is_kattis(self) -> bool {
        self.is_legacy() || self == Self::Bapc
    }

    /// DOMjudge, BAPCtools and the others only pass or fail.
    pub fn has_scores(self) -> bool {
        matches!(self, Self::Kattis | Self::Dmoj)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(clap::ValueEnum::to_possible_value(self).expect("none is hidden").get_name())
    }
}

/// A time limit, with no fraction if it is whole.
pub fn seconds(time: Duration) -> serde_json::Value {
    if time.subsec_nanos() == 0 { time.as_secs().into() } else { time.as_secs_f64().into() }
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

    pub fn seconds(&self) -> serde_json::Value {
        seconds(self.limits.time)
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

/// A package that has been written.
#[derive(Debug)]
pub struct Exported {
    pub tests: usize,
    /// What was left out, and why the judge may be unable to load the package.
    pub warnings: Vec<String>,
}

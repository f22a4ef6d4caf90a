//! An earlier report, as it is read from its JSON. Only the fields that every release wrote are needed.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::host::{Outcome, printable, read_text};
use crate::judge::Problem;

const LONGEST_REPORT: usize = 16 << 20;

#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    pub(super) name: String,
    problem: String,
    pub input: String,
    pub bytes: u64,
    /// Reports of release dc1aee1 lack this field. There `bytes` is the size on disk, and the reading rows did not use
    /// the engine.
    pub stored_bytes: Option<u64>,
    pub runs: usize,
    pub cold: bool,
    #[serde(default)]
    pub checked: bool,
    pub machine: serde_json::Map<String, Value>,
    pub rows: Vec<BaselineRow>,
}

#[derive(Debug, Deserialize)]
pub struct BaselineRow {
    pub name: String,
    pub threads: Option<usize>,
    /// Reports of `bench io` from release 35ed671 lack this field. There a buffer did not start on a page, unless the
    /// row was direct or its name ends in `aligned`.
    pub pattern: Option<String>,
    pub dir: Option<String>,
    pub runs: Option<usize>,
    pub status: String,
    pub gb_per_second: Option<f64>,
    pub median_seconds: Option<f64>,
    pub min_seconds: Option<f64>,
    pub max_seconds: Option<f64>,
}

/// What the JSON gives as the problem of `bench io`.
pub const NO_PROBLEM: &str = "io";

impl Baseline {
    /// Reads a report on `problem`. With `None`, it must be a report of `bench io`.
    pub fn read(path: &Path, problem: Option<&Problem>) -> Outcome<Self> {
        let name = printable(path);
        let wanted = problem.map_or(NO_PROBLEM, |problem| &problem.name);
        let baseline: Self = serde_json::from_slice(&read_text(path, &name, LONGEST_REPORT)?).map_err(|error| {
            unable!("{name}: this is not a report of `bench --json`: {}", printable(error.to_string()))
        })?;
        if baseline.problem != wanted {
            let found = printable(&baseline.problem);
            return Err(unable!("{name}: this is a report of `bench {found}`, and not of `bench {wanted}`"));
        }
        Ok(Self { name, ..baseline })
    }
}

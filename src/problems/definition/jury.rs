//! What a problem package has beyond a format: tests of its own, programs that judge, and submissions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::build::Executable;
use crate::host::failure::Outcome;

/// A `test` is the path of an input. One that is not the package's own is treated as a secret one.
pub trait Jury: Sync {
    /// All of its tests, or those of a group.
    fn tests(&self, group: Option<&str>) -> Outcome<OwnTests>;

    /// Whether any input validator is a program.
    fn has_input_programs(&self) -> bool;

    /// The validators that are programs, each built once. With `group`, they get that one's arguments.
    fn input_programs(&self, test: &Path, group: Option<&str>) -> Outcome<Vec<Invocation>>;

    /// The files among its validators that are in no known language.
    fn unknown_validators(&self) -> Vec<String>;

    /// The arguments that a solution gets.
    fn arguments(&self, test: &Path) -> Outcome<Vec<String>>;

    /// The flags of the output validator.
    fn output_flags(&self, test: &Path) -> Outcome<Vec<String>>;

    /// The output validators, each built once. With none, the default one decides.
    fn output_programs(&self) -> Outcome<Vec<Invocation>>;

    fn timing(&self) -> Timing;

    fn submissions(&self) -> Outcome<Vec<Submission>>;

    /// `None` if it is in no known language. A failure with code 1 is a compile error.
    fn build(&self, submission: &Submission) -> Outcome<Option<Executable>>;

    /// As expectations name it, such as `secret/group1/03`.
    fn test_name(&self, test: &Path) -> String;
}

/// Where a package has its `.in` and `.ans` files.
#[derive(Debug, Clone)]
pub struct OwnTests {
    /// A folder or a zip.
    pub tree: PathBuf,
    /// A folder within that, and the folders within this one.
    pub data: PathBuf,
    pub groups: Vec<String>,
}

/// One of the jury's programs.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub name: String,
    pub command: Vec<OsString>,
    /// Where it runs.
    pub folder: PathBuf,
}

/// The time limit, or how it follows from the slowest right submission.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub stated: Option<Duration>,
    pub multiplier: f64,
    /// It is a whole number of these seconds.
    pub resolution: f64,
}

impl Timing {
    pub fn limit_after(self, slowest: Duration) -> Duration {
        let Self { multiplier, resolution, .. } = self;
        Duration::from_secs_f64((slowest.as_secs_f64() * multiplier / resolution).ceil().max(1.0) * resolution)
    }
}

/// One of a package's own submissions.
#[derive(Debug)]
pub struct Submission {
    /// Such as `accepted/a.cpp`.
    pub name: String,
    pub expectations: Vec<Expectation>,
    /// Whether judging ends at the first test that shows what is required.
    pub is_judged_lazily: bool,
    /// Whether the time limit must leave room for it.
    pub sets_time_limit: bool,
}

/// Verdicts are `AC`, `WA`, `TLE` and `RTE`.
#[derive(Debug, Clone)]
pub struct Expectation {
    /// It is about the tests that match one of these, or are in a group that does. With none, about all.
    pub tests: Vec<glob::Pattern>,
    /// Each test gets one of these.
    pub permitted: Vec<String>,
    /// Some test gets one of these.
    pub required: Vec<String>,
}

/// Whether one of `patterns` matches `path`, or a folder that it is in.
pub fn matches_within(patterns: &[glob::Pattern], path: &str) -> bool {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    Path::new(path).ancestors().any(|path| patterns.iter().any(|pattern| pattern.matches_path_with(path, options)))
}

impl Expectation {
    pub fn covers(&self, test_name: &str) -> bool {
        self.tests.is_empty() || matches_within(&self.tests, test_name)
    }
}

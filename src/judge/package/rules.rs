//! What a package states: where its tests are, its limits on time and output, and the verdicts that it expects.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::process::Run;
use crate::judge::verdict::Verdict;

/// Where a package has its `.in` and `.ans` files.
#[derive(Debug, Clone)]
pub struct OwnTests {
    /// A folder or a zip.
    pub tree: PathBuf,
    /// The `data` folder within `tree`, and the groups within that which are wanted.
    pub data: PathBuf,
    pub groups: Vec<String>,
    /// Whether `groups` are all the groups of the package.
    pub is_whole: bool,
}

impl OwnTests {
    /// The folders of `data` whose files test the validators, and are no tests for a solution.
    pub fn is_for_validators(folder: &str) -> bool {
        folder == "bad" || folder.starts_with("invalid_") || folder.starts_with("valid_")
    }
}

/// One of the jury's programs.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub name: String,
    pub run: Run,
}

/// What a command does with a package.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Validating,
    CheckingOutputs,
    RunningSolution,
    RunningSubmissions,
    Stressing,
}

/// The time limit, or how it follows from the slowest right submission.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub stated: Option<Duration>,
    pub multiplier: f64,
    /// An inferred limit is rounded up to a multiple of this many seconds.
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
    /// Whether an inferred time limit must be long enough for this submission.
    pub sets_time_limit: bool,
}

impl Submission {
    pub fn must_be_accepted(&self) -> bool {
        self.expectations.iter().any(|all| all.tests.is_empty() && all.permitted == [Verdict::Accepted])
    }
}

/// A rule on a submission's verdicts, which are among [`Verdict::OF_PACKAGES`].
#[derive(Debug, Clone)]
pub struct Expectation {
    /// The rule applies to the tests that match one of these patterns, or whose group does. With no patterns, it
    /// applies to all.
    pub tests: Vec<glob::Pattern>,
    /// Each test gets one of these.
    pub permitted: Vec<Verdict>,
    /// Some test gets one of these.
    pub required: Vec<Verdict>,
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

pub const ANY: &[Verdict] = &Verdict::OF_PACKAGES;

/// The verdicts that a folder of submissions, such as `wrong_answer`, permits and requires.
pub fn filed_under(folder: &str, is_legacy: bool) -> Option<Expectation> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let (permitted, required): (&[Verdict], &[Verdict]) = match folder {
        "accepted" => (&[Accepted], ANY),
        "wrong_answer" => (&[Accepted, WrongAnswer], &[WrongAnswer]),
        "time_limit_exceeded" if is_legacy => (&[Accepted, WrongAnswer, TimeLimit], &[TimeLimit]),
        "time_limit_exceeded" => (&[Accepted, TimeLimit], &[TimeLimit]),
        "run_time_error" => (if is_legacy { ANY } else { &[Accepted, RuntimeError] }, &[RuntimeError]),
        "brute_force" => (&[Accepted, TimeLimit, RuntimeError], &[TimeLimit, RuntimeError]),
        "rejected" | "partially_accepted" => (ANY, &[WrongAnswer, TimeLimit, RuntimeError]),
        _ => return None,
    };
    Some(Expectation { tests: Vec::new(), permitted: permitted.into(), required: required.into() })
}

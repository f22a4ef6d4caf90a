//! What a package states: where its tests are, and the verdicts that it expects.

use std::ops::RangeInclusive;
use std::path::Path;

use super::program::ProgramPath;
use crate::judge::verdict::Verdict;

/// Which of a package's tests are wanted.
#[derive(Debug, Clone)]
pub struct OwnTests {
    pub groups: Vec<String>,
    /// Whether `groups` are all the groups of the package.
    pub is_whole: bool,
}

impl OwnTests {
    /// The present name of a folder for the tests of validators. BAPCtools' older names are in the plural, and its `bad` has invalid inputs
    /// as well as invalid answers.
    pub fn kind_of(folder: &str, has_answer: bool) -> &str {
        match folder.trim_end_matches('s') {
            "bad" if has_answer => "invalid_answer",
            "bad" => "invalid_input",
            other => other,
        }
    }

    /// The folders of `data` whose files test the jury's programs, and are no tests for a solution.
    pub fn is_for_validators(folder: &str) -> bool {
        ["bad", "testing_tool_test"].contains(&folder) || folder.starts_with("invalid_") || folder.starts_with("valid_")
    }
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

/// One of a package's own submissions.
#[derive(Debug, Clone)]
pub struct Submission {
    /// Such as `accepted/a.cpp`.
    pub name: String,
    pub program: ProgramPath,
    pub expectations: Vec<Expectation>,
    /// Whether it is the one that gives the answers, unless the package names another.
    pub is_model: bool,
}

impl Submission {
    pub fn must_be_accepted(&self) -> bool {
        self.expectations.iter().any(|all| all.tests.is_empty() && all.permitted == [Verdict::Accepted])
    }

    pub fn permits(&self, test_name: &str, verdict: Verdict) -> bool {
        self.expectations.iter().all(|rule| !rule.covers(test_name) || rule.permitted.contains(&verdict.in_package()))
    }

    /// Whether the time limit must be long enough for its time on this test.
    pub fn sets_time_limit_on(&self, test_name: &str) -> bool {
        self.expectations.iter().any(|rule| rule.bounds_limit_below && rule.covers(test_name))
    }
}

/// A rule on what a submission gets.
#[derive(Debug, Clone, Default)]
pub struct Expectation {
    /// The rule applies to the tests that match one of these patterns, or whose group does. With no patterns, it
    /// applies to all.
    pub tests: Vec<glob::Pattern>,
    /// Each test gets one of these. Both lists are among [`Verdict::OF_PACKAGES`].
    pub permitted: Vec<Verdict>,
    /// Some test gets one of these.
    pub required: Vec<Verdict>,
    /// The submission as a whole gets one of these, which is most often the verdict of its first failure. With none,
    /// it may get any.
    pub overall: Vec<Verdict>,
    /// Whether it must fall short of the best score.
    pub is_partial: bool,
    /// The score of the submission, or of each group that `tests` names.
    pub score: Option<RangeInclusive<f64>>,
    /// The output validator says this on some test.
    pub message: Option<String>,
    /// Whether the time limit must be well above the slowest of these tests, and whether it must be well below.
    pub bounds_limit_below: bool,
    pub bounds_limit_above: bool,
}

/// In the format's patterns, a `*` never stands for a slash.
const WITHIN_A_FOLDER: glob::MatchOptions =
    glob::MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };

/// Whether one of `patterns` matches `path`, or a folder that it is in.
pub fn matches_within(patterns: &[glob::Pattern], path: &str) -> bool {
    Path::new(path)
        .ancestors()
        .any(|path| patterns.iter().any(|pattern| pattern.matches_path_with(path, WITHIN_A_FOLDER)))
}

pub const ANY: &[Verdict] = &Verdict::OF_PACKAGES;

impl Expectation {
    /// The rule bounds the time limit if it forbids TLE, or requires just that.
    pub fn new(permitted: &[Verdict], required: &[Verdict]) -> Self {
        Self {
            permitted: permitted.into(),
            required: required.into(),
            bounds_limit_below: !permitted.contains(&Verdict::TimeLimit),
            bounds_limit_above: required == [Verdict::TimeLimit],
            ..Self::default()
        }
    }

    /// A rule on the verdict of the submission as a whole.
    pub fn overall(verdicts: &[Verdict]) -> Self {
        Self { overall: verdicts.into(), bounds_limit_above: verdicts == [Verdict::TimeLimit], ..Self::new(ANY, ANY) }
    }

    pub fn covers(&self, test_name: &str) -> bool {
        self.tests.is_empty() || matches_within(&self.tests, test_name)
    }

    /// Whether one of its patterns names this very group, and not only a group above it.
    pub fn names_group(&self, group: &str) -> bool {
        self.tests.iter().any(|pattern| pattern.matches_with(group, WITHIN_A_FOLDER))
    }

    /// The verdicts that a judge may give the submission as a whole, the likeliest first.
    pub fn verdicts(&self) -> &[Verdict] {
        [&self.overall, &self.required]
            .into_iter()
            .find(|own| (1..self.permitted.len()).contains(&own.len()))
            .unwrap_or(&self.permitted)
    }
}

/// What a folder of submissions, such as `wrong_answer`, expects of them.
pub fn filed_under(folder: &str, is_legacy: bool, is_scored: bool) -> Option<Expectation> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let failing = |verdict| {
        if is_legacy { Expectation::overall(&[verdict]) } else { Expectation::new(&[Accepted, verdict], &[verdict]) }
    };
    Some(match folder {
        "accepted" => Expectation::new(&[Accepted], ANY),
        "wrong_answer" => failing(WrongAnswer),
        "time_limit_exceeded" => failing(TimeLimit),
        "run_time_error" => failing(RuntimeError),
        "brute_force" => Expectation::new(&[Accepted, TimeLimit, RuntimeError], &[TimeLimit, RuntimeError]),
        "partially_accepted" if is_scored => {
            Expectation { is_partial: true, ..Expectation::overall(if is_legacy { &[Accepted] } else { &[] }) }
        }
        "rejected" | "partially_accepted" => Expectation::new(ANY, &[WrongAnswer, TimeLimit, RuntimeError]),
        _ => return None,
    })
}

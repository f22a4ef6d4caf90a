//! Programs whose verdicts are known, to try a judge with.

use serde::{Deserialize, Serialize};

use crate::judge::build::Sources;
use crate::judge::limits::{RunLimits, StatedLimits};
use crate::judge::verdict::Verdict;

/// The file, at the top of a package, that holds a [`Manifest`].
pub const MANIFEST: &str = "expected.json";
/// The start of the line of a stored probe's source that says how much it uses.
const AMOUNT: &str = "constexpr double AMOUNT = ";
/// Some machines cannot touch more memory than this in a second.
const SURE_MIB_A_SECOND: f64 = 350.0;

#[derive(Debug, Clone)]
pub struct ExpectedSubmission {
    /// The path within a package, such as `submissions/accepted/fast.cpp`.
    pub path: String,
    pub sources: Sources,
    /// The expected verdict, and then those that some judges give in its place.
    pub allowed: Vec<Verdict>,
    pub probe: Option<Probe>,
    /// For a probe that was made from one of a package's submissions, the path of that submission.
    pub wraps: Option<String>,
}

impl ExpectedSubmission {
    pub fn new(path: String, sources: Sources, allowed: Vec<Verdict>) -> Self {
        Self { path, sources, allowed, probe: None, wraps: None }
    }

    pub fn of_file(path: String, source: Vec<u8>, allowed: Vec<Verdict>) -> Self {
        let file = path.rsplit('/').next().unwrap_or_default().to_owned();
        Self::new(path, Sources::new([(file, source)].into(), None), allowed)
    }

    /// What reports call it.
    pub fn name(&self) -> &str {
        Self::name_at(&self.path)
    }

    /// The name of the program that has this `path`.
    pub fn name_at(path: &str) -> &str {
        path.strip_prefix("submissions/").unwrap_or(path)
    }
}

/// All the programs of a problem.
#[derive(Debug)]
pub struct ExpectedSubmissions {
    pub programs: Vec<ExpectedSubmission>,
    /// The path of each that was left out, and a line that says why.
    pub omissions: Vec<(String, String)>,
    /// The names of the tests, in order. A game has two lists, since its package with subtasks has more tests.
    pub test_lists: Vec<Vec<String>>,
}

/// A probe is a right solution that also does one of these things, to test one limit of a judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Probe {
    FixedWork,
    TimeUnder,
    TimeOver,
    Sleep,
    MemoryUnder,
    MemoryOver,
    Recursion,
    OutputUnder,
    OutputOver,
    Stderr,
    ExitCode,
    CompileError,
    WrongAnswer,
}

impl Probe {
    /// How much the probe uses, in the unit that its action in `data/probes/frame.c` names.
    pub fn amount(self, limits: RunLimits) -> f64 {
        let seconds = limits.time.as_secs_f64();
        let memory = limits.memory_mib as f64;
        let output = limits.output_mib as f64;
        let amount = match self {
            Self::FixedWork => (20.0 * seconds).min(50.0),
            Self::TimeUnder => 0.75 * seconds,
            Self::TimeOver => 1.5 * seconds,
            // Judges cap the wall clock at two or three times the limit, and a little more.
            Self::Sleep => 5.0 * seconds + 3.0,
            // The runtime itself takes a few MiB.
            Self::MemoryUnder => (0.75 * memory).min(memory - 8.0).floor(),
            Self::MemoryOver => (1.25 * memory).ceil(),
            Self::Recursion => (memory / 4.0).min(64.0),
            Self::OutputUnder => 0.75 * output,
            Self::OutputOver => 1.25 * output,
            // DMOJ takes 1 MiB, and some judges count it as output.
            Self::Stderr => (output / 4.0).min(0.5),
            Self::ExitCode => 3.0,
            Self::CompileError | Self::WrongAnswer => 0.0,
        };
        (amount * 1e3).round() / 1e3
    }

    /// As in [`ExpectedSubmission::allowed`].
    pub fn allowed(self, limits: RunLimits) -> Vec<Verdict> {
        let verdicts: &[Verdict] = match self {
            Self::TimeOver => &[Verdict::TimeLimit],
            // Some sandboxes forbid sleeping.
            Self::Sleep => &[Verdict::TimeLimit, Verdict::RuntimeError],
            Self::MemoryOver => &[Verdict::MemoryLimit, Verdict::RuntimeError],
            Self::OutputOver => &[Verdict::OutputLimit, Verdict::WrongAnswer, Verdict::RuntimeError],
            Self::ExitCode => &[Verdict::RuntimeError],
            Self::CompileError => &[Verdict::CompileError],
            Self::WrongAnswer => &[Verdict::WrongAnswer],
            _ => &[Verdict::Accepted],
        };
        let may_be_slow = matches!(self, Self::MemoryUnder | Self::MemoryOver)
            && self.amount(limits) > SURE_MIB_A_SECOND * limits.time.as_secs_f64();
        verdicts.iter().copied().chain(may_be_slow.then_some(Verdict::TimeLimit)).collect()
    }

    /// The line of the probe's source that sets its amount for `limits`.
    pub fn amount_line(self, limits: RunLimits) -> String {
        format!("{AMOUNT}{};", self.amount(limits))
    }

    /// Rewrites a probe's `source`, which was written for other limits, for these `limits`.
    pub fn refit(self, source: &str, limits: RunLimits) -> String {
        let fitted = self.amount_line(limits);
        source.lines().map(|line| format!("{}\n", if line.starts_with(AMOUNT) { &fitted } else { line })).collect()
    }
}

/// What a package expects of a judge.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    #[serde(flatten)]
    pub limits: StatedLimits,
    pub programs: Vec<ManifestEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub path: String,
    pub expected: String,
    /// Every verdict that counts as expected.
    #[serde(default)]
    pub allowed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
}

impl Manifest {
    pub const VERSION: u32 = 1;

    pub fn new(limits: RunLimits, programs: &[ExpectedSubmission]) -> Self {
        let entry = |program: &ExpectedSubmission| ManifestEntry {
            path: program.path.clone(),
            expected: program.allowed[0].to_string(),
            allowed: program.allowed.iter().map(Verdict::to_string).collect(),
            probe: program.probe,
        };
        let programs = programs.iter().map(entry).collect();
        Self { version: Self::VERSION, limits: limits.into(), programs }
    }
}

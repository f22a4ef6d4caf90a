//! The report that every command ends in: findings, gaps and warnings, and the verdict and exit code that follow.

use serde::Serialize;

use super::verdict::Verdict;
use crate::host::AT_FAULT;

/// All that a report says beside its findings. Each is a line of text.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Remarks {
    /// The gaps: what the command should have checked, and did not.
    pub unchecked: Vec<String>,
    pub warnings: Vec<String>,
}

/// Which remarks fail a run.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Policy {
    /// Exit with 0 although something was not checked, such as a file that was passed over
    #[cfg_attr(feature = "cli", arg(long))]
    pub allow_incomplete: bool,
    /// Exit with 1 after any warning, such as of a bound that no test reaches
    #[cfg_attr(feature = "cli", arg(long))]
    pub strict: bool,
}

impl Remarks {
    /// Takes the verdict and exit code on what a run did check, and adjusts them for its gaps and warnings.
    pub fn conclude(&self, (verdict, code): (Verdict, u8), policy: Policy) -> (Verdict, u8) {
        if code != 0 {
            return (verdict, code);
        }
        let is_incomplete = !self.unchecked.is_empty();
        let fails = is_incomplete && !policy.allow_incomplete || policy.strict && !self.warnings.is_empty();
        (if is_incomplete { Verdict::Incomplete } else { verdict }, if fails { AT_FAULT } else { 0 })
    }

    /// A line for each warning and each gap, starting with its kind.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings.chain(self.unchecked.iter().map(|gap| format!("not checked: {gap}")))
    }
}

/// What all reports hold. `D` is what is particular to the command, and its fields stand beside these in the JSON.
#[derive(Debug, Serialize)]
pub struct Report<D> {
    /// A benchmark only measures, so its verdict is skipped.
    #[serde(skip_serializing_if = "is_skipped")]
    pub verdict: Verdict,
    #[serde(skip)]
    pub code: u8,
    #[serde(skip)]
    pub policy: Policy,
    pub problem: String,
    /// A line for each thing that was checked and is wrong.
    pub findings: Vec<String>,
    #[serde(flatten)]
    pub remarks: Remarks,
    #[serde(flatten)]
    pub details: D,
}

fn is_skipped(verdict: &Verdict) -> bool {
    *verdict == Verdict::Skipped
}

impl<D: Serialize> Report<D> {
    /// `checked` is the verdict and the exit code on what the command did check.
    pub fn new(
        problem: &str,
        checked: (Verdict, u8),
        findings: Vec<String>,
        remarks: Remarks,
        policy: Policy,
        details: D,
    ) -> Self {
        let (verdict, code) = remarks.conclude(checked, policy);
        Self { verdict, code, policy, problem: problem.to_owned(), findings, remarks, details }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("all keys are strings")
    }
}

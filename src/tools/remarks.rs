//! What a result means: what was not checked, what is only advice, and how each bears on the exit code.

use serde_json::{Value, json};

use crate::host::failure::AT_FAULT;
use crate::problems::definition::Verdict;

/// All that a report says beside its findings. Each is a line of text.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    /// The gaps: what the command should have checked, and did not.
    pub unchecked: Vec<String>,
    pub warnings: Vec<String>,
}

/// Which remarks fail a run.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Policy {
    /// Exit with 0 although something was not checked, such as a file that was passed over
    #[arg(long)]
    pub allow_incomplete: bool,
    /// Exit with 1 after any warning, such as of a bound that no test reaches
    #[arg(long)]
    pub strict: bool,
}

impl Remarks {
    /// The verdict and the exit code of a run, from those of what it did check.
    pub fn conclude(&self, (verdict, code): (Verdict, u8), policy: Policy) -> (Verdict, u8) {
        if code != 0 {
            return (verdict, code);
        }
        let is_incomplete = !self.unchecked.is_empty();
        let fails = is_incomplete && !policy.allow_incomplete || policy.strict && !self.warnings.is_empty();
        (if is_incomplete { Verdict::Incomplete } else { verdict }, if fails { AT_FAULT } else { 0 })
    }

    /// The three lists that every JSON report has.
    pub fn json(&self, findings: &[String]) -> Value {
        json!({ "findings": findings, "unchecked": self.unchecked, "warnings": self.warnings })
    }

    /// Each remark after its kind.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        warnings.chain(self.unchecked.iter().map(|gap| format!("not checked: {gap}")))
    }
}

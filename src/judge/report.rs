//! The report that every command ends in: findings, gaps and warnings, the verdict and exit code that follow, and tables.

use std::ops::Range;

use serde::Serialize;
use textwrap::core::display_width;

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

    pub fn append(&mut self, other: Self) {
        self.unchecked.extend(other.unchecked);
        self.warnings.extend(other.warnings);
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

/// A table whose rows are printed as they come, so its widths are fixed beforehand.
pub struct Table {
    widths: Vec<usize>,
    figures: Range<usize>,
    heading: Option<String>,
}

impl Table {
    /// A longer name pushes its own row to the right, and no other.
    const WIDEST_NAME: usize = 48;

    /// For results: a column for `names`, one for verdicts, and then figures.
    pub fn of_results(titles: &[&str], names: impl Iterator<Item = String>) -> Self {
        let names = names.map(|name| display_width(&name)).filter(|&width| width <= Self::WIDEST_NAME);
        let mut widths = vec![names.fold(titles[0].len(), usize::max), "verdict".len()];
        widths.resize(titles.len(), "100.000 s".len());
        let mut table = Self { widths, figures: 2..titles.len(), heading: None };
        table.heading = Some(table.row(titles) + "\n");
        table
    }

    /// The first row comes with the heading above it.
    pub fn row(&mut self, cells: &[impl AsRef<str>]) -> String {
        let padded = cells.iter().map(AsRef::as_ref).zip(&self.widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width.saturating_sub(display_width(cell)));
            if self.figures.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
        });
        let line = Vec::from_iter(padded).join("  ");
        self.heading.take().unwrap_or_default() + line.trim_end()
    }
}

/// A whole table, with each column as wide as its widest cell. The columns in `figures` hold figures.
pub fn aligned(rows: &[impl AsRef<[String]>], figures: Range<usize>) -> Vec<String> {
    let rows = || rows.iter().map(AsRef::as_ref);
    let width = |column: usize| rows().map(|cells| display_width(&cells[column])).max().unwrap_or(0);
    let widths = (0..rows().next().map_or(0, <[String]>::len)).map(width).collect();
    let mut table = Table { widths, figures, heading: None };
    rows().map(|cells| table.row(cells)).collect()
}

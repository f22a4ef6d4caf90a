//! The report on a folder of packages.

use serde::Serialize;

use super::report::SetReport;
use crate::engine::counted;
use crate::judge::report::{Policy, Remarks, Report, aligned};
use crate::judge::verdict::Verdict;

#[derive(Debug, Serialize)]
pub struct ContestDetails {
    pub problems: Vec<SetReport>,
}

pub type ContestReport = Report<ContestDetails>;

impl ContestReport {
    /// The verdict is that of the first of the worst packages. A fault is worse than a gap.
    pub fn of_contest(name: &str, problems: Vec<SetReport>, policy: Policy) -> Self {
        let lines = |pick: fn(&SetReport) -> &Vec<String>| {
            let named = |report: &SetReport, line: &String| match line.starts_with(&report.problem) {
                true => line.clone(),
                false => format!("{}: {line}", report.problem),
            };
            Vec::from_iter(problems.iter().flat_map(|report| pick(report).iter().map(move |line| named(report, line))))
        };
        let remarks =
            Remarks { unchecked: lines(|own| &own.remarks.unchecked), warnings: lines(|own| &own.remarks.warnings) };
        let findings = lines(|own| &own.findings);
        let worst = problems
            .iter()
            .rev()
            .max_by_key(|own| (!own.findings.is_empty(), own.code, own.verdict == Verdict::Incomplete));
        let checked = worst.map_or((Verdict::Incomplete, 0), |own| (own.verdict, own.code));
        Self::new(name, checked, findings, remarks, policy, ContestDetails { problems })
    }

    /// A table with a row for each package, and a line for the whole.
    pub fn summary(&self) -> Vec<String> {
        let problems = &self.details.problems;
        let row = |own: &SetReport| {
            let counts = [own.findings.len(), own.remarks.unchecked.len(), own.remarks.warnings.len()]
                .map(|count| count.to_string());
            [own.problem.clone(), own.verdict.to_string()].into_iter().chain(counts).collect()
        };
        let heading = ["package", "verdict", "findings", "gaps", "warnings"].map(String::from).to_vec();
        let mut lines = aligned(&Vec::from_iter([heading].into_iter().chain(problems.iter().map(row))), 2..5);
        let passed = problems.iter().filter(|own| own.code == 0).count();
        lines.push(format!("{}: {passed} of {} passed", self.verdict, counted(problems.len(), "package")));
        lines
    }
}

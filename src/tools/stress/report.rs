//! What a stress test came to: saved as files, and shown as text or JSON.

use std::fs;
use std::path::{Path, PathBuf};

use super::diagnose::Diagnosis;
use super::judge::Trial;
use super::{Search, Stress};
use crate::engine::error::counted;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::Sink;
use crate::host::process::End;
use crate::host::text::{printable, shell_words, shortened, size};
use crate::problems::definition::StressSuite;
use crate::tools::runner::Verdict;
use serde_json::{Value, json};

const SHORT_BYTES: usize = 600;
const SHORT_LINES: usize = 20;

pub struct StressReport<'a> {
    pub(super) stress: &'a Stress<'a>,
    pub(super) suite: &'a dyn StressSuite,
    pub(super) search: Search,
    pub(super) finding: Option<Finding>,
}

#[derive(Debug)]
pub(super) struct Finding {
    /// The name of the test that first failed, and its number of cases.
    pub origin: String,
    pub found_cases: usize,
    /// The smallest failure.
    pub trial: Trial,
    pub minimal: bool,
    pub deterministic: bool,
    pub diagnosis: Option<Diagnosis>,
    pub saved: Saved,
}

#[derive(Debug)]
pub(super) struct Saved {
    input: PathBuf,
    expected: PathBuf,
    actual: PathBuf,
}

/// Writes the failure to `wanted`, or else to a new temporary folder, which is kept.
pub(super) fn save(wanted: Option<&Path>, input: &[u8], trial: &Trial) -> Outcome<Saved> {
    let folder = match wanted {
        Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned()),
        None => tempfile::Builder::new().prefix("stonemill-failure-").tempdir().map(tempfile::TempDir::keep),
    };
    let parent = wanted.map_or_else(std::env::temp_dir, Path::to_owned);
    let folder = folder.map_err(|error| Failure::writing(printable(parent), error))?;
    let saved = Saved {
        input: folder.join("failure.in"),
        expected: folder.join("failure.ans"),
        actual: folder.join("failure.out"),
    };
    Sink::commit_all([
        Sink::holding(Some(&saved.input), input)?,
        Sink::holding(Some(&saved.expected), &trial.expected)?,
        Sink::holding(Some(&saved.actual), &trial.output)?,
    ])?;
    Ok(saved)
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("\n    {}", shortened(&printable(line), 200))).collect()
}

/// A file's name, and its text if that is short.
fn section(title: &str, path: &Path, text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(text);
    let body = match text.len() {
        0 => " is empty".to_owned(),
        len if len <= SHORT_BYTES && shown.lines().count() <= SHORT_LINES => format!(":{}", indented(shown.lines())),
        len => format!(" is too long to show: {}", size(len as u64)),
    };
    format!("{title} ({}){body}", printable(path))
}

impl StressReport<'_> {
    pub fn passed(&self) -> bool {
        self.finding.is_none()
    }

    fn repeat_command(&self, finding: &Finding) -> String {
        let (program, input) = (&self.stress.runner.program, shell_words(&[&finding.saved.input]));
        match &program.source {
            Some(source) => format!("stonemill run {} {input} -- {}", self.stress.problem.name(), shell_words(source)),
            None => format!("{} < {input}", shell_words(&program.command)),
        }
    }

    fn warnings(&self) -> Vec<String> {
        let warning =
            |mark: &str| format!("the output holds {mark}: that is overlooked here, but Kattis would reject it");
        Vec::from_iter(self.search.invisible_mark.map(warning))
    }

    pub fn text(&self) -> String {
        self.warnings().iter().fold(self.findings(), |text, warning| format!("{text}\nWarning: {warning}."))
    }

    fn findings(&self) -> String {
        let Search { tests, cases, slowest, peak_memory, reached_random, .. } = self.search;
        let totals = format!(
            "{}, {}, seed {}; slowest {:.3} s, peak memory {}",
            counted(tests, "test"),
            counted(cases, "case"),
            self.stress.seed,
            slowest.as_secs_f64(),
            size(peak_memory)
        );
        let Some(finding) = &self.finding else {
            let unfinished = if reached_random {
                ""
            } else {
                "\nThe budget ended before all planned tests had run: raise --budget."
            };
            return format!("AC: {totals}{unfinished}");
        };
        let trial = &finding.trial;
        let piles: usize = trial.test.iter().map(Vec::len).sum();
        let mut lines = vec![
            format!("{}: {}", trial.verdict, trial.detail),
            format!(
                "Found in {} ({}), and shrunk to {} with {}{}.",
                finding.origin,
                counted(finding.found_cases as u64, "case"),
                counted(trial.test.len() as u64, "case"),
                counted(piles as u64, self.suite.noun()),
                if finding.minimal { "" } else { " when --shrink-budget ran out" }
            ),
        ];
        if !finding.deterministic {
            lines.push("The program is not deterministic: run again on this input, it did something else.".to_owned());
        }
        lines.extend(finding.diagnosis.map(|diagnosis| format!("Likely mistake: {}.", diagnosis.advice)));
        lines.push(String::new());
        lines.push(section("Input", &finding.saved.input, &self.suite.text(&trial.test)));
        lines.push(section("Expected", &finding.saved.expected, &trial.expected));
        lines.push(section("Actual", &finding.saved.actual, &trial.output));
        let stderr: Vec<&str> = trial.finished.stderr.lines().collect();
        if !stderr.is_empty() {
            lines.push(format!(
                "End of its stderr:{}",
                indented(stderr[stderr.len().saturating_sub(10)..].iter().copied())
            ));
        }
        if let Some(case) = trial.wrong_case.or((trial.test.len() == 1 && piles <= 12).then_some(0))
            && let Ok(explanation) = self.stress.problem.solver().and_then(|solver| solver.explain(&trial.test[case]))
        {
            lines.push(format!("Case {}:{}", case + 1, indented(explanation.lines())));
        }
        lines.push(format!("\nRepeat it: {}\n{totals}", self.repeat_command(finding)));
        lines.join("\n")
    }

    pub fn json(&self) -> Value {
        let mut report = json!({
            "verdict": self.finding.as_ref().map_or(Verdict::Accepted, |finding| finding.trial.verdict).to_string(),
            "problem": self.stress.problem.name(),
            "seed": self.stress.seed,
            "tests": self.search.tests,
            "cases": self.search.cases,
            "planned_tests_done": self.search.reached_random,
            "slowest_seconds": self.search.slowest.as_secs_f64(),
            "peak_memory_bytes": self.search.peak_memory,
            "warnings": self.warnings(),
        });
        if let Some(finding) = &self.finding {
            let finished = &finding.trial.finished;
            let failure = [
                ("detail", json!(finding.trial.detail)),
                ("found_in", json!(finding.origin)),
                ("input_path", json!(finding.saved.input.to_string_lossy())),
                ("expected_path", json!(finding.saved.expected.to_string_lossy())),
                ("actual_path", json!(finding.saved.actual.to_string_lossy())),
                ("diagnosis", json!(finding.diagnosis.map(|diagnosis| diagnosis.advice))),
                ("diagnosis_id", json!(finding.diagnosis.map(|diagnosis| diagnosis.id))),
                ("minimal", json!(finding.minimal)),
                ("deterministic", json!(finding.deterministic)),
                ("exit_code", if let End::Exit(code) = finished.end { json!(code) } else { Value::Null }),
                ("signal", if let End::Signal(name) = &finished.end { json!(name) } else { Value::Null }),
                ("stderr", json!(finished.stderr)),
                ("repeat", json!(self.repeat_command(finding))),
            ];
            for (key, value) in failure {
                report[key] = value;
            }
        }
        report
    }
}

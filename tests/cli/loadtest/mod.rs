//! `loadtest`, on stand-ins for judges. `tests/live.py` has real ones.

mod causes;
mod clics;
mod clics_server;
mod command;
mod dmoj;
mod load;
mod packages;
mod replay;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// With the package `sum`. The text of each submission is the verdict that a stand-in gives it, so the probes that
/// wrap one are of no use to such a stand-in. `--only '?.*'` leaves them out.
fn with_package() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sum/problem.yaml", "limits: {memory: 64}\n");
    sandbox.write("sum/.timelimit", "2.5\n");
    sandbox.write("sum/submissions/accepted/a.cpp", "AC\n");
    sandbox.write("sum/submissions/run_time_error/b.py", "RTE\n");
    sandbox.write("sum/submissions/wrong_answer/c.cpp", "WA\n");
    sandbox
}

/// One field of each submission, joined by spaces.
fn column(report: &Value, field: &str) -> String {
    let cell = |row: &Value| row[field].as_str().map_or(row[field].to_string(), str::to_owned);
    Vec::from_iter(report["submissions"].as_array().unwrap().iter().map(cell)).join(" ")
}

/// The findings of a run, of which there must be one for each of `phrases`, in that order.
#[track_caller]
fn assert_findings(ran: crate::sandbox::Ran, phrases: &[&str]) -> Value {
    let report = ran.expect((!phrases.is_empty()).into(), &[]).json();
    let findings = report["findings"].as_array().unwrap();
    let is_as_listed = findings.iter().zip(phrases).all(|(finding, phrase)| finding.as_str().unwrap().contains(phrase));
    assert!(findings.len() == phrases.len() && is_as_listed, "{findings:#?}");
    report
}

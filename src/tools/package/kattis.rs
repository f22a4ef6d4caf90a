//! The Kattis problem format: legacy, its zip for DOMjudge, and 2025-09 for BAPCtools.

use serde_json::json;
use uuid::Uuid;

use super::{Archive, Format, Package, Request, domjudge, statement, yaml};
use crate::host::failure::Outcome;
use crate::problems::definition::Subtask;

pub fn subtask_folder(index: usize) -> String {
    format!("data/secret/subtask{}", index + 1)
}

pub fn describe(package: &Package<'_>, archive: &mut Archive) -> Outcome {
    let Request { problem: definition, format, seed, load, .. } = package.request;
    let uuid = Uuid::new_v5(
        &Uuid::NAMESPACE_OID,
        format!("stonemill {} {seed} {}", definition.name(), load.unwrap_or(0)).as_bytes(),
    );
    let mut problem = json!({
        "uuid": uuid.to_string(),
        "source": package.credit.source,
        "limits": { "memory": package.limits.memory_mib, "output": package.limits.output_mib },
    });
    if format == Format::Bapc {
        problem["problem_format_version"] = json!("2025-09");
        problem["type"] = json!("pass-fail");
        problem["name"] = json!({ "en": package.credit.title });
        problem["limits"]["time_limit"] = json!(package.limits.time.as_secs_f64());
        if !package.credit.authors.is_empty() {
            problem["credits"] = json!({ "authors": package.credit.authors });
        }
        archive.add("statement/problem.en.tex", statement::tex(package))?;
        for group in ["sample", "secret"] {
            let settings = json!({ "output_validator_args": ["case_sensitive"] });
            archive.add(&format!("data/{group}/test_group.yaml"), yaml(&settings)?)?;
        }
    } else {
        problem["name"] = json!(package.credit.title);
        problem["validator_flags"] = json!("case_sensitive");
        if !package.credit.authors.is_empty() {
            problem["author"] = json!(package.credit.authors.join(", "));
        }
        archive.add("problem_statement/problem.en.tex", statement::tex(package))?;
        // The legacy format derives the time limit from the submissions. Tools that don't, read this.
        archive.add(".timelimit", format!("{}\n", package.seconds()))?;
    }
    if package.is_scored() {
        problem["type"] = json!("scoring");
        problem["grading"] = json!({ "show_test_data_groups": true });
        describe_subtasks(&package.subtasks, archive)?;
    }
    if format == Format::Domjudge {
        domjudge::describe(package, archive)?;
    }
    archive.add("problem.yaml", yaml(&problem)?)
}

fn describe_subtasks(subtasks: &[Subtask], archive: &mut Archive) -> Outcome {
    let mut groups = vec![
        ("data".to_owned(), json!({ "on_reject": "continue", "range": "0 100", "grader_flags": "ignore_sample" })),
        (
            "data/sample".to_owned(),
            json!({ "on_reject": "continue", "range": "0 0", "accept_score": 0, "grader_flags": "first_error" }),
        ),
        (
            "data/secret".to_owned(),
            json!({ "on_reject": "continue", "range": "0 100", "grader_flags": "first_error accept_if_any_accepted" }),
        ),
    ];
    groups.extend(subtasks.iter().enumerate().map(|(index, subtask)| {
        let settings = json!({
            "on_reject": "break",
            "range": format!("0 {}", subtask.points),
            "accept_score": subtask.points,
            "grader_flags": "min",
            "input_validator_flags": subtask.validator_flags.join(" "),
        });
        (subtask_folder(index), settings)
    }));
    groups.iter().try_for_each(|(folder, settings)| archive.add(&format!("{folder}/testdata.yaml"), yaml(settings)?))
}

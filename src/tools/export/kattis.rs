//! The Kattis problem format: legacy, its zip for DOMjudge, and 2025-09 for BAPCtools.

use serde_json::json;
use uuid::Uuid;

use super::archive::Archive;
use super::draft::{Draft, Format, Request};
use super::{domjudge, statement};
use crate::games::game::Game;
use crate::host::Outcome;
use crate::judge::package::{
    GroupSettings, METADATA, ProblemSettings, SAMPLE, SECRET, Subtask, TIME_LIMIT_FILE, Version, to_yaml,
};

pub fn subtask_folder(index: usize) -> String {
    format!("data/secret/subtask{}", index + 1)
}

pub fn describe(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    let Request { problem: definition, format, seed, load, .. } = package.request;
    let identity = format!("stonemill {} {seed} {}", definition.name, load.unwrap_or(0));
    let uuid = Uuid::new_v5(&Uuid::NAMESPACE_OID, identity.as_bytes());
    let Game { title, source, authors, .. } = *package.contents.game;
    let mut problem = ProblemSettings {
        uuid: json!(uuid.to_string()),
        source: json!(source),
        limits: json!({ "memory": package.limits.memory_mib, "output": package.limits.output_mib }),
        ..Default::default()
    };
    let authors = Some(authors).filter(|authors| !authors.is_empty());
    if format == Format::Bapc {
        problem.problem_format_version = json!(Version::CURRENT_NAME);
        problem.kind = json!("pass-fail");
        problem.name = json!({ "en": title });
        problem.limits["time_limit"] = json!(package.limits.time.as_secs_f64());
        problem.credits = json!(authors.map(|authors| json!({ "authors": authors })));
        archive.add("statement/problem.en.tex", statement::tex(package))?;
        let settings = GroupSettings { output_validator_args: Some(json!(["case_sensitive"])), ..Default::default() };
        for group in [SAMPLE, SECRET] {
            archive.add(&format!("data/{group}/{}", Version::September2025.group_file()), to_yaml(&settings)?)?;
        }
    } else {
        problem.name = json!(title);
        problem.validator_flags = json!("case_sensitive");
        problem.author = json!(authors.map(|authors| authors.join(", ")));
        archive.add("problem_statement/problem.en.tex", statement::tex(package))?;
        archive.add(TIME_LIMIT_FILE, format!("{}\n", package.seconds()))?;
    }
    if package.is_scored() {
        problem.kind = json!("scoring");
        problem.grading = json!({ "show_test_data_groups": true });
        describe_subtasks(&package.subtasks, archive)?;
    }
    if format == Format::Domjudge {
        domjudge::describe(package, archive)?;
    }
    archive.add(METADATA, to_yaml(&problem)?)
}

fn describe_subtasks(subtasks: &[Subtask], archive: &mut Archive) -> Outcome {
    let scored = |on_reject: &str, points: u32, grader_flags: &str| GroupSettings {
        on_reject: json!(on_reject),
        range: json!(format!("0 {points}")),
        grader_flags: json!(grader_flags),
        ..Default::default()
    };
    let mut add = |folder: &str, settings| {
        archive.add(&format!("{folder}/{}", Version::Legacy.group_file()), to_yaml(&settings)?)
    };
    add("data", scored("continue", 100, "ignore_sample"))?;
    add("data/sample", GroupSettings { accept_score: json!(0), ..scored("continue", 0, "first_error") })?;
    add("data/secret", scored("continue", 100, "first_error accept_if_any_accepted"))?;
    subtasks.iter().enumerate().try_for_each(|(index, Subtask { points, validator_flags, .. })| {
        let settings = GroupSettings {
            accept_score: json!(points),
            input_validator_flags: Some(json!(validator_flags.join(" "))),
            ..scored("break", *points, "min")
        };
        add(&subtask_folder(index), settings)
    })
}

//! The Kattis problem format: legacy, its zip for DOMjudge, and 2025-09 for BAPCtools.

use std::time::Duration;

use serde_json::json;
use uuid::Uuid;

use super::archive::{Archive, Sizes};
use super::draft::{Draft, Format, Request, seconds};
use super::statement;
use crate::games::game::Game;
use crate::host::{Outcome, printable, size};
use crate::judge::package::{
    DOMJUDGE_SETTINGS, GroupSettings, METADATA, ProblemSettings, SAMPLE, SECRET, Subtask, TIME_LIMIT_FILE, Version,
    to_yaml,
};

pub fn subtask_folder(index: usize) -> String {
    format!("data/secret/subtask{}", index + 1)
}

/// The coarsest of the usual steps of which `limit` is a multiple, as the 2025-09 format wants it to be.
pub fn time_resolution(limit: Duration) -> f64 {
    let step = [1000, 500, 250, 100, 10].into_iter().find(|step| limit.as_millis().is_multiple_of(*step));
    step.unwrap_or(1) as f64 / 1e3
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
        problem.limits["time_resolution"] = json!(time_resolution(package.limits.time));
        problem.credits = json!(authors.map(|authors| json!({ "authors": authors })));
        archive.add("statement/problem.en.tex", statement::tex(package))?;
        let settings = GroupSettings { output_validator_args: json!(["case_sensitive"]), ..Default::default() };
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
        describe_for_domjudge(package, archive)?;
    }
    archive.add(METADATA, to_yaml(&problem)?)
}

/// The settings of `data`, `sample` and `secret`, for a problem whose score is the sum of its subtasks', up to `most`.
pub fn summing_groups(most: f64) -> [(&'static str, GroupSettings); 3] {
    [
        ("data", graded("continue", most, "ignore_sample")),
        (
            "data/sample",
            GroupSettings {
                accept_score: json!(0),
                ..graded("continue", if most.is_finite() { 0.0 } else { most }, "first_error")
            },
        ),
        ("data/secret", graded("continue", most, "first_error accept_if_any_accepted")),
    ]
}

/// The settings of a group in the legacy format, whose score is from 0 to `most`.
pub fn graded(on_reject: &str, most: f64, grader_flags: &str) -> GroupSettings {
    GroupSettings {
        on_reject: json!(on_reject),
        range: json!(format!("0 {most}")),
        grader_flags: json!(grader_flags),
        ..Default::default()
    }
}

fn describe_subtasks(subtasks: &[Subtask], archive: &mut Archive) -> Outcome {
    let mut add = |folder: &str, settings| {
        archive.add(&format!("{folder}/{}", Version::Legacy.group_file()), to_yaml(&settings)?)
    };
    summing_groups(100.0).into_iter().try_for_each(|(folder, settings)| add(folder, settings))?;
    subtasks.iter().enumerate().try_for_each(|(index, Subtask { points, validator_flags, .. })| {
        let settings = GroupSettings {
            accept_score: json!(points),
            input_validator_flags: json!(validator_flags.join(" ")),
            ..graded("break", (*points).into(), "min")
        };
        add(&subtask_folder(index), settings)
    })
}

/// PHP's settings in DOMjudge's own `domjudge-fpm.conf`.
const LARGEST_UPLOAD: u64 = 256 << 20;
const IMPORT_MEMORY: u64 = 512 << 20;

pub fn write_domjudge_settings(title: &str, time: Duration, archive: &mut Archive) -> Outcome {
    archive.add(DOMJUDGE_SETTINGS, format!("name={}\ntimelimit={}\n", printable(title), seconds(time)))
}

fn describe_for_domjudge(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    write_domjudge_settings(package.contents.game.title, package.limits.time, archive)?;
    archive.add("problem.html", statement::html(package))
}

/// Says which settings to raise, if the defaults cannot import the zip.
pub fn domjudge_warning(Sizes { text_bytes, zip_bytes }: Sizes) -> Option<String> {
    let mut raise = Vec::new();
    if zip_bytes > LARGEST_UPLOAD {
        raise.push(format!("upload_max_filesize and post_max_size (256M) above the zip's {}", size(zip_bytes)));
    }
    // The import holds every test in memory, and needs some for itself.
    if text_bytes > IMPORT_MEMORY / 8 * 7 {
        raise.push(format!("memory_limit (512M) well above the tests' {}", size(text_bytes)));
    }
    (!raise.is_empty()).then(|| {
        format!(
            "this package is too large for DOMjudge's default settings: in domjudge-fpm.conf, raise {}. \
             See that the web server's limit on a request, and MySQL's max_allowed_packet, are high enough too",
            raise.join(", and ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::{Sizes, domjudge_warning};

    #[test]
    fn each_setting_is_named_only_when_it_is_in_the_way() {
        let named = |text_bytes: u64, zip_bytes: u64| {
            let domjudge_warning = domjudge_warning(Sizes { text_bytes, zip_bytes })?;
            Some(["upload_max_filesize and post_max_size", "memory_limit"].map(|name| domjudge_warning.contains(name)))
        };
        assert_eq!(named(330_000_000, 120_000_000), None);
        assert_eq!(named(400_000_000, 270_000_000), Some([true, false]));
        assert_eq!(named(530_000_000, 200_000_000), Some([false, true]));
        assert_eq!(named(3_000_000_000, 1_100_000_000), Some([true, true]));
    }
}

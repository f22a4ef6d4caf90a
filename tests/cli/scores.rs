//! Scores, groups and graders. Each expected score is worked out by hand from the format's rules.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::kattis::{DOUBLES, NEW, WRAPS, package};
use crate::sandbox::Sandbox;

/// It is wrong only on the easy test.
const MISSES_EASY: &str = "read n; echo $((n == 5 ? 0 : 2 * n))";

pub fn score(sandbox: &Sandbox, package: &str, solution: &str) -> Value {
    sandbox.run(&format!("run {package} --time-limit 30 --json -- sh -c '{solution}'")).json()["score"].clone()
}

/// The easy group is worth 30, and the hard one 70.
pub fn subtasks(changes: &[(&str, &str)]) -> Sandbox {
    let metadata = format!("{NEW}name: Double\ntype: scoring");
    let files = [
        ("problem.yaml", &metadata[..]),
        ("data/secret/easy/test_group.yaml", "max_score: 30"),
        ("data/secret/hard/test_group.yaml", "max_score: 70"),
        ("submissions/accepted/right.sh", DOUBLES),
        ("submissions/wrong_answer/wraps.sh", WRAPS),
    ];
    package(&[&files, changes].concat())
}

#[test]
fn groups_add_up_and_may_require_each_other() {
    let sandbox = subtasks(&[]);
    assert_eq!([DOUBLES, WRAPS, MISSES_EASY].map(|own| score(&sandbox, "p", own)), [100.0, 30.0, 70.0]);
    sandbox.run("run p").expect(0, &["by group", "AC 30  WA 0"]);
    let report = sandbox.run("run p.zip --json").json();
    assert_eq!(report["tests"][1]["score"], 30.0);
    assert!(
        report["tests"][1]["groups"]
            .as_array()
            .unwrap()
            .contains(&json!({"name": "secret/hard", "verdict": "WA", "score": 0.0}))
    );
    assert_eq!(score(&sandbox, "p p/data/secret/easy", DOUBLES), Value::Null);

    let sandbox = subtasks(&[("data/secret/hard/test_group.yaml", "max_score: 70\nrequire_pass: secret/easy")]);
    assert_eq!([DOUBLES, WRAPS, MISSES_EASY].map(|own| score(&sandbox, "p", own)), [100.0, 30.0, 0.0]);
}

#[test]
fn a_submission_must_get_its_stated_score() {
    for (rule, code) in [
        ("score: 30", 0),
        ("score: [20, 40]", 0),
        ("score: 31", 1),
        ("secret/easy: {score: 30}", 0),
        ("secret/hard: {score: 70}", 1),
    ] {
        let rules = format!("wrong_answer/wraps.sh: {{{rule}}}");
        subtasks(&[("submissions/submissions.yaml", &rules)]).run("run p").expect(code, &[]);
    }
}

#[test]
fn a_validators_scores_are_scaled_and_bounded() {
    let with = |write: &str| {
        subtasks(&[
            ("output_validator/run", &format!("echo {write}; exit 42")),
            ("data/sample/test_group.yaml", "output_validator_args: []"),
            ("data/secret/easy/test_group.yaml", "max_score: 30\nscore_aggregation: sum"),
            ("data/secret/hard/test_group.yaml", "max_score: 70\nscore_aggregation: min"),
        ])
    };
    assert_eq!(score(&with("0.5 > $3/score_multiplier.txt"), "p", DOUBLES), 50.0);
    assert_eq!(score(&with("12.5 > $3/score.txt"), "p", DOUBLES), 25.0);
    for (write, cause) in [
        ("31 > $3/score.txt", "not from 0 to 30"),
        ("2 > $3/score_multiplier.txt", "not from 0 to 1"),
        ("many > $3/score.txt", "many"),
    ] {
        with(write).run("run p -- true").expect(2, &[cause]);
    }
}

#[test]
fn the_legacy_grader_heeds_its_flags() {
    for (secret, scores) in [
        ("on_reject: continue\ngrader_flags: sum accept_if_any_accepted", [100.0, 30.0, 70.0]),
        ("on_reject: break\ngrader_flags: sum always_accept", [100.0, 30.0, 0.0]),
        ("on_reject: continue\ngrader_flags: avg always_accept", [50.0, 15.0, 35.0]),
        ("on_reject: continue\ngrader_flags: max always_accept", [70.0, 30.0, 70.0]),
        ("on_reject: continue\ngrader_flags: min always_accept", [30.0, 0.0, 0.0]),
    ] {
        let sandbox = package(&[
            ("problem.yaml", "type: scoring"),
            ("data/testdata.yaml", "grader_flags: ignore_sample"),
            ("data/secret/testdata.yaml", secret),
            ("data/secret/easy/testdata.yaml", "accept_score: 30\ngrader_flags: min"),
            ("data/secret/hard/testdata.yaml", "accept_score: 70\ngrader_flags: min"),
        ]);
        assert_eq!([DOUBLES, WRAPS, MISSES_EASY].map(|own| score(&sandbox, "p", own)), scores, "{secret}");
    }
}

#[test]
fn a_packages_own_grader_gives_the_score() {
    let with = |grader: &str| {
        package(&[
            ("problem.yaml", "type: scoring"),
            ("data/testdata.yaml", "grader_flags: ignore_sample"),
            ("data/secret/testdata.yaml", "grading: custom\non_reject: continue\ngrader_flags: '7'"),
            ("data/secret/easy/testdata.yaml", "grading: default\ngrader_flags: sum"),
            ("data/secret/hard/testdata.yaml", "grading: default\ngrader_flags: sum"),
            ("graders/own/run", grader),
        ])
    };
    let sandbox = with("echo AC $(($1 * $(grep -c AC)))");
    assert_eq!([DOUBLES, WRAPS].map(|own| score(&sandbox, "p", own)), [14.0, 7.0]);
    with("echo fine").run("run p -- echo 2").expect(2, &["must print a verdict and a score"]);
}

#[test]
fn malformed_scoring_names_the_file_and_the_key() {
    for (settings, key) in [
        ("max_score: lots", "max_score"),
        ("score_aggregation: mean", "score_aggregation"),
        ("max_score: 70\nrequire_pass: secret/none", "require_pass"),
    ] {
        subtasks(&[("data/secret/hard/test_group.yaml", settings)])
            .run("run p")
            .expect(2, &["hard/test_group.yaml", key]);
    }
}

//! What a package asks of its submissions, and the ways to name what is to be run.

#![cfg(target_os = "linux")]

use crate::kattis::{DOUBLES, NEW, RIGHT, WRAPS, package};
use crate::sets::column;

const ACCEPTED: (&str, &str) = ("submissions/accepted/right.sh", DOUBLES);

#[test]
fn a_source_may_state_its_own_verdicts() {
    for (stated, code) in [("WRONG-ANSWER", 0), ("TIMELIMIT, WRONG-ANSWER", 0), ("RUN-ERROR", 1), ("CORRECT", 1)] {
        let source = format!("# @EXPECTED_RESULTS@: {stated}\n{WRAPS}");
        package(&[ACCEPTED, ("submissions/mixed/a.sh", &source)]).run("run p").expect(code, &[]);
    }
}

#[test]
fn submissions_yaml_names_messages_languages_and_entry_points() {
    let validator = "cmp -s - $2 && exit 42; echo too small > $3/judgemessage.txt; exit 43";
    for (rules, code) in [
        ("{language: shell, entrypoint: wraps, message: small}", 0),
        ("{language: shell, entrypoint: wraps, message: large}", 1),
        ("{language: shell, entrypoint: right}", 1),
    ] {
        let sandbox = package(&[
            ("problem.yaml", NEW),
            ("output_validator/run", validator),
            ACCEPTED,
            ("submissions/wrong_answer/two/right", DOUBLES),
            ("submissions/wrong_answer/two/wraps", WRAPS),
            ("submissions/submissions.yaml", &format!("wrong_answer/two: {rules}")),
        ]);
        sandbox.run("run p").expect(code, &[if code == 0 { "2 of 2" } else { "NOT AS FILED" }]);
    }
}

#[test]
fn a_solution_gets_included_files_and_its_tests_files_and_arguments() {
    let sandbox = package(&[
        ("problem.yaml", NEW),
        ("include/default/factor", "2"),
        ("data/secret/hard/1.ans", "127\n"),
        ("data/secret/hard/1.files/more", "3"),
        ("data/secret/hard/1.yaml", "args: ['4']"),
        ("submissions/accepted/a.sh", "read n; echo $(($(cat factor) * n + $(cat more || echo 0) + ${1:-0}))"),
    ]);
    for package in ["p", "p.zip"] {
        sandbox.run(&format!("run {package}")).expect(0, &["1 of 1"]);
    }
}

#[test]
fn the_time_limit_must_keep_its_margins() {
    // These programs measure their own CPU time, in ticks of 10 ms.
    let burns = |ticks: u32| {
        format!(
            "until read -r s < /proc/$$/stat; set -- $s; [ $((${{14}} + ${{15}})) -ge {ticks} ]; do :; done; {DOUBLES}"
        )
    };
    let metadata = format!(
        "{NEW}limits: {{time_limit: 0.4, time_resolution: 0.1, time_multipliers: {{ac_to_time_limit: 5, time_limit_to_tle: 4}}}}"
    );
    for (folder, ticks) in [("accepted", 10), ("time_limit_exceeded", 50)] {
        let sandbox = package(&[
            ("problem.yaml", &metadata),
            ACCEPTED,
            (&format!("submissions/{folder}/near.sh"), &burns(ticks)),
        ]);
        sandbox.run("run p").expect(1, &["WITHIN THE MARGIN"]);
        sandbox.run("run p --time-limit 0.4").expect(0, &["2 of 2"]);
    }
}

#[test]
fn a_sleeper_gains_nothing_from_being_run_on_to_the_margin() {
    let metadata = "limits: {time_safety_margin: 100}";
    let sandbox = package(&[
        ("problem.yaml", metadata),
        (".timelimit", "0.1"),
        ACCEPTED,
        ("submissions/time_limit_exceeded/a.sh", "sleep 3"),
    ]);
    sandbox.run("run p p/data/sample").expect(0, &["2 of 2"]);
}

#[test]
fn a_static_validator_judges_the_source() {
    let sandbox = package(&[
        ("problem.yaml", NEW),
        ("static_validator/run", "grep -q forbidden $2 && exit 43; exit 42"),
        ("data/secret/test_group.yaml", "static_validation_score: pass-fail"),
        ACCEPTED,
    ]);
    sandbox.run("run p").expect(0, &[]);
    sandbox.write("p/submissions/accepted/right.sh", format!("{DOUBLES} # forbidden"));
    sandbox.run("run p").expect(1, &["static validation"]);
}

#[test]
fn a_submission_may_be_the_answers_themselves() {
    let sandbox = package(&[
        ("problem.yaml", &format!("{NEW}type: submit-answer")),
        ("submissions/accepted/all/sample/1.out", "2"),
        ("submissions/accepted/all/secret/easy/1.out", "10"),
        ("submissions/accepted/all/secret/hard/1.out", "120"),
        ("submissions/wrong_answer/some/sample/1.out", "2"),
        ("submissions/wrong_answer/some/secret/easy/1.out", "10"),
    ]);
    sandbox.run("run p").expect(0, &["2 of 2", "on secret/hard/1"]);
}

#[test]
fn a_file_after_the_package_is_run() {
    let sandbox = package(&[ACCEPTED, ("submissions/wrong_answer/wraps.sh", WRAPS)]);
    sandbox.write("mine.sh", WRAPS);
    assert_eq!(column(&sandbox.run("run p mine.sh --json").expect(1, &[]).json(), "verdict"), ["AC", "AC", "WA"]);
    sandbox.run("run p p/submissions/wrong_answer/wraps.sh").expect(0, &["1 of 1 submission as filed"]);
}

#[test]
fn a_wrong_output_is_shown_among_its_neighbours() {
    let lines = String::from_iter((1..=100).map(|line| format!("{line}\n")));
    let sandbox = package(&[("data/sample/1.ans", &lines)]);
    let printed = sandbox.run("run p p/data/sample -- sh -c 'seq 100 | sed s/^50/fifty/'").expect(1, &[]).stdout;
    let has = |word: &str| printed.lines().skip(2).any(|line| line.split_whitespace().last() == Some(word));
    assert!(["49", "50", "fifty", "51"].into_iter().all(has) && !has("40") && !has("60"), "{printed}");
}

#[test]
fn a_folder_of_packages_is_summed_up() {
    let sandbox = package(&[ACCEPTED]);
    sandbox.shell("mkdir contest && cp -r p contest/a && cp p.zip contest/b.zip && cp -r p contest/c").ok();
    for command in ["validate", "run"] {
        sandbox.run(&format!("{command} contest")).expect(0, &["3 of 3 packages passed"]);
    }
    sandbox.write("contest/a/data/secret/hard/1.in", "101\n");
    sandbox.run("validate contest").expect(1, &["2 of 3 packages passed"]);
    let report = sandbox.run("run contest --json").expect(1, &[]).json();
    let verdicts = Vec::from_iter(report["problems"].as_array().unwrap().iter().map(|own| &own["verdict"]));
    assert_eq!(verdicts, ["mismatch", "ok", "ok"]);
    sandbox.write("contest/a/problem.yaml", "name: [");
    sandbox.run("run contest").expect(2, &["a/problem.yaml", "2 of 3 packages passed"]);
    sandbox.run(&format!("run contest -- {RIGHT}")).expect(2, &[]);
}

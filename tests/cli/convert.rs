//! Exporting a package or a script. `tests/judges.sh` loads such exports into the judges' own tools.

#![cfg(target_os = "linux")]

use crate::interactive::ASKS;
use crate::kattis::{DOUBLES, NEW, RIGHT, WRAPS, package};
use crate::polygon::polygon;
use crate::scores::{score, subtasks};

#[test]
fn scores_survive_or_their_loss_is_named() {
    let sandbox = subtasks(&[("data/secret/hard/test_group.yaml", "max_score: 70\nrequire_pass: secret/easy")]);
    sandbox.run("package p --format kattis -o legacy").expect(0, &[]);
    let misses_easy = "read n; echo $((n == 5 ? 0 : 2 * n))";
    assert_eq!([DOUBLES, WRAPS, misses_easy].map(|own| score(&sandbox, "legacy", own)), [100.0, 30.0, 0.0]);
    sandbox.run("run legacy").expect(0, &["2 of 2"]);
    sandbox.run("package p --format domjudge -o plain.zip").expect(2, &["cannot express scores", "--allow-loss"]);
    assert!(!sandbox.path("plain.zip").exists());
    sandbox.run("package p --format domjudge -o plain.zip --allow-loss").expect(0, &["left out"]);
    sandbox.run("run plain.zip").expect(0, &["2 of 2"]);
}

#[test]
fn an_interactor_goes_only_where_it_can_run() {
    let sandbox = package(&[
        ("problem.yaml", &format!("{NEW}type: interactive")),
        ("output_validator/run", ASKS),
        ("submissions/accepted/right.sh", DOUBLES),
        ("submissions/wrong_answer/wraps.sh", WRAPS),
    ]);
    for format in ["kattis", "bapc", "domjudge"] {
        sandbox.run(&format!("package p --format {format} -o {format}.zip")).expect(0, &[]);
        sandbox.run(&format!("run {format}.zip")).expect(0, &["2 of 2"]);
        sandbox.run(&format!("run {format}.zip -- echo 7")).expect(1, &["it replied 7"]);
    }
    for format in ["oj", "flat"] {
        let command = format!("package p --format {format} -o refused.zip --allow-loss");
        sandbox.run(&command).expect(2, &["cannot express an interactive problem"]);
    }
}

#[test]
fn a_polygon_packages_tests_are_made_and_its_validator_adapted() {
    let legend = r"[bb=1] \includegraphics[natwidth=3,width=8cm, bb=0 0 3 3]{a.png}";
    let sandbox = polygon(&[], &[("statement-sections/english/legend.tex", legend)]);
    sandbox.run("package p.zip --format kattis -o legacy").expect(0, &[]);
    assert!(
        sandbox.read("legacy/problem_statement/problem.en.tex").contains(r"[bb=1] \includegraphics[width=8cm]{a.png}")
    );
    sandbox.run("validate legacy").expect(0, &["sample/01.in"]);
    assert_eq!(sandbox.read("legacy/data/sample/01.in"), "1\n");
    sandbox.pipe("validate legacy - --group subtask1", "11\n").expect(1, &["over 10"]);
    sandbox.pipe("validate legacy - --group subtask2", "11\n").expect(0, &[]);
    sandbox.run("package p --format flat -o flat.zip").expect(2, &["cannot express a checker"]);
}

#[test]
fn a_script_and_a_reference_make_a_package() {
    let sandbox = package(&[]);
    sandbox.write("double.sh", DOUBLES);
    sandbox.write("wraps.sh", WRAPS);
    let command = "package p/input_validators/input.ctd --format";
    sandbox.run(&format!("{command} kattis -o none")).expect(2, &["--reference"]);
    for format in ["kattis", "bapc", "domjudge"] {
        sandbox.run(&format!("{command} {format} --reference double.sh -o {format}.zip")).expect(0, &[]);
        sandbox.run(&format!("run {format}.zip")).expect(0, &["1 of 1"]);
        sandbox.run(&format!("run {format}.zip wraps.sh")).expect(1, &["WA"]);
    }
    sandbox.run(&format!("{command} flat --reference double.sh -o flat.zip")).expect(0, &[]);
    sandbox.run(&format!("run any flat.zip --time-limit 30 -- {RIGHT}")).expect(0, &["AC"]);
}

#[test]
fn a_tolerance_is_kept_or_refused() {
    let sandbox =
        package(&[("problem.yaml", "validator_flags: float_tolerance 0.1"), ("submissions/accepted/a.sh", DOUBLES)]);
    sandbox.run("package p --format bapc -o new").expect(0, &[]);
    sandbox.run("run new -- sh -c 'read n; echo $((2 * n)).05'").expect(0, &["AC: 3 tests"]);
    sandbox.run("run new -- sh -c 'read n; echo $((2 * n)).5'").expect(1, &["WA"]);
    sandbox.run("package p --format flat -o flat.zip --allow-loss").expect(2, &["a tolerance"]);
}

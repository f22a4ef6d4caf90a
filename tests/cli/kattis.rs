//! A problem package as PROBLEM. Its programs are shell scripts or Rust: `tests/solutions` has the other languages.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::fairness::BURN;
use crate::sandbox::{PROBLEMS, Sandbox};
use crate::sets::column;
use crate::zips::zip;

/// Print twice the number.
const DOUBLE: [(&str, &str); 8] = [
    ("problem.yaml", "name: Double\n"),
    ("input_validators/input.ctd", "INT(1, 100, n) NEWLINE\n"),
    ("data/sample/1.in", "1\n"),
    ("data/sample/1.ans", "2\n"),
    ("data/secret/easy/1.in", "5\n"),
    ("data/secret/easy/1.ans", "10\n"),
    ("data/secret/hard/1.in", "60\n"),
    ("data/secret/hard/1.ans", "120\n"),
];
pub const RIGHT: &str = "sh -c 'read n; echo $((2 * n))'";
pub const DOUBLES: &str = "read n; echo $((2 * n))";
/// It is wrong only on the hard test.
pub const WRAPS: &str = "read n; echo $((2 * n % 100))";
pub const NEW: &str = "problem_format_version: 2025-09\n";

/// The package `p`, with `changes`, and the same in `p.zip`.
pub fn package(changes: &[(&str, &str)]) -> Sandbox {
    package_of(&[&DOUBLE, changes].concat())
}

/// Of two files with one name, the later counts.
pub fn package_of(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let files = std::collections::BTreeMap::from_iter(files.iter().map(|(name, text)| (format!("p/{name}"), text)));
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox.write("p.zip", zip(&Vec::from_iter(files)));
    sandbox
}

/// A solution that prints `expression` of the number `n`.
pub fn rust(expression: &str) -> String {
    let read = "let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();";
    format!("fn main() {{ {read} println!(\"{{}}\", {expression}); }}")
}

#[test]
fn its_own_tests_are_meant_unless_others_are_given() {
    let sandbox = package(&[]);
    sandbox.write("other.in", "101\n");
    for package in ["p", "p/", "p.zip"] {
        let report = sandbox.run(&format!("validate {package} --json")).expect(0, &[]).json();
        assert_eq!(column(&report, "verdict"), ["valid"; 3]);
        assert_eq!(report["limits_not_reached"], json!(["max n = 100"]));
        sandbox.run(&format!("validate {package} other.in")).expect(1, &["n must be from 1 to 100, found 101"]);
        let hard = sandbox.run(&format!("validate {package} --group hard")).ok();
        assert!(hard.contains("secret/hard/1.in: valid") && hard.lines().count() == 1, "{hard}");
        sandbox.run(&format!("run {package} -- {RIGHT}")).expect(0, &["AC: 3 tests", "states no time limit"]);
        assert_eq!(sandbox.run(&format!("gen {package} --profile max")).ok(), "100\n");
    }
    sandbox.run("validate p --group medium").expect(2, &["has no group", "secret/easy, secret/hard"]);
    sandbox.pipe("validate p --protocol kattis", "0\n").expect(43, &[]);
}

#[test]
fn outputs_are_checked_against_its_own_answers() {
    let sandbox = package(&[]);
    sandbox.run(&format!("run p -o outputs -- {RIGHT}")).expect(0, &[]);
    sandbox.run("check p outputs").expect(0, &["3 tests"]);
    sandbox.run("run p -o wrong -- echo 2").expect(1, &[]);
    assert_eq!(column(&sandbox.run("check p.zip wrong --json").expect(1, &[]).json(), "verdict"), ["AC", "WA", "WA"]);
}

#[test]
fn a_groups_flags_reach_its_validators() {
    let validator = ("input_validators/most/run", "read n; [ $n -le ${1:-100} ] && exit 42; echo over $1; exit 43");
    for (metadata, file, flags) in
        [("", "testdata.yaml", "input_validator_flags: 9"), (NEW, "test_group.yaml", "input_validator_args: ['9']")]
    {
        let sandbox = package(&[("problem.yaml", metadata), validator, (&format!("data/secret/easy/{file}"), flags)]);
        for package in ["p", "p.zip"] {
            sandbox.run(&format!("validate {package}")).expect(0, &["most accepts it"]);
        }
        sandbox.write("p/data/secret/easy/2.in", "10\n");
        sandbox.run("validate p").expect(1, &["easy/2.in: most rejects it", "over 9"]);
        sandbox.pipe("validate p - --group easy", "10\n").expect(1, &["over 9"]);
        sandbox.pipe("validate p - --group hard", "10\n").expect(0, &[]);
        sandbox.run("gen p").expect(0, &["the package has other validators"]);
    }
}

#[test]
fn a_validator_that_cannot_be_run_is_not_passed_over_in_silence() {
    let sandbox = package(&[("input_validators/more.viva", "<n>;")]);
    sandbox.run("validate p").expect(1, &["incomplete", "more.viva: not run"]);
    sandbox.write("p/input_validators/broken.rs", "fn main( {");
    sandbox.run("validate p").expect(2, &["broken.rs does not compile"]);
}

#[test]
fn constants_stand_in_scripts_programs_and_flags() {
    let sandbox = package(&[
        ("problem.yaml", &format!("{NEW}constants:\n  most: 60\n  eps: 0.5\n")),
        ("input_validators/input.ctd", "INT(1, {{most}}, n) NEWLINE"),
        ("input_validators/same/run", "[ {{most}} = 60 ] && exit 42"),
        ("data/secret/test_group.yaml", "output_validator_args: [float_absolute_tolerance, '{{eps}}']"),
    ]);
    sandbox.run("validate p").expect(0, &["reaches max n = 60"]);
    let report = sandbox.run("run p --json -- sh -c 'read n; echo $((2 * n)).4'").expect(1, &[]).json();
    assert_eq!(column(&report, "verdict"), ["WA", "AC", "AC"]);
}

#[test]
fn the_default_validator_heeds_its_flags() {
    for (flags, printed, code) in [
        ("", "YES  1", 0),
        ("", "yes 1.0", 1),
        ("case_sensitive", "YES 1", 1),
        ("space_change_sensitive", "YES 1", 0),
        ("space_change_sensitive", "yes  1", 1),
        ("float_tolerance 1e-2", "yes 1.01", 0),
        ("float_tolerance 1e-2", "yes 1.011", 1),
    ] {
        let sandbox =
            package(&[("problem.yaml", &format!("validator_flags: {flags}")), ("data/sample/1.ans", "yes 1\n")]);
        sandbox.run(&format!("run p p/data/sample -- echo '{printed}'")).expect(code, &[]);
    }
}

#[test]
fn its_own_output_validator_decides() {
    let even = "read n; case $n in
        *[02468]) [ -s $1 -a -s $2 ] && exit 42;;
        *[13579]) echo $n is odd > $3/judgemessage.txt; exit 43;;
    esac; exit 1";
    for (metadata, program) in [("validation: custom", "output_validators/even/run"), (NEW, "output_validator/run")] {
        let sandbox = package(&[("problem.yaml", metadata), (program, even)]);
        for package in ["p", "p.zip"] {
            sandbox.run(&format!("run {package} -- echo 4")).expect(0, &["AC: 3 tests"]);
            sandbox.run(&format!("run {package} -- echo 7")).expect(1, &["WA", "7 is odd"]);
            sandbox.run(&format!("run {package} -- echo x")).expect(2, &["FAIL"]);
        }
    }
    let sandbox = package(&[("problem.yaml", "validation: custom")]);
    sandbox.run(&format!("run p -- {RIGHT}")).expect(2, &["has no output validator"]);
}

#[test]
fn its_time_limit_holds_wherever_it_is_stated() {
    for limit in [
        ("problem.yaml", &format!("{NEW}limits: {{time_limit: 0.05}}")[..]),
        (".timelimit", "0.05\n"),
        ("domjudge-problem.ini", "name = x\r\ntimelimit = '0.05'\r\n"),
    ] {
        let sandbox = package(&[limit]);
        let slow = format!("sh -c '{BURN}; echo 2'");
        sandbox.run(&format!("run p p/data/sample -- {slow}")).expect(1, &["TLE"]);
        sandbox.run(&format!("run p p/data/sample --time-limit 30 -- {slow}")).expect(0, &[]);
        // A package's limit is on CPU time.
        sandbox.run("run p p/data/sample -- sh -c 'sleep 0.2; echo 2'").expect(0, &[]);
    }
}

#[test]
fn each_submission_must_get_the_verdict_that_it_is_filed_under() {
    let right = rust("2 * n");
    let wrong = rust("2 * n % 100");
    let sandbox = package(&[
        ("submissions/accepted/right.rs", &right),
        ("submissions/wrong_answer/wrong.rs", &wrong),
        ("submissions/run_time_error/crash.rs", &rust("[2][n as usize - 1]")),
        ("submissions/time_limit_exceeded/slow.rs", "fn main() { loop { std::thread::park() } }"),
    ]);
    let summary = "ok: 4 of 4 submissions as filed, on 3 tests; time limit";
    sandbox.run("run p.zip").expect(0, &[summary, "from the slowest accepted one", "on secret/hard/1"]);

    let sandbox = package(&[
        ("submissions/accepted/broken.rs", "fn main( {"),
        ("submissions/accepted/other.cob", "STOP RUN."),
        ("submissions/accepted/wrong.rs", &wrong),
        ("submissions/wrong_answer/right.rs", &right),
    ]);
    let ran = sandbox.run("run p --time-limit 30 --json").expect(1, &["other.cob: not run", "does not compile"]);
    let report = ran.expect(1, &["expected AC, got WA on secret/hard/1", "expected WA, got AC on every test"]).json();
    assert_eq!(column(&report, "verdict"), ["CE", "skipped", "WA", "AC"]);
    assert_eq!((&report["verdict"], &report["time_limit_seconds"]), (&json!("mismatch"), &json!(30.0)));
    assert_eq!(sandbox.list(""), ["p", "p.zip"]);
}

#[test]
fn submissions_yaml_adds_expectations() {
    for (group, code) in [("easy", 0), ("hard", 1)] {
        let sandbox = package(&[
            ("problem.yaml", NEW),
            ("submissions/accepted/right.rs", &rust("2 * n")),
            ("submissions/rejected/wrong.rs", &rust("2 * n % 100")),
            ("submissions/submissions.yaml", &format!("rejected/*.rs:\n  secret/{group}:\n    permitted: [AC]\n")),
        ]);
        sandbox.run("run p --time-limit 30").expect(code, &[]);
    }
}

#[test]
fn a_source_file_is_built_wherever_a_program_is_wanted() {
    let sandbox = package(&[]);
    sandbox.write("a.rs", rust("2 * n"));
    sandbox.write("no.rs", "fn main() { eprintln!(\"never\"); std::process::exit(1) }");
    sandbox.run("run any p/data --time-limit 30 -- a.rs").expect(0, &["AC: 3 tests"]);
    sandbox.run(&format!("run p --checker no.rs -- {RIGHT}")).expect(1, &["never"]);
    sandbox.write("a.rs", "fn main() { missing }");
    sandbox.run("run p -- a.rs").expect(1, &["a.rs does not compile", "missing"]);
    assert_eq!(sandbox.list(""), ["a.rs", "no.rs", "p", "p.zip"]);
}

#[test]
fn a_source_is_not_blamed_for_a_compiler_or_interpreter_that_does_not_work() {
    let sandbox = package(&[]);
    for (name, source, tool) in [("a.py", "#!/usr/bin/env python2\n", "python2"), ("a.rs", &rust("2 * n"), "rustc")] {
        sandbox.write(name, source);
        sandbox.write(&format!("bin/{tool}"), "#!/bin/sh\nexit 1\n");
        let ran = sandbox.shell(&format!("chmod +x bin/*; PATH=$PWD/bin:$PATH stonemill run p -- {name}"));
        ran.expect(2, &[&format!("{name} needs {tool}, which does not work here")]);
    }
}

#[test]
fn what_is_malformed_is_refused_by_name() {
    for (metadata, cause) in [
        ("validation: custom dialogue", "validation has \"dialogue\""),
        (&format!("{NEW}type: [submit-answer, multi-pass]"), "multi-pass"),
        ("problem_format_version: 2031-01", "\"2031-01\" is not known"),
        ("limits:\n  memory: lots", "memory must be a number"),
        ("name: [", "problem.yaml"),
    ] {
        let sandbox = package(&[("problem.yaml", metadata)]);
        for command in ["validate p", "run p.zip", "gen p"] {
            sandbox.run(command).expect(2, &[cause]);
        }
    }
    let sandbox = package(&[]);
    sandbox.run("run p").expect(2, &["has no submissions"]);
    sandbox.run("validate p/data").expect(2, &["not a package"]);
    sandbox.write("out.zip", zip(&[("problem.yaml", ""), ("input_validators/../../../a.ctd", "")]));
    sandbox.run("gen out.zip").expect(2, &["out.zip"]);
    assert_eq!(sandbox.list(""), ["out.zip", "p", "p.zip"]);
}

#[test]
fn an_exported_package_has_the_games_script() {
    let sandbox = Sandbox::new();
    for (problem, format) in PROBLEMS.into_iter().zip(["kattis", "bapc", "domjudge"]) {
        sandbox.run(&format!("package {problem} --format {format} -o {problem}.zip")).expect(0, &[]);
        let test = sandbox.run(&format!("gen {problem}.zip --profile edges")).expect(0, &[]).stdout;
        sandbox.pipe(&format!("validate {problem}"), test).ok();
        sandbox.run(&format!("validate {problem}.zip --limits none")).expect(0, &["sample"]);
    }
    // A judge would give it the subtasks' flags, which no script takes.
    sandbox.run("package puppygm --format kattis -o scored").ok();
    assert_eq!(sandbox.list("scored/input_validators"), ["validate.cpp"]);
    assert!(sandbox.read("scored/puppygm.ctd").contains("INT(1, 10000, a)"));
}

//! What was not checked never passes. `sets.rs` has the files that a search passes over.

#![cfg(target_os = "linux")]

use crate::kattis::{NEW, RIGHT, package};
use crate::sandbox::Sandbox;
use crate::sets::column;

const ACCEPTED: (&str, &str) = (
    "submissions/accepted/a.rs",
    "fn main() { print!(\"{}\", 2 * std::io::stdin().lines().next().unwrap().unwrap().parse::<u32>().unwrap()) }",
);

/// Asserts that `gap` alone makes `command` incomplete.
#[track_caller]
fn assert_gap(sandbox: &Sandbox, command: &str, gap: &str) {
    let with = |options: &str| match command.split_once(" -- ") {
        Some((start, program)) => sandbox.run(&format!("{start} {options} -- {program}")),
        None => sandbox.run(&format!("{command} {options}")),
    };
    let report = with("--json").expect(1, &[]).json();
    assert!(report["verdict"] == "incomplete" && report["unchecked"].to_string().contains(gap), "{command}: {report}");
    with("--allow-incomplete").expect(0, &[gap, "incomplete"]);
}

#[test]
fn a_part_of_a_package_that_is_not_understood_or_not_read_is_a_gap() {
    let solution = &format!("run p -- {RIGHT}")[..];
    let new_limit = format!("{NEW}limits: {{memory_limit: 16}}");
    for (file, text, command, gap) in [
        ("problem.yaml", "time_limit: 5", "run p", "the key time_limit is not known"),
        ("problem.yaml", &new_limit, solution, "limits.memory_limit is not known"),
        ("domjudge-problem.ini", "time_limit = 5", solution, "time_limit is not known"),
        ("data/secret/testdata.yaml", "validator_flags: x", "validate p", "validator_flags is not known"),
        ("data/secret/testdata.yaml", "input_validator_flags: {other: x}", "validate p", "not an input validator"),
        ("data/secret/testdata.yaml", "input_validator_flags: 9", "validate p", "reaches no validator"),
        ("data/secret/test-data.yaml", "", "validate p", "it is not read"),
        ("answer_validators/a.viva", "", "validate p", "a.viva: not run"),
        (
            "generators/generators.yaml",
            "data: {secret: {data: {a: {in: '1', ans: '2', size: 2}}}}",
            solution,
            "size of",
        ),
        ("input_validator/a.ctd", "", "validate p", "no such folder"),
        ("output_validators/a/run", "exit 43", solution, "validation: custom"),
        ("submissions/Accepted/b.rs", "fn main() {}", "run p", "Accepted/b"),
        ("submissions/accepted/b.cob", "", "run p", "b.cob"),
        ("submissions/b.py", "", "run p", "in no folder"),
    ] {
        let submission = (command == "run p").then_some(ACCEPTED);
        assert_gap(&package(&Vec::from_iter(submission.into_iter().chain([(file, text)]))), command, gap);
    }
    for command in ["validate p", "run p", solution] {
        package(&[ACCEPTED]).run(command).expect(0, &[]);
    }
}

#[test]
fn a_test_is_not_called_valid_if_a_validator_was_not_run() {
    let sandbox = package(&[("input_validators/other.viva", "<n>;")]);
    let report = sandbox.run("validate p --json").expect(1, &["other.viva"]).json();
    assert_eq!(column(&report, "verdict"), ["incomplete"; 3]);
    assert!(!sandbox.run("validate p --allow-incomplete").expect(0, &["other.viva"]).stdout.contains(": valid"));
}

#[test]
fn a_failure_names_the_accepted_submissions_that_could_not_confirm_it() {
    let sandbox =
        package(&[ACCEPTED, ("submissions/accepted/b.rs", "fn main() {"), ("submissions/accepted/c.cob", "")]);
    let stress = "stress p --time-limit 30 --save failure --json -- sh -c 'read n; echo $((2 * n % 200))'";
    let report = sandbox.run(stress).expect(1, &[]).json();
    assert_eq!(report["verdict"], "WA");
    assert!(["b.rs", "c.cob"].iter().all(|name| report["unchecked"].to_string().contains(name)), "{report}");
}

#[test]
fn a_package_needs_secret_tests_and_an_accepted_submission() {
    let sandbox = package(&[("submissions/wrong_answer/a.rs", "fn main() {}")]);
    assert_gap(&sandbox, "run p --time-limit 30", "none is filed as accepted");
    sandbox.shell("rm -r p/data/secret").ok();
    assert_gap(&sandbox, "validate p", "secret");
    assert_gap(&sandbox, &format!("run p -- {RIGHT}"), "secret");
}

#[test]
fn a_setting_that_cannot_be_understood_is_an_error() {
    for (metadata, cause) in [
        ("validator_flags: case-sensitive", "has no flag \"case-sensitive\""),
        ("limits:\n  time_limit:5", "limits"),
        ("name: a\nname: b", "problem.yaml"),
    ] {
        package(&[("problem.yaml", metadata)]).run(&format!("run p -- {RIGHT}")).expect(2, &[cause]);
    }
}

#[test]
fn yaml_that_nests_deeply_or_multiplies_by_aliases_is_refused() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let aliases = format!("a0: &a0 [x]\n{}", String::from_iter(levels));
    let indented = String::from_iter((0..500).map(|depth| format!("{}a:\n", " ".repeat(depth))));
    for text in [format!("a: {}{}", "[".repeat(60_000), "]".repeat(60_000)), indented, aliases] {
        for file in ["problem.yaml", "data/secret/testdata.yaml", "submissions/submissions.yaml"] {
            let sandbox = package(&[ACCEPTED, (file, &text)]);
            sandbox.shell("ulimit -t 20 -d 300000; stonemill run p").expect(2, &[file]);
        }
    }
}

#[test]
fn a_search_that_shows_nothing_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("one.ctd", "INT(1, 100) NEWLINE");
    sandbox.run("stress one.ctd --time-limit 30 --reference true -- true").expect(2, &["the reference", "nothing"]);
    let same = "stress any --generator \"sh -c 'echo 1'\" --reference cat --time-limit 30 -- tail";
    assert_gap(&sandbox, same, "nothing new was tried");
    // The assertion holds so seldom that only small tests can be found for it. The budget lets the plan end.
    sandbox.write("p.ctd", "INT(1, 100000, n) NEWLINE SET(s = 0) REP(n, SPACE) INT(1, 9, v) SET(s = s + v * v % 7) END NEWLINE ASSERT(s % 1000003 == 2)");
    assert_gap(&sandbox, "stress p.ctd --reference cat --budget 100tests --time-limit 30 -- tail", "nothing large");
}

#[test]
fn nothing_compared_with_nothing_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", "1\n");
    sandbox.write("t/1.ans", "");
    assert_gap(&sandbox, "run any t -- true", "printed nothing on any test");
    sandbox.write("t/1.ans", "1\n");
    sandbox.run("check any t/1.in t/1.ans t/1.ans").expect(1, &["both the output and the answer"]);
}

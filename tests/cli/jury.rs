//! What `validate` checks in a package beside its inputs.

#![cfg(target_os = "linux")]

use crate::kattis::{NEW, package};

#[test]
fn answers_must_pass_the_answer_validators() {
    let program = ("answer_validators/even/run", "read n < $1; read a; [ $a = $((2 * n)) ] && exit 42; exit 43");
    for validator in [("answer_validators/a.ctd", "INT(2, 200) NEWLINE"), program] {
        let sandbox = package(&[("problem.yaml", NEW), validator]);
        sandbox.run("validate p").expect(0, &["3 answers passed"]);
        sandbox.write("p/data/secret/hard/1.ans", "1200\n");
        sandbox.run("validate p").expect(1, &["hard/1.ans"]);
    }
}

#[test]
fn the_jurys_own_tests_must_be_rejected_or_accepted() {
    for (folder, extension, right, wrong) in [
        ("invalid_input", "in", "0\n", "1\n"),
        ("invalid_answer", "ans", "two\n", "2\n"),
        ("invalid_output", "out", "3\n", "2\n"),
        ("valid_output", "out", " 2", "3\n"),
        ("bad", "in", "101\n", "100\n"),
        ("bad", "ans", "two\n", "2\n"),
    ] {
        for (text, code) in [(right, 0), (wrong, 1)] {
            let sandbox = package(&[("problem.yaml", NEW), ("answer_validators/a.ctd", "INT(2, 200) NEWLINE")]);
            let before = [("in", "1\n"), ("ans", "2\n")].into_iter().take_while(|(own, _)| *own != extension);
            for (extension, text) in before.chain([(extension, text)]) {
                sandbox.write(&format!("p/data/{folder}/a.{extension}"), text);
            }
            sandbox.run("validate p").expect(code, &[&format!("{folder}/a.{extension}")]);
        }
    }
}

#[test]
fn duplicates_and_programs_that_accept_junk_are_warned_of() {
    let warnings = |changes: &[(&str, &str)]| {
        package(changes).run("validate p --json").expect(0, &[]).json()["warnings"].to_string()
    };
    let cases: [(&[(&str, &str)], &str); 3] = [
        (&[("data/secret/hard/2.in", "5\n"), ("data/secret/hard/2.ans", "10\n")], "is the same test as"),
        (&[("input_validators/input.ctd", "REGEX(\"[^@]*(@[^@]*)*\")")], "the input validators accept"),
        (&[("problem.yaml", NEW), ("output_validator/run", "exit 42")], "the checker accepts"),
    ];
    for (changes, warning) in cases {
        assert!(warnings(changes).contains(warning) && !warnings(&[]).contains(warning), "{warning}");
    }
}

#[test]
fn a_test_that_is_linked_into_another_group_is_no_duplicate() {
    let sandbox = package(&[]);
    sandbox.shell("cd p/data/secret/hard && ln -s ../easy/1.in 2.in && ln -s ../easy/1.ans 2.ans").ok();
    let report = sandbox.run("validate p --json").expect(0, &["hard/2.in"]).json();
    assert!(!report["warnings"].to_string().contains("same test"), "{report}");
}

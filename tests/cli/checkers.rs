//! The user's own checker, in each protocol.

#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox};

/// On a test whose input is 4, and whose answer is 8.
fn judge(checker: &str, options: &str, output: u32) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", "4\n");
    sandbox.write("t/1.ans", "8\n");
    sandbox.write("checker.sh", checker);
    sandbox.run(&format!("run any t --time-limit 60 --checker 'sh checker.sh' {options} -- echo {output}"))
}

/// Each makes sure of the order of its arguments.
const TESTLIB: &str = "grep -q 4 $1 && grep -q 8 $3 || exit 3; cmp -s $2 $3 || { echo it differs >&2; exit 1; }";
const KATTIS: &str = "grep -q 4 $1 || exit 3; cmp -s - $2 && exit 42; echo it differs > $3/judgemessage.txt; exit 43";
const CMS: &str = "grep -q 4 $1 || exit 3; cmp -s $2 $3 && echo 1.0 && exit; echo 0.0; echo it differs >&2";

#[test]
fn each_protocol_accepts_and_rejects() {
    for (checker, options) in [(TESTLIB, ""), (KATTIS, "--checker-protocol kattis"), (CMS, "--checker-protocol cms")] {
        judge(checker, options, 8).expect(0, &["AC"]);
        judge(checker, options, 9).expect(1, &["WA", "it differs"]);
    }
    judge("grep -q 8 $2 && grep -q 9 $3 && echo 0.5", "--checker-protocol cms", 9).expect(1, &["scores it 0.5 of 1"]);
}

#[test]
fn a_checker_that_speaks_another_protocol_is_the_jurys_fault() {
    for (checker, options, phrase) in [
        (CMS, "", "--checker-protocol cms"),
        ("echo 0.0 the sum differs", "", "--checker-protocol cms"),
        ("exit 43", "", "--checker-protocol kattis"),
        ("echo WRONG", "", "prints a verdict of its own"),
        ("echo 'Wrong answer: 9' >&2", "", "prints a verdict of its own"),
        ("echo NO", "", "prints a verdict of its own"),
        ("echo OK", "--checker-protocol cms", "must print a score"),
        ("echo 7", "--checker-protocol cms", "must print a score"),
        ("exit 0", "--checker-protocol kattis", "42 accepts"),
        ("echo 'ModuleNotFoundError: numpy' >&2; exit 1", "", "ModuleNotFoundError"),
    ] {
        judge(checker, options, 9).expect(2, &["FAIL", phrase]);
    }
    for chatter in ["ok 1 number", "no differences", "0 differences", "watertight"] {
        judge(&format!("echo {chatter}"), "", 8).expect(0, &["AC"]);
    }
}

#[test]
fn a_checker_that_does_not_stop_printing_is_stopped() {
    judge("yes", "", 8).expect(2, &["FAIL"]);
}

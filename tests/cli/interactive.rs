//! Interactive and multi-pass problems, and who is to blame when they go wrong.

#![cfg(target_os = "linux")]

use crate::kattis::{DOUBLES, NEW, RIGHT, WRAPS, package};
use crate::sandbox::Sandbox;
use crate::sets::column;

/// Sends the test's number, and wants it back doubled. Kattis's protocol.
pub const ASKS: &str = "read n < $1; echo $n; read reply; [ \"$reply\" = $((2 * n)) ] && exit 42
    echo \"it replied $reply\" > $3/judgemessage.txt; exit 43";
/// The same in testlib's protocol. It leaves the verdict to the checker.
pub const RELAYS: &str = "read n < $1; echo $n; read reply || exit 1; echo $reply > $2";

fn interactive(interactor: &str) -> Sandbox {
    package(&[("problem.yaml", &format!("{NEW}type: interactive")), ("output_validator/run", interactor)])
}

#[test]
fn a_solution_talks_with_the_packages_interactor() {
    let legacy = package(&[("problem.yaml", "validation: custom interactive"), ("output_validators/a/run", ASKS)]);
    for sandbox in [legacy, interactive(ASKS)] {
        sandbox.run(&format!("run p.zip -- {RIGHT}")).expect(0, &["AC: 3 tests"]);
        sandbox.write("p/submissions/accepted/a.sh", DOUBLES);
        sandbox.write("p/submissions/wrong_answer/b.sh", WRAPS);
        sandbox.run("run p").expect(0, &["2 of 2 submissions as filed", "on secret/hard/1"]);
        sandbox.run("run p -- echo 7").expect(1, &["WA", "it replied 7"]);
    }
}

#[test]
fn blame_goes_to_whoever_failed_first() {
    // A side that reads to the end of its input ends after the other.
    for (interactor, solution, code, verdict) in [
        ("exit 43", "cat; exit 1", 1, "WA"),
        ("exit 43", "cat; while :; do :; done", 1, "WA"),
        ("exit 42", "cat; exit 1", 1, "RE"),
        ("exit 42", "cat; while :; do :; done", 1, "TLE"),
        ("exit 42", "cat", 0, "AC"),
        ("cat; exit 43", "exit 1", 1, "RE"),
        ("cat; exit 43", "exit 0", 1, "WA"),
        ("cat; exit 43", "while :; do :; done", 1, "TLE"),
        ("exit 1", "cat", 2, "FAIL"),
        ("cat; exit 0", "exit 1", 2, "FAIL"),
        ("kill -SEGV $$", "cat; exit 1", 2, "FAIL"),
    ] {
        let ran =
            interactive(interactor).run(&format!("run p p/data/sample --time-limit 0.3 --json -- sh -c '{solution}'"));
        assert_eq!(column(&ran.expect(code, &[]).json(), "verdict"), [verdict], "{interactor} with {solution}");
    }
}

#[test]
fn the_solution_sees_that_the_interactor_has_closed_its_output() {
    let sandbox = interactive(&ASKS.replace("echo $n;", "echo $n; exec >&-;"));
    sandbox.run("run p -- sh -c 'echo $((2 * $(cat)))'").expect(0, &["AC: 3 tests"]);
    sandbox.run("run p p/data/sample -- sh -c 'cat > /dev/null; exit 1'").expect(1, &["RE"]);
}

#[test]
fn a_crash_at_the_end_of_the_input_never_hides_a_rejection() {
    let sandbox = interactive("exit 43");
    (0..100).for_each(|number| {
        ["in", "ans"].into_iter().for_each(|end| sandbox.write(&format!("many/{number}.{end}"), "1"))
    });
    sandbox.run("run p many --jobs 4 --time-limit 30 -- sh -c 'read line'").expect(1, &["100 WA"]);
}

#[test]
fn two_sides_that_wait_for_each_other_are_a_time_out() {
    interactive("cat; exit 42").run("run p p/data/sample --time-limit 0.1 -- cat").expect(1, &["TLE", "flush"]);
}

#[test]
fn an_interactor_needs_no_package() {
    let sandbox = package(&[]);
    sandbox.write("relays.sh", RELAYS);
    sandbox.write("asks.sh", ASKS);
    sandbox.write("wraps.sh", WRAPS);
    sandbox.write("doubles.sh", DOUBLES);
    for (interactor, reference) in
        [("relays.sh", "--reference doubles.sh"), ("asks.sh --interactor-protocol kattis", "")]
    {
        let options = format!("--time-limit 30 --interactor {interactor}");
        sandbox.run(&format!("run any p/data {options} -- {RIGHT}")).expect(0, &["AC: 3 tests"]);
        let report = sandbox.run(&format!("run any p/data {options} --json -- wraps.sh")).expect(1, &[]).json();
        assert_eq!(column(&report, "verdict"), ["AC", "AC", "WA"]);
        let stress = format!("stress p/input_validators/input.ctd {options} {reference} --save failure");
        sandbox.run(&format!("{stress} -- wraps.sh")).expect(1, &["WA"]);
        assert_eq!(sandbox.read("failure/failure.in"), "50\n");
        sandbox.shell("rm -r failure").ok();
    }
}

#[test]
fn each_pass_gets_what_the_validator_wrote_for_it() {
    let validator = "read n < $1; read reply; [ $reply = $((2 * n)) ] || exit 43
        echo >> $3/passes; [ $(wc -l < $3/passes) -lt $4 ] && echo $reply > $3/nextpass.in; exit 42";
    let with = |passes: u32| {
        let flags = format!("output_validator_args: ['{passes}']");
        package(&[
            ("problem.yaml", &format!("{NEW}type: multi-pass\nlimits: {{validation_passes: 3}}")),
            ("output_validator/run", validator),
            ("data/sample/test_group.yaml", &flags),
            ("data/secret/test_group.yaml", &flags),
        ])
    };
    with(3).run(&format!("run p -- {RIGHT}")).expect(0, &["AC: 3 tests"]);
    let report = with(3).run("run p --json -- sh -c 'read n; echo $((2 * n % 40))'").expect(1, &["pass 3"]).json();
    assert_eq!(column(&report, "verdict"), ["AC", "WA", "WA"]);
    with(4).run(&format!("run p -- {RIGHT}")).expect(2, &["FAIL", "pass"]);
}

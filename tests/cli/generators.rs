//! Tests that are made from `generators.yaml`.

#![cfg(target_os = "linux")]

use crate::kattis::{DOUBLES, NEW, RIGHT, package_of};
use crate::sandbox::Sandbox;
use crate::sets::column;

fn with_plan(plan: &str) -> Sandbox {
    package_of(&[
        ("problem.yaml", NEW),
        ("input_validators/input.ctd", "INT(1, 10^10, n) NEWLINE"),
        ("submissions/accepted/right.sh", DOUBLES),
        ("generators/generators.yaml", plan),
        ("generators/echo.sh", "echo $1"),
        ("generators/file.sh", "echo $2 > $1.in"),
        ("generators/fails.sh", "echo no such shape >&2; exit 3"),
        ("generators/manual/nine.in", "9\n"),
    ])
}

const PLAN: &str = "solution: /submissions/accepted/right.sh
data:
  sample:
    data:
      - '': {in: '1'}
  secret:
    data:
      - plain: echo.sh 5
      - named: file.sh {name} 6
      - counted: {generate: 'echo.sh 1{count}', count: 2}
      - copied: {copy: manual/nine}
";

#[test]
fn tests_and_answers_are_made_and_the_package_stays_as_it_is() {
    let sandbox = with_plan(PLAN);
    let snapshot = || sandbox.shell("find p p.zip -type f -exec cksum {} + | sort; find p | sort").ok();
    let before = snapshot();
    for package in ["p", "p.zip"] {
        let report = sandbox.run(&format!("validate {package} --json")).expect(0, &[]).json();
        let names = column(&report, "name");
        let names = Vec::from_iter(names.iter().map(|name| name.split_once("data/").unwrap().1));
        let secret =
            ["2-plain", "3-named", "4-counted-1", "5-counted-2", "6-copied"].map(|name| format!("secret/{name}.in"));
        assert_eq!((names[0], &names[1..]), ("sample/1.in", &secret.each_ref().map(String::as_str)[..]));
        sandbox.run(&format!("run {package} -o out -- {RIGHT}")).expect(0, &["AC: 6 tests"]);
        assert_eq!(sandbox.shell("cat $(find out -type f | sort) && rm -r out").ok(), "2\n10\n12\n22\n24\n18\n");
        sandbox.run(&format!("run {package} -- echo 2")).expect(1, &["5 WA"]);
    }
    assert_eq!(snapshot(), before);
}

#[test]
fn a_seed_is_the_one_that_bapctools_gives() {
    let sandbox = with_plan("data: {secret: {data: {a: 'echo.sh {seed}'}}}");
    // The seed is the last 31 bits of the command's SHA-512.
    let seed = sandbox.shell("echo $((0x$(printf 'echo.sh {seed}' | sha512sum | cut -c121-128) % (1 << 31)))").ok();
    sandbox.run("validate p").expect(0, &[&format!("n = {}", seed.trim())]);
}

#[test]
fn a_test_is_made_again_only_if_what_it_comes_from_has_changed() {
    let sandbox = with_plan("data: {secret: {data: {a: echo.sh 5}}}");
    let runs_after = |generator: &str, solution: &str| {
        let logged = |name: &str, text: &str| format!("echo {name} >> {}; {text}", sandbox.path("log/runs").display());
        sandbox.write("log/runs", "");
        sandbox.write("p/generators/echo.sh", logged("input", generator));
        sandbox.write("p/submissions/accepted/right.sh", logged("answer", solution));
        sandbox.run(&format!("run p --time-limit 30 --writable log -- {RIGHT}")).expect(0, &["AC"]);
        sandbox.read("log/runs")
    };
    let other = "read n; echo $((n + n))";
    assert_eq!(runs_after("echo $1", DOUBLES), "input\nanswer\n");
    assert_eq!(runs_after("echo $1", DOUBLES), "");
    assert_eq!(runs_after("echo $1", other), "answer\n");
    assert_eq!(runs_after("echo $(($1))", other), "input\n");
    assert_eq!(runs_after("echo 1$1", other), "input\nanswer\n");
}

#[test]
fn a_plan_that_cannot_be_followed_is_an_error_with_its_place() {
    for (test, cause) in [
        ("fails.sh", "no such shape"),
        ("absent.sh", "there is no generator"),
        ("echo.sh 1 '", "quote"),
        ("{generate: echo.sh 1, count: 1000}", "count must be"),
        ("{copy: ../../../outside}", "outside the package"),
        ("{in: '1', solution: /generators/fails.sh}", "gave no answer"),
    ] {
        let sandbox = with_plan(&format!("data:\n  secret:\n    data:\n      tricky: {test}"));
        sandbox.run("validate p").expect(2, &["generators.yaml", "secret/tricky", cause]);
    }
}

#[test]
fn a_package_that_makes_its_tests_in_another_way_is_incomplete() {
    let sandbox = with_plan("");
    sandbox.shell("rm -r p/generators").ok();
    sandbox.write("p/data/generator.sh", "");
    for command in ["validate p", "run p"] {
        sandbox.run(command).expect(1, &["incomplete", "generator.sh"]);
    }
}

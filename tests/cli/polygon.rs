//! Polygon packages. Their programs are shell scripts that speak testlib's protocols.

#![cfg(target_os = "linux")]

use crate::interactive::RELAYS;
use crate::kattis::{DOUBLES, RIGHT, WRAPS, package_of};
use crate::sandbox::Sandbox;
use crate::scores::score;

const PROBLEM: &str = r#"<problem short-name="double">
  <names><name language="english" value="Double"/></names>
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>5000</time-limit><memory-limit>268435456</memory-limit><test-count>3</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="0" points="0"/>
        <test method="generated" cmd="gen 5" group="1" points="30"/>
        <test method="generated" cmd="gen 60" group="2" points="70"/>
      </tests>
      <groups>
        <group name="1" points-policy="each-test"/>
        <group name="2" points-policy="complete-group"><dependencies><dependency group="1"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
  <assets>
    <checker><source path="files/check.sh"/></checker>
    <validators><validator><source path="files/val.sh"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/right.sh"/></solution>
      <solution tag="wrong-answer"><source path="solutions/wraps.sh"/></solution>
    </solutions>
  </assets>
</problem>"#;

/// The package `p`, with `edits` to its `problem.xml` and `changes` to its files.
pub fn polygon(edits: &[(&str, &str)], changes: &[(&str, &str)]) -> Sandbox {
    let problem = edits.iter().fold(PROBLEM.to_owned(), |text, (old, new)| text.replace(old, new));
    let validator = "most=100; case \"$*\" in *'--group 1'*) most=10;; esac
        read n; [ \"$n\" -le $most ] && [ -z \"$(cat)\" ] && exit; echo FAIL over $most >&2; exit 3";
    let files = [
        ("problem.xml", &problem[..]),
        ("tests/01", "1\r\n"),
        ("files/gen.sh", "echo $1"),
        ("files/val.sh", validator),
        ("files/check.sh", "cmp -s $2 $3 && exit; echo wrong answer not the double >&2; exit 1"),
        ("solutions/right.sh", DOUBLES),
        ("solutions/wraps.sh", WRAPS),
    ];
    package_of(&[&files, changes].concat())
}

pub fn interactive_polygon() -> Sandbox {
    let interactor = r#"<assets><interactor><source path="files/relays.sh"/></interactor>"#;
    polygon(&[("<assets>", interactor)], &[("files/relays.sh", RELAYS)])
}

#[test]
fn missing_tests_are_made_validated_and_judged() {
    for sandbox in [polygon(&[], &[]), interactive_polygon()] {
        for package in ["p", "p.zip"] {
            sandbox.run(&format!("validate {package}")).expect(0, &["tests/03"]);
            sandbox.run(&format!("run {package}")).expect(0, &["2 of 2 submissions as filed", "time limit 5 s"]);
        }
        sandbox.run("run p -- echo 2").expect(1, &["not the double"]);
        assert_eq!(sandbox.list("p/tests"), ["01"]);
    }
}

#[test]
fn the_validator_is_told_the_group() {
    polygon(&[("gen 5", "gen 11")], &[]).run("validate p").expect(1, &["tests/02", "over 10"]);
}

#[test]
fn groups_and_the_checkers_points_give_the_score() {
    let sandbox = polygon(&[], &[]);
    let misses_easy = "read n; echo $((n == 5 ? 0 : 2 * n))";
    assert_eq!([DOUBLES, WRAPS, misses_easy].map(|own| score(&sandbox, "p", own)), [100.0, 30.0, 0.0]);
    let checker = "cmp -s $2 $3 && exit; echo points 12.5 nearly >&2; exit 7";
    let sandbox = polygon(&[("complete-group", "each-test")], &[("files/check.sh", checker)]);
    assert_eq!([DOUBLES, WRAPS].map(|own| score(&sandbox, "p", own)), [100.0, 42.5]);
}

#[test]
fn a_solution_must_do_what_its_tag_says() {
    for (tag, code) in
        [("rejected", 0), ("do-not-run", 0), ("accepted", 1), ("time-limit-exceeded-or-accepted", 1), ("best", 2)]
    {
        polygon(&[("wrong-answer", tag)], &[]).run("run p").expect(code, &[]);
    }
}

#[test]
fn solutions_read_and_write_the_named_files() {
    let edit = (r#"input-file="" output-file="""#, r#"input-file="a.in" output-file="a.out""#);
    let named = |source: &str| format!("({source}) < a.in > a.out");
    let sandbox = polygon(&[edit], &[("solutions/right.sh", &named(DOUBLES)), ("solutions/wraps.sh", &named(WRAPS))]);
    sandbox.run("run p").expect(0, &["2 of 2"]);
    sandbox.run(&format!("run p -- {RIGHT}")).expect(1, &["a.out"]);
}

#[test]
fn a_malformed_problem_xml_is_an_error_with_its_place() {
    for (edit, cause) in [
        (("</assets>", ""), "expected"),
        (("5000", "fast"), "<time-limit>"),
        (("count>3", "count>4"), "<test-count>"),
        (("gen 60", "make 60"), "line 10"),
        (("files/check.sh", "../check.sh"), "outside the package"),
        (("dependency group=\"1\"", "dependency group=\"2\""), "circle"),
    ] {
        polygon(&[edit], &[]).run("validate p").expect(2, &["problem.xml", cause]);
    }
}

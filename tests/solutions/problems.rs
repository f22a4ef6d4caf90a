//! `stress` on the problems in `tests/problems`. Each has a script, a brute force, a right solution and two wrong ones.

use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

/// The wrong solutions whose mistake is one of size, and not of logic.
const OF_SIZE: [(&str, &str); 2] = [("wrong-short-array", "RE"), ("wrong-quadratic", "TLE")];
const HINTS: [(&str, &str); 3] =
    [("wrong-overflow", "overflow-32"), ("wrong-negative", "right-modulo-prime"), ("wrong-leftover", "leftover-state")];

fn folder(problem: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/problems").join(problem)
}

fn prove(problem: &str, options: &str) {
    let sandbox = Sandbox::new();
    let mut wrong = Vec::new();
    for path in folder(problem).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        std::fs::copy(&path, sandbox.path(&name)).unwrap();
        wrong.extend(name.strip_suffix(".cpp").filter(|name| name.starts_with("wrong-")).map(str::to_owned));
    }
    assert_eq!(wrong.len(), 2);
    let stress = |name: &str, code: i32, budget: u32| {
        let options = format!(
            "{options} --clock cpu --budget {budget}tests --shrink-budget {}tests",
            if name == "wrong-quadratic" { 1 } else { 600 }
        );
        let ran =
            sandbox.run(&format!("stress input.ctd --reference brute.cpp {options} --json --save f -- {name}.cpp"));
        ran.expect(code, &[]).json()
    };
    assert_eq!(stress("right", 0, 400)["planned_tests_done"], true);
    for name in wrong {
        let report = stress(&name, 1, 5000);
        let input = sandbox.read("f/failure.in");
        let of = |table: &[(&str, &'static str)]| table.iter().find(|(own, _)| *own == name).map(|&(_, value)| value);
        assert_eq!(report["planned_tests_done"], false, "{report}");
        assert_eq!(report["verdict"], of(&OF_SIZE).unwrap_or("WA"), "{report}");
        // Whether growth can be measured depends on the machine. The unit tests of `stress` name it with a fake clock.
        let is_growth = name == "wrong-quadratic" && report["diagnosis_id"] == "steep-growth";
        assert!(is_growth || report["diagnosis_id"].as_str() == of(&HINTS), "{report}");
        assert!(
            of(&OF_SIZE).is_some() || input.split_whitespace().count() <= 12 && input.len() < 60,
            "{name}: {input}"
        );
        sandbox.run("validate input.ctd f/failure.in").ok();
        sandbox.shell(report["repeat"].as_str().unwrap()).expect(1, &[report["verdict"].as_str().unwrap()]);
    }
}

macro_rules! problems {
    ($($name:ident $($options:literal)?,)*) => {$(
        #[test]
        fn $name() {
            prove(stringify!($name), concat!($($options)?));
        }
    )*};
}

problems! {
    diameter "--generator generator.cpp",
    inversions,
    islands,
    median "--tolerance 1e-6",
    occurrences,
    products,
    ranges,
    route,
    subarray,
}

/// With one sample and one secret test, and with `accepted` as its submissions.
fn subarray_package(accepted: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let read = |name: &str| std::fs::read(folder("subarray").join(name)).unwrap();
    sandbox.write("p/problem.yaml", "name: Subarray\n");
    sandbox.write("p/input_validators/input.ctd", read("input.ctd"));
    for group in ["sample", "secret"] {
        sandbox.write(&format!("p/data/{group}/1.in"), "2\n1 2\n");
        sandbox.write(&format!("p/data/{group}/1.ans"), "3\n");
    }
    accepted.iter().for_each(|(name, source)| sandbox.write(&format!("p/submissions/accepted/{name}"), read(source)));
    ["right.cpp", "wrong-empty.cpp"].into_iter().for_each(|name| sandbox.write(name, read(name)));
    sandbox
}

#[test]
fn a_packages_accepted_submissions_are_the_reference_and_must_agree() {
    let sandbox = subarray_package(&[("a.cpp", "right.cpp")]);
    let report = sandbox.run("stress p --save f --json -- wrong-empty.cpp").expect(1, &[]).json();
    assert_eq!(sandbox.read("f/failure.in"), "1\n-1\n");
    sandbox.shell(report["repeat"].as_str().unwrap()).expect(1, &["WA"]);

    let sandbox = subarray_package(&[("a.cpp", "wrong-empty.cpp"), ("b.cpp", "right.cpp")]);
    sandbox.shell("echo '// It is no copy of a submission.' >> right.cpp").ok();
    sandbox
        .run("stress p --budget 200tests -- right.cpp")
        .expect(0, &["AC", "accepted/b.cpp and the reference disagree"]);
}

/// The script allows a list of one value, and these programs were written for a statement that does not.
#[test]
fn a_test_that_the_jury_did_not_foresee_is_held_against_nobody() {
    let sandbox = subarray_package(&[("a.cpp", "right.cpp"), ("b.cpp", "right.cpp")]);
    let right = folder("subarray");
    let right = std::fs::read_to_string(right.join("right.cpp")).unwrap();
    let needs_two = right.replacen("&n);", "&n); if (n < 2) return 1;", 1);
    sandbox.write("p/submissions/accepted/c.cpp", &needs_two);
    sandbox.write("p/submissions/accepted/d.py", "print(the_other_python)");
    sandbox.write("needs-two.cpp", needs_two + "// It is no copy of a submission.\n");
    sandbox.run("stress p --budget 200tests -- needs-two.cpp").expect(0, &["AC", "accepted/c.cpp crashes on it"]);
    sandbox.run("stress p --budget 2000tests --shrink-budget 600tests --save f -- wrong-empty.cpp").expect(1, &["WA"]);
    assert_eq!(sandbox.read("f/failure.in"), "2\n-1 -1\n");

    let sandbox = subarray_package(&[("a.cpp", "right.cpp")]);
    sandbox.write("p/problem.yaml", "name: Subarray\nvalidation: custom\n");
    let validator = "#!/bin/sh\nread -r n <\"$1\"; [ $n -gt 1 ] || exit 1; cmp -s - \"$2\" && exit 42; exit 43";
    sandbox.write("p/output_validators/own/run", validator);
    sandbox.run("stress p --budget 40tests -- right.cpp").expect(0, &["AC", "dropped, since the output validator"]);
}

#[test]
fn a_reference_that_fails_the_sample_blames_nobody() {
    let sandbox = subarray_package(&[]);
    sandbox.write("p/submissions/accepted/a.py", "print(1234)");
    sandbox.run("stress p --budget 40tests -- right.cpp").expect(1, &["incomplete", "accepted/a.py", "nothing new"]);
}

#[test]
fn a_time_limit_that_is_not_stated_leaves_room_for_the_accepted() {
    let sandbox = subarray_package(&[]);
    let working = |seconds: f64| format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(3)\n");
    sandbox.write("p/submissions/accepted/a.py", working(0.5));
    sandbox.write("slower.py", working(1.5));
    let stress =
        |options: &str| sandbox.run(&format!("stress p --budget 1test --shrink-budget 1test {options} -- slower.py"));
    stress("").expect(0, &["AC", "states no time limit"]);
    stress("--time-limit 1").expect(1, &["TLE"]);
}

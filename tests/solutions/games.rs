//! `stress` on the submissions in `data`.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{self, PROBLEMS, Sandbox};

/// Mistakes that need many piles to show, and the most that the shrunk case may have.
const OF_SIZE: [(&str, usize); 3] = [("product-overflow", 21), ("negative-result", 20), ("table-one-short", 100_000)];

/// Stress-tests each submission filed under `verdict`, and gives `check` its name, report and input.
fn for_each(verdict: &str, options: &str, check: impl Fn(&str, &Value, &str)) {
    let sandbox = Sandbox::new();
    let mut tried = 0;
    for problem in PROBLEMS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("data/{problem}/submissions/{verdict}"));
        for source in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
            let name = source.file_stem().unwrap().to_str().unwrap();
            let path = shlex::try_quote(source.to_str().unwrap()).unwrap();
            let command = if path.contains(".py") {
                format!("python3 {path}")
            } else {
                sandbox.shell(&format!("g++ -O2 -w -o solution {path}")).ok();
                "./solution".to_owned()
            };
            let ran =
                sandbox.run(&format!("stress {problem} --json --save failure --clock cpu {options} -- {command}"));
            let report = ran.expect((verdict != "accepted").into(), &[]).json();
            let input = report["input_path"].as_str().map(|path| sandbox.read(path)).unwrap_or_default();
            check(name, &report, &input);
            if !input.is_empty() {
                sandbox.pipe(&format!("validate {problem}"), input).ok();
            }
            tried += 1;
        }
    }
    assert!(tried > 0);
}

#[test]
fn right_ones_pass() {
    for_each("accepted", "--budget 40tests --time-limit 60", |name, report, _| {
        assert_eq!(report["verdict"], "AC", "{name}")
    });
}

#[test]
fn wrong_ones_are_shrunk_and_named() {
    for_each("wrong_answer", "--budget 2000tests --time-limit 60 --shrink-budget 300tests", |name, report, input| {
        assert_eq!((&report["verdict"], &report["diagnosis_id"]), (&"WA".into(), &name.into()), "{report}");
        let lines: Vec<usize> = input.lines().skip(1).map(|line| line.split(' ').count()).collect();
        let piles = if lines == [2] { 2 } else { lines.iter().skip(1).step_by(2).sum() };
        match OF_SIZE.iter().find(|(mistake, _)| *mistake == name) {
            Some(&(_, most)) => assert!(piles <= most, "{name}: {piles} piles"),
            None => assert!(lines[0] == 1 && piles <= 6 || lines == [2], "{name}: {input}"),
        }
        assert!(piles > 6 || report["tests"].as_u64() < Some(100), "{name} was found late: {report}");
    });
    for_each("partially_accepted", "--time-limit 60 --shrink-budget 300tests", |_, report, input| {
        assert_eq!((&report["diagnosis"], input), (&Value::Null, "1\n1 101\n"))
    });
}

#[test]
fn a_later_case_that_goes_wrong_is_not_always_leftover_state() {
    let sandbox = Sandbox::new();
    let right = sandbox::data("ankgame/submissions/accepted/plain.cpp");
    for (old, new, diagnosis) in [
        (
            "scanf(\"%lld\", &pile);",
            "{ int narrow = 0; std::cin >> narrow; pile = narrow; }",
            "piles-in-32-bits".into(),
        ),
        ("while (cases--)", "for (cases = std::min(cases, 999); cases--;)", Value::Null),
    ] {
        sandbox.write("a.cpp", format!("#include <iostream>\n{}", right.replace(old, new)));
        let ran = sandbox.shell(
            "g++ -O2 -w a.cpp && stonemill stress ankgame --time-limit 60 --shrink-budget 300tests --json -- ./a.out",
        );
        assert_eq!(ran.expect(1, &[]).json()["diagnosis_id"], diagnosis);
    }
}

#[test]
fn slow_ones_time_out() {
    for_each(
        "time_limit_exceeded",
        "--budget 2000tests --time-limit 500ms --shrink-budget 1test",
        |name, report, _| {
            assert_eq!(report["verdict"], "TLE", "{name}");
            // Whether growth can be measured depends on the machine. The unit tests of `stress` name it with a fake clock.
            let diagnosis = report["diagnosis_id"].as_str();
            let may_be_unnamed = ["stone-by-stone", "quadratic-counting"].contains(&name);
            assert!(diagnosis == Some(name) || may_be_unnamed && diagnosis.is_none(), "{report}");
        },
    );
}

#[test]
fn crashing_and_hungry_ones_are_told_apart() {
    for_each("run_time_error", "--time-limit 30 --memory-limit 64MiB", |name, report, _| {
        assert_eq!(report["verdict"], if name == "crash" { "RE" } else { "MLE" });
        assert_eq!(
            report["signal"] == "SIGABRT" && report["stderr"].as_str().unwrap().contains("out_of_range"),
            name == "crash"
        );
    });
}

#[test]
fn an_exported_packages_submissions_are_as_filed() {
    let sandbox = Sandbox::new();
    sandbox.run("package puppygm --format kattis -o game").ok();
    sandbox.run("validate game").expect(0, &["accepts it"]);
    let report = sandbox.run("run game --json").expect(0, &["partially_accepted/"]).json();
    assert_eq!([&report["findings"], &report["unchecked"], &report["warnings"]], [&json!([]); 3]);
    for submission in report["tests"].as_array().unwrap() {
        let is_accepted = submission["name"].as_str().unwrap().starts_with("accepted/");
        assert_eq!(submission["score"] == 100.0, is_accepted, "{submission}");
    }
}

#[test]
fn slowness_is_put_down_only_to_what_was_measured() {
    let sandbox = Sandbox::new();
    let right = sandbox::data("ankgame/submissions/accepted/plain.cpp");
    for (each_pile, diagnosis) in [
        (
            "static std::map<long long, int> seen; seen[pile]++; for (volatile int idle = 0; idle < 20000; idle += 1) {}",
            Value::Null,
        ),
        (
            "static std::unordered_map<long long, int> seen; if (&pile == &piles[0]) seen = decltype(seen)(); seen[pile]++;",
            "killer-input".into(),
        ),
    ] {
        let read = "scanf(\"%lld\", &pile);";
        let source = right.replace(read, &format!("{{ {read} {each_pile} }}"));
        sandbox.write("a.cpp", format!("#include <map>\n#include <unordered_map>\n{source}"));
        let report = sandbox.run("stress ankgame --clock cpu --json -- a.cpp").expect(1, &[]).json();
        assert_eq!((&report["verdict"], &report["diagnosis_id"]), (&"TLE".into(), &diagnosis), "{report}");
    }
}

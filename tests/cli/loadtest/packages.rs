//! Which programs are sent, and what is expected of them.

use serde_json::{Value, json};

use super::{column, with_package};
use crate::sandbox::Sandbox;

/// Picks all folders but `probes`.
const SUBMISSIONS: &str = "--only '[a-oq-z]*/*'";
const ACCEPT: &str = "--json --submit 'sh -c \"cp $0 sent; echo AC\"'";

#[test]
fn every_format_sends_what_its_manifest_lists() {
    let sandbox = Sandbox::new();
    for (format, path) in [("kattis", "k"), ("dmoj", "d"), ("domjudge", "j.zip"), ("flat", "f.zip"), ("bapc", "b.kpp")]
    {
        let limits = "--time-limit 0.5 --memory-limit 128MiB --output-limit 4MiB";
        sandbox.run(&format!("package puppygm --format {format} {limits} -o {path}")).ok();
        let report =
            sandbox.run(&format!("loadtest {path} {ACCEPT}")).expect(1, &["at 0.5 s", "at 128 MiB", "at 4 MiB"]);
        let (report, sent) = (report.json(), column(&report.json(), "name"));
        assert_eq!(report["notes"], json!([]));
        assert_eq!((sent.matches("probes/").count(), sent.split(' ').count()), (12, 22), "{format}");
    }
    let manifest: Value = serde_json::from_str(&sandbox.read("d/expected.json")).unwrap();
    let programs = manifest["programs"].as_array().unwrap();
    assert!(programs.iter().all(|program| sandbox.path("d").join(program["path"].as_str().unwrap()).is_file()));
    let over = json!({ "path": "probes/memory-over.cpp", "expected": "MLE", "allowed": ["MLE", "RE"], "probe": "memory-over" });
    assert!(programs.contains(&over));

    sandbox
        .run(&format!("loadtest d --only memory-over.cpp --memory-limit 64MiB {ACCEPT}"))
        .expect(1, &["used 80 MiB"]);
    assert_eq!(sandbox.read("sent"), sandbox.read("d/probes/memory-over.cpp").replace("= 160;", "= 80;"));
}

#[test]
fn a_submission_is_left_out_if_the_limits_would_change_its_verdict() {
    let sandbox = Sandbox::new();
    for (limits, name, is_sent) in [
        ("", "greedy-halving", true),
        ("--time-limit 3", "greedy-halving", false),
        ("--memory-limit 512MiB", "memory-hog", true),
        ("--memory-limit 2GiB", "memory-hog", false),
        ("--memory-limit 64MiB", "plain.py", false),
    ] {
        let report = sandbox.run(&format!("loadtest puppygm {limits} {ACCEPT}")).json();
        assert_eq!(column(&report, "name").contains(name), is_sent, "{limits}");
    }
}

#[test]
fn a_packages_own_rules_say_what_is_allowed() {
    let sandbox = with_package();
    sandbox
        .write("sum/submissions/time_limit_exceeded/d.cpp", "// @EXPECTED_RESULTS@: TIMELIMIT, WRONG-ANSWER\r\nWA\n");
    sandbox.write("sum/submissions/time_limit_exceeded/e/main.cpp", "TLE\n");
    sandbox.write("sum/submissions/time_limit_exceeded/f/main.cpp", "");
    sandbox.write("sum/submissions/time_limit_exceeded/f/more.h", "");
    sandbox.write("sum/submissions/misfiled/g.cpp", "");
    let skipped = ["exceeded/f is not sent: it has several files", "g.cpp is not sent: no verdict is expected"];
    let report = sandbox.run(&format!("loadtest sum {SUBMISSIONS} --submit cat --json")).expect(1, &skipped).json();
    assert_eq!((&report["verdict"], report["unchecked"].as_array().unwrap().len()), (&json!("incomplete"), 2));
    sandbox.run(&format!("loadtest sum {SUBMISSIONS} --submit cat --allow-incomplete")).expect(0, &skipped);
    assert_eq!(column(&report, "allowed"), r#"["AC"] ["RE","MLE"] ["TLE","WA"] ["TLE"] ["WA"]"#);

    sandbox.write("sum/problem.yaml", "problem_format_version: 2025-09\n");
    let rules = "accepted/a.cpp: {}\nmisfiled: {permitted: [AC, WA, TLE], required: [TLE]}\n";
    sandbox.write("sum/submissions/submissions.yaml", rules);
    let report = sandbox.run("loadtest sum --submit cat --only misfiled --json").json();
    assert_eq!(column(&report, "allowed"), r#"["TLE","WA"]"#);
}

#[test]
fn a_picked_program_that_cannot_be_sent_is_a_gap() {
    let sandbox = with_package();
    sandbox.write("sum/submissions/misfiled/g.cpp", "");
    sandbox.run("loadtest sum --submit cat --only '?.cpp'").expect(1, &["incomplete: ", "g.cpp is not sent"]);
    sandbox.run("loadtest sum --submit cat --only accepted").expect(0, &["ok: 1 of 1"]);
}

#[test]
fn a_manifest_is_checked() {
    let sandbox = with_package();
    let manifest = |version: u32, seconds: f64, expected: &str| {
        let programs = [("submissions/wrong_answer/c.cpp", expected), ("../outside.cpp", "AC")];
        let programs = programs.map(|(path, expected)| json!({ "path": path, "expected": expected }));
        json!({ "version": version, "time_seconds": seconds, "memory_mib": 64, "output_mib": 8, "programs": programs })
    };
    for (text, code, phrase) in [
        (format!("\u{feff}{}\r\n", manifest(1, 1.0, "CE")), 1, "c.cpp got WA, not CE"),
        (manifest(1, 1.0, "WA").to_string(), 1, "not checked: ../outside.cpp is in expected.json, but not among"),
        (manifest(2, 1.0, "WA").to_string(), 2, "its version is 2"),
        (manifest(1, -1.0, "WA").to_string(), 2, "each limit must be from"),
        (manifest(1, 1.0, "fine").to_string(), 2, "\"fine\" is none of"),
        ("{\n,".to_owned(), 2, "sum/expected.json: key must be a string at line 2"),
    ] {
        sandbox.write("sum/expected.json", text);
        sandbox.run("loadtest sum --only '[co]*.cpp' --submit cat").expect(code, &[phrase]);
    }
}

#[test]
fn any_package_gets_probes_or_is_incomplete() {
    let sandbox = with_package();
    sandbox.write("sum/data/secret/1.in", "1\n");
    let probes = || {
        let ran = sandbox.run(&format!("loadtest sum {ACCEPT}")).expect(1, &[]).json();
        (
            column(&ran, "name")
                .split(' ')
                .filter(|name| name.starts_with("probes/"))
                .map(str::to_owned)
                .collect::<Vec<_>>(),
            ran,
        )
    };
    sandbox.write("sum/submissions/accepted/b.py", "print(1)\n");
    let (names, report) = probes();
    assert!(names.len() == 13 && names.iter().all(|name| name.ends_with(".cpp")), "{names:?}");
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert!(
        report["findings"][0].as_str().unwrap().contains("the time limit at 2.5 s, nor the memory limit at 64 MiB")
    );

    // Python has no probe of the stack, and an interactor reads no blank lines.
    sandbox.write("sum/submissions/accepted/a.cpp", "int main() { _exit(0); }\n");
    assert!(probes().0.len() == 12 && probes().0[0] == "probes/fixed-work.py");
    sandbox.write("sum/problem.yaml", "validation: custom interactive\n");
    assert_eq!(probes().0.len(), 10);

    let sandbox = Sandbox::new();
    sandbox.write("p/problem.yaml", "");
    sandbox.write("p/.timelimit", "1");
    sandbox.write("p/submissions/accepted/a.hs", "AC");
    sandbox
        .run("loadtest p --submit cat")
        .expect(1, &["incomplete: ", "not checked: probes of the limits cannot be made"]);
    sandbox.run("loadtest p --submit cat --only accepted").expect(0, &["ok: "]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_time_limit_that_is_not_stated_comes_from_the_submissions() {
    let sandbox = Sandbox::new();
    sandbox.write("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_resolution: 30}\n");
    sandbox.write("p/submissions/accepted/a.sh", "echo 1\n");
    sandbox.write("p/data/secret/1.in", "1\n");
    sandbox.write("p/data/secret/1.ans", "1\n");
    let report =
        sandbox.run(&format!("loadtest p --only accepted {ACCEPT}")).expect(0, &["states no time limit"]).json();
    assert_eq!(report["limits"]["time_seconds"], 30.0);
}

//! There is one judge, and it gives a package's verdicts as the package's own judge does.

#![cfg(target_os = "linux")]

use crate::kattis::{NEW, RIGHT, package, rust};
use crate::sandbox::Sandbox;

#[test]
fn run_stress_and_bench_give_one_verdict_for_one_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("1.in", "1\n1 2\n");
    for (script, verdict, reason) in [
        ("exit 3", "RE", "it ended with exit code 3"),
        ("yes", "OLE", "it printed more than"),
        ("sleep 60", "TLE", "it was still running after"),
    ] {
        sandbox.write("a.sh", script);
        let limit = if verdict == "TLE" { "--time-limit 100ms" } else { "--time-limit 60" };
        sandbox.run(&format!("run puppygm 1.in {limit} -- sh a.sh")).expect(1, &[verdict, reason]);
        sandbox.run(&format!("stress puppygm {limit} --shrink-budget 1test -- sh a.sh")).expect(1, &[verdict, reason]);
        let bench = format!("bench puppygm 1.in --runs 1 --rows solve --threads 1 {limit} --vs 'sh a.sh'");
        sandbox.run(&bench).expect(1, &[reason]);
    }
}

#[test]
fn stress_holds_a_solution_to_the_time_limit_that_run_infers() {
    // Whatever the processor, this takes a little over 0.2 s of it. Ten times that is rounded up to 3 s.
    let ran =
        "std::fs::read_to_string(\"/proc/self/schedstat\").unwrap().split(' ').next().unwrap().parse::<u64>().unwrap()";
    let slow = rust(&format!("{{ while {ran} < 210_000_000 {{}} 2 * n }}"));
    let sandbox =
        package(&[("problem.yaml", "limits: {time_multiplier: 10}"), ("submissions/accepted/slow.rs", &slow)]);
    let limit = |command: String| sandbox.run(&command).expect(0, &[]).json()["time_limit_seconds"].as_f64().unwrap();
    let stress = format!("stress p --budget 1test --json -- {RIGHT}");
    assert_eq!(["run p --json".to_owned(), format!("run p --json -- {RIGHT}"), stress].map(limit), [3.0; 3]);
}

#[test]
fn an_accepted_submission_is_never_blamed() {
    // Both are right on the package's tests. The script allows 100, where they part ways.
    let right = rust("2 * n");
    let partly = rust("2 * n % 200");
    let sandbox = package(&[("submissions/accepted/a.rs", &right), ("submissions/accepted/b.rs", &partly)]);
    sandbox.write("copy.rs", &partly);
    for solution in ["p/submissions/accepted/b.rs", "copy.rs", "sh -c 'read n; echo $((2 * n % 200))'"] {
        let report = sandbox.run(&format!("stress p --time-limit 30 --json -- {solution}")).json();
        assert!(report["findings"] == serde_json::json!([]) && report.to_string().contains("b.rs"), "{report}");
    }
    sandbox
        .run("stress p --time-limit 30 --save failure -- sh -c 'read n; echo $((n == 1 ? 3 : 2 * n))'")
        .expect(1, &["WA"]);
}

#[test]
fn a_solution_that_only_shares_a_file_with_an_accepted_submission_is_blamed() {
    let helper = "pub fn twice(n: u64) -> u64 { 2 * n }";
    let main = format!("mod helper; {}", rust("helper::twice(n)"));
    let sandbox = package(&[("submissions/accepted/a/main.rs", &main), ("submissions/accepted/a/helper.rs", helper)]);
    sandbox.write("mine/main.rs", &main);
    sandbox.write("mine/helper.rs", helper.replace("2 * n", "2 * n % 200"));
    sandbox.write("wrong.sh", "read n; echo $((2 * n % 200))");
    for solution in ["mine/main.rs", "sh wrong.sh p/submissions/accepted/a/helper.rs"] {
        sandbox.run(&format!("stress p --time-limit 30 --save failure -- {solution}")).expect(1, &["WA: "]);
    }
}

#[test]
fn a_packages_output_limit_is_exact() {
    let limit = 1 << 20;
    let padded = |spaces: usize| format!("printf '2%{spaces}s' ''");
    let sandbox = package(&[("problem.yaml", "limits: {output: 1}")]);
    for (script, code, verdict) in [(padded(limit - 1), 0, "AC"), (padded(limit), 1, "OLE")] {
        sandbox.write("a.sh", script);
        sandbox.run("run p p/data/sample -- sh a.sh").expect(code, &[verdict]);
    }
    sandbox.write("a.sh", format!("echo 2; {} >&2", padded(limit)));
    sandbox.run("run p p/data/sample -- sh a.sh").expect(0, &["AC"]);
    sandbox.write("p/problem.yaml", format!("{NEW}limits: {{output: 1}}"));
    sandbox.run("run p p/data/sample -- sh a.sh").expect(1, &["OLE", "standard error"]);
}

#[test]
fn a_packages_default_validator_compares_raw_bytes() {
    let sandbox = package(&[]);
    for output in [&b"\xef\xbb\xbf2\n"[..], b"\xff\xfe2\0\n\0", b"2\n\x1a", b"2\xc2\xa0", &crate::sandbox::gzip("2\n")]
    {
        sandbox.write("output", output);
        sandbox.write("p/data/sample/1.ans", "2\n");
        sandbox.run("run p p/data/sample -- cat output").expect(1, &["WA"]);
        // Bytes equal to the answer's are right, whatever they are.
        sandbox.write("p/data/sample/1.ans", output);
        for problem in ["p", "any"].into_iter().filter(|_| output[0] != 0x1f) {
            sandbox.run(&format!("run {problem} p/data/sample -- cat output")).expect(0, &["AC"]);
        }
    }
}

#[test]
fn the_line_that_repeats_a_failure_works_whatever_the_names() {
    let sandbox = Sandbox::new();
    sandbox.write("two.rs", "fn main() { print!(\"2\") }");
    for (script, folder) in [("a\nb.ctd", "saved"), ("it's.ctd", "-saved"), ("s.ctd", "caf$(printf '\\351')")] {
        sandbox.write(script, "INT(1, 1) NEWLINE");
        let stress = format!("stonemill stress \"{script}\" --reference 'echo 1' --save=\"{folder}\" -- two.rs");
        sandbox.shell(&format!("{stress} | sed -n 's/^Repeat it: //p' > line; bash line")).expect(1, &["WA: 1 test"]);
    }
}

//! `--submit`, and what all ways to a judge share.

use serde_json::json;

use super::{column, with_package};
use crate::sandbox::{Ran, Sandbox, wait_until};

/// Gives each probe its verdict, or else the one that follows its name among the arguments.
const PROBE_JUDGE: &str = r#"
for source; do :; done
name=$(basename "$source" .cpp)
while [ $# -gt 1 ]; do [ "$1" != "$name" ] || { echo "$2"; exit; }; shift; done
case $name in
time-over | sleep) echo timelimit ;; memory-over | exit-code) echo run-error ;; output-over) echo OLE ;;
compile-error) echo 'Compilation Error' ;; *) echo correct ;;
esac"#;

#[test]
fn each_program_is_sent_once_and_alone() {
    let sandbox = with_package();
    sandbox
        .write("judge", "mkdir busy || exit; echo \"$1\" >>sent; echo judging; cat \"$1\"; echo; rmdir busy; exit 1");
    let report = sandbox.run("loadtest sum --only '?.*' --submit 'sh judge' --json").expect(0, &[]).json();
    assert_eq!(column(&report, "name"), "accepted/a.cpp run_time_error/b.py wrong_answer/c.cpp");
    assert_eq!([column(&report, "expected"), column(&report, "verdict")], ["AC RE WA"; 2]);
    assert_eq!((&report["mismatches"], &report["findings"]), (&json!(0), &json!([])));
    assert!(["p50", "max"].iter().all(|key| report["latency_seconds"][key].as_f64() > Some(0.0)));
    assert!(["p95", "p99"].iter().all(|key| report["latency_seconds"][key].is_null()));
    assert_eq!(sandbox.read("sent").lines().count(), 3);
    assert_eq!(sandbox.list("."), ["judge", "sent", "sum"]);
}

#[test]
fn a_finding_names_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("judge", PROBE_JUDGE);
    let findings = |faults: &str, limits: &str| {
        let ran = sandbox.run(&format!("loadtest puppygm --only probes {limits} --json --submit 'sh judge {faults}'"));
        ran.expect((!faults.is_empty()).into(), &[]).json()["findings"].clone()
    };
    assert_eq!(findings("", ""), json!([]));
    let assert_names = |findings: serde_json::Value, facts: [&str; 3]| {
        let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings}") };
        assert!(facts.iter().all(|fact| finding.as_str().unwrap().contains(fact)), "{finding}");
    };
    for (faults, facts) in [
        ("time-over AC", ["time limit", "not enforced", "1.5 s"]),
        ("time-under TLE", ["time limit", "below 1 s", "0.75 s"]),
        ("sleep AC", ["wall clock", "1 s", "8 s"]),
        ("memory-over AC", ["memory limit", "not enforced", "320 MiB"]),
        ("memory-under MLE", ["memory limit", "below 256 MiB", "192 MiB"]),
        ("output-over AC", ["output limit", "not enforced", "10 MiB"]),
        ("output-under OLE", ["output limit", "below 8 MiB", "6 MiB"]),
        ("recursion RE", ["stack", "64 MiB", "RE"]),
        ("stderr TLE", ["standard error", "0.5 MiB", "TLE"]),
        ("exit-code AC", ["exit code", "not checked", "3"]),
        ("time-over WA", ["probes/time-over.cpp", "WA", "TLE"]),
    ] {
        assert_names(findings(faults, ""), facts);
    }
    assert_names(findings("time-over AC", "--time-limit 2.5"), ["time limit", "2.5 s", "3.75 s"]);
    // Too little memory explains the recursion, and a judge that fails a plain program explains nothing.
    assert_names(findings("memory-under RE recursion RE", ""), ["memory limit", "below 256 MiB", "RE"]);
    assert_eq!(findings("fixed-work RE memory-under RE", "")[1], "probes/memory-under.cpp got RE, not AC");
    let slow = sandbox.run("loadtest puppygm --only probes --memory-limit 2GiB --submit 'sh judge memory-under TLE'");
    slow.expect(1, &["incomplete: ", "not checked: ", "memory limit"]);
}

#[test]
fn what_gives_no_verdict_is_lost_with_its_cause() {
    let sandbox = with_package();
    for (command, code, phrase) in [
        ("./absent", 2, "no submission reached the judge: cannot start ./absent"),
        ("sh -c \"echo refused >&2; exit 7\"", 2, "the command failed (exit status: 7): refused"),
        ("./absent' --concurrency '5", 2, "no submission reached the judge: cannot start ./absent"),
        ("true", 1, "no verdict"),
        ("sh -c \"printf \\\"AC\\nsoon\\033[2J\\\"\"", 1, "printed \"soon\\u{1b}[2J\", which is not a verdict"),
        ("sh -c \"grep -v WA $0\"", 1, "1 submission was lost: the command failed"),
    ] {
        sandbox.run(&format!("loadtest sum --only '?.*' --submit '{command}'")).expect(code, &[phrase]);
    }
    sandbox.write("chatty", "head -c 5000000 /dev/zero | tee /dev/stderr; echo; printf '%s\\r\\n' $(cat \"$1\")");
    sandbox.run("loadtest sum --only '?.*' --submit 'sh chatty'").expect(0, &[]);
}

#[cfg(target_os = "linux")]
fn wait_for_end_of(sandbox: &Sandbox, ids: &str) {
    let is_alive =
        |id: &str| std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    wait_until(|| !sandbox.read(ids).lines().any(is_alive));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_is_bounded_in_time_and_leaves_no_process() {
    let sandbox = with_package();
    sandbox.write("judge", "sleep 600 & echo $! >>ids; wait");
    let report = sandbox.run("loadtest sum --only '?.*' --submit 'sh judge' --submissions 50 --timeout 500ms --json");
    let report = report.expect(1, &["no verdict within 500ms", "3 submissions in a row timed out"]).json();
    assert_eq!((column(&report, "verdict"), &report["unsent"]), ("LOST LOST LOST".into(), &json!(47)));
    let ran = sandbox.run("loadtest sum --only '?.*' --submit 'sh judge' --concurrency 2 --idle 0 --max-time 500ms");
    ran.expect(1, &["2 submissions were lost: the run reached --max-time", "98 not sent"]);
    wait_for_end_of(&sandbox, "ids");
    for (load, phrase) in [
        ("--rate 1 --submissions 4000", "do not fit in --max-time, 1h"),
        ("--submissions 100001", "100001 is not in"),
        ("--rate 0", "from 0.001"),
        ("--rate NaN", "from 0.001"),
        ("--rate 30/parsec", "such as 2 or 30/min"),
        ("--rate 30/min --submissions 2000", "at 0.5 a second do not fit"),
        ("--rate 1000 --duration 2min", "120000 submissions"),
        ("--duration 1h", "--duration must be below --max-time"),
        ("--duration 1 --submissions 1", "cannot be used with"),
        ("--capacity --rate 1", "cannot be used with"),
        ("--speed 2", "--replay"),
        ("--speed 2 --rate 1", "cannot be used with"),
        ("--baseline judge", "this is not a report of `loadtest --json`"),
        ("--rate 1 --concurrency 2", "cannot be used with"),
        ("--rate 1 --submissions 3 --idle 3", "--idle must be below"),
        ("--only absent", "matches no program"),
        ("--svg no/such.svg", "cannot write"),
    ] {
        sandbox.run(&format!("loadtest sum --only '?.*' --submit 'touch sent' {load}")).expect(2, &[phrase]);
    }
    sandbox.run("loadtest any --submit 'touch sent'").expect(2, &["has no submissions"]);
    assert!(!sandbox.path("sent").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_gives_the_report_so_far() {
    use std::os::unix::process::ExitStatusExt;
    let sandbox = with_package();
    sandbox.write("judge", "grep AC \"$1\" || { sleep 600 & echo $! >id; mv id ids; wait; }");
    let child = sandbox.spawn("loadtest sum --only '?.*' --submit 'sh judge' --json --svg chart.svg");
    wait_until(|| sandbox.path("ids").exists());
    sandbox.signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.signal(), column(&report, "verdict")), (Some(2), "AC".into()));
    assert_eq!(json!([report["verdict"], report["unfinished"], report["unsent"]]), json!(["interrupted", 1, 1]));
    assert_eq!(sandbox.list("."), ["chart.svg", "ids", "judge", "sum"]);
    wait_for_end_of(&sandbox, "ids");
}

#[test]
fn times_are_compared_and_flips_are_found() {
    let sandbox = with_package();
    // The three idle runs come first. Of the others, each waits until a second one has begun.
    let judge = r#"
        number=1; until mkdir "run$number" 2>/dev/null; do number=$((number + 1)); done
        seconds=0.$number; verdict=$(cat "$1")
        if [ $number -gt 3 ]; then seconds=0.9; until [ -d run5 ]; do sleep 0.01; done; fi
        if [ $verdict = WA ] && mkdir flipped 2>/dev/null; then verdict=AC; fi
        echo "{\"verdict\": \"$verdict\", \"seconds\": $seconds, \"memory_bytes\": 5e6}""#;
    sandbox.write("judge", judge);
    let ran = sandbox.run("loadtest sum --only '?.*' --submit 'sh judge' --submissions 30 --concurrency 27 --json");
    let report = ran
        .expect(
            1,
            &[
                "the verdict of wrong_answer/c.cpp flips: it got AC, not WA (1 of 7 times)",
                "took 0.200 s alone, and 0.900 s under load",
            ],
        )
        .json();
    let idle = &report["measured_seconds"]["idle"];
    let loaded = &report["measured_seconds"]["under_load"];
    assert_eq!(json!([idle["min"], idle["p50"], idle["max"], loaded["min"]]), json!([0.1, 0.2, 0.3, 0.9]));
    assert_eq!(json!([report["mismatches"], report["submissions"][29]["memory_bytes"]]), json!([1, 5_000_000]));
}

#[test]
fn a_thousand_are_in_flight_within_the_usual_limit_on_files() {
    let sandbox = with_package();
    // Each waits at a gate, which opens only when all have come.
    sandbox.write("judge", "exec 3<gate; echo >>come; read -r nothing <&3; read -r verdict <\"$1\"; echo $verdict");
    let script = "mkfifo gate; touch come; ulimit -Sn 1024
        (exec 3<>gate; for i in $(seq 1200); do [ $(wc -l <come) = 1000 ] && break; sleep 0.1; done) >/dev/null 2>&1 &
        stonemill loadtest sum --only '?.*' --submit 'sh judge' --submissions 1000 --concurrency 1000 --timeout 150 --json";
    let report = sandbox.shell(script).expect(0, &[]).json();
    let lengths = report["queue"].as_array().unwrap().iter().map(|point| point["length"].as_u64().unwrap());
    assert_eq!((lengths.max(), sandbox.read("come").len()), (Some(1000), 1000));
}

#[test]
fn the_table_and_the_chart_keep_names_as_text() {
    let sandbox = with_package();
    sandbox.write("sum/submissions/accepted/<b>&\x1b.cpp", "WA\n");
    std::fs::rename(sandbox.path("sum"), sandbox.path("a<i>&")).unwrap();
    let Ran { stdout, .. } = sandbox
        .run("loadtest 'a<i>&' --only accepted --only '?.*' --submit cat --rate 1000 --submissions 8 --svg c.svg")
        .expect(1, &["accepted/<b>&\\u{1b}.cpp  AC        WA x2", "throughput: ", "queue over time: ", "6 of 8"]);
    assert!(!stdout.contains('\x1b'));
    let chart = sandbox.read("c.svg");
    let chart = roxmltree::Document::parse(&chart).unwrap();
    assert!(chart.descendants().any(|node| node.text().is_some_and(|text| text.contains("a<i>& on the command cat"))));
    // A dot for each submission, and three in the legend.
    assert_eq!(chart.descendants().filter(|node| node.has_tag_name("circle")).count(), 11);
}

//! No false pass, and one finding for each cause.

use serde_json::json;

use super::{assert_findings, column, with_package};
use crate::sandbox::{Ran, Sandbox};

/// Gives each program the verdict of its folder or its name, after `fault` has had its say on `$verdict` and `$more`.
fn judged_with(sandbox: &Sandbox, arguments: &str, fault: &str) -> Ran {
    let judge = r#"
        case $1 in
        *wrong* | *partially*) verdict=WA ;; *exceeded* | *time-over* | *sleep*) verdict=TLE ;;
        *run_time* | *exit-code* | *memory-over*) verdict=RE ;; *output-over*) verdict=OLE ;;
        *compile-error*) verdict=CE ;; *) verdict=AC ;;
        esac
        turn=1; until mkdir "turns/$turn" 2>/dev/null; do turn=$((turn + 1)); done"#;
    sandbox
        .write("judge", format!("{judge}\n{fault}\necho \"{{\\\"verdict\\\": \\\"$verdict\\\"${{more:+, $more}}}}\""));
    sandbox.shell("rm -rf turns; mkdir turns").ok();
    sandbox.run(&format!("loadtest {arguments} --submit 'sh judge' --json"))
}

/// The package `sum`, with a sample and three secret tests.
fn with_tests() -> Sandbox {
    let sandbox = with_package();
    for name in ["sample/1", "secret/a", "secret/b/max", "secret/c"] {
        sandbox.write(&format!("sum/data/{name}.in"), "1\n");
    }
    sandbox.write("sum/submissions/accepted/d.py", "");
    sandbox.write("sum/submissions/time_limit_exceeded/e.cpp", "");
    sandbox
}

#[test]
fn each_cause_is_named_once() {
    let sandbox = with_tests();
    for (fault, findings) in [
        ("", &[][..]),
        (r#"more='"tests": 4, "seconds": 2.5, "memory_bytes": 67108864'"#, &[]),
        ("verdict=AC", &["every program that compiles is accepted"]),
        ("[ $verdict = CE ] || verdict=AC", &["every program that compiles is accepted"]),
        ("[ $verdict = WA ] && verdict=AC", &["the checker accepts everything"]),
        (
            r#"case $1 in *.py) verdict=CE more='"detail": "no python3"' ;; esac"#,
            &["Python does not compile: every program in it got CE: no python3"],
        ),
        ("case $1 in *.cpp) verdict=CE ;; esac", &["C++ does not compile"]),
        ("[ $verdict = TLE ] && verdict=AC", &["the time limit is not enforced at 2.5 s"]),
        (
            r#"case $verdict in AC | TLE) verdict=WA more='"test": 3' ;; esac"#,
            &["right programs fail on test 3 (secret/b/max)"],
        ),
        (
            r#"case $1 in */d.py) verdict=WA more='"test": 1' ;; esac"#,
            &["accepted/d.py got WA on test 1 (sample/1), not AC"],
        ),
        (
            r#"case $1 in *time-under*) verdict=TLE more='"test": 1' ;; *accepted*) verdict=TLE more='"test": 3' ;; esac"#,
            &["the time limit is below 2.5 s"],
        ),
        ("case $verdict in AC | TLE) verdict=WA ;; esac", &["every right program fails"]),
        (r#"more='"tests": 3'; case $1 in */c.cpp) verdict=AC ;; esac"#, &["the judge holds 3 of the 4 tests"]),
        (
            r#"more='"seconds": 9, "memory_bytes": 4e9'"#,
            &["the time limit is not enforced at 2.5 s: ", "the memory limit is not enforced at 64 MiB: "],
        ),
    ] {
        assert_findings(judged_with(&sandbox, "sum", fault), findings);
    }
}

#[test]
fn a_game_knows_its_tests() {
    let sandbox = Sandbox::new();
    sandbox.run("package puppygm --format oj -o p").ok();
    let count = sandbox.list("p/test").len() / 2;
    for problem in ["puppygm", "p"] {
        let holding = |tests| {
            judged_with(&sandbox, &format!("{problem} --only fast.cpp"), &format!(r#"more='"tests": {tests}'"#))
        };
        assert_findings(holding(count), &[]);
        assert_findings(holding(count - 1), &[&format!("holds {} of the {count} tests", count - 1)]);
    }
}

#[test]
fn a_busy_host_is_told_from_a_low_limit() {
    let sandbox = with_package();
    let timing_out = |options: &str, how: &str| {
        judged_with(
            &sandbox,
            &format!("sum --only time-under.cpp --only accepted {options}"),
            &format!("case $1 in *time-under*) {how} ;; esac"),
        )
    };
    assert_findings(timing_out("", r#"verdict=TLE more='"seconds": 1.25'"#), &["the time limit is below 2.5 s"]);
    for (options, how, sign) in [
        ("", r#"verdict=TLE more='"seconds": 2.6'"#, "was charged 2.600 s"),
        ("", r#"verdict=TLE more="\"seconds\": 0.$turn""#, "stopped after 0.200 s in one run, and after 0.400 s"),
        ("", "verdict=WTL", "ran out of wall time"),
        ("", "[ $turn = 2 ] && verdict=TLE", "only at times"),
        ("--concurrency 4 --submissions 4", "[ $turn -le 4 ] && verdict=TLE", "under load, and not when it ran alone"),
    ] {
        let report = assert_findings(timing_out(options, how), &["the host is too busy"]);
        assert!(report["findings"][0].as_str().unwrap().contains(sign), "{}", report["findings"]);
    }
    assert_findings(
        timing_out("--concurrency 4 --submissions 4", "verdict=TLE"),
        &["the time limit is below 2.5 s: a program that used 1.875 s got"],
    );
    let elsewhere = r#"[ $turn -le 4 ] && verdict=TLE more='"host": "gone"'"#;
    assert_findings(
        timing_out("--concurrency 4 --submissions 4", elsewhere),
        &["too busy, or the time limit is below"],
    );
}

#[test]
fn a_frame_that_does_not_suit_the_solution_is_a_gap_and_no_fault() {
    let sandbox = with_package();
    let report =
        judged_with(&sandbox, "sum", "case $1 in *probes*) verdict=CE ;; esac").expect(1, &["within the frame"]).json();
    assert_eq!(json!([report["verdict"], report["findings"]]), json!(["incomplete", []]));
}

#[test]
fn a_host_that_can_only_be_seen_still_gets_every_program() {
    let sandbox = with_package();
    let fault = r#"more="\"host\": \"h$((turn % 3))\""; [ $((turn % 3)) = 2 ] && [ $verdict = TLE ] && verdict=AC"#;
    let report =
        assert_findings(judged_with(&sandbox, "sum", fault), &["on the host h2, the time limit is not enforced"]);
    let [names, hosts] = ["name", "judge"].map(|field| column(&report, field));
    assert_eq!(std::collections::HashSet::<_>::from_iter(names.split(' ').zip(hosts.split(' '))).len(), 3 * 16);
    assert_eq!(report["unchecked"], json!([]));

    let shy = r#"more='"host": "a"'; [ $turn = 1 ] && more='"host": "b"'"#;
    judged_with(&sandbox, "sum", shy).expect(1, &["incomplete", "the host b did not judge 13 probes"]);
    judged_with(&sandbox, "sum --submissions 3", "").expect(1, &["incomplete", "too short for 13 programs"]);
}

#[test]
fn each_package_of_a_contest_has_its_own_limits_and_findings() {
    let sandbox = with_package();
    sandbox.shell("mkdir all; cp -r sum all/one; cp -r sum all/two; echo 4 >all/two/.timelimit").ok();
    let fault = "[ $STONEMILL_PROBLEM$verdict = twoTLE ] && verdict=AC";
    let report = assert_findings(judged_with(&sandbox, "all", fault), &["two: the time limit is not enforced at 4 s"]);
    assert_eq!(json!([report["submissions"][0]["name"], report["limits"]]), json!(["one/accepted/a.cpp", null]));
    assert_eq!(
        column(&assert_findings(judged_with(&sandbox, "all --only two/accepted", fault), &[]), "name"),
        "two/accepted/a.cpp"
    );
}

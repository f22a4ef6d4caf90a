//! The options of a load, its figures, and their comparison with an earlier run.

use serde_json::json;

use super::{assert_findings, with_package};

#[test]
fn a_duration_at_a_rate_gives_the_count() {
    let sandbox = with_package();
    let report =
        sandbox.run("loadtest sum --only accepted --submit cat --rate 1200/min --duration 500ms --json").json();
    assert_eq!(json!([report["rate"], report["submissions"].as_array().unwrap().len()]), json!([20.0, 10]));
    let report =
        sandbox.run("loadtest sum --only accepted --submit cat --concurrency 2 --duration 300ms --idle 0 --json");
    let report = report.expect(0, &[]).json();
    let mut dues = report["submissions"].as_array().unwrap().iter().map(|own| own["due_seconds"].as_f64().unwrap());
    let first = dues.next().unwrap();
    assert!(dues.all(|due| due - first < 0.3) && report["seconds"].as_f64() >= Some(0.3) && report["unsent"] == 0);
}

#[test]
fn a_lost_submission_is_slower_than_any_other() {
    let sandbox = with_package();
    let options = "--only '?.*' --submit 'sh -c \"grep -v WA $0\"' --submissions 21 --max-p95 1h";
    let ran = sandbox.run(&format!("loadtest sum {options} --json"));
    let latency = &assert_findings(ran, &["that of a lost submission", "7 submissions were lost"])["latency_seconds"];
    assert!(latency["count"] == 21 && latency["p50"].is_f64() && latency["p95"].is_null() && latency["max"].is_null());
    sandbox.run(&format!("loadtest sum {options}")).expect(1, &["p95 never, most never, of 21 submissions"]);
}

#[test]
fn the_mark_needs_enough_submissions_and_is_held() {
    let sandbox = with_package();
    let marked = |options: &str| sandbox.run(&format!("loadtest sum --only accepted --submit cat --json {options}"));
    assert_findings(marked("--submissions 20 --max-p95 1h"), &[]);
    assert_eq!(assert_findings(marked("--submissions 20 --max-p95 1us"), &["p95 of the time"])["verdict"], "faulty");
    marked("--submissions 19 --max-p95 1h").expect(1, &["incomplete", "needs 20 submissions"]);
}

#[test]
fn a_baseline_is_compared_figure_by_figure() {
    let sandbox = with_package();
    let command = "loadtest sum --only accepted --submit cat --submissions 20";
    let mut before = sandbox.run(&format!("{command} --json")).json();
    before["submissions"].as_array_mut().unwrap().iter_mut().for_each(|own| own["latency_seconds"] = json!(500.0));
    sandbox.write("before.json", before.to_string());
    let now = sandbox.run(&format!("{command} --baseline before.json --json")).expect(0, &[]).json();
    let p95 = now["latency_seconds"]["p95"].as_f64().unwrap();
    let change = now["baseline"]["changes"].as_array().unwrap().last().unwrap();
    assert_eq!(
        json!([change["name"], change["before"], change["now"], now["warnings"]]),
        json!(["p95, s", 500.0, p95, []])
    );
    assert!((change["ratio"].as_f64().unwrap() * 500.0 - p95).abs() < 1e-9);
    sandbox.run(&format!("{command} --concurrency 2 --baseline before.json")).expect(0, &["another load", "p50, s  "]);
    sandbox.run(&format!("{command} --baseline before.json --svg before.json")).expect(2, &["also the input"]);
}

#[test]
fn no_capacity_is_claimed_of_a_judge_that_is_wrong_or_slow_when_idle() {
    let sandbox = with_package();
    let search = |options: &str| sandbox.run(&format!("loadtest sum --capacity --json {options}"));
    for (options, phrase) in [
        ("--submit 'sh -c \"echo WA\"'", "got WA, not AC"),
        ("--submit cat --max-p95 1us", "no rate keeps p95 within"),
        ("--submit cat --max-time 6", "the capacity was not found: a trial at"),
    ] {
        let report = search(options).expect(1, &[phrase]).json();
        assert_eq!(
            json!([report["capacity_per_minute"], report["submissions"].as_array().unwrap().len()]),
            json!([null, 3])
        );
    }
    search("--submit cat --only probes").expect(2, &["--capacity sends submissions"]);
}

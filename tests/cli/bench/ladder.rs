//! `bench PROBLEM`

use serde_json::json;

use super::column;
use crate::sandbox::{Sandbox, gzip, utf16};

#[test]
fn the_ladder_has_every_rung_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let report = sandbox
        .run("bench ankgame --size 1M --profile dups --runs 3 --threads 3 --rows all --json")
        .expect(0, &[])
        .json();
    let rows = report["rows"].as_array().unwrap();
    for name in ["read: mmap", "read: read", "scan: portable", "solve", "solve to a file"] {
        assert!(
            rows.iter()
                .filter(|row| row["name"] == name)
                .map(|row| &row["threads"])
                .eq(&[1, 2, 3].map(serde_json::Value::from)),
            "{name}"
        );
    }
    assert_eq!(report["bytes"], sandbox.run("gen ankgame --size 1M --profile dups").ok().len());
    assert!(sandbox.list("").is_empty());
}

#[test]
fn rows_can_be_chosen_and_only_the_best_kernel_comes_unasked() {
    let sandbox = Sandbox::new();
    // A file may have the name of the other form.
    sandbox.write("io", "1 1 2");
    let report =
        |options: &str| sandbox.run(&format!("bench puppygm io --runs 1 --json {options}")).expect(0, &[]).json();
    let usual = report("--threads 1");
    let scan = format!("scan: {}", usual["machine"]["kernel"].as_str().unwrap());
    assert_eq!(
        column(&usual, "name"),
        json!(["read: mmap", "read: read", "read: pipe", scan, "solve", "solve to a file"])
    );
    let chosen = report("--rows solve,portable --threads 3,2");
    assert_eq!(column(&chosen, "name"), json!(["scan: portable", "scan: portable", "solve", "solve"]));
    assert_eq!((column(&chosen, "threads"), &chosen["limited_by"]), (json!([2, 3, 2, 3]), &json!("unclear")));
}

#[test]
fn compressed_input_counts_its_text() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("gen ankgame --size 600k").ok();
    sandbox.write("a.gz", gzip(&text));
    let report = sandbox.run("bench ankgame a.gz --runs 1 --threads 1 --json").expect(0, &["decompression"]).json();
    assert_eq!(json!([report["bytes"], report["stored_bytes"]]), json!([text.len(), gzip(&text).len()]));
    assert_eq!(column(&report, "bytes"), json!([text.len()].repeat(6)));
}

#[test]
fn every_run_of_a_rival_is_checked_unless_none_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1 1 2");
    sandbox.write("rival", "echo >> runs; test $(wc -l < runs) = 3 || echo Tuzik");
    let command = "bench puppygm a.in --runs 3 --rows solve --threads 1 --vs 'sh rival'";
    let text = sandbox.run(command).expect(1, &["WRONG: sh rival: in timed run 2: "]).stdout;
    assert!(!text.contains("as fast as"), "{text}");
    sandbox.write("runs", "");
    sandbox.run(&format!("{command} --no-check")).expect(0, &["as fast as"]);
    sandbox.run(&format!("{command} --no-check --vs false")).expect(1, &["FAILED: false: it ended with exit code 1"]);
}

#[test]
fn a_baseline_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let command = "bench puppygm --size 10k --runs 1 --rows solve --threads 1";
    let mut old = sandbox.run(&format!("{command} --json")).json();
    old["rows"][0]["gb_per_second"] = json!(1e-12);
    for saved in [old.to_string().into_bytes(), utf16(&format!("{old:#}\r\n"), u16::to_le_bytes)] {
        sandbox.write("old.json", saved);
        sandbox
            .run(&format!("{command} --baseline old.json"))
            .expect(0, &["1 of 1 row changed", "solve on 1 thread is faster"]);
    }
    sandbox.run("bench io --baseline old.json").expect(2, &["old.json", "bench puppygm"]);
    sandbox.run(&format!("{command} --baseline old.json --svg old.json")).expect(2, &["also the input"]);
}

#[test]
fn the_report_fits_the_terminal() {
    let text = Sandbox::new().shell("COLUMNS=50 stonemill bench puppygm --size 10k --runs 2").ok();
    assert!(text.contains("GB/s") && text.lines().all(|line| line.chars().count() <= 50), "{text}");
}

/// Only lower bounds, since a busy machine can add any time. The arithmetic has unit tests.
#[test]
fn a_rivals_figures_are_those_of_its_timed_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1 1 2");
    // The first run is the untimed one that checks its answers.
    sandbox.write("naps", "0\n0.6\n0.2\n0.4\n");
    sandbox.write("rival", "sleep $(head -n 1 naps); sed -i 1d naps; echo Tuzik");
    let report = sandbox.run("bench puppygm a.in --runs 3 --vs 'sh rival' --json").expect(0, &[]).json();
    let row = report["rows"].as_array().unwrap().iter().find(|row| row["name"] == "sh rival").unwrap();
    let figure = |name: &str| row[name].as_f64().unwrap();
    assert!(figure("min_seconds") >= 0.2 && figure("median_seconds") >= 0.4 && figure("max_seconds") >= 0.6, "{row}");
    assert!(figure("min_seconds") < figure("max_seconds") && figure("gb_per_second") <= 5.0 / 0.4 / 1e9, "{row}");
    assert!(figure("user_seconds") + figure("system_seconds") < 0.2, "sleeping takes no processor: {row}");
    assert_eq!(sandbox.read("naps"), "");
}

#[test]
fn a_wrong_rival_is_marked_and_the_report_is_still_written() {
    let sandbox = Sandbox::new();
    let command = "bench puppygm --size 100k --runs 1 --vs 'stonemill solve puppygm --io read' --vs 'echo Tuzik' --vs false --svg a.svg";
    let report = sandbox.run(&format!("{command} --json")).expect(1, &[]).json();
    let programs = report["rows"].as_array().unwrap().iter().filter(|row| row["kind"] == "program");
    assert!(programs.map(|row| row["status"].as_str().unwrap()).eq(["ok", "ok", "wrong", "failed"]));
    sandbox.run(command).expect(1, &["echo Tuzik (WRONG)", "█", "parsing"]);
    assert!(sandbox.read("a.svg").contains("echo Tuzik (WRONG)"));
    sandbox.run("bench puppygm --size 100k --vs ./missing").expect(2, &["cannot start"]);
}

#[test]
fn commands_and_file_names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("<i>|\x1b&.in", "1 1 2");
    let command = "bench puppygm '<i>|\x1b&.in' --runs 1 --vs 'echo </text><b>|`x` $HOME' --svg a.svg";
    let markdown = sandbox
        .run(&format!("{command} --markdown"))
        .expect(1, &[r"\<i\>\|\\u{1b}\&.in", r"\</text\>\<b\>\|\`x\` \$HOME"])
        .stdout;
    assert!(!markdown.contains('\x1b') && !sandbox.run(command).stdout.contains('\x1b'));
    let chart = sandbox.read("a.svg");
    let chart = roxmltree::Document::parse(&chart).unwrap();
    assert!(chart.descendants().any(|node| node.text().is_some_and(|text| text.contains("</text><b>|`x` $HOME"))));
}

#[test]
fn cold_says_so_where_it_cannot_drop_the_file() {
    let sandbox = Sandbox::new();
    sandbox.run("bench puppygm --size 100k --runs 1 --cold --dir /dev/shm").expect(0, &["not cold", "tmpfs"]);
    let report = sandbox.run("bench puppygm --size 1M --runs 1 --cold --json").expect(0, &[]).json();
    assert_eq!(report["cold"] == true, report["not_cold_because"].is_null());
}

#[test]
fn an_unusable_input_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.in", "1 x");
    sandbox.run("bench puppygm bad.in").expect(1, &["bad.in:1:3"]);
    sandbox.run("bench puppygm /dev/null").expect(2, &["regular file"]);
    sandbox.run("bench puppygm bad.in --svg bad.in").expect(2, &["also the input"]);
}

//! `bench io`

use serde_json::json;

use super::column;
use crate::sandbox::Sandbox;

#[test]
fn every_method_has_its_figures_and_the_given_file_is_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bin", "not a test\0".repeat(30_001));
    let state = || sandbox.shell("cksum a.bin; stat -c '%i %y %z' a.bin; ls -A").ok();
    let before = state();
    let report = sandbox.run("bench io a.bin --block 64KiB --threads 2 --runs 3 --json").expect(0, &[]).json();
    let methods = json!(["mmap", "read", "direct", "uring", "pipe", "write", "write-sync", "write-direct"]);
    assert_eq!((column(&report, "method"), state()), (methods, before));
    // A method may be refused only if the system is seen to refuse it, or to filter system calls.
    let has_direct = sandbox.shell("dd if=a.bin of=/dev/null iflag=direct bs=4096").code == Some(0);
    let has_uring =
        sandbox.shell("grep -qx 0 /proc/sys/kernel/io_uring_disabled && grep -q 'Seccomp:.0' /proc/self/status").code
            == Some(0);
    for row in report["rows"].as_array().unwrap() {
        let method = row["method"].as_str().unwrap();
        let figure = |name: &str| row[name].as_f64().unwrap();
        assert_eq!(json!([row["block"], row["threads"]]), json!([65536, 2]));
        if row["status"] == "refused" {
            assert!(method == "uring" && !has_uring || method.ends_with("direct") && !has_direct, "{row}");
            continue;
        }
        let [p50, p99] = ["p50", "p99"].map(|name| row["latency_seconds"][name].as_f64().unwrap());
        assert!(0.0 < p50 && p50 <= p99 && p99 <= 1.01 * figure("max_seconds"), "{row}");
        let half_range = (figure("max_seconds") - figure("min_seconds")) / 2.0;
        assert!(half_range > 0.0 && (figure("spread") - half_range / figure("median_seconds")).abs() < 1e-9, "{row}");
        assert!((figure("gb_per_second") * figure("median_seconds") * 1e9 - 330_011.0).abs() < 1.0, "{row}");
    }
    assert!(report["fastest"]["reading"]["method"].is_string() && report["fastest"]["writing"]["method"].is_string());
}

#[test]
fn rows_are_every_mixture_that_was_asked_for() {
    let command = "bench io --size 100k --method read,uring,read --block 4KiB,1000 --threads 1,3 --depth 2,5 --runs 1";
    let report = Sandbox::new().run(&format!("{command} --json")).expect(0, &["4KiB"]).json();
    assert_eq!(
        column(&report, "block"),
        json!([4096, 4096, 1000, 1000, 4096, 4096, 4096, 4096, 1000, 1000, 1000, 1000])
    );
    assert_eq!(column(&report, "depth"), json!([1, 1, 1, 1, 2, 2, 5, 5, 2, 2, 5, 5]));
    assert_eq!((column(&report, "threads"), &report["bytes"]), (json!([1, 3].repeat(6)), &json!(100_000)));
}

#[test]
fn a_refused_method_is_reported_and_the_rest_go_on() {
    let sandbox = Sandbox::new();
    let command = "bench io --size 2M --method uring,read --block 1MiB --depth 4096 --threads 1 --runs 1 --svg a.svg";
    assert_eq!(
        column(&sandbox.run(&format!("{command} --json")).expect(0, &[]).json(), "status"),
        json!(["refused", "ok"])
    );
    let text = sandbox.run(command).expect(0, &["REFUSED: uring 1MiB depth 4096", "4.3 GB"]).stdout;
    assert!(text.lines().last().unwrap().starts_with("Fastest reading here: read 1MiB on 1 thread"), "{text}");
    let chart = sandbox.read("a.svg");
    assert!(["(REFUSED)", "buffered reading", "uncertainty"].iter().all(|shown| chart.contains(shown)));

    sandbox.write("a.bin", vec![1; 2_000_000]);
    let ran = sandbox.shell("ulimit -f 100; stonemill bench io a.bin --method write,mmap --runs 1");
    ran.expect(0, &["REFUSED: write 4KiB, write 128KiB, write 1MiB: File too large", "Fastest reading here: mmap"]);
    assert_eq!(sandbox.list(""), ["a.bin", "a.svg"]);
}

#[test]
fn a_budget_cuts_the_rows_and_the_report_says_so() {
    let sandbox = Sandbox::new();
    let command = "bench io --size 8MiB --method read,write --block 4KiB --threads 1 --runs 1";
    let bytes = |options: &str| column(&sandbox.run(&format!("{command} --json {options}")).json(), "bytes");
    assert_eq!([bytes(""), bytes("--budget 1us")], [json!([8 << 20, 8 << 20]), json!([1 << 20, 1 << 20])]);
    sandbox.run(&format!("{command} --budget 1us")).expect(0, &["moved", "1.0 MB"]);
}

#[test]
fn any_reader_is_timed_on_the_file() {
    let sandbox = Sandbox::new();
    let command =
        "bench io --size 100k --method read --block 4KiB --threads 1 --runs 2 --json --vs 'sh -c \"wc -c >> counts\"'";
    assert_eq!(column(&sandbox.run(command).expect(0, &[]).json(), "kind"), json!(["stage", "program"]));
    assert_eq!(sandbox.read("counts"), "100000\n".repeat(3));
    sandbox.run(&format!("{command} --vs false")).expect(1, &["exit code 1"]);
}

#[test]
fn what_cannot_be_measured_is_refused_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.shell("mkfifo fifo").ok();
    for (options, cause) in [
        ("--size 1000000T", "not enough room"),
        ("--size 1M --dir missing", "missing: cannot write"),
        ("missing", "missing: cannot read"),
        ("empty", "it is empty"),
        ("fifo", "regular file"),
        ("-", "regular file"),
        ("empty --svg empty", "also the input"),
        ("--block 2GiB", "1GiB at most"),
        ("--baseline empty", "not a report"),
    ] {
        sandbox.run(&format!("bench io {options}")).expect(2, &[cause]);
    }
    assert_eq!(sandbox.list(""), ["empty", "fifo"]);
}

#[test]
fn a_file_that_shrinks_meanwhile_is_named() {
    let sandbox = Sandbox::new();
    for method in ["mmap", "read", "pipe"] {
        sandbox.write("a.bin", vec![1; 100_000]);
        sandbox
            .run(&format!("bench io a.bin --method {method} --vs 'truncate -s 10 a.bin'"))
            .expect(2, &["a.bin", "shr"]);
        assert_eq!(sandbox.list(""), ["a.bin"]);
    }
}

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
    let command = "bench io --size 100k --method read,uring,read --block 4k,1000 --threads 1,3 --depth 2,5 --runs 1";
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
    assert!(text.lines().last().unwrap().starts_with("Fastest reading here: read, at "), "{text}");
    let chart = sandbox.read("a.svg");
    assert!(["(REFUSED)", "buffered reading", "uncertainty"].iter().all(|shown| chart.contains(shown)));

    sandbox.write("a.bin", vec![1; 2_000_000]);
    let ran = sandbox.shell("ulimit -f 100; stonemill bench io a.bin --method write,mmap --runs 1");
    ran.expect(0, &["REFUSED: write 4KiB, write 128KiB, write 1MiB: File too large", "Fastest reading here: "]);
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
    let command = "bench io --size 100k --method read --block 4KiB --threads 1 --runs 2 --json --vs 'sh -c \"cat | wc -c >> counts\"'";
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
        ("--block 0", "above 0"),
        ("--baseline empty", "not a report"),
        ("--aligned", "unexpected argument"),
        ("--method read --depth 4", "--depth has no effect"),
        ("--method write,fsync --cold", "--cold has no effect"),
        ("--method read --time-limit 5", "--time-limit has no effect"),
        ("empty --method write", "FILE has no effect"),
        ("empty --method read --dir .", "--dir has no effect"),
        ("--method read,pipe --pattern random", "--method pipe cannot"),
        ("--method files --pattern sequential,random", "--pattern random has no effect"),
        ("--method sustained", "needs --size"),
        ("--method sustained --size 1M --runs 2", "--runs has no effect"),
        ("--method sustained --size 1M --threads 2", "--threads has no effect"),
        ("--method sustained --size 1M --budget 2", "--budget has no effect"),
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

#[test]
fn a_run_with_every_row_refused_is_exit_2() {
    let ran = Sandbox::new().run("bench io --size 1M --method direct,write-direct --block 1000 --json");
    let report = ran.expect(2, &["every row was refused", "whole sectors"]).json();
    assert!(report["rows"].as_array().unwrap().iter().all(|row| row["gb_per_second"].is_null()));
}

#[test]
fn a_file_with_blocks_that_were_never_written_gets_no_figure() {
    let sandbox = Sandbox::new();
    let make = "truncate -s 8M sparse; fallocate -l 8M allocated; seq 200000 > tail; truncate -s 8M tail";
    // A file that has been read seems to be written until it leaves the page cache.
    sandbox.shell(&format!("{make}; cat allocated > /dev/null")).ok();
    for file in ["sparse", "tail --method read", "allocated --method direct"] {
        assert_eq!(sandbox.run(&format!("bench io {file}")).expect(2, &["never written"]).stdout, "");
    }
}

#[test]
fn a_program_that_does_not_read_the_file_gets_no_figure() {
    let sandbox = Sandbox::new();
    sandbox.shell("seq 5000000 > a.txt; (echo 1; echo 5000000; cat a.txt) > a.in").ok();
    let programs = "--vs 'grep -c 1' --vs 'wc -c' --vs 'head -c 9M' --vs 'wc -l' --vs 'sh -c \"grep -c 1 | cat\"'";
    for file in ["a.txt", "--size 39M --dir /dev/shm"] {
        let command = format!("bench io {file} --method read --block 1M --threads 1 --runs 1 --json {programs}");
        let report = sandbox.run(&command).expect(1, &["did not read the file"]).json();
        assert_eq!(column(&report, "status"), json!(["ok", "failed", "failed", "failed", "ok", "ok"]), "{file}");
        assert_eq!(
            (&report["rows"][1]["gb_per_second"], report["ratios"].as_array().unwrap().len()),
            (&json!(null), 2)
        );
    }
    let ran = sandbox.run("bench ankgame a.in --rows mmap --threads 1 --runs 1 --no-check --vs true");
    ran.expect(1, &["FAILED: true: it did not read the file"]);
}

#[test]
fn a_programs_peak_memory_is_given() {
    let command = "bench io --size 40MiB --method read --block 1M --threads 1 --runs 1 --vs cat --vs 'dd bs=40M'";
    let report = Sandbox::new().run(&format!("{command} --json")).expect(0, &[]).json();
    let [small, large] = [1, 2].map(|row| report["rows"][row]["peak_memory_bytes"].as_u64().unwrap());
    assert!(small < 30 << 20 && (40 << 20..70 << 20).contains(&large), "{small} {large}");
}

#[test]
fn the_survey_has_its_few_rows_and_says_what_limits_solve_and_validate() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("bench io --size 5MiB --dir . --budget 2 --json").expect(0, &[]).json();
    assert_eq!(column(&report, "pattern"), json!([&["sequential"; 9][..], &["random"; 3], &["sequential"]].concat()));
    assert_eq!(column(&report, "dir"), json!(["."; 13].to_vec()));
    for row in report["rows"].as_array().unwrap().iter().filter(|row| row["status"] == "ok") {
        let figure = |name: &str| row[name].as_f64().unwrap();
        assert!(
            (figure("iops") * figure("median_seconds") - (figure("bytes") / figure("block")).ceil()).abs() < 1e-6,
            "{row}"
        );
        assert!(figure("runs") >= 3.0, "{row}");
    }
    assert!(report["rows"][12]["fsync_seconds"]["p99"].as_f64().unwrap() > 0.0);
    // On tmpfs nothing can be cold.
    if report["machine"]["file_system"] != "tmpfs" {
        assert_eq!(column(&report, "cold").as_array().unwrap()[..5], [false, false, true, true, true]);
        assert_eq!(
            json!([report["commands"][0]["name"], report["commands"][1]["name"]]),
            json!(["solve ankgame", "validate ankgame"])
        );
    }
    assert!(sandbox.list("").is_empty());
}

#[test]
fn on_tmpfs_nothing_is_called_cold_or_a_disk() {
    let text = Sandbox::new()
        .run("bench io --size 1M --dir /dev/shm --runs 1")
        .expect(0, &["cannot be read cold", "tmpfs"])
        .stdout;
    assert!(!text.contains("the disk") && !text.contains("limits solve"), "{text}");
}

#[test]
fn several_folders_each_get_every_row_and_are_left_empty() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir a b").ok();
    let command =
        "bench io --dir a --dir b --size 4MiB --method read,write --pattern random --block 4k --threads 1 --runs 2";
    let report = sandbox.run(&format!("{command} --json")).expect(0, &[]).json();
    assert_eq!(column(&report, "dir"), json!(["a", "b", "a", "b"]));
    assert_eq!(report["ratios"].as_array().unwrap().len(), 2);
    let times = &report["rows"][0]["latency_seconds"];
    assert!(times["p99_9"].as_f64().unwrap() >= times["p99"].as_f64().unwrap());
    sandbox.run(command).expect(0, &["of dir 1", "dir 2 is b, on ", "Against dir 1"]);
    sandbox.run(&format!("{command} --dir missing")).expect(2, &["missing: cannot write"]);
    assert!(sandbox.list("a").is_empty() && sandbox.list("b").is_empty());
}

#[test]
fn small_files_and_a_sustained_write_have_their_rows() {
    let sandbox = Sandbox::new();
    let command = "bench io --size 8MiB --method files,sustained --block 64k --threads 1 --runs 2 --svg a.svg --json";
    let report = sandbox.run(command).expect(0, &[]).json();
    let names = ["files write 64KiB", "files read 64KiB", "files delete 64KiB", "sustained 64KiB"];
    assert_eq!((column(&report, "name"), column(&report, "bytes")[0].clone()), (json!(names), json!(8 << 20)));
    if report["machine"]["file_system"] != "tmpfs" {
        assert_eq!(column(&report, "runs"), json!([2, 2, 2, 1]));
        let sustained = &report["rows"][3]["sustained"];
        assert_eq!(
            (&sustained["slice_bytes"], sustained["gb_per_second"].as_array().unwrap().len()),
            (&json!(1 << 17), 64)
        );
        assert!(["IOPS", "GB written by sustained"].iter().all(|shown| sandbox.read("a.svg").contains(shown)));
    }
    assert_eq!(sandbox.list(""), ["a.svg"]);
}

/// Three programs that never sleep leave a quarter of their core, however quick or busy the machine is.
#[test]
fn a_core_that_is_shared_is_noticed() {
    let script = "core=$(taskset -cp $$ | grep -o '[0-9]*$'); taskset -cp $core $$ > /dev/null
        for spinner in 1 2 3; do timeout 60 sh -c 'while :; do :; done' & ids=\"$ids $!\"; done
        stonemill bench puppygm --size 100k --rows solve --runs 1; kill $ids";
    Sandbox::new().shell(script).expect(0, &["The machine was busy: 1 thread got only 0."]);
}

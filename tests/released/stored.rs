//! Files that a release wrote, in a folder named after its commit. They are never made again.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A sandbox in which `old` holds the files of `release`.
fn with_files_of(release: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = format!("{}/tests/released/{release}", env!("CARGO_MANIFEST_DIR"));
    std::os::unix::fs::symlink(folder, sandbox.path("old")).unwrap();
    sandbox
}

#[test]
fn tests_and_answers_open_whole() {
    let sandbox = with_files_of("dc1aee1");
    for (problem, input, answers, cases) in [
        ("ankgame", "ankgame.in.gz", "ankgame.ans.zst", 25),
        ("puppygm", "puppygm.in.zst", "puppygm.ans.gz", 200),
        ("seqnim", "seqnim.in", "seqnim.ans", 20),
    ] {
        sandbox.run(&format!("validate {problem} old/{input}")).expect(0, &[&format!("valid: {cases} cases")]);
        sandbox
            .shell(&format!(
                "stonemill solve {problem} old/{input} | stonemill check {problem} old/{input} - old/{answers}"
            ))
            .expect(0, &[&format!("ok: {cases} right answers")]);
    }
}

#[test]
fn a_saved_failure_still_fails() {
    let ran = with_files_of("dc1aee1")
        .run("check puppygm old/failure/failure.in old/failure/failure.out old/failure/failure.ans");
    ran.expect(1, &["case 1 (1 1): expected \"Vanka\", found \"Vanya\""]);
}

#[test]
fn a_packages_tests_are_valid_and_keep_their_answers() {
    let sandbox = with_files_of("dc1aee1");
    let zip = std::fs::File::open(sandbox.path("old/puppygm-domjudge.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(sandbox.path("package")).unwrap();
    let report = sandbox.run("validate puppygm package --json").expect(0, &[]).json();
    assert_eq!(report["tests"].as_array().unwrap().len(), 14);
    assert_eq!(sandbox.run("solve puppygm package").ok(), sandbox.shell("cat package/data/*/*.ans").ok());
}

#[test]
fn a_package_of_version_2_opens_with_its_script_and_its_expected_verdicts() {
    let sandbox = with_files_of("35ed671");
    sandbox.run("validate old/puppygm.zip --limits none").expect(0, &["valid: 14 tests, 14 valid"]);
    sandbox
        .shell("stonemill solve puppygm old/puppygm.zip -o out && stonemill check puppygm old/puppygm.zip out")
        .expect(0, &["14 AC"]);
    sandbox
        .run("loadtest old/puppygm.zip --only 'time-*' --submit 'sh -c \"echo AC\"'")
        .expect(1, &["1 of 2 submissions as expected"]);
}

#[test]
fn a_report_of_bench_io_serves_as_a_baseline() {
    let command = "bench io --size 1MiB --runs 1 --threads 1 --method read --block 4KiB --baseline old/bench-io.json";
    // That release read into a buffer that did not start on a page.
    with_files_of("35ed671").run(command).expect(0, &["0 of 0 rows", "nothing to compare with for 1 more"]);
}

#[cfg(unix)]
#[test]
fn a_report_of_loadtest_serves_as_a_baseline() {
    let command = "loadtest puppygm --only 'time-u*' --submit 'sh -c \"echo AC\"' --baseline old/loadtest.json --json";
    let baseline = &with_files_of("35ed671").run(command).expect(0, &[]).json()["baseline"];
    assert_eq!(baseline["changes"][1]["before"], 0.001637992);
    assert_eq!(baseline["findings_before"], 1);
}

#[test]
fn a_report_of_bench_serves_as_a_baseline() {
    let command = "bench puppygm --size 100k --runs 1 --threads 1 --rows mmap,solve --baseline old/bench.json";
    with_files_of("dc1aee1").run(command).expect(0, &[" of 2 rows changed beyond the noise."]);
}

/// Asserts that `new` has each field of `old`, with the same type. Rows are paired by their name.
fn assert_fields_kept(old: &Value, new: Option<&Value>, path: &str) {
    let new = new.unwrap_or_else(|| panic!("{path} has gone"));
    assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path} was {old}, and is {new}");
    assert!(!old.is_u64() || new.is_u64(), "{path} was a whole number, and is {new}");
    for (name, field) in old.as_object().into_iter().flatten() {
        assert_fields_kept(field, new.get(name), &format!("{path}.{name}"));
    }
    // Which kernels run depends on the processor.
    for row in old.as_array().into_iter().flatten().filter(|row| row["name"] != "scan: avx2") {
        let same_name = new.as_array().unwrap().iter().find(|other| other["name"] == row["name"]);
        assert_fields_kept(row, same_name, &format!("{path}[{}]", row["name"]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn reports_keep_every_field() {
    let sandbox = with_files_of("dc1aee1");
    for (report, command) in [
        ("bench", "bench puppygm --size 100k --runs 1 --threads 1 --rows all --vs false --json"),
        ("stress-passed", "stress puppygm --budget 3tests --time-limit 30 --json -- stonemill solve puppygm"),
        (
            "stress-failed",
            "stress puppygm --time-limit 30 --save failure --json -- sh -c 'stonemill solve puppygm | sed s/Vanka/Vanya/'",
        ),
    ] {
        let old: Value = serde_json::from_str(&sandbox.read(&format!("old/{report}.json"))).unwrap();
        assert_fields_kept(&old, Some(&sandbox.run(command).json()), report);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn reports_of_version_2_keep_every_field() {
    let sandbox = with_files_of("35ed671");
    for (report, command) in [
        ("validate", "validate puppygm old/tests --json"),
        ("check", "check puppygm old/tests old/tests --suffix .ans --json"),
        ("run", "run any old/tests --suffix .ans --time-limit 30 --json -- echo Tuzik"),
        // The 99th percentile is a number from 100 submissions on.
        ("loadtest", "loadtest puppygm --only 'time-*' --submissions 100 --json --submit 'sh -c \"echo AC\"'"),
        ("bench-io", "bench io --size 1MiB --runs 1 --threads 1 --method read --block 4KiB --json"),
    ] {
        let old: Value = serde_json::from_str(&sandbox.read(&format!("old/{report}.json"))).unwrap();
        assert_fields_kept(&old, Some(&sandbox.run(command).json()), report);
    }
}

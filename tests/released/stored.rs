//! Files that a release wrote, in a folder named after its commit. They are never made again.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A sandbox in which `old` holds the files.
fn with_old_files() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/dc1aee1"), sandbox.path("old"))
        .unwrap();
    sandbox
}

#[test]
fn tests_and_answers_open_whole() {
    let sandbox = with_old_files();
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
    let ran =
        with_old_files().run("check puppygm old/failure/failure.in old/failure/failure.out old/failure/failure.ans");
    ran.expect(1, &["case 1 (1 1): expected \"Vanka\", found \"Vanya\""]);
}

#[test]
fn a_packages_tests_are_valid_and_keep_their_answers() {
    let sandbox = with_old_files();
    let zip = std::fs::File::open(sandbox.path("old/puppygm-domjudge.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(sandbox.path("package")).unwrap();
    assert_eq!(sandbox.run("validate puppygm package").ok().lines().count(), 14);
    assert_eq!(sandbox.run("solve puppygm package").ok(), sandbox.shell("cat package/data/*/*.ans").ok());
}

#[test]
fn a_report_of_bench_serves_as_a_baseline() {
    let command = "bench puppygm --size 100k --runs 1 --threads 1 --rows mmap,solve --baseline old/bench.json";
    with_old_files().run(command).expect(0, &[" of 2 rows changed beyond the noise."]);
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
    let sandbox = with_old_files();
    for (report, command) in [
        ("bench", "bench puppygm --size 100k --runs 1 --threads 1 --rows all --vs false --json"),
        ("stress-passed", "stress puppygm --budget 100ms --time-limit 30 --json -- stonemill solve puppygm"),
        (
            "stress-failed",
            "stress puppygm --time-limit 30 --save failure --json -- sh -c 'stonemill solve puppygm | sed s/Vanka/Vanya/'",
        ),
    ] {
        let old: Value = serde_json::from_str(&sandbox.read(&format!("old/{report}.json"))).unwrap();
        assert_fields_kept(&old, Some(&sandbox.run(command).json()), report);
    }
}

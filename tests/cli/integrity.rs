//! No result comes from data that changed or is damaged, and no file that was read is written over.

use std::io::Read;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::sandbox::{Ran, Sandbox};
use crate::zips::stored_zip;

#[test]
fn an_input_that_is_rewritten_meanwhile_is_an_error() {
    let sandbox = Sandbox::new();
    for io in ["mmap", "read"] {
        sandbox.write("a.in", format!("4000000\n{}", "1 1\n".repeat(4_000_000)));
        let file = std::fs::File::options().write(true).open(sandbox.path("a.in")).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        // The pipe holds the run back while the file changes. Its length and its time of change stay as they were.
        let mut child = sandbox.spawn(&format!("solve puppygm a.in --threads 2 --io {io}"));
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        file.write_all_at(b"2", 15_000_008).and(file.set_modified(modified)).unwrap();
        Ran::wait_for(child).expect(2, &["a.in: the file changed"]);
    }
}

#[test]
fn no_command_crashes_or_leaves_a_file_while_its_input_keeps_changing() {
    let sandbox = Sandbox::new();
    sandbox.run("gen ankgame --profile mixed --size 20M -o a.in --answers a.ans").ok();
    let file = std::fs::File::options().write(true).open(sandbox.path("a.in")).unwrap();
    let is_over = AtomicBool::new(false);
    let commands = [
        "solve ankgame a.in -o out --io mmap",
        "solve ankgame a.in -o out --io mmap --kernel portable",
        "solve ankgame a.in -o out --io read",
        "validate ankgame a.in --limits none",
        "check ankgame a.in a.ans",
        "split ankgame a.in -o out --size 1M",
    ];
    let runs = std::thread::scope(|scope| {
        scope.spawn(|| {
            // The start is spared, so that each run lasts long enough to see a change.
            for turn in (0u64..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let text =
                    [&[b'7'; 64], &[b' '; 64], b"1 2 3 4 5 6 7 8 1 2 3 4 5 6 7 8 1 2 3 4 5 6 7 8 1 2 3 4 5 6 7 8\n"];
                file.write_all_at(text[turn as usize % 3], 15_000_000 + turn * 7919 % 4_000_000).unwrap();
            }
        });
        let runs = commands.map(|command| sandbox.run(command));
        is_over.store(true, Ordering::Relaxed);
        runs
    });
    // If the writer got no turn during a run, that run saw one malformed text.
    assert!(
        runs.iter()
            .all(|ran| ran.stderr.contains("the file changed") && ran.code == Some(2) || ran.stderr.contains("a.in:")),
        "{runs:?}"
    );
    assert!(runs.iter().any(|ran| ran.stderr.contains("the file changed")), "{runs:?}");
    assert_eq!(sandbox.list(""), ["a.ans", "a.in"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_test_that_changes_while_it_is_judged_gives_no_verdict() {
    let sandbox = Sandbox::new();
    for file in ["t/1.in", "t/1.ans"] {
        ["t/1.in", "t/1.ans"].iter().for_each(|name| sandbox.write(name, "1\n"));
        let ran = sandbox.run(&format!("run any t --writable t -- sh -c 'echo 22 > {file}; echo 22'"));
        ran.expect(2, &[&format!("{file}: the file changed")]);
    }
}

#[test]
fn damage_is_named_before_any_result_from_compressed_data() {
    let sandbox = Sandbox::new();
    let text = format!("100000\n{}", "11 11\n".repeat(100_000));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut gzip, text.as_bytes()).unwrap();
    for (name, packed) in [("a.in.gz", gzip.finish().unwrap()), ("a.zip", stored_zip("1.in", &text))] {
        // The first leaves a legal input, and the second a malformed one.
        for damage in [b'2', b'x'] {
            let mut damaged = packed.clone();
            damaged[packed.windows(5).position(|bytes| bytes == b"11 11").unwrap() + 1] = damage;
            sandbox.write(name, damaged);
            let commands = [
                "solve puppygm # -o out",
                "validate puppygm #",
                "cut puppygm # --case 1",
                "explain puppygm # --case 1",
                "split puppygm # -o out",
            ];
            for command in commands.iter().take(if name == "a.zip" { 2 } else { 5 }) {
                let ran = sandbox.run(&command.replace('#', name));
                assert!(
                    ran.code != Some(0) && ran.stderr.contains("damaged") && ran.stdout.is_empty(),
                    "{command}: {ran:?}"
                );
                assert!(!sandbox.path("out").exists() || sandbox.list("out").is_empty());
            }
        }
    }
}

#[test]
fn a_zip_may_start_with_the_mark_of_spanning() {
    let sandbox = Sandbox::new();
    sandbox.write("t.zip", [&b"PK\x07\x08"[..], &stored_zip("1.in", "1\n1 2\n")].concat());
    assert_eq!(sandbox.run("solve puppygm t.zip").ok(), "Tuzik\n");
}

#[cfg(target_os = "linux")]
#[test]
fn every_file_that_a_command_reads_is_refused_as_its_output() {
    let sandbox = crate::kattis::package(&[("submissions/accepted/a.rs", "fn main() {}")]);
    sandbox.write("s.ctd", "INT(1, 9, t) NEWLINE REP(t) INT(1, 9) NEWLINE END");
    sandbox.write("t/1.in", "1\n5\n");
    sandbox.write("a.rs", "fn main() {}");
    ["t/1.ans", "a.sh", "failure/failure.in"].iter().for_each(|name| sandbox.write(name, "#5\n"));
    for (file, command) in [
        ("s.ctd", "gen s.ctd -o #"),
        ("s.ctd", "cut s.ctd t/1.in --case 1 -o #"),
        ("s.ctd", "validate s.ctd t --junit #"),
        ("t/1.ans", "run any t --junit # -- true"),
        ("a.sh", "run any t --junit # -- sh a.sh"),
        ("a.rs", "run any t --junit # -- a.rs"),
        ("a.sh", "run any t --junit # --checker 'sh a.sh' -- true"),
        ("a.sh", "bench puppygm --size 1k --svg # --vs 'sh a.sh'"),
        ("a.sh", "loadtest p --svg # --submit 'sh a.sh'"),
        ("failure/failure.in", "stress puppygm --save failure -- sh #"),
        ("p/problem.yaml", "validate p --junit #"),
        ("p/input_validators/input.ctd", "gen p -o #"),
        ("p/submissions/accepted/a.rs", "run p --junit #"),
        ("p.zip", "gen p.zip -o #"),
    ] {
        let before = std::fs::read(sandbox.path(file)).unwrap();
        sandbox.run(&command.replace('#', file)).expect(2, &["is also"]);
        assert_eq!(std::fs::read(sandbox.path(file)).unwrap(), before, "{command}");
    }
}

#[test]
fn split_writes_only_tests_that_the_script_accepts() {
    let sandbox = Sandbox::new();
    sandbox.write("big.in", format!("10\n{}", "1 100\n".repeat(10)));
    let script = |sums: &str, bounds: &str| {
        let case = "INT(1, 100, n) SPACE INT(1, 100, m) NEWLINE";
        sandbox.write(
            "s.ctd",
            format!("SET(a = 0, b = 0) INT(1, 1000, t) NEWLINE REP(t) {case} SET({sums}) END ASSERT({bounds})"),
        );
    };
    for (sums, bounds, tests) in [("a = a + n, b = b + m", "a <= 200 && b <= 200", 5), ("a = a + n + m", "a <= 303", 4)]
    {
        script(sums, bounds);
        sandbox.run("split s.ctd big.in -o parts").expect(0, &[]);
        sandbox.shell("stonemill validate s.ctd parts && rm -r parts").expect(0, &[&format!("{tests} valid")]);
    }
    script("a = a + m", "a % 7 == 0");
    sandbox.run("split s.ctd big.in -o parts").expect(1, &["ASSERT"]);
    assert!(!sandbox.path("parts").exists());
}

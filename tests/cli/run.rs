//! `run`, and checkers.

#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox, gzip, wait_until};
use crate::sets::{TUZIK, VANKA, column};
use crate::zips::zip;

#[test]
fn each_test_gets_its_own_verdict_in_order() {
    let sandbox = Sandbox::new();
    let scripts = ["echo yes", "echo no", "echo why >&2; exit 3", "yes", "tail /dev/zero", "echo yes"];
    for (number, script) in scripts.iter().enumerate() {
        sandbox.write(&format!("t/{number}.in"), script);
        sandbox.write(&format!("t/{number}.ans"), "yes\n");
    }
    let command = "run any t --time-limit 60 --memory-limit 64M";
    for jobs in [1, 3] {
        let report = sandbox.run(&format!("{command} --jobs {jobs} --json -- sh")).expect(1, &[]).json();
        assert_eq!(column(&report, "verdict"), ["AC", "WA", "RE", "OLE", "MLE", "AC"]);
        assert_eq!(report["verdict"], "WA");
        let hog = &report["tests"][4];
        assert!(hog["peak_memory_bytes"].as_u64() > Some(64_000_000), "{hog}");
        assert!(hog["cpu_seconds"].as_f64() > Some(0.0) && hog["wall_seconds"].as_f64() > Some(0.0), "{hog}");
    }
    let said = ["verdict", "t/2.in  RE ", "exit code 3: why", "WA: 6 tests, 2 AC, 1 MLE, 1 OLE, 1 RE, 1 WA; slowest"];
    sandbox.run(&format!("{command} --junit r.xml -- sh")).expect(1, &said);
    assert_eq!(sandbox.read("r.xml").matches("<failure").count(), 4);
    sandbox.run("run any t/0.in --time-limit 50ms -- sleep 60").expect(1, &["TLE"]);
    assert_eq!(sandbox.run("run any t -- ./nothing").expect(2, &["cannot start ./nothing"]).stdout, "");
    assert_eq!(sandbox.list(""), ["r.xml", "t"]);
}

#[test]
fn a_reference_makes_the_answers_and_never_overwrites_them() {
    let sandbox = Sandbox::new();
    sandbox.write("t.zip", zip(&[("01", TUZIK.into()), ("02.gz", gzip(VANKA)), ("03", b"x".into())]));
    let solution = "--time-limit 60 -- stonemill solve puppygm";
    sandbox.run(&format!("run any t.zip {solution}")).expect(2, &["t.zip/01: its answer is missing", "-o DIR"]);
    let report = sandbox.run(&format!("run any t.zip -o o --json {solution}")).expect(1, &[]).json();
    assert_eq!(column(&report, "verdict"), ["OK", "OK", "RE"]);
    assert_eq!((sandbox.list("o"), sandbox.read("o/02.a")), (vec!["01.a".into(), "02.a".into()], "Vanka\n".into()));

    sandbox.run("run any t.zip -o o --time-limit 60 -- false").expect(1, &["o/01.a is left from an earlier run"]);

    sandbox.write("t/1.in", TUZIK);
    sandbox.run(&format!("run any t -o t {solution}")).expect(0, &["OK: 1 test"]);
    sandbox.run("run any t -o t -- echo other").expect(2, &["t/1.ans: this output is also the input"]);
    sandbox.run(&format!("run any t --strict {solution}")).expect(0, &["AC: 1 test"]);
}

#[test]
fn a_game_needs_no_answers_and_a_broken_test_is_the_jurys() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", TUZIK);
    sandbox.write("t/2.in", "1\n1 x\n");
    sandbox.write("t/2.ans", "Tuzik");
    sandbox.write("t/3.in", "1\r\n1 1\r\n");
    for (solution, verdicts) in [("echo Tuzik", ["AC", "FAIL", "WA"]), ("false", ["RE", "FAIL", "RE"])] {
        let ran = sandbox.run(&format!("run puppygm t --time-limit 60 --json -- {solution}"));
        assert_eq!(column(&ran.expect(2, &["t/2.in:2:3: ", "holds carriage returns"]).json(), "verdict"), verdicts);
    }
    sandbox.pipe("run puppygm - --time-limit 60 -- echo Tuzik", TUZIK).expect(0, &["<stdin>  AC"]);
}

#[test]
fn the_output_limit_follows_the_answer() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir t && seq 3000000 >t/1.in && gzip -1 <t/1.in >t/1.ans.gz").ok();
    sandbox.run("run any t --time-limit 60 -- cat").expect(0, &["AC"]);
    sandbox.run("run any t --time-limit 60 --output-limit 20M -- cat").expect(1, &["OLE", "more than 20.0 MB"]);
}

#[test]
fn a_checker_gets_plain_files_in_testlibs_order() {
    let sandbox = Sandbox::new();
    sandbox.write("my checker", "echo \"saw $(cat \"$1\" \"$2\" \"$3\")\" >&2; exit $(cat \"$2\")");
    let codes = ["0", "1", "2", "3"];
    let files = codes.map(|code| [(format!("{code}.in"), gzip(code)), (format!("{code}.ans"), b"!".into())]);
    sandbox.write("t.zip", zip(files.as_flattened()));
    codes.iter().for_each(|code| sandbox.write(&format!("o/{code}.out"), code));
    let checker = "--json --checker \"sh 'my checker'\"";
    for command in [format!("check any t.zip o {checker}"), format!("run any t.zip {checker} --time-limit 60 -- cat")] {
        let report =
            sandbox.run(&command).expect(2, &["rejects it: saw 11!", "checker failed (exit code 3): saw 33!"]).json();
        assert_eq!(column(&report, "verdict"), ["AC", "WA", "WA", "FAIL"]);
    }
    sandbox.write("1.in", TUZIK);
    sandbox.pipe("check puppygm 1.in - --checker 'sh -c \"cmp $1 $2\"'", "Tuzik\n").expect(0, &["accepts"]);
    sandbox.run("check puppygm 1.in 1.in --checker ./nothing").expect(2, &["cannot start ./nothing"]);
}

#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("t.zip", zip(&[("1.in", TUZIK)]));
    let child = sandbox.spawn(
        "run puppygm t.zip -o o --junit r.xml --time-limit 600 --writable . -- sh -c 'echo; touch began; sleep 600'",
    );
    wait_until(|| sandbox.path("began").exists());
    sandbox.signal(&child, "TERM");
    assert_eq!((Ran::wait_for(child).code, sandbox.list("")), (None, vec!["began".into(), "t.zip".into()]));
}

#[test]
fn text_that_starts_like_an_archive_is_still_text() {
    let sandbox = Sandbox::new();
    for (number, text) in ["BZh9 1".to_owned(), "Rar!".to_owned(), " ".repeat(256) + "mustard"].iter().enumerate() {
        ["in", "ans"].iter().for_each(|extension| sandbox.write(&format!("t/{number}.{extension}"), text));
    }
    sandbox.run("run any t --time-limit 60 -- cat").expect(0, &["3 AC"]);
}

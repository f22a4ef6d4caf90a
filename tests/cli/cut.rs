//! `cut`, `split`, and `explain` on a saved input.

use std::io::Write;

use crate::sandbox::{PROBLEMS, Ran, Sandbox, gzip};

const LOOSE: &str = "\u{feff}3\r\n2 +1\t007\r\n\r\n1 5\n3 2\n2 9";

#[test]
fn cut_gives_a_legal_input_from_any_layout() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in.gz", gzip(LOOSE));
    for (cases, text) in [("1", "1\n2\n1 7\n"), ("2-3", "2\n1\n5\n3\n2 2 9\n"), ("3-", "1\n3\n2 2 9\n")] {
        assert_eq!(sandbox.run(&format!("cut ankgame a.in.gz --case {cases}")).ok(), text);
        assert_eq!(sandbox.pipe(&format!("cut ankgame - --case {cases}"), LOOSE).ok(), text);
    }
    for cases in ["4", "2-4", "4-"] {
        assert_eq!(
            sandbox
                .run(&format!("cut ankgame a.in.gz --case {cases}"))
                .expect(2, &["no case 4: it has 3 cases"])
                .stdout,
            ""
        );
    }
    for cases in ["0", "3-2", "x", "1-2-3", "''"] {
        sandbox.run(&format!("cut ankgame a.in.gz --case {cases}")).expect(2, &["--case"]);
    }
    sandbox.run("cut ankgame a.in.gz --case 1 -o a.in.gz").expect(2, &["is also the input"]);
}

#[test]
fn cut_stops_reading_when_it_has_its_case() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("(echo 99999999999; yes 4 5) | stonemill cut puppygm --case 1000000").ok(), "1\n4 5\n");
    let mut child = sandbox.spawn("cut puppygm --case 2");
    let mut still_open = child.stdin.take().unwrap();
    still_open.write_all(b"9\n1 2\n3 4\n5 x\n").unwrap();
    assert_eq!(Ran::wait_for(child).ok(), "1\n3 4\n");
}

#[test]
fn nothing_is_written_from_a_malformed_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("300001\n{}1 x\n", "1 2\n".repeat(300_000)));
    sandbox.write("old", "old");
    for command in ["cut puppygm a.in --case 2-", "cut puppygm a.in --case 2- -o old", "split puppygm a.in -o new"] {
        assert_eq!(sandbox.run(command).expect(1, &["a.in:300002:3: case 300001"]).stdout, "");
    }
    sandbox.pipe("split puppygm -o new", "0").expect(1, &["no case"]);
    sandbox
        .pipe("split seqnim -o new", format!("2 1 1 100001 {}", "1 ".repeat(100_001)))
        .expect(1, &["case 2 has N = 100001"]);
    sandbox.pipe("split puppygm -o .", "1 1 1").expect(2, &["not empty"]);
    assert_eq!((sandbox.list(""), sandbox.read("old")), (vec!["a.in".into(), "old".into()], "old".into()));
}

#[test]
fn the_parts_are_legal_and_their_answers_are_those_of_the_whole() {
    for problem in PROBLEMS {
        let sandbox = Sandbox::new();
        let size = if problem == "puppygm" { "1M" } else { "25M --max-n 30000" };
        sandbox.run(&format!("gen {problem} --size {size} -o a.in.zst --answers a.ans")).ok();
        for (folder, options) in [("contest", ""), ("sized", "--size 600k"), ("counted", "--cases 700")] {
            sandbox.run(&format!("split {problem} a.in.zst -o {folder} --answers {options}")).ok();
            assert!(sandbox.list(folder).len() >= 2);
            let limits = if options.is_empty() { "contest" } else { "none" };
            let report =
                sandbox.run(&format!("validate {problem} {folder} --json --limits {limits}")).expect(0, &[]).json();
            assert!(!report["warnings"].to_string().contains("answer"), "{report}");
            let (last, others) = report["tests"].as_array().unwrap().split_last().unwrap();
            assert!(folder != "counted" || others.iter().all(|test| test["cases"] == 700));
            assert!(
                folder != "sized" || others.iter().chain([last]).all(|test| test["bytes"].as_u64() <= Some(600_000))
            );
            assert!(sandbox.run(&format!("solve {problem} {folder}")).ok() == sandbox.read("a.ans"));
            sandbox.shell(&format!("cat {folder}/*.ans | cmp - a.ans")).ok();
        }
    }
}

#[test]
fn a_case_over_the_size_gets_a_test_of_its_own() {
    let sandbox = Sandbox::new();
    // Longer than a part that waits in memory.
    let giant = format!("9000000\n{}1\n", "1 ".repeat(8_999_999));
    let said = ["1 test over --size", "3 cases in 3 tests, 001.in to 003.in"];
    sandbox.pipe("split ankgame -o t --size 1k", format!("3\n1\n2\n{giant}1\n3\n")).expect(0, &said);
    assert!(sandbox.read("t/002.in") == format!("1\n{giant}"));
    assert_eq!([sandbox.read("t/001.in"), sandbox.read("t/003.in")], ["1\n1\n2\n", "1\n1\n3\n"]);
}

#[test]
fn explain_reads_a_saved_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", LOOSE);
    let [first, second, third] =
        ["1 7", "5", "2 2 9"].map(|piles| sandbox.run(&format!("explain ankgame {piles}")).ok());
    let all = format!("Case 1 of 3\n{first}\nCase 2 of 3\n{second}\nCase 3 of 3\n{third}");
    assert_eq!(sandbox.run("explain ankgame a.in").ok(), all);
    assert_eq!(sandbox.pipe("explain ankgame - --case 2", gzip(LOOSE)).ok(), format!("Case 2 of 3\n{second}"));
    sandbox.run("explain ankgame a.in --case 4").expect(2, &["no case 4"]);
    sandbox.run("explain ankgame gone.in").expect(2, &["gone.in: cannot read"]);
    sandbox.pipe("explain puppygm -", "1 1 x").expect(1, &["<stdin>:1:5: "]);
    sandbox
        .pipe("explain puppygm -", format!("11 {}", "1 2 ".repeat(11)))
        .expect(0, &["Case 10 of 11", "first 10 of 11"]);

    sandbox.write("5", "1 2 1 7");
    assert_eq!(sandbox.run("explain ankgame 5").ok(), second);
    assert!(sandbox.run("explain ankgame ./5").ok().ends_with(&first));
}

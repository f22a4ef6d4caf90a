//! `validate`

use crate::sandbox::{Sandbox, gzip};

#[test]
fn the_first_fault_has_its_line_column_and_rule() {
    let sandbox = Sandbox::new();
    for (input, fault) in [
        ("1\n2\n1  2\n", "3:3: case 1: expected a pile size, found a space"),
        ("1\n2\n1 2 \n", "3:4: case 1: expected a line break after pile 2 of 2, found a space"),
        ("1\n2\n1\n2\n", "3:2: case 1: expected a space after pile 1 of 2, found a line break"),
        ("1\n2\n1\t2\n", "3:2: case 1: expected a space after pile 1 of 2, found a tab"),
        ("1\r\n1\r\n1\r\n", "1:2: expected a line break after the number of cases T, found a carriage return"),
        ("1\n1\n5", "3:2: case 1: expected a line break after pile 1 of 1, found the end of the file"),
        ("1\n1\n5\n\n", "4:1: expected the end of the file after 1 case, found a line break"),
        ("1\n1\n+5\n", "3:1: case 1: a pile size must have no sign"),
        ("1\n01\n5\n", "2:1: case 1: the number of piles N must have no leading zero"),
        ("\u{feff}1\n1\n5\n", "1:1: expected the number of cases T, found a byte-order mark"),
        ("2\n1\n5\n", "4:1: case 2: the input ends early"),
        ("", "1:1: the input is empty"),
    ] {
        for limits in ["contest", "none"] {
            sandbox
                .pipe(&format!("validate ankgame --limits {limits}"), input)
                .expect(1, &[&format!("<stdin>:{fault}")]);
        }
    }
}

#[test]
fn each_limit_holds_exactly_and_can_be_dropped() {
    let sandbox = Sandbox::new();
    let case = |piles: usize| format!("{piles}\n{}2\n", "2 ".repeat(piles - 1));
    for (problem, legal, illegal, rule) in [
        (
            "ankgame",
            format!("1000\n{}", case(1).repeat(1000)),
            format!("1001\n{}", case(1).repeat(1001)),
            "1:1: the number of cases T must be from 1 to 1000",
        ),
        (
            "ankgame",
            format!("1\n{}", case(100_000)),
            format!("1\n{}", case(100_001)),
            "2:1: case 1: the number of piles N must be from 1 to 100000",
        ),
        (
            "ankgame",
            format!("10\n{}", case(100_000).repeat(10)),
            format!("11\n{}{}", case(100_000).repeat(10), case(1)),
            "22:1: case 11: the sum of N",
        ),
        (
            "ankgame",
            "1\n1\n10000000000\n".into(),
            "1\n1\n10000000001\n".into(),
            "3:1: case 1: a pile size must be from 1 to 10000000000",
        ),
        ("puppygm", "1\n2 10000\n".into(), "1\n2 10001\n".into(), "2:3: case 1: a pile size must be from 1 to 10000"),
        ("seqnim", "1\n1\n1000000000\n".into(), "1\n1\n1000000001\n".into(), "from 1 to 1000000000"),
    ] {
        sandbox.pipe(&format!("validate {problem}"), legal).expect(0, &["valid", "max "]);
        sandbox.pipe(&format!("validate {problem}"), &illegal).expect(1, &[rule]);
        sandbox.pipe(&format!("validate {problem} --limits none"), &illegal).expect(0, &["valid"]);
    }
}

#[test]
fn judges_get_their_own_exit_codes() {
    let sandbox = Sandbox::new();
    let testlib = "testlib --testset tests --group 3 --testOverviewLogFileName log";
    for (protocol, valid, invalid) in
        [(testlib, 0, 3), ("kattis", 42, 43), ("kattis some=flag --their-option 5", 42, 43)]
    {
        let command = format!("validate puppygm --protocol {protocol}");
        sandbox.pipe(&command, "1\n1 10000\n").expect(valid, &[]);
        sandbox.pipe(&command, "1\n1 2").expect(invalid, &["2:4"]);
        sandbox.pipe(&command, gzip("1\n1 2\n")).expect(invalid, &[]);
    }
    let hits = "\"T\": min-value-hit\n\"size\": min-value-hit max-value-hit\n";
    let bounds = "constant-bounds \"T\": 1 1000\nconstant-bounds \"size\": 1 10000\n";
    assert_eq!(sandbox.read("log"), format!("{hits}{bounds}variable \"T\"\nvariable \"size\"\n"));
    sandbox.pipe("validate puppygm", gzip("1\n1 2\n")).expect(0, &["valid"]);
}

#[test]
fn subtasks_are_checked_however_they_are_asked_for() {
    let sandbox = Sandbox::new();
    for (arguments, valid, invalid) in [
        ("--group 1", 0, 1),
        ("--group Subtask-1 --limits none", 0, 1),
        ("--protocol testlib --group 1", 0, 3),
        ("--protocol testlib --theirs x --group 3 --group subtask1", 0, 3),
        ("--protocol kattis --max-pile 10", 42, 43),
        ("--protocol kattis --limits none some=flag --theirs --max-pile=10", 42, 43),
        ("--protocol kattis --theirs --group 1", 42, 43),
    ] {
        let command = format!("validate puppygm {arguments}");
        sandbox.pipe(&command, "1\n10 10\n").expect(valid, &[]);
        sandbox.pipe(&command, "2\n1 1\n10 11\n").expect(invalid, &["3:4: case 2", "from 1 to 10, found 11"]);
    }
    let validate = |arguments: &str, input: &str| sandbox.pipe(&format!("validate {arguments}"), input);
    validate("puppygm --group 2", "1\n100 5\n").expect(0, &["max size = 100; within subtask 2"]);
    validate("puppygm --group 2", "1\n101 5\n").expect(1, &[]);
    validate("puppygm --group 1 --limits none", &format!("1001\n{}", "1 2\n".repeat(1001))).expect(0, &[]);
    validate("puppygm --group 1 --limits none", "0\n").expect(0, &[]);
    validate("puppygm --group 4", "1\n1 5\n").expect(2, &["choose from 1 to 3"]);
    validate("ankgame --group 1", "1\n1\n5\n").expect(2, &["no subtasks"]);
    validate("puppygm --protocol testlib --group 0", "1\n9999 10\n").expect(0, &["no subtask \"0\""]);
    validate("puppygm --protocol testlib --group ''", "1\n9999 10\n").expect(0, &[]);
    validate("puppygm --protocol kattis --max-pile 99999", "1\n10001 10\n").expect(43, &[]);
    validate("puppygm --protocol kattis --max-pile ten", "1\n1 1\n").expect(2, &["--max-pile needs a number"]);
    for misspelt in ["--max-piles 10", "max_pile=10", "-max-pile 10"] {
        validate(&format!("puppygm --protocol kattis {misspelt}"), "1\n11 1\n").expect(2, &["did you mean --max-pile"]);
    }
}

#[test]
fn testlib_gets_a_markup_and_a_case() {
    let sandbox = Sandbox::new();
    let test = "3\n1\n5\n2\n6 7\n1\n8\n";
    let validate =
        |arguments: &str, input: &str| sandbox.pipe(&format!("validate ankgame --protocol testlib {arguments}"), input);
    let all = "--testMarkupFileName -m --testCase 2 --testCaseFileName c --testOverviewLogFileName o";
    validate(all, "1\n1\n0\n").expect(3, &[]);
    validate("--testCase 4 --testCaseFileName c --testMarkupFileName '' word --theirs", test).expect(0, &["valid"]);
    assert!(validate("--testOverviewLogFileName stderr", test).expect(0, &[]).stderr.starts_with("\"T\":\n"));
    assert_eq!(validate("--testCase 3", test).ok(), "1\n8\n");
    assert_eq!(validate("--testCase 1 --testCaseFileName stderr", test).expect(0, &[]).stderr, "1\n5\n");
    assert!(validate("--testCase 1 --testMarkupFileName stdout", test).ok().ends_with("!c3;1\n8\n1\n5\n"));
    for wrong in ["--testCase 0", "--testCase x", "--testCase 1073741823", "--testCase"] {
        validate(wrong, test).expect(3, &["--testCase"]);
    }
    assert!(sandbox.list("").is_empty());

    validate(all, test).ok();
    assert_eq!(std::fs::read(sandbox.path("-m")).unwrap(), b"MU\xf3\x013\n!c1;1\n5\n!c2;2\n6 7\n!c3;1\n8\n");
    assert_eq!(sandbox.read("c"), "2\n6 7\n");
    // Too long to be kept in memory.
    let long = format!("5000001\n{}3 4\n", "1 2\n".repeat(5_000_000));
    assert_eq!(
        sandbox.pipe("validate puppygm --limits none --protocol testlib --testCase 5000001", long).ok(),
        "3 4\n"
    );
}

#[test]
fn no_report_harms_the_input_or_another_report() {
    let sandbox = Sandbox::new();
    sandbox.write("i.in", "1\n1 2\n");
    sandbox.write("a.ans", "Tuzik\n");
    for option in ["--testOverviewLogFileName", "--testMarkupFileName", "--testCase 1 --testCaseFileName"] {
        for input in ["< i.in", "i.in", "."] {
            let script = format!("stonemill validate puppygm --protocol testlib {input} {option} ./i.in");
            sandbox.shell(&script).expect(3, &["also the input"]);
        }
    }
    let testlib = "stonemill validate puppygm --protocol testlib < i.in --testOverviewLogFileName";
    sandbox.shell(&format!("{testlib} r --testMarkupFileName r")).expect(3, &["would both write"]);
    assert_eq!(sandbox.shell(&format!("{testlib} /dev/stdout > r; head -n 1 r")).ok(), "\"T\": min-value-hit\n");
    sandbox.shell("stonemill validate puppygm i.in >> i.in").expect(2, &["also the input"]);
    sandbox.shell("stonemill check puppygm i.in a.ans >> i.in").expect(2, &["also the input"]);
    assert_eq!(sandbox.read("i.in"), "1\n1 2\n");
}

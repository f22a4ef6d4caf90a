//! `check`

use crate::sandbox::{Sandbox, gzip, utf16};

const RIGHT: &str = "Vanka\nTuzik\nTuzik\n";

fn with_test() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in", "3\n1 1\n1 2\n40 7\n");
    sandbox.write("ans", RIGHT);
    sandbox.write("feedback/.keep", "");
    sandbox
}

#[test]
fn whitespace_and_encodings_do_not_matter() {
    let sandbox = with_test();
    let plain = ["Vanka Tuzik Tuzik", "\n\n Vanka\r\nTuzik\t\r\nTuzik\r\n\n", "\u{feff}Vanka\u{a0}Tuzik\nTuzik\n"];
    for output in
        plain.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16(RIGHT, u16::to_le_bytes), gzip(RIGHT)])
    {
        sandbox.write("out", &output);
        sandbox.run("check puppygm in out").expect(0, &["3 right answers"]);
        sandbox.pipe("check puppygm in - ans", &output).expect(0, &[]);
    }
}

#[test]
fn each_kind_of_wrong_output_gets_a_short_message() {
    let sandbox = with_test();
    let long = "Vanka\n".to_owned() + &"z".repeat(1_000_000) + "\nTuzik\n";
    for (output, phrases) in [
        ("Vanka\nVanka\nVanka\n", &["case 2 (1 2): expected \"Tuzik\", found \"Vanka\"", "2 of 3 cases differ"][..]),
        ("vanka\nTuzik\nTuzik\n", &["case 1 (1 1)", "1 of 3"]),
        ("Vanka\nTuzik\nTuzikk", &["case 3 (40 7)"]),
        ("Vanka\nTuzik\nTuz", &["found \"Tuz\""]),
        ("Vanka\n", &["missing output: it ends after 1 answer", "2 of 3"]),
        ("", &["missing output"]),
        ("Vanka\nTuzik\nTuzik\nbye now\n", &["extra output: 2 words", "\"bye\""]),
        ("Vanka\0\nTuzik\nTuzik\n", &["\\x00", "NUL"]),
        (&long, &["1000000 bytes long", "1 of 3"]),
    ] {
        sandbox.write("out", output);
        for ran in [sandbox.run("check puppygm in out"), sandbox.pipe("check puppygm in - ans", output)] {
            assert!(ran.expect(1, phrases).stdout.len() < 200);
        }
    }
}

#[test]
fn a_late_difference_is_found_with_its_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in", format!("300001\n{}20\n{}\n", "2\n2 3\n".repeat(300_000), "4 ".repeat(20)));
    for line_break in ["\n", "\r\n"] {
        sandbox.write("out", format!("2{line_break}").repeat(300_001));
        let case = "case 300001 (N = 20: 4 4 4 4 4 4 4 4 4 4 4 4 ...): expected \"1\", found \"2\"";
        sandbox.run("check ankgame in out").expect(1, &[case, "1 of 300001"]);
    }
}

#[test]
fn a_broken_input_or_answer_is_the_jurys_fault() {
    for (file, text) in [
        ("in", "3\n1 1\n1 x\n"),
        ("ans", "Vanka\n"),
        ("ans", ""),
        ("ans", "Vanka\nTuzik\nVanka\n"),
        ("ans", "Vanka Tuzik Tuzik 4"),
    ] {
        let sandbox = with_test();
        sandbox.write(file, text);
        for output in [RIGHT, "nonsense"] {
            sandbox.pipe("check puppygm in - ans", output).expect(2, &["jury"]);
            sandbox.pipe("check puppygm --protocol testlib in - ans", output).expect(3, &["FAIL"]);
            sandbox.pipe("check puppygm --protocol kattis in ans feedback/", output).expect(2, &["jury"]);
        }
    }
}

#[test]
fn the_testlib_protocol() {
    let sandbox = with_test();
    let check = |rest: &str| sandbox.run(&format!("check puppygm --protocol testlib --testset tests --group 2 {rest}"));
    sandbox.write("wrong", "Vanka <b> Tuzik");
    assert!(check("in ans ans").expect(0, &[]).stderr.starts_with("ok "));
    assert!(check("in wrong ans report").expect(1, &[]).stderr.starts_with("wrong answer "));
    assert!(sandbox.read("report").contains("case 2"));
    check("in wrong ans report -appes").expect(1, &[]);
    let report = sandbox.read("report");
    let report = roxmltree::Document::parse(&report).unwrap();
    assert_eq!(report.root_element().attribute("outcome"), Some("wrong-answer"));
    assert!(report.root_element().text().unwrap().contains("<b>"));
    check("in missing ans").expect(2, &["wrong output format"]);
    check("in ans missing").expect(3, &[]);
    check("--nonsense").expect(3, &[]);
}

#[test]
fn the_kattis_protocol() {
    let sandbox = with_test();
    let check = |flags: &str, output: &[u8]| {
        sandbox.pipe(&format!("check puppygm --protocol kattis in ans feedback/ {flags}"), output)
    };
    check("", b"vANKA tuzik TUZIK").expect(42, &[]);
    check("float_tolerance 1e-6", RIGHT.as_bytes()).expect(42, &[]);
    check("", &gzip(RIGHT)).expect(43, &[]);
    check("--theirs case_sensitive", RIGHT.as_bytes()).expect(2, &["has no flag \"--theirs\""]);
    check("case_sensitive", b"vANKA tuzik TUZIK").expect(43, &[]);
    assert!(sandbox.read("feedback/judgemessage.txt").contains("3 of 3"));
}

#[test]
fn under_a_protocol_only_what_the_judge_overlooks_is_overlooked() {
    let sandbox = with_test();
    let text = |text: &str| text.as_bytes().to_vec();
    for (output, cause, kattis, testlib) in [
        (text("\u{feff}Vanka Tuzik Tuzik"), "a byte-order mark", 43, 0),
        (text("\u{feff}\nVanka Tuzik Tuzik"), "a byte-order mark", 43, 0),
        (utf16(RIGHT, u16::to_le_bytes), "UTF-16", 43, 1),
        (utf16(RIGHT, u16::to_be_bytes), "UTF-16", 43, 1),
        (text("Vanka\u{a0}Tuzik Tuzik"), "a no-break space", 43, 1),
        (text("Vanka Tuzik Tuzik \u{202f}"), "a no-break space", 43, 1),
        (b"Vanka Tuzik\xa0\nTuzik".to_vec(), "a no-break space", 43, 1),
        (text("Vanka Tuzik Tuzik\n\x1a"), "a Ctrl-Z", 43, 1),
        (text("Vanka\x0bTuzik\x0cTuzik"), "", 42, 1),
        (text(" Vanka\r\n\tTuzik\rTuzik"), "", 42, 0),
    ] {
        sandbox.write("out", &output);
        sandbox.run("check puppygm in out").expect(0, &[]);
        sandbox.run("check puppygm --protocol testlib in out ans").expect(testlib, &[]);
        sandbox.pipe("check puppygm --protocol kattis in ans feedback", &output).expect(kattis, &[]);
        assert!(sandbox.read("feedback/judgemessage.txt").contains(cause), "{}", output.escape_ascii());
    }
}

#[test]
fn differing_cases_are_listed_and_the_first_is_saved() {
    let sandbox = Sandbox::new();
    let input = "5\n1 2\n3 3\n1 4\n5 5\n1 6\n";
    sandbox.write("a.in", input);
    sandbox.write("a.out", "Tuzik Tuzik Tuzik x");
    let lines = [
        "  case 2 (3 3): expected \"Vanka\", found \"Tuzik\"",
        "  case 4 (5 5): expected \"Vanka\", found \"x\"",
        "  case 5 (1 6): expected \"Tuzik\", found the end of the output",
    ];
    let listed = |most: u64| sandbox.run(&format!("check puppygm a.in a.out --list {most}")).expect(1, &[]).stdout;
    assert_eq!(Vec::from_iter(listed(9).lines().skip(1)), lines);
    assert_eq!(Vec::from_iter(listed(1).lines().skip(1)), [lines[0], "  and 2 more"]);
    let report = sandbox.run("check puppygm a.in a.out --list 2 --json").expect(1, &[]).json();
    assert_eq!(report["tests"][0]["differences"][1], lines[1].trim());

    sandbox.pipe("check puppygm - a.out --save s", input).expect(1, &["case 2 is saved as s/failure.in"]);
    assert_eq!([sandbox.read("s/failure.in"), sandbox.read("s/failure.ans")], ["1\n3 3\n", "Vanka\n"]);
    sandbox.run("check puppygm s/failure.in a.out --save s").expect(2, &["is also the input"]);
}

#[test]
fn any_compares_with_the_answer_file_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("1.in", "\0");
    sandbox.write("1.ans", "\u{feff}voilà 100\r\n0.5 -3\r\n");
    for (output, options, code, said) in [
        ("voilà\n100 0.5\n-3", "", 0, "ok: 4 right words"),
        (
            "voilà\n\n100 0.50\n-3",
            "",
            1,
            "word 3 (line 3 of the output): expected \"0.5\", found \"0.50\"; 1 of 4 words",
        ),
        ("voilà 100.1 5.01e-1 -3.003", "--tolerance 1e-3", 0, "ok"),
        ("voilà 100.1001 0.5 -3", "--tolerance 1e-3", 1, "word 2"),
        ("voilà 100 nan -3", "--tolerance 1e9", 1, "word 3"),
        ("voilà 100", "", 1, "it ends after 2 words"),
        ("voilà 100 0.5 -3 0", "", 1, "extra output"),
    ] {
        sandbox.write("1.out", output);
        sandbox.run(&format!("check any 1.in 1.out {options}")).expect(code, &[said]);
        sandbox.pipe(&format!("check any unread - 1.ans {options}"), output).expect(code, &[said]);
    }
    sandbox.pipe("check any 1.in 1.out -", "\n").expect(1, &["the answer is empty"]);
    sandbox.run("check any 1.ans 1.out").expect(2, &["give the ANSWER"]);
    sandbox.run("check any 1.in 1.out --tolerance -1").expect(2, &["from 0 on"]);
    sandbox.run("check any 1.in 1.out --save s").expect(2, &["built-in game"]);
    sandbox.run("solve any 1.in").expect(2, &["any has no solver"]);

    let kattis = |flags: &str| sandbox.pipe(&format!("check any --protocol kattis 1.in 2.ans . {flags}"), "YES 101");
    sandbox.write("2.ans", "yes 100");
    for (flags, code) in [
        ("", 43),
        ("float_relative_tolerance 0.01", 42),
        ("float_absolute_tolerance 0.01", 43),
        ("float_tolerance", 2),
        ("--tolerance 0.01", 42),
    ] {
        kattis(flags).expect(code, &[]);
    }
}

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
    let (sandbox, long) = (with_test(), "Vanka\n".to_owned() + &"z".repeat(1_000_000) + "\nTuzik\n");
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
    check("float_tolerance 1e-6 --theirs", RIGHT.as_bytes()).expect(42, &[]);
    check("", &gzip(RIGHT)).expect(43, &[]);
    check("--theirs case_sensitive", b"vANKA tuzik TUZIK").expect(43, &[]);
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

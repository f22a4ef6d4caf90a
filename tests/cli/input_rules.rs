//! The input rules, each from a mapped file, a read file and a pipe.

use crate::sandbox::{PROBLEMS, Ran, Sandbox, data, gzip, utf16};

const SAMPLE: &str = "2\n3\n1 1 2\n2\n2 3\n";

fn every_way(problem: &str, input: &[u8]) -> [Ran; 3] {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", input);
    let from_file = |io| sandbox.run(&format!("solve {problem} a.in --io {io}"));
    [from_file("mmap"), from_file("read"), sandbox.pipe(&format!("solve {problem}"), input)]
}

#[track_caller]
fn same_answers(input: impl AsRef<[u8]>) {
    for ran in every_way("ankgame", input.as_ref()) {
        assert_eq!(ran.ok(), "2\n2\n", "{}", input.as_ref().escape_ascii());
    }
}

#[track_caller]
fn refused(input: impl AsRef<[u8]>, answers: &str, phrases: &[&str]) {
    for ran in every_way("ankgame", input.as_ref()) {
        let ran = ran.expect(1, phrases);
        assert_eq!((&ran.stdout[..], ran.stderr.lines().count()), (answers, 1));
        assert!(ran.stderr.len() < 300 && !ran.stderr.trim_end().contains(char::is_control), "{ran:?}");
    }
}

#[test]
fn samples_and_corner_cases() {
    for (problem, name) in PROBLEMS.into_iter().flat_map(|problem| [(problem, "sample"), (problem, "corners")]) {
        for ran in every_way(&problem.to_uppercase(), data(&format!("{problem}/{name}.in")).as_bytes()) {
            assert_eq!(ran.ok(), data(&format!("{problem}/{name}.ans")));
        }
    }
}

#[test]
fn line_layout_never_matters() {
    for line_break in ["\r\n", "\r", "\t", "\x0c", "\x0b", "\n\n\n", "  \n  ", " "] {
        same_answers(SAMPLE.replace('\n', line_break));
    }
    same_answers(SAMPLE.trim_end());
    same_answers(format!("\n \n{}", SAMPLE.replace(' ', "\n")));
}

#[test]
fn marks_encodings_and_pasted_spaces() {
    same_answers(format!("\u{feff}{SAMPLE}"));
    same_answers(utf16(&SAMPLE.replace('\n', "\r\n"), u16::to_le_bytes));
    same_answers(utf16(&(SAMPLE.replace(' ', "\u{a0}") + "\x1a"), u16::to_be_bytes));
    same_answers(SAMPLE.replace(' ', "\u{a0}"));
    same_answers(b"2\n3\n1\xa01\xa02\n2\n2\xa03\n");
    same_answers(format!("{SAMPLE}\x1a"));
    same_answers(format!("{}\x1a", SAMPLE.trim_end()));
}

#[test]
fn leading_zeros_and_a_plus() {
    same_answers("+2\n003\n+1 0000000000000000000000001 2\n2\n+007 18446744073709551615\n");
}

#[test]
fn compression_is_told_by_content() {
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    same_answers(gzip(SAMPLE));
    same_answers([gzip(&SAMPLE[..5]), gzip(""), gzip(&SAMPLE[5..])].concat());
    same_answers([zstd(&SAMPLE[..5]), zstd(&SAMPLE[5..])].concat());
    same_answers([&b"\x50\x2a\x4d\x18\x01\0\0\0x"[..], &zstd(SAMPLE)].concat());
    same_answers(gzip(utf16(SAMPLE, u16::to_le_bytes)));
    same_answers(gzip(gzip(SAMPLE)));
}

#[test]
fn no_cases_give_no_output() {
    for ran in PROBLEMS.into_iter().flat_map(|problem| every_way(problem, b"0\n")) {
        assert_eq!(ran.ok(), "");
    }
}

#[test]
fn what_is_not_a_number_is_named() {
    refused("", "", &[":1:1: the input is empty"]);
    refused(" \n", "", &["empty"]);
    refused(
        format!("Sample Input\n{SAMPLE}"),
        "",
        &[":1:1: expected the number of cases T, found \"Sample\"", "title"],
    );
    refused("1\n3\n1,1,2\n", "", &[":3:1: case 1:", "\"1,1,2\"", "commas"]);
    refused(
        "2\r\n1\r\n5\r\n2\r\n7 1e10\r\n",
        "1\n",
        &[":5:3: case 2: expected a pile size, found \"1e10\"", "exponent"],
    );
    refused("1\n2.0\n", "", &["the number of piles N", "decimal point"]);
    refused("1\r1\r-3\r", "", &[":3:1:", "negative"]);
    refused("1\n1\n5\0\n", "", &["\"5\\x00\"", "NUL"]);
    refused("1\n1\n\x1b[2J\n", "", &["\\x1b[2J"]);
    refused("1\n1\n\x1a 5\n", "", &["Ctrl-Z"]);
    refused(&utf16(SAMPLE, u16::to_le_bytes)[2..], "", &["UTF-16"]);
    refused(utf16("1\n2\n4\u{a0}x\n", u16::to_le_bytes), "", &[":3:3:"]);
    refused("7".repeat(3_000_000), "", &["no whitespace"]);
}

#[test]
fn other_archives_are_named() {
    let tar = [vec![b'a'; 257], b"ustar\0".to_vec()].concat();
    let archives = [
        // A zip that is named as it is holds a test set.
        (&gzip(b"PK\x03\x04")[..], "zip"),
        (b"BZh91AY", "bzip2"),
        (b"\xfd7zXZ\0", "xz"),
        (b"7z\xbc\xaf\x27\x1c", "7z"),
        (&tar, "tar"),
        (&gzip(&tar), "tar"),
    ];
    for (bytes, name) in archives {
        refused(bytes, "", &[name, "unpack"]);
    }
}

#[test]
fn limits_are_named() {
    refused("1\n2\n5 0\n", "", &[":3:3: case 1: a pile size must be at least 1"]);
    refused("1\n0\n", "", &["N must be at least 1"]);
    refused("1\n1\n18446744073709551616\n", "", &["2^64 - 1"]);
    refused("18446744073709551616\n", "", &["T must be at most 2^64 - 1"]);
    refused("1\n1000000001\n5\n", "", &[":2:1:", "10^9"]);
    for ran in every_way("puppygm", b"2\n1 2\n3 18446744073709551616\n") {
        assert_eq!(ran.expect(1, &[":3:3: case 2:", "2^64 - 1"]).stdout, "Tuzik\n");
    }
}

#[test]
fn counts_are_given() {
    refused("3\n1\n5\n", "1\n", &["expected 3 cases, found 1"]);
    refused("1\n999999999\n5\n", "", &["expected 999999999 piles, found 1"]);
    refused(format!("{SAMPLE}4 5 6\n"), "2\n2\n", &[":6:1:", "after 2 cases, found 3 more values"]);
    refused("0\n0\n", "", &["after 0 cases, found 1 more value"]);
}

#[test]
fn a_damaged_stream_keeps_the_answers_before_it() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("gen puppygm --cases 200000").ok();
    let answers = sandbox.pipe("solve puppygm", &text).ok();
    let mut wrong_checksum = gzip(&text);
    *wrong_checksum.iter_mut().nth_back(5).unwrap() ^= 1;
    for stream in [&gzip(&text)[..400_000], &zstd::encode_all(text.as_bytes(), 1).unwrap()[..400_000], &wrong_checksum]
    {
        for ran in every_way("puppygm", stream) {
            let found = format!("expected 200000 cases, found {}", ran.stdout.lines().count());
            assert!(ran.stdout.len() > 1000 && answers.starts_with(&ran.stdout));
            ran.expect(1, &["damaged", &found]);
        }
    }
}

#[test]
fn a_late_fault_has_its_line_whatever_the_threads() {
    let text = format!("900000\n{}1 x\n{}y", "12345 678\n".repeat(700_000), "1 1\n".repeat(99_999));
    for ran in every_way("puppygm --threads 5", text.as_bytes()) {
        assert!(ran.expect(1, &[":700002:3: case 700001:"]).stdout == "Tuzik\n".repeat(700_000));
    }
}

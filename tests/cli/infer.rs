//! `infer`, and the commands that infer a package's script by themselves. The validators and solutions are in awk.

#![cfg(target_os = "linux")]

use crate::kattis::package_of;
use crate::sandbox::{Sandbox, gzip, utf16};
use crate::zips::zip;

const TESTS: [(&str, &str); 3] = [("1.in", "3\n5 1 4\n"), ("2.in", "2\n9 9\n"), ("3.in", "4\n2 7 1 8\n")];
const LIST: &str = "REP(n, SPACE) INT(1, 10, a) END NEWLINE";

fn with_tests() -> Sandbox {
    let sandbox = Sandbox::new();
    TESTS.iter().for_each(|(name, text)| sandbox.write(&format!("tests/{name}"), text));
    sandbox
}

#[test]
fn tests_come_from_any_source_that_validate_takes() {
    let sandbox = with_tests();
    sandbox.write("tests/1.ans", "not a test\n");
    sandbox.write("tests.zip", zip(&TESTS));
    sandbox.write("3.in.gz", gzip(TESTS[2].1));
    let script = sandbox.run("infer tests").ok();
    assert!(script.contains(LIST) && script.contains("# A guess, from n = 2 to 4"), "{script}");
    for sources in ["tests.zip", "tests/1.in tests/2.in 3.in.gz", "tests --glob '*.in'"] {
        assert_eq!(sandbox.run(&format!("infer {sources}")).ok(), script);
    }
    assert!(sandbox.pipe("infer", gzip(TESTS[2].1)).ok().contains(LIST));
    sandbox.run("infer tests -o format.ctd").ok();
    sandbox.run("validate format.ctd tests").expect(0, &["3 valid"]);
}

#[test]
fn a_fault_leaves_no_script_and_no_test_is_overwritten() {
    let sandbox = with_tests();
    sandbox.run("infer tests -o tests/2.in").expect(2, &["tests/2.in"]);
    assert_eq!(sandbox.read("tests/2.in"), TESTS[1].1);
    sandbox.run("infer missing.in").expect(2, &["missing.in"]);
    sandbox.pipe("infer", "").expect(1, &["empty"]);
    for (text, cause) in [
        (b"5\n1 2 3\n".to_vec(), "tests/4.in:2:6: this breaks the layout"),
        (b"\xef\xbb\xbf1\n1\n".to_vec(), "byte-order mark"),
        (utf16("1\n1\n", u16::to_le_bytes), "UTF-16"),
        (b"1\r1\r".to_vec(), "CR"),
        (gzip("1\n1\n")[..15].to_vec(), "tests/4.in"),
    ] {
        sandbox.write("tests/4.in", text);
        sandbox.run("infer tests -o format.ctd").expect(1, &[cause]);
        assert!(!sandbox.path("format.ctd").exists());
    }
}

#[test]
fn untidy_tests_get_a_script_that_allows_them_and_a_warning() {
    let sandbox = with_tests();
    for (text, warning) in [
        ("2\r\n1 2\r\n", "4.in:1: the line ends in CR LF"),
        ("2\n1 2 \n", "4.in:2: the line ends in a space"),
        ("2\n1 2\n\n\n", "4.in: blank lines end it"),
        ("2\n1 2", "4.in:2: the line has no line feed"),
        ("2\n 1\t2\n", "4.in:2: the line has extra spaces"),
    ] {
        sandbox.write("tests/4.in", text);
        sandbox.run("infer tests -o format.ctd").expect(0, &[warning]);
        assert!(sandbox.read("format.ctd").contains("INT(1, 10, a)"));
        sandbox.run("validate format.ctd tests").expect(0, &["4 valid"]);
    }
}

/// Up to 20 cases, each of up to 300 values from -50 to 700, in rising order. They need not be distinct.
const VALIDATOR: &str = "exec awk 'NR == 1 { t = $1; bad = NF != 1 || t < 1 || t > 20; next }
    NR % 2 == 0 { n = $1; if (NF != 1 || n < 1 || n > 300) bad = 1; next }
    { if (NF != n) bad = 1; for (i = 1; i <= NF; i++) if ($i < -50 || $i > 700 || i > 1 && $i < $(i - 1)) bad = 1 }
    END { exit bad || NR != 2 * t + 1 ? 43 : 42 }'";

/// A program that prints the last value of each case, after `change`.
fn last(change: &str) -> String {
    format!("exec awk 'NR > 1 && NR % 2 {{ v = $NF; {change}; print v }}'")
}

fn sorted_lists(has_validator: bool) -> Sandbox {
    let right = last("");
    let files = [
        ("problem.yaml", "name: Last\n"),
        (".timelimit", "10\n"),
        ("data/sample/1.in", "2\n3\n1 2 3\n2\n1 2\n"),
        ("data/sample/1.ans", "3\n2\n"),
        ("data/secret/1.in", "3\n4\n1 2 3 4\n2\n1 2\n1\n1\n"),
        ("data/secret/1.ans", "4\n2\n1\n"),
        ("submissions/accepted/right.sh", &right),
        ("input_validators/check.sh", VALIDATOR),
    ];
    package_of(&files[..files.len() - usize::from(!has_validator)])
}

#[test]
fn validators_give_the_true_bounds_and_disprove_false_rules() {
    let sandbox = sorted_lists(true);
    sandbox.run("infer p.zip -o format.ctd").ok();
    let script = sandbox.read("format.ctd");
    for read in ["trial tests", "INT(1, 20, t)", "INT(1, 300, n)", "INT(-50, 700, a)", "# a is in rising order"] {
        assert!(script.contains(read), "{read}: {script}");
    }
    sandbox.pipe("validate format.ctd", "1\n3\n-7 9 9\n").expect(0, &[]);
    sandbox.pipe("validate format.ctd", "1\n2\n9 8\n").expect(1, &[]);
}

#[test]
fn gen_cut_and_split_infer_a_script_and_say_so() {
    let sandbox = sorted_lists(true);
    let said = ["p has no .ctd script, so one was inferred from 2 tests"];
    sandbox.run("gen p --profile max -o max.in").expect(0, &said);
    assert!(sandbox.read("max.in").starts_with("20\n300\n"));
    sandbox.run("validate p max.in").expect(0, &["check.sh accepts it"]);
    sandbox.write("big.in", format!("50\n{}", "2\n5 6\n".repeat(50)));
    assert_eq!(sandbox.run("cut p big.in --case 50").expect(0, &said).stdout, "1\n2\n5 6\n");
    sandbox.run("split p big.in -o parts").expect(0, &[said[0], "50 cases in 3 tests"]);
}

#[test]
fn gen_writes_no_test_that_the_validators_refuse() {
    let sandbox = sorted_lists(true);
    // No rule of a script says this, and the largest test breaks it.
    sandbox.write("p/input_validators/words.sh", "[ \"$(wc -w)\" -lt 400 ] && exit 42; exit 43");
    sandbox.run("gen p --profile max -o max.in").expect(2, &["the validators refuse 20 tests", "stonemill infer"]);
    assert!(!sandbox.path("max.in").exists());
}

#[test]
fn a_solution_is_blamed_only_on_a_test_that_the_validators_pass() {
    let sandbox = sorted_lists(true);
    let stress = |change: &str| {
        sandbox.write("mine.sh", last(change));
        sandbox.run("stress p --budget 300tests --shrink-budget 500tests --save failure --json -- sh mine.sh")
    };
    let report = stress("if (v == 700) v = 0").expect(1, &["so one was inferred"]).json();
    assert_eq!(
        (sandbox.read("failure/failure.in").as_str(), &report["legality_guessed"]),
        ("1\n1\n700\n", &false.into())
    );
    stress("if (v > 700 || NF > 1 && $1 > v) v = 0").expect(0, &[]);
}

#[test]
fn without_validators_the_legality_of_a_new_test_is_called_a_guess() {
    let sandbox = sorted_lists(false);
    sandbox.write("mine.sh", last("if (NF == 5) v = 0"));
    let stress = "stress p --budget 300tests --shrink-budget 200tests --save failure";
    sandbox.run(&format!("{stress} -- sh mine.sh")).expect(1, &["WA", "That this test is legal is a guess"]);
    assert_eq!(sandbox.run(&format!("{stress} --json -- sh mine.sh")).json()["legality_guessed"], true);
    sandbox.run("gen p").expect(0, &["that the test is legal is a guess"]);
    // The guess never makes a test valid.
    sandbox.run("validate p").expect(2, &["no input validator"]);
}

#[test]
fn a_scored_problems_new_tests_get_the_limits_of_its_last_group() {
    let sandbox = package_of(&[
        ("problem.yaml", "name: Same\n"),
        ("input_validators/check.sh", "read n; [ \"$n\" -ge 1 ] && [ \"$n\" -le \"${1:-0}\" ] && exit 42; exit 43"),
        ("data/secret/group1/testdata.yaml", "input_validator_flags: '10'\n"),
        ("data/secret/group1/1.in", "3\n"),
        ("data/secret/group2/testdata.yaml", "input_validator_flags: '4321'\n"),
        ("data/secret/group2/1.in", "30\n"),
    ]);
    sandbox.run("infer p").expect(0, &["INT(1, 4321, n)"]);
}

#[test]
fn a_word_from_the_source_is_tried_and_so_are_its_near_misses() {
    let sandbox = Sandbox::new();
    sandbox.write("word.ctd", "REGEX(\"[a-z]{1,30}\") NEWLINE");
    sandbox.write("right.sh", "echo 0");
    let stress = "stress word.ctd --reference right.sh --budget 3000tests --time-limit 30 --save failure -- mine.sh";
    sandbox.write("mine.sh", "read s; case $s in *'granite'*) echo 1 ;; *) echo 0 ;; esac");
    sandbox.run(stress).expect(1, &["WA"]);
    assert_eq!(sandbox.read("failure/failure.in"), "granite\n");
    sandbox.write("mine.sh", "read s; case $s in *'granite'*) echo 0 ;; *gra*ite*) echo 1 ;; *) echo 0 ;; esac");
    sandbox.run(stress).expect(1, &["WA"]);
}

#[test]
fn a_lax_validator_that_the_accepted_submissions_give_away_gets_no_solution_blamed() {
    // The statement says that the number is even. Two right programs agree on an odd one only if it is above 56.
    let sandbox = package_of(&[
        ("problem.yaml", "name: Half\n"),
        (".timelimit", "10\n"),
        ("input_validators/input.ctd", "INT(1, 60) NEWLINE"),
        ("data/secret/1.in", "2\n"),
        ("data/secret/1.ans", "1\n"),
        ("submissions/accepted/a.sh", "read n; echo $((n / 2))"),
        ("submissions/accepted/b.sh", "read n; echo $((n / 2 + (n < 56) * (n % 2)))"),
    ]);
    sandbox.write("mine.sh", "read n; echo $(((n + 1) / 2))");
    let ran = sandbox.run("stress p --budget 500tests --save failure -- sh mine.sh");
    ran.expect(1, &["incomplete", "the solution gets WA on failure/failure.in, which may not be legal"]);
    assert!(["57\n", "59\n"].contains(&sandbox.read("failure/failure.in").as_str()));
}

#[test]
fn a_limit_that_the_samples_give_is_raised_for_a_test_that_takes_the_accepted_submission_longer() {
    let program = |seconds: &str| format!("read n; [ $n -lt 2 ] || sleep {seconds}; echo $n");
    let sandbox = package_of(&[
        ("problem.yaml", "name: Same\n"),
        ("input_validators/input.ctd", "INT(1, 2) NEWLINE"),
        ("data/secret/1.in", "1\n"),
        ("data/secret/1.ans", "1\n"),
        ("submissions/accepted/a.sh", &program("0.45")),
    ]);
    sandbox.write("mine.sh", program("1.3"));
    let ran = sandbox.run("stress p --clock wall --budget 3tests --allow-incomplete --save failure -- sh mine.sh");
    ran.expect(0, &[]);
}

#[test]
fn a_plan_that_is_given_up_with_nothing_new_tried_does_not_pass() {
    let sandbox = sorted_lists(true);
    let only_own = "t=$(cat); for f in sample secret; do [ \"$t\" = \"$(cat \"DATA/$f/1.in\")\" ] && exit 42; done";
    let only_own = only_own.replace("DATA", sandbox.path("p/data").to_str().unwrap());
    sandbox.write("p/input_validators/check.sh", only_own + "; sleep 0.6; exit 43");
    sandbox.write("mine.sh", last("v += 0"));
    sandbox.run("stress p --save failure -- sh mine.sh").expect(1, &["incomplete", "nothing new was tried"]);
}

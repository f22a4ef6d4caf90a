//! A Checktestdata script as PROBLEM.

use serde_json::json;

use crate::sandbox::{PROBLEMS, Sandbox, data, gzip, utf16};
use crate::sets::column;
use crate::zips::zip;

const LIST: &str = "INT(1, 1000, n) SPACE INT(1, n, k) NEWLINE\nREP(n, SPACE) INT(-10^9, 10^9, a) END NEWLINE\n";
const CASES: &str = "INT(1, 3, t) NEWLINE SET(sum = 0)
REP(t)
  INT(1, 4, n) NEWLINE SET(sum = sum + n)
  REP(n) REGEX(\"[a-z]+\") NEWLINE END
END
ASSERT(sum <= 5)";

fn with_script(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ctd", script);
    sandbox
}

#[test]
fn a_fault_names_both_places_and_the_variable() {
    let sandbox = with_script(LIST);
    assert_eq!(
        sandbox.pipe("validate a.ctd", "3 3\n-5 0 7\n").ok(),
        "<stdin>: valid: 11 B, n = 3, k = 3, a from -5 to 7; reaches max k = n\n"
    );
    for (text, place, cause, line) in [
        ("3 4\n1 2 3\n", "1:3", "k must be from 1 to 3, found 4", "line 1 of a.ctd"),
        ("2 1\n1 -1000000001\n", "2:3", "a must be from -1000000000 to 1000000000, found -1000000001", "line 2"),
        ("2 1\n1  2\n", "2:3", "a space", "line 2"),
        ("2 1\n1 02\n", "2:3", "leading zero", "line 2"),
        ("1 1\r\n1\r\n", "1:4", "carriage return", "line 1"),
        ("\u{feff}1 1\n1\n", "1:1", "byte-order mark", "line 1"),
        ("1 1\n1", "2:2", "end", "line 2"),
        ("1 1\n1\n\n", "3:1", "end", "a.ctd"),
    ] {
        sandbox.pipe("validate a.ctd", text).expect(1, &[&format!("<stdin>:{place}: "), cause, line]);
    }
    sandbox.pipe("validate a.ctd --limits none", "1 7\n99999999999\n").expect(0, &["limits were not checked"]);
    sandbox.pipe("validate a.ctd --limits none", "2 7\n9\n").expect(1, &["2:2"]);
}

#[test]
fn a_mistake_in_the_script_is_never_the_tests_fault() {
    let sandbox = Sandbox::new();
    for (script, place, cause) in [
        ("INT(1, 5, n)\n  NEWLIN", "2:3", "NEWLIN"),
        ("INT(1, m, n) NEWLINE", "1:1", "m has no value"),
        ("INT(1, 5, n) NEWLINE\nWHILE(n > 0) END", "2:1", "loop"),
        ("INT(1, 10^(10^10), n) NEWLINE", "1:8", "too large"),
        (&format!("ASSERT({}1 == 1{})", "(".repeat(5000), ")".repeat(5000)), "1:", "100"),
    ] {
        sandbox.write("a.ctd", script);
        sandbox.pipe("validate a.ctd", "3\n").expect(2, &[&format!("a.ctd:{place}"), cause]);
        sandbox.pipe("validate a.ctd --protocol kattis", "3\n").expect(2, &[cause]);
    }
    sandbox.run("validate missing.ctd").expect(2, &["missing.ctd", "No such file"]);
}

#[test]
fn a_script_may_be_saved_in_any_usual_way() {
    let sandbox = Sandbox::new();
    let crlf = LIST.replace('\n', "\r\n");
    for script in [crlf.clone().into(), format!("\u{feff}{LIST}").into(), utf16(&crlf, u16::to_le_bytes)] {
        sandbox.write("a b.ctd", script);
        sandbox.pipe("validate 'a b.ctd'", "1 1\n5\n").ok();
        sandbox.pipe("validate 'a b.ctd'", "1 1\nx\n").expect(1, &["line 2 of a b.ctd"]);
    }
}

#[test]
fn it_speaks_both_protocols() {
    let sandbox = with_script(LIST);
    for (protocol, valid, invalid) in [("kattis", 42, 43), ("testlib", 0, 3)] {
        sandbox.pipe(&format!("validate a.ctd --protocol {protocol}"), "1 1\n5\n").expect(valid, &["valid"]);
        sandbox.pipe(&format!("validate a.ctd --protocol {protocol}"), "1 2\n5\n").expect(invalid, &["k must be"]);
    }
}

#[test]
fn a_set_is_reported_with_its_ranges_and_the_bounds_that_it_misses() {
    let sandbox = with_script(LIST);
    let files =
        [("1.in", b"1 1\n-1000000000\n".to_vec()), ("2.in.gz", gzip("3 2\n4 -6 5\n")), ("3.in", b"0 0\n\n".to_vec())];
    files.iter().for_each(|(name, bytes)| sandbox.write(&format!("tests/{name}"), bytes));
    sandbox.write("tests.zip", zip(&files));
    for tests in ["tests", "tests.zip"] {
        let report = sandbox.run(&format!("validate a.ctd {tests} --json")).expect(1, &[]).json();
        assert_eq!(column(&report, "verdict"), ["valid", "valid", "invalid"]);
        assert_eq!(report["tests"][1]["variables"]["a"], json!({ "min": -6, "max": 5 }));
        assert_eq!(report["limits_not_reached"], json!(["max n = 1000", "max a = 1000000000"]));
        sandbox
            .run(&format!("validate a.ctd {tests}"))
            .expect(1, &["no valid test reaches max n = 1000, max a = 1000000000"]);
    }
}

#[test]
fn numbers_that_json_would_round_are_strings() {
    let sandbox = with_script("REP(2) INT(0, 10^1000, n) SPACE FLOAT(0, 1, p) NEWLINE END");
    let text = "7 0.25\n123456789012345678901234567890 0.333333333333333333333333\n";
    assert_eq!(
        sandbox.pipe("validate a.ctd --json", text).json()["tests"][0]["variables"],
        json!({
            "n": { "min": 7, "max": "123456789012345678901234567890" },
            "p": { "min": 0.25, "max": "0.333333333333333333333333" },
        })
    );
}

#[test]
fn each_games_script_agrees_with_its_validator() {
    for problem in PROBLEMS {
        let sandbox = with_script(&data(&format!("{problem}/{problem}.ctd")));
        for (options, code) in [("--cases 3", 0), ("", 0), ("--cases 1001", 1), ("--max-value 90000000000", 1)] {
            sandbox.run(&format!("gen {problem} {options} -o a.in")).expect(0, &[]);
            for validator in [problem, "a.ctd"] {
                sandbox.run(&format!("validate {validator} a.in")).expect(code, &[]);
            }
        }
        for profile in ["uniform", "small", "min", "max", "edges"] {
            sandbox.run(&format!("gen a.ctd --profile {profile} -o a.in")).ok();
            sandbox.run(&format!("validate {problem} a.in")).ok();
        }
    }
}

#[test]
fn gen_follows_its_profile_and_its_settings() {
    let sandbox = with_script(LIST);
    assert_eq!(sandbox.run("gen a.ctd --profile min").ok(), "1 1\n-1000000000\n");
    assert_eq!(sandbox.run("gen a.ctd --profile max --set n=2").ok(), "2 2\n1000000000 1000000000\n");
    assert_eq!(sandbox.run("gen a.ctd --set n=1+2 --set k=2 --set a=-7").ok(), "3 2\n-7 -7 -7\n");
    let [first, again, other] = [1, 1, 2].map(|seed| sandbox.run(&format!("gen a.ctd --seed {seed}")).ok());
    assert!(first == again && first != other);
    let small = sandbox.run("gen a.ctd --profile small --set n=500").ok();
    assert!(small.lines().nth(1).unwrap().split(' ').all(|word| word.parse::<i64>().unwrap().abs() <= 10));
}

#[test]
fn gen_meets_a_size_where_the_bounds_allow() {
    let sandbox = with_script(&LIST.replace("1000", "10^9"));
    sandbox.run("gen a.ctd --size 3M -o a.in").ok();
    assert!(sandbox.read("a.in").len().abs_diff(3_000_000) <= 60_000);
    sandbox.run("validate a.ctd a.in").ok();
}

#[test]
fn gen_writes_nothing_that_it_cannot_meet() {
    let sandbox = with_script(LIST);
    sandbox.write("b.ctd", "INT(1, 9, n) NEWLINE\nASSERT(n * n == 2)");
    for (arguments, cause) in [
        ("b.ctd", "b.ctd:2:1: no test was found that meets ASSERT"),
        ("a.ctd --set n=1001", "a.ctd:1:1: no test was found"),
        ("a.ctd --set m=1", "it has n, k, a"),
        ("a.ctd --set n=many", "expected a number"),
        ("a.ctd --size 1G", "--size is too large for a.ctd"),
        ("a.ctd --cases 2", "--cases does not fit a.ctd"),
        ("a.ctd --max-n 2", "use --set"),
        ("a.ctd --answers a.ans", "a.ctd"),
        ("ankgame --set n=2", "--set"),
    ] {
        sandbox.run(&format!("gen {arguments} -o a.in")).expect(2, &[cause]);
        assert_eq!(sandbox.list(""), ["a.ctd", "b.ctd"]);
    }
}

#[test]
fn cases_are_cut_out_and_dealt_into_legal_tests() {
    let sandbox = with_script(CASES);
    let text = "6\n1\na\n4\nb\nc\nd\ne\n1\nf\n1\ng\n1\nh\n2\ni\nj\n";
    assert_eq!(sandbox.pipe("cut a.ctd --case 3-4", text).ok(), "2\n1\nf\n1\ng\n");
    sandbox.pipe("cut a.ctd --case 7", text).expect(2, &["6 cases"]);
    sandbox.pipe("split a.ctd -o tests", text).ok();
    let tests = Vec::from_iter(sandbox.list("tests").iter().map(|name| sandbox.read(&format!("tests/{name}"))));
    assert_eq!(tests, ["2\n1\na\n4\nb\nc\nd\ne\n", "3\n1\nf\n1\ng\n1\nh\n", "1\n2\ni\nj\n"]);
    sandbox.run("validate a.ctd tests").expect(0, &[]);

    sandbox.pipe("split a.ctd -o more", text.replace('h', "7")).expect(1, &["<stdin>:14:1"]);
    sandbox.write("b.ctd", LIST);
    sandbox.pipe("cut b.ctd --case 1", "1 1\n1\n").expect(2, &["is not a count"]);
    assert_eq!(sandbox.list(""), ["a.ctd", "b.ctd", "tests"]);
}

#[test]
fn a_command_that_needs_a_solver_says_so() {
    let sandbox = with_script(LIST);
    for command in ["solve a.ctd", "explain a.ctd 1"] {
        sandbox.run(command).expect(2, &["a.ctd has no solver", "built-in game"]);
    }
}

#[test]
fn stats_say_how_each_loop_ran() {
    let sandbox = with_script("REP(90000) INT(1, 999) NEWLINE END\nREP(500) INT(1, 9) STRING(\",\") END");
    let ways = [
        "a.ctd:1: REP(90000): rounds: ",
        "in columns on any thread",
        "a.ctd:2: REP(500): ",
        "a value at a time, since it",
    ];
    sandbox.run("gen a.ctd --stats -o a.in").expect(0, &ways);
    sandbox.run("validate a.ctd a.in --stats --threads 2").expect(0, &ways);
    assert!(sandbox.run("validate a.ctd a.in --stats --json").json()["tests"][0]["verdict"] == "valid");
}

#[test]
fn gen_takes_a_shape_or_says_why_not() {
    let sandbox = with_script("INT(2, 50, n) NEWLINE REP(n - 1) INT(1, n) SPACE INT(1, n) NEWLINE END");
    let star = sandbox.run("gen a.ctd --shape STAR --set n=9").ok();
    assert!((1..=9).any(|centre| star.lines().skip(1).all(|edge| edge.contains(&centre.to_string()))), "{star}");
    sandbox.run("gen a.ctd --list").expect(0, &["uniform", "--shape caterpillar"]);
    sandbox.run("gen a.ctd --shape ring").expect(2, &["there is no shape \"ring\"", "bipartite"]);
    sandbox.run("gen a.ctd --shape brackets").expect(2, &["does not fit a.ctd", "a pair of brackets"]);
    sandbox.run("gen ankgame --shape tree").expect(2, &["--shape is for scripts"]);
}

#[test]
fn stats_count_the_rounds_of_an_inner_loop_that_the_outer_columns_did_not_take() {
    let sandbox = with_script("REP(200000)\nREP(3, SPACE) INT(1, 10^30) END NEWLINE END");
    sandbox.write("a.in", format!("{}{} 1 1\n1 1 1\n", "1 2 3\n".repeat(199_998), "9".repeat(25)));
    let inner = "a.ctd:2: REP(3, SPACE): with the loop at line 1; apart from it, rounds: ";
    sandbox.run("validate a.ctd a.in --stats").expect(0, &[inner]);
}

#[cfg(target_os = "linux")]
#[test]
fn answers_come_from_a_reference_or_an_accepted_submission() {
    use crate::kattis::{RIGHT, package, rust};

    let sandbox =
        package(&[("submissions/accepted/a.rs", &rust("2 * n")), ("submissions/wrong_answer/0.rs", &rust("n"))]);
    let reference = format!("p/input_validators/input.ctd --reference \"{RIGHT}\"");
    for (problem, n) in [(&reference[..], 21), ("p", 8), ("p.zip", 9)] {
        sandbox.run(&format!("gen {problem} --set n={n} -o a.in.gz --answers a.ans")).ok();
        assert_eq!(sandbox.shell("gzip -dc a.in.gz; cat a.ans").ok(), format!("{n}\n{}\n", 2 * n));
    }
    for (options, cause) in [
        ("--reference 'sh -c \"echo 1; exit 3\"'", "exit code 3"),
        ("--reference 'sleep 600' --time-limit 50ms", "--time-limit raises it"),
        ("--reference \"sh -c 'echo 1 > elsewhere'\"", "the reference"),
        ("--reference true", "printed nothing"),
        ("", "--reference COMMAND"),
    ] {
        sandbox.run(&format!("gen p/input_validators/input.ctd -o b.in --answers b.ans {options}")).expect(2, &[cause]);
        assert_eq!(sandbox.list(""), ["a.ans", "a.in.gz", "p", "p.zip"]);
    }
    sandbox.write("right.sh", "echo 1");
    sandbox.run("gen p --answers right.sh --reference 'sh right.sh'").expect(2, &["right.sh"]);
    assert_eq!(sandbox.read("right.sh"), "echo 1");
}

//! `stress` on scripts, packages and generators, with solutions in awk. `tests/solutions` tries real programs.

#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox};

const LIST: &str = "INT(1, 1000, n) NEWLINE REP(n, SPACE) INT(-10^9, 10^9) END NEWLINE";

/// A program that prints the sum of the list. `each` may change a value `v`, and `end` the sum `s`.
fn sum(each: &str, end: &str) -> String {
    format!(
        "exec awk 'NR == 1 {{ n = $1 }} NR == 2 {{ for (i = 1; i <= NF; i++) {{ v = $i; {each}; s += v }} }} END {{ {end}; printf \"%.0f\\n\", s }}'"
    )
}

fn with_list() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("list.ctd", LIST);
    sandbox.write("brute.sh", sum("", ""));
    sandbox
}

fn stress(sandbox: &Sandbox, options: &str, script: &str) -> Ran {
    sandbox.write("mine.sh", script);
    sandbox.run(&format!("stress {options} --save failure -- sh mine.sh"))
}

const BY_SCRIPT: &str = "list.ctd --reference 'sh brute.sh' --time-limit 30 --shrink-budget 3000tests";

#[test]
fn what_is_lacking_is_named() {
    let sandbox = with_list();
    stress(&sandbox, "list.ctd", "").expect(2, &["list.ctd has no solver", "--reference"]);
    stress(&sandbox, "any", "").expect(2, &["--generator COMMAND and --reference"]);
    stress(&sandbox, "any --reference cat", "").expect(2, &["--generator"]);
    sandbox.write("none.ctd", "INT(1, 5, n) ASSERT(n > 9)");
    stress(&sandbox, "none.ctd --reference cat", "").expect(2, &["meets ASSERT(n > 9)"]);
}

#[test]
fn a_failure_is_shrunk_by_the_script_and_each_hint_has_its_evidence() {
    let wrap = "s = s % 4294967296; if (s >= 2147483648) s -= 4294967296";
    for (script, id, input) in [
        (sum("if (v < -7) v = 0", ""), None, Some("1\n-8\n")),
        (sum("", "if (s < 0) s += 1000000007"), Some("right-modulo-prime"), Some("1\n-1\n")),
        (sum("", wrap), Some("overflow-32"), None),
        (sum("", "printf \"Sum: \""), Some("extra-words"), Some("1\n0\n")),
        ("true".to_owned(), Some("no-output"), Some("1\n0\n")),
        (sum("", "") + " > output.txt", Some("writes-a-file"), Some("1\n0\n")),
    ] {
        let sandbox = with_list();
        let report = stress(&sandbox, &format!("{BY_SCRIPT} --json"), &script).expect(1, &[]).json();
        let shrunk = sandbox.read("failure/failure.in");
        assert_eq!((report["diagnosis_id"].as_str(), &report["minimal"]), (id, &true.into()), "{report}");
        assert!(input.map_or(shrunk.starts_with("3\n"), |input| input == shrunk), "{script}: {shrunk}");
    }
}

#[test]
fn with_no_budget_the_plan_ends_and_every_input_is_legal() {
    let sandbox = with_list();
    let script = format!("stonemill validate list.ctd /dev/stdin >&2 && {} /dev/stdin", sum("", ""));
    let report = stress(&sandbox, &format!("{BY_SCRIPT} --json"), &script).expect(0, &[]).json();
    assert!(report["planned_tests_done"] == true && report["unchecked_tests"] == 0, "{report}");
}

#[test]
fn a_reference_that_crashes_is_the_jurys_fault() {
    let sandbox = with_list();
    sandbox.write("brute.sh", sum("", "if (n == 3) exit 9"));
    stress(&sandbox, BY_SCRIPT, &sum("", ""))
        .expect(2, &["the jury is at fault", "sh brute.sh", "exit code 9", "failure/jury.in"]);
    assert!(sandbox.read("failure/jury.in").starts_with("3\n"));
}

#[test]
fn a_test_whose_answer_is_nan_blames_nobody_and_is_not_shrunk_to() {
    let sandbox = with_list();
    sandbox.write("brute.sh", sum("", "if (n == 1) { print \"-nan\"; exit }"));
    stress(&sandbox, &format!("{BY_SCRIPT} --budget 40tests"), &sum("", ""))
        .expect(0, &["AC", "the reference prints NaN"]);
    stress(&sandbox, BY_SCRIPT, &sum("", "s++")).expect(1, &["WA"]);
    assert_eq!(sandbox.read("failure/failure.in"), "2\n0 0\n");
}

#[test]
fn past_its_size_the_reference_is_not_believed_and_crashes_still_count() {
    let sandbox = with_list();
    // As a loop to `1 << n` does: slow, and then quick and wrong.
    sandbox.write("brute.sh", sum("", "if (n > 31) s++; else if (n > 15) system(\"sleep 600\")"));
    sandbox.write("failure/failure.ans", "stale");
    let options = "list.ctd --reference 'sh brute.sh' --time-limit 2 --shrink-budget 1test --json";
    let report = stress(&sandbox, options, &sum("", "if (n == 1000) exit 3")).expect(1, &[]).json();
    assert!(report["verdict"] == "RE" && report["unchecked_tests"].as_u64() > Some(10), "{report}");
    assert!(report["expected_path"].is_null() && !sandbox.path("failure/failure.ans").exists());
}

/// Lists of 20 to 60 values that rise.
const GENERATOR: &str = r#"exec awk -v seed="$1" 'BEGIN { srand(seed); n = 20 + int(rand() * 41); print n
    for (i = 1; i <= n; i++) printf "%d%s", v += 1 + int(rand() * 9), i < n ? " " : "\n" }'"#;

#[test]
fn a_generators_failure_keeps_its_structure_or_is_the_smallest_found() {
    let sandbox = with_list();
    let wrong = sum("if (i == 3) v++", "");
    sandbox.write("gen.sh", GENERATOR);
    stress(&sandbox, &format!("{BY_SCRIPT} --generator 'sh gen.sh'"), &wrong)
        .expect(1, &["seed", "failure/failure.unshrunk"]);
    assert_eq!(sandbox.read("failure/failure.in"), "3\n0 1 2\n");

    sandbox.write("few.sh", "seq $((9 - $1 % 7)) | xargs | awk '{ print NF; print }'");
    let any = "any --reference 'sh brute.sh' --time-limit 30 --shrink-budget 3000tests --generator";
    stress(&sandbox, &format!("{any} 'sh few.sh'"), &wrong).expect(1, &["the smallest failure that it gave"]);
    assert_eq!((sandbox.read("failure/failure.in"), sandbox.list("failure").len()), ("3\n1 2 3\n".to_owned(), 3));
    stress(&sandbox, &format!("{any} \"sh -c 'echo 1; echo 1'\""), &wrong)
        .expect(1, &["incomplete: ", "one test for every seed"]);
    stress(&sandbox, &format!("{any} false"), &wrong).expect(2, &["the generator failed with seed 1"]);
    stress(&sandbox, &format!("{BY_SCRIPT} --generator 'echo 0'"), &wrong)
        .expect(2, &["seed 1 is not legal", "n must be from 1"]);
}

#[test]
fn a_checker_or_a_tolerance_decides() {
    let sandbox = with_list();
    let near = sum("", "printf \"%.0f.001\\n\", s; exit");
    stress(&sandbox, &format!("{BY_SCRIPT} --budget 40tests --tolerance 0.01"), &near).expect(0, &["AC"]);
    stress(&sandbox, &format!("{BY_SCRIPT} --budget 40tests --checker true"), "echo no").expect(0, &["AC"]);
    stress(&sandbox, &format!("{BY_SCRIPT} --checker false"), &near).expect(1, &["the checker rejects it"]);
    stress(&sandbox, &format!("{BY_SCRIPT} --checker \"sh -c 'exit 3'\""), &near)
        .expect(2, &["the checker failed", "jury.in"]);
}

/// Its validator, which is a program, allows no 0.
fn with_package() -> Sandbox {
    let sandbox = with_list();
    sandbox.write("sum/problem.yaml", "name: Sum\n");
    sandbox.write("sum/input_validators/program/run", "#!/bin/sh\nawk 'NR == 1 { n = $1 } NR == 2 && (NF != n || /(^| )0/) { bad = 1 } END { exit 42 + (bad || NR != 2) }'");
    sandbox.write("sum/data/sample/1.in", "2\n1 2\n");
    sandbox.write("sum/data/sample/1.ans", "3\n");
    sandbox
}

#[test]
fn a_failure_on_a_packages_large_test_comes_down_to_a_few_lines() {
    let sandbox = with_package();
    let values =
        Vec::from_iter((1..=100_000).map(|place| if place == 71_234 { 777_777_777 } else { place % 1000 + 1 }));
    sandbox.write(
        "sum/data/secret/big.in",
        format!("100000\n{}\n", Vec::from_iter(values.iter().map(i64::to_string)).join(" ")),
    );
    sandbox.write("sum/data/secret/big.ans", format!("{}\n", values.iter().sum::<i64>()));
    let wrong = sum("if (v == 0) system(\": > illegal\"); if (v == 777777777 && n > 1) v++", "");
    let options = "sum --time-limit 30 --shrink-budget 120 --writable .";
    stress(&sandbox, options, &wrong).expect(1, &["secret/big", "not shrunk", "only its own tests were run"]);
    // First by guessing its structure, and then by a script.
    for _ in 0..2 {
        stress(&sandbox, &format!("{options} --reference 'sh brute.sh'"), &wrong).expect(1, &["secret/big"]);
        let shrunk = sandbox.read("failure/failure.in");
        assert!(["2\n1 777777777\n", "2\n777777777 1\n"].contains(&&shrunk[..]), "{shrunk}");
        sandbox.write("sum/input_validators/list.ctd", LIST.replace("1000", "100000"));
    }
    assert!(!sandbox.path("illegal").exists());
}

#[test]
fn a_package_with_no_script_gets_new_tests() {
    let options = "sum --time-limit 30 --budget 5000tests --shrink-budget 3000tests --reference 'sh brute.sh'";
    let sandbox = with_package();
    stress(&sandbox, options, &sum("if (i == 4) v++", "")).expect(1, &["so one was inferred", "Found in small-"]);
    assert_eq!(sandbox.read("failure/failure.in"), "4\n1 1 1 1\n");
}

/// Random words are nearly all wrong in plainer ways, so these mistakes show only near a word that has the structure.
#[test]
fn structures_and_their_near_misses_are_tried() {
    let sandbox = Sandbox::new();
    let nested = r#"{ while (gsub(/\(\)|\[]/, "")) {} print $0 == "" }"#;
    let counted = r#"{ a = b = $0; gsub(/[][]/, "", a); gsub(/[()]/, "", b); s = a "," b; while (gsub(/\(\)|\[]/, "", s)) {} print s == "," }"#;
    let mirrored = |most: u32| {
        format!(
            "{{ n = length; for (i = 1; i <= n && i <= {most}; i++) bad += substr($0, i, 1) != substr($0, n + 1 - i, 1); print !bad }}"
        )
    };
    for (word, right, wrong, len) in [
        ("[][()]{1,1000}", nested.to_owned(), counted.to_owned(), 4),
        ("[a-z]{1,1000}", mirrored(1000), mirrored(4), 10),
    ] {
        sandbox.write("word.ctd", format!("REGEX(\"{word}\") NEWLINE"));
        sandbox.write("brute.sh", format!("exec awk '{right}'"));
        let options = "word.ctd --reference 'sh brute.sh' --time-limit 30 --budget 5000tests --shrink-budget 3000tests";
        stress(&sandbox, options, &format!("exec awk '{wrong}'")).expect(1, &["WA"]);
        assert_eq!(sandbox.read("failure/failure.in").trim().len(), len);
    }
}

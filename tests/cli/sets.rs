//! Test sets: conventions, pairing, selection and reports.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, gzip};

pub const TUZIK: &str = "1\n1 2\n";
pub const VANKA: &str = "1\n1 1\n";

pub fn column(report: &Value, field: &str) -> Vec<String> {
    report["tests"].as_array().unwrap().iter().map(|test| test[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_convention_pairs_its_inputs_and_names_its_answers() {
    for (input, answer, solved) in [
        ("#.in", "#.ans", "#.ans"),
        ("a/#.IN", "a/#.OUT", "a/#.ans"),
        ("#.in", "#.sol", "#.ans"),
        ("#.in.gz", "#.ok.gz", "#.ans"),
        ("0#", "0#.a", "0#.a"),
        ("input0#.txt", "output0#.txt", "output0#.txt"),
        ("input/input0#.txt", "output/output0#.txt", "output/output0#.txt"),
        ("input.00#", "output.00#", "output.00#"),
        ("in/x#.txt", "out/x#.txt", "out/x#.txt"),
        ("x.in.#", "x.out.#", "x.out.#"),
    ] {
        let sandbox = Sandbox::new();
        let mut files = Vec::new();
        for (number, test, winner) in [("1", TUZIK, "Tuzik\n"), ("2", VANKA, "Vanka\n")] {
            for (name, text) in [(input, test), (answer, winner)] {
                files.push((name.replace('#', number), if name.ends_with(".gz") { gzip(text) } else { text.into() }));
            }
        }
        files.iter().for_each(|(name, bytes)| sandbox.write(&format!("t/{name}"), bytes));
        sandbox.write("t.zip", crate::zips::zip(&files));
        for tree in ["t", "t.zip"] {
            let validated = sandbox.run(&format!("validate puppygm {tree} --limits none --strict"));
            validated.expect(0, &["valid: 2 tests, 2 valid"]);
            sandbox.run(&format!("solve puppygm {tree} -o o-{tree} --strict")).ok();
            assert_eq!(sandbox.read(&format!("o-{tree}/{}", solved.replace('#', "2"))), "Vanka\n");
            let check = format!("check any {tree} o-{tree} --strict");
            assert!(sandbox.run(&check).ok().ends_with("AC: 2 tests, 2 AC\n"), "{input}");
            sandbox.write(&format!("o-{tree}/{}", solved.replace('#', "1")), "Vanka\n");
            assert_eq!(column(&sandbox.run(&format!("{check} --json")).expect(1, &[]).json(), "verdict"), ["WA", "AC"]);
        }
    }
}

#[test]
fn tests_of_every_convention_in_one_tree_are_all_tests_in_natural_order() {
    let sandbox = Sandbox::new();
    let names = ["t/2.in", "t/03", "t/10.in", "t/g2/1.in", "t/g10/1.in", "t/in/x.txt", "t/input4.txt", "t/x.in.5"];
    names.iter().for_each(|name| sandbox.write(name, TUZIK));
    assert_eq!(column(&sandbox.run("validate puppygm t --json").expect(0, &[]).json(), "name"), names);
}

#[test]
fn what_looks_like_a_test_is_never_passed_over_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", TUZIK);
    for (stray, text) in [("4.in.bak", TUZIK), ("big.txt", "\u{feff}1\n0 0\n"), ("low.txt", "-1\n"), ("max.tst", "1\n")]
    {
        sandbox.write(&format!("t/{stray}"), text);
    }
    for other in ["README.md", "gen.py", "notes.txt", "._1.in", "__MACOSX/1.in", ".git/2.in"] {
        sandbox.write(&format!("t/{other}"), "\0not a test");
    }
    let named =
        ["warning: t/4.in.bak: passed", "not checked: t/big.txt: passed", "t/low.txt: passed", "t/max.tst: passed"];
    for command in ["validate puppygm t", "solve puppygm t"] {
        sandbox.run(command).expect(1, &named).expect(1, &["incomplete"]);
        sandbox.run(&format!("{command} --allow-incomplete")).expect(0, &named);
        sandbox.run(&format!("{command} --allow-incomplete --strict")).expect(1, &named);
    }
    let report = sandbox.run("validate puppygm t --json").expect(1, &[]).json();
    assert_eq!(report["verdict"], "incomplete");
    assert_eq!(["findings", "unchecked", "warnings"].map(|list| report[list].as_array().unwrap().len()), [0, 3, 1]);
    assert_eq!(report["skipped"], json!(["t/4.in.bak", "t/big.txt", "t/low.txt", "t/max.tst"]));
    assert_eq!(report["ignored"], json!(["t/README.md", "t/gen.py", "t/notes.txt"]));
    sandbox.run("validate puppygm t --junit -").expect(1, &["failures=\"3\"", "type=\"unchecked\""]);
    // What the user leaves out on purpose is no gap.
    sandbox.run("validate puppygm t --glob 1.in --strict").expect(0, &[]);

    ["t/02", "t/input3.txt"].iter().for_each(|name| sandbox.write(name, "1\n0 0\n"));
    let picked = sandbox.run("validate puppygm t --json --glob 'INPUT*' --glob '0?'").expect(1, &["t/02:2:1: "]).json();
    assert_eq!(
        (column(&picked, "name"), &picked["verdict"]),
        (vec!["t/02".into(), "t/input3.txt".into()], &json!("invalid"))
    );
    sandbox.run("validate puppygm t --glob nothing").expect(2, &["no input matches --glob"]);
}

#[test]
fn missing_ambiguous_and_orphaned_answers_are_named() {
    let sandbox = Sandbox::new();
    ["1.in", "2.in", "3.in"].iter().for_each(|name| sandbox.write(&format!("t/{name}"), TUZIK));
    ["t/1.ans", "t/2.ans", "t/2.out", "t/4.ans", "o/1.out", "o/2.out", "o/3.out"]
        .iter()
        .for_each(|name| sandbox.write(name, "Tuzik"));
    let doubts = [
        "t/2.in: its answer is ambiguous: t/2.ans or t/2.out",
        "t/3.in: its answer is missing",
        "t/4.ans: passed over",
    ];
    for command in ["validate puppygm t", "check puppygm t o"] {
        sandbox.run(command).expect(1, &doubts).expect(1, &["incomplete"]);
        sandbox.run(&format!("{command} --allow-incomplete")).expect(0, &doubts);
        sandbox.run(&format!("{command} --allow-incomplete --strict")).expect(1, &doubts);
    }
    assert_eq!(
        column(&sandbox.run("check any t o --json").expect(2, &doubts).json(), "verdict"),
        ["AC", "FAIL", "FAIL"]
    );
    assert_eq!(column(&sandbox.run("check any t o --json --suffix .out").json(), "verdict"), ["AC", "AC", "FAIL"]);
}

#[test]
fn shards_share_out_every_test_once() {
    let sandbox = Sandbox::new();
    (0..7).for_each(|number| sandbox.write(&format!("t/{number}.in"), TUZIK));
    let shard =
        |shard: &str| column(&sandbox.run(&format!("validate puppygm t --json --shard {shard}")).json(), "name");
    assert_eq!(
        ["1/3", "2/3", "3/3"].map(|own| shard(own).join(" ")),
        ["t/0.in t/3.in t/6.in", "t/1.in t/4.in", "t/2.in t/5.in"]
    );
    assert_eq!(sandbox.run("solve puppygm t --shard 9/9").ok(), "");
    (1..=2).for_each(|number| drop(sandbox.run(&format!("solve puppygm t -o o --strict --shard {number}/2")).ok()));
    assert_eq!(sandbox.list("o").len(), 7);
    sandbox.run("check puppygm t o --strict --shard 2/3").expect(0, &["AC: 2 tests"]);
    for wrong in ["0/3", "4/3", "1/0", "2"] {
        sandbox.run(&format!("validate puppygm t --shard {wrong}")).expect(2, &["expected K/N"]);
    }
}

#[test]
fn answers_are_named_by_suffix_and_stale_ones_are_noticed() {
    let sandbox = Sandbox::new();
    sandbox.write("t/01.in", TUZIK);
    sandbox.write("t/01.out", "old");
    sandbox.run("solve puppygm t -o t").expect(0, &["t/01.out: this may be a stale answer"]);
    assert_eq!([sandbox.read("t/01.ans"), sandbox.read("t/01.out")], ["Tuzik\n", "old"]);
    sandbox.run("solve puppygm t/01.in -o o --suffix out").ok();
    assert_eq!(sandbox.list("o"), ["01.out"]);
    sandbox.run("solve puppygm t -o t --suffix .in").expect(2, &["is also the input"]);
    sandbox.run("solve puppygm t -o o --suffix /../x").expect(2, &["--suffix"]);
    sandbox.run("solve puppygm t --suffix .out").expect(2, &["-o DIR"]);

    sandbox.write("input.001", TUZIK);
    sandbox.write("input.002", VANKA);
    sandbox.run("solve puppygm input.001 input.002 -o named").ok();
    assert_eq!([sandbox.read("named/output.001"), sandbox.read("named/output.002")], ["Tuzik\n", "Vanka\n"]);
}

#[test]
fn validate_reports_statistics_and_the_limits_that_no_test_reaches() {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in.gz", gzip("2\n3\n5 9 7\n2\n10000000000 4\n"));
    sandbox.write("t/2.in", "1\n1\n3\n");
    sandbox.write("t/3.in", "1\n1\n01\n");
    let report = sandbox.run("validate ankgame t --json").expect(1, &["t/3.in:3:1: "]).json();
    assert_eq!(column(&report, "verdict"), ["valid", "valid", "invalid"]);
    let first = &report["tests"][0];
    assert_eq!([&first["bytes"], &first["cases"]], [26, 2]);
    assert_eq!(first["variables"]["N"], json!({ "min": 2, "max": 3 }));
    assert_eq!(first["variables"]["size"], json!({ "min": 4, "max": 10_000_000_000_u64 }));
    assert_eq!(first["limits_reached"], json!(["max size = 10000000000"]));
    assert_eq!(
        report["limits_not_reached"],
        json!(["max T = 1000", "max N = 100000", "max sum of N = 1000000", "min size = 1"])
    );
    let unlimited = sandbox.run("validate ankgame t/1.in.gz --json --limits none").json();
    assert_eq!(unlimited["tests"][0]["variables"], first["variables"]);
}

#[test]
fn junit_has_a_case_for_each_test_and_warning_whatever_their_names() {
    let sandbox = Sandbox::new();
    sandbox.write("t/<a&\"\x1b>.in", TUZIK);
    sandbox.write("t/b.in", "1\n]]>\x01\n");
    sandbox.write("t/c.in.bak", TUZIK);
    sandbox.run("validate puppygm t --junit reports/r.xml").expect(1, &["valid"]);
    let text = sandbox.read("reports/r.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let cases = Vec::from_iter(document.descendants().filter(|node| node.has_tag_name("testcase")));
    assert_eq!(cases[0].attribute("name"), Some("t/<a&\"\\u{1b}>.in"));
    let marks = cases.iter().map(|case| case.first_element_child().map(|mark| mark.tag_name().name()));
    assert_eq!(Vec::from_iter(marks), [None, Some("failure"), Some("skipped"), Some("skipped")]);

    assert!(roxmltree::Document::parse(&sandbox.run("validate puppygm t --junit -").stdout).is_ok());
    sandbox.run("validate puppygm t --junit - --json").expect(2, &["both"]);
    sandbox.run("validate puppygm t --junit t/b.in").expect(2, &["is also the input"]);
}

#[test]
fn check_on_a_set_goes_on_after_every_kind_of_fault() {
    let sandbox = Sandbox::new();
    for (name, input, answer, output) in [
        ("1", TUZIK, "Tuzik", Some("Tuzik")),
        ("2", TUZIK, "Tuzik", Some("Vanka")),
        ("3", TUZIK, "Tuzik", None),
        ("4", "1\n1 x\n", "Tuzik", Some("Tuzik")),
        ("5", TUZIK, "Vanka", Some("Tuzik")),
        ("6", VANKA, "Vanka", Some("Vanka")),
        ("8", "x", "Vanka", None),
    ] {
        sandbox.write(&format!("t/{name}.in"), input);
        sandbox.write(&format!("t/{name}.ans"), answer);
        output.inspect(|output| sandbox.write(&format!("o/{name}.out"), output));
    }
    sandbox.write("o/7.out", "Tuzik");
    let said = [
        "t/2.in: WA: case 1 (1 2)",
        "no o/3.out",
        "t/4.in:2:3: ",
        "answer file is broken: t/5.ans",
        "o/7.out: passed over",
    ];
    sandbox.run("check puppygm t o").expect(2, &said).expect(2, &["FAIL: 7 tests, 2 AC, 2 WA, 3 FAIL"]);
    for threads in [1, 4] {
        let report = sandbox.run(&format!("check puppygm t o --json --threads {threads}")).json();
        assert_eq!(column(&report, "verdict"), ["AC", "WA", "WA", "FAIL", "FAIL", "AC", "FAIL"]);
    }
    sandbox.run("check puppygm t nowhere").expect(2, &["nowhere: expected a folder"]);

    // Outputs may lie among the tests, but an answer is not its own output.
    sandbox.write("t/2.out", "Vanka");
    let report = sandbox.run("check any t t --json --glob '[12].in'").expect(1, &["t/1.ans is both"]).json();
    assert_eq!(column(&report, "verdict"), ["skipped", "WA"]);
    sandbox.run("check any t t --glob 1.in").expect(1, &["incomplete: 1 test, 1 skipped"]);
}

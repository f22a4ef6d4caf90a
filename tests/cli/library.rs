//! The library gives the same results as the commands. Judging needs its own `main`, so a doctest covers it.

use stonemill::{Engine, Error, GeneratorOptions, Input, Script, compare};

use crate::sandbox::Sandbox;

const LIST: &str = "INT(1, 1000, n) NEWLINE REP(n, SPACE) INT(-99, 99, a) END NEWLINE";

#[test]
fn a_script_generates_the_bytes_that_gen_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ctd", format!("\u{feff}{LIST}\r\n"));
    let script = Script::open(&sandbox.path("a.ctd")).unwrap();
    let mut engine = Engine::new();
    let settings = [("n".to_owned(), "500".to_owned())];
    let mut options = GeneratorOptions::seeded(3);
    options.settings = &settings;
    let mut test = Vec::new();
    script.generate(&engine, "edges", options, &mut test).unwrap();
    assert!(test == sandbox.run("gen a.ctd --profile edges --seed 3 --set n=500").ok().as_bytes());

    let summary = script.validate(&mut engine, Input::bytes(&test)).unwrap();
    let seen = Vec::from_iter(summary.variables.into_iter().map(|variable| (variable.name, variable.seen.unwrap())));
    let range = |name: &str, least: &str, most: &str| (name.to_owned(), least.to_owned()..=most.to_owned());
    assert_eq!(seen, [range("n", "500", "500"), range("a", "-99", "99")]);
    assert!(script.generate(&engine, "huge", options, Vec::new()).unwrap_err().to_string().contains("edges"));
}

#[test]
fn a_mistake_in_a_script_is_not_a_fault_in_the_test() {
    assert!(Script::new("a.ctd", b"INT(1,").unwrap_err().to_string().starts_with("a.ctd:1:"));
    let script = Script::new("a.ctd", b"INT(0, 9, n) NEWLINE ASSERT(9 / n > 1)").unwrap();
    let validate = |text: &'static str| script.validate(&mut Engine::new(), Input::bytes(text.as_bytes()));
    assert!(validate("1\n").is_ok());
    assert!(matches!(validate("9\n"), Err(Error::Malformed(_))));
    assert!(matches!(validate("0\n"), Err(Error::Script { .. })));
}

#[test]
fn compare_agrees_with_check_any() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "");
    sandbox.write("ans", "YES 0.5\n");
    for (output, tolerance, is_right) in [
        ("YES\r\n0.5", None, true),
        ("YES 0.50", None, false),
        ("YES 0.501", Some(0.01), true),
        ("YES 0.52", Some(0.01), false),
        ("yes 0.5", None, false),
        ("YES", None, false),
        ("YES 0.5 1", None, false),
    ] {
        sandbox.write("out", output);
        let [answer, printed] = ["ans", "out"].map(|name| Input::open(sandbox.path(name)).unwrap());
        let differences = compare(&Engine::new(), answer, printed, tolerance).unwrap();
        assert_eq!(differences.is_right(), is_right, "{output}");
        let option = tolerance.map(|bound| format!("--tolerance {bound}")).unwrap_or_default();
        sandbox.run(&format!("check any in out ans {option}")).expect((!is_right).into(), &[&differences.describe()]);
    }
    assert!(compare(&Engine::new(), Input::bytes(b"1"), Input::bytes(b"1"), Some(f64::NAN)).is_err());
}

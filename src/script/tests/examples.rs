//! The corners of the language, its messages, and its limits.

use crate::engine::{Engine, Error, Input};
use crate::games::tests::oracle::game;
use crate::script::Script;

/// Empty for a legal test.
fn verdict(source: &str, text: &str) -> String {
    let script = match Script::new("a.ctd", source.as_bytes()) {
        Ok(script) => script,
        Err(failure) => return format!("mistake {}", failure.message),
    };
    match script.validate(&mut Engine::new().with_threads(1), Input::bytes(text.as_bytes())) {
        Ok(_) => String::new(),
        Err(Error::Malformed(fault)) => format!("fault {fault}"),
        Err(error) => format!("mistake {error}"),
    }
}

#[track_caller]
fn expect(source: &str, text: &str, kind: &str, phrase: &str) {
    let verdict = verdict(source, text);
    assert!(verdict.starts_with(kind) && verdict.contains(phrase), "{source} on {text:?}: {verdict}");
}

#[test]
fn expressions_are_exact_and_bind_as_specified() {
    for claim in [
        "1 + 2 * 3 - 4 == 3",
        "2 ^ 3 ^ 2 == 64",
        "-7 / 2 == -3 && -7 % 2 == -1 && 7 / 2.0 == 3.5",
        "0.1 + 0.2 == 0.3 && 1.0 / 3 * 3 == 1 && 1e-400 > 0",
        "9223372036854775807 + 1 == 2 ^ 63 && (10 ^ 1000 + 1) % 10 == 1",
        "(0 - 2 ^ 63) / -1 == 2 ^ 63",
        "1 == 1 || 1 == 2 && 1 == 2",
        "1 == 1 || 1 / 0 == 1",
        r#""ab" < "b" && "a" < "ab" && "\101\t" == "A\11" && STRLEN("\\\q") == 3"#,
        r#"ISEOF && !MATCH("a")"#,
    ] {
        assert_eq!(verdict(&format!("ASSERT({claim})"), ""), "", "{claim}");
        expect(&format!("ASSERT(!({claim}))"), "", "fault", "does not hold");
    }
}

#[test]
fn each_command_takes_what_the_specification_says() {
    for (source, legal, illegal) in [
        (
            "INT(-5, 10^30)",
            &["0", "-5", "1000000000000000000000000000000"][..],
            &["-0", "01", "+1", "-6", "1.0", ""][..],
        ),
        ("FLOAT(-1, 10)", &["10", "0.50", "1e1", "-1E+0", "100e-1"], &["1.", ".5", "-0.0", "01.0", "1e", "10.000001"]),
        ("FLOAT(0, 99, x, FIXED)", &["1.5"], &["1e1"]),
        ("FLOAT(0, 99, x, SCIENTIFIC)", &["1e1"], &["1.5"]),
        ("FLOATP(0, 99, 1, 2)", &["1.5", "1.50", "1.5e1"], &["1", "1.500", "15.0e0", "0.5e1"]),
        (r#"REGEX("a|ab|abc")"#, &["a", "abc"], &["", "abcd"]),
        (r#"REGEX("a*") STRING("a")"#, &[], &["aa"]),
        (r#"REGEX("[[:upper:]].[^\n]")"#, &["A\nb"], &["Ab\n", "abc"]),
        (r#"REGEX("[/\\]+")"#, &["/\\/"], &["]", "/+"]),
        (r#"REGEX("[/\\]+[a]")"#, &["\\a"], &["+", "a"]),
        (r#"REGEX("[a\-z\[\]]+")"#, &["a-z[]"], &["b", "\\"]),
        (r#"SET(r = "[0-9]{2}") REGEX(r, s) STRING(s)"#, &["4242"], &["4243"]),
        (r#"REGEX("[ab]", s) ASSERT(MATCH(s)) REGEX(".?")"#, &["aa", "bb"], &["ab", "a"]),
        ("REPI(i, 3, SPACE) INT(i, i) END ASSERT(i == 3)", &["0 1 2"], &["0 1 2 ", "0 1"]),
        ("WHILEI(i, !ISEOF, SPACE) INT(0, 9) END ASSERT(i < 3)", &["", "1 2"], &["1 ", "1 2 3"]),
        ("INT(0, 9, a[1]) SPACE FLOAT(0, 9, a[-5]) ASSERT(UNIQUE(a))", &["2 2.5"], &["2 2.00"]),
        ("INT(0, 9, i) SET(a[0] = 1, b[i] = 1) ASSERT(UNIQUE(a, b))", &["0"], &["1"]),
        ("SET(a[1,2] = 3) INT(0, 9, x) ASSERT(INARRAY(x, a)) UNSET(a) ASSERT(!INARRAY(x, a))", &["3"], &["1"]),
        ("INT(0, 9) # EOF\nNEWLINE EOF", &["1\n"], &["1", "1\r\n", "1\n\n", "\u{feff}1\n"]),
    ] {
        legal.iter().for_each(|text| assert_eq!(verdict(source, text), "", "{source} on {text:?}"));
        illegal.iter().for_each(|text| expect(source, text, "fault", ""));
    }
}

#[test]
fn a_word_amid_many_is_judged_as_the_first_is() {
    let long = "x".repeat(70);
    for (round, legal, illegal) in [
        (r#"REGEX("[.#]")"#, &[".", "#"][..], &["-", "\n"][..]),
        (r#"REGEX("[a-z]{2,70}") NEWLINE"#, &["ab\n", &format!("{long}\n")], &["a\n", "ab ", &format!("{long}x\n")]),
        (r#"REGEX("[A-Z][a-z]*") SPACE"#, &["A ", "Bob "], &["bob ", "BoB "]),
        (r#"REGEX("to|too|add") NEWLINE"#, &["too\n", "to\n", "add\n"], &["t\n", "tod\n", "ad\n"]),
        (r#"REGEX("[a-z]+", s) SPACE ASSERT(s != "ab")"#, &["abc ", &format!("{long} "), "abcd ", "a "], &["ab "]),
        (r#"FLOATP(-1, 2.5, 1, 3) SPACE"#, &["-1.0 ", "2.500 "], &["2.501 ", "1 ", "0.1234 ", "-0.0 ", "01.5 ", "1. "]),
    ] {
        let source = format!("REPI(i, 81) {round} END ASSERT(i == 81)");
        let many = legal.iter().cycle().take(40);
        let many = String::from_iter(many.copied());
        legal.iter().for_each(|word| assert_eq!(verdict(&source, &format!("{many}{word}{many}")), "", "{round}"));
        illegal.iter().for_each(|word| expect(&source, &format!("{many}{word}{many}"), "fault", ""));
        expect(&source, &many.repeat(3), "fault", "the end of the file");
    }
}

#[test]
fn a_fault_names_the_command_and_its_values() {
    for (source, text, phrase) in [
        (
            "INT(1, 5, n) SPACE\nINT(1, n, k)",
            "3 4",
            "k must be from 1 to 3, found 4 (line 2 of a.ctd: INT(1, n, k), with n = 3)",
        ),
        ("REPI(i, 3, SPACE) INT(1, 9, a[i]) END", "5 2 30", "a[i] must be from 1 to 9, found 30"),
        ("REPI(i, 3, SPACE) INT(1, 9, a[i]) END ASSERT(UNIQUE(a))", "5 2 5", "[0] and [2] are both 5"),
        ("INT(1, 9, a) ASSERT(a < 3)", "5", "a < 3 does not hold (line 1 of a.ctd: ASSERT(a < 3), with a = 5)"),
        ("INT(1, 9) NEWLINE", "5\r\n", "found a carriage return"),
        (r#"STRING("to be")"#, "to do", r#"expected "to be", found "to " and then "do""#),
        (r#"REGEX("[a-z]+", s)"#, "\x1b[2J", r#"s must match "[a-z]+", found "\x1b[2J""#),
    ] {
        expect(source, text, "fault", phrase);
    }
}

#[test]
fn a_mistake_in_the_script_has_its_own_place() {
    for (source, phrase) in [
        ("SPACE\n  NEWLIN", "a.ctd:2:3: expected a command"),
        ("INT(1, 5, N)", "a.ctd:1:11: expected a variable"),
        ("REP(3) SPACE", "a.ctd:1:1: this REP has no END"),
        (r#"REGEX("(a")"#, "a.ctd:1:7: the regular expression is not valid"),
        ("\nINT(1, m)", "a.ctd:2:1: m has no value here"),
        ("SET(a = 1 / 0)", "zero"),
        (r#"ASSERT("1" == 1)"#, r#"a.ctd:1:8: cannot compare "1" with 1"#),
        ("INT(0.5, 2)", "a.ctd:1:1"),
        ("REP(-1) END", "a.ctd:1:1"),
        ("REP(2^32) END", "a.ctd:1:1"),
    ] {
        expect(source, "1", "mistake", phrase);
    }
}

#[test]
fn a_script_may_set_up_arrays_for_ten_million_vertices() {
    assert_eq!(verdict("REPI(i, 10^7) SET(parent[i] = i, size[i] = 1) END", ""), "");
}

#[test]
fn a_script_past_a_limit_is_refused() {
    let nested = |open: &str, middle: &str, close: &str| open.repeat(5000) + middle + &close.repeat(5000);
    for (source, phrase) in [
        (r#"WHILE(!ISEOF) REGEX("a*") END"#.to_owned(), "does a loop never end?"),
        ("SET(i = 1) WHILE(i > 0) SET(i = i * 2) END".to_owned(), "does a loop never end?"),
        ("WHILEI(i, 1 == 1) SET(a[i] = i) END".to_owned(), "does a loop never end?"),
        ("SET(i = 2) WHILE(i > 0) SET(i = i * i) END".to_owned(), "too large to compute"),
        ("INT(1, 10 ^ (10 ^ 9))".to_owned(), "too large to compute"),
        (format!("SET(a = {})", nested("(", "1", ")")), "nested over 100 deep"),
        (format!("SET(a = {})", nested("a[", "1", "]")), "nested over 100 deep"),
        (nested("IF(ISEOF) ", "", "END "), "nested over 100 deep"),
        (format!("SET(a = {})", nested("a+", "1", "")), "a.ctd:1:"),
        (format!("ASSERT({})", nested("!", "ISEOF", "")), "a.ctd:1:"),
        (r#"REGEX("((a{1000}){1000}){1000}")"#.to_owned(), "regular expression"),
        ("SPACE ".repeat(50_000), "at most 256 KiB"),
    ] {
        expect(&source, "1", "mistake", phrase);
    }
}

#[test]
fn each_games_script_has_the_games_limits() {
    let edges = [0u64, 1, 2, 5, 6, 10, 11, 1000, 1001, 10_000, 10_001, 100_000, 100_001, 1_000_000_000, 1_000_000_001];
    for name in ["ankgame", "puppygm", "seqnim"] {
        let source = std::fs::read_to_string(format!("{}/data/{name}/{name}.ctd", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let test = |cases: u64, len: u64, pile: u64| {
            let case = match name {
                "puppygm" => format!("1 {pile}\n"),
                _ => format!("{len}\n{}{pile}\n", "1 ".repeat(len.saturating_sub(1) as usize)),
            };
            format!("{cases}\n{}", case.repeat(cases as usize))
        };
        let sizes = edges.iter().filter(|&&size| size < 200_000);
        let tests = sizes.flat_map(|&size| [test(size, 1, 1), test(1, size, 1), test(2, size, 1), test(11, size, 1)]);
        let mut engine = Engine::new().with_threads(1);
        let mut legal = [0; 2];
        for text in tests.chain(edges.map(|pile| test(1, 2, pile))) {
            let game = game(name);
            let input = Input::bytes(text.as_bytes());
            let is_legal = crate::games::game::validate::validate(
                &mut engine,
                game.limits.layout,
                Some(&game.limits),
                input,
                true,
            )
            .is_ok();
            assert_eq!(verdict(&source, &text).is_empty(), is_legal, "{name} on {:.40}", text.escape_debug());
            legal[usize::from(is_legal)] += 1;
        }
        assert!(legal[0] > 5 && legal[1] > 5, "{legal:?}");
    }
}

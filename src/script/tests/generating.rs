//! Shapes, extremes and large tests, from scripts alone.

use std::collections::HashSet;

use super::columns::generated;
use crate::engine::{Engine, GeneratorOptions, Input};
use crate::script::Script;

const UNION_FIND: &str = "
    SET(a = u) WHILE(p[a] != a) SET(p[a] = p[p[a]]) SET(a = p[a]) END
    SET(b = v) WHILE(p[b] != b) SET(p[b] = p[p[b]]) SET(b = p[b]) END";
const ROOTS: &str = "REPI(i, n) SET(p[i + 1] = i + 1) END";

fn tree(ends: &str) -> String {
    format!("INT(2, 10^5, n) NEWLINE {ROOTS} REP(n - 1) {ends} NEWLINE {UNION_FIND} ASSERT(a != b) SET(p[a] = b) END")
}

const ANY_ENDS: &str = "INT(1, n, u) SPACE INT(1, n, v)";
const GRAPH: &str = "INT(1, 900, n) SPACE INT(0, 2000, m) NEWLINE REP(m) INT(1, n) SPACE INT(1, n) NEWLINE END";

/// A test that the script accepts. `settings` are like `n=5 m=7`.
fn text(source: &str, profile: &str, shape: Option<&str>, settings: &str) -> String {
    let script = Script::new("a.ctd", source.as_bytes()).unwrap();
    let settings = settings.split_whitespace().map(|setting| setting.split_once('=').unwrap());
    let settings = &Vec::from_iter(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let (text, _) = generated(&script, profile, GeneratorOptions { settings, shape, ..GeneratorOptions::seeded(5) }, 2);
    script.validate(&mut Engine::new(), Input::bytes(&text)).unwrap();
    String::from_utf8(text).unwrap()
}

fn rows(text: &str) -> Vec<Vec<i64>> {
    text.lines().map(|line| line.split_whitespace().map(|word| word.parse().unwrap()).collect()).collect()
}

fn highest_degree(rows: &[Vec<i64>]) -> usize {
    let mut ends = Vec::from_iter(rows[1..].iter().flat_map(|row| &row[..2]));
    ends.sort_unstable();
    ends.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap()
}

#[test]
fn a_tree_is_written_in_whichever_way_the_script_allows() {
    let ways = [ANY_ENDS, "INT(1, n, u) SPACE INT(u + 1, n, v)", "INT(2, n, u) SPACE INT(1, u - 1, v) SPACE INT(1, 9)"];
    for source in ways.map(tree) {
        for (shape, degrees) in
            [(None, 5..40), (Some("path"), 2..3), (Some("star"), 2999..3000), (Some("binary"), 3..4)]
        {
            let rows = rows(&text(&source, "uniform", shape, "n=3000"));
            assert!(rows.len() == 3000 && degrees.contains(&highest_degree(&rows)), "{shape:?} of {source}");
            let is_shuffled = !rows[1..].is_sorted_by_key(|row| row[0].max(row[1]));
            assert!(is_shuffled, "{shape:?} of {source}");
        }
    }
    let in_order =
        "INT(2, 999, n) NEWLINE REPI(i, n - 1) INT(1, n, u) SPACE INT(1, n, v) NEWLINE ASSERT(v == i + 2 && u < v) END";
    assert_eq!(text(in_order, "uniform", Some("path"), "n=4"), "4\n1 2\n2 3\n3 4\n");
    let parents = "INT(2, 999, n) NEWLINE REPI(i, n - 1, SPACE) INT(1, i + 1) END NEWLINE";
    assert_eq!(text(parents, "uniform", Some("binary"), "n=7"), "7\n1 1 2 2 3 3\n");
}

#[test]
fn the_counts_are_drawn_to_suit_a_shape() {
    for settings in ["", "n=700", "m=600"] {
        let tree = rows(&text(GRAPH, "uniform", Some("tree"), settings));
        assert_eq!(tree[0][0], tree[0][1] + 1);
        let connected = rows(&text(GRAPH, "uniform", Some("connected"), settings));
        let ends = HashSet::<&i64>::from_iter(connected[1..].iter().flatten());
        assert_eq!(ends.len() as i64, connected[0][0]);
    }
    assert_eq!(rows(&text(GRAPH, "max", Some("bipartite"), "n=7"))[0], [7, 12]);
    assert_eq!(rows(&text(GRAPH, "max", Some("simple"), "n=50"))[0], [50, 1225]);
}

#[test]
fn shapes_are_tried_where_plain_draws_are_refused() {
    let connected = format!(
        "INT(2, 10^5, n) SPACE INT(1, 10^5, m) NEWLINE {ROOTS} SET(parts = n)
         REP(m) {ANY_ENDS} NEWLINE {UNION_FIND} IF(a != b) SET(p[a] = b, parts = parts - 1) END END ASSERT(parts == 1)
         REP(99) {ANY_ENDS} NEWLINE END"
    );
    let permutation =
        "INT(1, 10^6, n) NEWLINE REPI(i, n, SPACE) INT(1, n, x) ASSERT(!INARRAY(x, p)) SET(p[i] = x) END NEWLINE";
    let depth = r#"INT(2, 10^6, n) NEWLINE SET(d = 0) REP(n) @ ASSERT(d >= 0) END NEWLINE ASSERT(d == 0)"#;
    let by_regex = depth.replace('@', r#"REGEX("[()]", c) IF(c == "(") SET(d = d + 1) ELSE SET(d = d - 1) END"#);
    let by_match =
        depth.replace('@', r#"IF(MATCH("(")) STRING("(") SET(d = d + 1) ELSE STRING(")") SET(d = d - 1) END"#);
    for (source, settings) in
        [(&connected[..], "n=6000 m=7000"), (permutation, "n=6000"), (&by_regex, "n=6000"), (&by_match, "n=6000")]
    {
        assert!(text(source, "uniform", None, settings).starts_with("6000"), "{source}");
    }
}

#[test]
fn lists_and_words_take_their_shapes() {
    let list = "INT(1, 10^6, n) NEWLINE REP(n, SPACE) INT(-10^9, 10^9) END NEWLINE";
    for len in [7, 60_000] {
        let shaped = |shape| rows(&text(list, "uniform", Some(shape), &format!("n={len}"))).remove(1);
        let [sorted, reversed, palindrome, mut permutation] =
            ["sorted", "reversed", "palindrome", "permutation"].map(shaped);
        assert!(sorted.is_sorted_by(|a, b| a < b) && reversed.is_sorted_by(|a, b| a > b));
        assert!(palindrome.iter().eq(palindrome.iter().rev()) && palindrome[0] != palindrome[1]);
        assert!(!permutation.is_sorted());
        permutation.sort_unstable();
        assert!(permutation.into_iter().eq(1..=len));
    }
    let word = r#"INT(1, 301, n) NEWLINE REGEX("[][()]+", s) NEWLINE ASSERT(STRLEN(s) == n)"#;
    let shaped = |profile, shape| text(word, profile, Some(shape), "").lines().nth(1).unwrap().to_owned();
    let palindrome = shaped("uniform", "palindrome");
    assert!(palindrome.bytes().eq(palindrome.bytes().rev()) && !palindrome.bytes().is_sorted());
    for brackets in ["uniform", "max"].map(|profile| shaped(profile, "brackets")) {
        assert!(brackets.contains('[') && brackets.contains('('));
        assert_eq!((0..300).fold(brackets, |word, _| word.replace("()", "").replace("[]", "")), "");
    }
}

#[test]
fn extremes_give_way_only_where_and_as_far_as_they_must() {
    let weighted = tree("INT(1, n, u) SPACE INT(1, n, v) SPACE INT(1, 1000, w)");
    let distinct = "REPI(i, 6, SPACE) INT(1, 99, a[i]) END SPACE INT(1, 99) ASSERT(UNIQUE(a))";
    for (source, profile, settings, wanted) in [
        (&weighted[..], "min", "", "2\n1 2 1\n"),
        (&weighted, "min", "n=7", "7\n1 2 1\n1 3 1\n1 4 1\n1 5 1\n1 6 1\n1 7 1\n"),
        (&weighted, "max", "n=3", "3\n3 2 1000\n3 1 1000\n"),
        (distinct, "min", "", "1 2 3 4 5 6 1"),
        (distinct, "max", "", "99 98 97 96 95 94 99"),
        ("REPI(i, 5, SPACE) INT(1, 99, x) ASSERT(!INARRAY(x, p)) SET(p[i] = x) END", "min", "", "1 2 3 4 5"),
        ("REP(3, SPACE) INT(1, 999, x) ASSERT(x % 11 == 7) END", "min", "", "7 7 7"),
        ("REP(3, SPACE) INT(1, 999, x) ASSERT(x > 800 || x >= 100 && x < 200) END", "min", "", "100 100 100"),
    ] {
        assert_eq!(text(source, profile, None, settings), wanted, "{profile} of {source}");
    }
    let sorted = "SET(last = 0) REP(999) INT(0, 10^9, x) NEWLINE ASSERT(x >= last) SET(last = x) END";
    assert_eq!(text(sorted, "uniform", None, "x=7"), "7\n".repeat(999));
    assert!(text(&weighted, "min", None, "n=5000").ends_with("\n1 4999 1\n1 5000 1\n"));
}

#[test]
fn the_validator_has_the_last_word_on_a_shape() {
    let light = tree("INT(1, n, u) SPACE INT(1, n, v) SPACE INT(1, 9, w) SET(sum = sum + w) ASSERT(sum <= 2 * n)");
    assert_eq!(rows(&text(&format!("SET(sum = 0) {light}"), "uniform", Some("path"), "n=40000")).len(), 40_000);
    let no_hub = "INT(9, 10^5, n) NEWLINE REPI(i, n) SET(d[i + 1] = 0) END
        REP(n - 1) INT(1, n, u) SPACE INT(1, n, v) NEWLINE SET(d[u] = d[u] + 1, d[v] = d[v] + 1) END
        REPI(i, n) ASSERT(d[i + 1] < 8) END";
    assert_eq!(highest_degree(&rows(&text(no_hub, "uniform", Some("binary"), "n=40000"))), 3);
    let star = GeneratorOptions { shape: Some("star"), ..GeneratorOptions::seeded(0) };
    let failure = Script::new("a.ctd", no_hub.as_bytes()).unwrap().syntax.plan(None, star).unwrap_err();
    assert!(failure.message.starts_with("a.ctd:3:20: no test of the shape star"), "{}", failure.message);
}

#[test]
fn a_loop_in_columns_leaves_what_later_commands_need() {
    for source in [
        "SET(sum = 0) REP(90000) INT(1, 10^6, x) NEWLINE SET(sum = sum + x) END INT(sum, sum)",
        "SET(sum = 0) REP(900) INT(1, 10^6, x) NEWLINE SET(sum = sum + x) END ASSERT(sum <= 10^6)",
        "REPI(i, 50000) INT(1, 10^9, a[i]) NEWLINE END REPI(i, 50000) INT(a[i], a[i]) NEWLINE END",
        "REP(9) INT(300, 400, n) NEWLINE REPI(i, n, SPACE) INT(1, 999, a[i]) END NEWLINE ASSERT(UNIQUE(a)) END",
        "REP(9) REPI(i, 400, SPACE) INT(1, 400, a[i]) END NEWLINE ASSERT(UNIQUE(a)) UNSET(a) END",
        "REPI(i, 90000) INT(1, 10^6, x) NEWLINE IF(i == 77777) ASSERT(x == 5) END END",
    ] {
        assert!(text(source, "uniform", None, "").len() > 2000, "{source}");
    }
}

#[test]
fn a_limit_on_the_counts_is_seen_in_the_size() {
    let sum = "INT(999, 999, t) NEWLINE SET(sum = 0)
        REP(t) INT(1, 10^5, n) NEWLINE SET(sum = sum + n) ASSERT(sum <= 10^5) REP(n) INT(1, 10^9) NEWLINE END END";
    let draft = Script::new("a.ctd", sum.as_bytes()).unwrap().syntax.plan(Some("edges"), GeneratorOptions::seeded(0));
    assert!(draft.is_ok_and(|draft| draft.remark.is_none() && draft.estimated_bytes() < 1_200_000));
}

#[test]
fn an_assertion_that_fails_late_is_known_before_anything_is_written() {
    let script = Script::new("a.ctd", b"REPI(i, 200000) INT(1, 9) NEWLINE\nASSERT(i != 199000) END").unwrap();
    let failure = script.syntax.plan(None, GeneratorOptions::seeded(0)).unwrap_err();
    assert!(failure.message.starts_with("a.ctd:2:1: no test was found"), "{}", failure.message);
}

#[test]
fn a_test_too_large_to_hold_is_made_again_as_it_is_written() {
    let source = br#"REP(6000) REGEX("[a-z ]{10000}") NEWLINE END"#;
    let script = Script::new("a.ctd", source).unwrap();
    let (text, _) = generated(&script, "max", GeneratorOptions::seeded(0), 2);
    assert!(text.len() == 6000 * 10_001 && text.chunks(10_001).all(|line| line == &text[..10_001]));
}

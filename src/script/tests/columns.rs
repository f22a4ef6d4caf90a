//! Loops that run a column at a time, on tests that are long enough to be shared among threads.

use super::ordinary::ordinary;
use super::plain::PlainInterpreter;
use super::properties::{compare, compiled};
use super::random::damage;
use crate::engine::output::with_one_input;
use crate::engine::{Engine, GeneratorOptions, Input, SplitMix64, Strictness};
use crate::script::Script;

/// A test of about `size` bytes, and how its loops were made.
pub fn generated(
    script: &Script,
    profile: &str,
    options: GeneratorOptions<'_>,
    threads: usize,
) -> (Vec<u8>, Vec<String>) {
    let draft = script.syntax.plan(Some(profile), options);
    let draft = draft.unwrap_or_else(|failure| panic!("{}\n{}", failure.message, script.syntax.source.escape_ascii()));
    let mut text = Vec::new();
    draft.write(Engine::new().with_threads(threads).pool(), &mut text).unwrap();
    (text, draft.describe_loops())
}

/// How the loops of a legal test are validated on two threads.
fn validated(script: &Script, text: &[u8]) -> Vec<String> {
    let strictness = Strictness { describes_loops: true, ..Strictness::CONTEST };
    let summary = with_one_input(Input::bytes(text), &mut std::io::sink(), |inputs, destination| {
        script.syntax.validate_all(&mut Engine::new().with_threads(2), inputs, strictness, destination)
    });
    summary.unwrap().loops
}

/// The share of a loop's rounds that any thread could take in columns.
fn shared(line: &str) -> f64 {
    let ways = Vec::from_iter(line.split_once("rounds: ").map_or("", |(_, ways)| ways).split("; "));
    let count = |way: &&str| way.split(' ').next().unwrap().parse().unwrap_or(0.0);
    let all: f64 = ways.iter().map(count).sum();
    ways.iter().filter(|way| way.contains("in columns on any thread")).map(count).sum::<f64>() / all.max(1.0)
}

fn sized(seed: u64, size: u64) -> GeneratorOptions<'static> {
    GeneratorOptions { size: Some(size), ..GeneratorOptions::seeded(seed) }
}

/// Changes one number or blank a little, so that it may break one bound, order or sum, or only move an extreme.
fn nudge(random: &mut SplitMix64, text: &mut Vec<u8>) {
    let at = random.up_to(text.len() as u64) as usize - 1;
    match text[at] {
        b' ' => text[at] = b'\n',
        b'\n' => text[at] = b' ',
        b'0'..=b'9' => text[at] = b'0' + random.up_to(10) as u8 - 1,
        _ => damage(random, text),
    }
}

#[test]
fn long_loops_get_the_plain_verdict_place_and_extremes() {
    let mut verdicts = [0; 2];
    let mut in_columns = 0;
    for seed in 0..160 {
        let random = &mut SplitMix64(seed << 40);
        let model = ordinary(random);
        let (source, script) = compiled(&model);
        let profile = random.pick(&["uniform", "uniform", "small", "edges"]);
        let (whole, _) = generated(&script, profile, sized(seed, 12_000), 1);
        assert_eq!(compare(random, &model, &whole), Ok(()), "{source}");
        in_columns += usize::from(shared(&validated(&script, &whole)[0]) > 0.9);
        for change in [nudge, nudge, nudge, damage] {
            let mut text = whole.clone();
            change(random, &mut text);
            verdicts[usize::from(compare(random, &model, &text).is_ok())] += 1;
        }
    }
    assert!(in_columns > 80 && verdicts.iter().all(|&count| count > 120), "{in_columns} in columns, {verdicts:?}");
}

#[test]
fn long_loops_are_generated_legally_and_alike_on_any_threads() {
    let mut in_columns = 0;
    for seed in 0..30 {
        let random = &mut SplitMix64(!seed << 40);
        let model = ordinary(random);
        let (source, script) = compiled(&model);
        let profile = random.pick(&["uniform", "uniform", "uniform", "small", "edges", "max", "min"]);
        let [(text, loops), (again, _)] =
            [1, 3].map(|threads| generated(&script, profile, sized(seed, 400_000), threads));
        assert!(text == again, "{profile}\n{source}");
        assert_eq!(PlainInterpreter::read(&model, &text).1, Ok(()), "{profile}\n{source}");
        in_columns += usize::from(shared(&loops[0]) == 1.0);
    }
    assert!(in_columns >= 10, "only {in_columns} of 30 were made in columns");
}

#[test]
fn ordinary_loops_run_in_columns_on_any_thread() {
    let rows = [
        "INT(1, n, u) SPACE INT(1, n, v) ASSERT(u != v)",
        "INT(1, n, l) SPACE INT(l, n, r) SPACE INT(-10^18, 10^18)",
        "INT(-999, 999, x) SPACE INT(-999, 999, y) ASSERT(x^2 + y * y <= 10^6)",
        r#"FLOATP(-10, 10, 1, 6, f, FIXED) SPACE FLOAT(0, 1) SPACE REGEX("[a-z]{3,16}") SPACE REGEX("add|ask")"#,
        "INT(0, 10^18, s) ASSERT(s >= last) SET(last = s)",
        "INT(last + 1, 10^18, last)",
        "INT(0, 99, x) SET(last = last + x) ASSERT(last <= 10^9)",
        r#"REGEX("[.#]+", s) ASSERT(STRLEN(s) == 50)"#,
        r#"REP(40) REGEX("[.#]") END"#,
        "INT(1, 9, k) SPACE REP(k, SPACE) INT(1, n) END",
    ];
    let frames = [
        "REPI(i, m) @ NEWLINE END",
        "REP(m, SPACE) @ END NEWLINE",
        "WHILE(!ISEOF) @ NEWLINE END",
        "REP(m) INT(1, 2, q) SPACE IF(q == 1) @ ELSE INT(1, n) END NEWLINE END",
        "REP(m) SET(last = 0) INT(1, 50, t) NEWLINE REP(t) @ NEWLINE END END",
    ];
    let arrays = [
        "REPI(i, m) INT(1, 10^18, k[i]) NEWLINE END ASSERT(UNIQUE(k))",
        "REPI(i, m) INT(1, n, x[i]) SPACE INT(1, n, y[i]) NEWLINE END ASSERT(UNIQUE(x, y))",
        "REPI(i, m) INT(1, 10^9, a[i]) NEWLINE IF(i > 0) ASSERT(a[i - 1] <= a[i]) END END",
    ];
    let loops = frames.iter().flat_map(|frame| rows.map(|row| frame.replace('@', row)));
    for main in loops.chain(arrays.map(str::to_owned)) {
        let source = format!("SET(last = 0) INT(1000, 10^6, n) SPACE INT(1, 10^9, m) NEWLINE {main}");
        let script = Script::new("a.ctd", source.as_bytes()).unwrap();
        let (text, made) = generated(&script, "uniform", sized(1, 800_000), 2);
        assert!(text.len().abs_diff(800_000) < 24_000, "{} bytes of {main}", text.len());
        assert_eq!(shared(&made[0]), 1.0, "{made:?}");
        let read = validated(&script, &text);
        // The first element of a sorted array has none before it, so the first chunk is not shared.
        assert!(shared(&read[0]) > if main.contains("a[i]") { 0.6 } else { 0.95 }, "{read:?}");
    }
}

#[test]
fn a_loop_that_cannot_be_planned_says_why_and_still_works() {
    for (round, reason) in [
        ("INT(1, 99, x) IF(x > top) SET(top = x) END", "from the round before"),
        (r#"INT(1, 9) STRING(",") INT(1, 9)"#, "no blank between"),
        (r#"REGEX("[a-z ]{1,9}")"#, "can match a blank"),
        ("INT(1, 99, x) WHILE(x > 9) SET(x = x / 2) END", "WHILE"),
        ("FLOAT(1, 9, x, SCIENTIFIC)", "exponents"),
    ] {
        let source = format!("SET(top = 0) REP(500) {round} NEWLINE END ASSERT(top < 100)");
        let script = Script::new("a.ctd", source.as_bytes()).unwrap();
        let (text, made) = generated(&script, "uniform", GeneratorOptions::seeded(1), 2);
        for line in [&made[0], &validated(&script, &text)[0]] {
            assert!(line.starts_with("a.ctd:1: REP(500): ") && line.contains("a value at a time"), "{line}");
            assert!(line.contains(reason), "{line}");
        }
    }
}

#[test]
fn what_columns_cannot_hold_is_left_to_the_interpreter() {
    let source =
        "SET(sum = 0) REP(100001) FLOAT(0, 10^30) SPACE INT(0, 10^30, x) SET(sum = sum + x) NEWLINE END INT(sum, sum)";
    let script = Script::new("a.ctd", source.as_bytes()).unwrap();
    let half = "0.5 1\n".repeat(50_000);
    for (odd, more) in [
        ("1e3 1", 1u128),
        ("0.12345678901234567890 0", 0),
        ("1 9223372036854775807", i64::MAX as u128),
        ("1 100000000000000000000", 10u128.pow(20)),
    ] {
        let test = |sum: u128| format!("{half}{odd}\n{half}{sum}");
        let loops = validated(&script, test(100_000 + more).as_bytes());
        assert!(loops[0].contains("in columns") && loops[0].contains("too long for a column"), "{loops:?}");
        assert!(
            script.validate(&mut Engine::new().with_threads(2), Input::bytes(test(100_001 + more).as_bytes())).is_err()
        );
    }
}

#[test]
fn one_repeat_among_many_elements_is_found() {
    let source = "REPI(i, 100000) INT(0, 1, q) SPACE IF(q == 1) INT(0, 10^9, k[i]) ELSE INT(0, 9) END NEWLINE END ASSERT(UNIQUE(k))";
    let script = Script::new("a.ctd", source.as_bytes()).unwrap();
    for (twin, repeat) in [(1, 2), (4, 99_998), (70_000, 70_001), (0, 1)] {
        let line = |i: usize| {
            if i.is_multiple_of(3) { "0 7\n".to_owned() } else { format!("1 {}\n", if i == repeat { twin } else { i }) }
        };
        let text = String::from_iter((0..100_000).map(line));
        let verdict = script.validate(&mut Engine::new().with_threads(2), Input::bytes(text.as_bytes()));
        let message = verdict.err().map(|error| error.to_string()).unwrap_or_default();
        assert_eq!(message.contains(&format!("[{twin}] and [{repeat}] are both {twin}")), twin > 0, "{message}");
        assert_eq!(message.is_empty(), twin == 0);
    }
}

/// Long arrays are shared among the threads. An integer is its own key, and the counting keeps those that are 1 apart.
#[test]
fn a_repeat_is_found_whatever_its_value_and_however_the_array_is_counted() {
    let least = -i64::MAX;
    for (len, step, other) in [(5, 1, ""), (3000, 7, ""), (140_000, 1, ""), (140_000, 1 << 45, ""), (140_000, 3, ", b")]
    {
        let source =
            format!("REPI(i, {len}) INT(-2^63, 2^63, a[i]) NEWLINE SET(b[i] = 4) END ASSERT(UNIQUE(a{other}))");
        let script = Script::new("a.ctd", source.as_bytes()).unwrap();
        for twin in [None, Some(0), Some(1), Some(len - 2)] {
            let mut values = Vec::from_iter((0..len).map(|place| least + place as i64 * step));
            values[1] = 0;
            values[len - 1] = values[twin.unwrap_or(len - 1)];
            let text = String::from_iter(values.iter().map(|value| format!("{value}\n")));
            let verdict = script.validate(&mut Engine::new().with_threads(3), Input::bytes(text.as_bytes()));
            let message = verdict.err().map(|error| error.to_string());
            assert_eq!(message.is_some(), twin.is_some(), "{message:?}");
            assert!(message.zip(twin).is_none_or(|(text, twin)| text.contains(&format!("[{twin}] and [{}]", len - 1))));
        }
    }
}

//! Inference from tests that are written here by plain loops, so that no script has a part in making them.

use std::collections::BTreeSet;
use std::io::Write;

use super::sample::{Sample, Sampler};
use super::{Inference, Inferred};
use crate::engine::{Engine, Input, SplitMix64};
use crate::host::{Outcome, Unwatched};
use crate::judge::{InputFile, Io};
use crate::script::Script;

pub fn inferred(texts: &[Vec<u8>]) -> Outcome<Inferred> {
    let folder = tempfile::tempdir().unwrap();
    let write = |(place, text): (usize, &Vec<u8>)| {
        let path = folder.path().join(place.to_string());
        std::fs::write(&path, text).unwrap();
        InputFile::new(format!("{}.in", place + 1).as_ref()).copied_to(path)
    };
    let tests = texts.iter().enumerate().map(write).collect();
    let inference =
        Inference { tests, validators: None, trial_time: None, is_lenient: false, io: Io::Read, monitor: &Unwatched };
    inference.run(&mut Engine::new().with_threads(1))
}

fn accepts(script: &str, text: &[u8]) -> bool {
    let script = Script::new("inferred.ctd", script.as_bytes()).unwrap();
    script.validate(&mut Engine::new().with_threads(1), Input::bytes(text)).is_ok()
}

/// The commands of the script of `texts`, on one line. The script must accept them all.
fn commands(texts: &[Vec<u8>]) -> String {
    let script = inferred(texts).unwrap().script;
    assert!(texts.iter().all(|text| accepts(&script, text)), "{script}");
    let lines =
        script.lines().filter(|line| !line.starts_with('#')).map(|line| line.split("  # ").next().unwrap().trim());
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join(" ")
}

/// Writes one test of a set.
struct Setter {
    random: fastrand::Rng,
    number: usize,
}

fn line(words: impl IntoIterator<Item: ToString>) -> String {
    Vec::from_iter(words.into_iter().map(|word| word.to_string())).join(" ") + "\n"
}

impl Setter {
    /// As in a real set, the first tests are the smallest, and the next the largest.
    fn size(&mut self, most: i64) -> i64 {
        [1, 2, 3, most, most].get(self.number).copied().unwrap_or_else(|| self.random.i64(1..=most))
    }

    fn list(&mut self, len: i64, least: i64, most: i64) -> Vec<i64> {
        (0..len).map(|_| self.random.i64(least..=most)).collect()
    }

    fn word(&mut self, len: i64, letters: &str) -> String {
        (0..len).map(|_| self.random.choice(letters.chars().collect::<Vec<_>>()).unwrap()).collect()
    }

    fn rows(&mut self, count: i64, mut row: impl FnMut(&mut Self, i64) -> String) -> String {
        (0..count).map(|place| row(self, place)).collect()
    }

    fn shuffled(&mut self, len: i64) -> Vec<i64> {
        let mut all = Vec::from_iter(1..=len);
        self.random.shuffle(&mut all);
        all
    }

    fn tree(&mut self, vertices: i64) -> Vec<[i64; 2]> {
        let names = self.shuffled(vertices);
        let mut edges = Vec::from_iter((1..names.len()).map(|place| [names[place], names[self.random.usize(..place)]]));
        edges.iter_mut().for_each(|edge| self.random.shuffle(edge));
        self.random.shuffle(&mut edges);
        edges
    }
}

fn set(write: fn(&mut Setter) -> String) -> Vec<Vec<u8>> {
    (0..14)
        .map(|number| write(&mut Setter { random: fastrand::Rng::with_seed(number as u64), number }).into())
        .collect()
}

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";

#[track_caller]
fn assert_script(write: fn(&mut Setter) -> String, expected: &str) {
    assert_eq!(commands(&set(write)), expected);
}

#[test]
fn counts_are_matched_with_what_they_count() {
    assert_script(
        |test| {
            let [n, m] = [test.size(30), test.size(40)];
            line([n, m]) + &test.rows(n, |test, _| line(test.list(m, -100, 100)))
        },
        "INT(1, 30, n) SPACE INT(1, 40, m) NEWLINE REP(n) REP(m, SPACE) INT(-100, 100, a) END NEWLINE END",
    );
    assert_script(
        |test| {
            let n = test.size(30);
            line([n]) + &test.rows(n, |test, row| line(test.list(row + 1, 0, 99)))
        },
        "INT(1, 30, n) NEWLINE REPI(i, n) REP(i + 1, SPACE) INT(0, 99, a) END NEWLINE END",
    );
    assert_script(
        |test| {
            let n = test.size(100);
            let row = |test: &mut Setter, _| {
                let len = test.random.i64(0..=5);
                line([len].into_iter().chain(test.list(len, 1, 1000)))
            };
            line([n]) + &test.rows(n, row)
        },
        "INT(1, 100, n) NEWLINE REP(n) INT(0, 5, k) REP(k) SPACE INT(1, 1000, a) END NEWLINE END",
    );
    assert_script(
        |test| {
            let [n, m] = [test.size(30), test.size(40)];
            line([n, m]) + &test.rows(n, |test, _| test.word(m, "01") + "\n")
        },
        r#"INT(1, 30, n) SPACE INT(1, 40, m) NEWLINE REP(n) REGEX("[01]+", s) NEWLINE ASSERT(STRLEN(s) == m) END"#,
    );
}

#[test]
fn cases_have_their_limit_on_a_sum() {
    assert_script(
        |test| {
            let cases = [1, 1000, 1000, 1, 1, 10].get(test.number).copied().unwrap_or(test.number as i64 * 7);
            let case = |test: &mut Setter, _| {
                let n = if test.number == 0 {
                    1
                } else {
                    test.random.i64(if cases == 1 { 2000 } else { 1 }..=2000 / cases)
                };
                line([n]) + &line(test.list(n, 1, 1_000_000_000))
            };
            line([cases]) + &test.rows(cases, case)
        },
        "INT(1, 1000, t) NEWLINE SET(sumn = 0) REP(t) INT(1, 2000, n) NEWLINE SET(sumn = sumn + n) ASSERT(sumn <= 2000) \
         REP(n, SPACE) INT(1, 10^9, a) END NEWLINE END",
    );
}

#[test]
fn rows_may_go_to_the_end_or_to_a_sentinel() {
    assert_script(
        |test| {
            let rows = test.size(200);
            test.rows(rows, |test, _| line(test.list(2, 0, 100)))
        },
        "WHILE(!ISEOF) INT(0, 100, a) SPACE INT(0, 100, b) NEWLINE END",
    );
    assert_script(
        |test| {
            let cases = test.size(20);
            let case = |test: &mut Setter, _| {
                let n = test.random.i64(1..=20);
                line([n]) + &line(test.list(n, 1, 50))
            };
            test.rows(cases, case) + "0\n"
        },
        r#"WHILE(!MATCH("0")) INT(1, 20, n) NEWLINE REP(n, SPACE) INT(1, 50, a) END NEWLINE END STRING("0") NEWLINE"#,
    );
    // Here the first byte does not tell the sentinel from a row.
    let script = commands(&set(|test| {
        let rows = test.size(90);
        test.rows(rows, |test, _| line([test.random.i64(0..=9), test.random.i64(1..=9)])) + "0 0\n"
    }));
    assert!(
        accepts(&script, b"0 5\n0 0\n") && !accepts(&script, b"0 5\n") && !accepts(&script, b"0 0\n1 1\n0 0\n"),
        "{script}"
    );
}

#[test]
fn queries_are_told_apart_by_their_first_word() {
    assert_script(
        |test| {
            let count = test.size(500);
            let query = |test: &mut Setter, _| match test.random.u8(..3) {
                0 => format!("add {}\n", test.random.i64(1..=99)),
                1 => format!("name {}\n", test.word(4, LETTERS)),
                _ => "pop\n".to_owned(),
            };
            line([count]) + &test.rows(count, query)
        },
        r#"INT(1, 500, n) NEWLINE REP(n) REGEX("name|add|pop", op) IF(op == "add") SPACE INT(1, 99, a) END IF(op == "name") SPACE REGEX("[a-z]{4}", s) END NEWLINE END"#,
    );
    let script = commands(&set(|test| {
        let n = test.size(1000);
        let query = |test: &mut Setter, _| {
            let ends = test.list(2, 1, n);
            line(if test.random.bool() {
                [1, ends[0], test.random.i64(0..=1_000_000)]
            } else {
                [2, ends[0].min(ends[1]), ends[0].max(ends[1])]
            })
        };
        line([n, 100]) + &test.rows(100, query)
    }));
    assert!(
        script.contains("IF(op == 1) SPACE INT(1, n, a) SPACE")
            && script.contains("INT(1, n, l) SPACE INT(l, n, r) END"),
        "{script}"
    );
}

#[test]
fn words_have_their_alphabets_and_floats_their_decimals() {
    let script = commands(&set(|test| {
        let row = |test: &mut Setter, _| {
            let len = test.random.i64(1..=9);
            let name = test.word(1, &LETTERS.to_uppercase()) + &test.word(len, LETTERS);
            let len = test.random.i64(1..=9);
            line([
                name,
                test.word(len, "ACGT"),
                test.word(3, r#"]^\-"["#),
                format!("{:.2}", test.random.f64() * 200.0 - 100.0),
            ])
        };
        let n = test.size(50);
        line([n]) + &test.rows(n, row)
    }));
    assert!(
        script.contains(r#"REGEX("[A-Z][a-z]{1,9}", s)"#) && script.contains("FLOATP(-100, 100, 2, 2, x)"),
        "{script}"
    );
    assert!(
        accepts(&script, b"1\nAb G ]\\^ 1.00\n")
            && !accepts(&script, b"1\nAb B ]\\^ 1.00\n")
            && !accepts(&script, b"1\nAb G ]_^ 1.00\n")
    );
    assert!(accepts(&commands(&[b"-0.000 1.5\n".to_vec(), b"2.250 3.5\n".to_vec()]), b"-1.125 2.5\n"));
}

#[test]
fn rules_that_chance_does_not_explain_are_found() {
    assert_script(
        |test| {
            let n = test.size(500);
            line([n]) + &line(test.shuffled(n))
        },
        "INT(1, 500, n) NEWLINE REPI(i, n, SPACE) INT(1, n, a[i]) END NEWLINE ASSERT(UNIQUE(a))",
    );
    assert_script(
        |test| {
            let n = test.size(200);
            line([n + 1]) + &line((0..n).map(|child| test.random.i64(1..=child + 1)))
        },
        "INT(2, 201, n) NEWLINE REPI(i, n - 1, SPACE) INT(1, i + 1, a) END NEWLINE",
    );
    let sorted = commands(&set(|test| {
        let n = test.size(50);
        let mut list = test.list(n, 1, 100);
        list.sort_unstable();
        line([n, list.iter().sum()]) + &line(list)
    }));
    assert!(
        accepts(&sorted, b"3 9\n2 2 5\n") && !accepts(&sorted, b"3 9\n2 5 2\n") && !accepts(&sorted, b"3 10\n2 2 5\n"),
        "{sorted}"
    );
    let tree = commands(&set(|test| {
        let n = test.size(99) + 1;
        line([n]) + &String::from_iter(test.tree(n).into_iter().map(line))
    }));
    assert!(accepts(&tree, b"4\n1 2\n3 2\n4 1\n") && !accepts(&tree, b"4\n1 2\n3 2\n3 1\n"), "{tree}");
    let connected = commands(&set(|test| {
        let n = test.size(199) + 1;
        let mut edges = test.tree(n);
        edges.extend((0..n / 5).map(|_| test.shuffled(n)).map(|all| [all[0], all[1]]));
        line([n, edges.len() as i64]) + &String::from_iter(edges.into_iter().map(line))
    }));
    assert!(
        accepts(&connected, b"4 3\n1 2\n3 2\n4 1\n") && !accepts(&connected, b"4 3\n1 2\n3 2\n3 1\n"),
        "{connected}"
    );
}

#[test]
fn what_a_few_values_do_by_chance_is_no_rule() {
    let script = commands(&[b"3\n2 5 9\n".to_vec(), b"2\n1 7\n".to_vec()]);
    assert!(accepts(&script, b"3\n9 2 2\n"), "{script}");
}

#[test]
fn a_test_that_breaks_the_layout_is_named() {
    let mut tests = set(|test| {
        let n = test.size(20);
        line([n]) + &line(test.list(n, 1, 99))
    });
    for (broken, place) in [("4\n1 2 3\n", "7.in:2:6: "), ("two words\n", "7.in:1:1: "), ("1\n5\n6 7\n", "7.in:3:1: ")]
    {
        tests[6] = broken.into();
        let failure = inferred(&tests).unwrap_err();
        assert!(failure.code == 1 && failure.message.starts_with(place), "{}", failure.message);
    }
}

#[test]
fn what_the_sample_of_a_large_test_misses_is_found_in_the_rest() {
    const ROWS: usize = 200_000;
    let large = |odd: &str| {
        let rows =
            (0..ROWS).map(|row| if row == 123_457 { odd.to_owned() } else { format!("{} ab\n", row * 7919 % 1000) });
        [format!("{ROWS}\n{}3\n1 2 3\n", String::from_iter(rows)).into_bytes()]
    };
    assert_eq!(
        commands(&large("5000 ab\n")),
        r#"INT(1, 2*10^5, n) NEWLINE REP(n) INT(0, 5000, a) SPACE REGEX("ab", s) NEWLINE END INT(1, 10, m) NEWLINE REP(m, SPACE) INT(1, 5, b) END NEWLINE"#
    );
    for (odd, expected) in
        [("-7 ab\n", "INT(-"), ("2.5 ab\n", "FLOATP(0, "), ("7 xyz\n", "xyz|ab"), ("7 ab \n", r#"IF(MATCH(" "))"#)]
    {
        let script = commands(&large(odd));
        assert!(script.contains(expected), "{script}");
    }
    assert!(inferred(&large("7\n")).unwrap_err().message.starts_with("1.in:123459:2: "));
}

#[test]
fn a_sample_does_not_depend_on_how_its_test_arrives() {
    let mut random = SplitMix64(5);
    for _ in 0..60 {
        let line_end = random.pick(&[4, 40, 4000]);
        let bytes =
            (0..random.up_to(60_000)).map(|_| if random.up_to(line_end) == 1 { b'\n' } else { random.pick(b"12 ") });
        let text = Vec::from_iter(bytes);
        let mut sampler = Sampler::new(4096, BTreeSet::from([random.up_to(200)]));
        text.chunks(random.up_to(5000) as usize).for_each(|chunk| sampler.write_all(chunk).unwrap());
        let lines = Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n'));
        for sample in [sampler.finish(), Sample::of(&text, 4096)] {
            assert_eq!(sample.total, lines.len() as u64);
            for line in sample.lines(0..sample.total) {
                let words = Vec::from_iter(crate::judge::words(lines[line.number as usize]));
                assert_eq!(line.width, words.len() as u64);
                assert!(sample.texts(line).zip(words).all(|(kept, word)| word.starts_with(kept)));
            }
        }
    }
}

#[test]
fn any_text_gets_a_script_that_accepts_it_or_a_fault() {
    const PIECES: [&str; 24] = [
        "0",
        "1",
        "2",
        "3",
        "2",
        "3",
        "-1",
        "10",
        "007",
        "2.5",
        "-0",
        "1e9",
        "ab",
        "é",
        "#",
        " ",
        " ",
        " ",
        "\n",
        "\n",
        "\n",
        "\t",
        "\r\n",
        "99999999999999999999",
    ];
    let mut scripts = 0;
    for seed in 0..300 {
        let mut random = SplitMix64(seed);
        let kinds = Vec::from_iter((0..3 + random.up_to(8)).map(|_| random.pick(&PIECES)).chain([" ", "\n"]));
        let count = random.up_to(3);
        let mut text = || String::from_iter((0..random.up_to(30)).map(|_| random.pick(&kinds))).into_bytes();
        let texts = Vec::from_iter((0..count).map(|_| text()));
        match inferred(&texts) {
            Ok(Inferred { script, .. }) => {
                assert!(texts.iter().all(|text| accepts(&script, text)), "seed {seed}: {script}");
                scripts += 1;
            }
            Err(failure) => assert!(
                failure.code == 1 && (count > 1 || failure.message.contains("empty")),
                "seed {seed}: {failure:?} {texts:?}"
            ),
        }
    }
    assert!(scripts > 200, "{scripts}");
}

#[test]
fn a_count_that_fits_half_of_the_tests_by_chance_blames_none_of_the_others() {
    let test =
        |n: usize, rows: usize| format!("{n}\n{}{}", "name\n".repeat(n), "a likes b\n".repeat(rows)).into_bytes();
    let script = commands(&[test(9, 4), test(6, 6), test(7, 7), test(10, 0)]);
    assert!(script.contains("WHILE(!ISEOF)"), "{script}");
}

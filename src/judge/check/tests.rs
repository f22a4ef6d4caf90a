use std::io::{Cursor, Seek, Write};

use super::compare::Comparison;
use super::dialect::Dialect;
use super::result::Differences;
use super::tolerance::Tolerance;
use crate::engine::{Input, Kernel, SplitMix64};

/// As a stream or as a file, whose chunks are prepared ahead.
fn arrival(output: &str) -> Input<'static> {
    if output.len().is_multiple_of(2) {
        return Input::reader(Cursor::new(output.to_owned()));
    }
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(output.as_bytes()).and_then(|()| file.rewind()).unwrap();
    Input::file(file).unwrap()
}

/// Writes the right answers `at_once` at a time, as the engine's chunks would.
fn compare(answers: &[&str], at_once: usize, output: &str, ignore_case: bool) -> Differences {
    let mut comparison =
        Comparison::new(arrival(output), Dialect { ignore_case, ..Dialect::SAVED }, &crate::Engine::new());
    for lines in answers.chunks(at_once) {
        comparison.expect((lines.join("\n") + "\n").as_bytes());
    }
    comparison.finish().unwrap()
}

#[test]
fn agrees_with_splitting_both_into_words() {
    let mut random = SplitMix64(1);
    let mut rights = 0;
    let words = ["1", "11", "0", "Tuzik", "tuzik", "Tuzi", "@", "`"];
    for _ in 0..300 {
        let answers: Vec<&str> = (0..random.pick(&[1, 3, 50, 90_000])).map(|_| random.pick(&words)).collect();
        let mut printed = answers.clone();
        for _ in 1..random.up_to(3) {
            let at = random.up_to(printed.len() as u64 + 1) as usize - 1;
            let removed = at..printed.len().min(at + random.pick(&[0, 1, 1]));
            printed.splice(removed, (random.up_to(4) > 1).then(|| random.pick(&words)));
        }
        let separators = random.pick(&[&["\n"][..], &["\r\n"], &[" ", "\n\n", "\t", "\u{a0}"]]);
        let output: String = printed.iter().flat_map(|&word| [word, random.pick(separators)]).collect();
        let output = random.pick(&[&output[..], output.trim_end()]);
        let ignore_case = random.up_to(2) == 1;

        let same = |case: usize| {
            printed
                .get(case)
                .is_some_and(|word| *word == answers[case] || ignore_case && word.eq_ignore_ascii_case(answers[case]))
        };
        let wrong: Vec<usize> = (0..answers.len()).filter(|&case| !same(case)).collect();
        let differences = compare(&answers, random.pick(&[1, 7, 100_000]), output, ignore_case);
        let message = differences.describe();
        assert_eq!(
            differences.first_wrong_case().map(|(case, _)| case),
            wrong.first().map(|&case| case as u64 + 1),
            "{message}"
        );
        assert_eq!(differences.is_right(), wrong.is_empty() && printed.len() == answers.len(), "{message}");
        assert!(
            wrong.is_empty() || message.contains(&format!("; {} of {} case", wrong.len(), answers.len())),
            "{message}"
        );
        rights += usize::from(differences.is_right());
    }
    assert!((50..250).contains(&rights), "{rights} outputs were right");
}

#[test]
fn the_message_has_the_first_difference_and_the_counts() {
    let describe = |output: &str| {
        let mut differences = compare(&["1", "22", "3"], 2, output, false);
        differences.show_cases(|_| vec!["input".to_owned()]);
        differences.describe()
    };
    assert_eq!(describe("1 22 3"), "3 right answers");
    assert_eq!(describe("1 2 2"), "case 2 (input): expected \"22\", found \"2\"; 2 of 3 cases differ");
    assert_eq!(describe("1 22 3 4 5"), "extra output: 2 words after the last answer, starting with \"4\"");
    assert_eq!(
        describe("1 22"),
        "case 3 (input): expected \"3\", found the end of the output; 1 of 3 cases differs; \
         missing output: it ends after 2 answers"
    );
}

#[test]
fn a_word_longer_than_a_chunk_is_one_word() {
    let differences = compare(&["1", "2"], 2, &format!("{} 2", "1".repeat(400_000)), false);
    assert!(differences.describe().ends_with("(400000 bytes long); 1 of 2 cases differs"));
}

fn compare_texts(answer: &str, output: &str, tolerance: Option<Tolerance>) -> Differences {
    let dialect = Dialect { tolerance, ..Dialect::kattis(&["case_sensitive".into()]).unwrap() };
    let results = Kernel::available().into_iter().map(|kernel| {
        let engine = &crate::Engine::new().with_kernel(kernel);
        let mut comparison = Comparison::new(arrival(output), dialect, engine).listing(3);
        comparison.expect_words(arrival(answer), dialect, engine).unwrap();
        comparison.finish().unwrap()
    });
    results
        .reduce(|one, other| if one.describe() == other.describe() { one } else { panic!("kernels differ") })
        .unwrap()
}

#[test]
fn two_texts_are_compared_exactly_however_long_their_words() {
    let random = &mut SplitMix64(2);
    let mut rights = 0;
    for _ in 0..150 {
        let (count, longest) = random.pick(&[(4, 600_000), (200, 9000), (100_000, 5)]);
        let answer = Vec::from_iter((0..count).map(|_| "w".repeat(random.up_to(longest) as usize)));
        let mut printed = answer.clone();
        let wrong = random.up_to(count) as usize - 1;
        let at = random.pick(&[1, answer[wrong].len() / 2 + 1, answer[wrong].len()]) - 1;
        printed[wrong].replace_range(at..=at, random.pick(&["w", "w", "x", "ww"]));
        let gaps = Vec::from_iter((0..count).map(|_| random.pick(&[" ", "\n", " \r\n\n"])));
        let output: String = gaps.iter().zip(&printed).flat_map(|(gap, word)| [*gap, word]).collect();

        let message = compare_texts(&answer.join(" "), &output, None).describe();
        let line = 1 + gaps[..=wrong].concat().matches('\n').count();
        if printed == answer {
            assert_eq!(message, format!("{count} right words"));
            rights += 1;
        } else {
            assert!(
                message.starts_with(&format!("word {} (line {line} of the output)", wrong + 1)),
                "{line}: {message}"
            );
            assert!(message.ends_with(&format!("; 1 of {count} words differs")), "{message}");
        }
    }
    assert!((40..110).contains(&rights), "{rights} outputs were right");
}

/// `units` of 10^-`scale`, in one of the ways that programs print numbers.
fn printed(random: &mut SplitMix64, units: i128, scale: usize) -> String {
    let sign = if units < 0 { "-" } else { "" };
    let digits = format!("{:01$}", units.abs(), scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    match random.up_to(6) {
        1 => format!("{units}e-{scale}"),
        2 => format!("{sign}{whole}.{fraction}000000000000"),
        3 => format!("{sign}{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        _ => format!("{sign}{whole}.{fraction}"),
    }
}

#[test]
fn a_tolerance_agrees_with_whole_numbers_on_both_sides_of_the_boundary() {
    let random = &mut SplitMix64(3);
    for _ in 0..200 {
        let scale = random.pick(&[1, 6, 9, 12, 18]);
        let one = 10_i128.pow(scale as u32);
        let digit = random.pick(&[1, 3, 25]);
        // Each bound is `digit` times 10^-exponent, or is 0.
        let [absolute, relative] = [0; 2].map(|_| random.pick(&[None, Some(1), Some(4), Some(6), Some(6), Some(9)]));
        let bound =
            |exponent: Option<u32>| exponent.map_or(0.0, |exponent| format!("{digit}e-{exponent}").parse().unwrap());
        let most = |exponent: Option<u32>, of: i128| exponent.map_or(0, |exponent| digit * of / 10_i128.pow(exponent));
        let mut answer = String::new();
        let mut output = String::new();
        let mut wrong = 0;
        for _ in 0..300 {
            let size = random.pick(&[10, 1000, 1_000_000_000, u64::MAX]);
            let expected = i128::from(random.up_to(size) - 1) * random.pick(&[1, -1]);
            let allowed = most(absolute, one).max(most(relative, expected.abs()));
            let error = random.pick(&[0, allowed / 20, allowed / 2, allowed, allowed + 1, allowed * 9 + 1]);
            let found = expected + error * random.pick(&[1, -1]);
            answer += &(printed(random, expected, scale) + "\n");
            output += &(printed(random, found, scale) + " ");
            wrong += u64::from(error > allowed);
        }
        let tolerance = Tolerance { absolute: bound(absolute), relative: bound(relative) };
        let differences = compare_texts(&answer, &output, Some(tolerance));
        assert_eq!((differences.wrong, differences.expected), (wrong, 300), "{tolerance:?}");
    }
}

#[test]
fn a_tolerance_is_only_for_numbers() {
    let tolerance = Some(Tolerance { absolute: 1e-3, relative: 1e-3 });
    for (answer, output, is_right) in [
        ("1e999", "1.001e999", true),
        ("1e999", "2e999", false),
        ("1e999", "inf", false),
        ("inf", "inf", true),
        ("inf", "infinity", false),
        ("1", "1e9999999999999", false),
        ("0", "-1e-9999999999999", true),
        ("-0", "+.0", true),
        ("1000", "1_000", false),
        ("16", "0x10", false),
        ("1.000000", "1.0000001x", false),
        ("1.0000001x", "1.000000", false),
        ("1.0000001", "1.0000001e5", false),
        ("v1.0000001", "v1.0000002", false),
        ("1.2.0000001", "1.2.0000002", false),
        ("0", ".", false),
        ("0", "-", false),
        (".", ".0", false),
        ("-", "-0", false),
        ("-1.5", "x1.5", false),
        ("-1.5", "01.5", false),
        ("01.5", "-1.5", false),
        ("1,5", "1,50", false),
        ("10.0", "1", false),
    ] {
        // Alone, and with enough after it for the kernels.
        for rest in ["", &" 0".repeat(20)] {
            let differences = compare_texts(&format!("{answer}{rest}"), &format!("{output}{rest}"), tolerance);
            assert_eq!(differences.is_right(), is_right, "{answer} and {output}");
        }
    }
}

#[test]
fn where_most_words_differ_each_is_still_counted_and_listed() {
    let random = &mut SplitMix64(4);
    let words = ["7", "7.0", "7.5", "yes", "YES", "nan", "12345678", "12345678.0"];
    let meanings = [0, 0, 1, 2, 2, 3, 4, 4];
    let [answer, output] = [0; 2].map(|_| Vec::from_iter((0..200_000).map(|_| random.up_to(8) as usize - 1)));
    let text = |picked: &[usize]| String::from_iter(picked.iter().flat_map(|&word| [words[word], " "]));
    for is_lenient in [false, true] {
        let dialect = Dialect {
            tolerance: is_lenient.then(Tolerance::default),
            ignore_case: is_lenient,
            ..Dialect::kattis(&[]).unwrap()
        };
        let differs = |(a, b): (usize, usize)| if is_lenient { meanings[a] != meanings[b] } else { a != b };
        let wrong = Vec::from_iter((1..=answer.len()).filter(|place| differs((answer[place - 1], output[place - 1]))));
        let engine = &crate::Engine::new().with_threads(1);
        let mut comparison = Comparison::new(arrival(&text(&output)), dialect, engine).listing(1000);
        comparison.expect_words(arrival(&text(&answer)), dialect, engine).unwrap();
        let differences = comparison.finish().unwrap();
        assert_eq!(differences.wrong, wrong.len() as u64);
        assert!(differences.listed.iter().map(|listed| listed.place as usize).eq(wrong[..1000].iter().copied()));
    }
}

use std::io::{Cursor, Seek, Write};

use super::{Comparison, Dialect, Differences};
use crate::Input;
use crate::engine::math::SplitMix64;

/// As a stream or as a file, whose chunks are prepared ahead.
fn arrival(output: &str) -> Input<'static> {
    if output.len().is_multiple_of(2) {
        return Input::reader(Cursor::new(output.to_owned()));
    }
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(output.as_bytes()).and_then(|()| file.rewind()).unwrap();
    Input::file(file).unwrap()
}

/// Gives the right answers `at_once` at a time, as the engine's chunks would.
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
    let (mut random, mut rights) = (SplitMix64(1), 0);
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
        let (output, ignore_case) = (random.pick(&[&output[..], output.trim_end()]), random.up_to(2) == 1);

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

use super::*;
use crate::engine::lanes::{Kernel, Spelling, TextLanes, widen};
use crate::engine::math::SplitMix64;

/// The numbers of at least `least` at the start of ASCII `text`, each with the byte after it, by the standard library.
fn plainly(text: &[u8], least: u64) -> (Vec<(u64, Option<u8>)>, Option<usize>) {
    let mut numbers = Vec::new();
    let mut at = 0;
    for word in text.split(|byte| b" \t\n\x0b\x0c\r".contains(byte)) {
        match std::str::from_utf8(word).ok().and_then(|word| word.parse::<u64>().ok()) {
            Some(value) if value >= least => numbers.push((value, text.get(at + word.len()).copied())),
            _ if word.is_empty() => {}
            _ => return (numbers, Some(at)),
        }
        at += word.len() + 1;
    }
    (numbers, None)
}

#[derive(Default)]
struct Buffers(Numbers, Bits);

impl Buffers {
    fn check(&mut self, text: &[u8]) {
        let Self(numbers, bits) = self;
        let (expected, stop) = plainly(text, 1);
        let with_zeros = plainly(text, 0);
        let rewritten: Vec<u8> = expected
            .iter()
            .flat_map(|(value, after)| {
                value.to_string().into_bytes().into_iter().chain(after.filter(|after| b" \n".contains(after)))
            })
            .collect();
        let exact = rewritten == text && expected.last().is_none_or(|(_, after)| after.is_some());
        let marks = |bits: &Bits| (0..bits.count()).map(|index| bits.get(index)).collect::<Vec<bool>>();
        for kernel in Kernel::with_model() {
            let context = || format!("{kernel:?} on {}", text.escape_ascii());
            assert_eq!(scan_values(kernel, text, 0, numbers), with_zeros.1, "{}", context());
            assert!(numbers.iter().eq(with_zeros.0.iter().map(|(value, _)| value)), "{}", context());
            assert_eq!(scan_values(kernel, text, 1, numbers), stop, "{}", context());
            assert!(numbers.iter().eq(expected.iter().map(|(value, _)| value)), "{}", context());
            assert_eq!(scan_narrowest(kernel, text, 1, numbers), stop, "{}", context());
            let values = with_width!(numbers, |N| widen(numbers.values::<N>()));
            assert!(values.iter().eq(expected.iter().map(|(value, _)| value)), "{}", context());
            // A narrow buffer would give right results if it were never used, and only be slow.
            assert!(numbers.is_narrow() || stop.is_some() || values.iter().any(|&value| value >= 100_000_000));
            assert_eq!(scan_parities(kernel, text, bits), stop, "{}", context());
            assert!(marks(bits).into_iter().eq(expected.iter().map(|(value, _)| value % 2 == 1)), "{}", context());
            assert_eq!(scan_line_ends(kernel, text, bits), exact, "{}", context());
            assert!(
                !exact || marks(bits).into_iter().eq(expected.iter().map(|(_, after)| *after == Some(b'\n'))),
                "{}",
                context()
            );
        }
    }
}

fn numbers(random: &mut SplitMix64, len: usize, widest: u64, separators: &[&str]) -> Vec<u8> {
    let mut text = String::new();
    while text.len() < len {
        let largest = 10u64.checked_pow(random.up_to(widest) as u32).map_or(u64::MAX, |power| power - 1);
        text += &(random.up_to(largest).to_string() + random.pick(separators));
    }
    text.into_bytes()
}

#[test]
fn every_width_at_every_length() {
    let mut random = SplitMix64(4);
    let mut buffers = Buffers::default();
    for widest in 1..=20 {
        for separators in [
            &[" ", "\n"][..],
            &[" ", "\r\n", "\t", "\x0b\x0c", "          "],
            &[" ", " +", "\n0", " +000", " 0000000000000000000000"],
        ] {
            let text = numbers(&mut random, 13_000, widest, separators);
            for len in (0..140).chain(4085..4100).chain(8170..8200).chain([text.len()]) {
                buffers.check(&text[..len]);
            }
        }
    }
}

/// Each number is moved through every place in a block, after neighbours whose digits must not leak into it.
#[test]
fn every_width_at_every_alignment_and_gap() {
    let mut buffers = Buffers::default();
    for (width, gap) in (1..=20).flat_map(|width| [1, 2, 3, 16, 17, 300].map(|gap| (width, gap))) {
        let word = format!("{}{}", " ".repeat(gap), &"18379246813579246817"[..width]);
        let line = |shift: usize| format!("{} 99999{word}{word}\n", " 7".repeat(shift / 2) + &"7".repeat(shift % 2));
        buffers.check((2..66).map(line).collect::<String>().as_bytes());
    }
}

/// Short numbers are shuffled where they are dense, and listed where they are not.
#[test]
fn short_numbers_in_columns_of_any_width() {
    let mut random = SplitMix64(7);
    let mut buffers = Buffers::default();
    for padding in 1..14 {
        buffers.check(&numbers(&mut random, 9000, 4, &[&" ".repeat(padding)]));
    }
}

/// A block in which a number ends at every other byte has a way of its own, but its first number may be longer.
#[test]
fn single_digits_after_a_longer_number_at_every_alignment() {
    let mut buffers = Buffers::default();
    for (word, shift) in
        ["7", "17", "199", "07", "+7", "4096"].into_iter().flat_map(|word| (0..130).map(move |at| (word, at)))
    {
        buffers.check(format!("{}{word} {}", " ".repeat(shift), "1 2 3 4 5 6 7 8\n9 ".repeat(20)).as_bytes());
    }
}

/// Numbers at even distances have a way of their own. One word breaks the run, in the first strip or the second.
#[test]
fn runs_of_every_step_with_a_stranger_at_every_alignment() {
    let mut random = SplitMix64(9);
    let mut buffers = Buffers::default();
    let far = " ".repeat(300) + "8";
    // The first two take as many bytes as one number of some step does.
    let strangers = ["1 2 3", "12 345678", "7", "0", "+007", "12345678901234567", "18446744073709551616", &far];
    for (digits, padding) in (1..=21).flat_map(|digits| [0, 1, 5, 14, 44].map(|padding| (digits, padding))) {
        for stranger in strangers {
            let mut text = " ".repeat(random.up_to(64) as usize - 1);
            let place = random.pick(&[0, 600, 4030, 7000]) + random.up_to(128) as usize;
            let mut stranger = Some(stranger);
            while text.len() < 8500 {
                let mut word = String::from_iter((0..digits).map(|_| random.pick(&['1', '7', '9'])));
                word.replace_range(..2 * (digits / 20), &"11"[..2 * (digits / 20)]);
                match stranger.take_if(|_| text.len() >= place) {
                    Some(stranger) => text += stranger,
                    None => text += &(" ".repeat(padding) + &word),
                }
                text += random.pick(&[" ", "\n"]);
            }
            buffers.check(text.as_bytes());
            buffers.check(&text.as_bytes()[..8400 + random.up_to(100) as usize]);
        }
    }
}

/// Ends that repeat after a step need not be a step apart.
#[test]
fn a_run_that_turns_into_two_numbers_a_step() {
    let mut buffers = Buffers::default();
    for whole in 150..220 {
        buffers.check(("7654321 ".repeat(whole) + &"12 3456 ".repeat(400)).as_bytes());
    }
}

/// Among many single digits, the other numbers have a way of their own. Some of these are one digit in another spelling.
#[test]
fn other_numbers_among_single_digits_at_every_alignment() {
    let mut random = SplitMix64(6);
    let mut buffers = Buffers::default();
    let plain = ["2", "11", "10", "101", "10001", "987654321", "1234567890123451", "999999999999991"];
    for rare in ["1", "01", "+1", "00000000000000000021", "0", "12345678901234561", "\t1\r\n"] {
        for shift in 0..66 {
            let mut text = " ".repeat(shift);
            while text.len() < 9000 {
                // The later blocks of a strip may have far fewer single digits than those that were sampled.
                let one_in = if text.len() % 4096 > 3000 && shift % 2 == 1 { 2 } else { 16 };
                let word = match random.up_to(one_in) {
                    1 if random.up_to(100) == 1 => rare,
                    1 => random.pick(&plain),
                    _ => random.pick(&["1", "1", "6", "9"]),
                };
                text += word;
                text += random.pick(&[" ", "\n"]);
            }
            buffers.check(text.as_bytes());
            buffers.check(text.trim_end().as_bytes());
        }
    }
}

#[test]
fn every_byte_is_checked() {
    let mut random = SplitMix64(5);
    let mut buffers = Buffers::default();
    for byte in (0..=u8::MAX).filter(|&byte| byte != 0xa0) {
        for (widest, other) in [(4, "\n"), (12, "\n"), (4, " +0"), (12, " +")] {
            let mut text = numbers(&mut random, 9000, widest, &[" ", other]);
            text[random.up_to(8999) as usize] = byte;
            buffers.check(&text);
        }
    }
}

#[test]
fn awkward_words_at_every_place_around_blocks_and_strips() {
    let mut buffers = Buffers::default();
    let long = "1".repeat(70);
    let padded = "0".repeat(70) + "5";
    let words = [
        "0",
        "007",
        "+7",
        "+",
        "+0",
        "000",
        "++7",
        "7+7",
        "7+",
        "+ 7",
        "-7",
        "18439999999999999999",
        "18450000000000000000",
        "+00018446744073709551615",
        "00018446744073709551616",
        &padded,
        "10000",
        "99999999",
        "100000000",
        // A wrong word makes its strip go word by word.
        "4294967295 x",
        "4294967296 x",
        "10000000000000000",
        "18446744073709551615",
        "18446744073709551616",
        "99999999999999999999",
        "100000000000000000000",
        " 5",
        &long,
    ];
    for word in words {
        for before in (0..70).chain(4070..4100).chain(8160..8195) {
            let start = if before % 2 == 1 && before > 1 { "11 " } else { "" };
            buffers.check(
                format!("{start}{}{word} {}", "3 ".repeat((before - start.len()) / 2), "12\n".repeat(1500)).as_bytes(),
            );
        }
    }
}

#[test]
fn signed_integers_are_taken_exactly_when_each_is_in_its_shortest_form() {
    let mut random = SplitMix64(8);
    let mut integers = Integers::default();
    let mut taken = 0;
    let awkward = ["-0", "00", "-07", "-", "--7", "7-7", "+7", "", "x", "0", "-1", "9223372036854775807"];
    let extreme = ["-9223372036854775807", "9223372036854775808", "-9223372036854775808", "18446744073709551617"];
    let places = (0..70).chain(4070..4100).chain(8170..8195).filter(|&place| place != 1);
    for (place, word) in places.flat_map(|place| awkward.iter().chain(&extreme).map(move |word| (place, word))) {
        let widest = random.up_to(18);
        let mut start = String::from_utf8(numbers(&mut random, place, widest, &[" ", "\n", " -", "\n-"])).unwrap();
        start.truncate(start[..place.saturating_sub(2)].rfind([' ', '\n']).map_or(0, |blank| blank + 1));
        start += &format!("{} ", "1".repeat((place - start.len()) % 2 + 1)).repeat(usize::from(place > 0));
        start += &"2 ".repeat((place - start.len()) / 2);
        let text = format!("{start}{word} {}", "-3\n".repeat(random.pick(&[0, 2000])));
        let read = |word: &str| {
            let (digits, blank) = word.split_at(word.len() - 1);
            let value = digits.parse::<i64>().ok().filter(|&value| value.to_string() == digits && value != i64::MIN);
            value.map(|value| (value, blank == "\n"))
        };
        let expected: Option<Vec<_>> = text.split_inclusive([' ', '\n']).map(read).collect();
        taken += usize::from(expected.is_some());
        for kernel in Kernel::with_model() {
            let found = scan_integers(kernel, text.as_bytes(), &mut integers).then(|| {
                Vec::from_iter(
                    integers.values().iter().zip(0..).map(|(&value, at)| (value, integers.ends_line.get(at))),
                )
            });
            assert!(found == expected, "{kernel:?} on {text:?}");
        }
    }
    assert!(taken > 400, "only {taken} texts were legal");
}

/// A strip's lists are written over those of the previous one, which may be sparser or denser.
#[test]
fn strips_of_every_density_follow_each_other() {
    let mut random = SplitMix64(7);
    let mut buffers = Buffers::default();
    for _ in 0..60 {
        let mut run = |_| {
            let width = random.up_to(19) as u32;
            let word = |_| format!("{} ", 10u64.pow(width) - random.up_to(9 * 10u64.pow(width - 1)));
            (0..5000 / width).map(word).collect::<String>()
        };
        buffers.check((0..4).map(&mut run).collect::<String>().as_bytes());
    }
}

/// Results would be right word by word too, and only slow.
#[test]
fn signs_and_zeros_stay_on_the_vector_path() {
    struct OnlyStrips(survey::Survey);

    impl strips::Collector for OnlyStrips {
        fn strip<L: TextLanes>(&mut self, lanes: L, strip: &strips::Strip) -> bool {
            self.0.take(lanes, strip, |_, _, _| ()) && !self.0.has_run::<5>()
        }

        fn word(&mut self, _: u64, _: &[u8], _: std::ops::Range<usize>) -> bool {
            false
        }
    }

    for kernel in Kernel::with_model() {
        for (words, allows_zero, stop) in
            [("7 +12\t0003 +000000042\n", false, None), ("0 +0 ", true, None), ("0 ", false, Some(0))]
        {
            let collector = &mut OnlyStrips(survey::Survey::new(Spelling::Plain, allows_zero));
            assert_eq!(strips::scan_strips(kernel, words.repeat(3000).as_bytes(), collector), stop, "{words}");
        }
    }
}

#[test]
fn quoting_cuts_and_escapes() {
    assert_eq!(token::quote(b"a\0\x1b[31m\"\xff\xc3\xa9"), r#""a\x00\x1b[31m\"\xffé""#);
    assert_eq!(token::quote(&[b'9'; 99]), format!("\"{}...\"", "9".repeat(32)));
}

#[test]
fn a_buffer_takes_room_for_its_numbers_and_not_for_earlier_ones() {
    let mut numbers = Numbers::default();
    for (word, count) in [("1 ", 130_000), ("1234567890123456789 ", 13_000), ("1 ", 130_000)] {
        assert_eq!(scan_values(Kernel::best(), word.repeat(count).as_bytes(), 1, &mut numbers), None);
        assert!(numbers.len() == count && (count + 2000..2 * count).contains(&numbers.padded::<u64>().len()));
    }
}

#[cfg(feature = "judge")]
#[test]
fn words_and_their_numbers_are_those_that_splitting_and_parsing_give() {
    use super::decimals::{Decimals, Room, read_numbers};
    use super::spans::{LEAD_IN, have_only, span};

    // The value in units of `most` decimals, by the standard library and a regular expression.
    let form = regex::Regex::new(r"^(-?)(0|[1-9][0-9]*)(?:[.]([0-9]+))?$").unwrap();
    let plainly = |word: &str, Decimals { least, most }: Decimals| {
        let parts = form.captures(word)?;
        let fraction = parts.get(3).map_or("", |fraction| fraction.as_str());
        (least..=most).contains(&(fraction.len() as u8)).then_some(())?;
        let value: i64 = format!("{}{fraction:0<width$}", &parts[2], width = most.into()).parse().ok()?;
        if parts[1].is_empty() { Some(value) } else { (value > 0).then_some(-value) }
    };
    let mut random = SplitMix64(11);
    let mut found = words::Words::default();
    let room = &mut Room::default();
    let mut numbers = 0;
    for _ in 0..15_000 {
        let most = random.pick(&[0, 0, 0, 1, 6, 8, 12, 18]);
        let decimals = Decimals { least: random.pick(&[0, most.min(1)]), most };
        let widest = random.pick(&[1, 7, 8, 9, 16, 17, 19, 21, 26]);
        let digits = |random: &mut SplitMix64, most: u64| {
            String::from_iter((0..random.up_to(most)).map(|_| random.pick(&['0', '1', '5', '7', '9', '9', '2', '3'])))
        };
        let mut text = "x".repeat(LEAD_IN + random.up_to(300) as usize) + " ";
        let mut spans = Vec::new();
        for _ in 0..4 {
            let mut word = random.pick(&["", "-"]).to_owned() + &digits(&mut random, widest);
            if most > 0 && random.up_to(8) > 1 {
                word = word + "." + &digits(&mut random, u64::from(most) + 1);
            }
            if random.up_to(12) == 1 {
                let at = random.up_to(word.len() as u64) as usize;
                word.replace_range(
                    at - 1..random.pick(&[at, word.len()]),
                    random.pick(&["", "-", ".", "e", ":", "/", "é", "\r"]),
                );
            }
            spans.push(span(text.len(), word.len()));
            text = text + &word + random.pick(&[" ", "\n"]);
        }
        let own = Vec::from_iter(text.split_terminator([' ', '\n']).skip(1));
        let values: Option<Vec<i64>> = own.iter().map(|word| plainly(word, decimals)).collect();
        numbers += usize::from(values.is_some());
        let blanks = text.match_indices([' ', '\n']).map(|(at, blank)| (at as u32 + 1, blank == "\n"));
        for kernel in Kernel::with_model() {
            words::scan_words(kernel, text.as_bytes(), &mut found);
            let ends = found.starts()[1..].iter().zip(0..).map(|(&next, word)| (next, found.ends_line.get(word)));
            assert!(ends.eq(blanks.clone()), "{kernel:?} on {text:?}");
            let are_digits = own.iter().all(|word| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
            assert_eq!(
                have_only(kernel, text.as_bytes(), &spans, &[*b"--", *b"09"]),
                are_digits,
                "{kernel:?} on {own:?}"
            );
            let mut read = spans.clone();
            let read = read_numbers(kernel, text.as_bytes(), decimals, &mut read, room).then_some(read);
            assert_eq!(read, values, "{kernel:?} with {decimals:?} on {own:?}");
        }
    }
    assert!(numbers > 500, "only {numbers} texts were all numbers");
}

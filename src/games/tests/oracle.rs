//! A naive reader and solver that shares nothing with the engine, and the comparison of the two.
//! The fuzz targets use it too.

use std::collections::BTreeMap;
use std::io::{Cursor, Seek, SeekFrom, Write};

use crate::engine::{Cause, Engine, Error, Input, Kernel, Tuning};
use crate::games::game::Game;

const P: u128 = 1_000_000_007;

/// The answers, and the first fault: line, column, case and kind.
pub type Expected = (String, Option<(u64, u64, Option<u64>, &'static str)>);

pub struct Word {
    pub line: u64,
    pub column: u64,
    pub value: Result<u64, &'static str>,
}

/// The words of `text`, and then one without a value for its end.
pub fn words(text: &[u8]) -> Vec<Word> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    let mut rest = text.strip_suffix(b"\x1a").unwrap_or(text);
    let separators: [&[u8]; 11] =
        [b"\r\n", b"\n", b"\r", b" ", b"\t", b"\x0b", b"\x0c", b"\xa0", b"\xc2\xa0", b"\xe2\x80\x87", b"\xe2\x80\xaf"];
    let separator = |text: &[u8]| separators.iter().position(|own| own[0] == text[0] && text.starts_with(own));
    let mut words = Vec::new();
    let mut line = 1;
    let mut column = 1;
    while !rest.is_empty() {
        if let Some(kind) = separator(rest) {
            (line, column) = if kind < 3 { (line + 1, 1) } else { (line, column + 1) };
            rest = &rest[separators[kind].len()..];
            continue;
        }
        let len = (0..rest.len()).find(|&at| separator(&rest[at..]).is_some()).unwrap_or(rest.len());
        let value = std::str::from_utf8(&rest[..len]).ok().and_then(|word| word.parse().ok()).filter(|_| len <= 4096);
        words.push(Word { line, column, value: value.ok_or("bad word") });
        (column, rest) = (column + len as u64, &rest[len..]);
    }
    words.push(Word { line, column, value: Err("ends early") });
    words
}

fn power(base: u128, exponent: u128) -> u128 {
    if exponent == 0 { 1 } else { power(base * base % P, exponent / 2) * if exponent % 2 == 1 { base } else { 1 } % P }
}

/// Orders with at least x leading ones, added and subtracted in turn.
fn winning_orders(piles: &[u64]) -> u128 {
    let mut seen: BTreeMap<u64, u128> = BTreeMap::new();
    let mut orders = 1;
    let mut repeats = 1;
    let all = piles.len() as u128;
    for (&pile, place) in piles.iter().zip(1..) {
        repeats = repeats * *seen.entry(pile).and_modify(|count| *count += 1).or_insert(1) % P;
        orders = orders * place % P;
    }
    let ones = seen.get(&1).copied().unwrap_or(0);
    if ones == all {
        return all % 2;
    }
    // The sum is kept as a fraction, so that there is one division in all.
    let mut sum = 0;
    let mut denominator = repeats;
    for lead in 0..=ones {
        sum = (sum + if lead % 2 == 0 { orders } else { P - orders }) * (all - lead) % P;
        (orders, denominator) = (orders * (ones - lead) % P, denominator * (all - lead) % P);
    }
    sum * power(denominator, P - 2) % P
}

fn answer(problem: &str, piles: &[u64]) -> String {
    match problem {
        "ankgame" => winning_orders(piles).to_string(),
        "puppygm" => ["Tuzik", "Vanka"][(piles[0] & piles[1] & 1) as usize].to_owned(),
        "seqnim" => ["Second", "First"]
            [usize::from(piles.iter().rev().fold(false, |rest_wins, &pile| pile > 1 || !rest_wins))]
        .to_owned(),
        _ => panic!("the oracle doesn't know {problem}"),
    }
}

pub fn solve_naively(problem: &str, text: &[u8]) -> Expected {
    let words = words(text);
    let mut answers = String::new();
    let mut words = words.iter();
    let mut next = |case: Option<u64>, least: u64, most: u64| {
        let word = words.next().unwrap();
        let value =
            word.value.and_then(|value| if (least..=most).contains(&value) { Ok(value) } else { Err("out of range") });
        value.map_err(|kind| (word.line, word.column, case, kind))
    };
    let mut read = || {
        for case in 1..=next(None, 0, u64::MAX)? {
            let len = if problem == "puppygm" { 2 } else { next(Some(case), 1, 1_000_000_000)? };
            let piles = (0..len).map(|_| next(Some(case), 1, u64::MAX)).collect::<Result<Vec<u64>, _>>()?;
            answers += &(answer(problem, &piles) + "\n");
        }
        match next(None, 1, 0) {
            Err((line, column, _, kind)) if kind != "ends early" => Err((line, column, None, "surplus")),
            _ => Ok(()),
        }
    };
    let fault = read().err();
    (answers, fault)
}

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub kernel: Kernel,
    pub threads: usize,
    pub tuning: Tuning,
    pub arrival: Arrival,
}

/// How a text gets to the engine.
#[derive(Debug, Clone, Copy)]
pub enum Arrival {
    Bytes,
    Reader,
    /// Read from an offset, by all threads.
    File,
    /// In three members.
    Gzip,
    Zstd,
}

impl Arrival {
    pub const ALL: [Self; 5] = [Self::Bytes, Self::Reader, Self::File, Self::Gzip, Self::Zstd];

    pub fn of(self, text: &[u8]) -> Input<'_> {
        let in_members = |pack: fn(&[u8]) -> Vec<u8>| {
            Input::reader(Cursor::new(text.chunks(1 + text.len() / 3).flat_map(pack).collect::<Vec<u8>>()))
        };
        match self {
            Self::Bytes => Input::bytes(text),
            Self::Reader => Input::reader(text),
            Self::File => {
                let mut file = tempfile::tempfile().unwrap();
                file.write_all(&[b"x", text].concat()).and_then(|()| file.seek(SeekFrom::Start(1))).unwrap();
                Input::file(file).unwrap()
            }
            Self::Gzip => in_members(|text| {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(text).and_then(|()| encoder.finish()).unwrap()
            }),
            Self::Zstd => in_members(|text| zstd::bulk::compress(text, 1).unwrap()),
        }
    }
}

impl Setup {
    pub fn engine(self) -> Engine {
        Engine::new().with_kernel(self.kernel).with_threads(self.threads).with_tuning(self.tuning)
    }

    pub fn input(self, text: &[u8]) -> Input<'_> {
        self.arrival.of(text)
    }
}

pub fn game(name: &str) -> Game {
    crate::games::games().find(|game| game.name == name).unwrap()
}

/// A run's result in the oracle's terms.
pub fn place_and_kind<T>(result: &Result<T, Error>) -> Option<(u64, u64, Option<u64>, &'static str)> {
    let fault = match result.as_ref().err()? {
        Error::Malformed(fault) => fault,
        error => panic!("{error}"),
    };
    let kind = match fault.cause {
        Cause::Zero { .. } | Cause::TooManyPiles { .. } => "out of range",
        Cause::Empty | Cause::MissingCases { .. } | Cause::MissingPiles { .. } => "ends early",
        Cause::Surplus { .. } => "surplus",
        _ => "bad word",
    };
    Some((fault.position.line, fault.position.column, fault.case, kind))
}

/// Checks that every one of `setups` gives the oracle's verdict, and the same message.
pub fn check(problem: &str, text: &[u8], setups: impl IntoIterator<Item = Setup>) {
    let game = game(problem);
    let expected = solve_naively(problem, text);
    let mut first_message = None;
    for setup in setups {
        let mut answers = Vec::new();
        let result = game.solve(&mut setup.engine(), setup.input(text), &mut answers);
        let place = place_and_kind(&result);
        let fault = result.err().map(|error| error.to_string());
        let context = || format!("{problem} with {setup:?} on {}", text[..text.len().min(400)].escape_ascii());
        assert_eq!(place, expected.1, "{}", context());
        assert!(answers == expected.0.as_bytes(), "the answers differ: {}", context());
        assert_eq!(first_message.get_or_insert_with(|| fault.clone()), &fault, "{}", context());
    }
}

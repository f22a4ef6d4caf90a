//! The calling conventions of judges.

use std::ffi::OsString;

use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Protocol {
    /// Codeforces, Polygon and others that use testlib
    Testlib,
    /// Kattis, DOMjudge, problemtools and BAPCtools
    Kattis,
}

pub struct ExitCodes {
    pub accepted: u8,
    pub invalid_input: u8,
    pub wrong_answer: u8,
    /// For any failure that is not the contestant's fault. In testlib, code 2 would blame the contestant.
    pub jury_error: u8,
}

impl Protocol {
    pub fn codes(self) -> ExitCodes {
        match self {
            Self::Testlib => ExitCodes { accepted: 0, invalid_input: 3, wrong_answer: 1, jury_error: 3 },
            Self::Kattis => ExitCodes { accepted: 42, invalid_input: 43, wrong_answer: 43, jury_error: 2 },
        }
    }
}

/// What a judge passes to validators and checkers alike.
#[derive(Debug, clap::Args)]
pub struct JudgeArguments {
    /// This is accepted for testlib's sake, and changes no verdict.
    #[arg(long, hide = true, requires = "protocol")]
    testset: Option<OsString>,
    /// The words that the parser doesn't know. [`tidy_judge_arguments`] puts them here.
    #[arg(long = "judge-flag", hide = true, requires = "protocol")]
    pub flags: Vec<OsString>,
}

/// These are taken until the first option that is the judge's alone.
const OWN_OPTIONS: &str =
    "--protocol --limits --threads --io --kernel --writable --unconfined --allow-incomplete --help -h";
/// A validator takes these anywhere, and each takes the next word whatever that is.
const TESTLIB_OPTIONS: [&str; 6] =
    ["--group", "--testset", "--testOverviewLogFileName", "--testMarkupFileName", "--testCase", "--testCaseFileName"];

/// Rewrites what a judge may pass but the parser would refuse. Also returns the protocol, which decides
/// the exit code of a usage error.
pub fn tidy_judge_arguments(mut words: Vec<OsString>) -> (Vec<OsString>, Option<Protocol>) {
    let named = words.iter().enumerate().find_map(|(place, word)| {
        let word = word.to_str()?;
        let name =
            if word == "--protocol" { words.get(place + 1)?.to_str()? } else { word.strip_prefix("--protocol=")? };
        Some((place, Protocol::from_str(name, false).ok()?))
    });
    let Some((place, protocol)) = named else { return (words, None) };
    let passed = words.split_off(place);
    match (words.get(1).and_then(|command| command.to_str()), protocol) {
        (Some("validate"), Protocol::Testlib) => words.extend(mark_flags(passed, &TESTLIB_OPTIONS)),
        (Some("validate"), Protocol::Kattis) => words.extend(mark_flags(passed, &["--group"])),
        (Some("check"), Protocol::Kattis) => {
            words.extend(mark_flags(passed, &["--tolerance", "--checker", "--checker-protocol"]))
        }
        (Some("check"), Protocol::Testlib) => {
            let respelt = |word: OsString| if word.eq_ignore_ascii_case("-appes") { "--appes".into() } else { word };
            words.extend(passed.into_iter().map(respelt));
        }
        _ => return ([words, passed].concat(), None),
    }
    (words, Some(protocol))
}

/// Makes a flag of every word from the first unknown option on, except the `known` options.
fn mark_flags(words: Vec<OsString>, known: &[&str]) -> Vec<OsString> {
    let mut words = words.into_iter();
    let mut tidy = Vec::new();
    let mut are_flags = false;
    let joined = |option: &str, value: OsString| [option.into(), value].join("=".as_ref());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let option = text.split('=').next().unwrap_or_default();
        if known.contains(&option) {
            let value = if text == option { words.next() } else { None };
            tidy.push(value.map_or(word, |value| joined(option, value)));
        } else if text == "--" && !are_flags {
            tidy.extend(std::iter::once(word).chain(&mut words));
        } else {
            are_flags |= text.starts_with('-') && text != "-" && !OWN_OPTIONS.split(' ').any(|own| own == option);
            tidy.push(if are_flags { joined("--judge-flag", word) } else { word });
        }
    }
    tidy
}

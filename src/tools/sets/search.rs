//! Deciding which files of a folder or a zip are tests, which are their answers, and which are left over.

use std::collections::HashMap;
use std::path::Path;

use super::catalog::Catalog;
use super::conventions::{Convention, TestName};
use super::listing::{Listed, list};
use super::{Omissions, Selection, TestEntry};
use crate::host::failure::Failure;
use crate::host::text::printable;
use crate::tools::inputs::InputFile;

/// What a file seems to be, on its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Semblance {
    Input(Convention),
    Answer,
    /// A test in no known convention.
    Stray,
    Other,
}

impl Semblance {
    pub fn of(Listed { relative, file, .. }: &Listed) -> Self {
        // The searched folder may itself be the `in` of a convention, but an `out` may be any folder.
        let (convention, name) = (TestName::new(file.path()).convention(), TestName::new(relative));
        let starts_with_number = |head: Vec<u8>| head.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        match convention {
            Some(Convention::Kattis) => Self::Input(Convention::Kattis),
            _ if name.is_answer() => Self::Answer,
            Some(convention) => Self::Input(convention),
            None if name.resembles_test().unwrap_or_else(|| file.head().is_some_and(starts_with_number)) => Self::Stray,
            None => Self::Other,
        }
    }
}

/// The tests of `tree`. What cannot be searched is among them, as a test that cannot be read.
pub fn search(tree: &Path, selection: &Selection, omissions: &mut Omissions) -> Vec<TestEntry> {
    let refused = |failure: Failure| vec![TestEntry::new(InputFile::refused(tree, failure), "".into())];
    let listed = match list(tree) {
        Ok(listed) => Vec::from_iter(listed.into_iter().filter_map(|listed| selection.narrow(listed))),
        Err(failure) => return refused(failure),
    };
    let mut catalog = Catalog::of(&listed);
    let picked = listed.into_iter().filter(|listed| listed.may_hide_tests || selection.picks(&listed.relative));
    let picked: Vec<(Semblance, Listed)> = picked.map(|listed| (Semblance::of(&listed), listed)).collect();

    // The first rule that finds any test holds for the whole tree.
    let rules: [fn(Semblance) -> bool; 2] = match selection.globs[..] {
        [] => [|seems| seems == Semblance::Input(Convention::Kattis), |seems| matches!(seems, Semblance::Input(_))],
        _ => [|seems| matches!(seems, Semblance::Input(_) | Semblance::Stray), |seems| seems == Semblance::Other],
    };
    let is_test = rules[usize::from(!picked.iter().any(|&(seems, _)| rules[0](seems)))];
    let (tests, rest): (Vec<_>, Vec<_>) =
        picked.into_iter().partition(|(seems, listed)| is_test(*seems) || listed.may_hide_tests);
    let mut tests = Vec::from_iter(tests.into_iter().map(|(_, listed)| TestEntry::new(listed.file, listed.relative)));
    tests.iter_mut().for_each(|test| test.find_answers(&mut catalog, selection));

    let mut claims = HashMap::<_, usize>::new();
    for answer in tests.iter().flat_map(|test| &test.answers) {
        *claims.entry(answer.path().to_owned()).or_default() += 1;
    }
    // With `--suffix`, an answer can look like a test.
    tests.retain(|test| test.convention == Some(Convention::Kattis) || !claims.contains_key(test.input.path()));
    for test in &mut tests {
        test.shares_answer = test.answers.iter().any(|answer| claims[answer.path()] > 1);
    }
    for (seems, Listed { file, .. }) in rest.into_iter().filter(|(_, listed)| !claims.contains_key(listed.file.path()))
    {
        match seems {
            Semblance::Other => omissions.ignored.push(file.name()),
            // Its test may be one that the pattern leaves out.
            Semblance::Answer if !selection.globs.is_empty() => {}
            Semblance::Answer => omissions.skipped.push((file, "it looks like an answer, but no test has it")),
            _ => omissions
                .skipped
                .push((file, "it looks like a test, but is not named as the tests here are (--glob picks it)")),
        }
    }

    if tests.is_empty() && selection.globs.is_empty() {
        let kind = if tree.is_dir() { "folder" } else { "zip" };
        let cause = match &selection.own {
            Some(own) => format!("holds no *.in file in data/{}", printable(own.groups.join(" or data/"))),
            None => "holds no *.in file, nor a test in another convention (--glob picks inputs by name)".to_owned(),
        };
        return refused(Failure::unable(format!("{}: the {kind} {cause}", printable(tree))));
    }
    tests
}

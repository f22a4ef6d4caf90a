//! Deciding which files of a folder or a zip are tests, which are their answers, and which are left over.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::Path;

use super::catalog::Catalog;
use super::conventions::{Convention, TestName};
use super::entry::{Omissions, Skipped, TestEntry};
use super::selection::Selection;
use crate::engine::input::{ChunkBuffer, Chunks, Decoding};
use crate::host::{Failure, Outcome, Pool, printable};
use crate::judge::inputs::{InputFile, Io};
use crate::judge::listing::Listed;

/// What a file seems to be, going by its own name and first bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Input(Convention),
    Answer,
    /// A test in no known convention.
    Stray,
    /// An editor's copy of a test or an answer.
    Backup,
    Other,
}

/// Whether its text starts with a number, however it is compressed or encoded.
fn starts_with_number(file: &InputFile) -> bool {
    let chunks = file.try_open(Io::Read).and_then(|input| Chunks::new(input, Decoding::ALL, 4096, &Pool::alone()));
    let Ok(chunks) = chunks else { return false };
    let mut buffer = ChunkBuffer::default();
    let text = chunks.next(&mut buffer).map_or(&[][..], |chunk| chunk.text);
    matches!(text.trim_ascii_start(), [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9', ..])
}

impl FileKind {
    pub fn of(Listed { relative, file, .. }: &Listed) -> Self {
        // The searched folder may itself be the `in` of a convention, but an `out` may be any folder.
        let convention = TestName::new(file.path()).convention();
        let name = TestName::new(relative);
        match convention {
            Some(Convention::Kattis) => Self::Input(Convention::Kattis),
            _ if name.is_backup() => Self::Backup,
            _ if name.is_answer() => Self::Answer,
            Some(convention) => Self::Input(convention),
            None if name.resembles_test().unwrap_or_else(|| starts_with_number(file)) => Self::Stray,
            None => Self::Other,
        }
    }
}

/// `2` comes before `10`, and a folder's tests stay together.
fn natural_order(a: &Path, b: &Path) -> Ordering {
    let parts = a.iter().zip(b).filter(|(a, b)| a != b);
    let mut orders =
        parts.map(|(a, b)| alphanumeric_sort::compare_str(a.to_string_lossy(), b.to_string_lossy()).then(a.cmp(b)));
    orders.next().unwrap_or_else(|| a.cmp(b))
}

/// The tests among the `listed` files of `tree`. What cannot be searched is among them, as a test that cannot be read.
pub fn search(
    tree: &Path,
    listed: Outcome<Vec<Listed>>,
    selection: &Selection,
    omissions: &mut Omissions,
) -> Vec<TestEntry> {
    let refused = |failure: Failure| vec![TestEntry::new(InputFile::refused(tree, failure), "".into())];
    let listed = match listed {
        Ok(listed) => Vec::from_iter(listed.into_iter().filter_map(|listed| selection.narrow(listed))),
        Err(failure) => return refused(failure),
    };
    let mut catalog = Catalog::of(&listed);
    let picked = listed.into_iter().filter(|listed| listed.may_hide_tests || selection.picks(&listed.relative));
    let picked: Vec<(FileKind, Listed)> = picked.map(|listed| (FileKind::of(&listed), listed)).collect();

    // If `--glob` matches nothing that looks like a test, every file that it matches is taken as one.
    let picks_blindly = !picked.iter().any(|(kind, _)| matches!(kind, FileKind::Input(_) | FileKind::Stray));
    let is_test = |kind: FileKind, listed: &Listed| match kind {
        _ if selection.own.is_some() => {
            kind == FileKind::Input(Convention::Kattis) && selection.is_in_a_group(&listed.relative)
        }
        FileKind::Input(_) => true,
        FileKind::Stray => !selection.globs.is_empty(),
        FileKind::Other | FileKind::Backup => !selection.globs.is_empty() && picks_blindly,
        FileKind::Answer => false,
    };
    let (tests, rest): (Vec<_>, Vec<_>) =
        picked.into_iter().partition(|(kind, listed)| is_test(*kind, listed) || listed.may_hide_tests);
    let mut tests = Vec::from_iter(tests.into_iter().map(|(_, listed)| TestEntry::new(listed.file, listed.relative)));
    match selection.own {
        // The package format orders tests by their names without `.in`, byte by byte.
        Some(_) => tests.sort_by_cached_key(|test| test.relative.path().with_extension("")),
        None => tests.sort_by(|a, b| natural_order(a.input.path(), b.input.path())),
    }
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
    for (kind, Listed { file, .. }) in rest.into_iter().filter(|(_, listed)| !claims.contains_key(listed.file.path())) {
        let gap = |reason: &'static str| Skipped::gap(file.clone(), reason);
        let stray = match selection.own {
            Some(_) => "it looks like a test, but is not a *.in file in data/sample or data/secret",
            None => "it looks like a test, but is named in no known convention (--glob picks it)",
        };
        match kind {
            FileKind::Other => omissions.ignored.push(file.name()),
            // Its test may be one that the pattern leaves out.
            FileKind::Answer if !selection.globs.is_empty() => {}
            FileKind::Answer => omissions.skipped.push(gap("it looks like an answer, but no test has it")),
            FileKind::Backup => omissions.skipped.push(Skipped::backup(file)),
            _ => omissions.skipped.push(gap(stray)),
        }
    }

    // A package that has no tests at all is incomplete, which its caller reports.
    if tests.is_empty() && selection.globs.is_empty() && selection.own.as_ref().is_none_or(|own| !own.is_whole) {
        let kind = if tree.is_dir() { "folder" } else { "zip" };
        let cause = match &selection.own {
            Some(own) => format!("holds no *.in file in data/{}", printable(own.groups.join(" or data/"))),
            None => "holds no *.in file, nor a test in another convention (--glob picks inputs by name)".to_owned(),
        };
        return refused(unable!("{}: the {kind} {cause}", printable(tree)));
    }
    tests
}

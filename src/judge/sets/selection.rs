//! Taking only some tests of a set: by name, or every Nth.

use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};

use super::conventions::TestName;
use crate::judge::listing::Listed;
use crate::judge::package::OwnTests;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub globs: Vec<Pattern>,
    pub shard: Option<Shard>,
    /// What the answers' names end in, where that is not by the convention.
    pub suffix: Option<String>,
    /// Set if the tree is a package. Files outside its test groups are then not tests.
    pub own: Option<OwnTests>,
}

impl Selection {
    /// For a package, keeps only a file that may be a test or an answer, and gives it its path from `data`.
    pub(super) fn narrow(&self, listed: Listed) -> Option<Listed> {
        const COMPANIONS: [&str; 4] = ["out", "interaction", "statement", "download"];
        let Some(own) = &self.own else { return Some(listed) };
        let relative = listed.relative.strip_prefix("data").ok()?.to_owned();
        let ends_in = |path: &Path, end: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(end));
        let name = TestName::new(&relative);
        let folder = relative.iter().next()?.to_string_lossy();
        let is_left = match self.is_in_a_group(&relative) {
            true => !COMPANIONS.iter().any(|end| ends_in(name.path(), end)),
            // A test in a folder with a misspelt name must not be lost in silence.
            false => own.is_whole && ends_in(name.path(), "in") && !OwnTests::is_for_validators(&folder),
        };
        (is_left && !relative.ancestors().any(|folder| ends_in(folder, "files")))
            .then_some(Listed { relative, ..listed })
    }

    /// For a package, whether a test is in one of the wanted groups.
    pub(super) fn is_in_a_group(&self, relative: &Path) -> bool {
        self.own.as_ref().is_none_or(|own| own.groups.iter().any(|group| relative.starts_with(group)))
    }

    /// Whether a pattern matches the end of `path`, from any of its folders on.
    pub(super) fn picks(&self, path: &Path) -> bool {
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let matches = |path: &Path| {
            let text = path.to_string_lossy();
            let mut ends = [0].into_iter().chain(text.match_indices(std::path::is_separator).map(|(at, _)| at + 1));
            ends.any(|at| self.globs.iter().any(|glob| glob.matches_with(&text[at..], options)))
        };
        self.globs.is_empty() || matches(path) || matches(TestName::new(path).path())
    }
}

/// `K/N`: test `K`, and every `N`th after it.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Whether the test at `place`, counted from 0, belongs to this shard.
    pub(super) fn has(self, place: usize) -> bool {
        place % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N, with K from 1 to N, such as 2/8")
    }
}

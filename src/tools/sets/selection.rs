//! Taking only some tests of a set: by name, or every Nth.

use std::path::Path;
use std::str::FromStr;

use glob::{MatchOptions, Pattern};

use super::conventions::TestName;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub globs: Vec<Pattern>,
    pub shard: Option<Shard>,
    /// What the answers' names end in, where that is not by the convention.
    pub suffix: Option<String>,
}

impl Selection {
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
    /// `place` counts from 0.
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

//! The games, as plain functions and as problems for the engine.

pub mod ankgame;
#[cfg(feature = "cli")]
mod any;
#[cfg(feature = "cli")]
pub(crate) mod definition;
#[cfg(feature = "cli")]
mod game;
#[cfg(feature = "cli")]
mod package;
pub mod puppygm;
#[cfg(feature = "cli")]
mod script;
pub mod seqnim;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod tests;
#[cfg(feature = "cli")]
pub(crate) mod text;

#[cfg(feature = "cli")]
use {
    self::{definition::Definition, game::Game},
    crate::host::failure::{Failure, Outcome},
    crate::host::process::Rights,
    std::{path::Path, sync::Arc},
};

/// One of the two players.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Player {
    /// The one who moves first.
    First,
    /// The other.
    Second,
}

#[cfg(feature = "cli")]
fn games() -> impl Iterator<Item = Game> {
    [ankgame::game(), puppygm::game(), seqnim::game()].into_iter()
}

/// Each name that PROBLEM can be, and what it stands for.
#[cfg(feature = "cli")]
pub(crate) fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    games().map(|game| (game.name, game.source)).chain([(any::NAME, "No known format: only run and check")])
}

#[cfg(feature = "cli")]
fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|end| own.eq_ignore_ascii_case(end)))
}

/// False for a word that is neither a name nor a path, and so is most likely a misspelt name.
#[cfg(feature = "cli")]
pub(crate) fn may_be_problem(word: &Path) -> bool {
    built_in().any(|(name, _)| word.as_os_str().eq_ignore_ascii_case(name))
        || word.exists()
        || word.components().count() > 1
        || ends_in(word, &["zip", "kpp", script::EXTENSION])
}

/// What a command's PROBLEM means. A name wins over a path. A package's programs get `rights`.
#[cfg(feature = "cli")]
pub(crate) fn open(problem: &Path, rights: &Rights) -> Outcome<Arc<dyn Definition>> {
    let name = problem.as_os_str();
    match games().find(|game| name.eq_ignore_ascii_case(game.name)) {
        Some(game) => Ok(Arc::new(game)),
        None if name.eq_ignore_ascii_case(any::NAME) => Ok(Arc::new(any::AnyProblem)),
        None if problem.is_dir() || ends_in(problem, &["zip", "kpp"]) => package::open(problem, rights),
        None if ends_in(problem, &[script::EXTENSION]) => Ok(Arc::new(script::CtdScript::open(problem)?)),
        None => {
            let cause = if problem.exists() { "it is no PROBLEM" } else { "there is no such folder" };
            let name = crate::host::text::printable(problem);
            Err(Failure::unable(format!(
                "{name}: {cause}: expected a game, a .ctd script, a package's folder or zip, or `any`"
            )))
        }
    }
}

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

/// What a command's PROBLEM means. A name wins over a path. `None` for a word that is neither.
#[cfg(feature = "cli")]
pub(crate) fn open(problem: &Path) -> Option<Outcome<Arc<dyn Definition>>> {
    fn shared(opened: Outcome<impl Definition + 'static>) -> Option<Outcome<Arc<dyn Definition>>> {
        Some(opened.map(|problem| Arc::new(problem) as _))
    }
    let (name, ends_in) =
        (problem.as_os_str(), |end: &str| problem.extension().is_some_and(|own| own.eq_ignore_ascii_case(end)));
    match games().find(|game| name.eq_ignore_ascii_case(game.name)) {
        Some(game) => shared(Ok(game)),
        None if name.eq_ignore_ascii_case(any::NAME) => shared(Ok(any::AnyProblem)),
        None if problem.is_dir() || ends_in("zip") || ends_in("kpp") => Some(package::open(problem)),
        None if ends_in(script::EXTENSION) => shared(script::CtdScript::open(problem)),
        None if problem.exists() || problem.components().count() > 1 => {
            let cause = if problem.exists() { "it is no PROBLEM" } else { "there is no such folder" };
            let name = crate::host::text::printable(problem);
            Some(Err(Failure::unable(format!(
                "{name}: {cause}: expected a game, a .ctd script, a package's folder or zip, or `any`"
            ))))
        }
        None => None,
    }
}

//! The games, as plain functions and as problems for the engine.

pub mod ankgame;
#[cfg(feature = "cli")]
mod any;
#[cfg(feature = "cli")]
pub(crate) mod definition;
#[cfg(feature = "cli")]
mod game;
pub mod puppygm;
pub mod seqnim;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod tests;

#[cfg(feature = "cli")]
use self::{definition::Definition, game::Game};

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

/// What a command's PROBLEM means.
#[cfg(feature = "cli")]
pub(crate) fn open(name: &str) -> Option<std::sync::Arc<dyn Definition>> {
    if name.eq_ignore_ascii_case(any::NAME) {
        return Some(std::sync::Arc::new(any::AnyProblem));
    }
    Some(std::sync::Arc::new(games().find(|game| game.name.eq_ignore_ascii_case(name))?))
}

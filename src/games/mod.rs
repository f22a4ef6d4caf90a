//! The built-in games: each as plain functions, as a problem for the engine, and as a `Game` for the tools.

pub mod ankgame;
#[cfg(feature = "judge")]
pub mod game;
mod player;
pub mod puppygm;
pub mod seqnim;
#[cfg(any(test, fuzzing))]
pub mod tests;

pub use self::player::Player;

#[cfg(feature = "judge")]
pub fn games() -> impl Iterator<Item = game::Game> {
    [ankgame::game(), puppygm::game(), seqnim::game()].into_iter()
}

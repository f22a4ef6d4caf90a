//! Sequential Nim: who wins the pile game on the order as given?
//!
//! The rules are those of [`ankgame`](super::ankgame). The problem is Codeforces 1382B.

#[cfg(feature = "judge")]
mod game;
mod solver;
#[cfg(test)]
mod tests;

#[cfg(feature = "judge")]
pub(super) use self::game::game;
pub use super::ankgame::{winner, winning_move};
use super::player::Player;

/// The problem, for an [`Engine`](crate::Engine). It prints `First` or `Second`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seqnim;

const fn name(player: Player) -> &'static str {
    match player {
        Player::First => "First",
        Player::Second => "Second",
    }
}

//! Sequential Nim: who wins the pile game on the order as given?
//!
//! The rules are those of [`ankgame`](super::ankgame). The problem is Codeforces 1382B.

#[cfg(feature = "cli")]
mod game;
mod solver;
#[cfg(test)]
mod tests;

#[cfg(feature = "cli")]
pub(super) use game::game;

pub use super::ankgame::{winner, winning_move};
use crate::Player;

/// The problem, for an [`Engine`](crate::Engine). It prints `First` or `Second`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seqnim;

const fn name(player: Player) -> &'static str {
    match player {
        Player::First => "First",
        Player::Second => "Second",
    }
}

//! PUPPYGM: who wins on two stacks of nuts?
//!
//! A move throws one stack away and splits the other into two that are not empty. The problem is
//! from CodeChef's Lunchtime 26, by Pavel Sheftelevich.

#[cfg(feature = "judge")]
mod game;
#[cfg(feature = "judge")]
mod mistakes;
mod solver;
#[cfg(test)]
mod tests;

#[cfg(feature = "judge")]
pub(super) use self::game::game;
use super::player::Player;

/// The problem, for an [`Engine`](crate::Engine). It prints `Tuzik` if the first player wins, or `Vanka`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Puppygm;

/// A move. The other stack is thrown away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The size of the stack that is kept.
    pub stack: u64,
    /// The two stacks that it becomes.
    pub into: (u64, u64),
}

/// Who wins on stacks of `a` and `b` nuts. A stack of 0 cannot be split, like one of 1.
///
/// ```
/// use stonemill::{Player, problems::puppygm::winner};
/// assert_eq!(winner(1, 2), Player::First);
/// assert_eq!(winner(3, 5), Player::Second);
/// ```
pub fn winner(a: u64, b: u64) -> Player {
    if winning_move(a, b).is_some() { Player::First } else { Player::Second }
}

/// A move that wins, if there is one: an even stack is split into two odd ones.
///
/// ```
/// use stonemill::problems::puppygm::winning_move;
/// assert_eq!(winning_move(3, 8).unwrap().into, (1, 7));
/// assert_eq!(winning_move(3, 7), None);
/// ```
pub fn winning_move(a: u64, b: u64) -> Option<Split> {
    let stack = [a, b].into_iter().find(|&stack| stack > 0 && stack.is_multiple_of(2))?;
    Some(Split { stack, into: (1, stack - 1) })
}

const fn name(player: Player) -> &'static str {
    match player {
        Player::First => "Tuzik",
        Player::Second => "Vanka",
    }
}

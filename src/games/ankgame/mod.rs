//! ANKGAME: in how many orders of the piles does the first player win?
//!
//! A move takes one or more stones from the first pile that has any. The problem is from
//! CodeChef's June Cook-Off 2015, by Ankit Srivastava and Uttam Kanodia.

#[cfg(feature = "judge")]
pub(super) mod explain;
mod formula;
#[cfg(feature = "judge")]
mod game;
mod general;
mod giant;
#[cfg(feature = "judge")]
mod limits;
#[cfg(feature = "judge")]
mod mistakes;
mod small;
mod solver;
#[cfg(test)]
mod tests;

#[cfg(feature = "judge")]
pub(super) use self::game::game;
pub use self::solver::Ankgame;
use super::player::Player;
use crate::engine::MAX_PILES;

/// The number of distinct orders of `piles` in which the first player wins, modulo 1,000,000,007.
///
/// `None` if a pile is 0, if there are more than [`MAX_PILES`], or if the memory for them
/// is lacking. For many cases, an [`Engine`](crate::Engine) is far faster.
///
/// ```
/// use stonemill::problems::ankgame::count;
/// assert_eq!(count(&[1, 1, 2]), Some(2));
/// assert_eq!(count(&[1, 0]), None);
/// ```
pub fn count(piles: &[u64]) -> Option<u32> {
    if piles.contains(&0) || piles.len() as u64 > MAX_PILES {
        return None;
    }
    solver::count_once(piles).ok()
}

/// Who wins with the piles in this order. Piles of 0 are passed over.
///
/// ```
/// use stonemill::{Player, problems::ankgame::winner};
/// assert_eq!(winner(&[1, 1, 2]), Player::First);
/// assert_eq!(winner(&[1, 2, 1]), Player::Second);
/// ```
pub fn winner(piles: &[u64]) -> Player {
    let leading_ones = piles.iter().take_while(|&&pile| pile <= 1).filter(|&&pile| pile == 1).count();
    winner_by_lead(leading_ones as u64, piles.iter().all(|&pile| pile <= 1))
}

/// The player who first faces a pile above 1 wins. If there is none, the one who takes the last stone does.
pub(super) fn winner_by_lead(leading_ones: u64, only_ones: bool) -> Player {
    if leading_ones.is_multiple_of(2) != only_ones { Player::First } else { Player::Second }
}

/// How many stones the first player should take from the first pile, if any move wins.
///
/// ```
/// use stonemill::problems::ankgame::winning_move;
/// assert_eq!(winning_move(&[5, 3]), Some(4));
/// assert_eq!(winning_move(&[1, 3]), None);
/// ```
pub fn winning_move(piles: &[u64]) -> Option<u64> {
    let first = piles.iter().position(|&pile| pile > 0)?;
    match winner(&piles[first + 1..]) {
        Player::Second => Some(piles[first]),
        Player::First => (piles[first] > 1).then(|| piles[first] - 1),
    }
}

//! The two players of a game.

/// One of the two players.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Player {
    /// The one who moves first.
    First,
    /// The other.
    Second,
}

//! Making a game's tests: a [`Profile`] says what the piles are, and a [`Plan`] how many.

pub mod pile_profiles;
mod plan;
mod profile;
#[cfg(test)]
mod tests;
mod write;

pub use self::plan::Plan;
pub use self::profile::{Cases, Draw, Profile, Role};

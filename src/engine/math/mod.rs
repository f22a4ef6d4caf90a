//! Modular arithmetic, the factorial table and random numbers.

mod factorials;
pub mod modular;
mod random;

pub use factorials::{Factorials, SharedFactorials};
pub use random::SplitMix64;

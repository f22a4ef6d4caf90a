//! Modular arithmetic, the factorial table and random numbers.

mod factorials;
pub mod logarithms;
pub mod modular;
mod products;
mod random;

pub use self::factorials::{Factorials, SharedFactorials};
pub use self::random::SplitMix64;

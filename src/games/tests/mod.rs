//! The oracles, and the tests that put every game on the engine in every setup.

#[cfg(all(test, feature = "judge"))]
mod delays;
#[cfg(all(test, feature = "judge"))]
mod engine;
#[cfg(feature = "judge")]
pub mod fuzz;
#[cfg(feature = "judge")]
pub mod oracle;
#[cfg(test)]
pub(super) mod search;
#[cfg(all(test, feature = "judge"))]
mod texts;

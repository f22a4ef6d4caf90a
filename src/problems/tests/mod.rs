//! The oracles, and the tests that put every game on the engine in every setup.

#[cfg(all(test, feature = "cli"))]
mod delays;
#[cfg(all(test, feature = "cli"))]
mod engine;
#[cfg(feature = "cli")]
pub mod fuzz;
#[cfg(feature = "cli")]
pub(super) mod oracle;
#[cfg(test)]
pub(super) mod search;
#[cfg(all(test, feature = "cli"))]
mod texts;

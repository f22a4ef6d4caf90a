//! The two promises: programs written against a release keep working, and its files keep opening.

mod api;
#[cfg(all(unix, feature = "cli"))]
mod commands;
#[cfg(all(unix, feature = "cli"))]
#[expect(dead_code, reason = "only part of it is needed here")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
#[cfg(all(unix, feature = "cli"))]
mod stored;

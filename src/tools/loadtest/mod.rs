//! Sending programs with known verdicts to a live judge, and reporting what comes back.

mod chart;
mod clics;
mod command;
mod dmoj;
mod driver;
mod findings;
mod judge;
mod plan;
mod report;
mod table;
#[cfg(test)]
mod tests;

pub use chart::svg;
pub use clics::{ClicsJudge, netrc_file};
pub use command::CommandJudge;
pub use dmoj::{Bridge, JudgeKeys};
pub use driver::Loadtest;
pub use judge::{JudgeSetup, LiveJudge, Reporter};
pub use plan::{Load, MOST_IN_FLIGHT, MOST_SUBMISSIONS, Pacing, pick};
pub use table::terminal;

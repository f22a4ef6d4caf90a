//! Sending programs with known verdicts to a live judge, and reporting what comes back.

mod chart;
mod clics;
mod command;
mod dmoj;
mod driver;
mod findings;
mod judge;
pub mod plan;
mod records;
mod report;
mod table;
#[cfg(test)]
mod tests;

pub use self::chart::svg;
pub use self::clics::{ClicsJudge, netrc_file};
pub use self::command::CommandJudge;
pub use self::dmoj::{Bridge, JudgeKeys};
pub use self::driver::Loadtest;
pub use self::judge::{JudgeSetup, LiveJudge, Reporter};
pub use self::table::terminal;

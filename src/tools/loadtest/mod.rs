//! Sending programs with known verdicts to a live judge, and reporting what comes back.
//!
//! A [`Catalog`] holds the programs. `run` decides which phases the `driver` sends to a [`LiveJudge`], and the driver
//! keeps the `records`. An [`Assessment`] draws the findings from those, for the `report`, the `table` and the `chart`.

mod assessment;
mod baseline;
mod capacity;
mod catalog;
mod chart;
mod clics;
mod command;
mod dmoj;
mod driver;
mod findings;
mod hosts;
mod judge;
mod mix;
pub mod plan;
mod records;
mod replay;
mod report;
mod run;
mod table;
#[cfg(test)]
mod tests;
mod timestamps;

pub use self::assessment::Assessment;
pub use self::baseline::Baseline;
pub use self::catalog::{Catalog, Choice, open_problems};
pub use self::chart::svg;
pub use self::clics::{ClicsJudge, netrc_file};
pub use self::command::CommandJudge;
pub use self::dmoj::{Bridge, JudgeKeys};
pub use self::judge::{JudgeSetup, LiveJudge, Reporter};
pub use self::replay::Recording;
pub use self::run::{Job, Loadtest};
pub use self::table::terminal;

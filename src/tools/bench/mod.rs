//! Measuring speed: that of the steps of solving (`ladder`), and that of a disk (`io`).
//! Both time their rows in the same `rounds`, and give the same `report`.

mod estimate;
mod io;
mod ladder;
mod pipe;
mod report;
mod rival;
mod rounds;
mod row;
mod workload;

pub use io::{DiskBench, Method};
pub use ladder::{Ladder, Rung};
pub use report::{Baseline, BenchReport};
pub use rival::Rival;
pub use rounds::BenchSettings;
pub use workload::Workload;

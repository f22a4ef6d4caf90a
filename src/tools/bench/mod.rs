//! Measuring speed: that of the steps of solving (`solving`), and that of a disk (`io`).
//! Both time their rows in the same `rounds`, and give the same `report`.

mod cores;
mod estimate;
mod io;
mod report;
mod rival;
mod rounds;
mod row;
mod sample;
mod solving;
mod workload;

pub use self::io::{DiskBench, Method, RowOptions};
pub use self::report::{Baseline, Measurements};
pub use self::rival::Rival;
pub use self::rounds::BenchSettings;
pub use self::solving::{RowChoice, SolveBench};
pub use self::workload::Workload;

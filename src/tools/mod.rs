//! What the commands do: a folder or a file for each job.

pub mod bench;
mod chart;
pub mod cut;
pub mod explain;
pub mod export;
pub mod generate;
pub mod infer;
mod literals;
pub mod loadtest;
pub mod run;
pub mod solve;
mod statistics;
pub mod stress;
pub mod validate;

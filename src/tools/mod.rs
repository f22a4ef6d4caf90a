//! The jobs that the commands do. Each knows a problem only as a
//! [`Definition`](crate::games::definition::Definition).

pub mod bench;
mod chart;
pub mod cut;
pub mod explain;
pub mod export;
pub mod generate;
pub mod loadtest;
pub mod run;
pub mod solve;
pub mod stress;
pub mod validate;

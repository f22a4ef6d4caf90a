//! The jobs that the commands do. Each knows a problem only as a
//! [`Definition`](crate::problems::definition::Definition).

pub mod bench;
mod chart;
pub mod check;
pub mod clashes;
pub mod cut;
pub mod explain;
pub mod generate;
pub mod hints;
pub mod inputs;
mod json;
pub mod judge;
pub mod jury;
pub mod loadtest;
pub mod monitor;
pub mod package;
pub mod remarks;
pub mod run;
pub mod scratch;
pub mod sets;
pub mod solve;
pub mod stress;
pub mod submissions;
pub mod table;
pub mod testlib;
#[cfg(test)]
mod tests;
pub mod validate;

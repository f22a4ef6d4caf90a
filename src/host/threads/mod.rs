//! The worker threads, and the ways to give them work.

mod errands;
mod pool;
mod reserved;
mod serial;

pub use errands::Errands;
pub use pool::{Pool, Recruiter};
pub use reserved::Reserved;
pub use serial::timed_serial;

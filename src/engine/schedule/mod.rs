//! Which thread does what, and when.

mod pipeline;
mod pool;
mod wait;

pub(super) use pipeline::run;
pub use pipeline::{Job, JobContext};
pub use pool::{Pool, share_out};
pub use wait::wait_until;

//! The worker threads, and the ways to give them work.

mod ordered_tasks;
#[cfg_attr(target_os = "linux", path = "placement/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "placement/other.rs")]
mod placement;
mod pool;
mod reserved;
mod serial;

pub use self::ordered_tasks::OrderedTasks;
pub use self::pool::{Pool, Spawner};
pub use self::reserved::Reserved;
pub use self::serial::timed_serial;

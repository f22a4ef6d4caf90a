//! The worker threads, and the ways to give them work.

mod ordered_tasks;
mod pool;
mod reserved;
mod serial;

pub use self::ordered_tasks::OrderedTasks;
pub use self::pool::{Pool, Spawner};
pub use self::reserved::Reserved;
pub use self::serial::timed_serial;

//! What a benchmark needs of the machine: its description, and a way to empty its page cache.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

pub use system::{evict, file_system, percent_cached, processor, system_version};

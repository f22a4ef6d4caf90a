//! What a benchmark needs of the machine: its description, and a way to empty its page cache.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

pub use system::{bytes_read, evict, file_system, processor, share_cached, system_version};

#[derive(Debug, Clone, Copy, Default)]
pub struct BytesRead {
    /// By `read` and its kin, from any source. This leaves out mappings and io_uring.
    pub by_calls: u64,
    /// From a disk, in any way.
    pub from_disk: u64,
}

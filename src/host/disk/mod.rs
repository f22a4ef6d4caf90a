//! Methods of disk access that the standard library lacks.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::path::Path;

pub use system::{advise, bypass_cache, first_hole, preallocate, read_queued, sync_file_system};

/// The order in which a file's blocks are read or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// One block after another
    Sequential,
    /// Blocks from all over the file, and none twice in a run
    Random,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockRequest {
    pub offset: u64,
    /// The number of bytes to request.
    pub len: usize,
    /// How many of those bytes are wanted. Direct I/O must round a last block up.
    pub needed: usize,
}

/// The bytes that an ordinary user may still write under `folder`, if the system tells.
#[cfg(unix)]
pub fn free_room(folder: &Path) -> Option<u64> {
    // Some network file systems give only zeros.
    let facts = nix::sys::statvfs::statvfs(folder).ok().filter(|facts| facts.blocks() > 0)?;
    u64::try_from(u128::from(facts.blocks_available()) * u128::from(facts.fragment_size())).ok()
}

#[cfg(not(unix))]
pub fn free_room(_: &Path) -> Option<u64> {
    None
}

//! The ways to a disk that the standard library lacks.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::path::Path;

use memmap2::MmapMut;

pub use system::{advise_sequential, bypass_cache, preallocate, read_queued};

/// Memory for blocks, with a known place in its first page. That can change the speed of copying by half.
#[derive(Debug)]
pub struct BlockBuffer {
    pages: MmapMut,
    start: usize,
}

impl BlockBuffer {
    /// Unless it `is_aligned`, it starts where a large buffer from glibc's `malloc` does.
    pub fn new(len: usize, is_aligned: bool) -> io::Result<Self> {
        let start = if is_aligned { 0 } else { 16 };
        Ok(Self { pages: MmapMut::map_anon(start + len)?, start })
    }
}

impl Deref for BlockBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.pages[self.start..]
    }
}

impl DerefMut for BlockBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.pages[self.start..]
    }
}

/// A range of a file, and how it is cut into requests.
#[derive(Debug, Clone)]
pub struct Requests {
    pub range: Range<u64>,
    pub block: usize,
    /// The last request is rounded up to a multiple of this, as direct I/O needs.
    pub alignment: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockRequest {
    pub offset: u64,
    /// What is asked for.
    pub len: usize,
    /// The part of that which is in the range.
    pub needed: usize,
}

impl Iterator for Requests {
    type Item = BlockRequest;

    fn next(&mut self) -> Option<BlockRequest> {
        let (offset, needed) = (self.range.start, (self.range.end - self.range.start).min(self.block as u64) as usize);
        self.range.start += needed as u64;
        let len = if needed < self.block { needed.next_multiple_of(self.alignment).min(self.block) } else { needed };
        (needed > 0).then_some(BlockRequest { offset, len, needed })
    }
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

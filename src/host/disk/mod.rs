//! Methods of disk access that the standard library lacks.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::path::Path;

use memmap2::MmapMut;

pub use system::{advise_sequential, bypass_cache, preallocate, read_queued};

/// From this size on, the `malloc` in fio gives a buffer a mapping of its own, and 16 bytes of header come first.
const MAPPED_BY_MALLOC: usize = 512 << 10;

/// Memory for blocks, with a known place in its first page. On AMD's Zen 3, a copy from the start of a page to
/// less than 32 bytes past the start of another can be five times slower than any other.
#[derive(Debug)]
pub struct BlockBuffer {
    pages: MmapMut,
    start: usize,
}

impl BlockBuffer {
    /// Unless it `is_aligned`, it starts where fio's does, so that the two measure the same thing.
    pub fn new(len: usize, is_aligned: bool) -> io::Result<Self> {
        let start = match len {
            _ if is_aligned => 0,
            MAPPED_BY_MALLOC.. => 16,
            _ => 80,
        };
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
    /// The number of bytes to request.
    pub len: usize,
    /// How many of those bytes are within the range.
    pub needed: usize,
}

impl Iterator for Requests {
    type Item = BlockRequest;

    fn next(&mut self) -> Option<BlockRequest> {
        let offset = self.range.start;
        let needed = (self.range.end - self.range.start).min(self.block as u64) as usize;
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

#[cfg(test)]
mod tests {
    use super::BlockBuffer;

    #[test]
    fn only_a_large_unaligned_buffer_starts_just_past_a_page() {
        let place = |(len, is_aligned): (usize, bool)| {
            let buffer = BlockBuffer::new(len, is_aligned).unwrap();
            assert_eq!(buffer.len(), len);
            buffer.as_ptr() as usize % 4096
        };
        let buffers = [(4096, false), (128 << 10, false), (1 << 20, false), (4096, true), (1 << 20, true)];
        assert_eq!(buffers.map(place), [80, 80, 16, 0, 0]);
    }
}

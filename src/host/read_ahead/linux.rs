//! The page cache, on Linux.

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::{Advice, Mmap, MmapOptions, MmapRaw};
use nix::errno::Errno;
use nix::libc;

/// Makes the kernel read a mapped file in pieces of 2 MiB, which are cheaper to read and to map than
/// its usual ones.
const SEQUENTIAL: [Advice; 2] = [Advice::Sequential, Advice::HugePage];

/// A refusal only costs speed.
pub fn advise_sequential(map: &Mmap) {
    let _ = SEQUENTIAL.map(|advice| map.advise(advice));
}

/// Whether the page at `offset` is not in the page cache. Linux doesn't reveal that for another user's file.
pub fn is_cold(file: &MmapRaw, offset: usize) -> bool {
    cached_pages(file, offset..offset + 1).is_ok_and(|cached| cached == [false])
}

/// Waits until `len` bytes from `offset` are in the page cache. They are not copied anywhere.
pub fn bring_in(file: &File, offset: u64, len: usize) -> io::Result<()> {
    let map = MmapOptions::new().offset(offset).len(len).map_raw_read_only(file)?;
    let _ = SEQUENTIAL.map(|advice| map.advise(advice));
    map.advise(Advice::PopulateRead)
}

/// For each page of a `part` of `map`, whether it is in the page cache. The part must start with a page.
pub fn cached_pages(map: &MmapRaw, part: Range<usize>) -> io::Result<Vec<bool>> {
    let len = part.end.min(map.len()).saturating_sub(part.start);
    let mut pages = vec![0; len.div_ceil(procfs::page_size() as usize)];
    let start = map.as_mut_ptr().wrapping_add(part.start).cast();
    // SAFETY: the range is mapped, and `pages` has a byte for each of its pages.
    Errno::result(unsafe { libc::mincore(start, len, pages.as_mut_ptr()) })?;
    Ok(pages.iter().map(|page| page & 1 == 1).collect())
}

//! Other systems are left to their own read-ahead.

use std::fs::File;
use std::io;

pub fn advise_sequential(_: &memmap2::Mmap) {}

pub fn is_cold(_: &memmap2::MmapRaw, _: usize) -> bool {
    false
}

pub fn bring_in(_: &File, _: u64, _: usize) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

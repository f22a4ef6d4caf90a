//! Other systems get only what the standard library has.

use std::fs::{File, OpenOptions};
use std::io;
use std::time::Duration;

use memmap2::MmapMut;

use super::{BlockRequest, Pattern};

fn needs_linux() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "it needs Linux")
}

pub fn bypass_cache(_: &mut OpenOptions) -> io::Result<()> {
    Err(needs_linux())
}

pub fn advise(_: &File, _: Pattern) {}

pub fn first_hole(_: &File) -> Option<u64> {
    None
}

pub fn sync_file_system(_: &File) -> io::Result<()> {
    Err(needs_linux())
}

pub fn preallocate(file: &File, len: u64) -> io::Result<()> {
    file.set_len(len)
}

pub fn read_queued(
    _: &File,
    _: impl Iterator<Item = BlockRequest>,
    _: usize,
    _: &mut MmapMut,
    _: impl FnMut(&[u8], Duration),
) -> io::Result<()> {
    Err(needs_linux())
}

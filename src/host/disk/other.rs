//! Other systems get only what the standard library has.

use std::fs::{File, OpenOptions};
use std::io;
use std::time::Duration;

use super::{BlockBuffer, Requests};

fn needs_linux() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "it needs Linux")
}

pub fn bypass_cache(_: &mut OpenOptions) -> io::Result<()> {
    Err(needs_linux())
}

pub fn advise_sequential(_: &File) {}

pub fn preallocate(file: &File, len: u64) -> io::Result<()> {
    file.set_len(len)
}

pub fn read_queued(_: &File, _: Requests, _: &mut BlockBuffer, _: impl FnMut(&[u8], Duration)) -> io::Result<()> {
    Err(needs_linux())
}

//! Only Linux is asked about the machine.

use std::io;
use std::ops::Range;
use std::path::Path;

use super::BytesRead;

pub fn processor() -> Option<String> {
    None
}

pub fn system_version() -> Option<String> {
    None
}

pub fn file_system(_: &Path) -> Option<String> {
    None
}

pub fn share_cached(_: &Path, _: Range<u64>) -> io::Result<f64> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn evict(_: &Path, _: u64) -> Result<(), String> {
    Err("that needs Linux".to_owned())
}

pub fn bytes_read() -> Option<BytesRead> {
    None
}

//! Only Linux is asked about the machine.

use std::io;
use std::path::Path;

pub fn processor() -> Option<String> {
    None
}

pub fn system_version() -> Option<String> {
    None
}

pub fn file_system(_: &Path) -> Option<String> {
    None
}

pub fn percent_cached(_: &Path, _: u64) -> io::Result<usize> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn evict(_: &Path) -> Result<(), String> {
    Err("that needs Linux".to_owned())
}

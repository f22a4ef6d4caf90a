//! Only Linux can give a name to a file that has none.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn create(_: &Path) -> Option<File> {
    None
}

pub fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

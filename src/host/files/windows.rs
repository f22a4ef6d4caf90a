//! Files on Windows.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::AsHandle;

/// The standard library gives no file index here, so files are told apart by their paths.
pub fn inode(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// A standard stream as a file, with none of the standard library's buffering.
pub fn unbuffered(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

pub fn close(file: File) -> io::Result<()> {
    drop(file);
    Ok(())
}

/// Each user has a temporary folder of their own already.
pub fn make_private(_: &mut tempfile::Builder<'_, '_>) {}

/// No other program is run here, so no folder gets locked.
pub fn unlock_folders(_: &std::path::Path) -> bool {
    false
}

/// A new file has the access list of its folder.
pub fn copy_metadata(old: &File, new: &File) -> io::Result<()> {
    new.set_permissions(old.metadata()?.permissions())
}

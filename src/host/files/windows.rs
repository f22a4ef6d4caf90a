//! Files on Windows.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::AsHandle;
use std::path::Path;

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

/// A folder in the user's profile is private already.
pub fn create_private_folders(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn is_executable(_: &Path) -> bool {
    false
}

pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Symbolic links need a privilege, so this copies. `target` is relative to the folder of `name`.
pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::fs::copy(name.with_file_name("").join(target), name).map(drop)
}

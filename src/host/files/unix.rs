//! Files on Linux, macOS and other Unixes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

/// The device and inode, which all names of a file share.
pub fn inode(metadata: &Metadata) -> Option<(u64, u64)> {
    Some((metadata.dev(), metadata.ino()))
}

/// A standard stream as a file, with none of the standard library's buffering.
pub fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Network file systems report a full disk only here, where dropping the file would hide it.
pub fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}

/// Keeps other users out of the folder that `builder` makes.
pub fn make_private(builder: &mut tempfile::Builder<'_, '_>) {
    builder.permissions(Permissions::from_mode(0o700));
}

/// Makes the folders of `path` that are missing, and keeps other users out of them.
pub fn create_private_folders(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_executable(file: &Path) -> bool {
    nix::unistd::access(file, nix::unistd::AccessFlags::X_OK).is_ok()
}

/// Lets everyone who may read `file` execute it.
pub fn make_executable(file: &Path) -> io::Result<()> {
    let mode = file.metadata()?.mode();
    std::fs::set_permissions(file, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Gives a file a second name. `target` is relative to the folder of `name`.
pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

/// Restores the owner's rights to the folders in `path`, which a program may have taken away. Returns whether it did.
pub fn unlock_folders(path: &Path) -> bool {
    let Some(metadata) = path.symlink_metadata().ok().filter(Metadata::is_dir) else { return false };
    let is_locked = metadata.mode() & 0o700 != 0o700;
    let own = is_locked && std::fs::set_permissions(path, Permissions::from_mode(0o700)).is_ok();
    path.read_dir().into_iter().flatten().flatten().fold(own, |any, entry| unlock_folders(&entry.path()) | any)
}

/// Gives `new` the owner, group, mode and extended attributes of `old`. Access lists are among those.
pub fn copy_metadata(old: &File, new: &File) -> io::Result<()> {
    let wanted = old.metadata()?;
    let given = new.metadata()?;
    // A change of owner clears the set-user-ID bit, so it comes first.
    if (wanted.uid(), wanted.gid()) != (given.uid(), given.gid()) {
        fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    let attributes = extended_attributes(old)?;
    let inherited = extended_attributes(new)?;
    for name in inherited.keys().filter(|&name| !attributes.contains_key(name)) {
        new.remove_xattr(name)?;
    }
    for (name, value) in attributes.iter().filter(|&(name, value)| inherited.get(name) != Some(value)) {
        new.set_xattr(name, value)?;
    }
    new.set_permissions(wanted.permissions())
}

fn extended_attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    // A file system that cannot list them has none.
    let names = file.list_xattr().into_iter().flatten();
    names.map(|name| Ok((name.clone(), file.get_xattr(name)?.unwrap_or_default()))).collect()
}

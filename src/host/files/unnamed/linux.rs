//! Files that have no name until they are given one, on Linux.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::LazyLock;

use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};

/// An unprivileged user can link such a file only by its path in this folder.
const DESCRIPTORS: &str = "/proc/self/fd";

/// `None` if the file system of `folder` has no such files, or it cannot be written.
pub fn create(folder: &Path) -> Option<File> {
    static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new(DESCRIPTORS).is_dir());
    CAN_LINK.then(|| File::options().read(true).write(true).custom_flags(OFlag::O_TMPFILE.bits()).open(folder).ok())?
}

/// Gives `file` the name `path`, which must be free.
pub fn link(file: &File, path: &Path) -> io::Result<()> {
    let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
    Ok(nix::unistd::linkat(AT_FDCWD, descriptor.as_str(), AT_FDCWD, path, AtFlags::AT_SYMLINK_FOLLOW)?)
}

//! Telling whether two names are one file, without opening it: opening a FIFO would block.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::system::inode;

/// Equal for all names of one regular file, or of one that doesn't exist yet.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    Inode((u64, u64)),
    Path(PathBuf),
}

impl Identity {
    /// `None` for a device, a pipe or a folder, which any number of names may share.
    pub fn of_path(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok();
        if metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return None;
        }
        metadata.as_ref().and_then(inode).map(Self::Inode).or_else(|| {
            let path = std::path::absolute(follow_links(path).ok()??).ok()?;
            let (existing, rest) =
                path.ancestors().find_map(|base| Some((base.canonicalize().ok()?, path.strip_prefix(base).ok()?)))?;
            Some(Self::Path(existing.join(rest)))
        })
    }

    pub fn of_file(file: &File) -> Option<Self> {
        inode(&file.metadata().ok().filter(Metadata::is_file)?).map(Self::Inode)
    }
}

/// Resolves `path` to the file that it names. A symbolic link is followed, so that its target is replaced and the link
/// stays.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    Ok(path.canonicalize().or_else(|_| std::path::absolute(path))?.components().collect())
}

/// What `path` finally points to, which need not exist. `None` if it names an open descriptor,
/// as `/dev/stdout` does: the file behind that must not be replaced.
pub(super) fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(Path::new(""));
        if folder.canonicalize().is_ok_and(|real| real.starts_with("/proc") || real == Path::new("/dev/fd")) {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// `./1.in` gives `1.in`.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

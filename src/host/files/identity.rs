//! Telling whether two names are one file, without opening it: opening a FIFO would block.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

use super::staging::follow_links;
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

//! Telling whether a file has been written to since it was opened.

use std::fs::Metadata;
use std::time::SystemTime;

/// What the system records of a file's last change.
#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    pub len: u64,
    modified: Option<SystemTime>,
    /// The time of the inode's last change, which a writer cannot set back as it can `modified`.
    changed: [i64; 2],
    /// The links, mode, owner and group. A change to one of these moves `changed` too, and leaves the text alone.
    attributes: [u64; 4],
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, attributes) = {
            use std::os::unix::fs::MetadataExt;
            let attributes = [file.nlink(), file.mode().into(), file.uid().into(), file.gid().into()];
            ([file.ctime(), file.ctime_nsec()], attributes)
        };
        #[cfg(not(unix))]
        let (changed, attributes) = Default::default();
        Self { len: file.len(), modified: file.modified().ok(), changed, attributes }
    }

    /// Whether the file's text may have changed since this stamp was taken.
    pub fn is_outdated_by(&self, file: &Metadata) -> bool {
        let now = Self::of(file);
        (now.len, now.modified) != (self.len, self.modified)
            || now.changed != self.changed && now.attributes == self.attributes
    }
}

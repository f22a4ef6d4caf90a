//! Reading regular files from several threads, and telling whether one has been written to meanwhile.

use std::fs::{File, Metadata};
use std::io;
use std::time::SystemTime;

/// Fills `buffer` from `offset`.
#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

/// Fills `buffer` from `offset`. Windows moves the file's own offset too.
#[cfg(windows)]
pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            len => (buffer, offset) = (&mut buffer[len..], offset + len as u64),
        }
    }
    Ok(())
}

/// How many inputs may be open at once. Most of `ulimit -n` is left to the rest of the program.
pub fn most_open_inputs() -> usize {
    const ENOUGH: usize = 128;
    #[cfg(unix)]
    if let Ok((limit, _)) = nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE) {
        return usize::try_from(limit / 8).unwrap_or(ENOUGH).clamp(1, ENOUGH);
    }
    ENOUGH
}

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

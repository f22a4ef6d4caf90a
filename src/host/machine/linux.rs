//! The machine, on Linux.

use std::fs::File;
use std::io;
use std::path::Path;

use nix::fcntl::{PosixFadviseAdvice, posix_fadvise};
use procfs::Current;

use crate::host::read_ahead::system::cached_pages;

pub fn processor() -> Option<String> {
    let cpus = procfs::CpuInfo::current().ok()?;
    let family = cpus.get_field(0, "cpu family").map(|family| format!(" (family {family})"));
    Some(cpus.model_name(0)?.to_owned() + &family.unwrap_or_default())
}

pub fn system_version() -> Option<String> {
    let version = procfs::KernelVersion::current().ok()?;
    Some(format!("{}.{}.{}", version.major, version.minor, version.patch))
}

/// The type of the file system that holds `path`.
pub fn file_system(path: &Path) -> Option<String> {
    let mounts = procfs::process::Process::myself().ok()?.mountinfo().ok()?;
    let path = path.canonicalize().ok()?;
    let holding = mounts.into_iter().filter(|mount| path.starts_with(&mount.mount_point));
    Some(holding.max_by_key(|mount| mount.mount_point.as_os_str().len())?.fs_type)
}

/// The percentage of the file's first `len` bytes that is in the page cache.
pub fn percent_cached(path: &Path, len: u64) -> io::Result<usize> {
    let pages = cached_pages(&memmap2::MmapOptions::new().len(len as usize).map_raw_read_only(&File::open(path)?)?)?;
    Ok(100 * pages.iter().filter(|&&cached| cached).count() / pages.len().max(1))
}

/// Drops the file's pages, and checks that they have gone. Otherwise says why not. It needs no privileges.
pub fn evict(path: &Path) -> Result<(), String> {
    let attempt = || {
        let file = File::open(path)?;
        // Dirty pages are not dropped. A read-only file system may refuse this, and has none.
        let _ = file.sync_data();
        posix_fadvise(&file, 0, 0, PosixFadviseAdvice::POSIX_FADV_DONTNEED)?;
        percent_cached(path, file.metadata()?.len())
    };
    match attempt().map_err(|error| error.to_string())? {
        0 => Ok(()),
        percent => Err(format!(
            "{percent}% of it stayed in memory, as it does on tmpfs, while another process maps it, or when it is another user's"
        )),
    }
}

//! The machine, on Linux.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use memmap2::MmapOptions;
use nix::fcntl::{PosixFadviseAdvice, posix_fadvise};
use procfs::Current;

use super::BytesRead;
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

/// The share of that part of the file which is in the page cache, from 0 to 1.
pub fn share_cached(path: &Path, part: Range<u64>) -> io::Result<f64> {
    let len = (part.end - part.start) as usize;
    let map = MmapOptions::new().offset(part.start).len(len).map_raw_read_only(&File::open(path)?)?;
    let pages = cached_pages(&map, 0..len)?;
    Ok(pages.iter().filter(|&&cached| cached).count() as f64 / pages.len().max(1) as f64)
}

/// Drops the file's pages from `offset` on, and checks that they have gone. Otherwise says why not. It needs no
/// privileges.
pub fn evict(path: &Path, offset: u64) -> Result<(), String> {
    let attempt = || {
        let file = File::open(path)?;
        let mut left = 1.0;
        for tries in 0..3 {
            posix_fadvise(&file, offset as _, 0, PosixFadviseAdvice::POSIX_FADV_DONTNEED)?;
            left = share_cached(path, offset..file.metadata()?.len().max(offset))?;
            if left < 0.01 {
                return Ok(None);
            }
            // Pages stay while they are dirty, or are still being read ahead. A read-only file system may refuse the
            // sync, and has no dirty pages.
            let _ = file.sync_data();
            std::thread::sleep(Duration::from_millis(20 * tries));
        }
        io::Result::Ok(Some(100.0 * left))
    };
    let cause = "as it does on tmpfs, while another process maps it, or when it is another user's";
    let left = attempt().map_err(|error| error.to_string())?;
    left.map_or(Ok(()), |percent| Err(format!("{percent:.0}% of it stayed in memory, {cause}")))
}

/// What this process has read so far, together with the descendants that have been waited for.
pub fn bytes_read() -> Option<BytesRead> {
    let counts = procfs::process::Process::myself().ok()?.io().ok()?;
    Some(BytesRead { by_calls: counts.rchar, from_disk: counts.read_bytes })
}

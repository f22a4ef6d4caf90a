//! Writing results whole, and telling whether two names are one file.

mod compress;
mod identity;
mod publish;
#[cfg_attr(target_os = "linux", path = "regions/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "regions/other.rs")]
mod regions;
mod sink;
mod staging;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(test)]
mod tests;
#[cfg_attr(target_os = "linux", path = "unnamed/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unnamed/other.rs")]
mod unnamed;

pub use self::identity::{Identity, resolve, without_dots};
pub use self::publish::{publish_files, publish_folder};
pub use self::sink::{Sink, print};
#[cfg(target_os = "linux")]
pub use self::staging::private_folder;
pub use self::staging::{StagedFile, StagedFolder, remove, scratch_folder};
pub use system::{close, create_private_folders, is_executable, link, make_executable, unbuffered};

/// Whether `path` is a file itself. A program that was meant to write one may have left a link or a FIFO instead.
pub fn is_regular(path: &std::path::Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_file())
}

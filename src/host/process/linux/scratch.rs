//! The folders that a confined program may fill, and how full they are.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::host::files::{private_folder, remove};
use crate::host::process::run::SupervisorError;
use crate::host::text::printable;

/// What an empty file counts as, so that the number of files is bounded too.
const LEAST_SIZE: u64 = 4096;

/// The first folder is new, and is removed when this is dropped. All paths are free of links.
pub struct Scratch(Vec<PathBuf>);

impl Scratch {
    pub fn new(own_folders: &[OsString]) -> Result<Self, SupervisorError> {
        let failed = |path: &Path, error: io::Error| SupervisorError::Writing(printable(path), error.to_string());
        let resolve = |path: &Path| path.canonicalize().map_err(|error| failed(path, error));
        let parent = resolve(&std::env::temp_dir())?;
        let mut scratch = Self(vec![private_folder(&parent).map_err(|error| failed(&parent, error))?]);
        for folder in own_folders {
            scratch.0.push(resolve(folder.as_ref())?);
        }
        Ok(scratch)
    }

    pub fn temporary(&self) -> &Path {
        &self.0[0]
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    /// A folder that the program has made unreadable may hold anything, so it never fits.
    pub fn fits_in(&self, room: u64) -> bool {
        let size = |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry.and_then(|entry| entry.metadata()) {
            Ok(metadata) => Some(metadata.len().max(LEAST_SIZE)),
            Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound) => Some(0),
            Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotADirectory) => Some(0),
            Err(_) => None,
        };
        let mut entries = self.0.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1));
        entries.try_fold(room, |room, entry| room.checked_sub(size(entry)?)).is_some()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if std::fs::remove_dir(self.temporary()).is_err() {
            remove(self.temporary());
        }
    }
}

//! Files and folders that are written out of sight, and removed unless they are published.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::identity::resolve;
use super::system::{copy_metadata, make_private};
use super::unnamed;
use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;

/// New contents for the regular file `target`.
#[derive(Debug)]
pub struct StagedFile {
    pub(super) target: PathBuf,
    pub(super) draft: Draft,
    /// Whether the draft can take the target's place. If not, it is copied into the target.
    pub(super) can_replace: bool,
    /// The folder that holds the draft, if that is not the target's.
    elsewhere: Option<PathBuf>,
}

impl StagedFile {
    /// Also gives the file to write to. It works wherever opening `target` for writing would.
    pub fn new(target: &Path) -> io::Result<(Self, File)> {
        // A rename would get past the old file's write protection.
        let old = match File::options().write(true).open(target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let (draft, can_replace, elsewhere) = match (Draft::new(folder_of(target)), old) {
            (beside, None) => (beside?, true, None),
            (Ok(draft), Some(old)) => {
                let can_replace = copy_metadata(&old, &draft.file).is_ok();
                (draft, can_replace, None)
            }
            (Err(_), Some(_)) => {
                let folder = std::env::temp_dir();
                match tempfile::tempfile_in(&folder) {
                    Ok(file) => (Draft { file, name: None }, false, Some(folder)),
                    Err(error) => (Draft { file: unnamed::in_memory().ok_or(error)?, name: None }, false, None),
                }
            }
        };
        let writer = draft.file.try_clone()?;
        Ok((Self { target: target.to_owned(), draft, can_replace, elsewhere }, writer))
    }

    /// What a failed write should name, since the disk that is full may be another than the target's.
    pub fn described_as(&self, name: String) -> String {
        self.elsewhere.iter().fold(name, |name, folder| format!("{name} (by way of {})", printable(folder)))
    }
}

/// A temporary file. Where the system allows it has no name, so that not even SIGKILL leaves it behind.
#[derive(Debug)]
pub(super) struct Draft {
    pub file: File,
    pub name: Option<(PathBuf, Guard)>,
}

impl Draft {
    fn new(folder: &Path) -> io::Result<Self> {
        unnamed::create(folder).map_or_else(|| Self::named(folder), |file| Ok(Self { file, name: None }))
    }

    pub fn named(folder: &Path) -> io::Result<Self> {
        let ((file, path), guard) = guarded(folder, |path| File::create_new(path))?;
        Ok(Self { file, name: Some((path, guard)) })
    }
}

/// New contents for the folder `target`, which is empty or doesn't exist.
#[derive(Debug)]
pub struct StagedFolder {
    pub path: PathBuf,
    pub(super) target: PathBuf,
    _guard: Guard,
}

impl StagedFolder {
    /// Refuses a `path` that holds anything, and makes the folders above it.
    pub fn at(path: &Path) -> Outcome<Self> {
        let refuse = |reason: &str| Err(Failure::unable(format!("{}: {reason}", printable(path))));
        let failed = |error: io::Error| Failure::writing(printable(path), error);
        let target = resolve(path).map_err(failed)?;
        if target.is_dir() {
            if let Some(entry) = fs::read_dir(&target).and_then(|mut all| all.next().transpose()).map_err(failed)? {
                return refuse(&format!("the folder is not empty: it holds {}", printable(entry.file_name())));
            }
        } else if target.symlink_metadata().is_ok() {
            return refuse("something of that name exists already");
        }
        target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| Self::new(&target)).map_err(failed)
    }

    pub(super) fn new(target: &Path) -> io::Result<Self> {
        // A folder that exists is filled and not replaced: it has an owner and a mode, and may be in use.
        let parent = if target.is_dir() { target } else { folder_of(target) };
        let (((), path), _guard) = guarded(parent, |path| fs::create_dir(path))?;
        Ok(Self { path, target: target.to_owned(), _guard })
    }
}

/// A private folder in `parent`, which is removed with the guard.
pub fn scratch_folder(parent: &Path) -> io::Result<(PathBuf, Guard)> {
    Guard::begin(|| {
        let mut builder = tempfile::Builder::new();
        make_private(&mut builder);
        let path = builder.prefix("stonemill-").tempdir_in(parent)?.keep();
        Ok((path.clone(), move || remove(&path)))
    })
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Calls `create` with a hidden name in `folder` that is not taken, and gives that name too.
pub(super) fn under_hidden_name<T>(folder: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, PathBuf)> {
    let made = tempfile::Builder::new().prefix(".stonemill-").disable_cleanup(true).make_in(folder, create)?;
    let (made, path) = made.into_parts();
    Ok((made, path.to_path_buf()))
}

/// The same, and whatever still has that name is removed with the guard.
fn guarded<T>(folder: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<((T, PathBuf), Guard)> {
    Guard::begin(|| {
        let (made, path) = under_hidden_name(folder, create)?;
        Ok(((made, path.clone()), move || remove(&path)))
    })
}

pub(super) fn remove(path: &Path) {
    // After a signal, another thread may still be adding to a folder.
    for _ in 0..100 {
        match fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
            _ => return,
        }
    }
}

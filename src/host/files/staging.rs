//! Files and folders that are written out of sight, and removed unless they are published.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::identity::resolve;
use super::system::{copy_metadata, make_private, unlock_folders};
use super::unnamed;
use crate::host::cleanup::Guard;
use crate::host::failure::{Outcome, writing};
use crate::host::text::printable;

/// New contents for the regular file `target`.
#[derive(Debug)]
pub struct StagedFile {
    pub(super) target: PathBuf,
    pub(super) draft: Draft,
    /// Whether there is an older file, which a crash must not leave half replaced.
    pub(super) replaces: bool,
}

/// Why an existing file is left as it is. Writing into it would work, but a crash could leave half of it.
pub(super) fn cannot_replace(obstacle: &str, error: &io::Error) -> io::Error {
    let remedy = "write to another name, or redirect standard output";
    io::Error::new(error.kind(), format!("it can only be replaced whole, and {obstacle} ({error}): {remedy}"))
}

impl StagedFile {
    /// Also returns the file to write to.
    pub fn new(target: &Path) -> io::Result<(Self, File)> {
        // Check the permission first, because a rename would bypass the old file's write protection.
        let old = match File::options().write(true).open(target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let draft = match (Draft::new(folder_of(target)), &old) {
            (draft, None) => draft?,
            (Err(error), Some(_)) => return Err(cannot_replace("its folder takes no new file", &error)),
            (Ok(draft), Some(old)) => {
                let obstacle = "a new file cannot be given its owner and attributes";
                copy_metadata(old, &draft.file).map_err(|error| cannot_replace(obstacle, &error))?;
                draft
            }
        };
        let writer = draft.file.try_clone()?;
        Ok((Self { target: target.to_owned(), draft, replaces: old.is_some() }, writer))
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
        let refuse = |reason: &str| Err(unable!("{}: {reason}", printable(path)));
        let failed = &writing(path);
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

/// A new folder in `parent` that only this user can enter. Its path is absolute, since it may be given to a program
/// that runs in another folder.
pub fn private_folder(parent: &Path) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    make_private(&mut builder);
    Ok(builder.prefix("stonemill-").tempdir_in(std::path::absolute(parent)?)?.keep())
}

/// The same, and it is removed with the guard.
pub fn scratch_folder(parent: &Path) -> io::Result<(PathBuf, Guard)> {
    Guard::begin(|| {
        let path = private_folder(parent)?;
        Ok((path.clone(), move || remove(&path)))
    })
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Calls `create` with a hidden name in `folder` that is not taken, and returns that name too.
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

/// Removes a file, or a folder with all that it holds.
pub fn remove(path: &Path) {
    // After a signal, another thread may still be adding to a folder.
    for _ in 0..100 {
        match fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).map_err(|error| error.kind()) {
            Err(io::ErrorKind::DirectoryNotEmpty) => {}
            Err(io::ErrorKind::PermissionDenied) if unlock_folders(path) => {}
            _ => return,
        }
    }
}

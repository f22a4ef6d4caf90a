//! Making staged files and folders appear: all of them, or none.
//!
//! Every step that is likely to fail comes first, and is recorded with the way to take it back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::staging::{StagedFile, StagedFolder, cannot_replace, folder_of, remove, under_hidden_name};
use super::unnamed;
use crate::host::cleanup::uninterrupted;

/// A step that can be taken back.
enum Change {
    Created(PathBuf),
    /// The old file lives on under a hidden name.
    SetAside {
        target: PathBuf,
        aside: PathBuf,
    },
}

/// The changes so far. Dropping the journal undoes them.
#[derive(Default)]
struct Journal(Vec<Change>);

/// On failure, also returns the place in `files` of the one that failed.
pub fn publish_files(files: &[StagedFile]) -> Result<(), (usize, io::Error)> {
    if files.is_empty() {
        return Ok(());
    }
    // Sync first. Otherwise a crash could leave the name on a file whose text never reached the disk, with the old text
    // gone.
    for (place, file) in files.iter().enumerate().filter(|(_, file)| file.replaces) {
        file.draft.file.sync_all().map_err(|error| (place, error))?;
    }
    uninterrupted(|| {
        let mut journal = Journal::default();
        for (place, file) in files.iter().enumerate() {
            journal.rename(file, files.len() > 1).map_err(|error| match file.target.is_file() {
                true => (place, cannot_replace("its name cannot be taken, as when it is a mount point", &error)),
                false => (place, error),
            })?;
        }
        journal.commit();
        Ok(())
    })
}

pub fn publish_folder(folder: &StagedFolder) -> io::Result<()> {
    uninterrupted(|| {
        if !folder.target.is_dir() {
            return fs::rename(&folder.path, &folder.target);
        }
        let mut journal = Journal::default();
        for entry in fs::read_dir(&folder.path)?.collect::<io::Result<Vec<_>>>()? {
            let target = folder.target.join(entry.file_name());
            if target.symlink_metadata().is_ok() {
                return Err(io::ErrorKind::DirectoryNotEmpty.into());
            }
            fs::rename(entry.path(), &target)?;
            journal.0.push(Change::Created(target));
        }
        journal.commit();
        Ok(())
    })
}

impl Journal {
    /// Renames the draft to the target.
    fn rename(&mut self, StagedFile { target, draft, .. }: &StagedFile, may_be_taken_back: bool) -> io::Result<()> {
        let rename = || match &draft.name {
            Some((path, _)) => fs::rename(path, target),
            // A link cannot replace a file, so that takes a second step.
            None => unnamed::link(&draft.file, target).or_else(|_| {
                let ((), path) = under_hidden_name(folder_of(target), |path| unnamed::link(&draft.file, path))?;
                fs::rename(&path, target).inspect_err(|_| remove(&path))
            }),
        };
        if !may_be_taken_back {
            return rename();
        }
        if !target.is_file() {
            return rename().map(|()| self.0.push(Change::Created(target.clone())));
        }
        let aside = set_aside(target)?;
        let mut step = Self(vec![Change::SetAside { target: target.clone(), aside }]);
        rename().map(|()| self.0.append(&mut step.0))
    }

    /// Deletes the old files. This step cannot be undone.
    fn commit(mut self) {
        for change in self.0.drain(..) {
            if let Change::SetAside { aside, .. } = change {
                remove(&aside);
            }
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        for change in self.0.drain(..).rev() {
            match change {
                Change::Created(path) => remove(&path),
                // A rename does nothing if both names are of one file.
                Change::SetAside { target, aside } => drop(fs::rename(&aside, target).map(|()| remove(&aside))),
            }
        }
    }
}

/// Gives `target` a hidden name as well, or instead where there are no hard links.
fn set_aside(target: &Path) -> io::Result<PathBuf> {
    let keep = |path: &Path| match fs::hard_link(target, path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => fs::rename(target, path),
        linked => linked,
    };
    Ok(under_hidden_name(folder_of(target), keep)?.1)
}

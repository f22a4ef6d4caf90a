//! Making staged files and folders appear: all of them, or none.
//!
//! Every step that is likely to fail comes first, and is recorded with the way to take it back.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::staging::{StagedFile, StagedFolder, folder_of, remove, under_hidden_name};
use super::system::close;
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
    /// A file that must keep its inode has got the draft's end. So it has room for all the rest.
    Extended {
        target: File,
        old_len: u64,
        draft: File,
    },
}

/// The changes so far. Dropped, it takes them back.
#[derive(Default)]
struct Journal(Vec<Change>);

/// On failure, also gives the place in `files` of the one that failed.
pub fn publish_files(files: &[StagedFile]) -> Result<(), (usize, io::Error)> {
    if files.is_empty() {
        return Ok(());
    }
    uninterrupted(|| {
        let (mut journal, mut last_in_place) = (Journal::default(), 0);
        for (place, file) in files.iter().enumerate() {
            let renamed = file.can_replace.then(|| journal.rename(file, files.len() > 1));
            match renamed {
                Some(Ok(())) => {}
                Some(Err(error)) if !file.target.is_file() => return Err((place, error)),
                // A mount point, for one, can be written but not replaced.
                _ => last_in_place = journal.extend(file).map(|()| place).map_err(|error| (place, error))?,
            }
        }
        journal.commit().map_err(|error| (last_in_place, error))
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
        journal.commit()
    })
}

impl Journal {
    /// Gives the draft the target's name.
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

    fn extend(&mut self, staged: &StagedFile) -> io::Result<()> {
        let (mut target, mut draft) = (File::options().write(true).open(&staged.target)?, &staged.draft.file);
        let old_len = target.seek(SeekFrom::End(0))?;
        self.0.push(Change::Extended { target: target.try_clone()?, old_len, draft: draft.try_clone()? });
        draft.seek(SeekFrom::Start(old_len))?;
        io::copy(&mut draft, &mut target)?;
        close(target)
    }

    /// Takes the steps that cannot be taken back.
    fn commit(mut self) -> io::Result<()> {
        for change in &mut self.0 {
            if let Change::Extended { target, old_len, draft } = change {
                overwrite(target, draft, *old_len)
                    .map_err(|error| io::Error::new(error.kind(), format!("{error}, and part of it is overwritten")))?;
            }
        }
        for change in self.0.drain(..) {
            if let Change::SetAside { aside, .. } = change {
                remove(&aside);
            }
        }
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        for change in self.0.drain(..).rev() {
            match change {
                Change::Created(path) => remove(&path),
                // A rename does nothing if both names are of one file.
                Change::SetAside { target, aside } => drop(fs::rename(&aside, target).map(|()| remove(&aside))),
                Change::Extended { target, old_len, .. } => drop(target.set_len(old_len)),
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

/// Copies the first `len` bytes of `draft`, and gives `target` the same length.
fn overwrite(target: &mut File, draft: &mut File, len: u64) -> io::Result<()> {
    draft.rewind()?;
    target.rewind()?;
    io::copy(&mut draft.take(len), target)?;
    target.set_len(draft.metadata()?.len())?;
    close(target.try_clone()?)
}

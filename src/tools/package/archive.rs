//! A package's container: a folder or a zip, which appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::latch::Latch;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::{StagedFile, StagedFolder, publish_files, publish_folder};
use crate::host::text::printable;

pub struct Archive {
    name: String,
    container: Container,
    /// The length of all files so far.
    text_bytes: u64,
}

enum Container {
    Folder(StagedFolder),
    /// Each name in it starts with `prefix`.
    Zip {
        writer: Box<ZipWriter<Latch<io::BufWriter<fs::File>>>>,
        prefix: String,
        staged: StagedFile,
    },
}

#[derive(Debug, Clone, Copy)]
pub enum Wrapper<'a> {
    Folder,
    /// With all its files under `root`, if there is one.
    Zip {
        root: Option<&'a str>,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub text_bytes: u64,
    /// 0 for a folder.
    pub zip_bytes: u64,
}

/// Where `path` really is. A link is followed, so that what it points to is replaced and it is not.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    Ok(path.canonicalize().or_else(|_| std::path::absolute(path))?.components().collect())
}

impl Archive {
    pub fn create(path: &Path, wrapper: Wrapper<'_>) -> Outcome<Self> {
        let (name, zipped) = (printable(path), matches!(wrapper, Wrapper::Zip { .. }));
        let refuse = |reason: &str| Err(Failure::unable(format!("{name}: {reason}")));
        let failed = |error: io::Error| Failure::writing(&name, error);
        let target = resolve(path).map_err(failed)?;
        if target.is_dir() {
            if zipped {
                return refuse("this is a folder, but the package is a zip: name a file");
            }
            if let Some(entry) = fs::read_dir(&target).and_then(|mut all| all.next().transpose()).map_err(failed)? {
                return refuse(&format!("the folder is not empty: it holds {}", printable(entry.file_name())));
            }
        } else if target.symlink_metadata().is_ok() && !(zipped && target.is_file()) {
            return refuse("something of that name exists already");
        }
        target.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let (name, container) = match wrapper {
            Wrapper::Folder => (name.clone(), Container::Folder(StagedFolder::new(&target).map_err(failed)?)),
            Wrapper::Zip { root } => {
                let (staged, file) = StagedFile::new(&target).map_err(failed)?;
                let writer = Box::new(ZipWriter::new(Latch::new(io::BufWriter::new(file))));
                let prefix = root.map(|root| format!("{root}/")).unwrap_or_default();
                (staged.described_as(name), Container::Zip { writer, prefix, staged })
            }
        };
        Ok(Self { name, container, text_bytes: 0 })
    }

    pub fn add(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        self.text_bytes += bytes.as_ref().len() as u64;
        self.container.add(path, bytes.as_ref()).map_err(|error| Failure::writing(&self.name, error))
    }

    pub fn finish(self) -> Outcome<Sizes> {
        let zip_bytes = self.container.publish().map_err(|error| Failure::writing(&self.name, error))?;
        Ok(Sizes { text_bytes: self.text_bytes, zip_bytes })
    }
}

impl Container {
    fn add(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Folder(staged) => {
                // One folder at a time, so that nothing comes back after a signal has removed the root.
                let folders: Vec<&Path> = Path::new(path).ancestors().skip(1).collect();
                let folders = folders.iter().rev().skip(1).map(|folder| staged.path.join(folder));
                folders.filter(|folder| !folder.is_dir()).try_for_each(fs::create_dir)?;
                fs::write(staged.path.join(path), bytes)
            }
            Self::Zip { writer, prefix, .. } => {
                // A fixed date and mode, so that the same seed gives the same zip.
                let options =
                    SimpleFileOptions::default().last_modified_time(zip::DateTime::default()).unix_permissions(0o644);
                writer.start_file(format!("{prefix}{path}"), options.compression_level(Some(2)))?;
                writer.write_all(bytes)?;
                writer.get_ref().map_or(Ok(()), Latch::check)
            }
        }
    }

    /// Gives the length of a zip.
    fn publish(self) -> io::Result<u64> {
        match self {
            Self::Folder(staged) => publish_folder(&staged).map(|()| 0),
            Self::Zip { writer, staged, .. } => {
                let file = writer.finish()?.into_inner()?.into_inner()?;
                let len = file.metadata()?.len();
                crate::host::files::close(file)?;
                publish_files(&[staged]).map(|()| len).map_err(|(_, error)| error)
            }
        }
    }
}

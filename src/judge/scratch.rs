//! Files for another program: it needs plain text, at a path of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::inputs::InputFile;
use crate::engine::Error;
use crate::engine::input::{Decoding, plain_text_start};
use crate::host::cleanup::Guard;
use crate::host::files::scratch_folder;
use crate::host::{Outcome, Pool, lock, printable, reading, writing};

/// A private temporary folder, removed when this is dropped.
#[derive(Debug)]
pub struct ScratchFolder {
    folder: PathBuf,
    _guard: Guard,
}

/// Empty folders that wait for their next use. Making and removing one takes longer than comparing a small output.
#[derive(Debug, Default)]
pub struct SpareFolders(Mutex<Vec<ScratchFolder>>);

impl SpareFolders {
    /// Lends `work` an empty folder.
    pub fn lend<T>(&self, work: impl FnOnce(&ScratchFolder) -> Outcome<T>) -> Outcome<T> {
        let spare = lock(&self.0).pop();
        let scratch = spare.map_or_else(ScratchFolder::new, Ok)?;
        let outcome = work(&scratch);
        let entries = scratch.root().read_dir();
        if entries.and_then(|mut entries| entries.try_for_each(|entry| std::fs::remove_file(entry?.path()))).is_ok() {
            lock(&self.0).push(scratch);
        }
        outcome
    }
}

impl ScratchFolder {
    pub fn new() -> Outcome<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> Outcome<Self> {
        let (folder, _guard) = scratch_folder(parent).map_err(writing(parent))?;
        Ok(Self { folder, _guard })
    }

    pub fn root(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes `text` as the file `name`, in place of any earlier one.
    pub fn put(&self, name: &str, text: &[u8]) -> Outcome<PathBuf> {
        let path = self.path(name);
        // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
        let _ = fs::remove_file(&path);
        fs::write(&path, text).map_err(writing(&path)).map(|()| path)
    }

    /// Creates the file `name`, and has `fill` write it. A failure to read is reported as one of `source`.
    pub fn create(
        &self,
        name: &str,
        source: &InputFile,
        fill: impl FnOnce(&mut File) -> Result<(), Error>,
    ) -> Outcome<PathBuf> {
        let path = self.path(name);
        let filled = File::create_new(&path).map_err(Error::Write).and_then(|mut file| fill(&mut file));
        filled.map_err(|error| source.failure(error, &printable(&path))).map(|()| path)
    }

    /// Returns `file` itself if it is a regular file and not compressed. Otherwise its text is copied to `name`.
    pub fn plain(&self, file: &InputFile, name: &str, pool: &Pool) -> Outcome<InputFile> {
        if file.head().is_some_and(|head| plain_text_start(&head, Decoding::UNPACKED).is_some()) {
            return Ok(file.clone());
        }
        let path = self.path(name);
        let mut copy = File::create_new(&path).map_err(writing(&path))?;
        file.copy_to(Decoding::UNPACKED, pool, &mut copy, &printable(&path)).map(|()| file.copied_to(path))
    }
}

/// All of a file that is known to be small.
pub fn read_whole(path: &Path) -> Outcome<Vec<u8>> {
    fs::read(path).map_err(reading(path))
}

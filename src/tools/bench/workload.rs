//! The file that is measured, and a scratch folder that goes when the benchmark ends.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::engine::Error;
use crate::host::{Outcome, printable, reading};
use crate::judge::{InputFile, ScratchFolder};

#[derive(Debug)]
pub struct Workload {
    pub(super) input: PathBuf,
    /// What to call the input.
    pub(super) title: String,
    /// The input's size on the disk.
    pub(super) len: u64,
    /// Everything that is written goes here.
    pub(super) scratch: ScratchFolder,
}

impl Workload {
    /// A file of the user's. The scratch folder goes under `parent`.
    pub fn given(input: &Path, parent: &Path) -> Outcome<Self> {
        let name = printable(input);
        let source = InputFile::new(input);
        if source.is_stdin() || !input.metadata().map_err(reading(&name))?.is_file() {
            let name = source.name();
            return Err(unable!("{name}: bench needs a regular file, which it can read many times"));
        }
        let opened = File::open(input).and_then(|file| file.metadata());
        let len = opened.map_err(reading(&name))?.len();
        let title = input.to_string_lossy();
        Ok(Self { input: input.to_owned(), title: title.into_owned(), len, scratch: ScratchFolder::within(parent)? })
    }

    /// A new file under `parent`, which `fill` writes.
    pub fn made(title: String, parent: &Path, fill: impl FnOnce(&mut File) -> Result<(), Error>) -> Outcome<Self> {
        let scratch = ScratchFolder::within(parent)?;
        let source = InputFile::new(&scratch.path("input"));
        // Without the sync, the file would be written to the disk during the measuring.
        let input = scratch.create("input", &source, |file| fill(file).and(file.sync_data().map_err(Error::Write)))?;
        Ok(Self { input, title, len: source.size().unwrap_or(0), scratch })
    }

    pub(super) fn source(&self) -> InputFile {
        InputFile::new(&self.input)
    }
}

//! The file that is measured, as it is or through a pipe, and a scratch folder that goes when the benchmark ends.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::engine::Error;
use crate::host::files::unbuffered;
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

/// What `cat` copies at a time.
const COPIED_AT_ONCE: usize = 128 << 10;

/// Passes `read` the reading end of a pipe, which another thread fills from `source` as `cat` would.
pub fn through_pipe<T>(mut source: impl Read + Send, read: impl FnOnce(File) -> T) -> io::Result<T> {
    let (reader, mut writer) = io::pipe()?;
    let mut buffer = memmap2::MmapMut::map_anon(COPIED_AT_ONCE)?;
    let far_end = unbuffered(reader)?;
    // `io::copy` would splice, which spares the copy that most writers make.
    let feed = move || {
        while let len @ 1.. = source.read(&mut buffer)? {
            if writer.write_all(&buffer[..len]).is_err() {
                // The reader has left, and will say why.
                break;
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let feeding = std::thread::Builder::new().spawn_scoped(scope, feed)?;
        let result = read(far_end);
        feeding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| result)
    })
}

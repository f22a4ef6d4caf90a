//! The file that is measured: whether it is in the page cache, and a pipe that carries it.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::engine::Error;
use crate::host::files::unbuffered;
use crate::host::machine::{evict, share_cached};
use crate::host::{Failure, Outcome, printable, reading};
use crate::judge::{InputFile, ScratchFolder};

/// Where a row's runs are to find the file, or where they did find it.
#[derive(Debug, Clone, PartialEq)]
pub enum Cache {
    Warm,
    /// It was to be warm, but only this share of it stayed in the page cache.
    PartlyWarm(f64),
    Cold,
    /// It was to be cold, but stayed in memory for this reason.
    NotDropped(String),
}

#[derive(Debug)]
pub struct Workload {
    pub(super) input: PathBuf,
    /// What to call the input.
    pub(super) title: String,
    /// The input's size on the disk.
    pub(super) len: u64,
    /// How much of its start has been read into the page cache, and not dropped since.
    warmed: Cell<u64>,
}

impl Workload {
    /// A file of the user's.
    pub fn given(input: &Path) -> Outcome<Self> {
        let name = printable(input);
        let source = InputFile::new(input);
        if source.is_stdin() || !input.metadata().map_err(reading(&name))?.is_file() {
            let name = source.name();
            return Err(unable!("{name}: bench needs a regular file, which it can read many times"));
        }
        let opened = File::open(input).and_then(|file| file.metadata());
        let len = opened.map_err(reading(&name))?.len();
        Ok(Self { input: input.to_owned(), title: input.to_string_lossy().into_owned(), len, warmed: Cell::new(0) })
    }

    /// A new file in `scratch`, which `fill` writes.
    pub fn made(
        title: String,
        scratch: &ScratchFolder,
        fill: impl FnOnce(&mut File) -> Result<(), Error>,
    ) -> Outcome<Self> {
        let source = InputFile::new(&scratch.path("input"));
        // Without the sync, the file would be written to the disk during the measuring.
        let input = scratch.create("input", &source, |file| fill(file).and(file.sync_data().map_err(Error::Write)))?;
        Ok(Self { input, title, len: source.size().unwrap_or(0), warmed: Cell::new(0) })
    }

    pub(super) fn source(&self) -> InputFile {
        InputFile::new(&self.input)
    }

    pub(super) fn failure(&self, error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self.source().failure(Error::Shrank, ""),
            _ => Failure::reading(printable(&self.input), error),
        }
    }

    /// Drops the file from the page cache, from `offset` on. Otherwise says why not.
    pub(super) fn cool(&self, offset: u64) -> Result<(), String> {
        self.warmed.update(|warmed| warmed.min(offset));
        evict(&self.input, offset)
    }

    /// Reads the file into the page cache, up to `end` or while `may_go_on`. Returns how far it has got.
    pub(super) fn warm(&self, end: u64, may_go_on: impl Fn() -> bool) -> Outcome<u64> {
        let read = || {
            let mut file = File::open(&self.input)?;
            file.seek(SeekFrom::Start(self.warmed.get()))?;
            let mut block = vec![0; 1 << 20];
            while self.warmed.get() < end && (self.warmed.get() == 0 || may_go_on()) {
                let len = (end - self.warmed.get()).min(block.len() as u64);
                file.read_exact(&mut block[..len as usize])?;
                self.warmed.update(|warmed| warmed + len);
            }
            Ok(self.warmed.get().min(end))
        };
        read().map_err(|error| self.failure(error))
    }

    /// Gets `span` of the file ready for a run, and records in `cache` if that did not succeed.
    pub(super) fn prepare(&self, span: &Range<u64>, cache: &mut Cache) -> Outcome {
        match cache {
            Cache::Cold => *cache = self.cool(span.start).map_or_else(Cache::NotDropped, |()| Cache::Cold),
            Cache::NotDropped(_) => _ = self.cool(span.start),
            Cache::PartlyWarm(_) => _ = self.warm(span.end, || true)?,
            Cache::Warm => {
                let share = || share_cached(&self.input, span.clone()).unwrap_or(1.0);
                self.warm(span.end, || true)?;
                // The system may have dropped pages since the last run, even with memory to spare.
                if share() < 1.0 {
                    self.warmed.set(0);
                    self.warm(span.end, || true)?;
                    *cache = Some(share()).filter(|&share| share < 0.95).map_or(Cache::Warm, Cache::PartlyWarm);
                }
            }
        }
        Ok(())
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

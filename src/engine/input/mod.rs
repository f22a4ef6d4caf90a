//! Sources of text: files, mappings, bytes and readers, decompressed and decoded as needed.

mod chunk;
mod chunks;
mod decode;
mod lookahead;
mod memory;
mod reader;
mod scanner;
mod stream;
mod unpack;
#[cfg(feature = "judge")]
mod zip_entry;

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use self::chunk::{Bookmark, Chunk};
pub use self::chunks::{ChunkBuffer, Chunks, Kept};
pub use self::decode::Decoding;
#[cfg(feature = "judge")]
pub use self::decode::{SNIFFED, Transcoding, is_zip, plain_text_start};
use self::memory::{Backing, Memory};
use self::reader::Reader;
pub use self::scanner::Scanner;
#[cfg(feature = "judge")]
pub use self::zip_entry::ZipEntry;
use super::error::Error;
use crate::host::memory::Mapping;
use crate::host::pipe::PatientReader;
use crate::host::read::Stamp;

/// A list of inputs. Any thread may open one by its index, before its turn has come.
#[derive(Clone, Copy)]
pub struct Inputs<'s, 'a> {
    pub count: usize,
    pub open: &'s (dyn Fn(usize) -> Result<Input<'a>, Error> + Sync),
}

/// Fails if a file's metadata `now` shows that it has changed since `stamp`.
pub(crate) fn require_unchanged(stamp: &Stamp, now: &Metadata) -> Result<(), Error> {
    if now.len() < stamp.len {
        Err(Error::Shrank)
    } else if stamp.is_outdated_by(now) {
        Err(Error::Changed)
    } else {
        Ok(())
    }
}

/// Where text comes from. gzip, zstd and UTF-16 are recognised by their first bytes.
///
/// Every constructor but [`Input::mapped`] is safe whatever happens to the file meanwhile. A run on a file
/// that changes ends in [`Error::Changed`] or [`Error::Shrank`].
pub struct Input<'a> {
    source: Source<'a>,
    /// The regular file that holds the text, and its state at the start.
    file: Option<(Arc<File>, Stamp)>,
    size: Option<u64>,
    progress: Arc<AtomicU64>,
}

enum Source<'a> {
    Memory(Memory<'a>),
    /// A regular file, from its offset.
    File(Arc<File>),
    Stream(Reader<'a>),
    #[cfg(feature = "judge")]
    Zipped(Arc<File>, Arc<ZipEntry>),
}

impl<'a> Input<'a> {
    fn new(source: Source<'a>, size: Option<u64>) -> Self {
        Self { source, file: None, size, progress: Arc::default() }
    }

    /// Text in memory.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::new(Source::Memory(Memory::new(Backing::Bytes(bytes), 0)), Some(bytes.len() as u64))
    }

    /// A stream, read in bounded memory. It needs no buffering of its own.
    ///
    /// It is read ahead, and a read cannot be broken off. So give a pipe to [`Input::file`], which
    /// reports a fault even if the pipe stays open.
    pub fn reader(reader: impl Read + Send + 'a) -> Self {
        Self::new(Source::Stream(Box::new(reader)), None)
    }

    /// The file at `path`, read and not mapped.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::file(File::open(path).map_err(Error::Read)?)
    }

    /// An open file, pipe or device, read from its current offset and not mapped.
    pub fn file(mut file: File) -> Result<Self, Error> {
        let metadata = file.metadata().map_err(Error::Read)?;
        if !metadata.is_file() {
            return Ok(Self::reader(PatientReader::new(file)));
        }
        let size = metadata.len().saturating_sub(file.stream_position().map_err(Error::Read)?);
        let file = Arc::new(file);
        Ok(Self { file: Some((Arc::clone(&file), Stamp::of(&metadata))), ..Self::new(Source::File(file), Some(size)) })
    }

    /// An open file, mapped from its current offset. This is the fastest source. Whatever cannot
    /// be mapped is read instead.
    ///
    /// # Safety
    /// Nothing may change or shorten the file until the run has ended. Reading a page that has
    /// gone raises `SIGBUS`, for which this library installs no handler.
    pub unsafe fn mapped(file: File) -> Result<Self, Error> {
        let mut input = Self::file(file)?;
        // Files such as those in /proc have text but no size.
        if let (Some((file, Stamp { len, .. })), Some(size @ 1..)) = (&mut input.file, input.size) {
            // SAFETY: the caller vouches that the file stays as it is.
            let mapping = unsafe { Mapping::new(file) };
            if let Some(mapping) = mapping.ok().filter(|mapping| mapping.len() as u64 == *len) {
                // Seek to the end, so that a process that shares the descriptor sees the file as consumed.
                file.seek(io::SeekFrom::End(0)).map_err(Error::Read)?;
                let start = (*len - size) as usize;
                input.source = Source::Memory(Memory::new(Backing::Mapped(mapping), start));
            }
        }
        Ok(input)
    }

    #[cfg(feature = "judge")]
    pub(crate) fn zipped(entry: Arc<ZipEntry>) -> Result<Self, Error> {
        let zip = Arc::new(File::open(&entry.zip).map_err(Error::Read)?);
        Ok(Self { file: Some((Arc::clone(&zip), entry.stamp)), ..Self::new(Source::Zipped(zip, entry), None) })
    }

    /// Whether the text is mapped.
    pub(crate) fn is_mapped(&self) -> bool {
        matches!(&self.source, Source::Memory(memory) if memory.is_mapped())
    }

    /// Keeps `guard` for as long as the text is mapped.
    pub(crate) fn guarded_by(mut self, guard: impl Send + Sync + 'static) -> Self {
        if let Source::Memory(memory) = &mut self.source {
            memory.guard = Some(Box::new(guard));
        }
        self
    }

    /// A count of the bytes taken so far.
    pub(crate) fn progress(&self) -> Arc<AtomicU64> {
        Arc::clone(&self.progress)
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Input").field("size", &self.size).finish_non_exhaustive()
    }
}

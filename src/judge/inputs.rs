//! Opening inputs, for every command.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::input::{ChunkBuffer, Chunks, Decoding, SNIFFED, ZipEntry, plain_text_start, require_unchanged};
use crate::engine::{Error, Input};
use crate::host::cache::Key;
use crate::host::cleanup::MappedFile;
use crate::host::files::{Identity, unbuffered};
use crate::host::pipe::PatientReader;
use crate::host::read::Stamp;
use crate::host::{Failure, Outcome, Pool, printable};

/// How a regular file is brought in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Io {
    /// Map a file of 64 KiB or more, and read the rest
    #[default]
    Auto,
    /// Map every file that can be mapped
    Mmap,
    /// Never map: copy each chunk out of the file
    Read,
}

/// Mapping a smaller file takes longer than reading it.
const WORTH_MAPPING: u64 = 64 << 10;
const COPIED_AT_ONCE: usize = 256 << 10;

/// A file, an entry of a zip, or standard input.
#[derive(Debug, Clone)]
pub struct InputFile {
    /// The path that messages show. For an entry of a zip, it starts with the zip's path.
    path: PathBuf,
    origin: Origin,
}

#[derive(Debug, Clone)]
enum Origin {
    Stdin,
    Disk,
    /// The text is read from this temporary copy.
    Copy(PathBuf),
    Zip(Arc<ZipEntry>),
    /// The file was found in a folder or zip, but must not or cannot be read.
    Refused(Arc<Failure>),
}

impl InputFile {
    pub fn stdin() -> Self {
        Self { path: "<stdin>".into(), origin: Origin::Stdin }
    }

    /// `-` is standard input.
    pub fn new(path: &Path) -> Self {
        if path == Path::new("-") { Self::stdin() } else { Self { path: path.to_owned(), origin: Origin::Disk } }
    }

    pub(super) fn zipped(path: PathBuf, entry: ZipEntry) -> Self {
        Self { path, origin: Origin::Zip(Arc::new(entry)) }
    }

    pub(super) fn refused(path: &Path, failure: Failure) -> Self {
        Self { path: path.to_owned(), origin: Origin::Refused(Arc::new(failure)) }
    }

    /// A file with the same name in messages, whose text is read from `copy`.
    pub fn copied_to(&self, copy: PathBuf) -> Self {
        Self { path: self.path.clone(), origin: Origin::Copy(copy) }
    }

    /// The same text, under another name in messages.
    pub fn renamed(&self, path: PathBuf) -> Self {
        let origin = if let Origin::Disk = self.origin { Origin::Copy(self.path.clone()) } else { self.origin.clone() };
        Self { path, origin }
    }

    /// Writes all of its text to `writer`, which messages call `target`.
    pub fn copy_to(&self, decoding: Decoding, pool: &Pool, writer: &mut dyn Write, target: &str) -> Outcome {
        let mut copy = || {
            let chunks = Chunks::new(self.try_open(Io::Read)?, decoding, COPIED_AT_ONCE, pool)?;
            let mut buffer = ChunkBuffer::default();
            while let Some(mut chunk) = chunks.next(&mut buffer) {
                writer.write_all(chunk.text).map_err(Error::Write)?;
                chunk.interruption(None).map_or(Ok(()), Err)?;
            }
            chunks.verify(Ok(()))
        };
        copy().map_err(|error| self.failure(error, target))
    }

    /// Adds its text to `key`.
    pub fn hashed(&self, mut key: Key) -> Outcome<Key> {
        self.copy_to(Decoding::UNPACKED, &Pool::alone(), &mut key, "").map(|()| key)
    }

    pub fn is_stdin(&self) -> bool {
        matches!(self.origin, Origin::Stdin)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> String {
        printable(&self.path)
    }

    pub fn refusal(&self) -> Option<&Failure> {
        if let Origin::Refused(failure) = &self.origin { Some(failure) } else { None }
    }

    /// The path at which another program can open it.
    pub fn on_disk(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Disk => Some(&self.path),
            Origin::Copy(copy) => Some(copy),
            _ => None,
        }
    }

    /// The identity of the file on disk that holds the text.
    pub(super) fn identity(&self) -> Option<Identity> {
        match &self.origin {
            Origin::Stdin => Identity::of_file(&self.file().ok()?),
            Origin::Zip(entry) => Identity::of_path(&entry.zip),
            _ => Identity::of_path(self.on_disk()?),
        }
    }

    /// A key that is equal for all names of the same file, or of the same entry of a zip.
    pub fn place(&self) -> Option<(Identity, u64)> {
        Some((self.identity()?, if let Origin::Zip(entry) = &self.origin { entry.listed.header_start() } else { 0 }))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.place().is_some_and(|place| Some(place) == other.place())
    }

    /// The metadata of the regular file that holds the text.
    fn metadata(&self) -> Option<Metadata> {
        let metadata = match &self.origin {
            Origin::Zip(entry) => entry.zip.metadata(),
            Origin::Stdin => self.file().ok()?.metadata(),
            _ => self.on_disk()?.metadata(),
        };
        metadata.ok().filter(Metadata::is_file)
    }

    /// The bytes that it takes, if it is a regular file or in one.
    pub fn size(&self) -> Option<u64> {
        match &self.origin {
            Origin::Zip(entry) => Some(entry.listed.compressed_size()),
            _ => self.metadata().map(|metadata| metadata.len()),
        }
    }

    /// The first bytes of a regular file on disk, as they are stored.
    pub fn head(&self) -> Option<Vec<u8>> {
        let path = self.on_disk().filter(|path| path.is_file())?;
        let mut head = Vec::with_capacity(SNIFFED);
        File::open(path).and_then(|file| file.take(SNIFFED as u64).read_to_end(&mut head)).ok().map(|_| head)
    }

    /// Whether it is a regular file on disk, and compressed.
    pub fn is_compressed(&self) -> bool {
        self.head().is_some_and(|head| plain_text_start(&head, Decoding::UNPACKED).is_none())
    }

    fn file(&self) -> io::Result<File> {
        match (&self.origin, self.on_disk()) {
            (_, Some(path)) => File::open(path),
            (Origin::Stdin, _) => unbuffered(io::stdin()),
            (Origin::Refused(failure), _) => Err(io::Error::other(failure.message.clone())),
            _ => Err(io::Error::other("this needs a file of its own: unpack the zip first")),
        }
    }

    /// Its bytes as they are stored.
    pub fn raw_reader(&self) -> Result<PatientReader, Error> {
        self.file().map(PatientReader::new).map_err(Error::Read)
    }

    /// Whether the file can be read early, and more than once. A pipe cannot: its writer may be waiting for the results
    /// of an earlier input.
    pub fn can_be_read_at_will(&self) -> bool {
        !self.is_stdin() && self.size().is_some()
    }

    pub fn open(&self, io: Io) -> Outcome<Input<'static>> {
        self.try_open(io).map_err(|error| self.failure(error, ""))
    }

    /// The message and exit code for a run that read this and wrote `target`.
    pub fn failure(&self, error: Error, target: &str) -> Failure {
        self.refusal().cloned().unwrap_or_else(|| error.into_failure(&self.name(), target))
    }

    pub fn try_open(&self, io: Io) -> Result<Input<'static>, Error> {
        if let Origin::Zip(entry) = &self.origin {
            return Input::zipped(Arc::clone(entry));
        }
        let file = self.file().map_err(Error::Read)?;
        let metadata = file.metadata().map_err(Error::Read)?;
        if io == Io::Read || !metadata.is_file() || io == Io::Auto && metadata.len() < WORTH_MAPPING {
            return Input::file(file);
        }
        let before = Snapshot::of([self]);
        let watched =
            MappedFile::new(self.name(), move || before.unless_changed(Ok(())).is_err()).map_err(Error::Threads)?;
        // SAFETY: another process may change the file, but no index or length in the scanner is trusted from
        // the text without a check, and a run on a file that has changed gives no result. If the file shrinks,
        // `watched` turns the signal into a message.
        Ok(unsafe { Input::mapped(file) }?.guarded_by(watched))
    }
}

/// The state of some files at one time. The engine watches a file for as long as it reads it. This is for work that
/// opens a file several times, or has another program read it.
#[derive(Debug, Clone, Default)]
pub struct Snapshot(Vec<(InputFile, Stamp)>);

impl Snapshot {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a InputFile>) -> Self {
        Self(files.into_iter().filter_map(|file| Some((file.clone(), Stamp::of(&file.metadata()?)))).collect())
    }

    /// Returns `outcome`, or an error if one of the files has changed or gone since the snapshot.
    pub fn unless_changed<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        for (file, stamp) in &self.0 {
            let now = file.metadata().ok_or(Error::Changed);
            now.and_then(|now| require_unchanged(stamp, &now)).map_err(|error| file.failure(error, ""))?;
        }
        outcome
    }
}

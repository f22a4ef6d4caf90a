//! Finding and opening inputs, for every command.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::host::cleanup::MappedFile;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::{Identity, unbuffered};
use crate::host::text::printable;
use crate::{Error, Input};
use walkdir::WalkDir;

/// How a regular file is brought in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Io {
    /// Map a file of 64 KiB or more, and read the rest
    #[default]
    Auto,
    /// Map every file that can be mapped
    Mmap,
    /// Never map: safe when another process may change the file
    Read,
}

/// Mapping a smaller file takes longer than reading it.
const WORTH_MAPPING: u64 = 64 << 10;

/// A file, or standard input.
#[derive(Debug, Clone)]
pub struct InputFile(Option<PathBuf>);

impl InputFile {
    pub const STDIN: Self = Self(None);

    /// `-` is standard input.
    pub fn new(path: &Path) -> Self {
        Self((path != Path::new("-")).then(|| path.to_owned()))
    }

    pub fn is_stdin(&self) -> bool {
        self.0.is_none()
    }

    pub fn name(&self) -> String {
        self.0.as_ref().map_or("<stdin>".to_owned(), printable)
    }

    pub(super) fn identity(&self) -> Option<Identity> {
        self.0.as_ref().map_or_else(|| Identity::of_file(&self.file().ok()?), |path| Identity::of_path(path))
    }

    /// The size, if it is a regular file.
    pub fn size(&self) -> Option<u64> {
        let metadata = self.0.as_ref().map_or_else(|| self.file()?.metadata(), |path| path.metadata());
        metadata.ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len())
    }

    pub(super) fn file(&self) -> io::Result<File> {
        self.0.as_ref().map_or_else(|| unbuffered(io::stdin()), File::open)
    }

    /// Whether it can be opened and read before its turn. A pipe cannot: its writer may be waiting
    /// for the results of an earlier input.
    pub(super) fn can_be_read_ahead(&self) -> bool {
        !self.is_stdin() && self.size().is_some()
    }

    pub fn open(&self, io: Io) -> Outcome<Input<'static>> {
        self.try_open(io).map_err(|error| error.into_failure(&self.name(), ""))
    }

    pub(super) fn try_open(&self, io: Io) -> Result<Input<'static>, Error> {
        let file = self.file().map_err(Error::Read)?;
        let metadata = file.metadata().map_err(Error::Read)?;
        if io == Io::Read || !metadata.is_file() || io == Io::Auto && metadata.len() < WORTH_MAPPING {
            return Input::file(file);
        }
        let (source, len) = (self.clone(), metadata.len());
        let has_shrunk = move || source.size().is_some_and(|now| now < len);
        let watched = MappedFile::new(self.name(), has_shrunk).map_err(Error::Threads)?;
        // SAFETY: the tool documents that a file must not change while it is solved, and offers
        // `--io read`. If it shrinks, `watched` turns the signal into a message. No index or
        // length in the scanner is trusted from the text without a check.
        Ok(unsafe { Input::mapped(file) }?.guarded_by(watched))
    }
}

/// An input, and the path of its answers within an output folder.
#[derive(Debug)]
pub struct Found {
    pub source: InputFile,
    pub answers: PathBuf,
}

/// The inputs that `paths` name, in order. Folders are searched. None at all is standard input.
pub fn find_inputs(paths: &[PathBuf]) -> Vec<Outcome<Found>> {
    let mut found = Vec::new();
    for path in paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some(Path::new("-"))) {
        let source = InputFile::new(path);
        if source.is_stdin() || !path.is_dir() {
            let name = path.file_name().filter(|_| !source.is_stdin()).unwrap_or(OsStr::new("stdin"));
            found.push(Ok(Found { source, answers: uncompressed(Path::new(name)).with_extension("ans") }));
            continue;
        }
        let before = found.len();
        found.extend(search(path));
        if found.len() == before {
            found.push(Err(Failure::unable(format!("{}: the folder holds no *.in file", printable(path)))));
        }
    }
    found
}

/// The tests under `folder`, in order of name.
fn search(folder: &Path) -> impl Iterator<Item = Outcome<Found>> {
    WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() || !is_test(entry.path()) => None,
        // Nobody may ever write to a FIFO that was only found.
        Ok(entry) if !entry.file_type().is_file() => Some(Err(Failure::unable(format!(
            "{}: this is a FIFO, socket or device, and those are read only when they are named",
            printable(entry.path())
        )))),
        Ok(entry) => {
            let answers = uncompressed(entry.path().strip_prefix(folder).unwrap_or(entry.path())).with_extension("ans");
            Some(Ok(Found { source: InputFile::new(entry.path()), answers }))
        }
        Err(error) => {
            // With no cause, it is a link to a folder above, whose files are found anyway.
            let (path, cause) = (error.path().unwrap_or(folder), error.io_error()?);
            let link = path.read_link().ok().filter(|_| cause.kind() != io::ErrorKind::PermissionDenied);
            match link {
                Some(_) if !path.exists() && !is_test(path) => None,
                Some(link) => {
                    Some(Err(Failure::reading(printable(path), format!("it links to {}: {cause}", printable(link)))))
                }
                None => Some(Err(Failure::reading(printable(path), cause))),
            }
        }
    })
}

/// Gathers neighbours that can go through the engine together.
pub fn in_batches(inputs: Vec<Outcome<Found>>) -> Vec<Outcome<Vec<Found>>> {
    let (mut batches, mut last_reads_ahead) = (Vec::<Outcome<Vec<Found>>>::new(), false);
    for found in inputs {
        let reads_ahead = found.as_ref().is_ok_and(|found| found.source.can_be_read_ahead());
        match (batches.last_mut(), found) {
            (Some(Ok(batch)), Ok(found)) if reads_ahead && last_reads_ahead => batch.push(found),
            (_, found) => batches.push(found.map(|found| vec![found])),
        }
        last_reads_ahead = reads_ahead;
    }
    batches
}

/// The size of them all, if each is a regular file.
pub fn total_size(inputs: &[Outcome<Found>]) -> Option<u64> {
    inputs.iter().flatten().map(|found| found.source.size()).sum()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

fn uncompressed(path: &Path) -> PathBuf {
    if ["gz", "zst", "zstd"].iter().any(|extension| has_extension(path, extension)) {
        path.with_extension("")
    } else {
        path.to_owned()
    }
}

fn is_test(path: &Path) -> bool {
    has_extension(&uncompressed(path), "in")
}

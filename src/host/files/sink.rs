//! Where results go. A regular file appears whole or not at all.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use super::compress::{Codec, Packer};
use super::identity::{Identity, follow_links};
use super::publish::publish_files;
use super::regions::Regions;
use super::staging::StagedFile;
use super::system::{close, unbuffered};
use crate::host::failure::{Failure, Outcome, allow_closed_pipe, writing};
use crate::host::pipe::{Blocking, widen_pipe};
use crate::host::streams::Region;
use crate::host::text::printable;
use crate::host::threads::Pool;

const STDOUT: &str = "standard output";

/// A destination for a result. A file appears only after [`Sink::commit`].
pub struct Sink {
    pub name: String,
    pub is_terminal: bool,
    encoder: Encoder,
    staged: Option<StagedFile>,
    /// There once a region has been reserved.
    regions: Option<Arc<Regions>>,
}

enum Encoder {
    Plain(Blocking<File>),
    Packed(Packer<Blocking<File>>),
}

impl Sink {
    /// Opens `path`, or standard output for none or `-`. A name in `.gz` or `.zst` compresses,
    /// with the help of `pool`.
    pub fn open(path: Option<&Path>, pool: &Pool) -> Outcome<Self> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or(STDOUT.to_owned(), printable);
        Self::try_open(path, name.clone(), pool).map_err(writing(name))
    }

    /// The same, with the folders above `path` made first.
    pub fn open_with_folders(path: &Path, pool: &Pool) -> Outcome<Self> {
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.map_err(writing(path))?;
        Self::open(Some(path), pool)
    }

    pub fn stderr() -> Outcome<Self> {
        let name = "standard error".to_owned();
        let file = unbuffered(io::stderr()).map_err(writing(&name))?;
        Ok(Self {
            name,
            is_terminal: file.is_terminal(),
            encoder: Encoder::Plain(Blocking(file)),
            staged: None,
            regions: None,
        })
    }

    /// The regular file that [`Sink::open`] would write.
    pub fn identity(path: Option<&Path>) -> Option<Identity> {
        match path.filter(|path| *path != Path::new("-")) {
            Some(path) => Identity::of_path(path),
            None => Identity::of_file(&unbuffered(io::stdout()).ok()?),
        }
    }

    fn try_open(path: Option<&Path>, name: String, pool: &Pool) -> io::Result<Self> {
        let (staged, file) = match path {
            None => (None, unbuffered(io::stdout())?),
            Some(path) => match follow_links(path)?.filter(|target| target.is_file() || !target.exists()) {
                Some(target) => StagedFile::new(&target).map(|(staged, file)| (Some(staged), file))?,
                None => (None, File::options().append(true).open(path)?),
            },
        };
        widen_pipe(&file);
        let is_terminal = file.is_terminal();
        let file = Blocking(file);
        let extension = path.and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let encoder = match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("gz") => Encoder::Packed(Packer::new(Codec::Gzip, file, pool)),
            Some("zst") => Encoder::Packed(Packer::new(Codec::Zstd, file, pool)),
            _ => Encoder::Plain(file),
        };
        Ok(Self { name, is_terminal, encoder, staged, regions: None })
    }

    /// Whether the text written so far stays invisible until the commit.
    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// Sets the next `len` bytes aside, to be filled before the next `flush`. Only a plain file that is still out of
    /// sight can do that, since it has gaps meanwhile.
    pub fn reserve(&mut self, len: usize) -> io::Result<Option<Region>> {
        if let (None, Some(_), Encoder::Plain(file)) = (&self.regions, &self.staged, &self.encoder) {
            self.regions = Regions::of(&file.0);
        }
        self.regions.as_ref().map(|regions| regions.reserve(len)).transpose()
    }

    fn trim(&mut self) -> io::Result<()> {
        self.regions.take().map_or(Ok(()), |regions| regions.trim())
    }

    pub fn commit(self) -> Outcome {
        Self::commit_all([self])
    }

    /// Finishes all of `sinks` before any of them appears.
    pub fn commit_all(sinks: impl IntoIterator<Item = Self>) -> Outcome {
        let mut staged = Vec::new();
        let mut names = Vec::new();
        for mut sink in sinks {
            sink.trim().map_err(writing(&sink.name))?;
            let file = match sink.encoder {
                Encoder::Plain(file) => Ok(file),
                Encoder::Packed(packer) => packer.finish(),
            };
            file.and_then(|file| close(file.0)).map_err(writing(&sink.name))?;
            names.extend(sink.staged.is_some().then_some(sink.name));
            staged.extend(sink.staged);
        }
        publish_files(&staged).map_err(|(place, error)| Failure::writing(&names[place], error))
    }

    /// A sink that has been given `bytes`, and waits for its commit.
    pub fn holding(path: Option<&Path>, bytes: &[u8]) -> Outcome<Self> {
        let mut sink = Self::open(path, &Pool::alone())?;
        sink.write_all(bytes).map_err(writing(&sink.name))?;
        Ok(sink)
    }

    /// Writes a whole file.
    pub fn put(path: Option<&Path>, bytes: &[u8]) -> Outcome {
        Self::holding(path, bytes)?.commit()
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.encoder {
            Encoder::Plain(file) => file,
            Encoder::Packed(packer) => packer,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.trim()?;
        self.writer().flush()
    }
}

/// Writes a report and a line break to standard output. A reader that has gone doesn't change
/// the command's exit code.
pub fn print(text: impl std::fmt::Display) -> Outcome {
    allow_closed_pipe(Sink::put(None, format!("{text}\n").as_bytes()))
}

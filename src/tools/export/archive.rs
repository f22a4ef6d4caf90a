//! A package's container: a folder or a zip, which appears whole or not at all.

use std::fs;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::engine::input::Decoding;
use crate::host::files::{StagedFile, StagedFolder, link, make_executable, publish_files, publish_folder, resolve};
use crate::host::{Failure, Outcome, Pool, WriteWith, printable, writing};
use crate::judge::{InputFile, Sources, is_runnable};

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
        writer: Box<ZipWriter<FirstError<io::BufWriter<fs::File>>>>,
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

impl Archive {
    pub fn create(path: &Path, wrapper: Wrapper<'_>) -> Outcome<Self> {
        let name = printable(path);
        let Wrapper::Zip { root } = wrapper else {
            return Ok(Self { name, container: Container::Folder(StagedFolder::at(path)?), text_bytes: 0 });
        };
        let refuse = |reason: &str| Err(unable!("{name}: {reason}"));
        let failed = |error: io::Error| Failure::writing(&name, error);
        let target = resolve(path).map_err(failed)?;
        if target.is_dir() {
            return refuse("this is a folder, but the package is a zip: name a file");
        } else if target.symlink_metadata().is_ok() && !target.is_file() {
            return refuse("something of that name exists already");
        }
        target.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let (staged, file) = StagedFile::new(&target).map_err(failed)?;
        let writer = Box::new(ZipWriter::new(FirstError::new(io::BufWriter::new(file))));
        let prefix = root.map(|root| format!("{root}/")).unwrap_or_default();
        Ok(Self { name, container: Container::Zip { writer, prefix, staged }, text_bytes: 0 })
    }

    /// A script or a binary is made executable.
    pub fn add(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        let (bytes, name) = (bytes.as_ref(), self.name.clone());
        self.add_with(path, is_runnable(bytes), false, &mut |writer| writer.write_all(bytes).map_err(writing(&name)))
    }

    /// Copies a file of any size. `look` sees all of its text.
    pub fn copy(
        &mut self,
        path: &str,
        file: &InputFile,
        decoding: Decoding,
        mut look: impl FnMut(&[u8]) + Send,
    ) -> Outcome {
        let name = self.name.clone();
        // How large a compressed file's text is cannot be told beforehand.
        let may_be_large = file.on_disk().is_none() || file.is_compressed() || file.size() > Some(1 << 31);
        self.add_with(path, file.head().is_some_and(|head| is_runnable(&head)), may_be_large, &mut |writer| {
            let mut both = WriteWith(|bytes: &[u8]| {
                look(bytes);
                writer.write_all(bytes)
            });
            file.copy_to(decoding, &Pool::alone(), &mut both, &name)
        })
    }

    /// Adds the files of a program, within `folder`.
    pub fn add_all(&mut self, folder: &str, sources: &Sources) -> Outcome {
        sources.files.iter().try_for_each(|(name, text)| self.add(&format!("{folder}/{name}"), text))
    }

    /// Gives the file at `target` a second name. Returns false in a zip, since judges' tools do not follow links there.
    pub fn link(&mut self, path: &str, target: &str) -> Outcome<bool> {
        let Container::Folder(staged) = &self.container else { return Ok(false) };
        let target = "../".repeat(path.matches('/').count()) + target;
        make_folders(staged, path)
            .and_then(|()| link(target.as_ref(), &staged.path.join(path)))
            .map(|()| true)
            .map_err(writing(&self.name))
    }

    fn add_with(
        &mut self,
        path: &str,
        is_executable: bool,
        may_be_large: bool,
        fill: &mut dyn FnMut(&mut (dyn Write + Send)) -> Outcome,
    ) -> Outcome {
        let failed = &writing(self.name.clone());
        let mut fill = |writer: &mut (dyn Write + Send)| {
            fill(&mut WriteWith(|bytes: &[u8]| {
                self.text_bytes += bytes.len() as u64;
                writer.write_all(bytes)
            }))
        };
        match &mut self.container {
            Container::Folder(staged) => {
                let target = staged.path.join(path);
                fill(&mut make_folders(staged, path).and_then(|()| fs::File::create_new(&target)).map_err(failed)?)?;
                if is_executable { make_executable(&target).map_err(failed) } else { Ok(()) }
            }
            Container::Zip { writer, prefix, .. } => {
                // A fixed date and mode, so that the same seed gives the same zip.
                let options = SimpleFileOptions::default()
                    .last_modified_time(zip::DateTime::default())
                    .compression_level(Some(2));
                let options =
                    options.unix_permissions(if is_executable { 0o755 } else { 0o644 }).large_file(may_be_large);
                writer.start_file(format!("{prefix}{path}"), options).map_err(|error| failed(error.into()))?;
                fill(writer)?;
                writer.get_ref().map_or(Ok(()), FirstError::check).map_err(failed)
            }
        }
    }

    pub fn finish(self) -> Outcome<Sizes> {
        let zip_bytes = self.container.publish().map_err(writing(&self.name))?;
        Ok(Sizes { text_bytes: self.text_bytes, zip_bytes })
    }
}

/// Makes the folders that `path` is in, one at a time, so that the root is not made again after a signal has removed it.
fn make_folders(staged: &StagedFolder, path: &str) -> io::Result<()> {
    let folders: Vec<&Path> = Path::new(path).ancestors().skip(1).collect();
    let folders = folders.iter().rev().skip(1).map(|folder| staged.path.join(folder));
    folders.filter(|folder| !folder.is_dir()).try_for_each(fs::create_dir)
}

impl Container {
    /// Returns the length of a zip.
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

/// A writer that keeps its first error for later. A zip writer finishes its file when it is dropped, and would print
/// an error of that in its own words. After an error, nothing more is written, but the position advances as if it had been.
pub struct FirstError<W> {
    writer: io::Result<W>,
    position: u64,
    len: u64,
}

impl<W> FirstError<W> {
    /// `writer` must be empty.
    pub fn new(writer: W) -> Self {
        Self { writer: Ok(writer), position: 0, len: 0 }
    }

    pub fn check(&self) -> io::Result<()> {
        self.writer.as_ref().map(drop).map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    pub fn into_inner(self) -> io::Result<W> {
        self.writer
    }

    fn attempt(&mut self, step: impl FnOnce(&mut W) -> io::Result<()>) {
        if let Ok(Err(error)) = self.writer.as_mut().map(step) {
            self.writer = Err(error);
        }
    }
}

impl<W: Write> Write for FirstError<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write_all(bytes));
        self.position += bytes.len() as u64;
        self.len = self.len.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for FirstError<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => self.len.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        self.attempt(|writer| writer.seek(to).map(drop));
        Ok(self.position)
    }
}

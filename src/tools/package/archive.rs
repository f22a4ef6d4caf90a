//! A package's container: a folder or a zip, which appears whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use zip::write::{SimpleFileOptions, ZipWriter};

use crate::host::failure::{Failure, Outcome};
use crate::host::files::Staged;
use crate::host::text::printable;

pub struct Archive {
    name: String,
    zip: Option<ZipWriter<io::BufWriter<fs::File>>>,
    staged: Staged,
}

impl Archive {
    pub fn create(path: &Path, zipped: bool) -> Outcome<Self> {
        let name = printable(path);
        let refuse = |reason: &str| Err(Failure::unable(format!("{name}: {reason}")));
        let failed = |error: io::Error| Failure::writing(&name, error);
        // A link is followed, so that what it points to is replaced and it is not.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed)?;
        let target: std::path::PathBuf = target.components().collect();
        match fs::read_dir(&target).map(|mut entries| entries.next().is_none()) {
            Ok(false) => return refuse("the folder is not empty"),
            Ok(true) if zipped => return refuse("this is a folder, but the package is a zip: name a file"),
            Err(_) if target.symlink_metadata().is_ok() && !(zipped && target.is_file()) => {
                return refuse("something of that name exists already");
            }
            _ => {}
        }
        target.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let (staged, zip) = if zipped {
            let (staged, file) = Staged::file(&target).map_err(failed)?;
            (staged, Some(ZipWriter::new(io::BufWriter::new(file))))
        } else {
            (Staged::folder(&target).map_err(failed)?, None)
        };
        Ok(Self { name, zip, staged })
    }

    pub fn add(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        self.try_add(path, bytes.as_ref()).map_err(|error| Failure::writing(&self.name, error))
    }

    fn try_add(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let Some(zip) = &mut self.zip else {
            // One folder at a time, so that nothing comes back after a signal has removed the root.
            let folders: Vec<&Path> = Path::new(path).ancestors().skip(1).collect();
            for folder in folders
                .iter()
                .rev()
                .skip(1)
                .map(|folder| self.staged.path.join(folder))
                .filter(|folder| !folder.is_dir())
            {
                fs::create_dir(folder)?;
            }
            return fs::write(self.staged.path.join(path), bytes);
        };
        // A fixed date and mode, so that the same seed gives the same zip.
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default()).unix_permissions(0o644);
        zip.start_file(path, options.compression_level(Some(2)))?;
        zip.write_all(bytes)
    }

    pub fn finish(self) -> Outcome {
        let flushed = self.zip.map_or(Ok(()), |zip| zip.finish()?.flush());
        flushed.and_then(|()| Staged::publish(vec![self.staged])).map_err(|error| Failure::writing(&self.name, error))
    }
}

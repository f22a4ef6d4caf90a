//! The files of a folder or a zip, but for hidden ones, and looking them up by name.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::conventions::{TestName, letter_cases};
use crate::engine::input::{ZipEntry, is_zip};
use crate::host::files::without_dots;
use crate::host::read::Stamp;
use crate::host::{Failure, Outcome, printable};
use crate::judge::inputs::InputFile;

/// The list of a zip's entries is held in memory.
const MOST_ENTRIES: usize = 200_000;

#[derive(Debug)]
pub struct Listed {
    /// The path within the folder or zip. It never leads outside.
    pub relative: PathBuf,
    pub file: InputFile,
    /// Whether the entry may be a folder that could not be searched, and so may hide tests whatever its name.
    pub may_hide_tests: bool,
}

/// Whether `path` is a folder or a zip.
pub fn is_tree(path: &Path) -> bool {
    let file = InputFile::new(path);
    !file.is_stdin() && path.is_dir() || file.head().is_some_and(|head| is_zip(&head))
}

/// In order of name.
pub fn list(tree: &Path) -> Outcome<Vec<Listed>> {
    if tree.is_dir() { Ok(list_folder(tree, usize::MAX)) } else { list_zip(tree) }
}

/// macOS puts a `._1.in` beside `1.in`, and in a zip gathers those in `__MACOSX`.
fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name.eq_ignore_ascii_case("__MACOSX")
}

/// Down to `depth` folders below.
pub fn list_folder(folder: &Path, depth: usize) -> Vec<Listed> {
    let walk = WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()));
    let listed = entries.filter_map(|entry| {
        let (file, may_hide_tests) = match entry {
            Ok(entry) if entry.file_type().is_dir() => return None,
            Ok(entry) if entry.file_type().is_file() => (InputFile::new(entry.path()), false),
            // Reading a FIFO that the user did not name could wait for ever.
            Ok(entry) => {
                let cause = "this is a FIFO, socket or device, and those are read only when they are named";
                let failure = unable!("{}: {cause}", printable(entry.path()));
                (InputFile::refused(entry.path(), failure), false)
            }
            Err(error) => {
                // An error with no I/O cause is a link to a parent folder, whose files are found anyway.
                let path = error.path().unwrap_or(folder);
                let cause = error.io_error()?;
                if error.depth() > 0 && path.file_name().is_some_and(is_hidden) {
                    return None;
                }
                let link = path.read_link().ok().filter(|_| cause.kind() != io::ErrorKind::PermissionDenied);
                let through = link.as_ref().map(|link| format!("it links to {}: ", printable(link)));
                let failure = Failure::reading(printable(path), format!("{}{cause}", through.unwrap_or_default()));
                (InputFile::refused(path, failure), link.is_none() || path.exists())
            }
        };
        Some(Listed { relative: file.path().strip_prefix(folder).ok()?.to_owned(), file, may_hide_tests })
    });
    listed.collect()
}

fn list_zip(path: &Path) -> Outcome<Vec<Listed>> {
    let refuse = |cause: String| at_fault!("{}: {cause}", printable(path));
    let damaged = |error: ZipError| match error {
        ZipError::Io(error) if error.raw_os_error().is_some() => Failure::reading(printable(path), error),
        _ => refuse(format!("the zip is damaged or cut short ({error})")),
    };
    let file = File::open(path).map_err(|error| damaged(error.into()))?;
    let stamp = Stamp::of(&file.metadata().map_err(|error| damaged(error.into()))?);
    let mut room = stamp.len;
    // The crate seeks before each entry, which empties the buffer.
    let mut zip = ZipIterable::try_new(BufReader::with_capacity(512, file), Default::default()).map_err(damaged)?;
    if zip.len() > MOST_ENTRIES {
        let len = zip.len();
        return Err(refuse(format!("the zip has {len} entries, and the limit is {MOST_ENTRIES}: unpack it first")));
    }
    let shared = Arc::<Path>::from(path);
    let mut files = Vec::new();
    for listed in zip.files().map_err(damaged)? {
        let listed = listed.map_err(damaged)?;
        let overlap = || refuse("the zip is damaged: its entries hold more than it has room for".to_owned());
        room = room.checked_sub(listed.compressed_size()).ok_or_else(overlap)?;
        // Some of Windows's tools write backslashes.
        let name = listed.name().map_err(damaged)?.replace('\\', "/");
        if !name.ends_with('/') {
            files.extend(list_entry(name.as_ref(), ZipEntry { zip: Arc::clone(&shared), stamp, listed }));
        }
    }
    files.sort_by(|a: &Listed, b| a.relative.cmp(&b.relative));
    Ok(files)
}

fn list_entry(name: &Path, entry: ZipEntry) -> Option<Listed> {
    let parts = name.components().filter(|part| *part != Component::CurDir);
    let relative: PathBuf = parts.clone().filter(|part| matches!(part, Component::Normal(_))).collect();
    let leads_outside = !parts.eq(relative.components());
    if !leads_outside && relative.iter().any(is_hidden) {
        return None;
    }
    let path = entry.zip.join(&relative);
    let cause = match entry.obstacle() {
        _ if leads_outside => format!("its name, {}, leads outside the zip", printable(name)),
        Some(obstacle) => format!("{obstacle}: unpack the zip first"),
        None => return Some(Listed { relative, file: InputFile::zipped(path, entry), may_hide_tests: false }),
    };
    let failure = at_fault!("{}: {cause}", printable(&path));
    Some(Listed { relative, file: InputFile::refused(&path, failure), may_hide_tests: false })
}

/// An index of files by name. Each folder is read once, when a name in it is first looked up.
#[derive(Debug, Default)]
pub struct Catalog {
    files: HashMap<Vec<u8>, Vec<InputFile>>,
    folders: HashSet<PathBuf>,
}

fn key(path: &Path) -> Vec<u8> {
    without_dots(TestName::new(path).path()).as_os_str().as_encoded_bytes().to_ascii_lowercase()
}

impl Catalog {
    /// Starts with all the files of some folders.
    pub fn of(listed: &[Listed]) -> Self {
        let mut catalog = Self::default();
        for Listed { file, .. } in listed {
            catalog.folders.extend(file.path().parent().map(without_dots));
            catalog.files.entry(key(file.path())).or_default().push(file.clone());
        }
        catalog
    }

    /// The files that go by any of `names`, each once.
    pub fn find(&mut self, names: &[PathBuf]) -> Vec<InputFile> {
        let mut found = Vec::new();
        let mut asked = Vec::new();
        for name in names {
            name.parent().into_iter().for_each(|folder| self.read(folder));
            let key = key(name);
            let Some(files) = self.files.get(&key).filter(|_| !asked.contains(&key)) else { continue };
            // `A.in` and `a.in` may each have an answer.
            let is_exact = |file: &&InputFile| without_dots(TestName::new(file.path()).path()) == without_dots(name);
            let any_is_exact = files.iter().any(|file| is_exact(&file));
            found.extend(files.iter().filter(|file| !any_is_exact || is_exact(file)).cloned());
            asked.push(key);
        }
        found
    }

    fn read(&mut self, folder: &Path) {
        if !self.folders.insert(without_dots(folder)) {
            return;
        }
        let folder = if folder == Path::new("") { Path::new(".") } else { folder };
        let name = folder.file_name().and_then(|name| name.to_str());
        let respelt = name.into_iter().flat_map(letter_cases).map(|name| folder.with_file_name(name));
        let Some(real) = std::iter::once(folder.to_owned()).chain(respelt).find(|folder| folder.is_dir()) else {
            return;
        };
        let is_new = real == folder || self.folders.insert(without_dots(&real));
        for Listed { file, .. } in is_new.then(|| list_folder(&real, 1)).into_iter().flatten() {
            // Where letter case plays no part, one folder has many names.
            let files = self.files.entry(key(file.path())).or_default();
            if !files.iter().any(|known| known.place() == file.place()) {
                files.push(file);
            }
        }
    }
}

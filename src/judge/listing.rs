//! The files of a folder or a zip.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::inputs::InputFile;
use crate::engine::input::{ZipEntry, is_zip};
use crate::host::read::Stamp;
use crate::host::{Failure, Outcome, Pool, printable};

/// The list of a zip's entries is held in memory.
const MOST_ENTRIES: usize = 200_000;

/// A longer chain of links is taken for a loop.
const MOST_LINKS: usize = 40;
const LONGEST_LINK: u64 = 4096;

#[derive(Debug, Clone)]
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

/// In order of name, and without the hidden ones.
pub fn list(tree: &Path) -> Outcome<Vec<Listed>> {
    if tree.is_dir() {
        return Ok(list_folder(tree, usize::MAX));
    }
    Ok(list_zip(tree)?.into_iter().filter(|listed| !listed.is_hidden()).collect())
}

impl Listed {
    pub fn is_hidden(&self) -> bool {
        self.relative.iter().any(is_hidden)
    }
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

/// In order of name. A link stands for the file or the folder that it leads to.
pub fn list_zip(path: &Path) -> Outcome<Vec<Listed>> {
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
    let mut links = BTreeMap::new();
    for listed in zip.files().map_err(damaged)? {
        let listed = listed.map_err(damaged)?;
        let overlap = || refuse("the zip is damaged: its entries hold more than it has room for".to_owned());
        room = room.checked_sub(listed.compressed_size()).ok_or_else(overlap)?;
        // Some of Windows's tools write backslashes.
        let name = listed.name().map_err(damaged)?.replace('\\', "/");
        let entry = ZipEntry { zip: Arc::clone(&shared), stamp, listed };
        let target = entry.listed.is_symlink().then(|| link_target(&entry).ok()).flatten();
        if !name.ends_with('/') {
            let listed = list_entry(name.as_ref(), entry);
            links.extend(target.map(|target| (listed.relative.clone(), target)));
            files.push(listed);
        }
    }
    files.sort_by(|a: &Listed, b| a.relative.cmp(&b.relative));
    if links.is_empty() {
        return Ok(files);
    }
    let mut followed = Vec::new();
    for listed in &files {
        follow(&files, &links, listed, listed.relative.clone(), 0, &mut |relative, file| {
            let file = file.renamed(path.join(&relative));
            followed.push(Listed { relative, file, may_hide_tests: false });
            followed.len() <= MOST_ENTRIES
        })
        .ok_or_else(|| refuse(format!("the zip's links lead to over {MOST_ENTRIES} files: unpack it first")))?;
    }
    Ok(followed)
}

fn link_target(link: &ZipEntry) -> io::Result<PathBuf> {
    let text = link.unpack(File::open(&link.zip)?.into(), Arc::default(), &Pool::alone())?;
    io::read_to_string(io::Read::take(text, LONGEST_LINK)).map(PathBuf::from)
}

/// The path that `path` leads to within a zip that has these `links`. `None` if it leads outside, or in a circle.
fn resolve(path: &Path, links: &BTreeMap<PathBuf, PathBuf>) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    let mut waiting = Vec::from_iter(path.components().rev());
    let mut followed = 0;
    while let Some(part) = waiting.pop() {
        match part {
            Component::Normal(name) => resolved.push(name),
            Component::CurDir => {}
            Component::ParentDir if resolved.pop() => {}
            _ => return None,
        }
        if let Some(target) = links.get(&resolved) {
            followed += 1;
            (followed <= MOST_LINKS && resolved.pop()).then_some(())?;
            waiting.extend(target.components().rev());
        }
    }
    Some(resolved)
}

/// Calls `each` with the files that `listed` stands for, under `name`. Returns `None` once `each` has returned false.
fn follow(
    files: &[Listed],
    links: &BTreeMap<PathBuf, PathBuf>,
    listed: &Listed,
    name: PathBuf,
    depth: usize,
    each: &mut dyn FnMut(PathBuf, &InputFile) -> bool,
) -> Option<()> {
    let is_followed = links.contains_key(&listed.relative) && depth < MOST_LINKS;
    let Some(target) = is_followed.then(|| resolve(&listed.relative, links)).flatten() else {
        return each(name, &listed.file).then_some(());
    };
    // The files of a folder that the link is in are found anyway.
    if listed.relative.starts_with(&target) {
        return Some(());
    }
    let start = files.partition_point(|file| file.relative < target);
    let mut within =
        files[start..].iter().map_while(|file| Some((file, file.relative.strip_prefix(&target).ok()?))).peekable();
    if within.peek().is_none() {
        return each(name, &listed.file).then_some(());
    }
    within.try_for_each(|(file, rest)| follow(files, links, file, name.iter().chain(rest).collect(), depth + 1, each))
}

fn list_entry(name: &Path, entry: ZipEntry) -> Listed {
    let parts = name.components().filter(|part| *part != Component::CurDir);
    let is_name = |part: &Component<'_>| matches!(part, Component::Normal(_));
    let leads_outside = !parts.clone().all(|part| is_name(&part));
    // Such an entry must be reported, also if it passes through a hidden folder.
    let is_shown = |part: &Component<'_>| !leads_outside || !is_hidden(part.as_os_str());
    let relative: PathBuf = parts.filter(is_name).filter(is_shown).collect();
    let path = entry.zip.join(&relative);
    let cause = match entry.obstacle() {
        _ if leads_outside => format!("its name, {}, leads outside the zip", printable(name)),
        Some(obstacle) => format!("{obstacle}: unpack the zip first"),
        None if entry.listed.is_symlink() => "it is a symbolic link to nothing that the zip holds".to_owned(),
        None => return Listed { relative, file: InputFile::zipped(path, entry), may_hide_tests: false },
    };
    let failure = at_fault!("{}: {cause}", printable(&path));
    Listed { relative, file: InputFile::refused(&path, failure), may_hide_tests: false }
}

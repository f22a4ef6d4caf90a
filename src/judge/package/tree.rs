//! A package's files. Of a zip, all but the tests are unpacked: those are read where they are.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::expected::MANIFEST;
use super::format::{METADATA, TIME_LIMIT_FILE};
use crate::host::files::{resolve, without_dots};
use crate::host::{Failure, Outcome, parse_yaml, printable, read_text, reading, size};
use crate::judge::build::Language;
use crate::judge::scratch::ScratchFolder;

const LONGEST_TEXT: usize = 256 << 10;
const MOST_UNPACKED: u64 = 256_000_000;
const MOST_ENTRIES: usize = 200_000;

#[derive(Debug)]
pub struct PackageTree {
    /// The folder or zip, and what messages call it.
    pub origin: PathBuf,
    pub name: String,
    /// The folder within a zip that holds everything, if there is one.
    pub top: PathBuf,
    folder: PathBuf,
    _unpacked: Option<ScratchFolder>,
}

/// Whether a path within a package is that of a program or of settings. Commands read only those files and the tests.
fn describes_problem(relative: &Path) -> bool {
    let first = relative.iter().next().unwrap_or_default().to_string_lossy();
    let starts = ["input_", "output_validator", "submissions", "probes", "include", TIME_LIMIT_FILE, MANIFEST];
    starts.iter().any(|start| first.starts_with(start))
        || relative.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "ini")
}

impl PackageTree {
    pub fn open(path: &Path) -> Outcome<Self> {
        let origin = PathBuf::from_iter(path.components());
        let name = printable(&origin);
        let folder = origin.clone();
        let mut tree = Self { origin, name, top: PathBuf::new(), folder, _unpacked: None };
        if !path.is_dir() {
            tree.folder = tree._unpacked.insert(ScratchFolder::new()?).root().to_owned();
            tree.unpack().map_err(|cause| Failure::reading(&tree.name, cause))?;
        }
        if ![METADATA, MANIFEST].iter().any(|file| tree.path(file).exists()) {
            let remedy = "tests go after PROBLEM, which is a game, a .ctd script, a package or `any`";
            return Err(unable!("{} is not a package, since it has no {METADATA}: {remedy}", tree.name));
        }
        Ok(tree)
    }

    fn unpack(&mut self) -> io::Result<()> {
        let mut zip = zip::ZipArchive::new(BufReader::new(File::open(&self.origin)?))?;
        if zip.len() > MOST_ENTRIES {
            return Err(io::Error::other(format!("it has over {MOST_ENTRIES} entries: unpack it first")));
        }
        // Some of Windows's tools write backslashes.
        let names = (0..zip.len()).map(|index| Ok(zip.by_index_raw(index)?.name()?.replace('\\', "/")));
        let names = names.collect::<io::Result<Vec<String>>>()?;
        let paths = Vec::from_iter(names.iter().map(|name| without_dots(name.as_ref())));
        let tops = paths.iter().filter(|path| path.ends_with(METADATA) && path.components().count() <= 2);
        self.top = match Vec::from_iter(tops.filter_map(|path| path.parent()))[..] {
            ref all if all.is_empty() || all.contains(&Path::new("")) => PathBuf::new(),
            [only] => only.to_owned(),
            _ => return Err(io::Error::other("it holds several packages: unpack it, and name one")),
        };

        let mut room = MOST_UNPACKED;
        for (index, (name, path)) in names.iter().zip(&paths).enumerate() {
            let Ok(relative) = path.strip_prefix(&self.top) else { continue };
            if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::Error::other(format!("the name {} leads outside the zip", printable(name))));
            }
            let target = self.folder.join(relative);
            if name.ends_with('/') || relative.starts_with("__MACOSX") {
                continue;
            }
            // A folder is made even if its files are not unpacked, so that a command can report it as not checked.
            fs::create_dir_all(target.parent().unwrap_or(&self.folder))?;
            if describes_problem(relative) {
                let entry = zip.by_index(index)?;
                if entry.is_symlink() {
                    return Err(io::Error::other(format!("{} is a link: unpack the zip first", printable(name))));
                }
                let mut options = File::options();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600 | entry.unix_mode().unwrap_or(0) & 0o100);
                let mut file = options.write(true).create(true).truncate(true).open(target)?;
                let len = io::copy(&mut entry.take(room + 1), &mut file)?;
                let excess =
                    || io::Error::other(format!("its programs take over {}: unpack it first", size(MOST_UNPACKED)));
                room = room.checked_sub(len).ok_or_else(excess)?;
            }
        }
        Ok(())
    }

    /// The paths of the programs and settings in `folder`, at any depth.
    pub fn descriptions(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(self.path(folder)).follow_links(true).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name() != ".git").flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        let names = files.filter_map(|file| Some(file.path().strip_prefix(&self.folder).ok()?.to_owned()));
        names.filter(|name| describes_problem(name))
    }

    pub fn short_name(&self) -> String {
        short_name(&self.origin, !self.origin.is_dir())
    }

    /// The zip, or else the folder's programs and settings.
    pub fn files(&self) -> Vec<PathBuf> {
        let within = self.origin.is_dir().then(|| self.descriptions("").map(|name| self.origin.join(name)));
        within.map_or_else(|| vec![self.origin.clone()], Iterator::collect)
    }

    pub fn input_validators(&self) -> Outcome<Vec<String>> {
        Ok([self.list("input_validators")?, self.list("input_format_validators")?].concat())
    }

    /// Where a file of the package can be read.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// What messages call it.
    pub fn title(&self, name: &str) -> String {
        printable(self.origin.join(&self.top).join(name))
    }

    /// The entries of `folder` that are not hidden, in order, each by its path within the package.
    pub fn list(&self, folder: &str) -> Outcome<Vec<String>> {
        let path = self.path(folder);
        if !path.is_dir() {
            return Ok(Vec::new());
        }
        let names = fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>());
        let mut names = names.map_err(reading(self.title(folder)))?;
        names.retain(|name| !name.as_encoded_bytes().starts_with(b".") && name != "__pycache__");
        names.sort();
        Ok(names.iter().map(|name| format!("{folder}/{}", name.display()).trim_start_matches('/').to_owned()).collect())
    }

    pub fn read(&self, name: &str) -> Outcome<Vec<u8>> {
        read_text(&self.path(name), &self.title(name), LONGEST_TEXT)
    }

    /// Reads a YAML map, after passing its text through `edit`. Returns null if the file is empty or missing.
    pub fn yaml(&self, name: &str, edit: impl Fn(&[u8]) -> Vec<u8>) -> Outcome<Value> {
        if !self.path(name).exists() {
            return Ok(Value::Null);
        }
        let invalid = |cause: &dyn std::fmt::Display| unable!("{}: {}", self.title(name), printable(cause.to_string()));
        let value: Value = parse_yaml(&edit(&self.read(name)?)).map_err(|error| invalid(&error))?;
        if value.is_object() || value.is_null() { Ok(value) } else { Err(invalid(&"expected lines of `key: value`")) }
    }
}

/// The name that judges give a package: that of its zip, or of its folder, which may be given as `.`.
pub fn short_name(path: &Path, is_zip: bool) -> String {
    let folder = resolve(path).unwrap_or_default();
    if is_zip { path.file_stem() } else { folder.file_name() }.unwrap_or_default().to_string_lossy().into_owned()
}

/// The files of a program that is a folder, or the one file that it is.
pub fn program_files(program: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let walk = WalkDir::new(program).follow_links(true).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()))
}

pub fn has_scripts(program: &Path) -> bool {
    ["build", "run"].iter().any(|script| program.join(script).is_file())
}

pub fn language(program: &Path) -> Option<&'static Language> {
    program_files(program).filter_map(|entry| Language::of(entry.ok()?.path())).min()
}

pub fn is_program(path: &Path) -> bool {
    has_scripts(path) || language(path).is_some()
}

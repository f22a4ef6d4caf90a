//! A package's files. Of a zip, only the programs and settings are unpacked: the tests are read where they are.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use indexmap::IndexMap;
use serde_json::Value;
use walkdir::WalkDir;

use super::expected::MANIFEST;
use super::format::{DOMJUDGE_SETTINGS, METADATA, POLYGON_SETTINGS, TIME_LIMIT_FILE};
use crate::engine::input::Decoding;
use crate::host::files::resolve;
use crate::host::{
    Failure, Outcome, Pool, WriteWith, Yaml, lock, parse_yaml, printable, read_text, reading, size, writing,
};
use crate::judge::build::as_unable;
use crate::judge::inputs::InputFile;
use crate::judge::listing::{Listed, list_folder, list_zip};
use crate::judge::scratch::ScratchFolder;

/// `generators.yaml` and `problem.xml` list every test, and the first may hold small ones whole.
const LONGEST_TEXT: usize = 4 << 20;
const MOST_UNPACKED: u64 = 256_000_000;
/// A folder that has one of these files is a package.
const MARKS: [&str; 4] = [METADATA, POLYGON_SETTINGS, DOMJUDGE_SETTINGS, MANIFEST];

#[derive(Debug)]
pub struct PackageTree {
    /// The folder or zip, and what messages call it.
    pub origin: PathBuf,
    pub name: String,
    /// The folder within a zip that holds everything, if there is one.
    top: PathBuf,
    folder: PathBuf,
    /// A zip's files, and the folder that some of them were unpacked to.
    zipped: Option<(Vec<Listed>, ScratchFolder)>,
    /// The files of the tests that were generated, by the names that they would have in the package.
    made: Mutex<BTreeMap<String, InputFile>>,
}

/// Whether a path within a package is that of a program or of settings. Commands read only those files and the tests.
fn describes_problem(relative: &Path) -> bool {
    const FOLDERS: &str = "input_ output_validator answer_validators static_validator graders generators submissions \
        probes include files solutions check";
    let has_extension =
        |path: &Path, ends: &[&str]| path.extension().is_some_and(|own| ends.iter().any(|end| own == *end));
    let first = relative.iter().next().unwrap_or_default().to_string_lossy();
    let is_program = FOLDERS.split(' ').chain([TIME_LIMIT_FILE, MANIFEST]).any(|start| first.starts_with(start));
    is_program && !has_extension(relative, &["exe"])
        || has_extension(relative, &["yaml", "yml", "ini", "xml"])
        || relative.ancestors().skip(1).any(|folder| has_extension(folder, &["files"]))
}

pub fn is_package(folder: &Path) -> bool {
    MARKS.iter().any(|file| folder.join(file).exists())
}

/// A zip that cannot be read counts too, so that it is reported and not passed over.
pub fn is_zipped_package(path: &Path) -> bool {
    let is_named = path.extension().is_some_and(|own| ["zip", "kpp"].iter().any(|end| own.eq_ignore_ascii_case(end)));
    is_named && list_zip(path).map_or(true, |files| files.iter().any(|file| is_mark(&file.relative)))
}

/// Whether a zip's file marks the zip, or the folder at its top, as a package.
fn is_mark(path: &Path) -> bool {
    path.iter().count() <= 2 && MARKS.iter().any(|mark| path.ends_with(mark))
}

/// A path within a package, with the separator that the formats use on every system.
pub fn slashed(relative: &Path) -> String {
    Vec::from_iter(relative.iter().map(|part| part.to_string_lossy())).join("/")
}

impl PackageTree {
    pub fn open(path: &Path) -> Outcome<Self> {
        let origin = PathBuf::from_iter(path.components());
        let name = printable(&origin);
        let folder = origin.clone();
        let mut tree = Self { origin, name, top: PathBuf::new(), folder, zipped: None, made: Mutex::default() };
        if !path.is_dir() {
            tree.unpack().map_err(as_unable)?;
        }
        if !is_package(&tree.folder) {
            let remedy = "tests go after PROBLEM, which is a game, a .ctd script, a package or `any`";
            return Err(unable!(
                "{} is not a package, since it has no {METADATA} or {POLYGON_SETTINGS}: {remedy}",
                tree.name
            ));
        }
        Ok(tree)
    }

    fn unpack(&mut self) -> Outcome {
        let listed = list_zip(&self.origin)?;
        let mut tops = Vec::from_iter(
            listed.iter().map(|file| &*file.relative).filter(|path| is_mark(path)).filter_map(Path::parent),
        );
        tops.dedup();
        self.top = match tops[..] {
            _ if tops.is_empty() || tops.contains(&Path::new("")) => PathBuf::new(),
            [only] => only.to_owned(),
            _ => return Err(unable!("{}: it holds several packages: unpack it, and name its folder", self.name)),
        };
        let within =
            |file: Listed| Some(Listed { relative: file.relative.strip_prefix(&self.top).ok()?.into(), ..file });
        let mut listed = Vec::from_iter(listed.into_iter().filter_map(within));
        listed.retain(|file| !file.is_hidden() || file.relative == Path::new(TIME_LIMIT_FILE));

        let scratch = ScratchFolder::new()?;
        let mut room = MOST_UNPACKED;
        let pool = Pool::alone();
        for Listed { relative, file, .. } in &listed {
            let target = scratch.root().join(relative);
            // A folder is made even if its files are not unpacked, so that a command can report it as not checked.
            fs::create_dir_all(target.parent().unwrap_or(scratch.root())).map_err(writing(&target))?;
            if describes_problem(relative) {
                let mut copy = File::create(&target).map_err(writing(&target))?;
                let excess = || format!("the zip's programs take over {}: unpack it first", size(MOST_UNPACKED));
                let mut bounded = WriteWith(|bytes: &[u8]| {
                    room = room.checked_sub(bytes.len() as u64).ok_or_else(|| std::io::Error::other(excess()))?;
                    copy.write_all(bytes)
                });
                file.copy_to(Decoding::NONE, &pool, &mut bounded, &file.name())?;
            }
        }
        self.folder = scratch.root().to_owned();
        self.zipped = Some((listed, scratch));
        Ok(())
    }

    /// Every file that is not hidden, and each test that has been generated, in order of their paths.
    pub fn listing(&self) -> Vec<Listed> {
        let mut listed =
            self.zipped.as_ref().map_or_else(|| list_folder(&self.origin, usize::MAX), |(all, _)| all.clone());
        let made = lock(&self.made);
        listed.retain(|file| !made.contains_key(&slashed(&file.relative)));
        listed.extend(made.iter().map(|(name, file)| Listed {
            relative: name.into(),
            file: file.clone(),
            may_hide_tests: false,
        }));
        listed.sort_by(|a, b| a.relative.cmp(&b.relative));
        listed
    }

    /// [`Self::listing`], for looking files up by their paths.
    pub fn files_by_name(&self) -> BTreeMap<String, InputFile> {
        self.listing().into_iter().map(|listed| (slashed(&listed.relative), listed.file)).collect()
    }

    /// Makes `file` appear in the package as `name`. The package itself is not changed.
    pub fn add_made(&self, name: &str, file: &InputFile) -> InputFile {
        let file = file.renamed(self.shown_path(name));
        lock(&self.made).insert(name.to_owned(), file.clone());
        file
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

    /// Where a program or the settings of this name can be read.
    pub fn path(&self, name: &str) -> PathBuf {
        let made = lock(&self.made).get(name).and_then(|file| file.on_disk().map(Path::to_owned));
        made.unwrap_or_else(|| self.folder.join(name))
    }

    /// The path that messages show for a file.
    pub fn shown_path(&self, name: &str) -> PathBuf {
        self.origin.join(&self.top).join(name)
    }

    pub fn title(&self, name: &str) -> String {
        printable(self.shown_path(name))
    }

    /// An error in the file of this `name`.
    pub fn malformed(&self, name: &str, cause: impl std::fmt::Display) -> Failure {
        unable!("{}: {}", self.title(name), printable(cause.to_string()))
    }

    /// The entries of `folder` that are not hidden, in order, each by its path within the package.
    pub fn list(&self, folder: &str) -> Outcome<Vec<String>> {
        let path = self.path(folder);
        if !path.is_dir() {
            return Ok(Vec::new());
        }
        let names = fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>());
        let mut names = names.map_err(reading(self.title(folder)))?;
        names.retain(|name| !is_left_over(name));
        names.sort();
        Ok(names.iter().map(|name| format!("{folder}/{}", name.display()).trim_start_matches('/').to_owned()).collect())
    }

    pub fn read(&self, name: &str) -> Outcome<Vec<u8>> {
        read_text(&self.path(name), &self.title(name), LONGEST_TEXT)
    }

    /// The files of a program that is a folder, or the one file that it is, each by its name within the program.
    pub fn read_program(&self, name: &str) -> Outcome<IndexMap<String, Vec<u8>>> {
        let program = self.path(name);
        let walk = WalkDir::new(&program).follow_links(true).sort_by_file_name().into_iter();
        let mut files = IndexMap::new();
        let mut bytes = 0;
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_over(entry.file_name())) {
            let entry = entry.map_err(reading(self.title(name)))?;
            let Some(len) = entry.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()) else {
                continue;
            };
            bytes += len;
            if bytes > MOST_UNPACKED {
                return Err(self.malformed(name, format!("a program may take at most {}", size(MOST_UNPACKED))));
            }
            let within = entry.path().strip_prefix(&program).expect("it is within");
            let own = slashed(if entry.depth() == 0 { entry.file_name().as_ref() } else { within });
            files.insert(own, fs::read(entry.path()).map_err(reading(self.title(name)))?);
        }
        Ok(files)
    }

    /// Reads a YAML map. Returns null if the file is empty or missing.
    pub fn yaml(&self, name: &str) -> Outcome<Value> {
        if self.path(name).exists() { self.parse_yaml(name, &self.read(name)?) } else { Ok(Value::Null) }
    }

    pub fn parse_yaml(&self, name: &str, text: &[u8]) -> Outcome<Value> {
        let Yaml(value) = parse_yaml(text).map_err(|error| self.malformed(name, error))?;
        if value.is_object() || value.is_null() {
            Ok(value)
        } else {
            Err(self.malformed(name, "expected lines of `key: value`"))
        }
    }
}

/// Whether a file is one that tools leave behind, and no part of the package.
fn is_left_over(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__pycache__"
}

/// The name that judges give a package: that of its zip, or of its folder, which may be given as `.`.
pub fn short_name(path: &Path, is_zip: bool) -> String {
    let folder = resolve(path).unwrap_or_default();
    if is_zip { path.file_stem() } else { folder.file_name() }.unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a path that a package's settings give stays within the package.
pub fn is_within(path: &str) -> bool {
    let mut depth = 0;
    Path::new(path).components().all(|part| {
        depth += match part {
            std::path::Component::Normal(_) => 1,
            std::path::Component::CurDir => 0,
            std::path::Component::ParentDir => -1,
            _ => return false,
        };
        depth >= 0
    }) && depth > 0
}

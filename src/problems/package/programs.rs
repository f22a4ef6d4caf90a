//! Building a package's programs. Each is copied first, with the constants in place, so the package is never changed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use walkdir::WalkDir;

use super::KattisPackage;
use crate::host::build::{Executable, Language, Toolchain};
use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::scratch_folder;
use crate::host::process::{Bounds, Run};
use crate::host::sync::lock;
use crate::problems::definition::Invocation;

/// Keeps the copies for as long as the package is open.
#[derive(Debug, Default)]
pub struct BuildFolders(Mutex<Vec<Guard>>);

#[derive(Debug)]
pub struct BuiltProgram {
    /// That of its file or folder.
    pub name: String,
    pub executable: Executable,
    folder: PathBuf,
}

impl BuiltProgram {
    /// It runs in its own copy of its folder.
    pub fn invocation(&self, arguments: Vec<String>, bounds: Bounds) -> Invocation {
        let run = Run { bounds, ..self.executable.with_arguments(arguments).within(&self.folder) };
        Invocation { name: self.name.clone(), run }
    }
}

/// The files of a program that is a folder, or the one file that it is.
pub fn files(program: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let walk = WalkDir::new(program).follow_links(true).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()))
}

fn has_scripts(program: &Path) -> bool {
    ["build", "run"].iter().any(|script| program.join(script).is_file())
}

fn language(program: &Path) -> Option<Language> {
    files(program).filter_map(|entry| Language::of(entry.ok()?.path())).min()
}

pub fn is_program(path: &Path) -> bool {
    has_scripts(path) || language(path).is_some()
}

/// Judges run Python with PyPy, and time limits are set by that.
fn judges_python() -> &'static str {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if std::env::split_paths(&path).any(|folder| folder.join("pypy3").is_file()) { "pypy3" } else { "python3" }
}

impl KattisPackage {
    pub(super) fn toolchain_for(&self, is_submission: bool) -> Toolchain {
        let usual = Toolchain { bounds: self.metadata.compilation, ..Toolchain::new(self.rights.clone()) };
        if is_submission { Toolchain { python: judges_python(), ..usual } } else { usual }
    }

    fn copy(&self, program: &Path, to: &Path) -> io::Result<()> {
        for entry in files(program) {
            let entry = entry?;
            let target = to.join(if entry.depth() == 0 {
                entry.file_name().as_ref()
            } else {
                entry.path().strip_prefix(program).expect("it is within")
            });
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            // A new file, since an included one may replace one that is read-only.
            fs::remove_file(&target).ok();
            fs::write(&target, self.metadata.substitute(&fs::read(entry.path())?))?;
            fs::set_permissions(&target, fs::metadata(entry.path())?.permissions())?;
        }
        Ok(())
    }

    /// `None` if it is in no known language.
    pub(super) fn build_program(&self, name: &str, is_submission: bool) -> Outcome<Option<BuiltProgram>> {
        let (source, title) = (self.tree.path(name), self.tree.title(name));
        let (has_scripts, language) = (!is_submission && has_scripts(&source), language(&source));
        if !has_scripts && language.is_none() {
            return Ok(None);
        }
        if let Some(most) = self.metadata.code_limit.filter(|_| is_submission) {
            let bytes: u64 = files(&source).flatten().flat_map(|file| file.metadata()).map(|file| file.len()).sum();
            if bytes > most {
                return Err(Failure::at_fault(format!("{title} has {bytes} bytes, and limits.code allows {most}")));
            }
        }
        let toolchain = self.toolchain_for(is_submission);
        let copied = scratch_folder(&std::env::temp_dir()).and_then(|(folder, guard)| {
            lock(&self.build_folders.0).push(guard);
            self.copy(&source, &folder)?;
            let included =
                language.filter(|_| is_submission).into_iter().flat_map(|language| [language.code(), "default"]);
            let included =
                included.map(|code| self.tree.path(&format!("include/{code}"))).find(|folder| folder.is_dir());
            included.map_or(Ok(()), |included| self.copy(&included, &folder))?;
            std::path::absolute(folder)
        });
        let folder = copied
            .map_err(|error| Failure::unable(format!("{title}: cannot copy it to the temporary folder: {error}")))?;
        let executable = match language.filter(|_| !has_scripts) {
            None => Executable::of_scripts(&folder, &title, &toolchain)?,
            Some(language) => {
                let sources = files(&folder)
                    .filter_map(|entry| Some(entry.ok()?.into_path()))
                    .filter(|file| Language::of(file) == Some(language));
                Executable::build(language, &Vec::from_iter(sources), &title, &toolchain)?
            }
        };
        Ok(Some(BuiltProgram { name: name.rsplit('/').next().unwrap_or(name).to_owned(), executable, folder }))
    }

    /// In 2025-09 the folder is the program. Drafts of it, like the legacy format, have programs within a folder.
    pub(super) fn output_sources(&self) -> Outcome<Vec<String>> {
        if self.metadata.is_legacy && !self.metadata.is_custom {
            return Ok(Vec::new());
        }
        let mut sources = self.tree.list("output_validators")?;
        sources.retain(|source| is_program(&self.tree.path(source)) || self.tree.path(source).is_dir());
        match &self.tree.list("output_validator")?[..] {
            [] => {}
            [only] if self.tree.path(only).is_dir() => sources = vec![only.clone()],
            _ => sources = vec!["output_validator".to_owned()],
        }
        if sources.is_empty() && (self.metadata.is_custom || !self.tree.list("output_validators")?.is_empty()) {
            return Err(Failure::unable(format!(
                "{} has no output validator in C, C++, Java, Python or Rust",
                self.tree.name
            )));
        }
        Ok(sources)
    }
}

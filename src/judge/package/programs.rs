//! Building a package's programs. Each is copied first, with the constants in place, so the package is never changed.

use std::path::Path;
use std::{fs, io};

use super::tree::{has_scripts, is_program, language, program_files};
use super::{BuiltProgram, Package};
use crate::host::{Outcome, lock};
use crate::judge::build::{Executable, Language, Toolchain};
use crate::judge::scratch::ScratchFolder;

/// Judges run Python with PyPy, and time limits are set by that.
fn judges_python() -> &'static str {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if std::env::split_paths(&path).any(|folder| folder.join("pypy3").is_file()) { "pypy3" } else { "python3" }
}

impl Package {
    pub fn toolchain_for(&self, is_submission: bool) -> Toolchain {
        let usual = Toolchain { bounds: self.metadata.compilation, ..Toolchain::new(self.rights.clone()) };
        if is_submission { Toolchain { python: judges_python(), ..usual } } else { usual }
    }

    fn copy(&self, program: &Path, to: &Path) -> io::Result<()> {
        for entry in program_files(program) {
            let entry = entry?;
            let within = entry.path().strip_prefix(program).expect("it is within");
            let target = to.join(if entry.depth() == 0 { entry.file_name().as_ref() } else { within });
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            // A new file, since an included one may replace one that is read-only.
            fs::remove_file(&target).ok();
            fs::write(&target, self.metadata.substitute(&fs::read(entry.path())?))?;
            fs::set_permissions(&target, fs::metadata(entry.path())?.permissions())?;
        }
        Ok(())
    }

    /// Copies and builds a program. Returns `None` if it is in no known language.
    pub(super) fn build_program(&self, name: &str, is_submission: bool) -> Outcome<Option<BuiltProgram>> {
        let source = self.tree.path(name);
        let title = self.tree.title(name);
        let has_scripts = !is_submission && has_scripts(&source);
        let language = language(&source);
        if !has_scripts && language.is_none() {
            return Ok(None);
        }
        if let Some(most) = self.metadata.code_limit.filter(|_| is_submission) {
            let bytes: u64 =
                program_files(&source).flatten().flat_map(|file| file.metadata()).map(|file| file.len()).sum();
            if bytes > most {
                return Err(at_fault!("{title} has {bytes} bytes, and limits.code allows {most}"));
            }
        }
        let toolchain = self.toolchain_for(is_submission);
        let scratch = ScratchFolder::new()?;
        let included = language.filter(|_| is_submission).into_iter().flat_map(|language| [language.code, "default"]);
        let included = included.map(|code| self.tree.path(&format!("include/{code}"))).find(|folder| folder.is_dir());
        let copied = std::iter::once(&source).chain(&included).try_for_each(|from| self.copy(from, scratch.root()));
        copied.map_err(|error| unable!("{title}: cannot copy it to the temporary folder: {error}"))?;
        let folder = scratch.root().to_owned();
        lock(&self.built.folders).push(scratch);
        let executable = match language.filter(|_| !has_scripts) {
            None => Executable::of_scripts(&folder, &title, &toolchain)?,
            Some(language) => {
                let sources = program_files(&folder)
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
            return Err(unable!("{} has no output validator in {}", self.tree.name, Language::all_names()));
        }
        Ok(sources)
    }
}

//! One of a package's programs: where its files are, and reading them.

use std::path::Path;

use indexmap::IndexMap;

use super::metadata::PackageMetadata;
use super::tree::PackageTree;
use crate::host::Outcome;
use crate::judge::build::{Language, Sources};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ProgramPath {
    /// Its file or folder within the package.
    pub path: String,
    /// Further files of the program.
    pub parts: Vec<String>,
    /// Files that lie beside it when it is built, and are not compiled themselves.
    pub resources: Vec<String>,
    /// These three are set if the package states them.
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    pub standard: Option<String>,
}

/// A program whose files have been read, with the constants in place.
#[derive(Debug, Clone)]
pub struct Program {
    pub place: ProgramPath,
    pub sources: Sources,
}

pub fn is_header(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|end| ["h", "hh", "hpp"].iter().any(|own| end == *own))
}

/// A program's files with the constants in place. A script that was saved on Windows gets the line ends that it needs.
pub fn read_files(tree: &PackageTree, metadata: &PackageMetadata, path: &str) -> Outcome<IndexMap<String, Vec<u8>>> {
    let mut files = tree.read_program(path)?;
    for (name, text) in &mut files {
        *text = metadata.substitute(text);
        let is_script = text.starts_with(b"#!") || ["build", "run"].contains(&name.as_str()) || name.ends_with(".sh");
        if let Some(script) = str::from_utf8(text).ok().filter(|_| is_script) {
            *text = script.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        }
    }
    Ok(files)
}

impl ProgramPath {
    pub fn new(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// A jury's program that is one file may include the headers that lie beside it, as it does when built by hand.
    pub fn with_headers(tree: &PackageTree, path: &str) -> Outcome<Self> {
        let folder = path.rsplit_once('/').filter(|_| tree.path(path).is_file());
        let beside = folder.map(|(folder, _)| tree.list(folder)).transpose()?.unwrap_or_default();
        Ok(Self { resources: beside.into_iter().filter(|file| is_header(file)).collect(), ..Self::new(path) })
    }

    /// The name of its file or folder.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn read(&self, tree: &PackageTree, metadata: &PackageMetadata) -> Outcome<Program> {
        Language::check_table()?;
        let mut files = read_files(tree, metadata, &self.path)?;
        for part in &self.parts {
            files.extend(read_files(tree, metadata, part)?);
        }
        // A submission is in a language even if a script came with it, since a judge would not run that script.
        let has_scripts =
            ["build", "run"].iter().any(|script| files.contains_key(*script)) && !self.path.starts_with("submissions/");
        let mut sources = match self.language.as_deref().map(Language::with_code) {
            Some(None) => Sources { files, ..Sources::default() },
            None if has_scripts => Sources { files, ..Sources::default() },
            stated => Sources::new(files, stated.flatten()),
        };
        sources.standard.clone_from(&self.standard);
        sources.entry.clone_from(&self.entrypoint);
        for resource in &self.resources {
            for (name, text) in read_files(tree, metadata, resource)? {
                sources.files.entry(name).or_insert(text);
            }
        }
        Ok(Program { place: self.clone(), sources })
    }
}

impl Program {
    /// Whether it is in a known language, or has scripts that build and run it.
    pub fn is_known(&self) -> bool {
        self.sources.language.is_some() || self.sources.has_scripts()
    }
}

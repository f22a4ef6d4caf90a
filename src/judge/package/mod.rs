//! A problem that is a package in the Kattis format, legacy or 2025-09, as DOMjudge and BAPCtools also use it.

mod expected;
mod expected_reader;
mod format;
mod game_contents;
mod game_programs;
mod gaps;
mod groups;
mod metadata;
mod programs;
mod rules;
mod submissions;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub use self::expected::{ExpectedSubmission, ExpectedSubmissions, MANIFEST, Manifest, Probe};
pub use self::format::{
    DOMJUDGE_SETTINGS, GroupSettings, METADATA, ProblemSettings, SAMPLE, SECRET, TIME_LIMIT_FILE, Version, to_yaml,
};
pub use self::game_contents::{GameContents, Sentence, Statement, Subtask, TestFile, subtasks};
use self::metadata::PackageMetadata;
pub use self::rules::{Activity, Expectation, Invocation, OwnTests, Submission, matches_within};
pub use self::tree::short_name;
use self::tree::{PackageTree, is_program, program_files};
use super::build::{Executable, Language, as_unable};
use super::scratch::ScratchFolder;
use crate::host::process::{Bounds, Rights, Run};
use crate::host::{Failure, Outcome, lock};
use crate::script::{SCRIPT_EXTENSION, Script};

#[derive(Debug)]
pub struct Package {
    pub tree: PackageTree,
    /// Whether it has a `problem.yaml`. An export in another format has only programs and limits to read.
    pub is_kattis: bool,
    pub metadata: PackageMetadata,
    /// The input validators that are programs.
    input_sources: Vec<String>,
    /// The input validators that are neither a program nor a script, and so are never run.
    pub unknown_validators: Vec<String>,
    rights: Rights,
    built: Built,
}

/// The programs that have been built so far. Each is built once.
#[derive(Debug, Default)]
struct Built {
    /// The copies of their sources, which last as long as the package is open.
    folders: Mutex<Vec<ScratchFolder>>,
    /// By name.
    submissions: Mutex<HashMap<String, Outcome<Option<Arc<Executable>>>>>,
    input_validators: OnceLock<Outcome<Vec<BuiltProgram>>>,
    output_validators: OnceLock<Outcome<Vec<BuiltProgram>>>,
}

impl Package {
    /// Also returns the scripts among its input validators.
    pub fn open(path: &Path, rights: &Rights) -> Outcome<(Self, Vec<Script>)> {
        let tree = PackageTree::open(path)?;
        let metadata = PackageMetadata::read(&tree)?;
        let mut scripts = Vec::new();
        let mut input_sources = Vec::new();
        let mut unknown_validators = Vec::new();
        let is_script = |name: &String| Path::new(name).extension().is_some_and(|end| end == SCRIPT_EXTENSION);
        for entry in tree.input_validators()? {
            let within = tree.list(&entry)?;
            if is_program(&tree.path(&entry)) {
                input_sources.push(entry);
            } else if let Some(name) = [&entry].into_iter().chain(&within).find(|name| is_script(name)) {
                scripts.push(Script::new(&tree.title(name), &metadata.substitute(&tree.read(name)?))?);
            } else {
                unknown_validators.push(entry);
            }
        }
        let is_kattis = tree.path(METADATA).exists();
        let rights = rights.clone();
        let built = Built::default();
        Ok((Self { is_kattis, tree, metadata, input_sources, unknown_validators, rights, built }, scripts))
    }

    fn build_all(&self, sources: &[String]) -> Outcome<Vec<BuiltProgram>> {
        let build = |source: &String| {
            let unknown = || unable!("{} is not in {}", self.tree.title(source), Language::all_names());
            self.build_program(source, false).map_err(as_unable)?.ok_or_else(unknown)
        };
        sources.iter().map(build).collect()
    }

    pub fn tests(&self, group: Option<&str>) -> Outcome<OwnTests> {
        let groups =
            group.map_or(Ok(vec![SAMPLE.to_owned(), SECRET.to_owned()]), |name| Ok(vec![self.group(name)?]))?;
        let data = self.tree.top.join("data");
        Ok(OwnTests { tree: self.tree.origin.clone(), data, groups, is_whole: group.is_none() })
    }

    pub fn has_input_programs(&self) -> bool {
        !self.input_sources.is_empty()
    }

    pub fn input_programs(&self, test: &Path, group: Option<&str>) -> Outcome<Vec<Invocation>> {
        let place = group.map_or_else(|| Ok(self.test_name(test)), |name| self.group(name))?;
        let programs = self.built.input_validators.get_or_init(|| self.build_all(&self.input_sources));
        let invoke = |program: &BuiltProgram| {
            let flags = self.setting(&place, GroupSettings::for_input_validators, &program.name)?;
            Ok(program
                .invocation([flags, self.setting(&place, |settings| settings.args, "")?].concat(), Bounds::HELPER))
        };
        programs.as_ref().map_err(Failure::clone)?.iter().map(invoke).collect()
    }

    pub fn arguments(&self, test: &Path) -> Outcome<Vec<String>> {
        let name = self.test_name(test);
        if self.tree.path(&format!("data/{name}.files")).is_dir() {
            return Err(unable!("{name}: a test that comes with files of its own is not supported"));
        }
        self.setting(&name, |settings| settings.args, "")
    }

    pub fn output_flags(&self, test: &Path) -> Outcome<Vec<String>> {
        let own = self.setting(&self.test_name(test), GroupSettings::for_output_validators, "")?;
        Ok([self.metadata.validator_flags.clone(), own].concat())
    }

    pub fn output_programs(&self) -> Outcome<Vec<Invocation>> {
        let programs = self.built.output_validators.get_or_init(|| self.build_all(&self.output_sources()?));
        let programs = programs.as_ref().map_err(Failure::clone)?.iter();
        Ok(programs.map(|program| program.invocation(Vec::new(), self.metadata.validation)).collect())
    }

    pub fn build(&self, submission: &Submission) -> Outcome<Option<Arc<Executable>>> {
        let path = format!("submissions/{}", submission.name);
        let build = || Ok(self.build_program(&path, true)?.map(|built| built.executable.into()));
        lock(&self.built.submissions).entry(submission.name.clone()).or_insert_with(build).clone()
    }

    /// Whether `file` has the text of `submission`. One of several files must also have copies of the others beside it.
    pub fn is_source_of(&self, submission: &Submission, file: &Path) -> bool {
        let len = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
        let is_same = |own: &Path, other: &Path| {
            len(own) == len(other)
                && std::fs::read(own).is_ok_and(|own| std::fs::read(other).is_ok_and(|text| text == own))
        };
        let program = self.tree.path(&format!("submissions/{}", submission.name));
        let files = Vec::from_iter(program_files(&program).flatten().map(walkdir::DirEntry::into_path));
        let has_copy =
            |own: &Path| own.strip_prefix(&program).is_ok_and(|name| is_same(own, &file.with_file_name(name)));
        files.iter().any(|main| is_same(main, file) && files.iter().all(|own| own == main || has_copy(own)))
    }

    pub fn test_name(&self, test: &Path) -> String {
        self.name_of(test).unwrap_or_else(|| "secret".to_owned())
    }
}

#[derive(Debug)]
pub struct BuiltProgram {
    /// The name of the program's file or folder.
    pub name: String,
    pub executable: Executable,
    folder: PathBuf,
}

impl BuiltProgram {
    /// A run of the program, in its own copy of its folder.
    pub fn invocation(&self, arguments: Vec<String>, bounds: Bounds) -> Invocation {
        let run = Run { bounds, ..self.executable.with_arguments(arguments).within(&self.folder) };
        Invocation { name: self.name.clone(), run }
    }
}

//! The programs that judge a package's tests and outputs, and where the Kattis format keeps them.

use super::format::DOMJUDGE_SETTINGS;
use super::metadata::PackageMetadata;
use super::program::{Program, ProgramPath, is_header};
use super::tree::PackageTree;
use crate::host::{Failure, Outcome};
use crate::judge::helpers::CheckerProtocol;
use crate::script::{SCRIPT_EXTENSION, Script};

/// The validators of the inputs, or those of the answers.
#[derive(Debug, Default)]
pub struct Validators {
    /// Each with its path within the package.
    pub scripts: Vec<(String, Script)>,
    pub programs: Vec<Program>,
    /// Those that cannot be run here, each with the reason.
    pub unusable: Vec<(String, &'static str)>,
}

#[derive(Debug, Default)]
pub struct Jury {
    /// How its validators, checkers and interactor are called.
    pub protocol: CheckerProtocol,
    pub inputs: Validators,
    pub answers: Validators,
    /// All of them must accept an output. With none, its words are compared with the answer's.
    pub checkers: Vec<Program>,
    pub interactor: Option<Program>,
    pub static_validator: Option<Program>,
    pub grader: Option<Program>,
    /// Set if the package needs a checker or an interactor that it does not have. No output can then be judged.
    pub lack: Option<Failure>,
}

impl Validators {
    fn read(tree: &PackageTree, metadata: &PackageMetadata, folders: &[&str]) -> Outcome<Self> {
        let mut validators = Self::default();
        let is_script = |name: &String| name.rsplit_once('.').is_some_and(|(_, end)| end == SCRIPT_EXTENSION);
        let entries = folders.iter().map(|folder| tree.list(folder)).collect::<Outcome<Vec<_>>>()?;
        for entry in entries.concat().into_iter().filter(|entry| !is_header(entry)) {
            let program = ProgramPath::with_headers(tree, &entry)?.read(tree, metadata)?;
            let within = tree.list(&entry)?;
            match [&entry].into_iter().chain(&within).find(|name| is_script(name)) {
                Some(name) if !program.is_known() => {
                    let script = Script::new(&tree.title(name), &metadata.substitute(&tree.read(name)?))?;
                    validators.scripts.push((name.clone(), script));
                }
                _ => validators.add(program),
            }
        }
        Ok(validators)
    }

    pub fn add(&mut self, program: Program) {
        let reason = match program.sources.language {
            None if !program.is_known() => "it is neither a .ctd script nor in a known language",
            Some(language) if !language.is_installed() => "its language is not installed",
            _ => return self.programs.push(program),
        };
        self.unusable.push((program.place.path, reason));
    }

    /// The paths of all of them.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        let scripts = self.scripts.iter().map(|(path, _)| path);
        scripts.chain(self.programs.iter().map(|own| &own.place.path)).chain(self.unusable.iter().map(|(path, _)| path))
    }
}

impl Jury {
    pub fn of_kattis(tree: &PackageTree, metadata: &PackageMetadata) -> Outcome<Self> {
        // In 2025-09 the folder is the program. Its drafts, like the legacy format, have a program within the folder.
        let only_program = |folder: &str| match &tree.list(folder)?[..] {
            [] => Ok(None),
            [only] if tree.path(only).is_dir() => ProgramPath::new(only).read(tree, metadata).map(Some),
            _ => ProgramPath::new(folder).read(tree, metadata).map(Some),
        };
        let listed = tree.list("output_validators")?;
        let mut checkers = Vec::new();
        if metadata.is_custom || !metadata.is_legacy {
            checkers.extend(only_program("output_validator")?);
            for path in listed.iter().filter(|_| tree.list("output_validator").is_ok_and(|own| own.is_empty())) {
                let program = ProgramPath::with_headers(tree, path)?.read(tree, metadata)?;
                checkers.extend((program.is_known() || tree.path(path).is_dir()).then_some(program));
            }
        }
        let is_needed = metadata.is_custom || !metadata.is_legacy && !listed.is_empty();
        let lack = match (checkers.len(), &metadata.foreign_checker) {
            (0, Some(foreign)) => Some(tree.malformed(
                DOMJUDGE_SETTINGS,
                format!("{foreign}, which is on the DOMjudge server and not in the package (--checker or --interactor gives it)"),
            )),
            (0, None) if is_needed => Some(unable!("{} has no output validator in a known language", tree.name)),
            (2.., _) if metadata.is_dialogue() => {
                Some(tree.malformed("output_validators", "an interactive or multi-pass problem must have only one"))
            }
            _ => None,
        };
        Ok(Self {
            protocol: CheckerProtocol::Kattis,
            inputs: Validators::read(tree, metadata, &["input_validators", "input_format_validators"])?,
            answers: Validators::read(tree, metadata, &["answer_validators"])?,
            interactor: checkers.pop_if(|_| metadata.is_interactive),
            checkers,
            static_validator: only_program("static_validator")?,
            grader: only_program("graders")?,
            lack,
        })
    }
}

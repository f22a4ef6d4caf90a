//! A program that is to be judged, and the way that it gets its test.

use std::ffi::OsString;
use std::sync::Arc;

use super::named_files::NamedFiles;
use crate::host::Outcome;
use crate::judge::build::{Executable, Toolchain};
use crate::judge::package::{Package, ProgramPath};
use crate::judge::problem::Problem;

#[derive(Debug, Clone)]
pub struct Solution {
    pub executable: Arc<Executable>,
    /// Whether it runs in a new folder that holds its own files, as a package's submission does. With named files, or
    /// on a test that has files of its own, any solution does.
    pub runs_apart: bool,
    pub files: NamedFiles,
}

impl Solution {
    /// A solution that runs in the current folder, and uses the standard streams.
    pub fn plain(executable: Arc<Executable>) -> Self {
        Self { executable, runs_apart: false, files: NamedFiles::default() }
    }

    /// The user's own. A package builds it as it does its submissions, and any other problem with `toolchain`.
    pub fn of_command(problem: &Problem, command: Vec<OsString>, toolchain: &Toolchain) -> Outcome<Self> {
        let Some(package) = problem.package() else {
            return Ok(Self::plain(Executable::of_command(command, toolchain)?.into()));
        };
        let (executable, runs_apart) = package.build_command(command)?;
        Ok(Self { executable: executable.into(), runs_apart, files: NamedFiles::of(package) })
    }

    /// One of a package's own.
    pub fn of_package(package: &Package, program: &ProgramPath) -> Outcome<Self> {
        Ok(Self { executable: package.build(program)?, runs_apart: true, files: NamedFiles::of(package) })
    }

    /// The package's first accepted submission that can be built here, and its name.
    pub fn accepted_by(package: &Package) -> Outcome<Option<(String, Self)>> {
        let mut accepted = package.accepted()?.into_iter();
        Ok(accepted
            .find_map(|submission| Some((submission.name, Self::of_package(package, &submission.program).ok()?))))
    }

    /// The same, with the files that the user has named in place of the problem's.
    #[must_use]
    pub fn with_files(self, files: &NamedFiles) -> Self {
        if files.any() { Self { files: files.clone(), ..self } } else { self }
    }

    /// What a package asks of a solution's source, and cannot be checked since this one has none.
    pub fn gaps(&self, problem: &Problem) -> Option<String> {
        let package = problem.package().filter(|_| self.executable.sources.language.is_none())?;
        let part = match (&package.jury.static_validator, package.metadata.languages()) {
            (Some(_), _) => "its static validator",
            (_, Some(_)) => "its limit on languages",
            _ => return None,
        };
        Some(format!("{}: {part} needs the solution's source, in place of a command", problem.name))
    }
}

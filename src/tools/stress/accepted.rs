//! A package's accepted submissions. The first is the reference, and the others give a second opinion.

use crate::host::Outcome;
use crate::host::text::printable;
use crate::judge::package::{Package, Submission};
use crate::judge::{Language, NamedFiles, Solution};

pub struct AcceptedSubmissions<'a> {
    package: &'a Package,
    accepted: Vec<Submission>,
    files: NamedFiles,
    /// The name of the accepted submission that has the same source as the solution, if any.
    pub same_as: Option<String>,
}

impl<'a> AcceptedSubmissions<'a> {
    pub fn new(package: &'a Package, solution: &Solution) -> Outcome<Self> {
        let mut accepted = package.submissions()?;
        accepted.retain(Submission::must_be_accepted);
        // The reference is started very often.
        accepted.sort_by_key(|submission| {
            Language::of(submission.name.as_ref()).map_or(1, |language| language.startup_cost)
        });
        let is_same =
            |submission: &&Submission| solution.executable.files().any(|file| package.is_source_of(submission, file));
        let same_as = accepted.iter().find(is_same).map(|submission| printable(&submission.name));
        Ok(Self { package, accepted, files: solution.files.optional(), same_as })
    }

    /// The accepted submissions that can be built, with their names. Each is built when it is first needed.
    pub fn all(&self) -> impl Iterator<Item = (String, Solution)> {
        self.accepted.iter().filter_map(|submission| {
            let executable = self.package.build(submission).ok()??;
            Some((printable(&submission.name), Solution { executable, runs_apart: true, files: self.files.clone() }))
        })
    }
}

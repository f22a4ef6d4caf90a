//! A package's accepted submissions. The first is the reference, and the others give a second opinion.

use std::path::Path;

use crate::host::build::Language;
use crate::host::failure::Outcome;
use crate::host::text::printable;
use crate::problems::definition::{Jury, Submission};
use crate::tools::judge::{NamedFiles, Solution};

pub struct Peers<'a> {
    jury: &'a dyn Jury,
    accepted: Vec<Submission>,
    files: NamedFiles,
    /// The name of the one that the solution under test is, if it has the same text as one.
    pub twin: Option<String>,
}

impl<'a> Peers<'a> {
    pub fn new(jury: &'a dyn Jury, solution: &Solution) -> Outcome<Self> {
        let mut accepted = jury.submissions()?;
        accepted.retain(Submission::must_be_accepted);
        // The reference is started very often.
        accepted.sort_by_key(|submission| match Language::of(Path::new(&submission.name)) {
            Some(Language::C | Language::Cpp | Language::Rust) => 0,
            Some(Language::Java) => 2,
            _ => 1,
        });
        let is_twin =
            |submission: &&Submission| solution.executable.files().any(|file| jury.is_source_of(submission, file));
        let twin = accepted.iter().find(is_twin).map(|submission| printable(&submission.name));
        Ok(Self { jury, accepted, files: solution.files.optional(), twin })
    }

    /// Those that can be built, with their names. Each is built when it is first needed.
    pub fn all(&self) -> impl Iterator<Item = (String, Solution)> {
        self.accepted.iter().filter_map(|submission| {
            let executable = self.jury.build(submission).ok()??;
            Some((printable(&submission.name), Solution { executable, runs_apart: true, files: self.files.clone() }))
        })
    }
}

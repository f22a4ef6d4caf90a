//! A package's accepted submissions. The first is the reference, and the others give a second opinion.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::host::build::{Executable, Language};
use crate::host::failure::Outcome;
use crate::host::text::printable;
use crate::problems::definition::{Jury, Submission};
use crate::tools::scratch::ScratchFolder;

pub struct Peers<'a> {
    jury: &'a dyn Jury,
    /// Each is built when it is first needed. One that cannot be built has no say.
    accepted: Vec<(Submission, OnceLock<Option<Arc<Executable>>>)>,
    /// Where they run.
    folder: ScratchFolder,
}

impl<'a> Peers<'a> {
    pub fn new(jury: &'a dyn Jury) -> Outcome<Self> {
        let mut submissions = jury.submissions()?;
        submissions.retain(|submission| {
            submission.expectations.iter().any(|all| all.tests.is_empty() && all.permitted == ["AC"])
        });
        // The reference is started very often.
        submissions.sort_by_key(|submission| match Language::of(Path::new(&submission.name)) {
            Some(Language::C | Language::Cpp | Language::Rust) => 0,
            Some(Language::Java) => 2,
            _ => 1,
        });
        let accepted = submissions.into_iter().map(|submission| (submission, OnceLock::new())).collect();
        Ok(Self { jury, accepted, folder: ScratchFolder::new()? })
    }

    /// Those that can be built, with their names.
    pub fn all(&self) -> impl Iterator<Item = (String, Arc<Executable>)> {
        self.accepted.iter().filter_map(|(submission, built)| {
            let program = built.get_or_init(|| self.jury.build(submission).ok().flatten().map(Arc::new));
            Some((printable(&submission.name), program.clone()?))
        })
    }

    pub fn folder(&self) -> PathBuf {
        self.folder.path("")
    }
}

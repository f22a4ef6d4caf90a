//! Stress-testing a solution: find an input that it fails, shrink that, and name the mistake.

mod context;
mod corpus;
mod diagnose;
mod edit;
mod effort;
mod finding;
mod judge;
mod peers;
mod reference;
mod report;
mod review;
mod saved;
mod search;
mod shrink;
mod sources;
#[cfg(test)]
mod tests;
mod timing;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use report::StressReport;

use self::context::StressContext;
use self::finding::Finding;
use self::search::Search;
use self::sources::Sources;
use super::check::Check;
use super::clashes::refuse_clashes;
use super::judge::{Limits, Solution};
use super::monitor::Monitor;
use super::remarks::Policy;
use crate::host::build::Executable;
use crate::host::failure::Outcome;
use crate::host::process::local_namesake;
use crate::host::sync::lock;

#[derive(Debug)]
pub struct Stress<'a> {
    /// The problem, and how outputs are compared.
    pub check: Check<'a>,
    /// PROBLEM as the user gave it, for the command that repeats a failure.
    pub problem_argument: &'a Path,
    pub solution: Solution,
    pub limits: Limits,
    /// Where the time limit comes from, if neither the user nor the problem states it.
    pub limit_note: Option<String>,
    pub reference: Option<Arc<Executable>>,
    pub generator: Option<Arc<Executable>>,
    pub seed: u64,
    pub budget: Option<Duration>,
    pub shrink_budget: Option<Duration>,
    pub jobs: std::num::NonZeroUsize,
    pub save: Option<PathBuf>,
    pub policy: Policy,
}

impl Stress<'_> {
    pub fn run(&self, monitor: &dyn Monitor) -> Outcome<StressReport<'_>> {
        let context = StressContext::new(self)?;
        self.refuse_clashes(&context)?;
        let sources = Mutex::new(Sources::new(&context));
        let mut search = Search::run(&context, &sources, monitor)?;
        let finding =
            search.failed.take().map(|(_, found)| Finding::new(&context, &sources, found, monitor)).transpose()?;
        if let Some(local) = local_namesake(&self.solution.executable.command[0]).filter(|_| finding.is_some()) {
            context.warn(format!("the program that ran is the one on the PATH: for the file here, write {local}"));
        }
        let remarks = lock(&context.remarks).clone();
        Ok(StressReport { stress: self, search, finding, remarks })
    }

    fn refuse_clashes(&self, context: &StressContext<'_>) -> Outcome {
        let programs = [Some(&self.solution.executable), self.reference.as_ref(), self.generator.as_ref()];
        let files = self.check.files_with(programs.into_iter().flatten().map(Arc::as_ref));
        let tests = context.own_tests.iter().flat_map(|test| std::iter::once(&test.input).chain(&test.answer));
        let saved = self
            .save
            .iter()
            .flat_map(|folder| saved::NAMES.map(|name| (format!("--save's {name}"), Some(folder.join(name)))));
        refuse_clashes(files.iter().chain(tests), &Vec::from_iter(saved.chain([("the report".to_owned(), None)])))
    }
}

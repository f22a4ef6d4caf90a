//! Stress-testing a solution: find an input that it fails, shrink that, and name the mistake.

mod context;
mod corpus;
mod diagnose;
mod dictionary;
mod edit;
mod examine;
mod finding;
mod judge;
mod pace;
mod reference;
mod report;
mod saved;
mod screen;
mod search;
mod shrink;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod timing;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use self::context::StressContext;
pub use self::context::{Budget, Stress};
use self::finding::Finding;
pub use self::report::StressResult;
use self::search::Search;
use self::sources::Sources;
use crate::host::process::local_file_named;
use crate::host::{Monitor, Outcome, lock};
use crate::judge::refuse_clashes;

impl Stress<'_> {
    pub fn run(&self, monitor: &dyn Monitor) -> Outcome<StressResult<'_>> {
        let context = StressContext::new(self, monitor)?;
        self.refuse_clashes(&context)?;
        let sources = Mutex::new(Sources::new(&context));
        let mut search = Search::run(&context, &sources, monitor)?;
        let finding = search
            .failed
            .take()
            .map(|found| Finding::new(&context, &sources, found, search.spent, monitor))
            .transpose()?;
        if let Some(local) = local_file_named(&self.solution.executable.command[0]).filter(|_| finding.is_some()) {
            context.warn(format!("the program that ran is the one on the PATH: for the file here, write {local}"));
        }
        let remarks = lock(&context.remarks).clone();
        Ok(StressResult { stress: self, search, finding, remarks })
    }

    fn refuse_clashes(&self, context: &StressContext<'_>) -> Outcome {
        let programs = [Some(&self.solution.executable), self.reference.as_ref(), self.generator.as_ref()];
        let files = self.check.files_with(programs.into_iter().flatten().map(Arc::as_ref));
        let tests = context.own_tests.iter().flat_map(|test| std::iter::once(&test.input).chain(&test.answer));
        let files_in =
            |folder: &PathBuf| saved::NAMES.map(|name| (format!("--save's {name}"), Some(folder.join(name))));
        let saved = self.save.iter().flat_map(files_in);
        refuse_clashes(files.iter().chain(tests), &Vec::from_iter(saved.chain([("the report".to_owned(), None)])))
    }
}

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

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use report::StressReport;

use self::context::StressContext;
use self::finding::Finding;
use self::search::Search;
use self::sources::Sources;
use super::check::Check;
use super::monitor::Monitor;
use super::runner::Runner;
use crate::host::build::Executable;
use crate::host::failure::Outcome;
use crate::host::process::local_namesake;
use crate::host::sync::lock;

#[derive(Debug)]
pub struct Stress<'a> {
    /// The problem, and how outputs are compared.
    pub check: Check<'a>,
    pub runner: Runner,
    /// If not, a package's accepted submissions may raise the time limit.
    pub is_time_limit_stated: bool,
    pub reference: Option<Arc<Executable>>,
    pub generator: Option<Arc<Executable>>,
    pub seed: u64,
    pub budget: Option<Duration>,
    pub shrink_budget: Option<Duration>,
    pub jobs: std::num::NonZeroUsize,
    pub save: Option<PathBuf>,
}

impl Stress<'_> {
    pub fn run(&self, monitor: &dyn Monitor) -> Outcome<StressReport<'_>> {
        let context = StressContext::new(self)?;
        let sources = Mutex::new(Sources::new(&context));
        let mut search = Search::run(&context, &sources, monitor)?;
        let finding =
            search.failed.take().map(|(_, found)| Finding::new(&context, &sources, found, monitor)).transpose()?;
        if let Some(local) = local_namesake(&self.runner.program.command[0]).filter(|_| finding.is_some()) {
            context.warn(format!("the program that ran is the one on the PATH: for the file here, write {local}"));
        }
        let warnings = lock(&context.warnings).iter().cloned().collect();
        Ok(StressReport { stress: self, time_limit: context.runner().time_limit, search, finding, warnings })
    }
}

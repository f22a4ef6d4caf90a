//! Exporting a problem as a package that a judge can load.

mod archive;
mod dmoj;
mod kattis;
mod oj;
mod programs;
mod statement;
mod test_set;

use std::path::Path;

use self::archive::Archive;
use self::test_set::Written;
use super::monitor::Monitor;
use crate::host::failure::{Failure, Outcome};
use crate::problems::definition::{Credit, Definition, Export, RunLimits, Subtask};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A folder in the legacy Kattis format, for problemtools
    Kattis,
    /// A folder in the 2025-09 format, for BAPCtools
    Bapc,
    /// A zip to upload to DOMjudge
    Domjudge,
    /// A folder with init.yml, for a DMOJ judge
    Dmoj,
    /// A folder for online-judge-tools
    Oj,
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub problem: &'a dyn Definition,
    pub format: Format,
    pub seed: u64,
    /// Bytes of extra tests, past the contest's limits.
    pub load: Option<u64>,
}

/// A package that is being written. Its limits grow with its tests, so those come first.
struct Package<'a> {
    request: Request<'a>,
    contents: Box<dyn Export + 'a>,
    credit: Credit,
    /// None, unless the format awards points by subtask. DOMjudge and BAPCtools only pass or fail.
    subtasks: Vec<Subtask>,
    limits: RunLimits,
    tests: Vec<Written>,
}

impl Request<'_> {
    /// Writes the package, whole or not at all. Gives the number of tests.
    pub fn write(self, path: &Path, monitor: &dyn Monitor) -> Outcome<usize> {
        let contents = self.problem.export()?;
        let scored = matches!(self.format, Format::Kattis | Format::Dmoj);
        let (credit, subtasks) = (contents.credit(), if scored { contents.subtasks() } else { Vec::new() });
        let mut limits = self.problem.run_limits();
        if self.format == Format::Bapc {
            // The 2025-09 format wants every accepted submission, Python's too, within half the limit.
            limits.time *= 2;
        }
        let mut package = Package { request: self, contents, credit, subtasks, limits, tests: Vec::new() };

        let zipped = self.format == Format::Domjudge
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        let mut archive = Archive::create(path, zipped)?;
        test_set::write(&mut package, &mut archive, monitor)?;
        match self.format {
            Format::Kattis | Format::Bapc | Format::Domjudge => kattis::describe(&package, &mut archive)?,
            Format::Dmoj => dmoj::describe(&package, &mut archive)?,
            Format::Oj => oj::describe(&package, &mut archive)?,
        }
        programs::write(&package, &mut archive)?;
        archive.finish()?;
        Ok(package.tests.len())
    }
}

impl Package<'_> {
    fn is_scored(&self) -> bool {
        !self.subtasks.is_empty()
    }

    /// The time limit, rounded up.
    fn seconds(&self) -> u64 {
        self.limits.time.as_secs_f64().ceil() as u64
    }
}

fn yaml(value: &serde_json::Value) -> Outcome<String> {
    yaml_serde::to_string(value).map_err(Failure::unable)
}

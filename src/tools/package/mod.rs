//! Exporting a problem as a package that a judge can load.

mod archive;
mod dmoj;
mod domjudge;
mod kattis;
mod latch;
mod oj;
mod programs;
mod statement;
mod test_set;

use std::ffi::OsStr;
use std::path::Path;

use self::archive::{Archive, Wrapper};
use self::test_set::Written;
use super::monitor::Monitor;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::{Credit, Definition, Export, GivenLimits, RunLimits, Subtask, short_name};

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
    /// A zip with 1.in and 1.out at its root, for QingdaoU and its kin
    #[value(alias = "qingdaou", alias = "qduoj")]
    Flat,
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub problem: &'a dyn Definition,
    pub format: Format,
    pub seed: u64,
    /// Bytes of extra tests, past the contest's limits.
    pub load: Option<u64>,
    /// The most bytes in one of those.
    pub test_size: Option<u64>,
    pub given: GivenLimits,
}

/// A package that has been written.
#[derive(Debug)]
pub struct Exported {
    pub tests: usize,
    /// What may keep the judge from loading it.
    pub warning: Option<String>,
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
    /// Writes the package, whole or not at all.
    pub fn write(self, path: &Path, monitor: &dyn Monitor) -> Outcome<Exported> {
        let contents = self.problem.export()?;
        let scored = matches!(self.format, Format::Kattis | Format::Dmoj);
        let (credit, subtasks) = (contents.credit(), if scored { self.problem.subtasks() } else { Vec::new() });
        let mut limits = self.problem.run_limits();
        if self.format == Format::Bapc {
            // The 2025-09 format wants every accepted submission, Python's too, within half the limit.
            limits.time *= 2;
        }
        let mut package = Package { request: self, contents, credit, subtasks, limits, tests: Vec::new() };

        let is_zip = |extension: &OsStr| ["zip", "kpp"].iter().any(|zip| extension.eq_ignore_ascii_case(zip));
        let zipped = matches!(self.format, Format::Domjudge | Format::Flat) || path.extension().is_some_and(is_zip);
        let short_name = matches!(self.format, Format::Kattis | Format::Bapc).then(|| short_name(path, zipped));
        // A zip's folder has the zip's name, unless that could lead whoever unpacks it astray.
        let root = short_name
            .as_deref()
            .map(|name| if name.starts_with('.') || name.contains(['\\', ':']) { self.problem.name() } else { name });
        let mut archive = Archive::create(path, if zipped { Wrapper::Zip { root } } else { Wrapper::Folder })?;
        test_set::write(&mut package, &mut archive, monitor)?;
        package.limits = self.given.over(package.limits);
        match self.format {
            Format::Kattis | Format::Bapc | Format::Domjudge => kattis::describe(&package, &mut archive)?,
            Format::Dmoj => dmoj::describe(&package, &mut archive)?,
            Format::Oj | Format::Flat => oj::describe(&package, &mut archive)?,
        }
        programs::write(&package, &mut archive)?;
        let sizes = archive.finish()?;
        let warning = match short_name {
            Some(name) if !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) => {
                Some(format!(
                    "this format's tools want a name of only lower-case letters and digits, which \"{}\" is not",
                    printable(name)
                ))
            }
            _ if self.format == Format::Domjudge => domjudge::warning(sizes),
            _ => None,
        };
        Ok(Exported { tests: package.tests.len(), warning })
    }
}

impl Package<'_> {
    fn is_scored(&self) -> bool {
        !self.subtasks.is_empty()
    }

    /// The time limit, with no fraction if it is whole.
    fn seconds(&self) -> serde_json::Value {
        let time = self.limits.time;
        if time.subsec_nanos() == 0 { time.as_secs().into() } else { time.as_secs_f64().into() }
    }
}

fn yaml(value: &serde_json::Value) -> Outcome<String> {
    serde_saphyr::to_string(value).map_err(Failure::unable)
}

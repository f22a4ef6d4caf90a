//! What all steps of a conversion share.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use crate::engine::Engine;
use crate::engine::input::Decoding;
use crate::host::{Failure, Monitor, Outcome, printable};
use crate::judge::check::Check;
use crate::judge::package::Package;
use crate::judge::{InputFile, Limits, NamedFiles, RunLimits};
use crate::tools::export::archive::Archive;
use crate::tools::export::draft::Request;
use crate::tools::run::{PackageTests, SubmissionsRun, TimeLimit};

/// How the new package is scored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    None,
    /// By the same graders as the package itself.
    Same,
    /// By the sum of its batches.
    Batches,
}

pub struct Conversion<'a> {
    pub request: Request<'a>,
    pub package: &'a Package,
    pub tests: &'a PackageTests<'a>,
    pub check: &'a Check<'a>,
    pub engine: &'a Engine,
    /// The package's files, by their paths.
    pub files: BTreeMap<String, InputFile>,
    pub monitor: &'a dyn Monitor,
    pub archive: &'a mut Archive,
    pub warnings: Vec<String>,
}

impl<'a> Conversion<'a> {
    pub fn cannot_express(&self, feature: &str) -> Failure {
        unable!("{}: the format {} cannot express {}", self.package.tree.name, self.request.format, printable(feature))
    }

    /// Fails, unless the user lets a `feature` be left out.
    pub fn lose(&mut self, feature: &str) -> Outcome {
        let Failure { message, .. } = self.cannot_express(feature);
        self.warnings.push(format!("{message}, so that is left out"));
        if self.request.allows_loss { Ok(()) } else { Err(unable!("{message} (--allow-loss leaves that out)")) }
    }

    /// The time limit that the user or the package states.
    pub fn stated_time(&self) -> Option<Duration> {
        self.request.given.time.or(self.package.metadata.timing.stated)
    }

    /// Runs the package's submissions under the limits that the new package is to have.
    pub fn submissions_run(&self) -> SubmissionsRun<'a> {
        let own = Limits::of(self.request.problem);
        let memory = self.request.given.memory_mib.map(|mib| mib << 20).or(own.memory);
        let limits = Limits { time: self.stated_time().unwrap_or(own.time), memory, ..own };
        let time_limit = self.stated_time().map_or(TimeLimit::Inferred, |_| TimeLimit::Given);
        SubmissionsRun {
            package: self.package,
            check: self.check,
            limits,
            time_limit,
            files: NamedFiles::default(),
            jobs: NonZeroUsize::MIN,
        }
    }

    /// An output limit that the package does not state makes room for its largest answer.
    pub fn output_mib(&self, largest_answer: u64) -> u64 {
        let metadata = &self.package.metadata;
        let needed = if metadata.states_output_limit { 0 } else { (2 * largest_answer).div_ceil(1 << 20) };
        self.request.given.output_mib.unwrap_or(metadata.limits.output_mib.max(needed))
    }

    /// For a judge that needs every limit stated.
    pub fn limits(&mut self, largest_answer: u64) -> Outcome<RunLimits> {
        let own = self.request.given.over(self.package.metadata.limits);
        let time = self.stated_time().map_or_else(
            || self.submissions_run().infer_time_limit(self.engine, self.monitor),
            |time| Ok(Some(time)),
        )?;
        let unknown = || {
            unable!(
                "{} states no time limit, and no accepted submission passes here to give one: give --time-limit",
                self.package.tree.name
            )
        };
        Ok(RunLimits { time: time.ok_or_else(unknown)?, output_mib: self.output_mib(largest_answer), ..own })
    }

    /// Writes the test of this `place` as the files `input` and `answer`. `look` sees the answer's text.
    pub fn copy_test(&mut self, place: usize, [input, answer]: [&str; 2], look: impl FnMut(&[u8]) + Send) -> Outcome {
        let test = &self.tests.set.tests[place];
        self.monitor.status(format!("writing {}", printable(input)));
        self.archive.copy(input, &test.input, Decoding::UNPACKED, |_| ())?;
        match self.check.answer_to(self.tests.set, test)? {
            Some(own) => self.archive.copy(answer, &own, Decoding::UNPACKED, look),
            None if self.check.is_dialogue() => self.archive.add(answer, ""),
            None => Err(Failure::unable(test.no_answer())),
        }
    }

    /// The package's files within `folder`, each with its path from there.
    pub fn files_in(&self, folder: &str) -> Vec<(String, InputFile)> {
        let within = |(name, file): (&String, &InputFile)| {
            Some((name.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), file.clone()))
        };
        self.files
            .range(folder.to_owned()..)
            .take_while(|(name, _)| name.starts_with(folder))
            .filter_map(within)
            .collect()
    }

    pub fn copy_folder(&mut self, from: &str, to: &str) -> Outcome {
        self.files_in(from)
            .iter()
            .try_for_each(|(name, file)| self.archive.copy(&format!("{to}/{name}"), file, Decoding::NONE, |_| ()))
    }
}

/// A name that the Kattis format allows for a file or a folder.
pub fn plain_name(name: &str) -> String {
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_.-".contains(letter), "_");
    if plain.starts_with(['.', '-']) { format!("_{plain}") } else { plain }
}

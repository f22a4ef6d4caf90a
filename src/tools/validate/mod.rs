//! Validating inputs, and saying what they hold.

mod coverage;
mod panel;
mod recording;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

pub use self::coverage::Coverage;
use self::recording::Recording;
use super::inputs::{InputFile, Io, Snapshot};
use super::monitor::Monitor;
use super::sets::report::TestResult;
use super::sets::{TestEntry, TestSet, in_order};
use super::testlib::{ReportTarget, TestlibReport, write_reports};
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::host::sync::lock;
use crate::problems::definition::{Jury, Strictness, Summary, Validator, Verdict};
use crate::{Engine, Error, Input};

/// More than any test within a contest's limits. The copy of a longer one goes to a temporary file.
const COPY_IN_MEMORY: usize = 16 << 20;

pub struct Validation<'a> {
    pub validators: &'a [Box<dyn Validator + 'a>],
    /// Its programs are asked too, with the arguments of `group` if one is given.
    pub jury: Option<&'a dyn Jury>,
    pub group: Option<&'a str>,
    pub strictness: Strictness,
    pub io: Io,
    /// Written for a valid input.
    pub reports: &'a [(TestlibReport, ReportTarget)],
}

type OnVerdict<'a> = &'a mut (dyn FnMut(&InputFile, Outcome<Summary>) + Send);

struct Verdicts<'a> {
    waiting: std::slice::Iter<'a, TestEntry>,
    each: OnVerdict<'a>,
    unused: io::Sink,
}

impl Destination<Summary> for Verdicts<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        Ok(&mut self.unused)
    }

    fn end(&mut self, outcome: Result<Summary, Error>) -> ControlFlow<()> {
        let source = &self.waiting.next().expect("each input ends once").input;
        (self.each)(source, outcome.map_err(|error| source.failure(error, "")));
        ControlFlow::Continue(())
    }
}

impl Validation<'_> {
    /// The files that the reports go to, as [`refuse_clashes`](super::clashes::refuse_clashes) takes them.
    pub fn outputs(&self) -> Vec<(String, Option<PathBuf>)> {
        let files = self.reports.iter().filter_map(|(report, target)| match target {
            ReportTarget::File(path) => Some((report.title().to_owned(), Some(path.clone()))),
            _ => None,
        });
        files.collect()
    }

    /// Gives `each` the results, in the order of the tests.
    pub fn run(
        &self,
        engine: &mut Engine,
        set: &TestSet,
        monitor: &dyn Monitor,
        mut each: impl FnMut(TestResult) + Send,
    ) -> Outcome<Coverage> {
        let needs_text = self.reports.iter().any(|(report, _)| report.needs_text());
        if needs_text && set.tests.len() > 1 {
            return Err(Failure::unable("a markup or a case can be written of only one input"));
        }
        let (copy, mut coverage) = (&Mutex::new(SpooledTempFile::new(COPY_IN_MEMORY)), Coverage::default());
        // An input that is copied as it is read is only a stream to the engine.
        let before = Snapshot::of(set.inputs().filter(|_| needs_text));
        let each: OnVerdict<'_> = &mut |source, verdict| {
            let verdict = before
                .vouch_for(verdict)
                .and_then(|valid| write_reports(self.reports, &valid, &mut *lock(copy)).map(|()| valid));
            each(match verdict {
                Ok(summary) => self.valid(source.name(), &summary, &mut coverage),
                Err(Failure { code: AT_FAULT, message, .. }) => {
                    TestResult::new(source.name(), Verdict::Invalid, AT_FAULT, message)
                }
                Err(Failure { code, message, .. }) => {
                    TestResult::new(source.name(), Verdict::Unreadable, code, message)
                }
            });
        };
        let jury = self.jury.filter(|jury| jury.has_input_programs());
        let ([validator], None) = (self.validators, jury) else {
            let workers = engine.threads().try_into().expect("an engine has a thread");
            let work = |place: usize, engine: &mut Engine| {
                let source = &set.tests[place].input;
                monitor.follow(Arc::new(source.size().unwrap_or(0).into()));
                Ok((source, self.ask_all(engine, source, needs_text.then_some(copy))))
            };
            in_order(set.tests.len(), workers, engine, work, |(source, verdict)| {
                each(source, verdict);
                Ok(())
            })?;
            return Ok(coverage);
        };
        for batch in set.batches() {
            let open = &|index: usize| {
                let source = &batch[index].input;
                let input = match needs_text {
                    true => Input::reader(Recording { reader: source.raw_reader()?, copy }),
                    false => source.try_open(self.io)?,
                };
                monitor.follow(input.progress());
                Ok(input)
            };
            let verdicts = &mut Verdicts { waiting: batch.iter(), each, unused: io::sink() };
            validator.validate_all(engine, Inputs { count: batch.len(), open }, self.strictness, verdicts);
        }
        Ok(coverage)
    }
}

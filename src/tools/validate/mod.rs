//! Validating inputs, and saying what they hold.

mod admission;
mod coverage;
mod package;
mod suspicions;
mod testlib;
mod validators;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

pub use self::admission::{Admission, Admitted};
pub use self::coverage::Coverage;
pub use self::package::PackageChecks;
pub use self::testlib::{ReportTarget, TestlibReport};
use self::testlib::{recording, write_reports};
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::engine::{Engine, Error, Input, Strictness, Summary};
use crate::host::{AT_FAULT, Failure, Monitor, Outcome, lock, note, printable};
use crate::judge::package::Package;
use crate::judge::sets::report::TestResult;
use crate::judge::sets::{TestEntry, TestSet};
use crate::judge::{InputFile, InputFormat, Io, Problem, Snapshot, Target, Verdict};

/// More than any test within a contest's limits. The copy of a longer one goes to a temporary file.
const COPY_IN_MEMORY: usize = 16 << 20;

pub struct Validation<'a> {
    pub validators: &'a [InputFormat<'a>],
    /// The package's validator programs are run too, with the arguments of `group` if one is given.
    pub package: Option<&'a Package>,
    pub group: Option<&'a str>,
    pub strictness: Strictness,
    pub io: Io,
    /// testlib's reports, which are written for a valid input.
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

impl<'a> Validation<'a> {
    /// Has `validators` and the package's programs enforce the contest's limits.
    pub fn of_contest(problem: &'a Problem, validators: &'a [InputFormat<'a>], io: Io) -> Self {
        Self { validators, package: problem.package(), group: None, strictness: Strictness::CONTEST, io, reports: &[] }
    }

    /// The files that the reports go to.
    pub fn outputs(&self) -> Vec<Target> {
        let files = self.reports.iter().filter_map(|(report, target)| match target {
            ReportTarget::File(path) => Some((report.title().to_owned(), Some(path.clone()))),
            _ => None,
        });
        files.collect()
    }

    /// The result of a test that no validator rejected. It is not called valid if a validator could not be asked.
    fn passed(&self, mut test: TestResult) -> TestResult {
        for (validator, _) in self.package.iter().flat_map(|package| &package.jury.inputs.unusable) {
            test.verdict = Verdict::Incomplete;
            test.detail += &format!("; {} was not run", printable(validator));
        }
        test
    }

    /// Passes the results to `each`, in the order of the tests.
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
        let copy = &Mutex::new(SpooledTempFile::new(COPY_IN_MEMORY));
        let mut coverage = Coverage::default();
        let cutter = self.validators.first().filter(|_| needs_text).and_then(|format| format.cutter().ok());
        // An input that is copied as it is read is only a stream to the engine.
        let before = Snapshot::of(set.inputs().filter(|_| needs_text));
        let each: OnVerdict<'_> = &mut |source, verdict| {
            let verdict = before.unless_changed(verdict);
            let verdict =
                verdict.and_then(|valid| write_reports(self.reports, &valid, cutter, &mut *lock(copy)).map(|()| valid));
            for line in verdict.iter().flat_map(|summary| &summary.loops) {
                monitor.suspend(&mut || note(format_args!("{}: {line}", source.name())));
            }
            each(match verdict {
                Ok(summary) => self.passed(coverage.record(source.name(), &summary, self.strictness)),
                Err(Failure { code, message, .. }) => {
                    let verdict = if code == AT_FAULT { Verdict::Invalid } else { Verdict::Unreadable };
                    TestResult::new(source.name(), verdict, code, message)
                }
            });
        };
        let package = self.package.filter(|package| !package.jury.inputs.programs.is_empty());
        let ([validator], None) = (self.validators, package) else {
            let work = |engine: &mut Engine, source: &InputFile| {
                monitor.follow(Arc::new(source.size().unwrap_or(0).into()));
                Ok((source.clone(), self.ask_all(engine, source, needs_text.then_some(copy))))
            };
            let inputs = set.tests.iter().map(|test| &test.input);
            engine.in_order(engine.threads(), inputs, work, |(source, verdict)| {
                each(&source, verdict);
                Ok(())
            })?;
            return Ok(coverage);
        };
        for batch in set.batches() {
            let open = &|index: usize| {
                let source = &batch[index].input;
                let input = match needs_text {
                    true => Input::reader(recording(source.raw_reader()?, copy)),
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

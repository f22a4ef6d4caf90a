//! Validating inputs, and saying what they hold.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use super::inputs::{InputFile, Io};
use super::monitor::Monitor;
use super::sets::report::TestResult;
use super::sets::{TestEntry, TestSet};
use super::testlib::{ReportTarget, TestlibReport, write_reports};
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::host::pipe::PatientReader;
use crate::host::sync::lock;
use crate::problems::definition::{Strictness, Summary, Validator, Variable};
use crate::{Engine, Error, Input};

pub const VALID: &str = "valid";
/// More than any test within a contest's limits. The copy of a longer one goes to a temporary file.
const COPY_IN_MEMORY: usize = 16 << 20;

pub struct Validation<'a> {
    pub validator: &'a dyn Validator,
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
        let each: OnVerdict<'_> = &mut |source, verdict| {
            let verdict =
                verdict.and_then(|valid| write_reports(self.reports, &valid, &mut *lock(copy)).map(|()| valid));
            each(match verdict {
                Ok(summary) => self.valid(source.name(), &summary, &mut coverage),
                Err(Failure { code: AT_FAULT, message, .. }) => {
                    TestResult::new(source.name(), "invalid", AT_FAULT, message)
                }
                Err(Failure { code, message, .. }) => TestResult::new(source.name(), "error", code, message),
            });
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
            self.validator.validate_all(engine, Inputs { count: batch.len(), open }, self.strictness, verdicts);
        }
        Ok(coverage)
    }

    fn valid(&self, name: String, summary: &Summary, coverage: &mut Coverage) -> TestResult {
        let limits = Vec::from_iter(summary.variables.iter().filter_map(Variable::limits_reached).flatten());
        let reached = Vec::from_iter(limits.iter().filter(|(_, is_reached)| *is_reached).map(|(limit, _)| &limit[..]));
        let reach = match reached.is_empty() {
            _ if !self.strictness.limits => "the contest's limits were not checked".to_owned(),
            true => "reaches no limit".to_owned(),
            false => format!("reaches {}", reached.join(", ")),
        };
        let mut result = TestResult::new(name, VALID, 0, format!("{}; {reach}", summary.contents));
        if self.strictness.measure {
            let span =
                |Variable { name, seen: [min, max], .. }: &Variable| (name.clone(), json!({ "min": min, "max": max }));
            let variables: Map<String, Value> = summary.variables.iter().map(span).collect();
            let Summary { bytes, cases, .. } = summary;
            result.fields =
                json!({ "bytes": bytes, "cases": cases, "variables": variables, "limits_reached": reached });
        }
        coverage.add(limits);
        result
    }
}

/// Each limit, and whether some valid test reaches it.
#[derive(Debug, Default)]
pub struct Coverage(Vec<(String, bool)>);

impl Coverage {
    fn add(&mut self, limits: Vec<(String, bool)>) {
        for (limit, is_reached) in limits {
            match self.0.iter_mut().find(|(known, _)| *known == limit) {
                Some((_, by_any)) => *by_any |= is_reached,
                None => self.0.push((limit, is_reached)),
            }
        }
    }

    pub fn not_reached(&self) -> Vec<&str> {
        self.0.iter().filter(|(_, is_reached)| !is_reached).map(|(limit, _)| &limit[..]).collect()
    }
}

/// Keeps all that is read, since a pipe cannot be read again.
struct Recording<'a> {
    reader: PatientReader,
    copy: &'a Mutex<SpooledTempFile>,
}

impl Read for Recording<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let failed = |error: io::Error| io::Error::other(format!("its copy in the temporary folder failed: {error}"));
        lock(self.copy).write_all(&buffer[..len]).map(|()| len).map_err(failed)
    }
}

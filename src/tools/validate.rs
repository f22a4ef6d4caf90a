//! Validating inputs, and saying what they hold.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use super::clashes::refuse_clashes;
use super::inputs::{Found, InputFile, Io, in_batches};
use super::monitor::Monitor;
use super::testlib::{ReportTarget, TestlibReport, write_reports};
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::{Failure, Outcome};
use crate::host::pipe::PatientReader;
use crate::host::sync::lock;
use crate::problems::definition::{Strictness, Summary, Validator, Variable};
use crate::{Engine, Error, Input};

/// More than any test within a contest's limits. The copy of a longer one goes to a temporary file.
const COPY_IN_MEMORY: usize = 16 << 20;

pub struct Validation<'a> {
    pub validator: &'a dyn Validator,
    pub strictness: Strictness,
    pub io: Io,
    /// Written for a valid input.
    pub reports: &'a [(TestlibReport, ReportTarget)],
}

type OnVerdict<'a> = &'a mut (dyn FnMut(Outcome<(&InputFile, Summary)>) + Send);

struct Verdicts<'a> {
    waiting: std::slice::Iter<'a, Found>,
    each: OnVerdict<'a>,
    unused: io::Sink,
}

impl Destination<Summary> for Verdicts<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        Ok(&mut self.unused)
    }

    fn end(&mut self, outcome: Result<Summary, Error>) -> ControlFlow<()> {
        let source = &self.waiting.next().expect("each input ends once").source;
        (self.each)(outcome.map(|summary| (source, summary)).map_err(|error| error.into_failure(&source.name(), "")));
        ControlFlow::Continue(())
    }
}

impl Validation<'_> {
    /// Gives `each` the verdicts, in the order of `inputs`.
    pub fn run(
        &self,
        engine: &mut Engine,
        inputs: Vec<Outcome<Found>>,
        monitor: &dyn Monitor,
        each: OnVerdict<'_>,
    ) -> Outcome {
        let mut outputs = vec![("the verdict".to_owned(), None)];
        outputs.extend(self.reports.iter().filter_map(|(report, target)| match target {
            ReportTarget::File(path) => Some((report.title().to_owned(), Some(path.clone()))),
            _ => None,
        }));
        refuse_clashes(inputs.iter().flatten().map(|found| &found.source), &outputs)?;
        let needs_text = self.reports.iter().any(|(report, _)| report.needs_text());
        if needs_text && inputs.len() > 1 {
            return Err(Failure::unable("a markup or a case can be written of only one input"));
        }

        let copy = &Mutex::new(SpooledTempFile::new(COPY_IN_MEMORY));
        let each: OnVerdict<'_> = &mut |verdict| {
            each(verdict.and_then(|valid| write_reports(self.reports, &valid.1, &mut *lock(copy)).map(|()| valid)));
        };
        for batch in in_batches(inputs) {
            let Ok(batch) = batch.map_err(|failure| each(Err(failure))) else { continue };
            let open = &|index: usize| {
                let source = &batch[index].source;
                let input = match needs_text {
                    true => Input::reader(Recording {
                        reader: PatientReader::new(source.file().map_err(Error::Read)?),
                        copy,
                    }),
                    false => source.try_open(self.io)?,
                };
                monitor.follow(input.progress());
                Ok(input)
            };
            let verdicts = &mut Verdicts { waiting: batch.iter(), each, unused: io::sink() };
            self.validator.validate_all(engine, Inputs { count: batch.len(), open }, self.strictness, verdicts);
        }
        Ok(())
    }

    /// What follows `valid:` in the report.
    pub fn describe(&self, summary: &Summary) -> String {
        let mut reached = Vec::new();
        for Variable { name, min_reached, max_reached } in &summary.variables {
            reached.extend(min_reached.iter().map(|limit| format!("min {name} = {limit}")));
            reached.extend(max_reached.iter().map(|limit| format!("max {name} = {limit}")));
        }
        let limits = match reached.is_empty() {
            _ if !self.strictness.limits => "the contest's limits were not checked".to_owned(),
            true => "reaches no limit".to_owned(),
            false => format!("reaches {}", reached.join(", ")),
        };
        format!("{}; {limits}", summary.contents)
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

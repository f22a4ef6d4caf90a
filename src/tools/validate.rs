//! Validating inputs, and saying what they hold.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bigdecimal::BigDecimal;
use serde_json::{Map, Value, json};
use tempfile::SpooledTempFile;

use super::inputs::{InputFile, Io};
use super::jury::{ACCEPTED, REJECTED, consult};
use super::monitor::Monitor;
use super::scratch::ScratchFolder;
use super::sets::report::TestResult;
use super::sets::{TestEntry, TestSet, in_order};
use super::testlib::{ReportTarget, TestlibReport, write_reports};
use crate::engine::input::Inputs;
use crate::engine::output::{Destination, with_one_input};
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::host::pipe::PatientReader;
use crate::host::process::End;
use crate::host::sync::lock;
use crate::host::text::{printable, size};
use crate::problems::definition::{Invocation, Jury, Strictness, Summary, Validator, Variable};
use crate::{Engine, Error, Input};

pub const VALID: &str = "valid";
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

    /// Has each validator read `source` in turn, the scripts first. `copy` gets its text.
    fn ask_all(
        &self,
        engine: &mut Engine,
        source: &InputFile,
        copy: Option<&Mutex<SpooledTempFile>>,
    ) -> Outcome<Summary> {
        let scratch = ScratchFolder::new()?;
        let plain = match self.strictness.decompress {
            true => scratch.plain(source, "input", engine.pool())?,
            false => source.copied_to(scratch.create("input", source, |file| {
                io::copy(&mut source.raw_reader()?, file).map(drop).map_err(Error::Write)
            })?),
        };
        let (path, bytes) = (plain.on_disk().expect("it is plain"), plain.size().unwrap_or(0));
        if let Some(copy) = copy {
            io::copy(
                &mut Recording { reader: plain.raw_reader().map_err(|error| source.failure(error, ""))?, copy },
                &mut io::sink(),
            )
            .map_err(|error| Failure::reading(source.name(), error))?;
        }
        let mut summaries = Vec::new();
        for validator in self.validators {
            let validate = |inputs: Inputs<'_, '_>, destination: &mut dyn Destination<Summary>| {
                validator.validate_all(engine, inputs, self.strictness, destination)
            };
            summaries.push(
                with_one_input(plain.open(self.io)?, &mut io::sink(), validate)
                    .map_err(|error| source.failure(error, ""))?,
            );
        }
        let mut summaries = summaries.into_iter();
        let mut summary = summaries.next().unwrap_or(Summary { contents: size(bytes), bytes, ..Summary::default() });
        for variable in summaries.flat_map(|other| other.variables) {
            summary
                .variables
                .extend(Some(variable).filter(|new| summary.variables.iter().all(|known| known.name != new.name)));
        }
        for Invocation { name, command, folder } in
            self.jury.map_or(Ok(Vec::new()), |jury| jury.input_programs(source.path(), self.group))?
        {
            let (test, name) = (source.name(), printable(name));
            match consult(command, Some(&folder), path, bytes, &scratch)? {
                (ACCEPTED, _) => summary.contents += &format!("; {name} accepts it"),
                (REJECTED, said) => return Err(Failure::at_fault(format!("{test}: {name} rejects it{said}"))),
                (end @ (End::KilledForTime | End::KilledForOutput), _) => {
                    return Err(Failure::unable(format!("{test}: {name} was {end}")));
                }
                // Many validators reject by failing an assertion.
                (end, said) => {
                    return Err(Failure::at_fault(format!("{test}: {name} rejects it ({end}, and 42 accepts){said}")));
                }
            }
        }
        Ok(summary)
    }

    fn valid(&self, name: String, summary: &Summary, coverage: &mut Coverage) -> TestResult {
        let limits = Vec::from_iter(summary.variables.iter().flat_map(Variable::limits_reached));
        let reached = Vec::from_iter(limits.iter().filter(|(_, is_reached)| *is_reached).map(|(limit, _)| &limit[..]));
        let reach = match reached.is_empty() {
            _ if !self.strictness.limits => "; the contest's limits were not checked".to_owned(),
            _ if limits.is_empty() => String::new(),
            true => "; reaches no limit".to_owned(),
            false => format!("; reaches {}", reached.join(", ")),
        };
        let mut result = TestResult::new(name, VALID, 0, format!("{}{reach}", summary.contents));
        if self.strictness.measure {
            let span = |Variable { name, seen, .. }: &Variable| {
                let [min, max] = seen.as_ref()?.each_ref().map(|text| json_number(text));
                Some((name.clone(), json!({ "min": min, "max": max })))
            };
            let variables: Map<String, Value> = summary.variables.iter().filter_map(span).collect();
            let Summary { bytes, cases, .. } = summary;
            result.fields =
                json!({ "bytes": bytes, "cases": cases, "variables": variables, "limits_reached": reached });
        }
        coverage.add(limits);
        result
    }
}

/// A number, unless that would lose digits. Then it is a string.
fn json_number(text: &str) -> Value {
    let is_exact = |number: &Value| number.to_string().parse::<BigDecimal>().ok() == text.parse().ok();
    let is_whole = !text.contains(['.', 'e', 'E']);
    text.parse()
        .ok()
        .filter(|number: &Value| !(is_whole && number.is_f64()) && is_exact(number))
        .unwrap_or_else(|| text.into())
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

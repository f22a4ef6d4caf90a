//! Asking several validators about one test: a package's scripts, and then its programs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use super::Validation;
use super::testlib::recording;
use crate::engine::{Engine, Error, Summary};
use crate::host::process::Run;
use crate::host::{Outcome, reading, size};
use crate::judge::{ACCEPTED, InputFile, Invocation, ScratchFolder, Snapshot, run_helper};

/// Where the text of a test is copied, if a report quotes it.
type TextCopy<'a> = Option<&'a Mutex<SpooledTempFile>>;

impl Validation<'_> {
    /// Has each validator read `source` in turn, the scripts first. `copy` gets its text.
    pub fn ask_all(&self, engine: &mut Engine, source: &InputFile, copy: TextCopy<'_>) -> Outcome<Summary> {
        Snapshot::of([source]).unless_changed(self.ask_each(engine, source, copy))
    }

    fn ask_each(&self, engine: &mut Engine, source: &InputFile, copy: TextCopy<'_>) -> Outcome<Summary> {
        let scratch = ScratchFolder::new()?;
        let plain = match self.strictness.decompress {
            true => scratch.plain(source, "input", engine.pool())?,
            false => source.copied_to(scratch.create("input", source, |file| {
                io::copy(&mut source.raw_reader()?, file).map(drop).map_err(Error::Write)
            })?),
        };
        let bytes = plain.size().unwrap_or(0);
        if let Some(copy) = copy {
            let reader = plain.raw_reader().map_err(|error| source.failure(error, ""))?;
            io::copy(&mut recording(reader, copy), &mut io::sink()).map_err(reading(source.name()))?;
        }
        let mut summaries = Vec::new();
        for validator in self.validators {
            let summary = validator.validate(engine, plain.open(self.io)?, self.strictness);
            summaries.push(summary.map_err(|error| source.failure(error, ""))?);
        }
        let mut summaries = summaries.into_iter();
        let mut summary = summaries.next().unwrap_or(Summary { contents: size(bytes), bytes, ..Summary::default() });
        for other in summaries {
            let known = HashSet::<String>::from_iter(summary.variables.iter().map(|known| known.name.clone()));
            summary.variables.extend(other.variables.into_iter().filter(|variable| !known.contains(&variable.name)));
            summary.loops.extend(other.loops);
        }
        let programs = self.package.map(|package| package.input_programs(source.path(), self.group)).transpose()?;
        for program in programs.unwrap_or_default() {
            ask_program(&program, &[], &plain, &scratch)?;
            summary.contents += &format!("; {} accepts it", program.name);
        }
        Ok(summary)
    }
}

/// Gives a validator the plain file `text` as its standard input. A failure with exit code 1 is a rejection.
pub(super) fn ask_program(
    program: &Invocation,
    arguments: &[&OsStr],
    text: &InputFile,
    scratch: &ScratchFolder,
) -> Outcome {
    let input = text.on_disk().expect("it is plain").into();
    let reply = run_helper(Run { input, ..program.run_with(arguments, text.size().unwrap_or(0)) }, scratch)?;
    let (test, name) = (text.name(), &program.name);
    let (accepted, rejected) = program.validator_ends();
    match &reply.finished.end {
        end if *end == accepted => Ok(()),
        end if *end == rejected => Err(at_fault!("{test}: {name} rejects it{}", reply.said())),
        // Many validators reject by failing an assertion.
        end if reply.ended_by_itself() => {
            let code = if accepted == ACCEPTED { 42 } else { 0 };
            Err(at_fault!("{test}: {name} rejects it ({end}, and {code} accepts){}", reply.said()))
        }
        _ => Err(unable!("{test}: {name} {}", reply.failure())),
    }
}

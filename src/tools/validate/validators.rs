//! Asking several validators about one test: a package's scripts, and then its programs.

use std::collections::HashSet;
use std::io;
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use super::Validation;
use super::testlib::recording;
use crate::engine::input::Inputs;
use crate::engine::output::{Destination, with_one_input};
use crate::engine::{Engine, Error, Summary};
use crate::host::process::Run;
use crate::host::{Outcome, printable, reading, size};
use crate::judge::package::Invocation;
use crate::judge::{ACCEPTED, InputFile, REJECTED, ScratchFolder, Snapshot, run_helper};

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
        let path = plain.on_disk().expect("it is plain");
        let bytes = plain.size().unwrap_or(0);
        if let Some(copy) = copy {
            let reader = plain.raw_reader().map_err(|error| source.failure(error, ""))?;
            io::copy(&mut recording(reader, copy), &mut io::sink()).map_err(reading(source.name()))?;
        }
        let mut summaries = Vec::new();
        for validator in self.validators {
            let validate = |inputs: Inputs<'_, '_>, destination: &mut dyn Destination<Summary>| {
                validator.validate_all(engine, inputs, self.strictness, destination)
            };
            let summary = with_one_input(plain.open(self.io)?, &mut io::sink(), validate);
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
        for Invocation { name, run } in programs.unwrap_or_default() {
            let test = source.name();
            let name = printable(name);
            let reply = run_helper(Run { input: path.into(), ..run }, bytes, &scratch)?;
            match &reply.finished.end {
                &ACCEPTED => summary.contents += &format!("; {name} accepts it"),
                &REJECTED => return Err(at_fault!("{test}: {name} rejects it{}", reply.said())),
                // Many validators reject by failing an assertion.
                end if reply.ended_by_itself() => {
                    return Err(at_fault!("{test}: {name} rejects it ({end}, and 42 accepts){}", reply.said()));
                }
                _ => return Err(unable!("{test}: {name} {}", reply.failure())),
            }
        }
        Ok(summary)
    }
}

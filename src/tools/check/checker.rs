//! The user's own checker, called as testlib's are.

use std::ffi::OsString;
use std::time::Duration;

use super::{CheckResult, TestFiles};
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{End, Run};
use crate::host::text::{last_line, printable};
use crate::tools::scratch::ScratchFolder;

/// A checker has a minute, and a second more for each megabyte of its files.
const PATIENCE: Duration = Duration::from_secs(60);
const BYTES_A_SECOND: u64 = 1_000_000;
const MOST_PRINTED: u64 = 8 << 20;

#[derive(Debug, Clone)]
pub struct Checker {
    pub command: Vec<OsString>,
}

impl Checker {
    /// `files` must be plain and on disk.
    pub(super) fn run(&self, files: &TestFiles, scratch: &ScratchFolder) -> Outcome<CheckResult> {
        let (mut command, mut bytes) = (self.command.clone(), 0);
        for file in files.all() {
            // So that no name can be taken for an option.
            let path = std::path::absolute(file.on_disk().expect("it was made plain"));
            command.push(path.map_err(|error| Failure::reading(file.name(), error))?.into());
            bytes += file.size().unwrap_or(0);
        }
        let (nothing, printed) = (scratch.create("nothing", &files.input, |_| Ok(()))?, scratch.path("printed"));
        let run = Run {
            command,
            input: nothing.into(),
            output: Some(printed.clone().into()),
            kill_after: PATIENCE + Duration::from_secs(bytes / BYTES_A_SECOND),
            memory_limit: None,
            output_limit: MOST_PRINTED,
        };
        let finished = run.run()?;
        let printed = std::fs::read(&printed).map_err(|error| Failure::reading(printable(&printed), error))?;
        let said = last_line(&format!("{}\n{}", String::from_utf8_lossy(&printed), finished.stderr));
        match finished.end {
            End::Exit(0) => Ok(CheckResult::Right(format!("the checker accepts it{said}"))),
            // 2 is testlib's presentation error.
            End::Exit(1 | 2) => Ok(CheckResult::wrong(format!("the checker rejects it{said}"))),
            end => Err(Failure::unable(format!("{}: the checker failed ({end}){said}", files.input.name()))),
        }
    }
}

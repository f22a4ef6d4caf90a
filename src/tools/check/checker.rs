//! Programs that judge an output: the user's own, called as testlib's are, and a package's.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::{CheckResult, TestFiles};
use crate::host::build::Executable;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::End;
use crate::host::text::{last_line, printable};
use crate::problems::definition::Invocation;
use crate::tools::inputs::InputFile;
use crate::tools::jury::{ACCEPTED, REJECTED, consult};
use crate::tools::scratch::ScratchFolder;

#[derive(Debug, Clone)]
pub enum Checker {
    Testlib(Arc<Executable>),
    /// Output validators, which must all accept, and their flags.
    Kattis(Vec<Invocation>, Vec<String>),
}

/// So that no name can be taken for an option, and a program may run elsewhere.
fn absolute(path: &Path) -> Outcome<OsString> {
    std::path::absolute(path).map(Into::into).map_err(|error| Failure::reading(printable(path), error))
}

impl Checker {
    /// `files` must be plain and on disk.
    pub(super) fn run(&self, files: &TestFiles, scratch: &ScratchFolder) -> Outcome<CheckResult> {
        let paths = files.all().map(|file| absolute(file.on_disk().expect("it was made plain")));
        let [input, output, answer] = paths.collect::<Outcome<Vec<_>>>()?.try_into().expect("there is an answer");
        let bytes = files.all().filter_map(InputFile::size).sum();
        let failed = |name: &str, end: End, said: &str| {
            Failure::unable(format!("{}: {name} failed ({end}){said}", files.input.name()))
        };
        let (programs, flags) = match self {
            Self::Kattis(programs, flags) => (programs, flags),
            Self::Testlib(program) => {
                let command = [&program.command[..], &[input, output, answer]].concat();
                return match consult(command, None, "/dev/null".as_ref(), bytes, scratch)? {
                    (End::Exit(0), said) => Ok(CheckResult::Right(format!("the checker accepts it{said}"))),
                    // 2 is testlib's presentation error.
                    (End::Exit(1 | 2), said) => Ok(CheckResult::wrong(format!("the checker rejects it{said}"))),
                    (end, said) => Err(failed("the checker", end, &said)),
                };
            }
        };
        for Invocation { name, command, folder } in programs {
            let feedback = ScratchFolder::new()?;
            let own = [input.clone(), answer.clone(), absolute(&feedback.path(""))?];
            let command = command.iter().cloned().chain(own).chain(flags.iter().map(Into::into)).collect();
            let (end, said) = consult(command, Some(folder), output.as_ref(), bytes, scratch)?;
            let message =
                std::fs::read(feedback.path("judgemessage.txt")).map(|text| last_line(&String::from_utf8_lossy(&text)));
            let (name, said) = (printable(name), message.ok().filter(|message| !message.is_empty()).unwrap_or(said));
            match end {
                ACCEPTED => {}
                REJECTED => return Ok(CheckResult::wrong(format!("{name} rejects it{said}"))),
                end => return Err(failed(&format!("the output validator {name}"), end, &said)),
            }
        }
        Ok(CheckResult::Right("the package's output validator accepts it".to_owned()))
    }
}

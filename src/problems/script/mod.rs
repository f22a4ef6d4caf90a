//! A problem that is a script in the Checktestdata language, which describes its input.

mod bindings;
mod cases;
mod generate;
mod language;
mod machine;
mod outline;
#[cfg(any(test, fuzzing))]
pub mod tests;
mod validate;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use self::cases::ScriptCutter;
use self::language::Syntax;
use super::definition::{Cutter, Definition, Generator, StressSuite, Validator};
use super::text::read_text;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;

pub const EXTENSION: &str = "ctd";
const LONGEST_SCRIPT: usize = 256 << 10;

#[derive(Debug)]
pub struct CtdScript {
    syntax: Syntax,
    /// Its file, unless it is part of a package or built in.
    path: Option<PathBuf>,
    cutter: OnceLock<Result<ScriptCutter, &'static str>>,
}

impl CtdScript {
    pub fn open(path: &Path) -> Outcome<Self> {
        let title = printable(path);
        Ok(Self { path: Some(path.to_owned()), ..Self::new(&title, &read_text(path, &title, LONGEST_SCRIPT)?)? })
    }

    /// `title` is what messages call it.
    pub fn new(title: &str, source: &[u8]) -> Outcome<Self> {
        if source.len() > LONGEST_SCRIPT {
            return Err(Failure::unable(format!("{title}: a script may have at most {} KiB", LONGEST_SCRIPT >> 10)));
        }
        Ok(Self {
            syntax: language::parse(title, source).map_err(Failure::unable)?,
            path: None,
            cutter: OnceLock::new(),
        })
    }
}

impl Definition for CtdScript {
    fn name(&self) -> &str {
        &self.syntax.title
    }

    fn files(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.path.clone())
    }

    fn cutter(&self) -> Outcome<&dyn Cutter> {
        match self.cutter.get_or_init(|| ScriptCutter::new(&self.syntax)) {
            Ok(cutter) => Ok(cutter),
            Err(cause) => {
                Err(Failure::unable(format!("{} is not a count and then that many cases: {cause}", self.name())))
            }
        }
    }

    fn validators(&self, _: &[String]) -> Outcome<Vec<Box<dyn Validator + '_>>> {
        Ok(vec![Box::new(validate::ScriptValidator(&self.syntax))])
    }

    fn generator(&self) -> Outcome<&dyn Generator> {
        Ok(&self.syntax)
    }

    fn stress_suite(&self) -> Option<&dyn StressSuite> {
        Some(&self.syntax)
    }
}

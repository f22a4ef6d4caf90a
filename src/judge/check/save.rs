//! Saving a case that was answered wrongly, as a test of its own.

use std::path::{Path, PathBuf};

use super::Check;
use super::result::Differences;
use crate::engine::{CaseRange, Engine};
use crate::host::{Outcome, Sink};
use crate::judge::clashes::Target;
use crate::judge::inputs::InputFile;
use crate::judge::problem::Problem;

/// The names are those that `stress` uses.
#[derive(Debug)]
pub struct SavedCase {
    pub input: PathBuf,
    answer: PathBuf,
}

impl SavedCase {
    pub fn within(problem: &Problem, folder: &Path) -> Outcome<Self> {
        // Without a solver, it is not known which words of an answer are whose.
        problem.cutter().and(problem.solver())?;
        Ok(Self { input: folder.join("failure.in"), answer: folder.join("failure.ans") })
    }

    pub fn outputs(&self) -> [Target; 2] {
        [&self.input, &self.answer].map(|path| ("--save".to_owned(), Some(path.clone())))
    }

    /// Saves the first wrong case of `input`, and returns its number. Output that only goes on too long has none.
    pub fn write(
        &self,
        check: &Check<'_>,
        engine: &mut Engine,
        input: &InputFile,
        differences: &Differences,
    ) -> Outcome<Option<u64>> {
        let Some((case, answer)) = differences.first_wrong_case() else { return Ok(None) };
        let mut test = Sink::open_with_folders(&self.input, engine.pool())?;
        let total = check.problem.cutter()?.cut(engine, input.open(check.io)?, CaseRange::only(case), &mut test);
        if total.map_err(|error| input.failure(error, &test.name))? < case {
            return Err(unable!("{}: the file changed while it was being read", input.name()));
        }
        Sink::commit_all([test, Sink::holding(Some(&self.answer), &[answer, b"\n"].concat())?]).map(|()| Some(case))
    }
}

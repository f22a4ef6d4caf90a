//! The files that a check is given, and what comes of it.

use super::differences::Differences;
use crate::host::{Failure, Outcome};
use crate::judge::inputs::InputFile;
use crate::judge::verdict::Verdict;

#[derive(Debug, Clone)]
pub struct TestFiles {
    pub input: InputFile,
    pub output: InputFile,
    pub answer: Option<InputFile>,
}

impl TestFiles {
    pub fn all(&self) -> impl Iterator<Item = &InputFile> {
        [&self.input, &self.output].into_iter().chain(&self.answer)
    }

    pub fn refuse_shared_stdin(&self) -> Outcome {
        match self.all().filter(|file| file.is_stdin()).count() {
            0 | 1 => Ok(()),
            _ => Err(Failure::unable("only one of the files can be standard input")),
        }
    }
}

/// What came of a check. A failure of the input or of the answer file is the jury's.
#[derive(Debug)]
pub enum CheckResult {
    Right(String),
    /// With the differences, if words were compared.
    Wrong(String, Box<Differences>),
    /// The output could not be opened.
    NoOutput(Failure),
}

impl CheckResult {
    pub fn wrong(reason: String) -> Self {
        Self::Wrong(reason, Box::default())
    }

    /// The verdict and its reason. An error is the jury's fault.
    pub fn verdict(self) -> Outcome<(Verdict, String)> {
        match self {
            Self::Right(reason) => Ok((Verdict::Accepted, reason)),
            Self::Wrong(reason, _) => Ok((Verdict::WrongAnswer, reason)),
            Self::NoOutput(failure) => Err(failure),
        }
    }
}

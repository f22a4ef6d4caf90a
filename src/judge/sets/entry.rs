//! One test of a set with its answer, and the files that are not part of any test.

use std::path::PathBuf;

use super::catalog::Catalog;
use super::conventions::{Convention, TestName};
use super::selection::Selection;
use crate::host::printable;
use crate::judge::inputs::{InputFile, Snapshot};
use crate::judge::report::Remarks;

/// One test of a set.
#[derive(Debug, Clone)]
pub struct TestEntry {
    pub input: InputFile,
    /// Its path within the folder or zip that it was found in. A file that was named has only its name.
    pub relative: TestName,
    pub convention: Option<Convention>,
    /// The path of its answer within `-o DIR`.
    pub result: PathBuf,
    /// The files that may be its answer, and whether another test has one of them too.
    pub answers: Vec<InputFile>,
    pub shares_answer: bool,
    pub is_named: bool,
    /// Its files, as they were before any program ran.
    pub before: Snapshot,
}

/// The files that a search left out, and its other gaps and warnings.
#[derive(Debug, Default)]
pub struct Omissions {
    pub skipped: Vec<Skipped>,
    /// Files that look like neither a test nor an answer.
    pub ignored: Vec<String>,
    /// Gaps and warnings that are not about a skipped file.
    pub remarks: Remarks,
}

/// A file that looks like a test, an answer or an output, and was passed over.
#[derive(Debug)]
pub struct Skipped {
    pub file: InputFile,
    reason: &'static str,
    /// Whether the command should have checked it. If not, it gets only a warning.
    is_gap: bool,
}

pub fn either(files: &[InputFile]) -> String {
    files.iter().map(InputFile::name).collect::<Vec<_>>().join(" or ")
}

impl TestEntry {
    pub fn new(input: InputFile, relative: PathBuf) -> Self {
        let convention = TestName::new(input.path()).convention();
        let relative = TestName::new(&relative);
        let result = relative.answers(convention).swap_remove(0);
        let (answers, before) = Default::default();
        Self { input, relative, convention, result, answers, shares_answer: false, is_named: false, before }
    }

    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        std::iter::once(&self.input).chain(&self.answers)
    }

    pub fn find_answers(&mut self, catalog: &mut Catalog, selection: &Selection) {
        let name = TestName::new(self.input.path());
        let mut names = name.answers(self.convention);
        names.extend(selection.suffix.as_ref().map(|suffix| name.with_suffix(suffix)));
        self.answers = catalog.find(&names);
        self.answers.retain(|answer| answer.path() != self.input.path());
    }

    /// The test's answer, if it has one. Of several, it is the one with `suffix`. An error says why the choice is
    /// ambiguous.
    pub fn answer(&self, suffix: Option<&str>) -> Result<Option<&InputFile>, String> {
        let has_suffix = |answer: &&InputFile| {
            let name = TestName::new(answer.path()).path().to_string_lossy().to_ascii_lowercase();
            suffix.is_some_and(|suffix| name.ends_with(&suffix.to_ascii_lowercase()))
        };
        let name = self.input.name();
        let preferred = Vec::from_iter(self.answers.iter().filter(has_suffix));
        match (&self.answers[..], &preferred[..]) {
            _ if self.shares_answer => {
                Err(format!("{name}: its answer is ambiguous: {} fits another input too", either(&self.answers)))
            }
            ([], _) => Ok(None),
            ([answer], _) | (_, &[answer]) => Ok(Some(answer)),
            (all, _) => Err(format!("{name}: its answer is ambiguous: {} (--suffix chooses)", either(all))),
        }
    }

    pub fn no_answer(&self) -> String {
        let name = TestName::new(self.input.path());
        let wanted = printable(&name.answers(self.convention)[0]);
        format!("{}: its answer is missing: there is no {wanted}", self.input.name())
    }
}

impl Skipped {
    pub fn gap(file: InputFile, reason: &'static str) -> Self {
        Self { file, reason, is_gap: true }
    }

    pub fn backup(file: InputFile) -> Self {
        Self { file, reason: "it looks like an editor's backup", is_gap: false }
    }
}

impl Omissions {
    /// With a line for each file that was passed over.
    pub fn all_remarks(&self) -> Remarks {
        let lines = |are_gaps: bool, others: &[String]| {
            let skipped = self.skipped.iter().filter(|skipped| skipped.is_gap == are_gaps);
            let lines = skipped.map(|Skipped { file, reason, .. }| format!("{}: passed over: {reason}", file.name()));
            lines.chain(others.iter().cloned()).collect()
        };
        Remarks { unchecked: lines(true, &self.remarks.unchecked), warnings: lines(false, &self.remarks.warnings) }
    }
}

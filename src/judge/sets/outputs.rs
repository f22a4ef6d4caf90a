//! A folder with a file for each test: one that is to be written, or one that a program has filled.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::TestSet;
use super::catalog::Catalog;
use super::conventions::TestName;
use super::entry::{Skipped, TestEntry, either};
use super::search::FileKind;
use crate::host::{Failure, Outcome, printable};
use crate::judge::clashes::Target;
use crate::judge::inputs::InputFile;
use crate::judge::listing::list;

/// For each test of a set: its output, or why it has none.
pub type Outputs = Vec<Result<InputFile, Failure>>;

impl TestEntry {
    /// The names that its answer could have under `folder`.
    fn answers_under(&self, folder: &Path) -> Vec<PathBuf> {
        let names = std::iter::once(self.result.clone()).chain(self.relative.answers(self.convention));
        names.map(|name| folder.join(name)).collect()
    }

    /// An output may also have its input's name, and need not be in an `out` folder.
    fn outputs_under(&self, folder: &Path) -> Vec<PathBuf> {
        let mut names = self.answers_under(folder);
        let own = self.relative.path();
        names.extend([own.to_owned(), self.relative.with_suffix(".txt")].map(|name| folder.join(name)));
        if let Some(above) = own.parent().filter(|_| self.relative.is_in_inputs_folder()).and_then(Path::parent) {
            let lifted =
                Vec::from_iter(names.iter().filter_map(|name| Some(folder.join(above).join(name.file_name()?))));
            names.extend(lifted);
        }
        names
    }

    /// Removes `file` from the test's possible answers.
    pub fn disown(&mut self, file: &InputFile) {
        self.answers.retain(|answer| answer.place() != file.place());
    }

    /// Where `X.out` lies beside `X.ans`, it is the output, and so no longer an answer.
    fn take_output(&mut self, mut found: Vec<InputFile>, tree: &Path) -> Result<InputFile, Failure> {
        let is_answer = |file: &InputFile| self.answers.iter().any(|answer| answer.place() == file.place());
        let is_out = |file: &InputFile| {
            TestName::new(file.path()).path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("out"))
        };
        if found.len() > 1 && found.iter().any(|file| !is_answer(file) || is_out(file)) {
            found.retain(|file| !is_answer(file) || is_out(file));
        }
        match &found[..] {
            [] => {
                let wanted = printable(tree.join(self.relative.with_suffix(".out")));
                Err(at_fault!("its output is missing: there is no {wanted}, nor one named as answers are"))
            }
            [output] => {
                if self.answers.len() > 1 {
                    self.disown(output);
                }
                Ok(output.clone())
            }
            all => Err(unable!("{}: its output is ambiguous: {}", self.input.name(), either(all))),
        }
    }
}

impl TestSet {
    /// The files that `-o folder` writes. Those of other shards count, since they go to the same folder.
    pub fn results_under(&self, folder: &Path) -> Vec<Target> {
        let tests = self.tests.iter().chain(&self.elsewhere).filter(|test| test.input.refusal().is_none());
        tests.map(|test| (test.input.name(), Some(folder.join(&test.result)))).collect()
    }

    /// Warns of old files in `folder` that a judge could mistake for the new results.
    pub fn warn_of_stale_answers(&mut self, folder: &Path) {
        let mut catalog = Catalog::default();
        for test in self.tests.iter().filter(|test| test.input.refusal().is_none()) {
            let result = folder.join(&test.result);
            let is_known = |file: &InputFile| {
                [&InputFile::new(&result), &test.input].iter().any(|own| own.place() == file.place())
            };
            for stale in catalog.find(&test.answers_under(folder)).iter().filter(|file| !is_known(file)) {
                let warning =
                    format!("{}: this may be a stale answer, beside the new {}", stale.name(), printable(&result));
                self.omissions.remarks.warnings.push(warning);
            }
        }
    }

    /// Finds each test's output in a folder or zip. That may be the tests' own.
    pub fn find_outputs(&mut self, tree: &Path) -> Outcome<Outputs> {
        let listed = list(tree).map_err(|failure| Failure::unable(failure.message))?;
        let unsearched = listed.iter().filter(|listed| listed.may_hide_tests).find_map(|listed| listed.file.refusal());
        unsearched.cloned().map_or(Ok(()), Err)?;
        let mut catalog = Catalog::of(&listed);
        let mut used = HashSet::new();
        let own_files: HashSet<_> =
            self.files().chain(self.elsewhere.iter().flat_map(TestEntry::files)).filter_map(InputFile::place).collect();
        let mut outputs = Vec::new();
        for test in self.tests.iter_mut().chain(&mut self.elsewhere) {
            let mut found = catalog.find(&test.outputs_under(tree));
            found.retain(|file| file.place() != test.input.place());
            used.extend(found.iter().filter_map(InputFile::place));
            outputs.push(test.take_output(found, tree));
        }
        outputs.truncate(self.tests.len());

        let is_used = |file: &InputFile| file.place().is_some_and(|place| used.contains(&place));
        self.omissions.skipped.retain(|skipped| !is_used(&skipped.file));
        let named: HashSet<_> =
            self.omissions.skipped.iter().filter_map(|skipped| skipped.file.place()).chain(own_files).collect();
        if self.is_whole {
            let is_left =
                |file: &InputFile| !is_used(file) && !file.place().is_some_and(|place| named.contains(&place));
            for listed in listed.into_iter().filter(|listed| is_left(&listed.file)) {
                self.omissions.skipped.extend(match FileKind::of(&listed) {
                    FileKind::Other => None,
                    FileKind::Backup => Some(Skipped::backup(listed.file)),
                    _ => Some(Skipped::gap(listed.file, "it looks like an output, but no test has it")),
                });
            }
        }
        Ok(outputs)
    }
}

//! Test sets: the inputs that files, folders and zips hold, each with its answer.

mod catalog;
pub mod contest;
mod conventions;
mod entry;
mod making;
mod of_package;
mod outputs;
pub mod report;
mod search;
mod selection;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::catalog::Catalog;
pub use self::entry::{Omissions, TestEntry};
pub use self::making::make_tests;
pub use self::outputs::Outputs;
pub use self::selection::{Selection, Shard};
use super::inputs::{InputFile, Snapshot};
pub use super::listing::is_tree;
use super::listing::list;
use crate::host::{Failure, Outcome};

#[derive(Debug)]
pub struct TestSet {
    pub tests: Vec<TestEntry>,
    pub omissions: Omissions,
    selection: Selection,
    /// Whether the set is whole folders or zips, so that an output with no test is a gap.
    is_whole: bool,
    /// Whether it is of a package that lacks some of its tests.
    pub lacks_tests: bool,
    /// The tests of the other shards.
    elsewhere: Vec<TestEntry>,
}

impl TestSet {
    /// The tests that `paths` name, in order. None at all is standard input.
    pub fn find(paths: &[PathBuf], selection: Selection) -> Outcome<Self> {
        let mut tests = Vec::new();
        let mut omissions = Omissions::default();
        for path in paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some(Path::new("-"))) {
            let input = InputFile::new(path);
            if is_tree(path) {
                tests.extend(search::search(path, list(path), &selection, &mut omissions));
            } else if selection.picks(path) {
                let name = path.file_name().filter(|_| !input.is_stdin()).unwrap_or("stdin".as_ref());
                tests.push(TestEntry { is_named: true, ..TestEntry::new(input, name.into()) });
            }
        }
        Self::of(tests, omissions, selection)
    }

    fn of(mut tests: Vec<TestEntry>, omissions: Omissions, selection: Selection) -> Outcome<Self> {
        if tests.is_empty() && !selection.globs.is_empty() {
            return Err(Failure::unable("no input matches --glob"));
        }
        name_results(&mut tests, selection.suffix.as_deref());
        let is_whole = selection.globs.is_empty() && !tests.iter().any(|test| test.is_named);

        // Every shard reports a file that cannot be read, so such a file does not count when the tests are dealt out.
        let mut places = 0..;
        let is_own = |test: &TestEntry| {
            test.input.refusal().is_some() || selection.shard.zip(places.next()).is_none_or(|(shard, at)| shard.has(at))
        };
        let (tests, elsewhere) = tests.into_iter().partition(is_own);
        Ok(Self { tests, omissions, is_whole, lacks_tests: false, selection, elsewhere })
    }

    /// Whether the user has left out none of its tests.
    pub fn is_unfiltered(&self) -> bool {
        let Selection { globs, shard, own, .. } = &self.selection;
        globs.is_empty() && shard.is_none() && own.as_ref().is_none_or(|own| own.is_whole)
    }

    /// Whether it is all of a package's own tests.
    pub fn is_whole_package(&self) -> bool {
        self.selection.own.is_some() && self.is_unfiltered()
    }

    /// Notes the state of every test's files, so that a program that changes one is found out.
    pub fn take_snapshots(&mut self) {
        self.tests.iter_mut().for_each(|test| test.before = Snapshot::of(test.files()));
    }

    /// Looks for answers beside the files that were named, too.
    pub fn pair_named_files(&mut self) {
        let mut catalog = Catalog::default();
        let unpaired = |test: &&mut TestEntry| test.is_named && test.input.on_disk().is_some();
        self.tests.iter_mut().filter(unpaired).for_each(|test| test.find_answers(&mut catalog, &self.selection));
    }

    /// The answer to `test`. The error says why it is not clear which.
    pub fn answer<'t>(&self, test: &'t TestEntry) -> Result<Option<&'t InputFile>, String> {
        test.answer(self.selection.suffix.as_deref())
    }

    /// Warns of ambiguous answers. It also warns of answers missing from a folder or zip, unless the set has none at
    /// all.
    pub fn warn_of_unpaired(&mut self) {
        let has_answers = self.tests.iter().chain(&self.elsewhere).any(|test| !test.answers.is_empty());
        let doubt = |test: &TestEntry| match self.answer(test) {
            Ok(answer) => (has_answers && answer.is_none() && !test.is_named && test.input.refusal().is_none())
                .then(|| test.no_answer()),
            Err(ambiguity) => Some(ambiguity),
        };
        let doubts = Vec::from_iter(self.tests.iter().filter_map(doubt));
        self.omissions.remarks.warnings.extend(doubts);
    }

    /// Every file that may be read: inputs and answers.
    pub fn files(&self) -> impl Iterator<Item = &InputFile> {
        self.tests.iter().flat_map(TestEntry::files)
    }

    /// The inputs of all shards.
    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        self.tests.iter().chain(&self.elsewhere).map(|test| &test.input)
    }

    /// The size of the inputs, if each is a regular file or in one.
    pub fn total_size(&self) -> Option<u64> {
        self.tests.iter().filter(|test| test.input.refusal().is_none()).map(|test| test.input.size()).sum()
    }

    /// Runs of neighbouring tests that the engine can read at the same time. A pipe is a run of its own.
    pub fn batches(&self) -> impl Iterator<Item = &[TestEntry]> {
        let mut previous = self.tests.first().is_some_and(|test| test.input.can_be_read_at_will());
        self.tests.chunk_by(move |_, next| {
            let next = next.input.can_be_read_at_will();
            std::mem::replace(&mut previous, next) && next
        })
    }
}

/// Names the result of each file that the user named. `a.in` gives `a.ans`. If two names would clash, as for
/// `input.001` and `input.002`, they become `output.001` and `output.002`.
fn name_results(tests: &mut [TestEntry], suffix: Option<&str>) {
    if let Some(suffix) = suffix {
        return tests.iter_mut().for_each(|test| test.result = test.relative.with_suffix(suffix));
    }
    let plain = |test: &TestEntry| test.relative.path().with_extension("ans");
    let mut uses = HashMap::<_, usize>::new();
    tests.iter().filter(|test| test.is_named).for_each(|test| *uses.entry(plain(test)).or_default() += 1);
    for test in tests.iter_mut().filter(|test| test.is_named) {
        if uses[&plain(test)] == 1 {
            test.result = plain(test);
        }
    }
}

//! Test sets: the inputs that files, folders and zips hold, each with its answer.

mod catalog;
mod conventions;
mod listing;
mod outputs;
pub mod report;
mod search;
mod selection;
mod workers;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use listing::is_tree;
pub use outputs::Outputs;
pub use selection::{Selection, Shard};
pub use workers::in_order;

use self::catalog::Catalog;
use self::conventions::{Convention, TestName};
use super::inputs::{InputFile, Snapshot};
use super::remarks::Remarks;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::Jury;

/// One test of a set.
#[derive(Debug, Clone)]
pub struct TestEntry {
    pub input: InputFile,
    /// Its path within the folder or zip that it was found in. A file that was named has only its name.
    relative: TestName,
    convention: Option<Convention>,
    /// The path of its answer within `-o DIR`.
    pub result: PathBuf,
    /// The files that may be its answer, and whether another test has one of them too.
    answers: Vec<InputFile>,
    shares_answer: bool,
    is_named: bool,
    /// Its files, as they were before any program ran.
    pub before: Snapshot,
}

/// All that a set was not sure of, or left out.
#[derive(Debug, Default)]
pub struct Omissions {
    pub skipped: Vec<Skipped>,
    /// Files that look like neither a test nor an answer.
    pub ignored: Vec<String>,
    /// All that is not about one of those files.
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

#[derive(Debug)]
pub struct TestSet {
    pub tests: Vec<TestEntry>,
    pub omissions: Omissions,
    selection: Selection,
    /// Whether it is all of some folders or zips, so that an output with no test is amiss.
    is_whole: bool,
    /// The tests of the other shards.
    elsewhere: Vec<TestEntry>,
}

fn either(files: &[InputFile]) -> String {
    files.iter().map(InputFile::name).collect::<Vec<_>>().join(" or ")
}

impl TestEntry {
    fn new(input: InputFile, relative: PathBuf) -> Self {
        let (convention, relative) = (TestName::new(input.path()).convention(), TestName::new(&relative));
        let result = relative.answers(convention).swap_remove(0);
        Self {
            input,
            relative,
            convention,
            result,
            answers: Vec::new(),
            shares_answer: false,
            is_named: false,
            before: Snapshot::default(),
        }
    }

    fn files(&self) -> impl Iterator<Item = &InputFile> {
        std::iter::once(&self.input).chain(&self.answers)
    }

    fn find_answers(&mut self, catalog: &mut Catalog, selection: &Selection) {
        let name = TestName::new(self.input.path());
        let mut names = name.answers(self.convention);
        names.extend(selection.suffix.as_ref().map(|suffix| name.with_suffix(suffix)));
        self.answers = catalog.find(&names);
        self.answers.retain(|answer| answer.path() != self.input.path());
    }

    /// Its answer, if it has one: of several, the one with `suffix`. The error says why it is not clear which.
    fn answer(&self, suffix: Option<&str>) -> Result<Option<&InputFile>, String> {
        let has_suffix = |answer: &&InputFile| {
            let name = TestName::new(answer.path()).path().to_string_lossy().to_ascii_lowercase();
            suffix.is_some_and(|suffix| name.ends_with(&suffix.to_ascii_lowercase()))
        };
        let (name, preferred) = (self.input.name(), Vec::from_iter(self.answers.iter().filter(has_suffix)));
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
    fn gap(file: InputFile, reason: &'static str) -> Self {
        Self { file, reason, is_gap: true }
    }

    fn backup(file: InputFile) -> Self {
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

impl TestSet {
    /// The tests that `paths` name, in order. None at all is standard input.
    pub fn find(paths: &[PathBuf], selection: Selection) -> Outcome<Self> {
        let (mut tests, mut omissions) = (Vec::new(), Omissions::default());
        for path in paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some(Path::new("-"))) {
            let input = InputFile::new(path);
            if is_tree(path) {
                tests.extend(search::search(path, &selection, &mut omissions));
            } else if selection.picks(path) {
                let name = path.file_name().filter(|_| !input.is_stdin()).unwrap_or("stdin".as_ref());
                tests.push(TestEntry { is_named: true, ..TestEntry::new(input, name.into()) });
            }
        }
        if tests.is_empty() {
            return Err(Failure::unable("no input matches --glob"));
        }
        name_results(&mut tests, selection.suffix.as_deref());
        let is_whole = selection.globs.is_empty() && !tests.iter().any(|test| test.is_named);

        // What cannot be read is every shard's to report, and so changes no other test's shard.
        let mut places = 0..;
        let is_own = |test: &TestEntry| {
            test.input.refusal().is_some() || selection.shard.zip(places.next()).is_none_or(|(shard, at)| shard.has(at))
        };
        let (tests, elsewhere) = tests.into_iter().partition(is_own);
        Ok(Self { tests, omissions, is_whole, selection, elsewhere })
    }

    /// A package's own tests: all, or those of a `group`.
    pub fn of_package(jury: &dyn Jury, group: Option<&str>, selection: Selection) -> Outcome<Self> {
        let own = jury.tests(group)?;
        let mut set = Self::find(std::slice::from_ref(&own.tree), Selection { own: Some(own.clone()), ..selection })?;
        let is_secret = |test: &TestEntry| test.relative.path().starts_with("secret");
        if own.is_whole && set.is_whole && !set.tests.iter().chain(&set.elsewhere).any(is_secret) {
            let folder = printable(own.tree.join(own.data).join("secret"));
            set.omissions.remarks.unchecked.push(format!("{folder}: the package has no secret tests"));
        }
        Ok(set)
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

    /// Names the ambiguous answers, and those missing from a folder or zip unless the set has none at all.
    pub fn doubt_pairings(&mut self) {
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

    /// Neighbours that can go through the engine together.
    pub fn batches(&self) -> impl Iterator<Item = &[TestEntry]> {
        let mut previous = self.tests.first().is_some_and(|test| test.input.can_be_read_at_will());
        self.tests.chunk_by(move |_, next| {
            let next = next.input.can_be_read_at_will();
            std::mem::replace(&mut previous, next) && next
        })
    }
}

/// A file that was named gets `.ans` in place of its extension, unless only that tells it from another.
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

//! A problem that is a package: in the Kattis format, legacy or 2025-09, as DOMjudge and BAPCtools also use it, or from
//! Polygon. Each format is read into the same parts, so that no command needs to know which it was.

mod building;
mod expected;
mod expected_reader;
mod format;
mod game_contents;
mod game_programs;
mod gaps;
mod generators;
mod groups;
mod judged_tests;
mod jury;
mod metadata;
mod plan;
mod polygon;
mod probes;
mod program;
mod rules;
pub mod scoring;
mod settings;
mod submissions;
mod timing;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub use self::expected::{ExpectedSubmission, ExpectedSubmissions, MANIFEST, Manifest, Probe};
pub use self::expected_reader::filed_verdicts;
use self::format::POLYGON_SETTINGS;
pub use self::format::{
    DOMJUDGE_SETTINGS, GroupSettings, METADATA, ProblemSettings, SAMPLE, SECRET, SUBMISSION_SETTINGS, TIME_LIMIT_FILE,
    Version, entries, scalar, to_yaml, words,
};
pub use self::game_contents::{GameContents, Sentence, Statement, Subtask, TestFile, subtasks};
pub use self::judged_tests::DMOJ_SETTINGS;
use self::jury::Jury;
pub use self::jury::Validators;
use self::metadata::PackageMetadata;
use self::plan::TestPlan;
pub use self::plan::{Answerer, GeneratorCall, TestRecipe};
use self::polygon::Polygon;
pub use self::polygon::SelfTest;
pub use self::program::{Program, ProgramPath, read_files};
pub use self::rules::{Activity, Expectation, OwnTests, Submission, matches_within};
pub use self::settings::TestSetup;
use self::tree::PackageTree;
pub use self::tree::{short_name, slashed};
use super::build::Executable;
use crate::host::Outcome;
use crate::host::cache::Cache;
use crate::host::process::Rights;

/// A program that is built when it is first needed.
type Built = Arc<OnceLock<Outcome<Arc<Executable>>>>;

#[derive(Debug)]
pub struct Package {
    pub tree: PackageTree,
    /// False for what was exported for DMOJ or oj, of which only the programs and limits are read.
    pub has_tests: bool,
    pub metadata: PackageMetadata,
    pub jury: Jury,
    pub plan: TestPlan,
    pub polygon: Option<Polygon>,
    rights: Rights,
    /// Whether its submissions are built with sanitizers.
    pub sanitizes: bool,
    built: Mutex<HashMap<ProgramPath, Built>>,
    /// The settings that have been read, by their file. `None` if there is no such file.
    settings: Mutex<HashMap<String, Option<Arc<GroupSettings>>>>,
    /// The group whose settings a test from elsewhere takes, if not those of all secret tests.
    pub group_of_new_tests: OnceLock<Option<String>>,
    /// It is held from the first generated test on, since those tests are in it.
    cache: OnceLock<Outcome<Arc<Cache>>>,
}

impl Package {
    /// Its programs get `rights`.
    pub fn open(path: &Path, rights: &Rights) -> Outcome<Self> {
        let tree = PackageTree::open(path)?;
        let has = |file: &str| tree.path(file).exists();
        let is_kattis = has(METADATA) || has(DOMJUDGE_SETTINGS);
        let (polygon, metadata, jury, plan) = if has(POLYGON_SETTINGS) && !is_kattis {
            let (polygon, metadata, jury, plan) = polygon::read(&tree)?;
            (Some(polygon), metadata, jury, plan)
        } else {
            let metadata = PackageMetadata::read(&tree)?;
            let jury = Jury::of_kattis(&tree, &metadata)?;
            let plan = generators::read(&tree, &metadata)?;
            (None, metadata, jury, plan)
        };
        let has_tests = is_kattis || polygon.is_some();
        let rights = rights.clone();
        let (built, settings, group_of_new_tests, cache) = Default::default();
        Ok(Self {
            tree,
            has_tests,
            metadata,
            jury,
            plan,
            polygon,
            rights,
            sanitizes: false,
            built,
            settings,
            group_of_new_tests,
            cache,
        })
    }

    pub fn cache(&self) -> Outcome<Arc<Cache>> {
        self.cache.get_or_init(Cache::shared).clone()
    }

    /// Whether `path` is a package's folder or zip.
    pub fn is_at(path: &Path) -> bool {
        tree::is_package(path) || tree::is_zipped_package(path)
    }

    /// The packages of a contest, in order: those in `folder`, or in its `problems` as Polygon has them. There are none
    /// if `folder` is itself a package.
    pub fn all_in(folder: &Path) -> Vec<PathBuf> {
        let entries =
            [folder.to_owned(), folder.join("problems")].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        let entries = entries
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".") && !tree::is_package(folder));
        let (mut packages, others): (Vec<_>, Vec<_>) =
            entries.map(|entry| entry.path()).partition(|path| tree::is_package(path));
        // A zip beside the folder of the same name is that folder's export.
        let is_own = |zip: &PathBuf| tree::is_zipped_package(zip) && !packages.contains(&zip.with_extension(""));
        let zips = Vec::from_iter(others.into_iter().filter(is_own));
        packages.extend(zips);
        packages.sort();
        packages
    }
}

//! A problem that is a package in the Kattis format, legacy or 2025-09, as DOMjudge and BAPCtools also use it.

mod gaps;
mod groups;
mod metadata;
mod programs;
mod specimens;
mod submissions;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use self::metadata::PackageMetadata;
use self::programs::{BuildFolders, BuiltProgram};
use self::specimens::ProgramsOnly;
use self::tree::{METADATA, PackageTree};
use super::definition::{
    Activity, Cutter, Definition, Generator, GivenLimits, Invocation, Jury, OutputRules, OwnTests, RunLimits,
    Specimens, StressSuite, Submission, Timing, Validator, short_name,
};
use super::script::{self, CtdScript};
use crate::host::build::{Executable, Toolchain, as_obstacle};
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{Bounds, Rights};
use crate::host::sync::lock;

const INPUT_VALIDATORS: [&str; 2] = ["input_validators", "input_format_validators"];

#[derive(Debug)]
pub struct KattisPackage {
    tree: PackageTree,
    metadata: PackageMetadata,
    scripts: Vec<CtdScript>,
    /// The other input validators, and the files among those that are no program.
    input_sources: Vec<String>,
    unknown: Vec<String>,
    rights: Rights,
    build_folders: BuildFolders,
    /// By name.
    built_submissions: Mutex<HashMap<String, Outcome<Option<Arc<Executable>>>>>,
    input_programs: OnceLock<Outcome<Vec<BuiltProgram>>>,
    output_programs: OnceLock<Outcome<Vec<BuiltProgram>>>,
}

pub fn open(path: &Path, rights: &Rights) -> Outcome<Arc<dyn Definition>> {
    let package = KattisPackage::open(path, rights)?;
    Ok(if package.tree.path(METADATA).exists() { Arc::new(package) } else { Arc::new(ProgramsOnly::new(package)?) })
}

impl KattisPackage {
    fn open(path: &Path, rights: &Rights) -> Outcome<Self> {
        let tree = PackageTree::open(path)?;
        let metadata = PackageMetadata::read(&tree)?;
        let (mut scripts, mut input_sources, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        let is_script = |name: &String| Path::new(name).extension().is_some_and(|end| end == script::EXTENSION);
        for entry in INPUT_VALIDATORS.map(|folder| tree.list(folder)).into_iter().collect::<Outcome<Vec<_>>>()?.concat()
        {
            let within = tree.list(&entry)?;
            if programs::is_program(&tree.path(&entry)) {
                input_sources.push(entry);
            } else if let Some(name) = [&entry].into_iter().chain(&within).find(|name| is_script(name)) {
                scripts.push(CtdScript::new(&tree.title(name), &metadata.substitute(&tree.read(name)?))?);
            } else {
                unknown.push(entry);
            }
        }
        let (build_folders, built_submissions, input_programs, output_programs) = Default::default();
        Ok(Self {
            tree,
            metadata,
            scripts,
            input_sources,
            unknown,
            rights: rights.clone(),
            build_folders,
            built_submissions,
            input_programs,
            output_programs,
        })
    }

    /// The first of its scripts that has `part`.
    fn of_a_script<'a, T>(&'a self, part: impl Fn(&'a CtdScript) -> Outcome<T>) -> Outcome<T> {
        let none = || Failure::unable(format!("{} has no .ctd script among its input validators", self.name()));
        self.scripts.iter().map(part).reduce(Outcome::or).unwrap_or_else(|| Err(none()))
    }

    fn build_all(&self, sources: &[String]) -> Outcome<Vec<BuiltProgram>> {
        let build = |source: &String| {
            let unknown =
                || Failure::unable(format!("{} is not in C, C++, Java, Python or Rust", self.tree.title(source)));
            self.build_program(source, false).map_err(as_obstacle)?.ok_or_else(unknown)
        };
        sources.iter().map(build).collect()
    }
}

impl Definition for KattisPackage {
    fn name(&self) -> &str {
        &self.tree.name
    }

    fn short_name(&self) -> String {
        short_name(&self.tree.origin, !self.tree.origin.is_dir())
    }

    fn files(&self) -> Vec<PathBuf> {
        let within =
            self.tree.origin.is_dir().then(|| self.tree.descriptions("").map(|name| self.tree.origin.join(name)));
        within.map_or_else(|| vec![self.tree.origin.clone()], Iterator::collect)
    }

    fn run_limits(&self) -> RunLimits {
        self.metadata.limits
    }

    fn cutter(&self) -> Outcome<&dyn Cutter> {
        self.of_a_script(CtdScript::cutter)
    }

    fn validators(&self, flags: &[String]) -> Outcome<Vec<Box<dyn Validator + '_>>> {
        if self.scripts.is_empty() && self.input_sources.is_empty() {
            return Err(Failure::unable(format!("{} has no input validator in a known language", self.name())));
        }
        let all = self.scripts.iter().map(|script| script.validators(flags)).collect::<Outcome<Vec<_>>>()?;
        Ok(all.into_iter().flatten().collect())
    }

    fn generator(&self) -> Outcome<&dyn Generator> {
        self.of_a_script(CtdScript::generator)
    }

    fn stress_suite(&self) -> Option<&dyn StressSuite> {
        self.scripts.first()?.stress_suite()
    }

    fn specimens(&self, given: GivenLimits) -> Outcome<Specimens> {
        self.read_specimens(given.over(self.run_limits()))
    }

    fn jury(&self) -> Option<&dyn Jury> {
        Some(self)
    }
}

impl Jury for KattisPackage {
    fn tests(&self, group: Option<&str>) -> Outcome<OwnTests> {
        let groups =
            group.map_or(Ok(vec!["sample".to_owned(), "secret".to_owned()]), |name| Ok(vec![self.group(name)?]))?;
        Ok(OwnTests {
            tree: self.tree.origin.clone(),
            data: self.tree.top.join("data"),
            groups,
            is_whole: group.is_none(),
        })
    }

    fn has_input_programs(&self) -> bool {
        !self.input_sources.is_empty()
    }

    fn input_programs(&self, test: &Path, group: Option<&str>) -> Outcome<Vec<Invocation>> {
        let place = group.map_or_else(|| Ok(self.test_name(test)), |name| self.group(name))?;
        let programs =
            self.input_programs.get_or_init(|| self.build_all(&self.input_sources)).as_ref().map_err(Failure::clone)?;
        let invoke = |program: &BuiltProgram| {
            let flags = self.setting(&place, &["input_validator_args", "input_validator_flags"], &program.name)?;
            Ok(program.invocation([flags, self.setting(&place, &["args"], "")?].concat(), Bounds::HELPER))
        };
        programs.iter().map(invoke).collect()
    }

    fn gaps(&self, activity: Activity) -> Outcome<Vec<String>> {
        self.find_gaps(activity)
    }

    fn arguments(&self, test: &Path) -> Outcome<Vec<String>> {
        let name = self.test_name(test);
        if self.tree.path(&format!("data/{name}.files")).is_dir() {
            return Err(Failure::unable(format!("{name}: a test that comes with files of its own is not supported")));
        }
        self.setting(&name, &["args"], "")
    }

    fn output_flags(&self, test: &Path) -> Outcome<Vec<String>> {
        let own = self.setting(&self.test_name(test), &["output_validator_args", "output_validator_flags"], "")?;
        Ok([self.metadata.validator_flags.clone(), own].concat())
    }

    fn output_programs(&self) -> Outcome<Vec<Invocation>> {
        let programs = self.output_programs.get_or_init(|| self.build_all(&self.output_sources()?));
        Ok(programs
            .as_ref()
            .map_err(Failure::clone)?
            .iter()
            .map(|program| program.invocation(Vec::new(), self.metadata.validation))
            .collect())
    }

    fn timing(&self) -> Timing {
        self.metadata.timing
    }

    fn output_rules(&self) -> OutputRules {
        self.metadata.output_rules
    }

    fn toolchain(&self) -> Toolchain {
        self.toolchain_for(true)
    }

    fn submissions(&self) -> Outcome<Vec<Submission>> {
        self.filed_submissions()
    }

    fn build(&self, submission: &Submission) -> Outcome<Option<Arc<Executable>>> {
        let build = || {
            Ok(self
                .build_program(&format!("submissions/{}", submission.name), true)?
                .map(|built| built.executable.into()))
        };
        lock(&self.built_submissions).entry(submission.name.clone()).or_insert_with(build).clone()
    }

    fn is_source_of(&self, submission: &Submission, file: &Path) -> bool {
        let len = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
        let is_same = |own: &Path| {
            len(own) == len(file)
                && std::fs::read(own).is_ok_and(|own| std::fs::read(file).is_ok_and(|text| text == own))
        };
        programs::files(&self.tree.path(&format!("submissions/{}", submission.name)))
            .flatten()
            .any(|own| is_same(own.path()))
    }

    fn test_name(&self, test: &Path) -> String {
        self.name_of(test).unwrap_or_else(|| "secret".to_owned())
    }
}

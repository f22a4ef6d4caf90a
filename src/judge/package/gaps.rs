//! What a package holds that is not understood or not read. A command that it bears on is incomplete.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Package;
use super::format::{
    DOMJUDGE_SETTINGS, GROUP_FILES, GroupSettings, METADATA, ProblemSettings, SUBMISSION_SETTINGS, entries, words,
};
use super::rules::Activity::{self, CheckingOutputs, RunningSolution, RunningSubmissions, Stressing, Validating};
use super::rules::matches_within;
use super::submissions::{PROGRAM_KEYS, RULE_KEYS, patterns};
use crate::host::{Outcome, printable};

const INI_KEYS: &str = "name timelimit color points externalid short-name probid allow_submit allow_judge \
    special_compare special_run";
const FOLDERS: &str = "data submissions input_validators input_format_validators output_validator output_validators \
    answer_validators static_validator graders include generators probes statement problem_statement problem_slide \
    solution attachments input_visualizer output_visualizer visualizers";

const JUDGING: &[Activity] = &[CheckingOutputs, RunningSolution, RunningSubmissions, Stressing];
const RUNNING: &[Activity] = &[RunningSolution, RunningSubmissions, Stressing];
const VALIDATING: &[Activity] = &[Validating, Stressing];
const ALL: &[Activity] = &[Validating, CheckingOutputs, RunningSolution, RunningSubmissions, Stressing];

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn keys(map: &Value) -> impl Iterator<Item = &String> {
    entries(map).map(|(key, _)| key)
}

/// The gaps that bear on one activity.
struct Gaps<'a> {
    package: &'a Package,
    activity: Activity,
    found: Vec<String>,
}

impl Package {
    /// The keys, folders and programs that bear on `activity`, and are not understood or not read. There is a line for each.
    pub fn gaps(&self, activity: Activity) -> Outcome<Vec<String>> {
        let mut gaps = Gaps { package: self, activity, found: Vec::new() };
        for gap in &self.plan.gaps {
            gaps.add(ALL, self.plan.file, gap);
        }
        for (activities, validators) in [(VALIDATING, &self.jury.inputs), (&[Validating], &self.jury.answers)] {
            for (path, reason) in &validators.unusable {
                gaps.add(activities, path, format!("not run: {reason}"));
            }
        }
        if activity == RunningSubmissions && self.accepted()?.is_empty() {
            let folder = if self.polygon.is_some() { "solutions" } else { "submissions" };
            gaps.add(ALL, folder, "none is filed as accepted, so nothing shows that the tests can be passed");
        }
        if self.polygon.is_some() {
            return Ok(gaps.found);
        }
        gaps.in_metadata()?;
        gaps.in_folders()?;
        gaps.in_groups()?;
        if activity == RunningSubmissions {
            gaps.in_submissions()?;
        }
        Ok(gaps.found)
    }
}

impl Gaps<'_> {
    fn add(&mut self, activities: &[Activity], file: &str, what: impl AsRef<str>) {
        if activities.contains(&self.activity) {
            self.found.push(format!("{}: {}", self.package.tree.title(file), printable(what.as_ref())));
        }
    }

    /// `parent` is the path of the `keys` within `file`.
    fn unknown_keys<'k>(&mut self, file: &str, parent: &str, keys: impl Iterator<Item = &'k String>, known: &str) {
        for key in keys.filter(|key| !is_among(known, key)) {
            self.add(ALL, file, format!("the key {parent}{key} is not known"));
        }
    }

    fn in_metadata(&mut self) -> Outcome {
        let Package { metadata, tree, .. } = self.package;
        let yaml = &metadata.yaml;
        let limits = &metadata.yaml.limits;
        self.unknown_keys(METADATA, "", yaml.others.keys(), ProblemSettings::OTHER_KEYS);
        let own = if metadata.is_legacy { "time_multiplier time_safety_margin" } else { "time_multipliers" };
        self.unknown_keys(METADATA, "limits.", keys(limits), &format!("{} {own}", ProblemSettings::LIMIT_KEYS));
        let multipliers = &limits["time_multipliers"];
        let known = "ac_to_time_limit time_limit_to_tle";
        self.unknown_keys(METADATA, "limits.time_multipliers.", keys(multipliers), known);

        for file in &metadata.overruled {
            self.add(RUNNING, file, "its time limit is not used, since the package states another as well");
        }

        let settings = if tree.path(DOMJUDGE_SETTINGS).exists() { tree.read(DOMJUDGE_SETTINGS)? } else { Vec::new() };
        for line in String::from_utf8_lossy(&settings).lines().map(str::trim) {
            let key = line.split_once('=').map(|(key, _)| key.trim());
            if !line.is_empty() && !line.starts_with([';', '#', '[']) && !key.is_some_and(|key| is_among(INI_KEYS, key))
            {
                self.add(JUDGING, DOMJUDGE_SETTINGS, format!("the setting {} is not known", key.unwrap_or(line)));
            }
        }
        Ok(())
    }

    fn in_folders(&mut self) -> Outcome {
        let Package { metadata, tree, jury, .. } = self.package;
        for folder in tree.list("")?.iter().filter(|name| tree.path(name).is_dir() && !is_among(FOLDERS, name)) {
            self.add(ALL, folder, "the format has no such folder, so it is not read");
        }
        if jury.static_validator.is_some() {
            self.add(&[Stressing], "static_validator", "a static validator is run only by `run`");
        }
        let used = Vec::from_iter(jury.checkers.iter().chain(&jury.interactor).map(|program| &program.place));
        for source in [tree.list("output_validators")?, tree.list("output_validator")?].concat() {
            if metadata.is_legacy && !metadata.is_custom {
                self.add(JUDGING, &source, "not run: problem.yaml does not say `validation: custom`");
            } else if !used
                .iter()
                .any(|used| Path::new(&source).starts_with(&used.path) || used.resources.contains(&source))
            {
                self.add(JUDGING, &source, "not run: it is in no known language, or another validator takes its place");
            }
        }
        Ok(())
    }

    fn in_groups(&mut self) -> Outcome {
        let Package { metadata, tree, jury, plan, .. } = self.package;
        let is_validator = |name: &str| {
            let mut own = jury.inputs.paths().filter_map(|path| Path::new(path).iter().nth(1));
            own.any(|own| Path::new(own).file_stem() == Path::new(name).file_stem())
        };
        let is_settings = |path: &PathBuf| {
            let is_a_tests_file = path.ancestors().any(|folder| folder.extension().is_some_and(|end| end == "files"));
            path.extension().is_some_and(|end| end == "yaml" || end == "yml") && !is_a_tests_file
        };
        let planned = HashSet::<_>::from_iter(plan.recipes.iter().map(|test| test.file("yaml")));
        let files = tree.descriptions("data").filter(is_settings).chain(plan.settings.keys().map(PathBuf::from));
        for path in BTreeSet::from_iter(files) {
            let file = &*path.to_string_lossy();
            let is_groups = GROUP_FILES.iter().any(|name| path.ends_with(name));
            // A zip's tests are not unpacked, so there any such file is taken to be that of a test.
            let is_beside_test =
                !tree.origin.is_dir() || planned.contains(file) || tree.path(file).with_extension("in").exists();
            if !is_groups && (metadata.is_legacy || !file.ends_with(".yaml") || !is_beside_test) {
                self.add(ALL, file, "it is not read: it is named after no group's settings and no test's");
                continue;
            }
            let settings = self.package.settings_in(file)?.unwrap_or_default();
            self.unknown_keys(file, "", settings.others.keys(), GroupSettings::OTHER_KEYS);
            let flags = [
                ("input_validator_args", &settings.input_validator_args),
                ("input_validator_flags", &settings.input_validator_flags),
            ];
            for (key, value) in flags {
                if jury.inputs.programs.is_empty() && !words(value).is_empty() {
                    self.add(VALIDATING, file, format!("{key} reaches no validator: a script takes no flags"));
                }
                let names = entries(value).filter_map(|(name, value)| match name.as_str() {
                    "name" => value.as_str(),
                    "flags" => None,
                    name => Some(name),
                });
                for name in names.filter(|name| !is_validator(name)) {
                    self.add(VALIDATING, file, format!("{key} names {name}, which is not an input validator"));
                }
            }
        }
        Ok(())
    }

    fn in_submissions(&mut self) -> Outcome {
        let tree = &self.package.tree;
        let submissions = self.package.submissions()?;
        for file in
            tree.list("submissions")?.iter().filter(|name| !tree.path(name).is_dir() && *name != SUBMISSION_SETTINGS)
        {
            let is_prose = Path::new(file).extension().is_some_and(|end| end == "md" || end == "txt");
            if !is_prose {
                self.add(ALL, file, "not run: it is in no folder such as accepted");
            }
        }
        for (key, rules) in entries(&tree.yaml(SUBMISSION_SETTINGS)?) {
            let patterns = patterns(key).unwrap_or_default();
            if !submissions.iter().any(|submission| matches_within(&patterns, &submission.name)) {
                self.add(ALL, SUBMISSION_SETTINGS, format!("{key} matches no submission"));
            }
            self.in_rules(key, rules, true);
        }
        Ok(())
    }

    /// Checks the rules for some submissions. At the top level, a key whose value is a map is a pattern of tests.
    fn in_rules(&mut self, place: &str, rules: &Value, is_top: bool) {
        if !rules.is_object() && !rules.is_null() {
            self.add(ALL, SUBMISSION_SETTINGS, format!("{place} must be lines of `key: value`"));
        }
        for (key, value) in entries(rules) {
            match key.as_str() {
                key if RULE_KEYS.contains(&key) || is_top && PROGRAM_KEYS.contains(&key) => {}
                _ if is_top && value.is_object() => self.in_rules(&format!("{place} on {key}"), value, false),
                _ => self.add(ALL, SUBMISSION_SETTINGS, format!("the key {key} of {place} is not known")),
            }
        }
    }
}

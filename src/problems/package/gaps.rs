//! What a package holds that is not understood or not read. A command that it bears on is incomplete.

use std::path::Path;

use serde_json::Value;

use super::metadata::words;
use super::submissions::{SETTINGS, patterns};
use super::tree::METADATA;
use super::{INPUT_VALIDATORS, KattisPackage};
use crate::host::failure::Outcome;
use crate::host::text::printable;
use crate::problems::definition::Activity::{
    self, CheckingOutputs, RunningSolution, RunningSubmissions, Stressing, Validating,
};
use crate::problems::definition::{OwnTests, matches_within};

// Each list has the names of both versions of the format, and those that DOMjudge and BAPCtools add.
const PROBLEM_KEYS: &str = "problem_format_version type name uuid version author credits source source_url license \
    rights_owner embargo_until limits keywords languages allow_file_writing constants validation validator_flags \
    grading scoring";
const LIMIT_KEYS: &str = "time_limit time_resolution memory output code compilation_time compilation_memory \
    validation_time validation_memory validation_output validation_passes";
const GROUP_KEYS: &str = "on_reject grading grader_flags accept_score reject_score range scoring max_score \
    score_aggregation static_validation_score require_pass args input_validator_flags input_validator_args \
    output_validator_flags output_validator_args static_validator_args answer_validator_args input_visualizer_args \
    output_visualizer_args full_feedback hint description";
const INI_KEYS: &str = "name timelimit color points externalid short-name probid allow_submit allow_judge";
const SUBMISSION_KEYS: &str = "permitted required authors model_solution";
const FOLDERS: &str = "data submissions input_validators input_format_validators output_validator output_validators \
    answer_validators static_validator graders include generators probes statement problem_statement problem_slide \
    solution attachments input_visualizer output_visualizer visualizers";

const JUDGING: &[Activity] = &[CheckingOutputs, RunningSolution, RunningSubmissions, Stressing];
const RUNNING: &[Activity] = &[RunningSolution, RunningSubmissions, Stressing];
const ALL: &[Activity] = &[Validating, CheckingOutputs, RunningSolution, RunningSubmissions, Stressing];

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// The gaps that bear on one activity.
struct Gaps<'a> {
    package: &'a KattisPackage,
    activity: Activity,
    found: Vec<String>,
}

impl KattisPackage {
    pub(super) fn find_gaps(&self, activity: Activity) -> Outcome<Vec<String>> {
        let mut gaps = Gaps { package: self, activity, found: Vec::new() };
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

    /// `parent` is the path of `map` within `file`.
    fn unknown_keys(&mut self, file: &str, parent: &str, map: &Value, known: &str) {
        for (key, _) in entries(map).filter(|(key, _)| !is_among(known, key)) {
            self.add(ALL, file, format!("the key {parent}{key} is not known"));
        }
    }

    fn in_metadata(&mut self) -> Outcome {
        let KattisPackage { metadata, tree, .. } = self.package;
        let (yaml, limits) = (&metadata.yaml, &metadata.yaml["limits"]);
        self.unknown_keys(METADATA, "", yaml, PROBLEM_KEYS);
        let own = if metadata.is_legacy { "time_multiplier time_safety_margin" } else { "time_multipliers" };
        self.unknown_keys(METADATA, "limits.", limits, &format!("{LIMIT_KEYS} {own}"));
        let multipliers = &limits["time_multipliers"];
        self.unknown_keys(METADATA, "limits.time_multipliers.", multipliers, "ac_to_time_limit time_limit_to_tle");

        if !limits["time_safety_margin"].is_null() || !multipliers["time_limit_to_tle"].is_null() {
            self.add(&[RunningSubmissions], METADATA, "the margin of the submissions that are too slow is not checked");
        }
        if words(&yaml["type"]).iter().any(|kind| kind == "scoring") {
            self.add(&[RunningSubmissions], METADATA, "the problem is scored, and scores are not checked");
        }
        if words(&yaml["languages"]).iter().any(|language| language != "all") {
            self.add(RUNNING, METADATA, "only some languages are allowed, and that is not checked");
        }
        for file in &metadata.overruled {
            self.add(RUNNING, file, "its time limit is not used, since the package states another as well");
        }
        const INI: &str = "domjudge-problem.ini";
        let settings = if tree.path(INI).exists() { tree.read(INI)? } else { Vec::new() };
        for line in String::from_utf8_lossy(&settings).lines().map(str::trim) {
            let key = line.split_once('=').map(|(key, _)| key.trim());
            if !line.is_empty() && !line.starts_with([';', '#', '[']) && !key.is_some_and(|key| is_among(INI_KEYS, key))
            {
                self.add(JUDGING, INI, format!("the setting {} is not known", key.unwrap_or(line)));
            }
        }
        Ok(())
    }

    fn in_folders(&mut self) -> Outcome {
        let KattisPackage { metadata, tree, unknown, .. } = self.package;
        for folder in tree.list("")?.iter().filter(|name| tree.path(name).is_dir() && !is_among(FOLDERS, name)) {
            self.add(ALL, folder, "the format has no such folder, so it is not read");
        }
        for validator in unknown {
            self.add(&[Validating, Stressing], validator, "not run: it is no .ctd script, nor in a known language");
        }
        let unread: [(&[Activity], &str, &str); 5] = [
            (&[Validating], "answer_validators", "answer validators are not run"),
            (RUNNING, "static_validator", "a static validator is not run"),
            (JUDGING, "graders", "graders are not run"),
            (&[RunningSolution, Stressing], "include", "its files are added only to the package's own submissions"),
            (ALL, "generators/generators.yaml", "it is not read, so tests that it makes may be missing"),
        ];
        for (activities, name, what) in unread.into_iter().filter(|(_, name, _)| tree.path(name).exists()) {
            self.add(activities, name, what);
        }
        let used = self.package.output_sources().unwrap_or_default();
        for source in [tree.list("output_validators")?, tree.list("output_validator")?].concat() {
            if metadata.is_legacy && !metadata.is_custom {
                self.add(JUDGING, &source, "not run: problem.yaml does not say `validation: custom`");
            } else if !used.iter().any(|used| Path::new(&source).starts_with(used)) {
                self.add(JUDGING, &source, "not run: it is in no known language, or another validator takes its place");
            }
        }
        for folder in tree.list("data")?.iter().filter(|name| tree.path(name).is_dir()) {
            if OwnTests::is_for_validators(&folder["data/".len()..]) {
                self.add(&[Validating], folder, "the tests of the validators are not run");
            }
        }
        Ok(())
    }

    fn in_groups(&mut self) -> Outcome {
        let KattisPackage { metadata, tree, input_sources, .. } = self.package;
        let validators = INPUT_VALIDATORS.iter().map(|folder| tree.list(folder)).collect::<Outcome<Vec<_>>>()?.concat();
        let is_validator =
            |name: &str| validators.iter().any(|own| Path::new(own).file_stem() == Path::new(name).file_stem());
        for path in tree.descriptions("data").filter(|path| path.extension().is_some_and(|end| end != "ini")) {
            let file = &*path.to_string_lossy();
            let is_groups = ["testdata.yaml", "test_group.yaml"].iter().any(|name| path.ends_with(name));
            // A zip's tests are not unpacked, so there any such file is taken to be that of a test.
            let is_beside_test = !tree.origin.is_dir() || tree.path(file).with_extension("in").exists();
            if !is_groups && (metadata.is_legacy || !file.ends_with(".yaml") || !is_beside_test) {
                self.add(ALL, file, "it is not read: it is named after no group's settings and no test's");
                continue;
            }
            let settings = tree.yaml(file, |text| metadata.substitute(text))?;
            self.unknown_keys(file, "", &settings, GROUP_KEYS);
            for key in ["input_validator_args", "input_validator_flags"] {
                if input_sources.is_empty() && !words(&settings[key]).is_empty() {
                    self.add(
                        &[Validating, Stressing],
                        file,
                        format!("{key} reaches no validator: a script takes no flags"),
                    );
                }
                let names = entries(&settings[key]).filter_map(|(name, value)| match name.as_str() {
                    "name" => value.as_str(),
                    "flags" => None,
                    name => Some(name),
                });
                for name in names.filter(|name| !is_validator(name)) {
                    self.add(
                        &[Validating, Stressing],
                        file,
                        format!("{key} names {name}, which is no input validator"),
                    );
                }
            }
        }
        Ok(())
    }

    fn in_submissions(&mut self) -> Outcome {
        let (tree, submissions) = (&self.package.tree, self.package.filed_submissions()?);
        for file in tree.list("submissions")?.iter().filter(|name| !tree.path(name).is_dir() && *name != SETTINGS) {
            let is_prose = Path::new(file).extension().is_some_and(|end| end == "md" || end == "txt");
            if !is_prose {
                self.add(ALL, file, "not run: it is in no folder such as accepted");
            }
        }
        if !submissions.iter().any(|submission| submission.must_be_accepted()) {
            self.add(ALL, "submissions", "none is filed as accepted, so nothing shows that the tests can be passed");
        }
        for (key, rules) in entries(&tree.yaml(SETTINGS, <[u8]>::to_vec)?) {
            let patterns = patterns(key).unwrap_or_default();
            if !submissions.iter().any(|submission| matches_within(&patterns, &submission.name)) {
                self.add(ALL, SETTINGS, format!("{key} matches no submission"));
            }
            self.in_rules(key, rules, true);
        }
        Ok(())
    }

    /// At the top, a key whose value is a map is a pattern of tests.
    fn in_rules(&mut self, place: &str, rules: &Value, is_top: bool) {
        if !rules.is_object() && !rules.is_null() {
            self.add(ALL, SETTINGS, format!("{place} must be lines of `key: value`"));
        }
        for (key, value) in entries(rules).filter(|(key, _)| !is_among(SUBMISSION_KEYS, key)) {
            match key.as_str() {
                "use_for_time_limit" if value.is_boolean() && is_top => {}
                "use_for_time_limit" | "score" | "message" | "language" | "entrypoint" => {
                    self.add(ALL, SETTINGS, format!("{key} of {place} is not heeded"));
                }
                _ if is_top && value.is_object() => self.in_rules(&format!("{place} on {key}"), value, false),
                _ => self.add(ALL, SETTINGS, format!("the key {key} of {place} is not known")),
            }
        }
    }
}

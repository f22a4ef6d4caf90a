//! The names of tests and groups, and the settings that a test takes from its own file or from its nearest group.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::Package;
use super::format::{GROUP_FILES, GroupSettings, SAMPLE, SECRET, from_map, words};
use super::rules::OwnTests;
use super::tree::slashed;
use crate::host::{Outcome, lock, printable};
use crate::judge::build::Sources;

/// Chooses one of the settings.
pub type Pick = fn(&GroupSettings) -> &Value;

/// What a solution gets on one test, beside its input.
#[derive(Debug, Clone, Default)]
pub struct TestSetup {
    /// The test's name within its package.
    pub name: String,
    pub arguments: Vec<String>,
    /// The files that are put in its working directory.
    pub files: Sources,
}

impl Package {
    pub fn tests(&self, group: Option<&str>) -> Outcome<OwnTests> {
        let groups =
            group.map_or(Ok(vec![SAMPLE.to_owned(), SECRET.to_owned()]), |name| Ok(vec![self.group(name)?]))?;
        Ok(OwnTests { groups, is_whole: group.is_none() })
    }

    /// Finds a group, and returns its path from `data`. `secret/group2` may also be named `group2` or `2`.
    pub(super) fn group(&self, name: &str) -> Outcome<String> {
        let mut groups = vec![SAMPLE.to_owned(), SECRET.to_owned()];
        let on_disk = self
            .tree
            .list("data/secret")?
            .into_iter()
            .filter(|entry| self.tree.path(entry).is_dir() && !entry.ends_with(".files"));
        let planned = self.plan.recipes.iter().flat_map(|test| Path::new(&test.input).ancestors().skip(1)).map(slashed);
        let folders = BTreeSet::from_iter(
            on_disk.chain(planned).filter_map(|folder| Some(folder.strip_prefix("data/secret/")?.to_owned())),
        );
        groups.extend(folders.iter().filter(|folder| !folder.contains('/')).map(|folder| format!("{SECRET}/{folder}")));
        groups.extend(self.polygon.iter().flat_map(|polygon| polygon.group_names().cloned()));
        let name = name.trim_start_matches("data/").trim_end_matches('/');
        let number = |text: &str| text.rsplit(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u64>().ok();
        let is_named = |group: &&String| {
            [&group[..], group.trim_start_matches("secret/")].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let is_numbered = |group: &&String| number(group).is_some_and(|own| name.parse() == Ok(own));
        let found = groups.iter().find(is_named).or_else(|| groups.iter().find(is_numbered));
        let is_deeper = name.strip_prefix("secret/").is_some_and(|within| {
            folders.contains(within) || !name.contains("..") && self.tree.path(&format!("data/{name}")).is_dir()
        });
        found.cloned().or(is_deeper.then(|| name.to_owned())).ok_or_else(|| {
            let choices = printable(groups.join(", "));
            unable!("{} has no group \"{}\": choose from {choices}", self.tree.name, printable(name))
        })
    }

    /// The path of one of the package's tests from `data`, without `.in`. For Polygon, it is the path from the root. Any
    /// other test counts as a secret one.
    pub fn test_name(&self, test: &Path) -> String {
        let data = self.tree.shown_path(if self.polygon.is_some() { "" } else { "data" });
        // Only its folder is resolved, since a test is often a link to one in another group.
        let resolved = || {
            let folder = std::path::absolute(test).ok()?.parent()?.canonicalize().ok()?;
            Some(folder.strip_prefix(data.canonicalize().ok()?).ok()?.join(test.file_name()?))
        };
        let name = test.strip_prefix(&data).ok().map(Path::to_owned).or_else(resolved).map_or_else(
            || self.group_of_new_tests.get().and_then(Option::as_deref).unwrap_or(SECRET).to_owned(),
            |path| slashed(&path),
        );
        let bare = |name: &str, end: &str| name.strip_suffix(end).unwrap_or(name).to_owned();
        if self.polygon.is_some() {
            name
        } else {
            [".gz", ".zst", ".in"].iter().fold(name, |name, end| bare(&name, end))
        }
    }

    pub fn is_sample(&self, test_name: &str) -> bool {
        match &self.polygon {
            Some(polygon) => polygon.test(test_name).is_some_and(|test| test.is_sample),
            None => Path::new(test_name).starts_with(SAMPLE),
        }
    }

    /// The settings in a file of the package, or those that its plan would write there.
    pub fn settings_in(&self, file: &str) -> Outcome<Option<Arc<GroupSettings>>> {
        if let Some(known) = lock(&self.settings).get(file) {
            return Ok(known.clone());
        }
        let planned = self.plan.settings.get(file).map(|planned| planned.to_string().into_bytes());
        let text = if self.tree.path(file).is_file() { Some(self.tree.read(file)?) } else { planned };
        let parse = |text: Vec<u8>| self.tree.parse_yaml(file, &self.metadata.substitute(&text));
        let settings = text.map(parse).transpose()?.map(|map| Arc::new(from_map(map)));
        lock(&self.settings).insert(file.to_owned(), settings.clone());
        Ok(settings)
    }

    /// The settings of a group itself, and the file that holds them.
    pub(super) fn settings_of(&self, group: &Path) -> Outcome<Vec<(String, Arc<GroupSettings>)>> {
        let files = GROUP_FILES.map(|file| slashed(&Path::new("data").join(group).join(file)));
        files
            .into_iter()
            .filter_map(|file| self.settings_in(&file).map(|own| own.map(|own| (file, own))).transpose())
            .collect()
    }

    /// A setting of the test or group `place`, or else of the nearest group above it, with the file that holds it.
    pub(super) fn inherited(&self, place: &str, pick: Pick) -> Outcome<Option<(String, Value)>> {
        let file = format!("data/{place}.yaml");
        let mut all = Vec::from_iter(
            if self.metadata.is_legacy { None } else { self.settings_in(&file)? }.map(|own| (file, own)),
        );
        for group in Path::new(place).ancestors() {
            all.extend(self.settings_of(group)?);
        }
        Ok(all.into_iter().map(|(file, settings)| (file, pick(&settings).clone())).find(|(_, value)| !value.is_null()))
    }

    /// The words that `program` gets from a setting of the test or group `place`.
    fn flags(&self, place: &str, pick: Pick, program: &str) -> Outcome<Vec<String>> {
        let is_meant = |name: &str| program.is_empty() || Path::new(name).file_stem() == Path::new(program).file_stem();
        Ok(match &self.inherited(place, pick)?.map_or(Value::Null, |(_, value)| value) {
            Value::Object(named) if named.contains_key("flags") => {
                let applies = named.get("name").and_then(Value::as_str).is_none_or(is_meant);
                if applies { words(&named["flags"]) } else { Vec::new() }
            }
            Value::Object(each) => {
                each.iter().find(|(name, _)| is_meant(name)).map(|(_, own)| words(own)).unwrap_or_default()
            }
            all => words(all),
        })
    }

    pub fn input_flags(&self, place: &str, program: &str) -> Outcome<Vec<String>> {
        match &self.polygon {
            Some(polygon) if polygon.group_names().any(|group| group == place) => {
                Ok(vec!["--group".into(), place.into()])
            }
            _ => self.flags(place, GroupSettings::for_input_validators, program),
        }
    }

    pub fn answer_flags(&self, place: &str, program: &str) -> Outcome<Vec<String>> {
        self.flags(place, |settings| &settings.answer_validator_args, program)
    }

    pub fn output_flags(&self, place: &str) -> Outcome<Vec<String>> {
        Ok([self.metadata.validator_flags.clone(), self.flags(place, GroupSettings::for_output_validators, "")?]
            .concat())
    }

    pub fn setup_at(&self, place: &str) -> Outcome<TestSetup> {
        let folder = format!("data/{place}.files");
        let files =
            if self.tree.path(&folder).is_dir() { self.tree.read_program(&folder)? } else { Default::default() };
        let arguments = self.flags(place, |settings| &settings.args, "")?;
        Ok(TestSetup { name: place.to_owned(), arguments, files: Sources { files, ..Sources::default() } })
    }
}

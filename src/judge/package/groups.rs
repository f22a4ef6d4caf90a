//! Test groups, and the settings that a test takes from its own file or from the nearest group that has them.

use std::path::Path;

use serde_json::Value;

use super::Package;
use super::format::{GROUP_FILES, GroupSettings, SAMPLE, SECRET, from_map, words};
use crate::host::{Outcome, printable};

/// Chooses one of the settings.
type Pick = fn(GroupSettings) -> Option<Value>;

impl Package {
    /// Finds a group, and returns its path from `data`. `secret/group2` may also be named `group2` or `2`.
    pub(super) fn group(&self, name: &str) -> Outcome<String> {
        let mut groups = vec![SAMPLE.to_owned(), SECRET.to_owned()];
        let entries = self.tree.list("data/secret")?.into_iter();
        let within = entries.filter(|entry| self.tree.path(entry).is_dir() && !entry.ends_with(".files"));
        groups.extend(within.map(|entry| entry["data/".len()..].to_owned()));
        let name = name.trim_start_matches("data/").trim_end_matches('/');
        let number = |text: &str| text.rsplit(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u64>().ok();
        let is_named = |group: &&String| {
            [&group[..], group.trim_start_matches("secret/")].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let is_numbered = |group: &&String| number(group).is_some_and(|own| name.parse() == Ok(own));
        let found = groups.iter().find(is_named).or_else(|| groups.iter().find(is_numbered));
        let is_deeper =
            name.starts_with("secret/") && !name.contains("..") && self.tree.path(&format!("data/{name}")).is_dir();
        found.cloned().or(is_deeper.then(|| name.to_owned())).ok_or_else(|| {
            let choices = printable(groups.join(", "));
            unable!("{} has no group \"{}\": choose from {choices}", self.tree.name, printable(name))
        })
    }

    /// The path of one of the package's tests from `data`, without `.in`.
    pub(super) fn name_of(&self, test: &Path) -> Option<String> {
        let data = self.tree.origin.join(&self.tree.top).join("data");
        // Only its folder is resolved, since a test is often a link to one in another group.
        let resolved = || {
            let folder = std::path::absolute(test).ok()?.parent()?.canonicalize().ok()?;
            Some(folder.strip_prefix(data.canonicalize().ok()?).ok()?.join(test.file_name()?))
        };
        let relative = test.strip_prefix(&data).ok().map(Path::to_owned).or_else(resolved)?;
        let name = Vec::from_iter(relative.iter().map(|part| part.to_string_lossy())).join("/");
        Some(name.trim_end_matches(".gz").trim_end_matches(".zst").trim_end_matches(".in").to_owned())
    }

    /// The words that `program` gets from a setting of the test or group `place`.
    pub(super) fn setting(&self, place: &str, pick: Pick, program: &str) -> Outcome<Vec<String>> {
        let own = (!self.metadata.is_legacy).then(|| format!("data/{place}.yaml"));
        let groups = Path::new(place)
            .ancestors()
            .flat_map(|group| GROUP_FILES.map(|file| Path::new("data").join(group).join(file)));
        for file in own.into_iter().chain(groups.map(|file| file.to_string_lossy().into_owned())) {
            let settings = self.tree.yaml(&file, |text| self.metadata.substitute(text))?;
            let Some(value) = &pick(from_map(settings)) else { continue };
            let is_meant =
                |name: &str| program.is_empty() || Path::new(name).file_stem() == Path::new(program).file_stem();
            return Ok(match value {
                Value::Object(named) if named.contains_key("flags") => {
                    let applies = named.get("name").and_then(Value::as_str).is_none_or(is_meant);
                    if applies { words(&named["flags"]) } else { Vec::new() }
                }
                Value::Object(each) => {
                    each.iter().find(|(name, _)| is_meant(name)).map(|(_, own)| words(own)).unwrap_or_default()
                }
                all => words(all),
            });
        }
        Ok(Vec::new())
    }
}

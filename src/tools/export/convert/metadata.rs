//! Writing `problem.yaml`, with the credit and the licence in the terms of the new version.

use serde_json::{Value, json};
use uuid::Uuid;

use super::conversion::{Conversion, Scoring};
use crate::host::Outcome;
use crate::judge::package::{METADATA, ProblemSettings, TIME_LIMIT_FILE, Version, entries, scalar, to_yaml, words};
use crate::tools::export::draft::{Format, seconds};
use crate::tools::export::kattis::{time_resolution, write_domjudge_settings};

/// The limits that both versions have under one name.
const COMMON_LIMITS: [&str; 6] =
    ["code", "compilation_time", "compilation_memory", "validation_time", "validation_memory", "validation_output"];

/// The names in a value that is one person or source, or a list of them. Each may be a map that has a `name`.
fn names(value: &Value) -> Value {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|one| !one.is_null());
    let names = Vec::from_iter(all.map(|one| scalar(one.get("name").unwrap_or(one))));
    json!((!names.is_empty()).then(|| names.join(", ")))
}

impl Conversion<'_> {
    /// `flags` are those that the output validator gets on every test.
    pub fn write_metadata(
        &mut self,
        scoring: Scoring,
        has_validator: bool,
        flags: &[String],
        largest_answer: u64,
    ) -> Outcome {
        let format = self.request.format;
        let metadata = &self.package.metadata;
        let own = &metadata.yaml;
        let titles = self.write_statements()?;
        let title = titles.get("en").or(titles.values().next()).cloned().unwrap_or_default();
        let other = |key: &str| own.others.get(key).cloned().unwrap_or_default();
        let uuid = || json!(Uuid::new_v5(&Uuid::NAMESPACE_OID, format!("stonemill {title}").as_bytes()).to_string());
        let mut new = ProblemSettings {
            uuid: if own.uuid.is_null() { uuid() } else { own.uuid.clone() },
            ..ProblemSettings::default()
        };
        new.others.extend(["license", "rights_owner"].map(|key| (key.to_owned(), other(key))));

        let limits = self.request.given.over(metadata.limits);
        new.limits = json!({ "memory": limits.memory_mib, "output": self.output_mib(largest_answer) });
        for (key, value) in entries(&own.limits).filter(|(key, _)| COMMON_LIMITS.contains(&key.as_str())) {
            new.limits[key] = value.clone();
        }
        if metadata.most_passes > 1 {
            new.limits["validation_passes"] = json!(metadata.most_passes);
        }
        let kinds = [(metadata.is_interactive, "interactive"), (metadata.most_passes > 1, "multi-pass")];
        let kinds = kinds.into_iter().filter_map(|(is_so, kind)| is_so.then_some(kind));
        let timing = metadata.timing;
        let is_current = !metadata.is_legacy && self.package.polygon.is_none();
        let authors =
            own.credits.get("authors").unwrap_or(if own.credits.is_object() { &Value::Null } else { &own.credits });

        if format == Format::Bapc {
            new.problem_format_version = json!(Version::CURRENT_NAME);
            new.kind = json!(Vec::from_iter(["pass-fail"].into_iter().chain(kinds)));
            new.name = json!(titles);
            new.credits = if own.author.is_null() { own.credits.clone() } else { json!({ "authors": own.author }) };
            new.source = if other("source_url").is_null() {
                own.source.clone()
            } else {
                json!({ "name": own.source, "url": other("source_url") })
            };
            new.others
                .insert("keywords".to_owned(), json!(Some(words(&other("keywords"))).filter(|all| !all.is_empty())));
            new.others.insert("embargo_until".to_owned(), other("embargo_until"));
            (new.languages, new.ans_is_output) = (own.languages.clone(), own.ans_is_output.clone());
            // Margins are binding in this version, so a package that had none, or has another limit now, gets none.
            let keeps_margins = is_current && self.request.given.time.is_none();
            let multiplier = if keeps_margins || self.stated_time().is_none() { timing.multiplier } else { 1.0 };
            new.limits["time_multipliers"] = json!({ "ac_to_time_limit": multiplier, "time_limit_to_tle": if keeps_margins { timing.margin } else { 1.0 } });
            new.limits["time_resolution"] = json!(self.stated_time().map_or(timing.resolution, time_resolution));
            if let Some(time) = self.stated_time() {
                new.limits["time_limit"] = json!(time.as_secs_f64());
            }
            return self.archive.add(METADATA, to_yaml(&new)?);
        }

        new.name = json!(title);
        new.author = if own.author.is_null() { names(authors) } else { own.author.clone() };
        new.source = names(&own.source);
        new.others
            .insert("source_url".to_owned(), own.source.get("url").cloned().unwrap_or_else(|| other("source_url")));
        new.others.insert(
            "keywords".to_owned(),
            json!(Some(words(&other("keywords")).join(" ")).filter(|all| !all.is_empty())),
        );
        new.validator_flags = json!((!flags.is_empty()).then(|| flags.join(" ")));
        let gives_scores = scoring != Scoring::None && self.has_checker_scores();
        let validation =
            has_validator.then_some("custom").into_iter().chain(kinds).chain(gives_scores.then_some("score"));
        new.validation = json!(has_validator.then(|| Vec::from_iter(validation).join(" ")));
        if scoring != Scoring::None {
            new.kind = json!("scoring");
            new.grading =
                if own.grading.is_object() { own.grading.clone() } else { json!({ "show_test_data_groups": true }) };
        }
        // problemtools derives the limit from these. Polygon's setters keep accepted solutions within half of theirs.
        new.limits["time_multiplier"] = json!(if self.package.polygon.is_some() { 2.0 } else { timing.multiplier });
        new.limits["time_safety_margin"] = json!(timing.margin);
        let time =
            if format == Format::Domjudge { Some(self.limits(largest_answer)?.time) } else { self.stated_time() };
        if let Some(time) = time {
            self.archive.add(TIME_LIMIT_FILE, format!("{}\n", seconds(time)))?;
            if format == Format::Domjudge {
                write_domjudge_settings(&title, time, self.archive)?;
            }
        }
        self.archive.add(METADATA, to_yaml(&new)?)
    }
}

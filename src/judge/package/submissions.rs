//! A package's submissions, and what their folders, their sources and `submissions.yaml` expect of them.

use glob::Pattern;
use serde_json::Value;

use super::Package;
use super::format::{SUBMISSION_SETTINGS, entries, numeral, scalar, words};
use super::program::ProgramPath;
use super::rules::{ANY, Expectation, Submission, filed_under, matches_within};
use crate::host::{Failure, Outcome};
use crate::judge::verdict::Verdict;

const MOST_PATTERNS: usize = 1000;
/// In DOMjudge, this tag in a source lists its allowed verdicts, in place of those of its folder.
const EXPECTED_RESULTS: &str = "@EXPECTED_RESULTS@:";
/// The keys that make a rule. They may stand under a pattern of submissions, or under one of tests within that.
pub const RULE_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
pub const PROGRAM_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

/// `{a,b}.py` is two patterns.
pub fn patterns(key: &str) -> Option<Vec<Pattern>> {
    let mut waiting = vec![key.trim_end_matches('/').to_owned()];
    let mut done = Vec::new();
    while let Some(pattern) = waiting.pop() {
        match pattern.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end))) {
            Some(((start, choices), end)) => {
                waiting.extend(choices.split(',').map(|choice| format!("{start}{}{end}", choice.trim())))
            }
            None => done.push(Pattern::new(&pattern).ok()?),
        }
        (waiting.len() + done.len() <= MOST_PATTERNS).then_some(())?;
    }
    Some(done)
}

impl Package {
    fn malformed_rule(&self, place: &str, cause: String) -> Failure {
        self.tree.malformed(SUBMISSION_SETTINGS, format!("{place}: {cause}"))
    }

    /// Returns `base`, with what `rules` state in place of its own. `place` is their key.
    fn amended(&self, base: Expectation, place: &str, rules: &Value) -> Outcome<Expectation> {
        let refuse = |cause: String| self.malformed_rule(place, cause);
        let verdicts = |key: &str, default: &[Verdict]| {
            let parse = |name: &String| {
                let known = Verdict::OF_PACKAGES.map(Verdict::package_name).join(" ");
                let verdict = ANY.iter().copied().find(|verdict| verdict.package_name() == name);
                verdict.ok_or_else(|| refuse(format!("{key} has \"{name}\", which is none of {known}")))
            };
            rules.get(key).map_or(Ok(default.to_vec()), |names| words(names).iter().map(parse).collect())
        };
        let mut rule = match rules.get("permitted").or(rules.get("required")) {
            Some(_) => {
                Expectation::new(&verdicts("permitted", &base.permitted)?, &verdicts("required", &base.required)?)
            }
            None => base,
        };
        // The legacy format derives its limit from the accepted submissions alone.
        rule.bounds_limit_below &= !self.metadata.is_legacy || rule.permitted == [Verdict::Accepted];
        match &rules["use_for_time_limit"] {
            Value::Null | Value::Bool(true) => {}
            Value::Bool(false) => (rule.bounds_limit_below, rule.bounds_limit_above) = (false, false),
            choice if choice == "lower" => {
                rule.permitted.retain(|verdict| *verdict != Verdict::TimeLimit);
                rule.bounds_limit_below = true;
            }
            choice if choice == "upper" => (rule.required, rule.bounds_limit_above) = (vec![Verdict::TimeLimit], true),
            other => {
                return Err(refuse(format!("use_for_time_limit must be true, false, lower or upper, found {other}")));
            }
        }
        if let Some(score) = rules.get("score") {
            let ends = score.as_array().map_or(std::slice::from_ref(score), Vec::as_slice);
            let ends: Option<Vec<f64>> = ends.iter().map(|end| numeral(end).parse().ok()).collect();
            rule.score = Some(match ends.as_deref() {
                _ if !self.metadata.is_scored => {
                    return Err(refuse("score is only for a problem of type scoring".to_owned()));
                }
                Some(&[only]) => only..=only,
                Some(&[least, most]) if least <= most => least..=most,
                _ => return Err(refuse(format!("score must be a number or a rising pair of numbers, found {score}"))),
            });
        }
        rule.message = rules.get("message").map(scalar);
        Ok(rule)
    }

    /// The verdicts that a tag in one of the submission's files lists.
    fn tagged(&self, path: &str) -> Outcome<Option<Vec<Verdict>>> {
        let files = self.tree.read_program(path)?;
        let list = files.values().find_map(|text| {
            let text = String::from_utf8_lossy(text).to_ascii_uppercase();
            Some(text.split_once(EXPECTED_RESULTS)?.1.lines().next()?.to_owned())
        });
        let verdict = |name: &str| {
            let name = name.trim_matches(|letter: char| !letter.is_ascii_alphabetic());
            Verdict::named_by_judge(name).ok_or_else(|| {
                self.tree.malformed(path, format!("{EXPECTED_RESULTS} has \"{name}\", which is no verdict"))
            })
        };
        list.map(|list| list.split(',').map(verdict).collect()).transpose()
    }

    fn submission(&self, path: &str, settings: &Value) -> Outcome<Submission> {
        let name = &path["submissions/".len()..];
        let folder = name.split('/').next().unwrap_or_default();
        let parse =
            |key: &str| patterns(key).ok_or_else(|| self.malformed_rule(key, "this is not a valid pattern".to_owned()));
        let is_rule = |rules: &Value| RULE_KEYS.iter().any(|key| rules.get(key).is_some());
        let open = || Expectation::new(ANY, ANY);

        // A key that is a folder's name changes that folder's default rule. Any other key adds a rule.
        let filed = filed_under(folder, self.metadata.is_legacy, self.metadata.is_scored);
        let default = match self.tagged(path)?.as_deref() {
            Some([Verdict::Accepted]) => filed_under("accepted", false, false),
            Some(verdicts) => Some(Expectation::overall(verdicts)),
            None => filed.or_else(|| is_rule(&settings[folder]).then(open)),
        };
        let expectations =
            Vec::from_iter(default.map(|default| self.amended(default, folder, &settings[folder])).transpose()?);
        let mut submission =
            Submission { name: name.to_owned(), program: ProgramPath::new(path), expectations, is_model: false };
        for (key, rules) in entries(settings) {
            if !matches_within(&parse(key)?, name) {
                continue;
            }
            let Submission { program, expectations, is_model, .. } = &mut submission;
            *is_model |= rules["model_solution"] == true;
            for (setting, own) in [("language", &mut program.language), ("entrypoint", &mut program.entrypoint)] {
                let Some(value) = rules.get(setting).map(scalar) else { continue };
                if let Some(other) = own.replace(value.clone()).filter(|other| *other != value) {
                    return Err(self.malformed_rule(
                        key,
                        format!("{setting} is {value}, and another key makes that of {name} {other}"),
                    ));
                }
            }
            if key != folder && is_rule(rules) {
                expectations.push(self.amended(open(), key, rules)?);
            }
            for (tests, rules) in entries(rules).filter(|(_, rules)| is_rule(rules)) {
                expectations.push(Expectation {
                    tests: parse(tests)?,
                    ..self.amended(open(), &format!("{key}: {tests}"), rules)?
                });
            }
        }
        Ok(submission)
    }

    pub fn submissions(&self) -> Outcome<Vec<Submission>> {
        if let Some(polygon) = &self.polygon {
            return Ok(polygon.submissions.clone());
        }
        let settings = self.tree.yaml(SUBMISSION_SETTINGS)?;
        let mut submissions = Vec::new();
        for folder in self.tree.list("submissions")? {
            for path in self.tree.list(&folder)? {
                submissions.push(self.submission(&path, &settings)?);
            }
        }
        Ok(submissions)
    }
}

//! A package's submissions, and the verdicts that their folders and `submissions.yaml` expect of them.

use glob::Pattern;
use serde_json::Value;

use super::Package;
use super::format::{SUBMISSION_SETTINGS, entries, words};
use super::rules::{ANY, Expectation, Submission, filed_under, matches_within};
use crate::host::{Outcome, printable};
use crate::judge::verdict::Verdict;

const MOST_PATTERNS: usize = 1000;

/// `{a,b}.py` is two patterns.
pub fn patterns(key: &str) -> Option<Vec<Pattern>> {
    let mut waiting = vec![key.trim_end_matches('/').to_owned()];
    let mut done = Vec::new();
    while let Some(pattern) = waiting.pop() {
        match pattern.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end))) {
            Some(((start, choices), end)) => {
                waiting.extend(choices.split(',').map(|choice| format!("{start}{choice}{end}")))
            }
            None => done.push(Pattern::new(&pattern).ok()?),
        }
        (waiting.len() + done.len() <= MOST_PATTERNS).then_some(())?;
    }
    Some(done)
}

impl Package {
    /// Returns `base`, with the `permitted` and `required` verdicts that `rules` give in place of its own.
    fn amended(&self, base: Expectation, rules: &Value) -> Outcome<Expectation> {
        let verdicts = |key: &str, default: Vec<Verdict>| {
            let parse = |name: &String| {
                ANY.iter().copied().find(|verdict| verdict.package_name() == name).ok_or_else(|| {
                    let title = self.tree.title(SUBMISSION_SETTINGS);
                    let known = Verdict::OF_PACKAGES.map(Verdict::package_name).join(" ");
                    unable!("{title}: {key} has \"{}\", which is none of {known}", printable(name))
                })
            };
            rules.get(key).map_or(Ok(default), |names| words(names).iter().map(parse).collect())
        };
        Ok(Expectation {
            permitted: verdicts("permitted", base.permitted)?,
            required: verdicts("required", base.required)?,
            ..base
        })
    }

    fn submission(&self, name: &str, settings: &Value) -> Outcome<Submission> {
        let folder = name.split('/').next().unwrap_or_default();
        let is_legacy = self.metadata.is_legacy;
        let open = |tests: Vec<Pattern>| Expectation { tests, permitted: ANY.into(), required: ANY.into() };
        let parse = |key: &str| {
            patterns(key).ok_or_else(|| {
                unable!("{}: \"{}\" is not a valid pattern", self.tree.title(SUBMISSION_SETTINGS), printable(key))
            })
        };
        let has_verdicts = |rules: &Value| rules.get("permitted").or(rules.get("required")).is_some();

        // A key that is a folder's name replaces that folder's default rule. Any other key adds a rule.
        let default =
            filed_under(folder, is_legacy).or_else(|| has_verdicts(&settings[folder]).then(|| open(Vec::new())));
        let mut expectations =
            Vec::from_iter(default.map(|default| self.amended(default, &settings[folder])).transpose()?);
        let mut is_timed = true;
        for (key, rules) in entries(settings) {
            if !matches_within(&parse(key)?, name) {
                continue;
            }
            is_timed &= rules["use_for_time_limit"] != false;
            if key != folder && has_verdicts(rules) {
                expectations.push(self.amended(open(Vec::new()), rules)?);
            }
            for (tests, rules) in entries(rules).filter(|(_, rules)| has_verdicts(rules)) {
                expectations.push(self.amended(open(parse(tests)?), rules)?);
            }
        }
        let forbids_slow = |rule: &Expectation| rule.tests.is_empty() && !rule.permitted.contains(&Verdict::TimeLimit);
        let sets_time_limit =
            if is_legacy { folder == "accepted" } else { is_timed && expectations.iter().any(forbids_slow) };
        let is_judged_lazily = is_legacy && folder != "accepted";
        Ok(Submission { name: name.to_owned(), expectations, is_judged_lazily, sets_time_limit })
    }

    pub fn submissions(&self) -> Outcome<Vec<Submission>> {
        let (settings, mut submissions) = (self.tree.yaml(SUBMISSION_SETTINGS, <[u8]>::to_vec)?, Vec::new());
        for folder in self.tree.list("submissions")? {
            for path in self.tree.list(&folder)? {
                submissions.push(self.submission(&path["submissions/".len()..], &settings)?);
            }
        }
        Ok(submissions)
    }
}

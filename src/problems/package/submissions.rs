//! A package's submissions, and the verdicts that their folders and `submissions.yaml` expect of them.

use glob::Pattern;
use serde_json::Value;

use super::KattisPackage;
use super::metadata::words;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::problems::definition::{Expectation, Submission, Verdict, matches_within};

pub const SETTINGS: &str = "submissions/submissions.yaml";
const ANY: &[Verdict] = &Verdict::OF_PACKAGES;
const MOST_PATTERNS: usize = 1000;

/// What a folder permits and requires.
fn filed_under(folder: &str, is_legacy: bool) -> Option<Expectation> {
    use Verdict::{Accepted, RuntimeError, TimeLimit, WrongAnswer};
    let (permitted, required): (&[Verdict], &[Verdict]) = match folder {
        "accepted" => (&[Accepted], ANY),
        "wrong_answer" => (&[Accepted, WrongAnswer], &[WrongAnswer]),
        "time_limit_exceeded" if is_legacy => (&[Accepted, WrongAnswer, TimeLimit], &[TimeLimit]),
        "time_limit_exceeded" => (&[Accepted, TimeLimit], &[TimeLimit]),
        "run_time_error" => (if is_legacy { ANY } else { &[Accepted, RuntimeError] }, &[RuntimeError]),
        "brute_force" => (&[Accepted, TimeLimit, RuntimeError], &[TimeLimit, RuntimeError]),
        "rejected" | "partially_accepted" => (ANY, &[WrongAnswer, TimeLimit, RuntimeError]),
        _ => return None,
    };
    Some(Expectation { tests: Vec::new(), permitted: permitted.into(), required: required.into() })
}

/// `{a,b}.py` is two patterns.
pub fn patterns(key: &str) -> Option<Vec<Pattern>> {
    let (mut waiting, mut done) = (vec![key.trim_end_matches('/').to_owned()], Vec::new());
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

impl KattisPackage {
    /// `base`, with what `rules` say of its verdicts.
    fn amended(&self, base: Expectation, rules: &Value) -> Outcome<Expectation> {
        let verdicts = |key: &str, default: Vec<Verdict>| {
            let parse = |name: &String| {
                ANY.iter().copied().find(|verdict| verdict.package_name() == name).ok_or_else(|| {
                    let (title, known) =
                        (self.tree.title(SETTINGS), Verdict::OF_PACKAGES.map(Verdict::package_name).join(" "));
                    Failure::unable(format!("{title}: {key} has \"{}\", which is none of {known}", printable(name)))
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
        let (folder, is_legacy) = (name.split('/').next().unwrap_or_default(), self.metadata.is_legacy);
        let open = |tests: Vec<Pattern>| Expectation { tests, permitted: ANY.into(), required: ANY.into() };
        let parse = |key: &str| {
            patterns(key).ok_or_else(|| {
                Failure::unable(format!("{}: \"{}\" is no pattern", self.tree.title(SETTINGS), printable(key)))
            })
        };
        let has_verdicts = |rules: &Value| rules.get("permitted").or(rules.get("required")).is_some();

        // The key that is a folder's name changes its defaults. Any other adds to them.
        let default =
            filed_under(folder, is_legacy).or_else(|| has_verdicts(&settings[folder]).then(|| open(Vec::new())));
        let (mut expectations, mut is_timed) =
            (Vec::from_iter(default.map(|default| self.amended(default, &settings[folder])).transpose()?), true);
        for (key, rules) in settings.as_object().into_iter().flatten() {
            if !matches_within(&parse(key)?, name) {
                continue;
            }
            is_timed &= rules["use_for_time_limit"] != false;
            expectations.extend(
                (key != folder && has_verdicts(rules)).then(|| self.amended(open(Vec::new()), rules)).transpose()?,
            );
            for (tests, rules) in rules.as_object().into_iter().flatten().filter(|(_, rules)| has_verdicts(rules)) {
                expectations.push(self.amended(open(parse(tests)?), rules)?);
            }
        }
        let is_never_slow = expectations
            .iter()
            .any(|expected| expected.tests.is_empty() && !expected.permitted.contains(&Verdict::TimeLimit));
        let sets_time_limit = if is_legacy { folder == "accepted" } else { is_timed && is_never_slow };
        Ok(Submission {
            name: name.to_owned(),
            expectations,
            is_judged_lazily: is_legacy && folder != "accepted",
            sets_time_limit,
        })
    }

    pub(super) fn filed_submissions(&self) -> Outcome<Vec<Submission>> {
        let (settings, mut submissions) = (self.tree.yaml(SETTINGS, <[u8]>::to_vec)?, Vec::new());
        for folder in self.tree.list("submissions")? {
            for path in self.tree.list(&folder)? {
                submissions.push(self.submission(&path["submissions/".len()..], &settings)?);
            }
        }
        Ok(submissions)
    }
}

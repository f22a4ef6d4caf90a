//! Arranging the tests of a package in the Kattis format into groups, each with its rule for scoring.

use std::path::Path;

use serde_json::Value;

use super::Package;
use super::format::{GroupSettings, SAMPLE, SECRET, Version, either, numeral, words};
use super::scoring::{Aggregation, Grader, Group, GroupRule, Member, Points};
use super::settings::Pick;
use crate::host::Outcome;

/// The highest score of `secret`, unless it states another.
const FULL_SCORE: f64 = 100.0;

/// A test's place among all, and its name.
type Named<'a> = (usize, &'a str);

/// Divides the tests of `group` into its own, and runs of those that are in one folder of it.
fn by_folder<'t, 'a>(group: &str, tests: &'t [Named<'a>]) -> Vec<(Option<&'a str>, &'t [Named<'a>])> {
    let folder = |name: &'a str| {
        let start = if group.is_empty() { 0 } else { group.len() + 1 };
        Some(&name[..start + name.get(start..)?.find('/')?])
    };
    tests.chunk_by(|a, b| folder(a.1) == folder(b.1)).map(|run| (folder(run[0].1), run)).collect()
}

impl Package {
    /// The tree of the tests that have these `names`, which are in the order of judging.
    pub fn groups(&self, names: &[String]) -> Outcome<Group> {
        if let Some(polygon) = &self.polygon {
            return Ok(polygon.tree(names, self.metadata.is_scored));
        }
        let tests = Vec::from_iter(names.iter().map(String::as_str).enumerate());
        if self.has_graders()? { self.graded("", &tests) } else { self.root(&tests) }
    }

    /// Packages in a draft of the new format may still be graded as legacy ones are.
    pub fn has_graders(&self) -> Outcome<bool> {
        let all = [self.settings_of("".as_ref())?, self.settings_of(SECRET.as_ref())?].concat();
        let mut keys = all
            .iter()
            .flat_map(|(_, own)| [&own.on_reject, &own.grading, &own.grader_flags, &own.range, &own.accept_score]);
        Ok(self.metadata.is_legacy || keys.any(|key| !key.is_null()))
    }

    /// A setting of the legacy format. `parse` gets its words, and returns `None` if they are not as `expected`.
    fn parsed<T>(
        &self,
        group: &str,
        (key, pick): (&str, Pick),
        expected: &str,
        parse: impl Fn(&[String]) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let read = |(file, value): (String, Value)| {
            parse(&words(&value))
                .ok_or_else(|| self.tree.malformed(&file, format!("{key} must be {expected}, found {value}")))
        };
        self.inherited(group, pick)?.map(read).transpose()
    }

    fn graded(&self, name: &str, tests: &[Named<'_>]) -> Outcome<Group> {
        let is_second = |setting, [first, second]: [&str; 2]| {
            let parse = |words: &[String]| [first, second].iter().position(|own| words == [*own]);
            Outcome::Ok(self.parsed(name, setting, &format!("{first} or {second}"), parse)? == Some(1))
        };
        let number = |word: &str| word.parse().ok().filter(|number: &f64| !number.is_nan());
        let score = |setting| self.parsed(name, setting, "a number", |words| number(&words.join(" ")));
        let range = |words: &[String]| match words {
            [least, most] => Some(number(least)?..=number(most)?).filter(|range| !range.is_empty()),
            _ => None,
        };
        let is_custom = is_second(("grading", |own| &own.grading), ["default", "custom"])?;
        let is_flag = |word: &String| is_custom || Grader::FLAGS.split(' ').any(|flag| flag == word);
        let flags = |words: &[String]| words.iter().all(is_flag).then(|| words.to_vec());
        let grader = Grader {
            stops_at_failure: !is_second(("on_reject", |own| &own.on_reject), ["break", "continue"])?,
            accept_score: score(("accept_score", |own| &own.accept_score))?.unwrap_or(1.0),
            reject_score: score(("reject_score", |own| &own.reject_score))?.unwrap_or(0.0),
            range: self
                .parsed(name, ("range", |own| &own.range), "two rising numbers", range)?
                .unwrap_or(f64::NEG_INFINITY..=f64::INFINITY),
            flags: self
                .parsed(name, ("grader_flags", |own| &own.grader_flags), &format!("among {}", Grader::FLAGS), flags)?
                .unwrap_or_default(),
            is_custom,
        };
        if is_custom && self.jury.grader.is_none() {
            return Err(self
                .tree
                .malformed("graders", format!("data/{name} has `grading: custom`, and there is no grader here")));
        }
        let mut members = Vec::new();
        for (folder, tests) in by_folder(name, tests) {
            match folder {
                Some(folder) => members.push(Member::Group(self.graded(folder, tests)?)),
                None => members.extend(tests.iter().map(|&(place, _)| Member::Test { place, points: None })),
            }
        }
        Ok(Group { name: name.to_owned(), members, rule: GroupRule::Grader(grader) })
    }

    /// In 2025-09 the score of a submission is that of `secret`.
    fn root(&self, tests: &[Named<'_>]) -> Outcome<Group> {
        let (samples, others): (Vec<_>, Vec<_>) = tests.iter().partition(|(_, name)| self.is_sample(name));
        let mut earlier = vec![SAMPLE.to_owned()];
        let groups = [self.scored(SAMPLE, &samples, &mut Vec::new())?, self.scored(SECRET, &others, &mut earlier)?];
        let aggregation = if self.metadata.is_scored { Aggregation::Sum } else { Aggregation::Unscored };
        let rule = Points::rule(aggregation, groups[1].best_score(false));
        Ok(Group { name: String::new(), members: groups.map(Member::Group).into(), rule })
    }

    /// `earlier` are the groups that this one may require.
    fn scored(&self, name: &str, tests: &[Named<'_>], earlier: &mut Vec<String>) -> Outcome<Group> {
        let usual = || (format!("data/{name}/{}", Version::September2025.group_file()), Default::default());
        let (file, own) = self.settings_of(name.as_ref())?.into_iter().next().unwrap_or_else(usual);
        let refuse = |cause: String| self.tree.malformed(&file, cause);
        let points = self.points(name, &own).map_err(refuse)?;
        if let Some(other) =
            points.required.iter().find(|group| !earlier.contains(group) && !self.is_left_out(group, name))
        {
            return Err(refuse(format!(
                "require_pass names {other}, which is neither sample nor an earlier pass-fail group"
            )));
        }

        let mut members = Vec::new();
        let mut static_points = 0.0;
        if !own.static_validation_score.is_null() {
            let value = &own.static_validation_score;
            let points = numeral(value).parse().ok().filter(|points: &f64| *points >= 0.0);
            if points.is_none() && value != "pass-fail" {
                return Err(refuse(format!("static_validation_score must be a number or pass-fail, found {value}")));
            } else if self.jury.static_validator.is_none() {
                return Err(refuse(
                    "static_validation_score is set, and the package has no static_validator".to_owned(),
                ));
            }
            static_points = points.unwrap_or(0.0);
            members.push(Member::Static { points, flags: words(&own.static_validator_args) });
        }
        let most = match points.aggregation {
            Aggregation::Sum => points.most.map(|most| (most - static_points) / tests.len() as f64),
            _ => points.most,
        };
        let mut has_own_tests = false;
        for (folder, tests) in by_folder(name, tests) {
            let is_group = |folder: &&str| {
                name == SECRET && self.settings_of(Path::new(folder)).map_or(true, |own| !own.is_empty())
            };
            let Some(folder) = folder.filter(is_group) else {
                has_own_tests = true;
                members.extend(tests.iter().map(|&(place, _)| Member::Test { place, points: most }));
                continue;
            };
            let group = self.scored(folder, tests, earlier)?;
            let GroupRule::Points(rule) = &group.rule else { continue };
            if rule.most.is_none() && rule.aggregation != Aggregation::Unscored && points.most.is_some() {
                return Err(refuse(format!("max_score is bounded, so {folder} must state a max_score too")));
            }
            earlier.extend(
                [Aggregation::PassFail, Aggregation::Unscored].contains(&rule.aggregation).then(|| folder.to_owned()),
            );
            members.push(Member::Group(group));
        }
        let is_mixed = has_own_tests && members.iter().any(|member| matches!(member, Member::Group(_)));
        if is_mixed && self.metadata.is_scored {
            return Err(refuse(format!(
                "{name} has both groups and tests of its own, so their shares of the score are not defined"
            )));
        }
        Ok(Group { name: name.to_owned(), members, rule: GroupRule::Points(points) })
    }

    /// Whether `required` is an earlier pass-fail group than `group`, whose tests the user has not asked for.
    fn is_left_out(&self, required: &str, group: &str) -> bool {
        let own = self.settings_of(required.as_ref()).ok().and_then(|all| all.into_iter().next());
        required < group
            && own.is_some_and(|(_, own)| {
                self.points(required, &own).is_ok_and(|own| own.aggregation == Aggregation::PassFail)
            })
    }

    /// The error is the cause.
    fn points(&self, name: &str, own: &GroupSettings) -> Result<Points, String> {
        if !self.metadata.is_scored || name == SAMPLE {
            return Ok(Points { aggregation: Aggregation::Unscored, most: None, required: Vec::new() });
        }
        let aggregation = match either(&own.score_aggregation, &own.scoring["aggregation"]) {
            Value::Null if name == SECRET => Aggregation::Sum,
            Value::Null => Aggregation::PassFail,
            value if value == "pass-fail" => Aggregation::PassFail,
            value if value == "sum" => Aggregation::Sum,
            value if value == "min" => Aggregation::Least,
            other => return Err(format!("score_aggregation must be pass-fail, sum or min, found {other}")),
        };
        let most = match either(&own.max_score, &own.scoring["score"]) {
            Value::Null => (name == SECRET).then_some(FULL_SCORE),
            value if value == "unbounded" => None,
            value => {
                let most = numeral(value).parse().ok().filter(|most: &f64| (0.0..f64::INFINITY).contains(most));
                Some(most.ok_or_else(|| format!("max_score must be a number from 0 on, or unbounded, found {value}"))?)
            }
        };
        if aggregation == Aggregation::PassFail && most.is_none() {
            return Err("max_score must be a number, since score_aggregation is pass-fail".to_owned());
        }
        Ok(Points { aggregation, most, required: words(&own.require_pass) })
    }
}

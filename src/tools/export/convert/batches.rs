//! A package's scoring in the terms that every judge with scores has: batches of tests, whose scores are added up.

use super::conversion::Conversion;
use crate::host::Outcome;
use crate::judge::package::scoring::{Aggregation, Grader, Group, GroupRule, Member, Points};
use crate::judge::package::{SAMPLE, SECRET};

#[derive(Debug, Clone)]
pub struct Batch {
    pub name: String,
    /// The places of its tests.
    pub tests: Vec<usize>,
    /// It is never [`Aggregation::Unscored`].
    pub aggregation: Aggregation,
    /// What each test is worth under [`Aggregation::Sum`], and otherwise the batch. `None` if only the checker knows.
    pub points: Option<f64>,
    /// The names of the batches that must be passed first.
    pub required: Vec<String>,
}

impl Batch {
    /// Its highest score.
    pub fn most(&self) -> Option<f64> {
        let count = if self.aggregation == Aggregation::Sum { self.tests.len() } else { 1 };
        self.points.map(|points| points * count as f64)
    }
}

/// The errors of these functions name what batches cannot express.
type Batches = Result<Vec<Batch>, String>;

fn whole(group: &Group, points: Option<f64>) -> Batch {
    Batch {
        name: group.name.clone(),
        tests: group.tests(),
        aggregation: Aggregation::PassFail,
        points,
        required: Vec::new(),
    }
}

fn of_points(group: &Group, Points { aggregation, most, required }: &Points) -> Batches {
    let mut batches = match aggregation {
        Aggregation::Unscored => vec![whole(group, Some(0.0))],
        Aggregation::PassFail => vec![whole(group, *most)],
        Aggregation::Least if group.subgroups().next().is_some() => {
            return Err(format!("the least score of the groups of {}", group.name));
        }
        Aggregation::Least => vec![Batch { aggregation: *aggregation, ..whole(group, *most) }],
        Aggregation::Sum => {
            let tests = Vec::from_iter(group.members.iter().filter_map(Member::test));
            let runs = Vec::from_iter(tests.chunk_by(|a, b| a.1 == b.1));
            let batch = |(run, number): (&&[(usize, Option<f64>)], usize)| Batch {
                name: if runs.len() == 1 { group.name.clone() } else { format!("{}-{number}", group.name) },
                tests: run.iter().map(|(place, _)| *place).collect(),
                aggregation: *aggregation,
                ..whole(group, run[0].1)
            };
            let inner = group.subgroups().map(of_group).collect::<Result<Vec<_>, _>>()?;
            runs.iter().zip(1..).map(batch).chain(inner.concat()).collect()
        }
    };
    batches.iter_mut().for_each(|batch| batch.required.extend(required.iter().cloned()));
    Ok(batches)
}

fn of_grader(group: &Group, grader: &Grader) -> Batches {
    let is_root = group.name.is_empty();
    let each = |points: f64| Batch { aggregation: Aggregation::Sum, ..whole(group, Some(points)) };
    let refuse = || Err(format!("the way that data/{} is graded", group.name));
    if grader.is_custom {
        return Err("a grader of its own".to_owned());
    } else if group.subgroups().next().is_none() {
        return match grader.score_mode() {
            _ if grader.reject_score != 0.0 => refuse(),
            _ if grader.accept_score == 0.0 => Ok(vec![whole(group, Some(0.0))]),
            "min" => Ok(vec![Batch { aggregation: Aggregation::Least, ..whole(group, Some(grader.accept_score)) }]),
            "sum" if !grader.stops_at_failure => Ok(vec![each(grader.accept_score)]),
            "avg" if !grader.stops_at_failure => Ok(vec![each(grader.accept_score / group.members.len() as f64)]),
            _ => refuse(),
        };
    } else if grader.score_mode() != "sum"
        || group.subgroups().count() < group.members.len()
        || grader.stops_at_failure && !is_root
    {
        return refuse();
    }
    let batches_of = |inner: &Group| match inner.name.as_str() {
        SAMPLE if grader.has("ignore_sample") => Ok(vec![whole(inner, Some(0.0))]),
        SECRET if grader.stops_at_failure && group.members.len() > 1 => {
            Ok(of_group(inner)?.into_iter().map(|batch| Batch { required: vec![SAMPLE.to_owned()], ..batch }).collect())
        }
        _ => of_group(inner),
    };
    Ok(group.subgroups().map(batches_of).collect::<Result<Vec<_>, _>>()?.concat())
}

fn of_group(group: &Group) -> Batches {
    match &group.rule {
        GroupRule::Points(points) => of_points(group, points),
        GroupRule::Grader(grader) => of_grader(group, grader),
    }
}

impl Conversion<'_> {
    /// Whether the checker gives scores, and not only verdicts.
    pub fn has_checker_scores(&self) -> bool {
        let metadata = &self.package.metadata;
        let is_unbounded = |group: &&Group| {
            matches!(
                group.rule,
                GroupRule::Points(Points { aggregation: Aggregation::Sum | Aggregation::Least, most: None, .. })
            )
        };
        metadata.is_scored
            && match (&self.package.polygon, metadata.is_legacy) {
                (Some(_), _) => self.checker_mentions(&["quitp", "_points"]),
                (None, true) => metadata.has_custom_scores,
                (None, false) => self.tests.root.all().iter().any(is_unbounded) || self.checker_mentions(&["score"]),
            }
    }

    /// The flags that tell the adapter of a testlib checker what a test is worth, if the checker gives points.
    pub fn worth(&self, points: Option<f64>, aggregation: Aggregation) -> Vec<String> {
        let Some(polygon) = self.package.polygon.as_ref().filter(|_| self.has_checker_scores()) else {
            return Vec::new();
        };
        let words = [(aggregation == Aggregation::PassFail, "whole"), (polygon.are_points_percent, "percent")];
        let words = words.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned());
        [format!("worth={}", points.unwrap_or(0.0))].into_iter().chain(words).collect()
    }

    /// Whether the checker's own source has one of `words`. A library that it includes has them all.
    fn checker_mentions(&self, words: &[&str]) -> bool {
        let jury = &self.package.jury;
        let mut programs = jury.checkers.iter().chain(&jury.interactor).map(|program| &program.sources);
        programs.any(|sources| {
            let own = sources.files.keys().filter(|file| sources.language.is_none() || sources.compiled.contains(file));
            own.map(|file| sources.text(file)).any(|text| words.iter().any(|word| text.contains(word)))
        })
    }

    /// The batches of a scored package, or `None` if the user lets its scores be left out. A batch that is required
    /// comes before those that require it. `check` may object to them too.
    pub fn batches(&mut self, check: impl FnOnce(&[Batch]) -> Result<(), String>) -> Outcome<Option<Vec<Batch>>> {
        let metadata = &self.package.metadata;
        if !metadata.is_scored || !self.request.format.has_scores() {
            return Ok(None);
        }
        let batches = if metadata.minimises {
            Err("a score that is to be minimised".to_owned())
        } else {
            of_group(&self.tests.root)
        };
        let checked = batches.and_then(|mut batches| {
            let has_checker_scores = self.has_checker_scores();
            for batch in &mut batches {
                let is_least = batch.aggregation == Aggregation::Least;
                batch.aggregation =
                    if is_least && !has_checker_scores { Aggregation::PassFail } else { batch.aggregation };
                // Here a test's points are not those of the checker's scale.
                let is_unknown = metadata.is_legacy || self.package.polygon.is_some() && batch.points == Some(0.0);
                if has_checker_scores && is_unknown && batch.aggregation != Aggregation::PassFail {
                    batch.points = None;
                }
            }
            // A group whose tests differ in their points has become several batches.
            let names = Vec::from_iter(batches.iter().map(|batch| batch.name.clone()));
            let is_part = |name: &str, group: &str| {
                name == group
                    || !names.iter().any(|own| own == group)
                        && name.rsplit_once('-').is_some_and(|(start, _)| start == group)
            };
            for batch in &mut batches {
                batch.required = names
                    .iter()
                    .filter(|name| batch.required.iter().any(|group| is_part(name, group)))
                    .cloned()
                    .collect();
            }
            batches.retain(|batch| !batch.tests.is_empty());
            check(&batches).map(|()| batches)
        });
        checked.map_or_else(
            |feature| self.lose(&format!("its scores, because of {feature}")).map(|()| None),
            |batches| Ok(Some(batches)),
        )
    }
}

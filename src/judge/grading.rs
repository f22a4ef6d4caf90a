//! From the verdicts on a package's tests to those on its groups, and to the score.
//!
//! Grading decides which tests are run, since a group may stop at its first failure or need another to be passed.

use std::ffi::OsStr;

use serde::Serialize;

use super::build::Sources;
use super::check::{CheckerCall, Feedback, Ruling, Score, TestFiles};
use super::helpers::run_helper;
use super::inputs::InputFile;
use super::package::scoring::{Aggregation, Grader, Group, GroupRule, Member, Points, rounded, shown};
use super::package::{Package, SECRET};
use super::scratch::ScratchFolder;
use super::verdict::Verdict;
use crate::host::process::{End, Run};
use crate::host::{Failure, Outcome, printable, writing};

/// The default grader's verdicts, the worst first.
const WORST_FIRST: [Verdict; 5] =
    [Verdict::RuntimeError, Verdict::MemoryLimit, Verdict::TimeLimit, Verdict::OutputLimit, Verdict::WrongAnswer];
/// A sum of scores may be off by this much, since each is rounded.
const ROUNDING: f64 = 1e-5;

/// What a solution got on one test.
#[derive(Debug, Clone)]
pub struct Mark {
    pub verdict: Verdict,
    pub feedback: Feedback,
}

/// What a solution got on a group. One that was not run has the verdict [`Verdict::Skipped`].
#[derive(Debug, Clone, Serialize)]
pub struct Grade {
    pub name: String,
    pub verdict: Verdict,
    /// `None` if the problem or the group is not scored.
    pub score: Option<f64>,
}

#[derive(Debug)]
pub struct Grades {
    pub total: Grade,
    /// Every group below the root, each before its members.
    pub groups: Vec<Grade>,
    /// For each run of the static validator: a name for it, its mark, and the reason.
    pub static_checks: Vec<(String, Mark, String)>,
}

/// Judges some tests, given by their places, and returns their marks in order. It stops after the first failure if
/// the flag is set, and may stop anywhere once more tests cannot matter to its caller.
pub type RunTests<'a> = &'a mut dyn FnMut(&[usize], bool) -> Outcome<Vec<Mark>>;

struct Grading<'a> {
    package: &'a Package,
    names: &'a [String],
    sources: &'a Sources,
    run: RunTests<'a>,
    groups: Vec<Grade>,
    static_checks: Vec<(String, Mark, String)>,
}

/// Grades a solution on the tests that have these `names`, of which `root` is the tree. An error is the jury's fault.
pub fn grade(
    package: &Package,
    root: &Group,
    names: &[String],
    sources: &Sources,
    run: RunTests<'_>,
) -> Outcome<Grades> {
    let mut grading = Grading { package, names, sources, run, groups: Vec::new(), static_checks: Vec::new() };
    let total = grading.group(root)?;
    let grade_of = |group: &&Group| {
        let skipped = || Grade { name: group.name.clone(), verdict: Verdict::Skipped, score: None };
        grading.groups.iter().find(|grade| grade.name == group.name).cloned().unwrap_or_else(skipped)
    };
    let groups = root.all()[1..].iter().filter(|group| !group.members.is_empty()).map(grade_of).collect();
    Ok(Grades { total, groups, static_checks: grading.static_checks })
}

fn has_failed(grade: &Grade) -> bool {
    grade.verdict != Verdict::Accepted
}

/// A group that was skipped for a failed requirement counts, with a score of 0. One that has no tests here does not.
fn counts(grade: &Grade) -> bool {
    grade.verdict != Verdict::Skipped || grade.score.is_some()
}

impl Grading<'_> {
    fn fault(&self, place: &str, cause: impl std::fmt::Display) -> Failure {
        unable!("{}: on {}, {cause}", self.package.tree.name, printable(if place.is_empty() { "data" } else { place }))
    }

    fn group(&mut self, group: &Group) -> Outcome<Grade> {
        let (verdict, score) = match &group.rule {
            GroupRule::Points(points)
                if self
                    .groups
                    .iter()
                    .any(|own| points.required.contains(&own.name) && counts(own) && has_failed(own)) =>
            {
                (Verdict::Skipped, Some(0.0))
            }
            GroupRule::Points(points) => {
                let members = self.members(group, false)?;
                self.add_points(&group.name, points, &members)?
            }
            GroupRule::Grader(grader) => {
                let members = self.members(group, grader.stops_at_failure)?;
                self.ask_grader(&group.name, grader, &members)?
            }
        };
        let score = score.filter(|_| self.package.metadata.is_scored).map(rounded);
        let grade = Grade { name: group.name.clone(), verdict, score };
        self.groups.push(grade.clone());
        Ok(grade)
    }

    /// The grades of the members that were run.
    fn members(&mut self, group: &Group, stops_at_failure: bool) -> Outcome<Vec<Grade>> {
        let mut grades: Vec<Grade> = Vec::new();
        for members in group.members.chunk_by(|a, b| a.test().and(b.test()).is_some()) {
            if stops_at_failure && grades.iter().any(has_failed) {
                break;
            }
            match &members[0] {
                Member::Group(inner) => {
                    let grade = self.group(inner)?;
                    grades.extend(Some(grade).filter(counts));
                }
                Member::Static { .. } if self.sources.language.is_none() => {}
                Member::Static { points, flags } => {
                    let name = format!("{}/static validation", group.name);
                    let (mark, reason) = self.validate_statically(flags)?;
                    grades.push(self.test(&name, group, *points, &mark)?);
                    self.static_checks.push((name, mark, reason));
                }
                Member::Test { .. } => {
                    let (places, points): (Vec<_>, Vec<_>) = members.iter().filter_map(Member::test).unzip();
                    for ((mark, place), points) in (self.run)(&places, stops_at_failure)?.iter().zip(places).zip(points)
                    {
                        grades.push(self.test(&self.names[place], group, points, mark)?);
                    }
                }
            }
        }
        Ok(grades)
    }

    /// The score of one test, whose highest is `most`.
    fn test(&self, name: &str, group: &Group, most: Option<f64>, mark: &Mark) -> Outcome<Grade> {
        let Package { metadata, polygon, .. } = self.package;
        let is_accepted = mark.verdict == Verdict::Accepted;
        let aggregation = if let GroupRule::Points(points) = &group.rule { Some(points.aggregation) } else { None };
        let wrote = |what: &str| Err(self.fault(name, format!("the output validator wrote {what}")));
        let score = match (&group.rule, &mark.feedback.score, most) {
            _ if !metadata.is_scored || aggregation == Some(Aggregation::Unscored) => 0.0,
            (_, &Some(Score::Testlib(points)), _) if polygon.as_ref().is_some_and(|own| own.are_points_percent) => {
                points / 100.0 * most.unwrap_or(0.0)
            }
            (_, &Some(Score::Testlib(points)), _) => points,
            (_, Some(Score::Malformed(what)), _) => return wrote(what),
            (_, Some(_), _) if !is_accepted => return wrote("a score, although it rejects the output"),
            (GroupRule::Grader(grader), None, _) if !is_accepted => grader.reject_score,
            (GroupRule::Grader(_), None, _) if metadata.has_custom_scores => {
                return wrote("no score.txt, although `validation` has `score`");
            }
            (GroupRule::Grader(grader), None, _) => grader.accept_score,
            (GroupRule::Grader(_), Some(_), _) if metadata.is_legacy && !metadata.has_custom_scores => {
                return wrote("a score, although `validation` does not have `score`");
            }
            (GroupRule::Grader(_), &Some(Score::Points(points)), _) => points,
            (_, None, _) if !is_accepted => 0.0,
            (_, None, _) if aggregation == Some(Aggregation::PassFail) => 0.0,
            (_, Some(_), _) if aggregation == Some(Aggregation::PassFail) => {
                return wrote("a score, although the group is pass-fail");
            }
            (_, None, Some(most)) => most,
            (_, None, None) if polygon.is_some() => 0.0,
            (_, None | Some(Score::Share(_)), None) => {
                return wrote("no score.txt, although the test has no highest score");
            }
            (_, &Some(Score::Share(share)), Some(most)) if (0.0..=1.0).contains(&share) => share * most,
            (_, Some(Score::Share(share)), _) => {
                return wrote(&format!("the multiplier {share}, which is not from 0 to 1"));
            }
            (_, &Some(Score::Points(points)), most)
                if (0.0..=most.unwrap_or(f64::INFINITY) + ROUNDING).contains(&points) =>
            {
                points
            }
            (_, Some(Score::Points(points)), most) => {
                let most = most.map(|most| format!(" to {}", shown(most))).unwrap_or(" on".to_owned());
                return wrote(&format!("the score {points}, which is not from 0{most}"));
            }
        };
        Ok(Grade { name: name.to_owned(), verdict: mark.verdict, score: Some(score) })
    }

    fn add_points(&self, name: &str, points: &Points, members: &[Grade]) -> Outcome<(Verdict, Option<f64>)> {
        let verdicts = || members.iter().map(|member| member.verdict);
        let failure = verdicts().find(|verdict| ![Verdict::Accepted, Verdict::Skipped].contains(verdict));
        let Some(verdict) = failure.or(verdicts().find(|verdict| *verdict == Verdict::Skipped)).or(verdicts().next())
        else {
            return Ok((Verdict::Skipped, None));
        };
        let scores = members.iter().filter_map(|member| member.score);
        let score = match points.aggregation {
            Aggregation::Unscored => return Ok((verdict, None)),
            Aggregation::PassFail => points.most.filter(|_| verdict == Verdict::Accepted).unwrap_or(0.0),
            Aggregation::Sum => scores.sum(),
            Aggregation::Least => scores.reduce(f64::min).unwrap_or(0.0),
        };
        match points.most.filter(|most| score > most + ROUNDING) {
            Some(most) => Err(self.fault(name, format!("the score is {}, and max_score is {most}", shown(score)))),
            None => Ok((verdict, Some(score))),
        }
    }

    fn ask_grader(&self, name: &str, grader: &Grader, members: &[Grade]) -> Outcome<(Verdict, Option<f64>)> {
        if members.is_empty() {
            return Ok((Verdict::Skipped, None));
        }
        let (verdict, score) = if grader.is_custom {
            self.run_grader(name, grader, members)?
        } else {
            default_grade(name, grader, members)
        };
        let is_outside = score < grader.range.start() - ROUNDING || score > grader.range.end() + ROUNDING;
        if is_outside && verdict == Verdict::Accepted && self.package.metadata.is_scored {
            let (least, most) = grader.range.clone().into_inner();
            return Err(self.fault(name, format!("the score is {}, and its range is {least} to {most}", shown(score))));
        }
        Ok((verdict, Some(score)))
    }

    fn run_grader(&self, name: &str, grader: &Grader, members: &[Grade]) -> Outcome<(Verdict, f64)> {
        let program = self.package.jury.grader.as_ref().expect("the group was checked for one");
        let invocation = self.package.invocation("the grader ", program, grader.flags.clone())?;
        let line = |member: &Grade| {
            format!("{} {:?}\n", member.verdict.in_package().package_name(), member.score.unwrap_or(0.0))
        };
        let scratch = ScratchFolder::new()?;
        let input = scratch.path("results");
        std::fs::write(&input, String::from_iter(members.iter().map(line))).map_err(writing(&input))?;
        let reply = run_helper(Run { input: input.into(), ..invocation.run_with(&[], 0) }, &scratch)?;
        let result = match Vec::from_iter(reply.printed.split_whitespace())[..] {
            _ if reply.finished.end != End::Exit(0) => {
                return Err(self.fault(name, format!("{} {}", invocation.name, reply.failure())));
            }
            [verdict, score] => {
                Verdict::named_by_judge(verdict).zip(score.parse().ok().filter(|score: &f64| score.is_finite()))
            }
            _ => None,
        };
        result.ok_or_else(|| {
            self.fault(name, format!("{} must print a verdict and a score{}", invocation.name, reply.said()))
        })
    }

    fn validate_statically(&self, flags: &[String]) -> Outcome<(Mark, String)> {
        let program = self.package.jury.static_validator.as_ref().expect("the group was checked for one");
        let mut invocation = self.package.invocation("the static validator ", program, flags.to_vec())?;
        invocation.limits = self.package.metadata.validation;
        let [folder, feedback, scratch] = [ScratchFolder::new()?, ScratchFolder::new()?, ScratchFolder::new()?];
        self.sources.write_to(folder.root()).map_err(writing(folder.root()))?;
        let language = self.sources.language.map_or("", |language| &language.code);
        let (entry_point, messages) = (self.sources.entry_point(), feedback.path(""));
        let arguments: [&OsStr; 3] = [language.as_ref(), entry_point.as_ref(), messages.as_ref()];
        let mut run = invocation.run_with(&arguments, self.sources.bytes()).within(folder.root());
        run.own_folders.push(feedback.root().into());
        let source = InputFile::new(self.sources.main_file().as_ref());
        let files = TestFiles { input: source.clone(), output: source.clone(), answer: Some(source) };
        let Ruling { result, feedback } =
            CheckerCall::new(&files, feedback.root())?.ruling(&invocation, run_helper(run, &scratch)?, || None)?;
        result.verdict().map(|(verdict, reason)| (Mark { verdict, feedback }, reason))
    }
}

/// The legacy format's default grader.
fn default_grade(name: &str, grader: &Grader, members: &[Grade]) -> (Verdict, f64) {
    // Groups inherit the flag, but it is meant for the root.
    let ignores_sample =
        grader.has("ignore_sample") && name.is_empty() && members.iter().any(|member| member.name == SECRET);
    let members = if ignores_sample { &members[members.len() - 1..] } else { members };
    let verdicts = || members.iter().map(|member| member.verdict);
    let failure = match grader.mode(&["worst_error", "no_errors", "first_error", "always_accept"]) {
        _ if grader.has("accept_if_any_accepted") && !members.iter().all(has_failed) => None,
        "always_accept" => None,
        "first_error" => verdicts().find(|verdict| *verdict != Verdict::Accepted),
        _ => WORST_FIRST.into_iter().find(|worst| verdicts().any(|verdict| verdict == *worst)),
    };
    let scores = members.iter().map(|member| member.score.unwrap_or(0.0));
    let score = match grader.score_mode() {
        "avg" => scores.sum::<f64>() / members.len() as f64,
        "min" => scores.fold(f64::INFINITY, f64::min),
        "max" => scores.fold(f64::NEG_INFINITY, f64::max),
        _ => scores.sum(),
    };
    (failure.unwrap_or(Verdict::Accepted), score)
}

//! Comparing what a submission got with what its package expects of it.

use super::attempt::{Graded, Judged};
use crate::host::printable;
use crate::judge::package::scoring::{rounded, shown};
use crate::judge::package::{Expectation, Submission};
use crate::judge::{Grade, Verdict};

/// An expectation that a submission does not meet.
pub struct Miss<'a> {
    /// Such as `WA on secret/3`.
    pub got: String,
    /// The test that shows it, if one does.
    pub shown_by: Option<&'a Judged>,
}

/// `WA`, `TLE or RTE on secret/hard`, or `a score of 30`.
fn describe(rule: &Expectation) -> String {
    let name = |verdict: &Verdict| verdict.package_name();
    let is_open = rule.overall.is_empty() && rule.verdicts().len() == Verdict::OF_PACKAGES.len();
    let verdicts = if rule.overall.is_empty() { rule.verdicts() } else { &rule.overall };
    let mut parts = Vec::from_iter((!is_open).then(|| Vec::from_iter(verdicts.iter().map(name)).join(" or ")));
    parts.extend(rule.is_partial.then(|| "less than the best score".to_owned()));
    parts.extend(rule.score.as_ref().map(|range| match [range.start(), range.end()].map(|end| shown(*end)) {
        [least, most] if least == most => format!("a score of {least}"),
        [least, most] => format!("a score from {least} to {most}"),
    }));
    parts.extend(rule.message.as_ref().map(|message| format!("the message \"{}\"", printable(message))));
    let all = if parts.is_empty() { "any verdict".to_owned() } else { parts.join(" and ") };
    let tests = Vec::from_iter(rule.tests.iter().map(|pattern| printable(pattern.as_str()))).join(", ");
    if tests.is_empty() { all } else { format!("{all} on {tests}") }
}

pub fn describe_all(submission: &Submission) -> String {
    Vec::from_iter(submission.expectations.iter().map(describe)).join("; ")
}

/// A line for each rule that is about none of the tests that have these `names`, or whose score is about no group.
pub fn idle_rules(submission: &Submission, names: &[String], groups: &[&str]) -> Vec<String> {
    let is_idle = |rule: &&Expectation| {
        let lacks_group = rule.score.is_some() && !groups.iter().any(|group| rule.names_group(group));
        !rule.tests.is_empty() && (lacks_group || !names.iter().any(|test| rule.covers(test)))
    };
    let line = |rule: &Expectation| {
        let kind = if rule.score.is_some() { "group" } else { "test" };
        format!("{}: it must get {}, and there is no such {kind}", printable(&submission.name), describe(rule))
    };
    submission.expectations.iter().filter(is_idle).map(line).collect()
}

fn covered<'a>(rule: &Expectation, results: &'a [Judged]) -> impl Iterator<Item = &'a Judged> {
    results.iter().filter(|(name, ..)| rule.covers(name))
}

fn has_required(rule: &Expectation, results: &[Judged]) -> bool {
    covered(rule, results).any(|(_, result, _)| rule.required.contains(&result.verdict.in_package()))
}

fn has_message(rule: &Expectation, results: &[Judged]) -> bool {
    rule.message
        .as_ref()
        .is_none_or(|message| covered(rule, results).any(|(.., mark)| mark.feedback.message.contains(message)))
}

pub fn forbidden<'a>(submission: &Submission, results: &'a [Judged]) -> Option<&'a Judged> {
    results.iter().find(|(name, result, _)| !submission.permits(name, result.verdict))
}

/// Whether no further test can change what is said of a submission to a problem without scores.
pub fn is_settled(submission: &Submission, results: &[Judged]) -> bool {
    let is_met = |rule: &Expectation| {
        let permits_all = rule.permitted.len() == Verdict::OF_PACKAGES.len();
        permits_all && !rule.bounds_limit_above && has_required(rule, results) && has_message(rule, results)
    };
    let has_failed = results.iter().any(|(_, result, _)| result.code != 0);
    forbidden(submission, results).is_some() || has_failed && submission.expectations.iter().all(is_met)
}

/// The test that best explains the verdict `wanted`, or else any failure that the submission is meant to have.
pub fn telling<'a>(submission: &Submission, results: &'a [Judged], wanted: Option<Verdict>) -> Option<&'a Judged> {
    let failures = || results.iter().filter(|(_, result, _)| result.code != 0);
    let is_required = |(name, result, _): &&Judged| {
        submission
            .expectations
            .iter()
            .any(|rule| rule.covers(name) && rule.required.contains(&result.verdict.in_package()))
    };
    let exact = failures().find(|(_, result, _)| Some(result.verdict) == wanted);
    exact.or_else(|| failures().find(is_required)).or_else(|| failures().next())
}

fn verdict_on((name, result, _): &Judged) -> String {
    format!("{} on {}", result.verdict, printable(name))
}

/// The first expectation that is not met. `best` is the best score of all. Unless `is_complete`, scores are not checked.
pub fn first_miss<'a>(
    submission: &Submission,
    graded: &'a Graded,
    best: Option<f64>,
    is_complete: bool,
) -> Option<Miss<'a>> {
    let Graded { grades, results } = graded;
    let by_test = |judged: &'a Judged| Miss { got: verdict_on(judged), shown_by: Some(judged) };
    let plain = |got: String| Miss { got, shown_by: None };
    let score_of = |grade: &Grade| {
        let place = if grade.name.is_empty() { String::new() } else { format!(" on {}", printable(&grade.name)) };
        plain(format!("a score of {}{place}", shown(grade.score.unwrap_or(0.0))))
    };
    let total = &grades.total;
    let miss = |rule: &Expectation| {
        let failure = || covered(rule, results).find(|(_, result, _)| result.code != 0);
        let is_expected = rule.overall.is_empty()
            || [total.verdict, total.verdict.in_package()].iter().any(|own| rule.overall.contains(own));
        if !is_expected {
            let judged = telling(submission, results, Some(total.verdict));
            return Some(match judged {
                Some(judged) if total.verdict != Verdict::Accepted => by_test(judged),
                Some(_) => plain(format!("AC as a whole, with {}", score_of(total).got)),
                None => plain(format!("{} on every test", total.verdict)),
            });
        } else if covered(rule, results).next().is_some() && !has_required(rule, results) {
            return Some(failure().map_or_else(|| plain("AC on every test".to_owned()), by_test));
        } else if covered(rule, results).next().is_some() && !has_message(rule, results) {
            return Some(plain("no such message".to_owned()));
        } else if rule.is_partial
            && is_complete
            && best.is_some_and(|best| total.score.is_some_and(|own| (own - best).abs() < 1e-5))
        {
            return Some(score_of(total));
        }
        let range = rule.score.as_ref().filter(|_| is_complete)?;
        let range = rounded(*range.start())..=rounded(*range.end());
        let groups = grades.groups.iter().filter(|group| rule.names_group(&group.name));
        groups
            .chain(rule.tests.is_empty().then_some(total))
            .find(|grade| !range.contains(&grade.score.unwrap_or(0.0)))
            .map(score_of)
    };
    forbidden(submission, results).map(by_test).or_else(|| submission.expectations.iter().find_map(miss))
}

//! The cause of each wrong verdict. Verdicts with one cause get the same words, and so become one finding.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::evidence::{Alike, Evidence};
use crate::engine::counted;
use crate::host::printable;
use crate::judge::Verdict::{Accepted, CompileError, TimeLimit, WrongAnswer};
use crate::judge::package::Probe;

fn count_programs<'a, 'b: 'a>(groups: impl Iterator<Item = &'a Alike<'b>>) -> usize {
    HashSet::<_>::from_iter(groups.map(|group| &group.program.path)).len()
}

/// `: ` and what the judge said of the failure, if anything.
fn detail(group: &Alike<'_>) -> String {
    group.judgement.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default()
}

impl Evidence<'_> {
    pub fn missing_tests(&self) -> Option<String> {
        let all = self.problem.test_count();
        let held = self.tests_held().filter(|&held| held < all)?;
        Some(format!("the judge holds {held} of the {}", counted(all, "test")))
    }

    /// Whether every wrong answer passed, and there were enough of them to blame the checker.
    fn has_blind_checker(&self) -> bool {
        let wrong = || self.groups.iter().filter(|group| group.program.allowed[0] == WrongAnswer);
        let has_nonsense = wrong().any(|group| group.program.probe == Some(Probe::WrongAnswer));
        let is_enough = has_nonsense || count_programs(wrong()) >= 2 && self.missing_tests().is_none();
        is_enough && wrong().all(|group| group.verdict() == Accepted)
    }

    pub fn accepts_everything(&self) -> Option<String> {
        let limits =
            IndexSet::<_>::from_iter(self.groups.iter().filter_map(|group| self.limit_title(group.program.probe?)));
        let mut compiled = self.groups.iter().filter(|group| group.is_mismatch() || group.verdict() != CompileError);
        let passes_all = compiled.all(|group| group.verdict() == Accepted);
        (passes_all && self.has_blind_checker() && !limits.is_empty()).then(|| {
            let limits = Vec::from_iter(limits).join(", nor ");
            format!("every program that compiles is accepted: the judge checks neither the answer, nor {limits}")
        })
    }

    fn broken_language(&self, group: &Alike<'_>) -> Option<String> {
        let language = group.program.sources.language.filter(|_| group.verdict() == CompileError)?;
        let is_in_it = |other: &&Alike<'_>| {
            other.program.sources.language.is_some_and(|own| own.code == language.code)
                && !other.program.allows(CompileError)
        };
        let all = || self.groups.iter().filter(is_in_it);
        let first =
            all().next().filter(|_| count_programs(all()) >= 2 && all().all(|own| own.verdict() == CompileError))?;
        Some(format!("{} does not compile: every program in it got CE{}", language.name, detail(first)))
    }

    /// If right programs fail as `group` does, on the same test, that test is the cause.
    fn failing_test(&self, group: &Alike<'_>) -> Option<String> {
        let place = |group: &Alike<'_>| (group.verdict(), group.judgement.failed_test);
        let is_alike =
            |other: &&Alike<'_>| place(other) == place(group) && other.is_mismatch() && other.program.must_pass();
        let right = || self.groups.iter().filter(is_alike);
        let first = right().find(|other| other.program.measures_speed())?;
        let verdict = group.verdict();
        let said =
            format!("{} got {verdict}{}{}", printable(&first.program.name), self.how_often(first), detail(first));
        let is_shared = count_programs(right()) >= 2;
        let is_general = self.always_got(None, verdict);
        match group.judgement.failed_test {
            Some(number) if is_shared || is_general => {
                Some(format!("right programs fail on {}: {said}", self.test_title(number)))
            }
            None if is_shared && is_general => {
                Some(format!("every right program fails, and the judge does not say on which test: {said}"))
            }
            _ => None,
        }
    }

    /// If a probe that only adds a little work fails where its submission passes, the frame does not suit that
    /// submission.
    pub fn unfit_frame(&self) -> Option<&Alike<'_>> {
        let control = self
            .of_probe(Some(Probe::FixedWork))
            .find(|group| self.always_got(Some(Probe::FixedWork), group.verdict()))?;
        let mut unwrapped =
            self.groups.iter().filter(|group| Some(&group.program.path) == control.program.wraps.as_ref());
        unwrapped.any(|group| group.verdict() == Accepted).then_some(control)
    }

    /// A program that got one verdict on different tests is named once, with the first of them.
    fn unexplained(&self, group: &Alike<'_>) -> String {
        let group = self.of_program(group.program).find(|other| other.verdict() == group.verdict()).unwrap_or(group);
        let name = printable(&group.program.name);
        let how_often = self.how_often(group);
        let test =
            group.judgement.failed_test.map(|number| format!(" on {}", self.test_title(number))).unwrap_or_default();
        let got =
            format!("got {}{test}, not {}{}{how_often}", group.verdict(), group.program.allowed[0], detail(group));
        if how_often.is_empty() { format!("{name} {got}") } else { format!("the verdict of {name} flips: it {got}") }
    }

    fn cause(&self, group: &Alike<'_>, contention: Option<&String>) -> String {
        let program = group.program;
        let has_passed = group.verdict() == Accepted;
        let blind_checker = || {
            let is_cause = has_passed && program.allowed[0] == WrongAnswer && self.has_blind_checker();
            is_cause.then(|| "the checker accepts everything: no wrong answer was rejected".to_owned())
        };
        let busy_host = || {
            let sign = contention.filter(|_| group.verdict() == TimeLimit)?;
            Some(format!("the host is too busy, so right programs get TLE: {sign}"))
        };
        self.broken_language(group)
            .or_else(blind_checker)
            .or_else(busy_host)
            .or_else(|| self.wrong_limit(group))
            .or_else(|| self.missing_tests().filter(|_| has_passed && program.probe.is_none()))
            .or_else(|| self.failing_test(group))
            .unwrap_or_else(|| self.unexplained(group))
    }

    /// The causes of the wrong verdicts. Those that probes show come first, since they may explain the others.
    pub fn causes(&self) -> Vec<String> {
        if let Some(cause) = self.accepts_everything() {
            return vec![cause];
        }
        let unfit = self.unfit_frame().map(Alike::verdict);
        let is_void = |group: &Alike<'_>| group.program.wraps.is_some() && Some(group.verdict()) == unfit;
        let mut wrong = Vec::from_iter(self.groups.iter().filter(|group| group.is_mismatch() && !is_void(group)));
        wrong.sort_by_key(|group| (group.program.probe.is_none(), group.program.probe != Some(Probe::TimeUnder)));
        let contention = wrong.iter().find_map(|group| self.contention(group));
        wrong.iter().map(|group| self.cause(group, contention.as_ref())).collect()
    }
}

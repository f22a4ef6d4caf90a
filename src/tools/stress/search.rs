//! Trying tests until one fails.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::context::{Budget, StressContext};
use super::judge::{ProgramJudge, Trial, UNNAMED};
use super::reference::TestSize;
use super::saved::save_for_jury;
use super::sources::{Candidate, Sources, TestOrigin};
use crate::host::{Failure, Monitor, Outcome, Pool, lock};
use crate::judge::check::invisible_mark;
use crate::judge::{Verdict, words};

/// With no `--budget`, the search lasts the first of these times, and random tests get at least the second.
const USUAL_BUDGET: Duration = Duration::from_secs(10);
const LEAST_RANDOM: Duration = Duration::from_secs(3);

/// How the search went.
#[derive(Debug, Default)]
pub struct Search {
    pub tests: u64,
    /// The number of cases, if the problem has cases.
    pub cases: Option<u64>,
    /// The tests whose output was not checked, and those that a validator refused.
    pub unchecked: u64,
    pub refused: u64,
    /// The longest times: on the clock that the limit uses, of the CPU, and on the wall clock.
    pub slowest: [Duration; 3],
    pub peak_memory: u64,
    /// When the planned tests had all been started.
    pub planned_until: Option<Duration>,
    /// The earliest test that failed.
    pub failed: Option<Found>,

    /// The tests that were begun, whatever came of them.
    started: usize,
    /// How many of `tests` are not a package's own.
    new_tests: u64,
    has_dropped: bool,
    /// Whether a test was as large as the problem allows, or was one of a package's secret ones.
    has_large: bool,
    /// Whether any answer has been more than whitespace. Until then the reference may not be working at all, so a wrong
    /// answer is only kept as `suspected`.
    has_words: bool,
    suspected: Option<Found>,
}

#[derive(Debug)]
pub struct Found {
    /// The test's text has been moved to `trial`.
    pub candidate: Candidate,
    pub trial: Trial,
}

/// What came of a candidate.
pub enum Examined {
    Refused,
    /// The test was not used, because it may be illegal or unfair.
    Dropped,
    Tried {
        found: Box<Found>,
        cases: Option<u64>,
    },
}

impl ProgramJudge<'_> {
    pub fn examine(&mut self, mut candidate: Candidate, sources: &Mutex<Sources<'_>>) -> Outcome<Examined> {
        let context = self.context;
        let name = candidate.test.name.clone();
        let own = if let TestOrigin::Own(own) = &candidate.origin { Some(own.clone()) } else { None };
        self.origin = own.as_ref().map(|own| own.input.clone());
        let admitted = self.admit(&candidate.test.text)?;
        lock(sources).learn(&candidate, admitted.is_ok());
        let text = std::mem::take(&mut candidate.test.text);
        let blame = |fault: String| {
            Ok::<_, Failure>(format!("{fault}; the input is {}", save_for_jury(context.stress.save.as_deref(), &text)?))
        };
        let cases = match (admitted, &candidate.origin) {
            (Ok(summary), _) => summary.cases,
            (Err(_), TestOrigin::Made) => return Ok(Examined::Refused),
            (Err(reason), TestOrigin::Generator) => {
                return Err(Failure::unable(blame(format!("{name} is not legal: {reason}"))?));
            }
            (Err(reason), TestOrigin::Own(_)) => {
                context.note_gap(format!("{name} is not legal, and was passed over: {reason}"));
                return Ok(Examined::Dropped);
            }
        };
        let expected = match own.as_ref().and_then(|own| Some((own, own.answer.as_ref()?))) {
            Some((own, answer)) => Ok(Some(own.load(answer)?)),
            None => self.answer(&text, context.reference.as_ref().map(|_| TestSize::of(context.problem, &text)))?,
        };
        let expected = match (expected, &context.reference) {
            (Err(crash), Some(reference)) => {
                let fault = format!("the jury is at fault: {} crashed on {name}: {crash}", reference.name);
                return Err(Failure::unable(blame(fault)?));
            }
            (expected, _) => expected.unwrap_or_default(),
        };
        lock(sources).corpus.add(&text, expected.as_deref());
        candidate.test.remark.take().into_iter().for_each(|remark| context.warn(remark));
        // A package's output validator need not have been written for a test that was made here.
        let is_unforeseen = matches!(candidate.origin, TestOrigin::Made)
            && context.peers.is_some()
            && context.stress.check.checker.is_none();
        let trial = self.solve(text.clone(), expected)?;
        let reviewed = match trial.verdict {
            Verdict::JuryFault if is_unforeseen => {
                Err(trial.detail.trim_start_matches(&format!("{UNNAMED}: ")).to_owned())
            }
            Verdict::JuryFault => return Err(Failure::unable(blame(trial.detail)?)),
            _ => self.review(trial, own.is_some())?,
        };
        Ok(match reviewed {
            Ok(trial) => Examined::Tried { found: Box::new(Found { candidate, trial }), cases },
            Err(objection) if own.is_some() => {
                context.note_gap(format!("{name} was passed over, since {objection}"));
                Examined::Dropped
            }
            Err(objection) => {
                context.warn_once("a test was dropped", || blame(format!("a test was dropped, since {objection}")))?;
                Examined::Dropped
            }
        })
    }
}

impl Search {
    pub fn run(context: &StressContext<'_>, sources: &Mutex<Sources<'_>>, monitor: &dyn Monitor) -> Outcome<Self> {
        let start = Instant::now();
        let search = Mutex::new(Self::default());
        let candidates = std::iter::from_fn(|| {
            lock(&search).goes_on(context.stress.budget, start.elapsed()).then_some(())?;
            lock(&search).started += 1;
            let candidate = lock(sources).next();
            if lock(sources).is_plan_done {
                lock(&search).planned_until.get_or_insert(start.elapsed());
            }
            candidate.transpose()
        });
        let work = |judge: &mut ProgramJudge<'_>, candidate: Outcome<Candidate>| {
            let candidate = candidate?;
            monitor.status(format!("{} tests run, now {}", lock(&search).tests, candidate.test.name));
            judge.examine(candidate, sources)
        };
        let record = |examined| {
            lock(&search).record(context, examined);
            Ok(())
        };
        let jobs = context.stress.jobs;
        Pool::new(Some(jobs)).map_in_order(jobs.get(), candidates, || ProgramJudge::new(context), work, record)?;
        let search = std::mem::take(&mut *lock(&search));
        match &context.reference {
            _ if search.failed.is_some() => Ok(search),
            Some(reference) if search.tests > search.unchecked && !search.has_words => Err(unable!(
                "{} printed nothing on any test, so no answer could be checked (if it answers in a file, give --output-file)",
                reference.name
            )),
            _ if search.tests > search.unchecked => {
                search.gaps(context).into_iter().for_each(|gap| context.note_gap(gap));
                Ok(search)
            }
            Some(reference) if search.tests > 0 => Err(reference.useless()),
            _ => {
                let remarks = String::from_iter(lock(&context.remarks).lines().take(3).map(|line| format!("; {line}")));
                let problem = &context.problem.name;
                Err(unable!("no test was found that {problem} accepts: --generator COMMAND can make some{remarks}"))
            }
        }
    }

    /// What a search that found nothing did not try. One that `--budget` ended early has left that out on purpose.
    fn gaps(&self, context: &StressContext<'_>) -> Vec<String> {
        let is_by_suite = context.stress.generator.is_none() && context.problem.generator().is_ok();
        let is_plan_done = self.planned_until.is_some();
        let mut gaps = Vec::new();
        if self.new_tests == 0 && (is_plan_done || self.has_dropped) {
            gaps.push("nothing new was tried: every test that was made was refused or dropped");
        }
        if is_by_suite && is_plan_done && !self.has_large {
            gaps.push("nothing large was tried: no legal test of the largest size could be made");
        }
        let gaps = gaps.iter().filter(|_| context.has_answers());
        gaps.map(|gap| format!("{gap} (--generator COMMAND can make some)")).collect()
    }

    fn goes_on(&self, budget: Option<Budget>, elapsed: Duration) -> bool {
        let has_budget = match budget {
            Some(Budget::Time(end)) => elapsed < end,
            Some(Budget::Tests(most)) => self.started < most,
            None => self.planned_until.is_none_or(|planned| elapsed < USUAL_BUDGET.max(planned + LEAST_RANDOM)),
        };
        let must_go_on = self.tests == 0 && self.planned_until.is_none();
        self.failed.is_none() && (must_go_on || has_budget)
    }

    fn record(&mut self, context: &StressContext<'_>, examined: Examined) {
        self.refused += u64::from(matches!(examined, Examined::Refused));
        self.has_dropped |= matches!(examined, Examined::Dropped);
        let Examined::Tried { found, cases } = examined else { return };
        let Trial { finished, verdict, expected, output, .. } = &found.trial;
        (self.tests, self.unchecked) = (self.tests + 1, self.unchecked + u64::from(expected.is_none()));
        self.cases = cases.map(|cases| cases + self.cases.unwrap_or(0)).or(self.cases);
        let times = [finished.time(context.stress.limits.clock), finished.cpu.total(), finished.wall];
        self.slowest = std::array::from_fn(|kind| self.slowest[kind].max(times[kind]));
        self.peak_memory = self.peak_memory.max(finished.peak_memory);
        let own = if let TestOrigin::Own(own) = &found.candidate.origin { Some(own) } else { None };
        self.new_tests += u64::from(own.is_none());
        self.has_large |= found.candidate.test.is_large
            || own.is_some_and(|own| context.problem.package().is_some_and(|package| !package.is_sample(&own.name)));
        let is_telling = |answer: &Vec<u8>| words(answer).next().is_some() || context.stress.check.has_checker();
        self.has_words =
            self.has_words || own.is_some_and(|own| own.answer.is_some()) || expected.as_ref().is_some_and(is_telling);
        if self.has_words && self.failed.is_none() {
            self.failed = self.suspected.take();
        }
        if *verdict != Verdict::Accepted {
            let is_sure = self.has_words || *verdict != Verdict::WrongAnswer;
            let first = if is_sure { &mut self.failed } else { &mut self.suspected };
            first.get_or_insert(*found);
        } else if let Some(mark) = invisible_mark(output).filter(|_| expected.as_ref().is_some_and(|own| own != output))
        {
            context.warn(format!("the output holds {mark}: that is overlooked here, but Kattis would reject it"));
        }
    }
}

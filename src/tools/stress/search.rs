//! Trying tests until one fails.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::context::{Budget, StressContext};
use super::examine::{Examined, Found};
use super::judge::{ProgramJudge, Trial};
use super::saved::save;

use super::sources::{Candidate, Sources, TestOrigin};
use crate::host::{Monitor, Outcome, Pool, lock, printable};
use crate::judge::check::invisible_mark;
use crate::judge::{Verdict, words};

/// With no `--budget`, the search ends the first of these times after the programs were built, so that a failure can be
/// shrunk and reported within 10 s. Random tests get at least the second time after the planned ones.
const USUAL_BUDGET: Duration = Duration::from_secs(8);
const LEAST_RANDOM: Duration = Duration::from_secs(1);
/// The plan of an inferred script was asked for by nobody, and is given up after this long.
const GUESSED_PLAN: Duration = Duration::from_secs(15);
/// With a smaller `--budget`, building the programs again to trace them would not pay.
const TRACED_TIME: Duration = Duration::from_secs(3);
const TRACED_TESTS: usize = 1000;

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
    /// The time since the programs were built.
    pub spent: Duration,

    /// The tests that were begun, whatever came of them.
    started: usize,
    /// How many of those are a package's own.
    own_started: usize,
    /// How many of `tests` are not a package's own.
    new_tests: u64,
    has_dropped: bool,
    /// Whether a test was as large as the problem allows, or was one of a package's secret ones.
    has_large: bool,
    /// Whether any answer has been more than whitespace. Until then the reference may not be working at all, so a wrong
    /// answer is only kept as `suspected`.
    has_words: bool,
    suspected: Option<Found>,
    /// The new tests that the solution has failed: those that the package's programs disagree on, and the others. The
    /// first kind show that the validators pass tests which the statement forbids. A right solution fails some of those
    /// with no dissent too, so the second kind must then be many more.
    disputed: usize,
    undisputed: Vec<Found>,
}

impl Search {
    pub fn run(context: &StressContext<'_>, sources: &Mutex<Sources<'_>>, monitor: &dyn Monitor) -> Outcome<Self> {
        let start = Instant::now();
        let budget = context.stress.budget;
        let search = Mutex::new(Self::default());
        // Inferring a script counts towards the usual budget, and building does not.
        let since = |start: Instant| start.elapsed().saturating_sub(*lock(&context.building));
        let elapsed = || since(if budget.is_some() { start } else { context.started });
        let traces = match budget {
            Some(Budget::Time(time)) => time >= TRACED_TIME,
            Some(Budget::Tests(tests)) => tests >= TRACED_TESTS,
            None => true,
        };
        let candidates = std::iter::from_fn(|| {
            lock(&search).goes_on(context, elapsed()).then_some(())?;
            lock(&search).started += 1;
            let candidate = lock(sources).next();
            lock(&search).own_started +=
                usize::from(matches!(candidate, Ok(Some(Candidate { origin: TestOrigin::Own(_), .. }))));
            if lock(sources).is_plan_done {
                lock(&search).planned_until.get_or_insert(elapsed());
            }
            candidate.transpose()
        });
        let work = |judge: &mut ProgramJudge<'_>, candidate: Outcome<Candidate>| {
            let candidate = candidate?;
            monitor.status(format!("{} tests run, now {}", lock(&search).tests, candidate.test.name));
            // Most mistakes show on a planned test, before the programs have been built a second time.
            context
                .screen
                .iter()
                .filter(|_| traces && !candidate.is_planned)
                .for_each(|screen| screen.trace(context.admission.as_ref(), |build| context.building(build)));
            judge.examine(candidate, sources)
        };
        let record = |examined| {
            lock(&search).record(context, examined);
            Ok(())
        };
        let jobs = context.stress.jobs;
        Pool::new(Some(jobs)).map_in_order(jobs.get(), candidates, || ProgramJudge::new(context), work, record)?;
        let mut search = std::mem::take(&mut *lock(&search));
        search.spent = since(context.started);
        if search.failed.is_none() {
            search.note_doubt(context)?;
        }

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

    /// Saves the shortest failure that was not enough to blame the solution, and makes it a gap.
    fn note_doubt(&self, context: &StressContext<'_>) -> Outcome {
        let Some(trial) = self.undisputed.iter().map(|found| &found.trial).min_by_key(|trial| trial.input.len()) else {
            return Ok(());
        };
        let saved = save(context.stress.save.as_deref(), trial, None)?;
        context.note_gap(format!(
            "the solution gets {} on {}, which may not be legal: the validators also pass tests that the package's own programs disagree on",
            trial.verdict,
            printable(saved.input)
        ));
        Ok(())
    }

    /// What a search that found nothing did not try. One that `--budget` ended early has left that out on purpose.
    fn gaps(&self, context: &StressContext<'_>) -> Vec<String> {
        let is_by_suite = context.stress.generator.is_none() && context.problem.generator().is_ok();
        // With no `--budget`, a plan that was given up was not left out on purpose.
        let is_plan_done = self.planned_until.is_some() || context.stress.budget.is_none();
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

    fn goes_on(&self, context: &StressContext<'_>, elapsed: Duration) -> bool {
        let is_rest_guessed = context.problem.guessed().is_some() && self.own_started == context.own_tests.len();
        let has_budget = match context.stress.budget {
            Some(Budget::Time(end)) => elapsed < end,
            Some(Budget::Tests(most)) => self.started < most,
            None if is_rest_guessed && self.planned_until.is_none() && context.stress.generator.is_none() => {
                elapsed < GUESSED_PLAN
            }
            None => self.planned_until.is_none_or(|planned| elapsed < USUAL_BUDGET.max(planned + LEAST_RANDOM)),
        };
        let must_go_on = self.tests == 0 && self.planned_until.is_none();
        self.failed.is_none() && (must_go_on || has_budget)
    }

    fn note_words(&mut self, has_words: bool) {
        self.has_words |= has_words;
        if self.has_words && self.failed.is_none() {
            self.failed = self.suspected.take();
        }
    }

    fn record(&mut self, context: &StressContext<'_>, examined: Examined) {
        self.refused += u64::from(matches!(examined, Examined::Refused));
        self.has_dropped |= matches!(examined, Examined::Dropped | Examined::Disputed);
        self.disputed += usize::from(matches!(examined, Examined::Disputed));
        let (Examined::Tried { cases, .. } | Examined::Screened { cases, .. }) = examined else { return };
        self.tests += 1;
        self.cases = cases.map(|cases| cases + self.cases.unwrap_or(0)).or(self.cases);
        let Examined::Tried { found, .. } = examined else {
            self.new_tests += 1;
            return self.note_words(matches!(examined, Examined::Screened { has_words: true, .. }));
        };
        let Trial { finished, verdict, expected, output, .. } = &found.trial;
        self.unchecked += u64::from(expected.is_none());
        let times = [finished.time(context.stress.limits.clock), finished.cpu.total(), finished.wall];
        self.slowest = std::array::from_fn(|kind| self.slowest[kind].max(times[kind]));
        self.peak_memory = self.peak_memory.max(finished.peak_memory);
        let own = if let TestOrigin::Own(own) = &found.candidate.origin { Some(own) } else { None };
        self.new_tests += u64::from(own.is_none());
        self.has_large |= found.candidate.test.is_large
            || own.is_some_and(|own| context.problem.package().is_some_and(|package| !package.is_sample(&own.name)));
        let is_telling = |answer: &Vec<u8>| words(answer).next().is_some() || context.stress.check.has_checker();
        self.note_words(own.is_some_and(|own| own.answer.is_some()) || expected.as_ref().is_some_and(is_telling));
        let is_doubtful = self.disputed > 0
            && matches!(found.candidate.origin, TestOrigin::Made)
            && matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError);
        if is_doubtful && self.undisputed.len() < 2 * self.disputed {
            self.undisputed.push(*found);
        } else if *verdict != Verdict::Accepted {
            let is_sure = self.has_words || *verdict != Verdict::WrongAnswer;
            let first = if is_sure { &mut self.failed } else { &mut self.suspected };
            first.get_or_insert(*found);
        } else if let Some(mark) = invisible_mark(output).filter(|_| expected.as_ref().is_some_and(|own| own != output))
        {
            context.warn(format!("the output holds {mark}: that is overlooked here, but Kattis would reject it"));
        }
    }
}

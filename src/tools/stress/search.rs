//! Trying tests until one fails.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::context::StressContext;
use super::effort::Effort;
use super::judge::{ProgramJudge, Trial, UNNAMED};
use super::saved::save_for_jury;
use super::sources::{Candidate, Sources, TestOrigin, load};
use crate::host::failure::{Failure, Outcome};
use crate::host::sync::lock;
use crate::host::threads::Pool;
use crate::tools::check::invisible_mark;
use crate::tools::monitor::Monitor;
use crate::tools::runner::Verdict;

/// With no budget, random tests go on until the first, and for the second at least.
const USUAL_BUDGET: Duration = Duration::from_secs(10);
const LEAST_RANDOM: Duration = Duration::from_secs(3);

/// How the search went.
#[derive(Debug, Default)]
pub struct Search {
    pub tests: u64,
    /// If the problem has cases.
    pub cases: Option<u64>,
    /// The tests whose output was not checked, and those that a validator refused.
    pub unchecked: u64,
    pub refused: u64,
    /// On the clock that counts, then of the processor, then on the wall.
    pub slowest: [Duration; 3],
    pub peak_memory: u64,
    /// When the planned tests had all been started.
    pub planned_until: Option<Duration>,
    /// The earliest test that failed, with its place.
    pub failed: Option<(u64, Found)>,
    broken: Option<Failure>,
}

#[derive(Debug)]
pub struct Found {
    /// Its text has gone to the trial.
    pub candidate: Candidate,
    pub trial: Trial,
}

/// What came of a candidate.
pub enum Examined {
    Refused,
    /// The jury cannot vouch for it.
    Dropped,
    Tried {
        found: Box<Found>,
        cases: Option<u64>,
    },
}

impl ProgramJudge<'_> {
    pub fn examine(&mut self, mut candidate: Candidate, sources: &Mutex<Sources<'_>>) -> Outcome<Examined> {
        let (context, name) = (self.context, candidate.test.name.clone());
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
                context.warn(format!("a test of the package is not legal, and was passed over: {reason}"));
                return Ok(Examined::Dropped);
            }
        };
        let expected = match own.as_ref().and_then(|own| own.answer.as_ref()) {
            Some(answer) => Ok(Some(load(answer)?)),
            None => self.answer(&text, context.reference.as_ref().map(|_| Effort::of(context, &text)))?,
        };
        let expected = match (expected, &context.reference) {
            (Err(crash), Some(reference)) => {
                return Err(Failure::unable(blame(format!(
                    "the jury is at fault: {} crashed on {name}: {crash}",
                    reference.name
                ))?));
            }
            (expected, _) => expected.unwrap_or_default(),
        };
        lock(sources).corpus.add(&text, expected.as_deref());
        candidate.test.remark.take().into_iter().for_each(|remark| context.warn(remark));
        // A package's output validator need not have been written for a test that was made here.
        let is_unforeseen = matches!(candidate.origin, TestOrigin::Made)
            && context.peers.is_some()
            && context.stress.check.checker_line().is_none();
        let reviewed = match self.solve(text.clone(), expected).and_then(|trial| self.review(trial, own.is_some())) {
            Err(failure) => match failure.message.strip_prefix(UNNAMED) {
                Some(fault) if is_unforeseen => Err(fault.trim_start_matches([':', ' ']).to_owned()),
                Some(_) => return Err(Failure::unable(blame(failure.message)?)),
                None => return Err(failure),
            },
            Ok(reviewed) => reviewed,
        };
        Ok(match reviewed {
            Ok(trial) => Examined::Tried { found: Box::new(Found { candidate, trial }), cases },
            Err(objection) => {
                context.warn_once("a test was dropped", || blame(format!("a test was dropped, since {objection}")))?;
                Examined::Dropped
            }
        })
    }
}

impl Search {
    pub fn run(context: &StressContext<'_>, sources: &Mutex<Sources<'_>>, monitor: &dyn Monitor) -> Outcome<Self> {
        let (start, search, places) = (Instant::now(), Mutex::new(Self::default()), Mutex::new(0..));
        let work = || -> Outcome {
            let mut judge = ProgramJudge::new(context)?;
            while lock(&search).goes_on(context.stress.budget, start.elapsed()) {
                let mut shared = lock(sources);
                let (candidate, place, is_plan_done) =
                    (shared.next()?, lock(&places).next().unwrap_or(0), shared.is_plan_done);
                drop(shared);
                if is_plan_done {
                    lock(&search).planned_until.get_or_insert(start.elapsed());
                }
                let Some(candidate) = candidate else { break };
                monitor.status(format!("{} tests run, now {}", lock(&search).tests, candidate.test.name));
                let examined = judge.examine(candidate, sources)?;
                lock(&search).record(context, place, examined);
            }
            Ok(())
        };
        let finished = Pool::new(Some(context.stress.jobs)).on_each_thread(|| {
            if let Err(failure) = work() {
                lock(&search).broken.get_or_insert(failure);
            }
        });
        finished.map_err(|error| Failure::unable(crate::Error::Threads(error)))?;
        let mut search = std::mem::take(&mut *lock(&search));
        match (search.broken.take(), &context.reference) {
            (Some(failure), _) => Err(failure),
            _ if search.failed.is_some() || search.tests > search.unchecked => Ok(search),
            (_, Some(reference)) if search.tests > 0 => Err(reference.useless()),
            _ => Err(Failure::unable(format!(
                "no test was found that {} accepts: --generator COMMAND can make some",
                context.problem.name()
            ))),
        }
    }

    fn goes_on(&self, budget: Option<Duration>, elapsed: Duration) -> bool {
        let usual = self.planned_until.map(|planned| USUAL_BUDGET.max(planned + LEAST_RANDOM));
        let must_go_on = self.tests == 0 && self.planned_until.is_none();
        self.failed.is_none()
            && self.broken.is_none()
            && (must_go_on || budget.or(usual).is_none_or(|end| elapsed < end))
    }

    fn record(&mut self, context: &StressContext<'_>, place: u64, examined: Examined) {
        self.refused += u64::from(matches!(examined, Examined::Refused));
        let Examined::Tried { found, cases } = examined else { return };
        let Trial { finished, verdict, expected, output, .. } = &found.trial;
        (self.tests, self.unchecked) = (self.tests + 1, self.unchecked + u64::from(expected.is_none()));
        self.cases = cases.map(|cases| cases + self.cases.unwrap_or(0)).or(self.cases);
        let times = [finished.time(context.stress.runner.clock), finished.cpu.total(), finished.wall];
        self.slowest = std::array::from_fn(|kind| self.slowest[kind].max(times[kind]));
        self.peak_memory = self.peak_memory.max(finished.peak_memory);
        if *verdict != Verdict::Accepted {
            self.failed = self.failed.take().filter(|(earliest, _)| *earliest < place).or(Some((place, *found)));
        } else if let Some(mark) = invisible_mark(output).filter(|_| expected.as_ref().is_some_and(|own| own != output))
        {
            context.warn(format!("the output holds {mark}: that is overlooked here, but Kattis would reject it"));
        }
    }
}

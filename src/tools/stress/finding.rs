//! From the first failure to the one that is reported: shrunk, confirmed and diagnosed.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::context::{Budget, StressContext};
use super::diagnose::Evidence;
use super::examine::{Examined, Found};
use super::judge::{Judge, ProgramJudge, Trial};
use super::saved::{Saved, save};

use super::shrink::{Deadline, shrink};
use super::sources::{Sources, TestOrigin};
use super::timing;
use crate::host::{Monitor, Outcome, lock};
use crate::judge::{Hint, Verdict};

/// How often a failure is run again, to see if it is the same each time.
const CONFIRMATIONS: usize = 5;
const USUAL_SHRINKING: Duration = Duration::from_secs(5);
/// A failure that was found late is shrunk only until this long after the programs were built, but for at least the
/// second time.
const SHRUNK_BY: Duration = Duration::from_secs(9);
const LEAST_SHRINKING: Duration = Duration::from_secs(1);
/// Shrinking a time-out gets less time: each step takes the whole limit, and a large test cannot get much smaller.
const SHRINKING_A_TIME_OUT: Duration = Duration::from_secs(2);
/// A time-out on a test this short is most likely an endless loop, so a fraction of the limit is enough to see it
/// again.
const TINY_TEST: usize = 2000;
/// If the shrunk test has more bytes than this, a second search looks for a shorter failure, for this long.
const READABLE: usize = 80;
const SECOND_SEARCH: Duration = Duration::from_millis(1500);
/// A time that never runs out, and that can still be added to an `Instant`.
const NO_TIME_LIMIT: Duration = Duration::from_secs(u32::MAX as u64);
/// The further tests of a generator from which its invariants are learnt.
const SAMPLES: usize = 60;

#[derive(Debug)]
pub struct Finding {
    /// The name and the text of the test that first failed.
    pub origin: String,
    pub found_input: Vec<u8>,
    /// The smallest failure.
    pub trial: Trial,
    pub shrink_outcome: ShrinkOutcome,
    pub deterministic: bool,
    /// Whether only an inferred script has accepted the test.
    pub is_legality_guessed: bool,
    pub hint: Option<Hint>,
    pub saved: Saved,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShrinkOutcome {
    Minimal,
    OutOfTime,
    /// No smaller test could be judged, so the failure is the smallest that the search found.
    AsFound,
}

impl Finding {
    pub fn new(
        context: &StressContext<'_>,
        sources: &Mutex<Sources<'_>>,
        mut found: Found,
        spent: Duration,
        monitor: &dyn Monitor,
    ) -> Outcome<Self> {
        let mut judge = ProgramJudge::new(context)?;
        let stress = context.stress;
        let is_slow = found.trial.verdict == Verdict::TimeLimit;
        let usual = if is_slow { SHRINKING_A_TIME_OUT } else { USUAL_SHRINKING };
        let left = SHRUNK_BY.saturating_sub(spent).max(LEAST_SHRINKING);
        let usual = if stress.budget.is_none() { usual.min(left) } else { usual };
        let start = Instant::now();
        let (budget, second_search, tests) = match stress.shrink_budget {
            Some(Budget::Tests(tests)) => (NO_TIME_LIMIT, NO_TIME_LIMIT, tests),
            Some(Budget::Time(time)) => (time, SECOND_SEARCH, usize::MAX),
            None => (usual, SECOND_SEARCH, usize::MAX),
        };
        let reward = if stress.shrink_budget.is_some() || is_slow { Duration::ZERO } else { usual };
        let status = |step: &str, found: &Found| {
            monitor.status(format!("{} on {}: {step}", found.trial.verdict, found.candidate.test.name))
        };

        let is_generated = stress.generator.is_some() && context.has_answers();
        if is_generated {
            status("trying more seeds", &found);
            let (most, time) =
                if context.validators.is_some() { (SAMPLES.min(tests), budget / 3) } else { (tests, budget) };
            found = judge.shorter_failure(&found.trial, sources, most, start + time)?.unwrap_or(found);
        }
        judge.origin = if let TestOrigin::Own(own) = &found.candidate.origin { Some(own.input.clone()) } else { None };
        let mut slowness = None;
        let time_limit = context.stress.limits.time;
        if found.trial.verdict == Verdict::TimeLimit {
            status("timing it on other tests", &found);
            (judge.wants_answers, judge.is_careful, judge.time_limit) = (false, false, Some(time_limit / 2));
            slowness = timing::slowness(&mut judge, &found.trial.input, time_limit)?;
        }
        status("shrinking", &found);
        // A test that is slow because of its size is not shrunk, since it would only become barely too slow.
        let budget = if slowness.is_some() && stress.shrink_budget.is_none() { Duration::ZERO } else { budget };
        let end = if is_generated { start } else { Instant::now() } + budget;
        let (mut smallest, mut shrink_outcome) = judge.shrunk(&found, sources, Deadline { end, reward, tests })?;

        // Shrinking can stop at a local minimum. If the input is still long, search for another failure.
        if shrink_outcome == ShrinkOutcome::Minimal
            && smallest.verdict == Verdict::WrongAnswer
            && smallest.input.len() > READABLE
            && !is_generated
        {
            status("looking for a shorter one", &found);
            lock(sources).drop_plan();
            let until = Instant::now() + second_search.min(end.saturating_duration_since(Instant::now()));
            let origin = judge.origin.clone();
            match judge.shorter_failure(&smallest, sources, tests, until)? {
                Some(other) => {
                    judge.origin = None;
                    (smallest, shrink_outcome) = judge.shrunk(&other, sources, Deadline { end, reward, tests })?;
                    found = other;
                }
                None => judge.origin = origin,
            }
        }

        status("confirming", &found);
        judge.admit(&smallest.input)?.ok();
        if smallest.expected.is_none() && smallest.input != found.trial.input {
            smallest.expected = judge.answer(&smallest.input, None)?.unwrap_or_default();
        }
        // A time-out needs no confirming, since the judge has already repeated it.
        let mut deterministic = true;
        for _ in 0..if smallest.verdict == Verdict::TimeLimit { 0 } else { CONFIRMATIONS } {
            deterministic &= judge.solve(smallest.input.clone(), smallest.expected.clone())?.repeats(&smallest);
        }

        status("looking for the mistake", &found);
        let game = context.problem.game.as_ref();
        let has_cases = context.problem.cutter().is_ok();
        let origin = &found.candidate.test;
        let slowness = slowness.as_ref();
        let evidence = Evidence { game, has_cases, slowness, origin, found: &found.trial, smallest: &smallest };
        (judge.wants_answers, judge.is_careful) = (smallest.verdict != Verdict::TimeLimit, false);
        let hint = if deterministic { evidence.diagnose(&mut judge)? } else { None };
        let unshrunk = Some(&found.trial.input[..]).filter(|&input| is_generated && input != smallest.input);
        let saved = save(stress.save.as_deref(), &smallest, unshrunk)?;
        let is_own = matches!(found.candidate.origin, TestOrigin::Own(_)) && smallest.input == found.trial.input;
        let is_legality_guessed = context.is_legality_guessed && !is_own;
        let origin = found.candidate.test.name;
        let found_input = found.trial.input;
        Ok(Self {
            origin,
            found_input,
            trial: smallest,
            shrink_outcome,
            deterministic,
            is_legality_guessed,
            hint,
            saved,
        })
    }
}

impl ProgramJudge<'_> {
    /// Tries up to `most` more tests, and returns the shortest that fails like `known` and is shorter than it.
    fn shorter_failure(
        &mut self,
        known: &Trial,
        sources: &Mutex<Sources<'_>>,
        most: usize,
        end: Instant,
    ) -> Outcome<Option<Found>> {
        let mut best = None::<Found>;
        self.is_careful = true;
        for _ in (0..most).take_while(|_| Instant::now() < end) {
            let Some(candidate) = lock(sources).next()? else { break };
            // Errors of the jury's programs on these further tests are ignored, since the known failure stands.
            if candidate.test.text.len() < best.as_ref().map_or(known, |best| &best.trial).input.len()
                && let Ok(Examined::Tried { found, .. }) = self.examine(candidate, sources)
                && found.trial.verdict == known.verdict
            {
                best = Some(*found);
            }
        }
        Ok(best)
    }

    fn shrunk(
        &mut self,
        found: &Found,
        sources: &Mutex<Sources<'_>>,
        deadline: Deadline,
    ) -> Outcome<(Trial, ShrinkOutcome)> {
        let context = self.context;
        let Found { candidate, trial: first } = found;
        self.time_limit = None;
        self.wants_answers = matches!(first.verdict, Verdict::WrongAnswer | Verdict::OutputLimit);
        if context.validators.is_none()
            || self.wants_answers && !context.has_answers()
            || self.outlined(first.input.clone()).is_none()
        {
            return Ok((first.clone(), ShrinkOutcome::AsFound));
        }
        let is_endless = first.verdict == Verdict::TimeLimit && first.input.len() <= TINY_TEST;
        (self.is_careful, self.time_limit) = (false, is_endless.then(|| context.stress.limits.time / 8));
        // Screening saves most steps of shrinking, if it shows this failure at all. A package's test has settings of its own.
        self.filters = self.origin.is_none();
        self.filters &= self.may_fail(&first.input)?;
        let sources = lock(sources);
        let invariants = Some(&sources.invariants).filter(|_| matches!(candidate.origin, TestOrigin::Generator));
        let (mut smallest, mut is_minimal) = shrink(self, invariants, first.clone(), deadline)?;
        (self.is_careful, self.time_limit) = (true, None);
        // Reviewing every step would be slow. So only the result is reviewed, and if it does not count, shrinking
        // starts again with every step reviewed.
        if smallest.input != first.input {
            let again = self.run(smallest.input)?.filter(|again| again.verdict == first.verdict);
            let deadline = Deadline { end: deadline.end.max(Instant::now() + deadline.reward), ..deadline };
            (smallest, is_minimal) = match again {
                Some(again) => (again, is_minimal),
                None => shrink(self, invariants, first.clone(), deadline)?,
            };
        }
        Ok((smallest, if is_minimal { ShrinkOutcome::Minimal } else { ShrinkOutcome::OutOfTime }))
    }
}

//! Examining one test of a search: whether it is legal, what its answer is, and whether the solution is to blame on it.

use std::sync::Mutex;
use std::time::Instant;

use super::judge::{ProgramJudge, Screening, Trial, UNNAMED};
use super::reference::TestSize;
use super::saved::save_for_jury;
use super::screen::Screened;
use super::sources::{Candidate, Sources, TestOrigin};
use crate::host::{Failure, Outcome, lock};
use crate::judge::{Verdict, words};

/// Of so many screened tests, one is judged all the same.
const UNTRACED: u64 = 32;
/// What the warning about a dropped test starts with. Only the first such test gets one.
const DROPPED: &str = "a test was dropped";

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
    /// The same, since the solution failed, and the package's own programs disagree on it too.
    Disputed,
    /// Only the reference was run, for its coverage.
    Explored,
    /// The solution's output was right when the test was screened.
    Screened {
        has_words: bool,
        cases: Option<u64>,
    },
    Tried {
        found: Box<Found>,
        cases: Option<u64>,
    },
}

impl ProgramJudge<'_> {
    pub fn examine(&mut self, candidate: Candidate, sources: &Mutex<Sources<'_>>) -> Outcome<Examined> {
        self.origin = None;
        let screened = match candidate.origin {
            TestOrigin::Own(_) => None,
            // The time and the memory that the largest tests take are reported.
            _ => self.screen(&candidate.test.text, !candidate.test.is_large)?,
        };
        self.examine_screened(candidate, screened, sources)
    }

    /// A traced build may hide undefined behaviour, so some tests are left to the solution's own.
    fn trusted<'o>(&mut self, output: Option<&'o [u8]>, is_traced: bool) -> Option<&'o [u8]> {
        self.screened += 1;
        output.filter(|_| !is_traced || !self.screened.is_multiple_of(UNTRACED))
    }

    /// What is known from screening saves runs, as long as the solution passes. No failure rests on it.
    fn examine_screened(
        &mut self,
        mut candidate: Candidate,
        screened: Option<Screening>,
        sources: &Mutex<Sources<'_>>,
    ) -> Outcome<Examined> {
        let context = self.context;
        let name = candidate.test.name.clone();
        let own = if let TestOrigin::Own(own) = &candidate.origin { Some(own.clone()) } else { None };
        self.origin = own.as_ref().map(|own| own.input.clone());
        let is_screened = screened.is_some();
        let has_answer = matches!(&screened, Some(Screening::Legal(_, own)) if own.expected.is_some());
        let (admitted, screened) = match screened {
            Some(Screening::Legal(admitted, screened)) => (Ok(admitted.cases), screened),
            Some(Screening::Refused) if matches!(candidate.origin, TestOrigin::Made) => {
                (Err(String::new()), Screened::default())
            }
            _ => (self.admit(&candidate.test.text)?.map(|summary| summary.cases), Screened::default()),
        };
        lock(sources).learn(&candidate, admitted.is_ok());
        let text = std::mem::take(&mut candidate.test.text);
        let blame = |fault: String| {
            Ok::<_, Failure>(format!("{fault}; the input is {}", save_for_jury(context.stress.save.as_deref(), &text)?))
        };
        let cases = match (admitted, &candidate.origin) {
            (Ok(cases), _) => cases,
            (Err(_), TestOrigin::Made) => return Ok(Examined::Refused),
            (Err(reason), TestOrigin::Generator) => {
                return Err(Failure::unable(blame(format!("{name} is not legal: {reason}"))?));
            }
            (Err(reason), TestOrigin::Own(_)) => {
                context.note_gap(format!("{name} is not legal, and was passed over: {reason}"));
                return Ok(Examined::Dropped);
            }
        };
        let expected = match (own.as_ref().and_then(|own| Some((own, own.answer.as_ref()?))), screened.expected) {
            (Some((own, answer)), _) => Ok(Some(own.load(answer)?)),
            (None, Some(expected)) => Ok(Some(expected)),
            _ => self.answer(&text, context.reference.as_ref().map(|_| TestSize::of(context.problem, &text)))?,
        };
        // A package's validators and its checker need not have been written for a test that was made here.
        let is_unforeseen = matches!(candidate.origin, TestOrigin::Made) && context.peers.is_some();
        let drop_it = |objection: String| {
            let warning = || blame(format!("{DROPPED}, since {objection}"));
            context.warn_once(DROPPED, warning).map(|()| Examined::Dropped)
        };
        let expected = match (expected, &context.reference) {
            (Err(crash), Some(reference))
                if is_unforeseen && (context.stress.reference.is_none() || context.is_legality_guessed) =>
            {
                return drop_it(format!("{} crashes on it: {crash}", reference.name));
            }
            (Err(crash), Some(reference)) => {
                let fault = format!("the jury is at fault: {} crashed on {name}: {crash}", reference.name);
                return Err(Failure::unable(blame(fault)?));
            }
            (expected, _) => expected.unwrap_or_default(),
        };
        let is_quietly_dropped = is_unforeseen && context.has_warned(DROPPED);
        let keep = |expected: Option<&[u8]>| lock(sources).corpus.add(&text, expected, &screened.features);
        if let Some(expected) = &expected {
            // If only the reference is quick, it explores on its own for a third of the time, and passes on what is new.
            let may_explore = has_answer && !screened.is_served && !candidate.is_planned;
            if may_explore && Instant::now() < self.explores_until && !keep(Some(expected)) {
                return Ok(Examined::Explored);
            }
            match self
                .trusted(screened.output.as_deref(), screened.is_traced)
                .map(|output| self.is_right(output, expected))
                .transpose()?
            {
                Some(Some(true)) => {
                    keep(Some(expected));
                    return Ok(Examined::Screened { has_words: words(expected).next().is_some(), cases });
                }
                Some(None) if is_quietly_dropped => return Ok(Examined::Dropped),
                _ => {}
            }
        }
        candidate.test.remark.take().into_iter().for_each(|remark| context.warn(remark));
        let trial = self.solve(text.clone(), expected)?;
        if context.stress.is_timed() && !screened.features.is_empty() {
            self.explores_until = Instant::now() + trial.finished.wall / 2;
        }
        match trial.verdict {
            Verdict::Accepted => {
                keep(trial.expected.as_deref());
                context.screen.iter().for_each(|screen| screen.offer_model(&text));
            }
            Verdict::JuryFault if is_quietly_dropped => return Ok(Examined::Dropped),
            _ if is_screened && (has_answer || self.admit(&text)?.is_err()) => {
                candidate.test.text = text;
                return self.examine_screened(candidate, None, sources);
            }
            _ => {}
        }
        let is_dispute = matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError) && is_unforeseen;
        let reviewed = match trial.verdict {
            Verdict::JuryFault if is_unforeseen && context.stress.check.checker.is_none() => {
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
                drop_it(objection).map(|dropped| if is_dispute { Examined::Disputed } else { dropped })?
            }
        })
    }
}

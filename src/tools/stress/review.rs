//! Before a solution is blamed on a test, the answer and a package's accepted submissions must show that the test is fair.

use super::judge::{ProgramJudge, Trial};
use crate::host::Outcome;
use crate::judge::{Solution, Verdict, words};

/// A reference that divides 0 by 0 has met a test that the statement does not allow. `inf` is often a true answer.
fn holds_nan(answer: &[u8]) -> bool {
    words(answer).any(|word| fast_float2::parse(word).is_ok_and(f64::is_nan))
}

impl ProgramJudge<'_> {
    /// `trial` must be of the test that was admitted last. The inner error says why it does not count.
    pub fn review(&mut self, trial: Trial, is_own: bool) -> Outcome<Result<Trial, String>> {
        let verdict = trial.verdict;
        if verdict == Verdict::WrongAnswer && !is_own && trial.expected.as_deref().is_some_and(holds_nan) {
            return Ok(Err("the reference prints NaN on it".to_owned()));
        }
        let Some(peers) = self.context.peers.as_ref().filter(|_| verdict != Verdict::Accepted) else {
            return Ok(Ok(trial));
        };
        // A user who gives `--reference` may distrust the package's answers, so its submissions are asked only about
        // limits.
        if self.context.stress.reference.is_some() && !verdict.is_over_limit() && !is_own {
            return Ok(Ok(trial));
        }
        if let Some(name) = &peers.same_as {
            let detail = trial.detail;
            return Ok(Err(format!(
                "the solution is {name}, which the package accepts, and it gets {verdict}: {detail}"
            )));
        } else if is_own {
            return Ok(Ok(trial));
        }
        // A validator may accept a test that the statement forbids, and right programs may disagree on it. So all
        // accepted submissions are run.
        let mut has_room = false;
        let mut cramped = None;
        for (place, (name, peer)) in peers.all().enumerate() {
            if verdict == Verdict::WrongAnswer && place == 0 && !self.passes_a_known_test(&peer)? {
                return Ok(Err(format!("{name}, the reference, fails a test of the package")));
            }
            match self.try_program(&peer, trial.input.clone(), trial.expected.clone())?.verdict {
                Verdict::Accepted => has_room = true,
                own if own.is_over_limit() && verdict.is_over_limit() => {
                    return Ok(Err(format!("{name} gets {own} too")));
                }
                own if own.is_over_limit() => cramped = cramped.or(Some(format!("{name} gets {own} on it"))),
                _ if !self.passes_a_known_test(&peer)? => {}
                Verdict::RuntimeError => return Ok(Err(format!("{name} crashes on it"))),
                _ => return Ok(Err(format!("{name} and the reference disagree"))),
            }
        }
        Ok(cramped.filter(|_| verdict == Verdict::RuntimeError && !has_room).map_or(Ok(trial), Err))
    }

    /// Whether an accepted submission passes the package's shortest test. If not, it does not work here, as when it is
    /// for another version of its language.
    fn passes_a_known_test(&self, peer: &Solution) -> Outcome<bool> {
        let Some(test) = self.context.own_tests.first() else { return Ok(true) };
        let mut judge = ProgramJudge::new(self.context)?;
        let text = test.load(&test.input)?;
        judge.origin = Some(test.input.clone());
        if judge.admit(&text)?.is_err() {
            return Ok(true);
        }
        let trial = judge.try_program(peer, text, test.answer.as_ref().map(|answer| test.load(answer)).transpose()?)?;
        Ok(!matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError))
    }
}

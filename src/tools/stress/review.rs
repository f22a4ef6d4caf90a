//! Before a solution is blamed on a test, the answer and a package's accepted submissions must show that the test is fair.

use std::sync::Arc;
use std::time::Duration;

use super::context::OwnTest;
use super::judge::{ProgramJudge, Trial, UNKNOWN_OUTPUT};
use super::peers::Peers;
use super::sources::load;
use crate::host::build::Executable;
use crate::host::failure::Outcome;
use crate::host::sync::lock;
use crate::tools::hints::words;
use crate::tools::runner::{Runner, Verdict};

/// The limit for those that set the time limit.
const PATIENCE: Duration = Duration::from_secs(20);

/// A reference that divides 0 by 0 has met a test that the statement does not allow. `inf` is often a true answer.
fn holds_nan(answer: &[u8]) -> bool {
    words(answer).any(|word| fast_float2::parse(word).is_ok_and(f64::is_nan))
}

impl ProgramJudge<'_> {
    fn peer_runner(&self, peers: &Peers<'_>, program: Arc<Executable>) -> Runner {
        Runner { program, folder: Some(peers.folder()), ..self.context.runner() }
    }

    /// `trial` must be of the test that was admitted last. The inner error says why it does not count.
    pub fn review(&mut self, mut trial: Trial, is_own: bool) -> Outcome<Result<Trial, String>> {
        if trial.verdict == Verdict::WrongAnswer && !is_own && trial.expected.as_deref().is_some_and(holds_nan) {
            return Ok(Err("the reference prints NaN on it".to_owned()));
        }
        let Some(peers) = &self.context.peers else { return Ok(Ok(trial)) };
        if trial.verdict == Verdict::TimeLimit && self.raise_time_limit(peers)? {
            trial = self.solve(trial.input, trial.expected)?;
        }
        // They answer for the package's tests, and the user answers for a reference that was given.
        if trial.verdict == Verdict::Accepted || is_own || self.context.stress.reference.is_some() {
            return Ok(Ok(trial));
        }
        // A validator may pass what the statement forbids, and then right programs part ways. So all are asked.
        let (is_wrong, mut has_room, mut cramped) = (trial.verdict == Verdict::WrongAnswer, false, None);
        for (place, (name, program)) in peers.all().enumerate() {
            let runner = self.peer_runner(peers, program);
            if is_wrong && place == 0 && !self.passes_a_known_test(&runner)? {
                return Ok(Err(format!("{name}, the reference, fails a test of the package")));
            }
            match self.try_program(&runner, trial.input.clone(), trial.expected.clone())?.verdict {
                Verdict::Accepted => has_room = true,
                Verdict::WrongAnswer | Verdict::RuntimeError if !self.passes_a_known_test(&runner)? => {}
                Verdict::WrongAnswer => return Ok(Err(format!("{name} and the reference disagree"))),
                Verdict::RuntimeError => return Ok(Err(format!("{name} crashes on it"))),
                verdict => cramped = cramped.or(Some(format!("{name} gets {verdict} too"))),
            }
        }
        Ok(cramped.filter(|_| !is_wrong && !has_room).map_or(Ok(trial), Err))
    }

    /// A judge of its own, which has admitted `test`, and the text of that. `None` if it is not legal.
    fn on_own_test(&self, test: &OwnTest) -> Outcome<Option<(Self, Vec<u8>)>> {
        let (mut judge, text) = (ProgramJudge::new(self.context)?, load(&test.input)?);
        judge.origin = Some(test.input.clone());
        Ok(judge.admit(&text)?.is_ok().then_some((judge, text)))
    }

    /// One that fails the shortest does not work here, as when it is for another version of its language.
    fn passes_a_known_test(&self, runner: &Runner) -> Outcome<bool> {
        let Some(test) = self.context.own_tests.first() else { return Ok(true) };
        let Some((mut judge, text)) = self.on_own_test(test)? else { return Ok(true) };
        let trial = judge.try_program(runner, text, test.answer.as_ref().map(load).transpose()?)?;
        Ok(!matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError))
    }

    /// Where none is stated, it follows from their times on this test, and on the package's largest. True if it rose.
    fn raise_time_limit(&mut self, peers: &Peers<'_>) -> Outcome<bool> {
        let Some(jury) = self.context.problem.jury().filter(|_| !self.context.stress.is_time_limit_stated) else {
            return Ok(false);
        };
        let mut slowest = self.slowest_peer(peers)?;
        if let Some(largest) = self.context.own_tests.last()
            && let Some((judge, _)) = self.on_own_test(largest)?
        {
            slowest = slowest.max(judge.slowest_peer(peers)?);
        }
        let (needed, mut limit) = (jury.timing().limit_after(slowest), lock(&self.context.time_limit));
        let rises = needed > *limit;
        *limit = needed.max(*limit);
        Ok(rises)
    }

    fn slowest_peer(&self, peers: &Peers<'_>) -> Outcome<Duration> {
        peers.all().try_fold(Duration::ZERO, |slowest, (_, program)| {
            let runner = Runner { time_limit: PATIENCE, ..self.peer_runner(peers, program) };
            let ((finished, failed), _) = self.start(UNKNOWN_OUTPUT, |assignment| runner.run_once(assignment))?;
            Ok(if failed.is_none() { slowest.max(finished.time(runner.clock)) } else { slowest })
        })
    }
}

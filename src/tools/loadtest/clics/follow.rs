//! Following the contest's judgements, with one request however many submissions wait.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::Session;
use super::http::{ApiError, ApiErrorKind};
use crate::host::lock;
use crate::judge::Verdict;
use crate::tools::loadtest::judge::{JudgeEvent, JudgeVerdict, SubmissionResult};

const LEAST_PAUSE: Duration = Duration::from_millis(200);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

#[derive(Debug, Deserialize)]
struct ClicsJudgement {
    id: String,
    submission_id: String,
    judgement_type_id: Option<String>,
    /// DOMjudge shows a verdict before the judging is over.
    end_time: Option<String>,
    max_run_time: Option<f64>,
    /// False for a judgement that a rejudging has replaced. `valid` is DOMjudge's name for it.
    current: Option<bool>,
    valid: Option<bool>,
}

#[derive(Debug, Deserialize)]
struct ClicsRun {
    judgement_id: String,
    run_time: Option<f64>,
}

impl Session {
    /// The whole list is read, since DOMjudge's filter takes an internal id that its API does not show.
    fn poll(&self, has_runs: &mut bool) -> Result<(), ApiError> {
        let mut judgements: Vec<ClicsJudgement> = self.api.get(&format!("{}/judgements", self.contest.url))?;
        let awaited = lock(&self.awaited).clone();
        judgements.retain(|judgement| {
            let is_current = judgement.current != Some(false) && judgement.valid != Some(false);
            is_current && judgement.end_time.is_some() && awaited.contains_key(&judgement.submission_id)
        });
        let lacks_time = |judgement: &ClicsJudgement| {
            judgement.max_run_time.is_none() && judgement.judgement_type_id.as_deref() != Some("CE")
        };
        let mut slowest = HashMap::new();
        if *has_runs && judgements.iter().any(lacks_time) {
            let runs = self.api.get::<Vec<ClicsRun>>(&format!("{}/runs", self.contest.url));
            // Team accounts often cannot see runs, and then they are not asked for again. A server that is only busy
            // may show them next time.
            *has_runs = runs.as_ref().err().is_none_or(|error| error.pause().is_some());
            for (id, time) in runs.into_iter().flatten().filter_map(|run| Some((run.judgement_id, run.run_time?))) {
                slowest.entry(id).and_modify(|most| *most = time.max(*most)).or_insert(time);
            }
        }
        for ClicsJudgement { id, submission_id, judgement_type_id, max_run_time, .. } in judgements {
            let Some(said) = judgement_type_id else { continue };
            // In this API, RE stands for "rejected".
            let verdict = if said == "RE" { Some(Verdict::Rejected) } else { Verdict::named_by_judge(&said) };
            let said = self.api.quote(&said);
            let seconds = max_run_time.or(slowest.get(&id).copied());
            let result = match verdict {
                Some(verdict) => {
                    SubmissionResult::Judged(JudgeVerdict { verdict, said, seconds, ..JudgeVerdict::default() })
                }
                None => SubmissionResult::Lost(format!("the judge ended it with \"{said}\", which is not a verdict")),
            };
            self.setup.reporter.end(awaited[&submission_id], result);
        }
        Ok(())
    }

    /// Returns when no more verdicts can come.
    pub(super) fn follow(&self) {
        let mut has_runs = true;
        let mut failing_since = None;
        let mut pause = LEAST_PAUSE;
        loop {
            thread::sleep(pause);
            let start = Instant::now();
            let polled = if lock(&self.awaited).is_empty() { Ok(()) } else { self.poll(&mut has_runs) };
            let Err(error) = polled else {
                // A slower server is polled less often, so that the polling adds little to its load.
                (failing_since, pause) = (None, start.elapsed().max(LEAST_PAUSE));
                continue;
            };
            let why = format!("the judgements could not be read: {error}");
            pause = error.pause().unwrap_or(PAUSE_AFTER_FAILURE);
            let failing = failing_since.get_or_insert(start).elapsed();
            if error.kind == ApiErrorKind::Unauthorized || failing + pause > self.setup.patience {
                return self.setup.reporter.tell(JudgeEvent::Gone(why));
            }
            self.setup.reporter.tell(JudgeEvent::Finding(why));
        }
    }
}

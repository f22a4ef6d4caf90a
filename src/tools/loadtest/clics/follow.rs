//! Following the contest's judgements: in its event feed if the account may read that, and by asking for their list.

use std::io::{BufRead, BufReader, Read};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;

use super::http::{ApiError, ApiErrorKind, LONGEST_REPLY};
use super::ledger::{ClicsJudgement, ClicsRun};
use super::session::Session;
use crate::host::lock;
use crate::judge::Verdict;
use crate::tools::loadtest::judge::{JudgeEvent, clics_verdict};

const LEAST_PAUSE: Duration = Duration::from_millis(200);
/// While the feed brings the verdicts, the list is read only in case the feed stalls.
const PAUSE_BESIDE_FEED: Duration = Duration::from_secs(3);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

impl Session {
    /// The whole list is read, since DOMjudge's filter takes an internal id that its API does not show. `asked_before`
    /// is when that was last done.
    fn poll(&self, asked_before: Instant, has_runs: &mut bool) -> Result<(), ApiError> {
        let mut judgements: Vec<ClicsJudgement> = self.api.get(&format!("{}/judgements", self.contest.url))?;
        let seen = Instant::now();
        let ledger = lock(&self.ledger);
        judgements.retain(|judgement| judgement.is_final() && ledger.awaited.contains_key(&judgement.submission_id));
        // The list of runs is long, so it is read only for a time that is missing, or for the test of a wrong verdict.
        let needs_runs = judgements.iter().any(|judgement| match judgement.said().and_then(clics_verdict) {
            None | Some(Verdict::CompileError) => false,
            _ if judgement.max_run_time.is_none() => true,
            Some(verdict) => {
                verdict != Verdict::Accepted
                    && !ledger.awaited[&judgement.submission_id].parcel.allowed.contains(&verdict)
            }
        });
        drop(ledger);
        if *has_runs && needs_runs {
            let runs = self.api.get::<Vec<ClicsRun>>(&format!("{}/runs", self.contest.url));
            // Team accounts often cannot see runs, and then they are not asked for again. A server that is only busy
            // may show them next time.
            *has_runs = runs.as_ref().err().is_none_or(|error| error.pause().is_some());
            let mut ledger = lock(&self.ledger);
            runs.into_iter().flatten().for_each(|run| ledger.add_run(run));
        }
        let mut ledger = lock(&self.ledger);
        let settled = judgements.into_iter().filter_map(|judgement| ledger.polled(judgement, asked_before, seen));
        settled.for_each(|settled| self.report(settled));
        Ok(())
    }

    /// Returns when no more verdicts can come.
    pub(super) fn poll_until_gone(&self) {
        let mut has_runs = true;
        let mut failing_since = None;
        let mut pause = LEAST_PAUSE;
        let mut asked = Instant::now();
        loop {
            thread::sleep(pause);
            let start = Instant::now();
            let ledger = lock(&self.ledger);
            let is_needless = ledger.awaited.is_empty() || ledger.trusts_feed && asked.elapsed() < PAUSE_BESIDE_FEED;
            drop(ledger);
            let polled = if is_needless { Ok(()) } else { self.poll(asked, &mut has_runs).inspect(|()| asked = start) };
            let Err(error) = polled else {
                // A slower server is polled less often, so that the polling adds little to its load.
                failing_since = None;
                pause = start.elapsed().max(LEAST_PAUSE);
                continue;
            };
            let why = format!("the judgements could not be read: {error}");
            pause = error.pause().unwrap_or(PAUSE_AFTER_FAILURE);
            let failing = failing_since.get_or_insert(start).elapsed();
            if error.kind == ApiErrorKind::Unauthorized || failing + pause > self.setup.patience {
                return self.setup.reporter.tell(JudgeEvent::Gone(why));
            }
            // A 429 only asks us to poll less often.
            let event =
                if matches!(error.kind, ApiErrorKind::Busy(_)) { JudgeEvent::Note } else { JudgeEvent::Finding };
            self.setup.reporter.tell(event(why));
        }
    }

    /// Returns when the feed ends, or at once if there is none. Polling then finds the verdicts, and also any in a line
    /// that is not understood here.
    pub(super) fn follow_feed(&self) {
        let Some(feed) = self.api.stream(&format!("{}/event-feed", self.contest.url)) else { return };
        let mut feed = BufReader::new(feed);
        let mut line = Vec::new();
        while feed.by_ref().take(LONGEST_REPLY).read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            let event: Value = serde_json::from_slice(&line).unwrap_or_default();
            line.clear();
            let mut ledger = lock(&self.ledger);
            for data in event["data"].as_array().map_or(std::slice::from_ref(&event["data"]), Vec::as_slice) {
                if event["type"] == "runs" {
                    ClicsRun::deserialize(data).into_iter().for_each(|run| ledger.add_run(run));
                } else if event["type"] == "judgements" {
                    let judgement = ClicsJudgement::deserialize(data).ok().filter(ClicsJudgement::is_final);
                    judgement
                        .and_then(|judgement| ledger.pushed(judgement))
                        .into_iter()
                        .for_each(|own| self.report(own));
                }
            }
        }
        lock(&self.ledger).trusts_feed = false;
    }
}

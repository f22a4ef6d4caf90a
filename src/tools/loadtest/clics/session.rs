//! What the threads that talk to the server share.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Condvar, Mutex, Once};
use std::time::Instant;

use super::contest::Contest;
use super::http::Api;
use super::ledger::{Ledger, Settled};
use crate::judge::Verdict;
use crate::tools::loadtest::judge::{JudgeEvent, JudgeSetup, JudgeVerdict, Serial, SubmissionResult, clics_verdict};

/// The request that submits a program, and what is known of its verdict beforehand.
pub struct Parcel {
    pub body: String,
    pub allowed: Vec<Verdict>,
    /// How many tests the server has for the problem.
    pub tests: Option<usize>,
}

#[derive(Default)]
pub struct Outbox {
    pub unsent: BTreeMap<Serial, Arc<Parcel>>,
    /// Set when the server asks for a pause.
    pub resumes: Option<Instant>,
    /// The submissions that have been sent and not yet forgotten. Each has the server's id, once that is known.
    pub sent: HashMap<Serial, Option<String>>,
}

pub struct Session {
    pub api: Api,
    pub contest: Contest,
    pub setup: JudgeSetup,
    pub outbox: Mutex<Outbox>,
    pub has_mail: Condvar,
    /// Where both locks are held, that of the outbox is taken first.
    pub ledger: Mutex<Ledger<Arc<Parcel>>>,
    lacks_times: Once,
    lacks_hosts: Once,
}

impl Session {
    pub fn new(api: Api, contest: Contest, setup: JudgeSetup) -> Self {
        let (outbox, has_mail, ledger) = Default::default();
        Self { api, contest, setup, outbox, has_mail, ledger, lacks_times: Once::new(), lacks_hosts: Once::new() }
    }

    /// Passes a finished judgement on to the driver.
    pub fn report(&self, Settled { serial, parcel, judgement, runs, ended }: Settled<Arc<Parcel>>) {
        let reporter = &self.setup.reporter;
        let warn = |once: &Once, text: String| once.call_once(|| reporter.tell(JudgeEvent::Note(text)));
        if ended.is_none() {
            let cost = "each time to a verdict includes our wait to ask for it, which also slows --concurrency";
            warn(&self.lacks_times, format!("the server gives no times and no event feed, so {cost}"));
        }
        if self.contest.live_hosts > 1 && judgement.judgehost.is_none() {
            let hosts = self.contest.live_hosts;
            let remedy = "to test each, enable one at a time";
            warn(
                &self.lacks_hosts,
                format!("the server does not say which of its {hosts} judgehosts gave a verdict: {remedy}"),
            );
        }
        let said = judgement.said().unwrap_or_default();
        let result = match clics_verdict(said) {
            Some(verdict) => SubmissionResult::Judged(JudgeVerdict {
                verdict,
                said: self.api.quote(said),
                seconds: judgement.max_run_time.or(runs.slowest),
                host: judgement.judgehost.as_deref().map(|host| self.api.quote(host)),
                judging_seconds: judgement.seconds(),
                tests: parcel.tests,
                failed_test: runs.first_failed.filter(|_| verdict != Verdict::Accepted),
                ..JudgeVerdict::default()
            }),
            None => SubmissionResult::Lost(format!(
                "the judge ended it with \"{}\", which is not a verdict",
                self.api.quote(said)
            )),
        };
        reporter.tell(JudgeEvent::Ended(serial, result, ended.map(|ended| ended.elapsed()).unwrap_or_default()));
    }
}

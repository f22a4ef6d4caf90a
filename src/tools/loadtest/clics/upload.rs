//! Uploading submissions, on as many threads as the server's speed calls for.

use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::http::ApiErrorKind;
use super::ledger::Awaited;
use super::session::{Outbox, Parcel, Session};
use crate::host::lock;
use crate::tools::loadtest::judge::{JudgeEvent, Serial, SubmissionResult};
use crate::tools::loadtest::timestamps;

const FIRST_UPLOADERS: usize = 32;
const MOST_UPLOADERS: usize = 1000;
/// While submissions wait for a thread, this many are added in each interval. All at once would overrun the server's
/// backlog.
const FURTHER_UPLOADERS: usize = 8;
const INTERVAL: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
struct Receipt {
    id: String,
    time: Option<String>,
}

impl Outbox {
    fn pause(&self) -> Option<Duration> {
        self.resumes?.checked_duration_since(Instant::now())
    }
}

impl Session {
    pub(super) fn upload_all(&self) {
        thread::scope(|scope| {
            let start = || thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, || self.upload()).is_ok();
            let mut started = (0..FIRST_UPLOADERS).filter(|_| start()).count();
            let mut oldest = None;
            while started < MOST_UPLOADERS {
                thread::sleep(INTERVAL);
                let outbox = lock(&self.outbox);
                let had_backlog = std::mem::replace(&mut oldest, outbox.unsent.keys().next().copied()).is_some();
                let is_short = had_backlog && oldest.is_some() && outbox.pause().is_none();
                drop(outbox);
                started += (0..FURTHER_UPLOADERS).filter(|_| is_short && start()).count();
            }
        });
    }

    /// Also returns whether any wait was ours. A pause that the server asked for is part of its latency.
    fn next_unsent(&self) -> (Serial, Arc<Parcel>, bool) {
        let mut outbox = lock(&self.outbox);
        loop {
            let pause = outbox.pause();
            if let Some((serial, parcel)) = pause.is_none().then(|| outbox.unsent.pop_first()).flatten() {
                outbox.sent.insert(serial, None);
                let is_own_wait = outbox.resumes.is_none();
                if outbox.unsent.is_empty() {
                    outbox.resumes = None;
                }
                return (serial, parcel, is_own_wait);
            }
            let woken = self.has_mail.wait_timeout(outbox, pause.unwrap_or(Duration::MAX));
            outbox = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// A submission is sent again only after a 429, which says that it was not taken.
    fn upload(&self) {
        let url = format!("{}/submissions", self.contest.url);
        let reporter = &self.setup.reporter;
        loop {
            let (serial, parcel, is_own_wait) = self.next_unsent();
            if is_own_wait {
                reporter.tell(JudgeEvent::Sent(serial));
            }
            let reply = self.api.request::<Receipt>(&url, Some(&parcel.body));
            let mut outbox = lock(&self.outbox);
            let Some(own_id) = outbox.sent.get_mut(&serial) else { continue };
            let error = match reply {
                Ok((Receipt { id, time }, _)) => {
                    let server_time = time.and_then(|time| timestamps::absolute(&time));
                    let awaited = Awaited { serial, parcel, taken: Instant::now(), server_time };
                    let mut ledger = lock(&self.ledger);
                    if let Some(earlier) = ledger.awaited.insert(own_id.insert(id.clone()).clone(), awaited) {
                        reporter.lose(earlier.serial, "the server gave its id to another submission".to_owned());
                    }
                    ledger.claim(&id).into_iter().for_each(|settled| self.report(settled));
                    continue;
                }
                Err(error) => error,
            };
            match error.kind {
                ApiErrorKind::Busy(pause) => {
                    outbox.resumes = outbox.resumes.max(Some(Instant::now() + pause));
                    outbox.unsent.insert(serial, parcel);
                    self.has_mail.notify_all();
                    reporter.tell(JudgeEvent::Note(format!("the server put off a submission: {error}")));
                }
                ApiErrorKind::Unsure | ApiErrorKind::Unreadable => {
                    reporter.lose(serial, format!("{error}; it may have arrived, so it is not sent again"));
                }
                kind => {
                    reporter.end(serial, SubmissionResult::Undelivered(error.to_string()));
                    // More failed logins could lock the account.
                    if kind == ApiErrorKind::Unauthorized {
                        reporter.tell(JudgeEvent::Gone(error.to_string()));
                    }
                }
            }
        }
    }
}

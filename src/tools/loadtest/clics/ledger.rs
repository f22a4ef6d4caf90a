//! Pairing the server's judgements with our submissions, and placing their ends on our clock.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::tools::loadtest::judge::Serial;
use crate::tools::loadtest::timestamps;

#[derive(Debug, Deserialize)]
pub struct ClicsJudgement {
    pub id: String,
    pub submission_id: String,
    judgement_type_id: Option<String>,
    /// An account that may not see the verdict itself gets only this.
    simplified_judgement_type_id: Option<String>,
    start_time: Option<String>,
    /// DOMjudge shows a verdict before the judging is over.
    end_time: Option<String>,
    pub max_run_time: Option<f64>,
    /// False for a judgement that a rejudging has replaced. `valid` is DOMjudge's name for it.
    current: Option<bool>,
    valid: Option<bool>,
    /// Only DOMjudge has this field, and not in every version.
    pub judgehost: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct ClicsRun {
    judgement_id: String,
    ordinal: Option<usize>,
    judgement_type_id: Option<String>,
    run_time: Option<f64>,
}

/// What the runs of one judgement show.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunSummary {
    pub slowest: Option<f64>,
    pub first_failed: Option<usize>,
}

/// A submission that the server has taken. `P` is what was uploaded.
pub struct Awaited<P> {
    pub serial: Serial,
    pub parcel: P,
    /// When the server's receipt came, and the time on the server's clock that it gave.
    pub taken: Instant,
    pub server_time: Option<f64>,
}

pub struct Settled<P> {
    pub serial: Serial,
    pub parcel: P,
    pub judgement: ClicsJudgement,
    pub runs: RunSummary,
    /// When the judging ended, if more is known of that than when we asked.
    pub ended: Option<Instant>,
}

pub struct Ledger<P> {
    /// By the server's id for them.
    pub awaited: HashMap<String, Awaited<P>>,
    /// Judgements from the feed whose submissions are not ours, or have no receipt yet. Each has the time that it came.
    unclaimed: HashMap<String, (ClicsJudgement, Instant)>,
    /// By their judgement's id.
    runs: HashMap<String, RunSummary>,
    /// Whether the feed is open, and has shown that it carries our verdicts.
    pub trusts_feed: bool,
}

impl<P> Default for Ledger<P> {
    fn default() -> Self {
        Self { awaited: HashMap::new(), unclaimed: HashMap::new(), runs: HashMap::new(), trusts_feed: false }
    }
}

impl ClicsJudgement {
    pub fn said(&self) -> Option<&str> {
        self.judgement_type_id.as_deref().or(self.simplified_judgement_type_id.as_deref())
    }

    pub fn is_final(&self) -> bool {
        self.current != Some(false) && self.valid != Some(false) && self.end_time.is_some() && self.said().is_some()
    }

    fn end(&self) -> Option<f64> {
        timestamps::absolute(self.end_time.as_ref()?)
    }

    /// How long the judging took.
    pub fn seconds(&self) -> Option<f64> {
        Some(self.end()? - timestamps::absolute(self.start_time.as_ref()?)?).filter(|&seconds| seconds > 0.0)
    }
}

impl<P> Ledger<P> {
    pub fn add_run(&mut self, ClicsRun { judgement_id, ordinal, judgement_type_id, run_time }: ClicsRun) {
        let RunSummary { slowest, first_failed } = self.runs.entry(judgement_id).or_default();
        *slowest = slowest.iter().copied().chain(run_time).reduce(f64::max);
        let failed = ordinal.filter(|_| judgement_type_id.is_some_and(|said| said != "AC"));
        *first_failed = first_failed.iter().copied().chain(failed).min();
    }

    fn settle(
        &mut self,
        judgement: ClicsJudgement,
        ended: impl FnOnce(&Awaited<P>, &ClicsJudgement) -> Option<Instant>,
    ) -> Option<Settled<P>> {
        let awaited = self.awaited.remove(&judgement.submission_id)?;
        let ended = ended(&awaited, &judgement);
        let runs = self.runs.remove(&judgement.id).unwrap_or_default();
        Some(Settled { serial: awaited.serial, parcel: awaited.parcel, judgement, runs, ended })
    }

    /// Takes a judgement from a list that came at `seen`, and was not in the one that was asked for at `absent`. The
    /// server's own times say when between those two it ended, so its clock need not agree with ours.
    pub fn polled(&mut self, judgement: ClicsJudgement, absent: Instant, seen: Instant) -> Option<Settled<P>> {
        self.settle(judgement, |awaited, judgement| {
            let waited = Duration::try_from_secs_f64((judgement.end()? - awaited.server_time?).max(0.0)).ok()?;
            Some(awaited.taken.checked_add(waited)?.max(absent).min(seen))
        })
    }

    /// Takes a judgement that the feed has just brought.
    pub fn pushed(&mut self, judgement: ClicsJudgement) -> Option<Settled<P>> {
        let now = Instant::now();
        if !self.awaited.contains_key(&judgement.submission_id) {
            self.unclaimed.insert(judgement.submission_id.clone(), (judgement, now));
            return None;
        }
        self.trusts_feed = true;
        self.settle(judgement, |_, _| Some(now))
    }

    /// The judgement of a submission whose receipt has just come, if the feed was quicker.
    pub fn claim(&mut self, id: &str) -> Option<Settled<P>> {
        let (judgement, came) = self.unclaimed.remove(id)?;
        self.settle(judgement, |_, _| Some(came))
    }

    pub fn forget(&mut self, id: &str, serial: Serial) {
        if self.awaited.get(id).is_some_and(|awaited| awaited.serial == serial) {
            self.awaited.remove(id);
        }
    }
}

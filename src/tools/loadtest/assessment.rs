//! The result of a run: its findings, its hosts, and its verdict.

use super::baseline::{Baseline, Comparison};
use super::capacity::Capacity;
use super::findings::Findings;
use super::hosts::{self, HostSummary};
use super::judge::SubmissionResult;
use super::records::{Attempt, LoadRecords};
use super::replay::Sizing;
use super::run::Finished;
use crate::host::{AT_FAULT, Outcome};
use crate::judge::{Policy, Remarks, Verdict};

/// A host below this relative speed gets a warning.
const SLOW: f64 = 0.5;

pub struct Assessment<'a> {
    pub records: &'a LoadRecords,
    pub capacity: Option<&'a Capacity>,
    pub sizing: Option<&'a Sizing>,
    pub hosts: Vec<HostSummary>,
    pub findings: Vec<String>,
    pub remarks: Remarks,
    pub comparison: Option<Comparison>,
    /// The verdict and the exit code on what was checked.
    pub checked: (Verdict, u8),
    pub policy: Policy,
}

impl<'a> Assessment<'a> {
    pub fn new(
        Finished { records, capacity, sizing }: &'a Finished,
        baseline: Option<&Baseline>,
        policy: Policy,
    ) -> Self {
        let Findings { lines: findings, mut by_host, has_mismatch, mut remarks } = records.findings();
        let mut hosts = hosts::summaries(records);
        hosts.iter_mut().for_each(|host| host.findings = by_host.swap_remove(&host.name[..]).unwrap_or_default());
        remarks.warnings.extend(hosts.iter().take(hosts::MOST_SHOWN).filter_map(|host| {
            let speed = host.relative_speed.filter(|&speed| speed < SLOW)?;
            Some(format!("the host {} takes {:.1} times as long as the fastest", host.name, 1.0 / speed))
        }));
        let comparison =
            baseline.map(|baseline| baseline.compare(records, capacity.as_ref(), sizing.as_ref(), &findings));
        remarks.warnings.extend(comparison.iter().flat_map(|comparison| comparison.warning.clone()));
        let verdict = match has_mismatch {
            true => Verdict::Mismatch,
            _ if records.lost() > 0 || records.cut_short.is_some() => Verdict::Lost,
            _ if !findings.is_empty() => Verdict::Faulty,
            _ if records.is_interrupted => Verdict::Interrupted,
            _ => Verdict::AsExpected,
        };
        let checked = (verdict, if verdict == Verdict::AsExpected { 0 } else { AT_FAULT });
        let capacity = capacity.as_ref();
        Self { records, capacity, sizing: sizing.as_ref(), hosts, findings, remarks, comparison, checked, policy }
    }

    /// The exit code. It is a failure if nothing at all got to the judge.
    pub fn code(&self) -> Outcome<u8> {
        let LoadRecords { attempts, cut_short, .. } = self.records;
        let is_undelivered = |attempt: &&Attempt| matches!(attempt.end, Some((_, SubmissionResult::Undelivered(_))));
        // A submission that was still waiting when the run was given up does not show that the judge was reached.
        let is_unheard = |attempt: &Attempt| {
            is_undelivered(&attempt) || cut_short.is_some() && attempt.why_lost() == cut_short.as_deref()
        };
        match attempts.iter().find(is_undelivered).and_then(Attempt::why_lost) {
            Some(why) if attempts.iter().all(is_unheard) => Err(unable!("no submission reached the judge: {why}")),
            _ => Ok(self.remarks.conclude(self.checked, self.policy).1),
        }
    }
}

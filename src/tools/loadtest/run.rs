//! The phases of a run.

use std::collections::HashSet;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::capacity::{self, Capacity};
use super::catalog::Catalog;
use super::driver::Driver;
use super::hosts;
use super::judge::{JudgeEvent, LiveJudge};
use super::plan::{Load, Order, Pacing, Phase};
use super::records::{Attempt, LoadRecords};
use super::replay::{Recording, Sizing};
use crate::engine::counted;
use crate::host::{Monitor, Outcome, printable};
use crate::judge::package::Probe;
use crate::judge::{Remarks, Verdict};

/// Where a host cannot be chosen, a probe is sent this many times for each host, in the hope of reaching the last one.
const TRIES_FOR_EACH_HOST: usize = 8;
/// Beyond this many hosts, the names are most likely of containers that each judge once.
const MOST_HOSTS_TO_SEEK: usize = 200;
/// The most programs that are sent again after a time-out, and how often each.
const MOST_REPEATED: usize = 5;
const REPEATS: usize = 2;

pub enum Job {
    /// The programs take turns, at the pace of the [`Load`].
    Check,
    Capacity,
    Replay(Recording),
}

pub struct Loadtest {
    /// What reports call the problem or the contest.
    pub title: String,
    pub catalog: Catalog,
    pub job: Job,
    pub load: Load,
    pub judge: Box<dyn LiveJudge>,
    pub events: Receiver<(Instant, JudgeEvent)>,
}

pub struct Finished {
    pub records: LoadRecords,
    pub capacity: Option<Capacity>,
    pub sizing: Option<Sizing>,
}

impl Loadtest {
    /// Ends early once `is_interrupted`, with what is known by then.
    pub fn run(self, monitor: &dyn Monitor, is_interrupted: &dyn Fn() -> bool) -> Outcome<Finished> {
        let Self { title, mut catalog, job, load, judge, events } = self;
        catalog.keep_sendable(|program| judge.refusal(program))?;
        let mut remarks = Remarks { unchecked: Vec::new(), warnings: std::mem::take(&mut catalog.warnings) };
        // Only a check is meant to send every program.
        let lines = if let Job::Check = job { &mut remarks.unchecked } else { &mut remarks.warnings };
        lines.append(&mut catalog.omissions);
        remarks.warnings.extend(catalog.problems.iter().flat_map(|problem| judge.doubts(problem)));
        let phase = match &job {
            Job::Replay(recording) => recording.phase(&catalog, &mut remarks)?,
            Job::Check => load.phase(&catalog.programs, &judge.hosts()),
            // The search makes its own phases.
            Job::Capacity => Phase::alone([]),
        };
        let records = LoadRecords {
            problem: title,
            judge: judge.name(),
            load,
            programs: catalog.programs,
            attempts: Vec::new(),
            measured: 0..0,
            pace: phase.pace,
            hosts: IndexSet::from_iter(judge.hosts()),
            dropped: Default::default(),
            elapsed: Duration::ZERO,
            incidents: Default::default(),
            notes: Default::default(),
            remarks,
            cut_short: None,
            unsent: 0,
            is_interrupted: false,
        };
        let mut driver = Driver::new(records, judge, events, monitor, is_interrupted);
        let mut capacity = None;
        let mut sizing = None;
        match job {
            Job::Check => check(&mut driver, &phase),
            Job::Capacity => capacity = Some(capacity::search(&mut driver)?),
            Job::Replay(recording) => sizing = recording.run(&phase, &mut driver),
        }
        repeat_time_outs(&mut driver);
        Ok(Finished { records: driver.records, capacity, sizing })
    }
}

fn check(driver: &mut Driver<'_>, phase: &Phase) {
    let sent = driver.run("", phase);
    driver.records.measured = phase.idle.min(sent.end)..sent.end;
    if phase.duration.is_some() && sent.len() == phase.orders.len() {
        let gap = format!("the whole --duration: a run sends {} submissions at most", sent.len());
        driver.records.remarks.unchecked.push(gap);
    }
    if !driver.records.load.is_sized() {
        seek_hosts(driver);
    }
    if driver.has_stopped() {
        return;
    }
    let records = &mut driver.records;
    let sent = HashSet::<_>::from_iter(records.attempts.iter().map(|attempt| attempt.program));
    let unsent = Vec::from_iter((0..records.programs.len()).filter(|program| !sent.contains(program)));
    let gaps = match unsent.last() {
        Some(&last) => {
            let example = printable(&records.programs[last].name);
            let remedy = "raise --submissions or --duration, or choose with --only";
            vec![format!("the run was too short for {}, such as {example}: {remedy}", counted(unsent.len(), "program"))]
        }
        None => hosts::gaps(records),
    };
    records.remarks.unchecked.extend(gaps);
}

/// Sends each program to each host that has not judged it: all of them in a plain check, and the probes under load.
fn seek_hosts(driver: &mut Driver<'_>) {
    let hosts = Vec::from_iter(driver.records.hosts.iter().cloned());
    let choosable = driver.judge.hosts();
    let is_plain = driver.records.pace == Pacing::Concurrency(1);
    // A host that has left cannot be reached, and one that lost a submission is reported already.
    let is_worthwhile = hosts.len() <= MOST_HOSTS_TO_SEEK && driver.records.lost() == 0;
    for host in hosts.iter().filter(|host| is_worthwhile && (choosable.is_empty() || choosable.contains(host))) {
        let tries = if choosable.is_empty() { TRIES_FOR_EACH_HOST * hosts.len() } else { 1 };
        for program in hosts::not_judged_by(&driver.records, host) {
            if !is_plain && driver.records.programs[program].probe.is_none() {
                continue;
            }
            let phase = Phase::alone([Order { host: Some(host.clone()), ..Order::of(program) }]);
            let mut reaches = || {
                let sent = driver.run(&format!("for the host {host}: "), &phase);
                driver.has_stopped()
                    || driver.records.attempts[sent].iter().any(|own| own.host().is_none_or(|own| own == host))
            };
            let is_reached = (0..tries).any(|_| reaches());
            if driver.has_stopped() {
                return;
            } else if !is_reached && choosable.is_empty() {
                break;
            }
        }
    }
}

/// Sends right programs that got TLE again, alone. That tells a busy host from a time limit that is too low.
fn repeat_time_outs(driver: &mut Driver<'_>) {
    let records = &driver.records;
    let is_doubtful = |attempt: &&Attempt| {
        let program = &records.programs[attempt.program];
        let is_unclear = !attempt.is_alone || program.probe == Some(Probe::TimeUnder) && !records.load.is_sized();
        attempt.verdict() == Verdict::TimeLimit && program.must_pass() && records.is_mismatch(attempt) && is_unclear
    };
    let mut doubtful = Vec::from_iter(records.attempts.iter().filter(is_doubtful));
    doubtful.sort_by_key(|attempt| records.programs[attempt.program].probe != Some(Probe::TimeUnder));
    let doubtful = IndexSet::<_>::from_iter(doubtful.into_iter().map(|attempt| (attempt.program, attempt.host())));
    let order = |(program, host): (usize, Option<&str>)| Order { host: host.map(str::to_owned), ..Order::of(program) };
    let most = MOST_REPEATED.max(records.hosts.len().min(MOST_HOSTS_TO_SEEK));
    let orders = doubtful.into_iter().take(most).flat_map(|one| std::iter::repeat_n(order(one), REPEATS));
    let phase = Phase::alone(orders);
    if !driver.has_stopped() {
        driver.run("again, alone: ", &phase);
    }
}

//! The run itself: one thread sends each submission when it is due, and notes how it ends.

use std::collections::BTreeSet;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use humantime::format_duration;

use super::judge::{JudgeEvent, LiveJudge, Serial, SubmissionResult};
use super::plan::{Load, MOST_IN_FLIGHT, Pacing};
use super::records::{Attempt, LoadRecords};
use crate::engine::counted;
use crate::host::{Monitor, Outcome, printable};
use crate::judge::package::ExpectedSubmissions;
use crate::judge::{Policy, RunLimits};

/// How soon Ctrl-C is noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// A judge has stalled when every slot has timed out this many times, with no verdict between.
const STALLS: usize = 3;
const MOST_REMARKS: usize = 100;

pub struct Loadtest<'a> {
    pub problem: &'a str,
    pub limits: RunLimits,
    pub expected: ExpectedSubmissions,
    pub load: Load,
    pub policy: Policy,
    pub judge: Box<dyn LiveJudge>,
    pub events: Receiver<(Instant, JudgeEvent)>,
}

/// The state of a run. Its times count from `start`.
struct Driver {
    records: LoadRecords,
    load: Load,
    judge: Box<dyn LiveJudge>,
    start: Instant,
    /// The submissions that wait for a verdict, the oldest first.
    waiting: BTreeSet<Serial>,
    timeouts_in_a_row: usize,
    faults: usize,
}

impl Loadtest<'_> {
    /// Ends early once `is_interrupted`, with what is known by then.
    pub fn run(self, monitor: &dyn Monitor, is_interrupted: &dyn Fn() -> bool) -> Outcome<LoadRecords> {
        let Self { expected: ExpectedSubmissions { mut programs, omissions }, judge, load, events, .. } = self;
        let mut omissions = Vec::from_iter(omissions.into_iter().map(|(_, line)| line));
        programs.retain(|program| {
            let refusal = judge.refusal(program);
            omissions.extend(refusal.iter().map(|why| format!("{} is not sent: {why}", printable(program.name()))));
            refusal.is_none()
        });
        if programs.is_empty() {
            return Err(unable!("nothing can be sent. {}", omissions.pop().unwrap_or_default()));
        }
        let records = LoadRecords {
            problem: self.problem.to_owned(),
            judge: judge.name(),
            limits: self.limits,
            schedule: load.schedule(&programs),
            programs,
            attempts: Vec::new(),
            elapsed: Duration::ZERO,
            incidents: Default::default(),
            notes: Default::default(),
            omissions,
            policy: self.policy,
            cut_short: None,
            is_interrupted: false,
        };
        let start = Instant::now();
        let waiting = BTreeSet::new();
        let mut driver = Driver { records, load, judge, start, waiting, timeouts_in_a_row: 0, faults: 0 };
        loop {
            // An event's own time decides whether a verdict was in time, so all waiting events are taken before any
            // time-out.
            let now = start.elapsed();
            events.try_iter().for_each(|event| driver.take(event));
            driver.time_out(now);
            driver.records.is_interrupted = is_interrupted();
            if driver.records.is_interrupted || driver.is_over() {
                driver.records.elapsed = start.elapsed();
                return Ok(driver.records);
            }
            let wake = driver.send_due();
            monitor.status(driver.status());
            if let Ok(event) = events.recv_timeout(wake.saturating_sub(start.elapsed())) {
                driver.take(event);
            }
        }
    }
}

impl Driver {
    fn is_over(&self) -> bool {
        let LoadRecords { attempts, schedule, cut_short, .. } = &self.records;
        self.waiting.is_empty() && (cut_short.is_some() || attempts.len() == schedule.order.len())
    }

    fn status(&self) -> String {
        let waiting = self.waiting.len();
        let all = self.records.schedule.order.len();
        let done = self.records.attempts.len() - waiting;
        format!("{done} of {all} done, {waiting} waiting, {} not as expected", self.faults)
    }

    /// When the next submission is due, unless it waits for a verdict.
    fn next_due(&self, now: Duration) -> Option<Duration> {
        let LoadRecords { attempts, schedule, cut_short, .. } = &self.records;
        let has_room = |most: usize| self.waiting.len() < most;
        match schedule.pace {
            _ if cut_short.is_some() || attempts.len() == schedule.order.len() => None,
            _ if attempts.len() <= schedule.idle => has_room(1).then_some(now),
            Pacing::Concurrency(most) => has_room(most).then_some(now),
            Pacing::Rate(rate) => has_room(MOST_IN_FLIGHT as usize).then(|| {
                attempts[schedule.idle].due + Duration::from_secs_f64((attempts.len() - schedule.idle) as f64 / rate)
            }),
        }
    }

    /// Sends the submissions that are due. Returns the time at which there may be more to do.
    fn send_due(&mut self) -> Duration {
        let now = self.start.elapsed();
        while let Some(due) = self.next_due(now).filter(|&due| due <= now) {
            let serial = self.records.attempts.len();
            let attempts = &mut self.records.attempts;
            self.waiting.last().into_iter().for_each(|&other| attempts[other].is_alone = false);
            let program = self.records.schedule.order[serial];
            attempts.push(Attempt { program, due, is_alone: self.waiting.is_empty(), end: None });
            self.waiting.insert(serial);
            self.judge.submit(serial, &self.records.programs[program]);
        }
        let timeout = self.waiting.first().map(|&oldest| self.records.attempts[oldest].due + self.load.timeout);
        self.next_due(now).into_iter().chain(timeout).fold(now + LONGEST_WAIT, Duration::min)
    }

    fn take(&mut self, (when, event): (Instant, JudgeEvent)) {
        let when = when.saturating_duration_since(self.start);
        let (remarks, text) = match event {
            JudgeEvent::Ended(serial, result) => {
                self.time_out(when);
                if self.waiting.contains(&serial) {
                    self.timeouts_in_a_row = 0;
                    self.end(serial, when, result);
                }
                return;
            }
            JudgeEvent::Gone(why) => return self.give_up(when, why),
            JudgeEvent::Finding(text) => (&mut self.records.incidents, text),
            JudgeEvent::Note(text) => (&mut self.records.notes, text),
        };
        if remarks.len() < MOST_REMARKS || remarks.contains_key(&text) {
            *remarks.entry(text).or_default() += 1;
        }
    }

    fn end(&mut self, serial: Serial, when: Duration, result: SubmissionResult) {
        self.waiting.remove(&serial);
        self.judge.forget(serial);
        self.records.attempts[serial].end = Some((when, result));
        self.faults += usize::from(!self.records.is_as_expected(&self.records.attempts[serial]));
    }

    fn time_out(&mut self, now: Duration) {
        let Load { timeout, max_time, .. } = self.load;
        while let Some(&oldest) = self.waiting.first()
            && let deadline = self.records.attempts[oldest].due + timeout
            && deadline <= now
        {
            let why = format!("no verdict within {}", format_duration(timeout));
            self.end(oldest, deadline, SubmissionResult::Lost(why));
            self.timeouts_in_a_row += 1;
        }
        if now >= max_time && !self.is_over() {
            self.give_up(now, format!("the run reached --max-time, {}", format_duration(max_time)));
        } else if matches!(self.records.schedule.pace, Pacing::Concurrency(most) if self.timeouts_in_a_row >= STALLS * most)
        {
            let stalled = counted(self.timeouts_in_a_row, "submission");
            self.records.cut_short.get_or_insert(format!("{stalled} in a row timed out"));
        }
    }

    fn give_up(&mut self, now: Duration, why: String) {
        while let Some(&oldest) = self.waiting.first() {
            self.end(oldest, now, SubmissionResult::Lost(why.clone()));
        }
        self.records.cut_short.get_or_insert(why);
    }
}

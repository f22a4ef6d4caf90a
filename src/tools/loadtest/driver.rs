//! Sending: one thread sends each submission of a phase when it is due, and notes how it ends.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use humantime::format_duration;

use super::judge::{JudgeEvent, LiveJudge, Serial, SubmissionResult};
use super::plan::{MOST_IN_FLIGHT, Order, Pacing, Phase};
use super::records::{Attempt, LoadRecords};
use crate::engine::counted;
use crate::host::Monitor;

/// How soon Ctrl-C is noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// A judge has stalled when every slot has timed out this many times, with no verdict between.
const STALLS: usize = 3;
const MOST_REMARKS: usize = 100;

/// The state of a run. Its times count from `start`.
pub struct Driver<'a> {
    pub records: LoadRecords,
    pub judge: Box<dyn LiveJudge>,
    events: Receiver<(Instant, JudgeEvent)>,
    monitor: &'a dyn Monitor,
    is_interrupted: &'a dyn Fn() -> bool,
    start: Instant,
    /// The submissions that wait for a verdict, each after the time at which it is lost.
    waiting: BTreeSet<(Duration, Serial)>,
    timeouts_in_a_row: usize,
    faults: usize,
}

impl<'a> Driver<'a> {
    pub fn new(
        records: LoadRecords,
        judge: Box<dyn LiveJudge>,
        events: Receiver<(Instant, JudgeEvent)>,
        monitor: &'a dyn Monitor,
        is_interrupted: &'a dyn Fn() -> bool,
    ) -> Self {
        let start = Instant::now();
        let waiting = BTreeSet::new();
        Self { records, judge, events, monitor, is_interrupted, start, waiting, timeouts_in_a_row: 0, faults: 0 }
    }

    /// Whether nothing more can be sent.
    pub fn has_stopped(&self) -> bool {
        self.records.cut_short.is_some() || self.records.is_interrupted
    }

    /// Returns the serials of what was sent, once all of that has ended or the run is interrupted. `title` goes before
    /// the progress.
    pub fn run(&mut self, title: &str, phase: &Phase) -> Range<Serial> {
        let first = self.records.attempts.len();
        let mut is_sending = true;
        loop {
            // An event's own time decides whether a verdict was in time, so all waiting events are taken before any
            // time-out.
            let now = self.start.elapsed();
            while let Ok(event) = self.events.try_recv() {
                self.take(event);
            }
            self.time_out(now);
            self.records.is_interrupted |= (self.is_interrupted)();
            // If sending went on once the queue had shrunk, an overloaded judge would set its own pace.
            is_sending &= self.is_sending(phase, first, now);
            if self.records.is_interrupted || !is_sending && self.waiting.is_empty() {
                break;
            }
            self.stop_if_hopeless(phase.pace, now);
            let next = if is_sending { self.send_due(phase, first) } else { None };
            let done = self.records.attempts.len() - first - self.waiting.len();
            let all = if phase.duration.is_some() { String::new() } else { format!(" of {}", phase.orders.len()) };
            let waiting = self.waiting.len();
            self.monitor.status(format!("{title}{done}{all} done, {waiting} waiting, {} not as expected", self.faults));
            let deadline = self.waiting.first().map(|&(deadline, _)| deadline);
            let wake = next.into_iter().chain(deadline).fold(now + LONGEST_WAIT, Duration::min);
            if let Ok(event) = self.events.recv_timeout(wake.saturating_sub(self.start.elapsed())) {
                self.take(event);
            }
        }
        let sent = first..self.records.attempts.len();
        if self.has_stopped() && phase.duration.is_none() {
            self.records.unsent += phase.orders.len() - sent.len();
        }
        self.records.hosts.extend(self.judge.hosts());
        self.records.elapsed = self.start.elapsed();
        sent
    }

    /// Whether more is to be sent of the phase whose submissions start at `first`.
    fn is_sending(&self, phase: &Phase, first: Serial, now: Duration) -> bool {
        let sent = &self.records.attempts[first..];
        let is_older = |attempt: Option<&Attempt>, age: Option<Duration>| {
            attempt.zip(age).is_some_and(|(attempt, age)| attempt.due + age <= now)
        };
        let oldest = self.waiting.first().map(|&(_, serial)| &self.records.attempts[serial]);
        !self.has_stopped()
            && sent.len() < phase.orders.len()
            && !is_older(sent.get(phase.idle), phase.duration)
            && !is_older(oldest, phase.longest_wait)
    }

    /// When the next submission is due, unless it waits for a verdict.
    fn next_due(&self, phase: &Phase, first: Serial, now: Duration) -> Option<Duration> {
        let sent = &self.records.attempts[first..];
        let order = phase.orders.get(sent.len()).filter(|_| !self.has_stopped())?;
        let has_room = |most: usize| self.waiting.len() < most;
        let after = |offset: Duration| has_room(MOST_IN_FLIGHT).then(|| sent[phase.idle].due + offset);
        match phase.pace {
            _ if sent.len() <= phase.idle => has_room(1).then_some(now),
            Pacing::Concurrency(most) => has_room(most).then_some(now),
            Pacing::Rate(rate) => after(Duration::from_secs_f64((sent.len() - phase.idle) as f64 / rate)),
            Pacing::Recorded => after(order.offset),
        }
    }

    /// Sends the submissions that are due, and returns the time of the next.
    fn send_due(&mut self, phase: &Phase, first: Serial) -> Option<Duration> {
        let now = self.start.elapsed();
        while let Some(due) = self.next_due(phase, first, now).filter(|&due| due <= now) {
            let LoadRecords { attempts, programs, load, .. } = &mut self.records;
            let serial = attempts.len();
            let Order { program, host, .. } = &phase.orders[serial - first];
            self.waiting.first().into_iter().for_each(|&(_, other)| attempts[other].is_alone = false);
            let deadline = due + load.timeout_for(&programs[*program]);
            attempts.push(Attempt {
                program: *program,
                due,
                sent: self.start.elapsed(),
                deadline,
                is_idle: serial - first < phase.idle,
                is_alone: self.waiting.is_empty(),
                end: None,
                unnoticed: Duration::ZERO,
            });
            self.waiting.insert((deadline, serial));
            self.judge.submit(serial, &programs[*program], host.as_deref());
        }
        self.next_due(phase, first, now)
    }

    fn is_waiting(&self, serial: Serial) -> bool {
        self.records.attempts[serial].end.is_none()
    }

    fn take(&mut self, (when, event): (Instant, JudgeEvent)) {
        let when = when.saturating_duration_since(self.start);
        let (remarks, text) = match event {
            JudgeEvent::Sent(serial) => {
                if self.is_waiting(serial) {
                    self.records.attempts[serial].sent = when;
                }
                return;
            }
            JudgeEvent::Ended(serial, result, unnoticed) => {
                self.time_out(when.saturating_sub(unnoticed));
                if self.is_waiting(serial) {
                    self.timeouts_in_a_row = 0;
                    self.records.attempts[serial].unnoticed = unnoticed;
                    self.end(serial, when.saturating_sub(unnoticed), result);
                }
                return;
            }
            JudgeEvent::Gone(why) => return self.give_up(when, why),
            JudgeEvent::Finding(text) => (&mut self.records.incidents, text),
            JudgeEvent::Dropped(host, cause) => {
                let text = format!("the judge {host} dropped: {cause}");
                self.records.dropped.insert(host, text.clone());
                (&mut self.records.incidents, text)
            }
            JudgeEvent::Note(text) => (&mut self.records.notes, text),
        };
        if remarks.len() < MOST_REMARKS || remarks.contains_key(&text) {
            *remarks.entry(text).or_default() += 1;
        }
    }

    fn end(&mut self, serial: Serial, when: Duration, result: SubmissionResult) {
        self.judge.forget(serial);
        let LoadRecords { attempts, programs, hosts, .. } = &mut self.records;
        let attempt = &mut attempts[serial];
        self.waiting.remove(&(attempt.deadline, serial));
        attempt.end = Some((when.max(attempt.sent), result));
        hosts.extend(attempt.host().map(str::to_owned));
        self.faults += usize::from(!programs[attempt.program].allows(attempt.verdict()));
    }

    fn time_out(&mut self, now: Duration) {
        while let Some(&(deadline, oldest)) = self.waiting.first().filter(|&&(deadline, _)| deadline <= now) {
            let why = format!("no verdict within {}", format_duration(deadline - self.records.attempts[oldest].due));
            self.end(oldest, deadline, SubmissionResult::Lost(why));
            self.timeouts_in_a_row += 1;
        }
    }

    fn stop_if_hopeless(&mut self, pace: Pacing, now: Duration) {
        let max_time = self.records.load.max_time;
        if now >= max_time {
            self.give_up(now, format!("the run reached --max-time, {}", format_duration(max_time)));
        } else if matches!(pace, Pacing::Concurrency(most) if self.timeouts_in_a_row >= STALLS * most) {
            let stalled = counted(self.timeouts_in_a_row, "submission");
            self.records.cut_short.get_or_insert(format!("{stalled} in a row timed out"));
        }
    }

    fn give_up(&mut self, now: Duration, why: String) {
        while let Some(&(_, oldest)) = self.waiting.first() {
            self.end(oldest, now, SubmissionResult::Lost(why.clone()));
        }
        self.records.cut_short.get_or_insert(why);
    }
}

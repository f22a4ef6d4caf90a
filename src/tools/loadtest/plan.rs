//! What is sent, in which order, and how fast.

use std::time::Duration;

use humantime::format_duration;

use super::catalog::Program;
use crate::host::Outcome;
use crate::judge::package::Probe;

pub const MOST_SUBMISSIONS: usize = 100_000;
pub const MOST_IN_FLIGHT: usize = 10_000;
/// In submissions a second.
pub const HIGHEST_RATE: f64 = 1e4;
const USUAL_SUBMISSIONS: usize = 100;
const USUAL_TIMEOUT: Duration = Duration::from_secs(300);
/// With fewer submissions than this, none is used to time the idle judge.
const LEAST_FOR_IDLE: usize = 30;
const MOST_IDLE: usize = 5;
/// Under load, one in this many submissions is the timed program.
const TIMED_ONE_IN: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pacing {
    /// This many become due each second, whatever the judge does.
    Rate(f64),
    /// The next is due as soon as fewer than this many wait.
    Concurrency(usize),
    /// Each is due at its own time.
    Recorded,
}

/// What the user has asked for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Load {
    pub submissions: Option<usize>,
    pub duration: Option<Duration>,
    pub pace: Option<Pacing>,
    pub idle: Option<usize>,
    /// For one verdict, from when it was due.
    pub timeout: Option<Duration>,
    /// For the whole run.
    pub max_time: Duration,
    /// The pass mark for the 95th percentile of the time to a verdict.
    pub max_p95: Option<Duration>,
}

/// A submission that is to be sent.
#[derive(Debug, Clone, Default)]
pub struct Order {
    pub program: usize,
    /// The host that should judge it, where that can be chosen.
    pub host: Option<String>,
    /// Under [`Pacing::Recorded`], when it is due.
    pub offset: Duration,
}

/// A series of submissions. All have ended before the next phase starts.
#[derive(Debug)]
pub struct Phase {
    pub orders: Vec<Order>,
    /// This many go first, one at a time, to time the idle judge.
    pub idle: usize,
    pub pace: Pacing,
    /// Sending stops once the load has lasted this long.
    pub duration: Option<Duration>,
    /// Sending stops once a submission has waited this long.
    pub longest_wait: Option<Duration>,
}

impl Order {
    pub fn of(program: usize) -> Self {
        Self { program, ..Self::default() }
    }
}

impl Phase {
    pub fn new(orders: impl IntoIterator<Item = Order>, pace: Pacing) -> Self {
        Self { orders: Vec::from_iter(orders), idle: 0, pace, duration: None, longest_wait: None }
    }

    /// Submissions that are no part of the load.
    pub fn alone(orders: impl IntoIterator<Item = Order>) -> Self {
        let phase = Self::new(orders, Pacing::Concurrency(1));
        Self { idle: phase.orders.len(), ..phase }
    }
}

/// The program whose times on the idle judge and under load are reported.
pub fn timed_program(programs: &[Program]) -> Option<usize> {
    let fixed_work = programs.iter().position(|program| program.probe == Some(Probe::FixedWork));
    fixed_work.or_else(|| programs.iter().position(Program::must_pass))
}

impl Load {
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(USUAL_TIMEOUT)
    }

    /// How long `program` may wait for its verdict. By default, a probe has the time that it may spend on top.
    pub fn timeout_for(&self, program: &Program) -> Duration {
        self.timeout.unwrap_or(USUAL_TIMEOUT + Duration::from_secs(program.most_seconds_spent() as u64))
    }

    /// Whether the user has said how much to send.
    pub fn is_sized(&self) -> bool {
        self.submissions.is_some() || self.duration.is_some()
    }

    /// How many submissions fill the duration at the rate.
    fn filling(&self) -> Option<usize> {
        let Some(Pacing::Rate(rate)) = self.pace else { return None };
        Some((self.duration?.as_secs_f64() * rate - 1e-9).ceil().max(1.0) as usize)
    }

    /// Refuses options that contradict each other.
    pub fn check(&self) -> Outcome {
        let count = self.submissions.or(self.filling()).unwrap_or(USUAL_SUBMISSIONS);
        let most = format_duration(self.max_time);
        match self.pace {
            _ if self.duration >= Some(self.max_time) => Err(unable!("--duration must be below --max-time, {most}")),
            _ if count > MOST_SUBMISSIONS => {
                Err(unable!("that is {count} submissions, and a run sends {MOST_SUBMISSIONS} at most"))
            }
            Some(Pacing::Rate(rate)) if (count - 1) as f64 / rate >= self.max_time.as_secs_f64() => {
                Err(unable!("{count} submissions at {rate} a second do not fit in --max-time, {most}"))
            }
            _ if self.duration.is_none() && self.idle.is_some_and(|idle| idle >= count) => {
                Err(unable!("--idle must be below --submissions, {count}, which counts them too"))
            }
            _ => Ok(()),
        }
    }

    /// The programs take turns. Until each has been on each of `hosts`, its host is chosen; but under load only a
    /// probe's is, so that the queue stays as a contest would have it.
    pub fn phase(&self, programs: &[Program], hosts: &[String]) -> Phase {
        let pace = self.pace.unwrap_or(Pacing::Concurrency(1));
        let each_once = programs.len() * hosts.len().max(1);
        let usual = match (self.pace, self.duration) {
            (_, Some(_)) => self.filling().unwrap_or(MOST_SUBMISSIONS),
            (Some(_), _) => USUAL_SUBMISSIONS.max(programs.len() * TIMED_ONE_IN / (TIMED_ONE_IN - 1) + MOST_IDLE + 1),
            (None, _) => each_once,
        };
        let count = self.submissions.unwrap_or(usual);
        let timed = timed_program(programs);
        let spare = match pace {
            Pacing::Concurrency(1) => 0,
            Pacing::Concurrency(at_once) => count.saturating_sub(at_once),
            _ => count,
        };
        let usual_idle = if count < LEAST_FOR_IDLE { 0 } else { spare.min(count / 10).min(MOST_IDLE) };
        let idle = timed.map_or(0, |_| self.idle.unwrap_or(usual_idle));
        // A duration is that of the load, so the idle submissions come on top.
        let count = (count + if self.duration.is_some() { idle } else { 0 }).min(MOST_SUBMISSIONS);

        let mut turns = (0..programs.len()).cycle();
        let is_timed = |place: usize| place < idle || idle > 0 && (place - idle + 1).is_multiple_of(TIMED_ONE_IN);
        let mut copies = vec![0; programs.len()];
        let order = |program: usize| {
            let copy = copies[program];
            copies[program] += 1;
            let is_chosen = copy < hosts.len() && (pace == Pacing::Concurrency(1) || programs[program].probe.is_some());
            Order { host: is_chosen.then(|| hosts[(program + copy) % hosts.len()].clone()), ..Order::of(program) }
        };
        let orders = (0..count).filter_map(|place| if is_timed(place) { timed } else { turns.next() }).map(order);
        Phase { idle, duration: self.duration.filter(|_| self.filling().is_none()), ..Phase::new(orders, pace) }
    }
}

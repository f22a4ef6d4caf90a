//! What is sent, in which order, and how fast.

use std::time::Duration;

use crate::host::{Outcome, printable};
use crate::judge::package::{ExpectedSubmission, ExpectedSubmissions, Probe, matches_within};
use crate::judge::{GivenLimits, Problem, Verdict};

pub const MOST_SUBMISSIONS: u64 = 100_000;
pub const MOST_IN_FLIGHT: u64 = 10_000;
const USUAL_SUBMISSIONS: usize = 100;
/// With fewer submissions than this, none is used to time the idle judge.
const LEAST_FOR_IDLE: usize = 30;
/// Under load, one in this many submissions is the timed program.
const TIMED_ONE_IN: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pacing {
    /// This many become due each second, whatever the judge does.
    Rate(f64),
    /// The next is due as soon as fewer than this many wait.
    Concurrency(usize),
}

/// What the user has asked for.
#[derive(Debug, Clone, Copy)]
pub struct Load {
    pub submissions: Option<usize>,
    pub pace: Option<Pacing>,
    pub idle: Option<usize>,
    /// For one verdict, from when it was due.
    pub timeout: Duration,
    /// For the whole run.
    pub max_time: Duration,
}

#[derive(Debug)]
pub struct Schedule {
    /// The program of each submission.
    pub order: Vec<usize>,
    /// This many submissions go first, one at a time, to time the idle judge.
    pub idle: usize,
    pub pace: Pacing,
    /// The program whose times are compared.
    pub timed: Option<usize>,
}

/// The problem's programs, or `only` those whose name, file or folder matches a pattern.
pub fn pick(problem: &Problem, given: GivenLimits, only: &[glob::Pattern]) -> Outcome<ExpectedSubmissions> {
    let mut expected = problem.expected_submissions(given)?;
    let is_picked = |only: &[glob::Pattern], path: &str| {
        let name = ExpectedSubmission::name_at(path);
        [name].into_iter().chain(name.rsplit('/').next()).any(|name| matches_within(only, name))
    };
    if let Some(unmatched) = only.chunks(1).find(|one| !expected.programs.iter().any(|own| is_picked(one, &own.path))) {
        let pattern = printable(unmatched[0].as_str());
        return Err(unable!("--only {pattern} matches no program of {}", problem.name));
    }
    // What the user leaves out on purpose is no gap.
    expected.omissions.retain(|(path, _)| only.is_empty() || is_picked(only, path));
    expected.programs.retain(|program| only.is_empty() || is_picked(only, &program.path));
    if expected.programs.is_empty() {
        return Err(unable!("{} has no submissions with a known verdict", problem.name));
    }
    Ok(expected)
}

impl Load {
    /// Refuses options that contradict each other.
    pub fn check(&self) -> Outcome {
        let count = self.submissions.unwrap_or(USUAL_SUBMISSIONS);
        match self.pace {
            Some(Pacing::Rate(rate)) if (count - 1) as f64 / rate >= self.max_time.as_secs_f64() => {
                let most = humantime::format_duration(self.max_time);
                Err(unable!("{count} submissions at {rate} a second do not fit in --max-time, {most}"))
            }
            _ if self.idle.is_some_and(|idle| idle >= count) => {
                Err(unable!("--idle must be below --submissions, {count}, which counts them too"))
            }
            _ => Ok(()),
        }
    }

    pub fn schedule(&self, programs: &[ExpectedSubmission]) -> Schedule {
        let count = self.submissions.unwrap_or(if self.pace.is_some() { USUAL_SUBMISSIONS } else { programs.len() });
        let timed = programs.iter().position(|program| program.probe == Some(Probe::FixedWork));
        let timed = timed.or_else(|| programs.iter().position(|program| program.allowed[0] == Verdict::Accepted));
        let pace = self.pace.unwrap_or(Pacing::Concurrency(1));
        let spare = match pace {
            Pacing::Concurrency(1) => 0,
            Pacing::Concurrency(at_once) => count.saturating_sub(at_once),
            Pacing::Rate(_) => count,
        };
        let usual = if count < LEAST_FOR_IDLE { 0 } else { spare.min(count / 10).min(5) };
        let idle = timed.map_or(0, |_| self.idle.unwrap_or(usual));
        let mut turns = (0..programs.len()).cycle();
        let is_timed = |place: usize| place < idle || idle > 0 && (place - idle + 1).is_multiple_of(TIMED_ONE_IN);
        let order = (0..count).filter_map(|place| if is_timed(place) { timed } else { turns.next() }).collect();
        Schedule { order, idle, pace, timed }
    }
}

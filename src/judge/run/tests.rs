//! What the time limit counts, with made-up times in place of a clock.

use std::time::Duration;

use super::limits::{Limits, OutputLimit};
use crate::host::process::{Clock, CpuTime, End, Finished};
use crate::judge::verdict::Verdict;

/// Under a limit of 1 s: whether the supervisor ends a run that has these times, and whether the run gets TLE if it
/// ends by itself just then. The times are in milliseconds.
fn outcome(clock: Clock, wall: u64, waited: u64, cpu: u64) -> (bool, bool) {
    let [wall, waited, user] = [wall, waited, cpu].map(Duration::from_millis);
    let time = Duration::from_secs(1);
    let output = OutputLimit::Exactly(1);
    let limits = Limits { time, clock, memory: None, output, counts_stderr: false, repeats_time_out: false };
    let bounds = limits.bounds(0, None);
    let cpu = CpuTime { user, system: Duration::ZERO };
    let (peak_memory, stderr, exception, refusal) = Default::default();
    let finished = Finished { end: End::Exit(0), wall, waited, cpu, peak_memory, stderr, exception, refusal };
    let verdict = limits.verdict_on(&finished, &bounds).map(|(verdict, _)| verdict);
    (bounds.is_late(wall, waited, user), verdict == Some(Verdict::TimeLimit))
}

const IN_TIME: (bool, bool) = (false, false);
const LATE_BUT_LEFT_RUNNING: (bool, bool) = (false, true);
const ENDED: (bool, bool) = (true, true);

#[test]
fn a_run_that_ends_within_the_grace_is_still_too_slow() {
    for clock in [Clock::Wall, Clock::Cpu] {
        let outcomes = [1000, 1001, 1250, 1251].map(|time| outcome(clock, time, 0, time));
        assert_eq!(outcomes, [IN_TIME, LATE_BUT_LEFT_RUNNING, LATE_BUT_LEFT_RUNNING, ENDED], "{clock:?}");
    }
}

#[test]
fn waiting_for_a_cpu_is_not_the_programs_time() {
    for clock in [Clock::Wall, Clock::Cpu] {
        assert_eq!(outcome(clock, 60_000, 59_100, 900), IN_TIME, "{clock:?}");
        assert_eq!(outcome(clock, 60_000, 58_700, 1300), ENDED, "{clock:?}");
    }
}

#[test]
fn sleep_counts_on_the_wall_clock_and_threads_count_on_the_cpu_clock() {
    assert_eq!([Clock::Wall, Clock::Cpu].map(|clock| outcome(clock, 2000, 0, 1)), [ENDED, IN_TIME]);
    assert_eq!([Clock::Wall, Clock::Cpu].map(|clock| outcome(clock, 700, 0, 1400)), [IN_TIME, ENDED]);
}

#[test]
fn the_cpu_clock_still_ends_a_sleeper() {
    assert_eq!([5750, 5751].map(|wall| outcome(Clock::Cpu, wall, 0, 1).0), [false, true]);
}

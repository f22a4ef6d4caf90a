//! Sharing a search's time among planned tests, quick random ones, and slow random ones.
//!
//! A tiny test takes a thousandth of the time of a large one, and most mistakes show on some tiny one. So slow tests
//! must not crowd out the others. Under a budget of so many tests, times are estimated and not measured, so that the
//! search is the same on every machine.

use std::time::{Duration, Instant};

use crate::judge::LONGEST_SERVED;

/// A longer test counts as slow.
pub const LONGEST_QUICK: usize = 1 << 10;
/// Once the planned tests have taken the first of these times, random ones get half as much as they take, up to the
/// second time.
const PLANNED_ALONE: Duration = Duration::from_secs(2);
const RANDOM_AMONG_PLANNED: Duration = Duration::from_secs(4);
/// For estimates: what any test takes, each byte of it, and starting its programs anew.
const TEST: Duration = Duration::from_micros(500);
const BYTE: Duration = Duration::from_nanos(500);
const START: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Planned,
    Quick,
    Slow,
}

#[derive(Debug, Default)]
pub struct Pace {
    is_timed: bool,
    /// For each kind.
    spent: [Duration; 3],
    /// What the latest test took.
    pub latest: Duration,
    /// The test that is running, when it began, and its estimate.
    running: Option<(Kind, Instant, Duration)>,
}

impl Pace {
    pub fn new(is_timed: bool) -> Self {
        Self { is_timed, ..Self::default() }
    }

    pub fn begin(&mut self, kind: Kind, bytes: usize, is_costly: bool) {
        let start = if is_costly || bytes > LONGEST_SERVED { START } else { Duration::ZERO };
        self.running = Some((kind, Instant::now(), TEST + BYTE * bytes as u32 + start));
    }

    /// Books the time since the last test began, apart from that for `building`.
    pub fn end(&mut self, building: Duration) {
        if let Some((kind, start, estimate)) = self.running.take() {
            self.latest = if self.is_timed { start.elapsed().saturating_sub(building) } else { estimate };
            self.spent[kind as usize] += self.latest;
        }
    }

    /// Whether a random test should come before the next planned one.
    pub fn is_random_due(&self) -> bool {
        let [planned, quick, slow] = self.spent;
        quick + slow < (planned.saturating_sub(PLANNED_ALONE) / 2).min(RANDOM_AMONG_PLANNED)
    }

    /// Slow random tests get half as much time as the quick ones.
    pub fn allows_slow(&self) -> bool {
        let [_, quick, slow] = self.spent;
        slow <= quick / 2
    }
}

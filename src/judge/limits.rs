//! The limits that a problem states, and those that a user gives in their place.

use std::fmt::Debug;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::games::game::Game;

/// What a solution may use on one test.
#[derive(Debug, Clone, Copy)]
pub struct RunLimits {
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
}

impl RunLimits {
    /// The output limit is the Kattis format's default.
    pub const DEFAULT: Self = Self { time: Duration::from_secs(1), memory_mib: 256, output_mib: 8 };

    pub fn of_game(game: &Game) -> Self {
        Self { time: Duration::from_secs(game.limits.seconds), ..Self::DEFAULT }
    }
}

/// The limits that a user has set in place of a problem's.
#[derive(Debug, Clone, Copy, Default)]
pub struct GivenLimits {
    pub time: Option<Duration>,
    pub memory_mib: Option<u64>,
    pub output_mib: Option<u64>,
}

impl GivenLimits {
    pub fn over(self, own: RunLimits) -> RunLimits {
        RunLimits {
            time: self.time.unwrap_or(own.time),
            memory_mib: self.memory_mib.unwrap_or(own.memory_mib),
            output_mib: self.output_mib.unwrap_or(own.output_mib),
        }
    }
}

/// [`RunLimits`] as reports and `expected.json` state them.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct StatedLimits {
    pub time_seconds: f64,
    pub memory_mib: u64,
    pub output_mib: u64,
}

impl From<RunLimits> for StatedLimits {
    fn from(RunLimits { time, memory_mib, output_mib }: RunLimits) -> Self {
        Self { time_seconds: time.as_secs_f64(), memory_mib, output_mib }
    }
}

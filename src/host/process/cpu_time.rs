//! Time on the processor.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct CpuTime {
    pub user: Duration,
    pub system: Duration,
}

impl CpuTime {
    pub fn total(self) -> Duration {
        self.user + self.system
    }

    /// What this process has used so far.
    #[cfg(unix)]
    pub fn own() -> Self {
        use nix::sys::resource::{UsageWho, getrusage};
        use nix::sys::time::{TimeVal, TimeValLike};
        let duration = |time: TimeVal| Duration::from_micros(time.num_microseconds() as u64);
        let Ok(usage) = getrusage(UsageWho::RUSAGE_SELF) else { return Self::default() };
        Self { user: duration(usage.user_time()), system: duration(usage.system_time()) }
    }

    #[cfg(not(unix))]
    pub fn own() -> Self {
        Self::default()
    }
}

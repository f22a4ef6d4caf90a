//! Timing the work that more threads would not shorten.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    /// This thread's time in work that others could have helped with.
    static SHARED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Runs `work`, and adds its time to `serial`, except for the parts that it shared with a pool.
pub fn timed_serial<T>(serial: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let shared = SHARED.get();
    let result = work();
    *serial += start.elapsed().saturating_sub(SHARED.get() - shared);
    result
}

pub(super) fn timed_shared<T>(work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let shared = SHARED.get();
    let result = work();
    SHARED.set(shared + start.elapsed());
    result
}

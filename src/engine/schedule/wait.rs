//! Waiting for another worker.

use std::time::Duration;

/// Waits until `ready`, helping with any parallel work meanwhile.
///
/// Most waits last microseconds, far less than sleeping and waking takes, so it spins at first.
pub fn wait_until(mut ready: impl FnMut() -> bool) {
    let mut idle: u32 = 0;
    while !ready() {
        idle = idle.saturating_add(1);
        if idle < 256 {
            std::hint::spin_loop();
        } else if rayon::yield_now() == Some(rayon::Yield::Executed) {
            idle = 0;
        } else if idle < 2048 {
            std::thread::yield_now();
        } else {
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}

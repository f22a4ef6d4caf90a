//! Ending the process at once, and letting a signal's clean-up finish first.

use std::sync::atomic::{AtomicBool, Ordering};

/// Set by the signal handler. The watching thread then cleans up, and ends the process.
pub(super) static CAUGHT: AtomicBool = AtomicBool::new(false);

/// Never returns if a signal was caught, so that the tool cannot outrun the watching thread.
pub fn wait_if_signalled() {
    while CAUGHT.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Exits with no regard for the locks that other threads hold.
pub(super) fn exit_now(code: u8) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` runs none of this program's code.
    unsafe {
        nix::libc::_exit(code.into())
    }
    #[cfg(not(unix))]
    std::process::exit(code.into())
}

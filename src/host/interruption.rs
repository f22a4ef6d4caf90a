//! Letting a command finish its report after Ctrl-C.

use super::cleanup::uninterrupted;
use super::signals;

/// While this lives, the first Ctrl-C or `SIGTERM` only asks for an early end. It takes effect when this is dropped.
pub struct Interruption(());

impl Interruption {
    pub fn defer() -> Self {
        uninterrupted(signals::defer);
        Self(())
    }

    pub fn has_come(&self) -> bool {
        signals::is_deferred()
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        signals::resume();
    }
}

//! The operating system: memory, threads, files, processes and signals.
//!
//! Where systems differ, each has its own file, and `other.rs` serves the remaining ones.

#[cfg(feature = "judge")]
#[macro_use]
mod failure;

#[cfg(feature = "judge")]
pub mod cache;
#[cfg(feature = "judge")]
pub mod cleanup;
#[cfg(feature = "judge")]
mod config;
#[cfg(feature = "cli")]
pub mod disk;
#[cfg(feature = "judge")]
pub mod files;
#[cfg(feature = "judge")]
pub mod machine;
pub mod memory;
#[cfg(feature = "judge")]
mod monitor;
pub mod pipe;
#[cfg(feature = "judge")]
pub mod process;
pub mod read;
pub mod read_ahead;
#[cfg(feature = "judge")]
pub mod secrets;
#[cfg(feature = "judge")]
#[cfg_attr(unix, path = "signals/unix.rs")]
#[cfg_attr(windows, path = "signals/windows.rs")]
pub mod signals;
mod streams;
#[cfg(feature = "judge")]
mod text;
pub mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(all(test, feature = "cli"))]
pub use self::monitor::Unwatched;
pub use self::streams::{Inspected, Region, WriteWith};
pub use self::threads::Pool;
#[cfg(feature = "judge")]
pub use self::{
    config::{Yaml, parse_yaml, read_text},
    failure::{AT_FAULT, Failure, Outcome, UNABLE, allow_closed_pipe, note, reading, write_to_stderr, writing},
    files::{Sink, print},
    monitor::{Monitor, Monitored},
    text::{as_argument, last_line, printable, seconds, shell_words, shortened, size, split_words},
};

/// Locks `mutex` even if a worker panicked with it. The pool passes that panic on by itself.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

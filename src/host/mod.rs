//! The operating system: memory, threads, files, processes and signals.
//!
//! Where systems differ, each has its own file, and `other.rs` serves the remaining ones.

#[cfg(feature = "judge")]
#[macro_use]
mod failure;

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

#[cfg(feature = "judge")]
pub use self::config::parse_yaml;
#[cfg(feature = "judge")]
pub use self::config::read_text;
#[cfg(feature = "judge")]
pub use self::failure::AT_FAULT;
#[cfg(feature = "judge")]
pub use self::failure::Failure;
#[cfg(feature = "judge")]
pub use self::failure::Outcome;
#[cfg(feature = "judge")]
pub use self::failure::UNABLE;
#[cfg(feature = "judge")]
pub use self::failure::allow_closed_pipe;
#[cfg(feature = "judge")]
pub use self::failure::note;
#[cfg(feature = "judge")]
pub use self::failure::reading;
#[cfg(feature = "judge")]
pub use self::failure::write_to_stderr;
#[cfg(feature = "judge")]
pub use self::failure::writing;
#[cfg(feature = "judge")]
pub use self::monitor::Monitor;
#[cfg(feature = "judge")]
pub use self::monitor::Monitored;
pub use self::streams::{Inspected, WriteWith};
#[cfg(feature = "judge")]
pub use self::text::{as_argument, last_line, printable, seconds, shell_words, shortened, size, split_words};
pub use self::threads::Pool;

/// Locks `mutex` even if a worker panicked with it. The pool passes that panic on by itself.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

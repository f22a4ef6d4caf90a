//! Locking.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex` even if a worker panicked with it. The pool passes that panic on by itself.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! What threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Even after another thread's panic: the bots must still be killed, and the log synced.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

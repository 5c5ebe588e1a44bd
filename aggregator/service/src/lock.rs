//! Locking that outlasts a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic under one of these locks stops the service, which must still be able to wind down.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Models for tests: one that follows a script, and one that replays recorded exchanges.

mod recorder;
mod recording;
mod replay;
mod scripted;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use recorder::Recorder;
pub use replay::Replay;
pub use scripted::ScriptedModel;

/// A failed assertion in one thread must not hide the state from the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

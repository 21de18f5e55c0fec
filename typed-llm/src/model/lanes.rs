//! Runtimes that a blocking caller drives on its own thread.
//!
//! A connection is a task of the runtime that opened it. On a shared runtime each request would
//! cross to that runtime's thread and back, which costs more than all the rest of an extraction.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};
use tokio::task::yield_now;

/// Each holds a few file descriptors, so a burst of threads leaves no more than this behind.
const MAX_IDLE: usize = 16;

/// The lanes of one client that no thread is using.
#[derive(Default)]
pub(crate) struct Lanes(Mutex<Vec<Lane>>);

/// A runtime with no thread of its own.
struct Lane(Option<Runtime>);

impl Lanes {
    fn idle(&self) -> MutexGuard<'_, Vec<Lane>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `future` to its end, or leaves it untouched if no lane can be opened. Nothing runs in a
    /// lane afterwards, so the future must spawn no task of its own.
    pub fn run<T, E>(
        &self,
        future: impl Future<Output = Result<T, E>> + Unpin,
    ) -> Option<Result<T, E>> {
        let idle = self.idle().pop();
        let lane =
            idle.unwrap_or_else(|| Lane(Builder::new_current_thread().enable_all().build().ok()));
        let result = lane.0.as_ref()?.block_on(async {
            // Lets the connections see what happened while the lane stood still.
            yield_now().await;
            future.await
        });
        // After an error a request may be under way, which ends with the lane.
        if result.is_ok() {
            let mut idle = self.idle();
            if idle.len() < MAX_IDLE {
                idle.push(lane);
            }
        }
        Some(result)
    }
}

impl Drop for Lane {
    /// A plain drop would panic if the client's last clone went in async code.
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

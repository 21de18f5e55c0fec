//! Connections that a blocking caller drives on its own thread.
//!
//! A connection is a task of the runtime that opened it. On a shared runtime each request would
//! cross to that runtime's thread and back, which costs more than all the rest of an extraction.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};
use tokio::task::yield_now;

use super::connect::Connector;

/// Each holds a few file descriptors, so a burst of threads leaves no more than this behind.
const MAX_IDLE: usize = 16;

tokio::task_local! {
    static CONNECTIONS: reqwest::Client;
}

/// The connections of the lane that the caller runs in, if it runs in one.
pub(super) fn current() -> Option<reqwest::Client> {
    CONNECTIONS.try_with(Clone::clone).ok()
}

/// The lanes of one client that no thread is using.
pub(crate) struct Lanes {
    connector: Connector,
    idle: Mutex<Vec<Lane>>,
}

/// A runtime with no thread, and the connections that are its tasks.
struct Lane {
    runtime: Option<Runtime>,
    connections: reqwest::Client,
}

impl Lanes {
    pub(super) fn new(connector: Connector) -> Self {
        Self { connector, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Lane>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open(&self) -> Option<Lane> {
        let runtime = Builder::new_current_thread().enable_all().build().ok()?;
        Some(Lane { runtime: Some(runtime), connections: self.connector.client().ok()? })
    }

    /// Runs `future` to its end, or leaves it untouched if no lane can be opened. Nothing runs in a
    /// lane afterwards, so the future must spawn no task of its own, and ask only this client.
    pub fn run<T, E>(
        &self,
        future: impl Future<Output = Result<T, E>> + Unpin,
    ) -> Option<Result<T, E>> {
        let idle = self.idle().pop();
        let lane = idle.or_else(|| self.open())?;
        let result = lane.runtime.as_ref()?.block_on(async {
            // Lets the connections see what happened while the lane stood still.
            yield_now().await;
            CONNECTIONS.scope(lane.connections.clone(), future).await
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
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

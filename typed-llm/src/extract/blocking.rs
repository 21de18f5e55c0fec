//! The client for programs that have no async runtime: `.wait()` stands for `.await`.
//!
//! ```no_run
//! use typed_llm::{LlmOutput, blocking::Client};
//!
//! #[derive(LlmOutput)]
//! struct City {
//!     name: String,
//! }
//!
//! let client = Client::new("openai:gpt-5.5")?;
//! let city: City = client.extract("We landed in Lisbon.").max_repairs(1).wait()?;
//! let reply = client.complete("Name a river.")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ops::Deref;
use std::panic::resume_unwind;
use std::pin::pin;
use std::sync::LazyLock;

use futures_util::{Stream, StreamExt};
use tokio::runtime::{Builder, Handle, Runtime};

use super::{Batch, Detailed, Extract, ExtractError, ExtractStream, Extraction, StreamEvent};
use crate::model::{ModelError, Reply, Request};
use crate::{LlmOutput, Partial};

/// Its one thread drives the connections and timers; the work is done on the caller's.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    let runtime = builder.worker_threads(1).thread_name("typed-llm").enable_all().build();
    runtime.expect("the system allows one more thread")
});

/// Waits for any future of this crate, such as a graph's.
pub fn wait<F: Future<Output: Send> + Send>(future: F) -> F::Output {
    if Handle::try_current().is_err() {
        return RUNTIME.block_on(future);
    }
    // One runtime cannot be entered from inside another.
    let joined = std::thread::scope(|scope| scope.spawn(|| RUNTIME.block_on(future)).join());
    joined.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Waits for a future that runs nothing but requests to `client`, which need no other thread.
fn wait_for_requests<T: Send, E: Send>(
    client: &crate::Client,
    future: impl Future<Output = Result<T, E>> + Send,
) -> Result<T, E> {
    let mut future = pin!(future);
    let lanes = client.lanes().filter(|_| Handle::try_current().is_err());
    lanes.and_then(|lanes| lanes.run(future.as_mut())).unwrap_or_else(|| wait(future))
}

/// Turns a stream, such as a batch or the snapshots or items of an extraction, into an iterator.
pub fn iter<S: Stream<Item: Send> + Send>(stream: S) -> impl Iterator<Item = S::Item> {
    let mut stream = Box::pin(stream);
    std::iter::from_fn(move || wait(stream.next()))
}

/// A [`Client`](crate::Client) whose [`complete`](Self::complete) blocks. It has all the other
/// methods of that client, through `Deref`.
#[derive(Clone, Debug)]
pub struct Client(crate::Client);

impl Client {
    /// A client for `provider:model`. For more settings, build the async one and call `into()`.
    pub fn new(model: impl AsRef<str>) -> Result<Self, ModelError> {
        crate::Client::new(model).map(Self)
    }

    /// A client for the model that the variable `TYPED_LLM_MODEL` names.
    pub fn from_env() -> Result<Self, ModelError> {
        crate::Client::from_env().map(Self)
    }

    /// Asks for a plain reply to a text, to messages or to a whole [`Request`].
    pub fn complete(&self, request: impl Into<Request>) -> Result<Reply, ModelError> {
        wait_for_requests(&self.0, self.0.complete(request))
    }
}

impl From<crate::Client> for Client {
    fn from(client: crate::Client) -> Self {
        Self(client)
    }
}

impl Deref for Client {
    type Target = crate::Client;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: LlmOutput + Send> Extract<'_, T> {
    /// Blocks until the value is there.
    pub fn wait(self) -> Result<T, ExtractError> {
        self.start(None, false).wait().map(|extraction| extraction.value)
    }
}

impl<T: LlmOutput + Send> Detailed<'_, T> {
    /// Blocks until the extraction is done.
    pub fn wait(self) -> Result<Extraction<T>, ExtractError> {
        // A tool may leave tasks behind, which need a runtime that goes on.
        match self.settings.tools.is_empty() {
            true => wait_for_requests(&self.settings.client.clone(), self),
            false => wait(self),
        }
    }
}

impl<T: LlmOutput + Send> ExtractStream<'_, T> {
    /// Blocks until the [`next`](Self::next) event.
    pub fn wait_next(&mut self) -> Option<Result<StreamEvent<T, &Partial<T>>, ExtractError>> {
        wait(self.next())
    }
}

impl<'a, T: Send + 'a, Key: Send + 'a, Value: Send + 'a> Batch<'a, T, Key, Value> {
    /// Blocks until every result is there. [`iter`] gives each as it finishes.
    pub fn wait(self) -> Vec<Result<Value, ExtractError>> {
        wait(IntoFuture::into_future(self))
    }
}

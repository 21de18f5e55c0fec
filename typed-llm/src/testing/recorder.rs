//! Records a real model's exchanges.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use serde_json::Value;

use super::lock;
use super::recording::{Exchange, Outcome, Recording, describe, without_secrets};
use crate::model::{
    Backend, Client, Delta, DeltaStream, ModelError, ModelErrorKind, Reply, ReplyFuture, Request,
    Secrets,
};

/// Passes requests to a real model and keeps the exchanges, for a [`Replay`](super::Replay).
/// Keys and headers are never kept.
///
/// ```no_run
/// use typed_llm::{Client, testing::Recorder};
///
/// # async fn run() -> Result<(), typed_llm::ModelError> {
/// let recorder = Recorder::new(&Client::new("openai:gpt-5.5")?);
/// recorder.client().complete("The capital of France?").await?;
/// recorder.save("tests/recordings/capital.json")?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Recorder {
    client: Client,
    tap: Arc<Tap>,
}

struct Tap {
    real: Client,
    exchanges: Mutex<Vec<Value>>,
}

impl Recorder {
    /// Records what goes to `real`'s model, with its settings.
    pub fn new(real: &Client) -> Self {
        let tap = Arc::new(Tap { real: real.clone(), exchanges: Mutex::default() });
        Self { client: real.with_backend(tap.clone()), tap }
    }

    /// The client whose exchanges are recorded.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Writes everything so far as JSON, replacing the file in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ModelError> {
        let recording = Recording {
            provider: self.client.provider().into(),
            model: self.client.model().into(),
            profile: self.client.profile(),
            options: without_secrets(self.client.options()),
            exchanges: lock(&self.tap.exchanges).clone(),
        };
        recording.write(path.as_ref())
    }
}

impl Tap {
    fn keep(&self, request: &Request, outcome: Outcome) {
        let exchange = Exchange { request: describe(request), outcome };
        let mut exchange = serde_json::json!(exchange);
        hide(&self.real.secrets(request), &mut exchange);
        lock(&self.exchanges).push(exchange);
    }

    fn keep_result(&self, request: &Request, result: Result<&Reply, &ModelError>) {
        match result {
            Ok(reply) => self.keep(request, Outcome::Reply(reply.clone())),
            // A passing fault of the network says nothing about the model.
            Err(error)
                if error.is_retryable() && error.kind() != ModelErrorKind::InvalidGeneration => {}
            Err(error) => self.keep(request, Outcome::Error((*error.0).clone())),
        }
    }
}

fn hide(secrets: &Secrets, value: &mut Value) {
    match value {
        Value::String(text) => secrets.hide_distinctive(text),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(secrets, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide(secrets, field)),
        _ => {}
    }
}

impl Backend for Tap {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let result = self.real.backend().complete(request).await;
            self.keep_result(request, result.as_ref());
            result
        })
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        let mut seen = Seen { tap: self, request, deltas: Vec::new() };
        Box::pin(self.real.backend().stream(request).inspect(move |delta| seen.add(delta)))
    }
}

/// The deltas of a stream that has not ended.
struct Seen<'a> {
    tap: &'a Tap,
    request: &'a Request,
    deltas: Vec<Delta>,
}

impl Seen<'_> {
    fn add(&mut self, delta: &Result<Delta, ModelError>) {
        let result = match delta {
            Ok(Delta::Done(reply)) => Ok(&**reply),
            Ok(piece) => return self.deltas.push(piece.clone()),
            Err(error) => Err(error),
        };
        self.deltas.clear();
        self.tap.keep_result(self.request, result);
    }
}

impl Drop for Seen<'_> {
    fn drop(&mut self) {
        if !self.deltas.is_empty() {
            self.tap.keep(self.request, Outcome::Abandoned(std::mem::take(&mut self.deltas)));
        }
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("client", &self.client)
            .field("exchanges", &lock(&self.tap.exchanges).len())
            .finish()
    }
}

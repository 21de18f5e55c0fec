//! A model that says what a test tells it to.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};

use crate::model::{
    Backend, Client, Delta, DeltaStream, ModelError, ModelErrorKind, Profile, Reply, ReplyFuture,
    Request, ToolCall,
};

/// About one token.
pub(super) const CHUNK_CHARS: usize = 4;

type Outcome = Result<Reply, ModelError>;
type Responder = dyn Fn(&Request) -> Outcome + Send + Sync;

/// A model that gives prepared replies in order, and keeps the requests that it got.
/// Clones share the script.
///
/// ```
/// use typed_llm::testing::ScriptedModel;
///
/// # #[tokio::main] async fn main() -> Result<(), typed_llm::ModelError> {
/// let model = ScriptedModel::new().reply("Paris");
/// assert_eq!(model.client().complete("The capital of France?").await?.text(), "Paris");
/// assert_eq!(model.requests()[0].messages[0].text(), "The capital of France?");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct ScriptedModel(Arc<Mutex<Script>>);

struct Script {
    steps: VecDeque<Outcome>,
    otherwise: Option<Arc<Responder>>,
    requests: Vec<Request>,
    profile: Profile,
    chunk_chars: usize,
    delay: Duration,
    calls: usize,
}

impl ScriptedModel {
    /// An empty script, for a model that claims every mechanism.
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Script {
            steps: VecDeque::new(),
            otherwise: None,
            requests: Vec::new(),
            profile: Profile::all(),
            chunk_chars: CHUNK_CHARS,
            delay: Duration::ZERO,
            calls: 0,
        })))
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        super::lock(&self.0)
    }

    fn edit(self, edit: impl FnOnce(&mut Script)) -> Self {
        edit(&mut self.script());
        self
    }

    /// Adds a reply: a text, a [`ToolCall`] or a whole [`Reply`].
    #[must_use]
    pub fn reply(self, reply: impl Into<Reply>) -> Self {
        self.edit(|script| script.steps.push_back(Ok(reply.into())))
    }

    /// Adds a reply that calls one tool with these JSON arguments.
    #[must_use]
    pub fn call(self, name: &str, arguments: impl ToString) -> Self {
        self.calls([(name, arguments)])
    }

    /// Adds a reply that calls several tools. The ids are `call_1`, `call_2` and so on.
    #[must_use]
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, impl ToString)>) -> Self {
        self.edit(|script| {
            let reply = Reply::new(calls.into_iter().map(|(name, arguments)| {
                script.calls += 1;
                ToolCall::new(format!("call_{}", script.calls), name, arguments.to_string()).into()
            }));
            script.steps.push_back(Ok(reply));
        })
    }

    /// Adds a failure.
    #[must_use]
    pub fn fail(self, error: ModelError) -> Self {
        self.edit(|script| script.steps.push_back(Err(error)))
    }

    /// Answers with a function once the script is used up. Without one, that is an error.
    #[must_use]
    pub fn otherwise(
        self,
        respond: impl Fn(&Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
    ) -> Self {
        self.edit(|script| script.otherwise = Some(Arc::new(respond)))
    }

    /// Sets what the model claims to support, for the clients made after this.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        self.edit(|script| script.profile = profile)
    }

    /// Sets how many characters a streamed delta holds. The default is 4.
    #[must_use]
    pub fn with_chunk_chars(self, chars: usize) -> Self {
        self.edit(|script| script.chunk_chars = chars.max(1))
    }

    /// Makes every reply take this long.
    #[must_use]
    pub fn with_delay(self, delay: Duration) -> Self {
        self.edit(|script| script.delay = delay)
    }

    /// A client for this model, which retries without waiting.
    pub fn client(&self) -> Client {
        let builder = Client::builder("scripted").retry_delay(Duration::ZERO);
        builder.assemble("scripted".into(), "scripted".into(), Arc::new(self.clone()))
    }

    /// The requests so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.script().requests.clone()
    }

    /// How many steps of the script are still unused.
    pub fn remaining(&self) -> usize {
        self.script().steps.len()
    }

    fn answer(&self, request: &Request) -> Outcome {
        let mut script = self.script();
        script.requests.push(request.clone());
        if let Some(step) = script.steps.pop_front() {
            return step;
        }
        let (otherwise, number) = (script.otherwise.clone(), script.requests.len());
        drop(script);
        let Some(respond) = otherwise else {
            let message = format!("the script has no reply for request {number}");
            return Err(ModelError::new(ModelErrorKind::Config, message)
                .with_advice("Add one with `reply`, `call` or `otherwise`"));
        };
        respond(request)
    }
}

impl Backend for ScriptedModel {
    fn complete<'a>(&'a self, request: &'a Request) -> ReplyFuture<'a> {
        Box::pin(async move {
            let (outcome, delay) = (self.answer(request), self.script().delay);
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            outcome
        })
    }

    fn stream<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        let chars = self.script().chunk_chars;
        let deltas = self.complete(request).map(move |outcome| in_pieces(outcome, chars));
        deltas.flatten_stream().boxed()
    }

    fn profile(&self) -> Profile {
        self.script().profile
    }
}

/// Streams a finished reply, `chars` characters at a time.
pub(super) fn in_pieces(outcome: Outcome, chars: usize) -> DeltaStream<'static> {
    let split = |text: &str| -> Vec<String> {
        text.chars().collect::<Vec<_>>().chunks(chars).map(String::from_iter).collect()
    };
    let reply = match outcome {
        Ok(reply) => reply,
        Err(error) => return stream::iter([Err(error)]).boxed(),
    };
    let mut pieces = Vec::new();
    for delta in reply.into_deltas() {
        match delta {
            Delta::Text(text) => pieces.extend(split(&text).into_iter().map(Delta::Text)),
            Delta::Arguments { index, text } => {
                pieces
                    .extend(split(&text).into_iter().map(|text| Delta::Arguments { index, text }));
            }
            other => pieces.push(other),
        }
    }
    stream::iter(pieces).map(Ok).boxed()
}

impl Default for ScriptedModel {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ScriptedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let script = self.script();
        f.debug_struct("ScriptedModel")
            .field("remaining", &script.steps.len())
            .field("requests", &script.requests.len())
            .finish_non_exhaustive()
    }
}

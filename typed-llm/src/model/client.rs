//! The handle to one model.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::retry::{Retrier, Tries};
use super::secrets::Secrets;
use super::{
    Backend, ClientBuilder, DeltaStream, ModelError, ModelErrorKind, ModelOptions, Profile, Reply,
    Request,
};

/// The handle to one model. Clones share connections, rate-limit pauses and what was learnt.
///
/// ```no_run
/// # async fn run() -> Result<(), typed_llm::ModelError> {
/// let client = typed_llm::Client::new("openai:gpt-5.5")?;
/// println!("{}", client.complete("Name a film of 2010.").await?.text());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Client(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub provider: String,
    pub model: String,
    pub backend: Arc<dyn Backend>,
    pub profile: Profile,
    pub options: ModelOptions,
    pub retrier: Retrier,
    pub max_reply_bytes: usize,
    pub secrets: Secrets,
    /// Present if the back end is HTTP over connections of our own.
    #[cfg(feature = "blocking")]
    pub lanes: Option<Arc<super::lanes::Lanes>>,
    pub memory: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Client {
    /// A client for `provider:model`, with the key from the provider's usual variable.
    pub fn new(model: impl AsRef<str>) -> Result<Self, ModelError> {
        Self::builder(model).build()
    }

    /// A client for the model that the variable `TYPED_LLM_MODEL` names.
    pub fn from_env() -> Result<Self, ModelError> {
        match std::env::var("TYPED_LLM_MODEL") {
            Ok(model) if !model.trim().is_empty() => Self::new(model),
            _ => Err(ModelError::new(ModelErrorKind::Config, "TYPED_LLM_MODEL is not set")
                .with_advice("Set it to `provider:model`, such as `openai:gpt-5.5` or `local`")),
        }
    }

    /// A client for your own [`Backend`]. [`ClientBuilder::backend`] offers more settings.
    pub fn from_backend(backend: impl Backend) -> Self {
        Self::builder("custom").assemble("custom".into(), "custom".into(), Arc::new(backend))
    }

    /// Starts to configure a client for `provider:model`.
    pub fn builder(model: impl AsRef<str>) -> ClientBuilder {
        ClientBuilder::new(model.as_ref())
    }

    /// What the model is believed to support.
    pub fn profile(&self) -> Profile {
        self.0.profile
    }

    /// The provider's name, such as `openai`.
    pub fn provider(&self) -> &str {
        &self.0.provider
    }

    /// The model's name, without the provider.
    pub fn model(&self) -> &str {
        &self.0.model
    }

    /// The options that every call starts from.
    pub fn options(&self) -> &ModelOptions {
        &self.0.options
    }

    /// The size of the largest reply that is read.
    pub fn max_reply_bytes(&self) -> usize {
        self.0.max_reply_bytes
    }

    /// Asks for a plain reply to a text, to messages or to a whole [`Request`].
    pub fn complete<R: Into<Request>>(
        &self,
        request: R,
    ) -> impl Future<Output = Result<Reply, ModelError>> + Send + use<R> {
        let (client, mut request) = (self.clone(), request.into());
        request.options = request.options.or(self.options());
        async move { client.send(&request).await }
    }

    /// Sends `request` with network retries. The client's [`options`](Self::options) are not added.
    pub async fn send(&self, request: &Request) -> Result<Reply, ModelError> {
        self.0.retrier.complete(&*self.0.backend, request).await
    }

    /// As [`send`](Self::send), streamed. A failure before the first delta is retried.
    pub fn send_streamed<'a>(&'a self, request: &'a Request) -> DeltaStream<'a> {
        self.0.retrier.stream(&*self.0.backend, request)
    }

    /// How long to wait before a broken stream is asked for again, or the error if it is not to be.
    pub(crate) fn delay_after(
        &self,
        error: ModelError,
        tries: &mut Tries,
    ) -> Result<Duration, ModelError> {
        self.0.retrier.delay_after(error, tries)
    }

    /// Takes the keys out of a message about requests with these options.
    pub(crate) fn hide_secrets(&self, options: &ModelOptions, message: &mut String) {
        self.0.secrets.clone().with_headers(&options.headers).hide_distinctive(message);
    }

    #[cfg(feature = "blocking")]
    pub(crate) fn lanes(&self) -> Option<&super::lanes::Lanes> {
        self.0.lanes.as_deref()
    }

    /// The one value that a higher layer keeps for the life of the client.
    pub(crate) fn memory<T: Any + Default + Send + Sync>(&self) -> &T {
        let memory = self.0.memory.get_or_init(|| Box::new(T::default()));
        memory.downcast_ref().expect("the crate keeps one type in a client's memory")
    }
}

#[cfg(feature = "testing")]
impl Client {
    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.0.backend
    }

    /// A client with the same settings, which has learnt nothing yet.
    pub(crate) fn with_backend(&self, backend: Arc<dyn Backend>) -> Self {
        Self(Arc::new(Shared {
            provider: self.0.provider.clone(),
            model: self.0.model.clone(),
            backend,
            options: self.0.options.clone(),
            retrier: Retrier::new(self.0.retrier.limits),
            secrets: self.0.secrets.clone(),
            #[cfg(feature = "blocking")]
            lanes: None,
            memory: OnceLock::new(),
            ..*self.0
        }))
    }

    /// What must never be written down about `request`.
    pub(crate) fn secrets(&self, request: &Request) -> Secrets {
        self.0.secrets.clone().with_headers(&request.options.headers)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("provider", &self.0.provider)
            .field("model", &self.0.model)
            .finish_non_exhaustive()
    }
}

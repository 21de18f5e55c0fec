//! Why a request got no reply.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Usage;
use crate::rules::shorten;

/// The most characters of a provider's message that `Display` and `Debug` show.
const EXCERPT: usize = 600;

/// Why a client could not be built, or a request got no reply. It never holds the key.
#[derive(Clone)]
pub struct ModelError(pub(crate) Box<ErrorDetails>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ErrorDetails {
    pub kind: ModelErrorKind,
    pub message: String,
    pub advice: Option<String>,
    pub status: Option<u16>,
    pub code: Option<String>,
    pub generation: Option<String>,
    pub usage: Usage,
    pub retryable: bool,
    #[serde(skip)]
    pub request_id: Option<String>,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    #[serde(skip)]
    pub retries: u32,
    #[serde(skip)]
    pub source: Option<Arc<dyn Error + Send + Sync>>,
}

/// The kinds of [`ModelError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// Nothing was sent: an unknown provider, a bad URL, an input that the wire cannot carry.
    Config,
    /// The key is missing, wrong or not allowed.
    Auth,
    /// Too many requests for now.
    RateLimit,
    /// The account's credit or quota is used up, so that waiting will not help.
    Quota,
    /// The input does not fit the model's context.
    ContextLength,
    /// A time limit passed.
    Timeout,
    /// The server was not reached, or the connection broke.
    Transport,
    /// The server failed.
    Server,
    /// The server knows no such model or path.
    NotFound,
    /// The provider refuses this mechanism for this model and options, whatever the schema.
    Unsupported(Mechanism),
    /// The provider refuses this schema, though it has the mechanism.
    SchemaRefused,
    /// The provider itself found the model's output invalid: see [`ModelError::generation`].
    InvalidGeneration,
    /// The provider's filter refused the input.
    ContentFilter,
    /// The provider refused the request for any other reason.
    BadRequest,
    /// The reply is past the size limit.
    TooLarge,
    /// The server's answer is not what its wire prescribes.
    Protocol,
}

/// A way to get structured output, which a provider may refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mechanism {
    /// A JSON Schema for the reply.
    NativeSchema,
    /// JSON mode.
    JsonMode,
    /// Tools at all.
    Tools,
    /// A tool choice that demands a call.
    ForcedTool,
}

impl ModelError {
    /// An error of this kind. Rate limits, timeouts, transport and server errors are retried.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        use ModelErrorKind::{RateLimit, Server, Timeout, Transport};
        Self(Box::new(ErrorDetails {
            kind,
            message: message.into(),
            advice: None,
            status: None,
            code: None,
            generation: None,
            usage: Usage::default(),
            retryable: matches!(kind, RateLimit | Timeout | Transport | Server),
            request_id: None,
            retry_after: None,
            retries: 0,
            source: None,
        }))
    }

    /// Says what the user can do about it.
    #[must_use]
    pub fn with_advice(mut self, advice: impl Into<String>) -> Self {
        self.0.advice = Some(advice.into());
        self
    }

    /// Keeps the output that the provider found invalid.
    #[must_use]
    pub fn with_generation(mut self, text: impl Into<String>) -> Self {
        self.0.generation = Some(text.into());
        self
    }

    /// Sets the tokens that the failed request used.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.0.usage = usage;
        self
    }

    /// Sets how long the provider asks to wait.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
        self
    }

    /// Sets whether the same request may succeed later.
    #[must_use]
    pub fn with_retryable(mut self, retryable: bool) -> Self {
        self.0.retryable = retryable;
        self
    }

    /// Keeps the underlying error.
    #[must_use]
    pub fn with_source(mut self, source: impl Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ModelErrorKind {
        self.0.kind
    }

    /// The whole message, in the provider's words where it sent any.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The HTTP status, if the server answered.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The provider's code for the error, or else its type.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// The provider's id for the request.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// The output that the provider found invalid, if it shows it.
    pub fn generation(&self) -> Option<&str> {
        self.0.generation.as_deref()
    }

    /// The tokens that the failed request is known to have used.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// How long the provider asks to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Whether the same request may succeed later.
    pub fn is_retryable(&self) -> bool {
        self.0.retryable
    }

    /// How many network retries came before this error.
    pub fn retries(&self) -> u32 {
        self.0.retries
    }
}

impl fmt::Display for ModelErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Config => "invalid configuration",
            Self::Auth => "authentication failed",
            Self::RateLimit => "rate limit reached",
            Self::Quota => "quota exhausted",
            Self::ContextLength => "the input is too long for the model",
            Self::Timeout => "timed out",
            Self::Transport => "connection failed",
            Self::Server => "server error",
            Self::NotFound => "not found",
            Self::Unsupported(Mechanism::NativeSchema) => "the model takes no output schema",
            Self::Unsupported(Mechanism::JsonMode) => "the model has no JSON mode",
            Self::Unsupported(Mechanism::Tools) => "the model takes no tools",
            Self::Unsupported(Mechanism::ForcedTool) => "the model cannot be made to call a tool",
            Self::SchemaRefused => "the provider refused the schema",
            Self::InvalidGeneration => "the provider found the model's output invalid",
            Self::ContentFilter => "blocked by the provider's content filter",
            Self::BadRequest => "the provider refused the request",
            Self::TooLarge => "the reply is too large",
            Self::Protocol => "unexpected answer from the server",
        })
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ErrorDetails { kind, message, advice, status, request_id, retries, .. } = &*self.0;
        write!(f, "{kind}")?;
        if let Some(status) = status.filter(|status| *status != 200) {
            write!(f, " (HTTP {status})")?;
        }
        write!(f, ": {}", Excerpt(message.trim_end_matches(['.', ' ', '\n'])))?;
        if let Some(id) = request_id {
            write!(f, " [request {}]", Excerpt(id))?;
        }
        if *retries > 0 {
            write!(f, " (after {} tries; the limit is `max_retries`)", retries + 1)?;
        }
        advice.iter().try_for_each(|advice| write!(f, ". {advice}"))
    }
}

impl fmt::Debug for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelError({:?}: {self})", self.0.kind)
    }
}

impl Error for ModelError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// A server's text, short and harmless to a terminal.
struct Excerpt<'a>(&'a str);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shorten(&self.0.replace(['\n', '\r', '\t'], " "), EXCERPT))
    }
}

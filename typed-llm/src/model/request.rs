//! What is asked of a model.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Message;

/// One request to a model. A conversation changes it in place, so that nothing is copied.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The conversation so far, system messages included.
    pub messages: Vec<Message>,
    /// The form that the reply's text must take.
    pub output: OutputFormat,
    /// The tools on offer.
    pub tools: Vec<ToolDefinition>,
    /// Whether the model must call one.
    pub tool_choice: ToolChoice,
    /// Sampling, reasoning and extras.
    pub options: ModelOptions,
    /// The text that an extraction reads, for a back end that can hold `verbatim` fields to it.
    /// It is never sent as such.
    pub source: Option<Arc<str>>,
}

/// The form that a reply's text must take.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutputFormat {
    /// Anything.
    #[default]
    Text,
    /// Any JSON object. OpenAI and Qwen also need the word "JSON" in the messages.
    Json,
    /// JSON that matches a schema.
    Schema {
        /// Up to 64 of `A-Za-z0-9_-`.
        name: Arc<str>,
        /// The JSON Schema, already in the provider's dialect.
        schema: Arc<RawValue>,
        /// Whether the provider is to enforce the schema.
        strict: bool,
    },
}

/// A tool as the model sees it. Clones share their text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolDefinition {
    /// Up to 64 of `A-Za-z0-9_-`.
    pub name: Arc<str>,
    /// What the tool is for; may be empty.
    pub description: Arc<str>,
    /// The JSON Schema of the arguments, already in the provider's dialect.
    pub parameters: Arc<RawValue>,
    /// Whether the provider is to enforce the schema.
    pub strict: bool,
}

impl ToolDefinition {
    /// A tool whose schema the provider need not enforce.
    pub fn new(
        name: impl Into<Arc<str>>,
        description: impl Into<Arc<str>>,
        parameters: impl Into<Arc<RawValue>>,
    ) -> Self {
        let (name, description, parameters) = (name.into(), description.into(), parameters.into());
        Self { name, description, parameters, strict: false }
    }

    /// Sets whether the provider is to enforce the schema.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }
}

/// Whether the model must call a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// It must not.
    None,
    /// It must call one of them.
    Required,
    /// It must call this one.
    Named(Arc<str>),
}

/// How much a model thinks before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reasoning {
    /// Not at all, where the model allows that.
    Off,
    /// A little.
    Low,
    /// A moderate amount.
    Medium,
    /// A lot.
    High,
    /// About this many tokens; the nearest level where a wire has only levels.
    Budget(u32),
}

/// Sampling, reasoning and extras. What is unset is not sent.
///
/// ```
/// use typed_llm::{ModelOptions, Reasoning};
///
/// let options = ModelOptions::new().temperature(0.0).reasoning(Reasoning::Off);
/// ```
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The sampling temperature.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The nucleus sampling threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    /// The most output tokens in one reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// The sampling seed, on the wires that have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Texts that end the reply, on the wires that have them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stop: Vec<String>,
    /// How much the model thinks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// Extra HTTP headers. They may hold secrets, so their values are never shown or recorded.
    #[serde(skip)]
    pub headers: Vec<(String, String)>,
    /// Extra fields, merged into the body as a JSON Merge Patch: `null` removes a field.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
}

impl ModelOptions {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the sampling temperature.
    #[must_use]
    pub fn temperature(self, temperature: f64) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sets the nucleus sampling threshold.
    #[must_use]
    pub fn top_p(self, top_p: f64) -> Self {
        Self { top_p: Some(top_p), ..self }
    }

    /// Sets the most output tokens in one reply.
    #[must_use]
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Sets the sampling seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Adds a text that ends the reply.
    #[must_use]
    pub fn stop(mut self, text: impl Into<String>) -> Self {
        self.stop.push(text.into());
        self
    }

    /// Sets how much the model thinks.
    #[must_use]
    pub fn reasoning(self, reasoning: Reasoning) -> Self {
        Self { reasoning: Some(reasoning), ..self }
    }

    /// Adds an HTTP header, which replaces any other of that name.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Adds a field to the request body. Objects are merged, and `null` removes a field.
    #[must_use]
    pub fn extra_body(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extra_body.insert(name.into(), value.into());
        self
    }

    /// Takes from `defaults` whatever is not set here.
    #[must_use]
    pub fn or(mut self, defaults: &Self) -> Self {
        self.temperature = self.temperature.or(defaults.temperature);
        self.top_p = self.top_p.or(defaults.top_p);
        self.max_tokens = self.max_tokens.or(defaults.max_tokens);
        self.seed = self.seed.or(defaults.seed);
        self.reasoning = self.reasoning.or(defaults.reasoning);
        if self.stop.is_empty() {
            self.stop.clone_from(&defaults.stop);
        }
        self.headers.splice(..0, defaults.headers.iter().cloned());
        for (name, value) in &defaults.extra_body {
            self.extra_body.entry(name).or_insert_with(|| value.clone());
        }
        self
    }
}

impl fmt::Debug for ModelOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelOptions")
            .field("temperature", &self.temperature)
            .field("top_p", &self.top_p)
            .field("max_tokens", &self.max_tokens)
            .field("seed", &self.seed)
            .field("stop", &self.stop)
            .field("reasoning", &self.reasoning)
            .field("headers", &self.headers.iter().map(|(name, _)| name).collect::<Vec<_>>())
            .field("extra_body", &self.extra_body.keys().collect::<Vec<_>>())
            .finish()
    }
}

impl From<Vec<Message>> for Request {
    fn from(messages: Vec<Message>) -> Self {
        Self { messages, ..Self::default() }
    }
}

impl<const N: usize> From<[Message; N]> for Request {
    fn from(messages: [Message; N]) -> Self {
        Vec::from(messages).into()
    }
}

impl From<Message> for Request {
    fn from(message: Message) -> Self {
        vec![message].into()
    }
}

impl From<String> for Request {
    fn from(text: String) -> Self {
        Message::user(text).into()
    }
}

impl From<&String> for Request {
    fn from(text: &String) -> Self {
        Message::user(text).into()
    }
}

impl From<&str> for Request {
    fn from(text: &str) -> Self {
        Message::user(text).into()
    }
}

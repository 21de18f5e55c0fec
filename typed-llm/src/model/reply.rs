//! What a model answers, whole or piece by piece.

use std::iter::Sum;
use std::ops::{Add, AddAssign};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Message, Part, Role, ToolCall};

/// A model's whole answer to one request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub(crate) message: Message,
    pub(crate) finish: Finish,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) truncated: bool,
    /// Whether nothing but its closing bracket says that the text is whole.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) whole_only_as_json: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) finish_raw: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) refusal: Option<String>,
    #[serde(default)]
    pub(crate) usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) model: Option<String>,
    #[serde(skip)]
    pub(crate) request_id: Option<String>,
    #[serde(skip)]
    pub(crate) retries: u32,
    /// Filled only for a reply of several text parts.
    #[serde(skip)]
    joined: OnceLock<String>,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// The model finished its text.
    Stop,
    /// The model finished with tool calls.
    ToolCalls,
    /// The reply was cut off at a token limit.
    Length,
    /// The model declined.
    Refusal,
    /// The provider's filter blocked the input or the reply.
    ContentFilter,
    /// The provider gave no reason, or an unknown one: see [`Reply::finish_raw`].
    Other,
}

/// Tokens used. A count that the provider did not report is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// All input tokens, cached ones included.
    pub input: u64,
    /// All output tokens, reasoning included.
    pub output: u64,
    /// The input tokens that were read from a cache.
    pub cached: u64,
    /// The output tokens that were spent on reasoning.
    pub reasoning: u64,
}

/// A piece of a streamed reply. A stream ends with [`Delta::Done`] or an error.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delta {
    /// More of the answer's text.
    Text(String),
    /// More of the model's reasoning, where the provider shows it.
    Reasoning(String),
    /// A tool call begins.
    ToolCall {
        /// Its position among the reply's calls, from 0.
        index: usize,
        /// The tool's name.
        name: String,
    },
    /// More of a call's arguments. The pieces of several calls may interleave.
    Arguments {
        /// The call's position among the reply's calls.
        index: usize,
        /// The next piece of JSON text.
        text: String,
    },
    /// The whole reply, which repeats everything before it.
    Done(Box<Reply>),
}

impl Reply {
    /// The raw finish of a refusal that says only that the input lacks a required value.
    pub(crate) const DECLINED: &str = "declined";

    /// A reply that ended normally.
    pub fn new(parts: impl IntoIterator<Item = Part>) -> Self {
        let message = Message::new(Role::Assistant, parts);
        let called = message.tool_calls().next().is_some();
        Self {
            message,
            finish: if called { Finish::ToolCalls } else { Finish::Stop },
            truncated: false,
            whole_only_as_json: false,
            finish_raw: None,
            refusal: None,
            usage: Usage::default(),
            model: None,
            request_id: None,
            retries: 0,
            joined: OnceLock::new(),
        }
    }

    /// Sets why the reply ended.
    #[must_use]
    pub fn with_finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    /// Sets the tokens used.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// Marks the reply as a refusal in these words.
    #[must_use]
    pub fn with_refusal(self, text: impl Into<String>) -> Self {
        Self { refusal: Some(text.into()), finish: Finish::Refusal, ..self }
    }

    /// The answer's text, without reasoning or refusals; empty if there is none.
    pub fn text(&self) -> &str {
        if let Some(joined) = self.joined.get() {
            return joined;
        }
        match self.message.text() {
            std::borrow::Cow::Borrowed(text) => text,
            std::borrow::Cow::Owned(text) => self.joined.get_or_init(|| text),
        }
    }

    /// The tool calls, in order.
    pub fn tool_calls(&self) -> Vec<&ToolCall> {
        self.message.tool_calls().collect()
    }

    /// Why the reply ended.
    pub fn finish(&self) -> Finish {
        self.finish
    }

    /// Whether the reply was cut short. Some providers label such a reply as finished.
    pub fn is_truncated(&self) -> bool {
        self.truncated || self.finish == Finish::Length
    }

    /// Why the reply ended, in the provider's word.
    pub fn finish_raw(&self) -> Option<&str> {
        self.finish_raw.as_deref()
    }

    /// The model's words when it declined, on the wires that set them apart.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// The tokens used.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// The model that answered, as the provider names it.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// The provider's id for the request.
    pub fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    /// How many network retries came before this reply.
    pub fn retries(&self) -> u32 {
        self.retries
    }

    /// The reply as a turn of the conversation, with the reasoning that must be sent back.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// As [`message`](Self::message), without a copy.
    pub fn into_message(self) -> Message {
        self.message
    }

    /// The deltas that would have streamed this reply, [`Delta::Done`] last.
    pub(crate) fn into_deltas(self) -> Vec<Delta> {
        let mut deltas = Vec::new();
        let mut index = 0;
        for part in &self.message.parts {
            match part {
                Part::Text(text) => deltas.push(Delta::Text(text.clone())),
                Part::ToolCall(call) => {
                    deltas.push(Delta::ToolCall { index, name: call.name.clone() });
                    deltas.push(Delta::Arguments { index, text: call.arguments.clone() });
                    index += 1;
                }
                _ => {}
            }
        }
        deltas.push(Delta::Done(Box::new(self)));
        deltas
    }
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        Self::new([text.into()])
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self::new([text.into()])
    }
}

impl From<ToolCall> for Reply {
    fn from(call: ToolCall) -> Self {
        Self::new([call.into()])
    }
}

impl Usage {
    /// So many tokens in and out.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// Input and output together.
    pub fn total(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cached: self.cached.saturating_add(other.cached),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}

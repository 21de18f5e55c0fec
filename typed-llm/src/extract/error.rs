//! Why an extraction gave no value.

use std::error::Error;
use std::fmt;

use super::record::Record;
use super::{Attempt, AttemptOutcome, InvalidReply, ToolRun};
use crate::model::{Message, ModelError, ModelErrorKind, Usage};
use crate::parse::Issue;
use crate::rules::shorten;

/// The most characters of a model's or tool's text that an error shows.
const EXCERPT_CHARS: usize = 200;

/// Why an extraction gave no value, with all that happened before.
///
/// `Display` and `Debug` show paths and short excerpts; whole replies are behind
/// [`replies`](Self::replies).
#[derive(Clone)]
pub struct ExtractError(Box<(Failure, Record)>);

/// The kinds of [`ExtractError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExtractErrorKind {
    /// Nothing was sent: the input, the schema, a tool or an option cannot work.
    Setup,
    /// No reply held a valid value: see [`ExtractError::issues`].
    Invalid,
    /// Asked for a missing field, the model said that the input does not hold it.
    Declined,
    /// The model refused the task.
    Refusal,
    /// The provider's filter blocked the input or the reply.
    ContentFilter,
    /// The reply was cut off at the token limit.
    TokenLimit,
    /// The reply ended for another reason than that the model had finished, or for none.
    Unfinished,
    /// A request failed: see [`ExtractError::model_error`].
    Model(ModelErrorKind),
    /// The run took longer than its `timeout`.
    Timeout,
    /// The run used its `max_total_tokens`.
    TokenBudget,
    /// The model still called tools after `max_tool_steps` replies.
    ToolSteps,
    /// A tool or the `before_tool` hook ended the run.
    ToolStopped,
    /// A tool panicked.
    ToolPanicked,
    /// A tool took longer than `tool_timeout`.
    ToolTimeout,
}

/// An error before the record joins it.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub kind: ExtractErrorKind,
    pub message: String,
}

impl Failure {
    pub fn new(kind: ExtractErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn setup(message: impl fmt::Display) -> Self {
        Self::new(ExtractErrorKind::Setup, message)
    }

    pub fn with(self, record: Record) -> ExtractError {
        ExtractError(Box::new((self, record)))
    }
}

impl ExtractError {
    /// What went wrong.
    pub fn kind(&self) -> ExtractErrorKind {
        self.0.0.kind
    }

    /// What was wrong with the last invalid reply, if there was one.
    pub fn invalid_reply(&self) -> Option<&InvalidReply> {
        self.attempts().iter().rev().find_map(|attempt| match &attempt.outcome {
            AttemptOutcome::Invalid(invalid) => Some(invalid),
            _ => None,
        })
    }

    /// The issues of the last invalid reply, each with its path.
    pub fn issues(&self) -> &[Issue] {
        self.invalid_reply().map_or(&[], InvalidReply::issues)
    }

    /// The provider's error, with its message and request id, if the last request failed.
    pub fn model_error(&self) -> Option<&ModelError> {
        match &self.attempts().last()?.outcome {
            AttemptOutcome::Failed(error) => Some(error),
            AttemptOutcome::Invalid(InvalidReply::Rejected(error)) => Some(error),
            _ => None,
        }
    }

    /// The raw text of every reply, as [`Attempt::raw`] gives it.
    pub fn replies(&self) -> Vec<String> {
        self.attempts().iter().filter_map(Attempt::raw).collect()
    }

    /// Every request, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.0.1.attempts
    }

    /// The conversation so far. Every call in it has an answer, so it can be sent again.
    pub fn messages(&self) -> &[Message] {
        &self.0.1.messages
    }

    /// The tokens of all attempts.
    pub fn usage(&self) -> Usage {
        self.0.1.usage
    }

    /// Every call to one of the caller's tools, and whether it ran.
    pub fn tool_runs(&self) -> &[ToolRun] {
        &self.0.1.tool_runs
    }
}

impl fmt::Display for ExtractError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0.message)
    }
}

impl fmt::Debug for ExtractError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ExtractError({:?}: {self})", self.kind())
    }
}

impl Error for ExtractError {
    // The message already holds the provider's error, so the chain goes on from its cause.
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.model_error()?.source()
    }
}

/// Someone else's text, short and harmless to a terminal.
pub(super) fn excerpt(text: &str) -> String {
    shorten(text, EXCERPT_CHARS)
}

//! What a run leaves behind, whether it succeeds or fails.

use std::fmt;
use std::time::Duration;

use super::{InvalidReply, Strategy, ToolRun};
use crate::model::{Message, ModelError, Reply, Usage};
use crate::parse::{Quote, Repair};

/// A valid value, with the record of how it was got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Extraction<T> {
    /// The value.
    pub value: T,
    /// The input and every turn after it, without the instructions that the options add. Append a
    /// message and pass them as the next input to continue the conversation.
    pub messages: Vec<Message>,
    /// Every request, in order.
    pub attempts: Vec<Attempt>,
    /// The tokens of all attempts.
    pub usage: Usage,
    /// What the parser tidied in the accepted answer.
    pub repairs: Vec<Repair>,
    /// Where each `verbatim` value stands in [`Input::text`](super::Input::text).
    pub quotes: Vec<Quote>,
    /// Every call to one of the caller's tools, in order.
    pub tool_runs: Vec<ToolRun>,
}

impl<T> Extraction<T> {
    /// The raw text of every reply, as [`Attempt::raw`] gives it.
    pub fn replies(&self) -> Vec<String> {
        self.attempts.iter().filter_map(Attempt::raw).collect()
    }

    /// Changes the value and keeps the record.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Extraction<U> {
        let Self { value, messages, attempts, usage, repairs, quotes, tool_runs } = self;
        Extraction { value: change(value), messages, attempts, usage, repairs, quotes, tool_runs }
    }
}

/// One request and what came of it. Network retries are part of it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Attempt {
    /// How the model was asked; never [`Strategy::Auto`].
    pub strategy: Strategy,
    /// How long the request took.
    pub time: Duration,
    /// The tokens that it used.
    pub usage: Usage,
    /// The reply, or as much of a streamed one as had come. `None` if there was none.
    pub reply: Option<Reply>,
    /// What the reply led to.
    pub outcome: AttemptOutcome,
}

/// What came of an [`Attempt`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AttemptOutcome {
    /// The reply held the value.
    Answered,
    /// The model called tools.
    CalledTools,
    /// The reply held no valid value.
    Invalid(InvalidReply),
    /// The value was valid, but an unknown key may have been meant for an absent field, so the
    /// model was asked once more.
    Doubted,
    /// The model said that the input does not hold what is missing.
    Declined,
    /// The reply was a refusal, was filtered or was cut off, or the run's time ran out.
    Stopped,
    /// The request failed. Under [`Strategy::Auto`] the next attempt may use another mechanism.
    Failed(ModelError),
}

impl Attempt {
    /// The reply as the model wrote it: its text, then the arguments of each call, a line each.
    pub fn raw(&self) -> Option<String> {
        let reply = self.reply.as_ref()?;
        let arguments = reply.message().tool_calls().map(|call| call.arguments.as_str());
        let pieces = [reply.text()].into_iter().chain(reply.refusal()).chain(arguments);
        Some(pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n"))
    }
}

/// Leaves out the reply, which may be long or private.
impl fmt::Debug for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attempt")
            .field("strategy", &self.strategy)
            .field("time", &self.time)
            .field("usage", &self.usage)
            .field("outcome", &self.outcome)
            .finish_non_exhaustive()
    }
}

/// The part of the record that an error keeps too.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub messages: Vec<Message>,
    pub attempts: Vec<Attempt>,
    pub usage: Usage,
    pub tool_runs: Vec<ToolRun>,
}

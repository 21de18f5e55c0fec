//! The line from the loop to the typed stream that polls it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use super::{InvalidReply, ToolRun};
use crate::model::{ModelError, ToolCall};
use crate::parse::{ParseError, Parser};

/// Why what a stream has shown of the answer no longer holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Restart {
    /// The reply was invalid, and a repair follows.
    Invalid(InvalidReply),
    /// The reply broke off, and the request is sent again.
    Interrupted(ModelError),
    /// It was not the answer after all: the model went on to call tools, gave its answer
    /// elsewhere, or is asked about an unknown key.
    Superseded,
}

pub(super) enum Signal {
    /// An answer begins. `watched` asks for its first certain issue.
    Begin {
        parser: Box<Parser>,
        watched: bool,
    },
    Text(String),
    Restart(Restart),
    ToolCall(ToolCall),
    ToolResult(ToolRun),
}

#[derive(Default)]
struct State {
    signals: VecDeque<Signal>,
    issue: Option<ParseError>,
}

#[derive(Default)]
pub(super) struct Feed(Mutex<State>);

impl Feed {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, signal: Signal) {
        self.state().signals.push_back(signal);
    }

    /// Waits until the stream has taken every signal. No waker is needed: the stream looks for
    /// signals after each poll of the loop, and polls again once it has taken them.
    pub async fn flush(&self) {
        let taken = |_: &mut std::task::Context<'_>| {
            if self.state().signals.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        };
        std::future::poll_fn(taken).await;
    }

    pub fn pop(&self) -> Option<Signal> {
        self.state().signals.pop_front()
    }

    pub fn report(&self, issue: ParseError) {
        self.state().issue = Some(issue);
    }

    pub fn take_issue(&self) -> Option<ParseError> {
        self.state().issue.take()
    }
}

//! Why a reply holds no value, and what to do about it.

use std::fmt;
use std::sync::Arc;

use super::error::excerpt;
use crate::model::ModelError;
use crate::parse::{Issue, ParseError};

/// Why a reply holds no valid value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum InvalidReply {
    /// The answer is malformed or breaks the type's rules, or there is prose in its place.
    Parse(ParseError),
    /// The reply has neither text nor calls, where text was due.
    Empty,
    /// The reply is prose that ran on to the token limit, with no sign of an answer.
    CutOffProse,
    /// The reply gives this many answers, and they differ.
    SeveralAnswers(usize),
    /// The reply calls a tool of this name, though the run has no tools.
    UnknownTool(String),
    /// The provider itself found the output invalid, and withheld it.
    Rejected(ModelError),
}

impl InvalidReply {
    /// Every problem that the parser found, with its path.
    pub fn issues(&self) -> &[Issue] {
        match self {
            Self::Parse(error) => error.issues(),
            _ => &[],
        }
    }

    /// The problems in words for a model. `Display` is a shorter form.
    pub fn feedback(&self) -> String {
        match self {
            Self::Parse(error) => error.feedback(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for InvalidReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parse(error) => error.fmt(f),
            Self::Empty => f.write_str("the reply is empty"),
            Self::CutOffProse => f.write_str("the reply is prose, cut off at the token limit"),
            Self::SeveralAnswers(count) => {
                write!(f, "the reply gives {count} different answers, where exactly one is due")
            }
            Self::UnknownTool(name) => write!(f, "there is no tool named `{}`", excerpt(name)),
            Self::Rejected(error) => f.write_str(&excerpt(error.message())),
        }
    }
}

impl std::error::Error for InvalidReply {}

/// The function of [`OnInvalid::Call`].
pub type InvalidHandler = dyn Fn(&InvalidReply) -> Option<String> + Send + Sync;

/// What to do after an invalid reply, while repairs are left.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum OnInvalid {
    /// Tell the model every issue.
    #[default]
    SendIssues,
    /// Send this text exactly as given.
    Message(String),
    /// Send the text that the function returns, or stop if it returns `None`.
    Call(Arc<InvalidHandler>),
    /// Fail at once.
    Fail,
}

impl OnInvalid {
    /// Sends `text` exactly as given.
    pub fn message(text: impl Into<String>) -> Self {
        Self::Message(text.into())
    }

    /// Sends the text that `decide` returns, or stops if it returns `None`.
    pub fn call(decide: impl Fn(&InvalidReply) -> Option<String> + Send + Sync + 'static) -> Self {
        Self::Call(Arc::new(decide))
    }
}

impl fmt::Debug for OnInvalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SendIssues => f.write_str("SendIssues"),
            Self::Message(text) => f.debug_tuple("Message").field(text).finish(),
            Self::Call(_) => f.write_str("Call(..)"),
            Self::Fail => f.write_str("Fail"),
        }
    }
}

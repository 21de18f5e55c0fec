//! What a reply turns out to be.

use crate::extract::InvalidReply;
use crate::extract::answer::Answer;
use crate::extract::patch::Draft;
use crate::model::ToolCall;

pub(super) enum Verdict<'r> {
    Answer(Candidate<'r>),
    Calls(Turn<'r>),
    Invalid(Flaw<'r>),
    Declined,
}

pub(super) struct Candidate<'r> {
    pub answer: Answer,
    /// Kept only where a stream or a tool call may need it.
    pub draft: Option<Draft<'r>>,
}

pub(super) struct Flaw<'r> {
    pub invalid: InvalidReply,
    /// The answer that the issues are in, if there is just one.
    pub draft: Option<Draft<'r>>,
    /// Whether the reply shows no sign of the mechanism that was asked for.
    pub ignored: bool,
}

impl Flaw<'_> {
    pub fn new(invalid: InvalidReply) -> Self {
        Self { invalid, draft: None, ignored: false }
    }
}

impl<'r> From<Flaw<'r>> for Verdict<'r> {
    fn from(flaw: Flaw<'r>) -> Self {
        Self::Invalid(flaw)
    }
}

/// The calls of one reply.
pub(super) struct Turn<'r> {
    pub calls: Vec<ToolCall>,
    /// Whether they were written in the reply's text.
    pub prompted: bool,
    /// An answer in the same reply.
    pub beside: Option<Box<Verdict<'r>>>,
    pub cut_off: bool,
}

impl<'r> Turn<'r> {
    pub fn native(calls: Vec<&ToolCall>, beside: Option<Verdict<'r>>) -> Self {
        let calls = calls.into_iter().cloned().collect();
        Self { calls, prompted: false, beside: beside.map(Box::new), cut_off: false }
    }
}

/// A call's arguments. Providers spell "none" as nothing or as `null`.
pub(super) fn arguments(call: &ToolCall) -> &str {
    if matches!(call.arguments.trim(), "" | "null") { "{}" } else { &call.arguments }
}

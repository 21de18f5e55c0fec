//! Gathers what a decoder finds into a reply, and into deltas when the reply is streamed.

use std::borrow::Cow;
use std::collections::VecDeque;

use serde::de::IgnoredAny;

use crate::model::{
    Delta, Finish, ModelError, ModelErrorKind, Part, ReasoningBlock, Reply, ToolCall, Usage,
};

pub(in crate::model) struct Assembler {
    maker: &'static str,
    streamed: bool,
    parts: Vec<Part>,
    /// Where each call is in `parts`.
    calls: Vec<usize>,
    refusal: String,
    reason: Option<String>,
    model: Option<String>,
    /// `None` when nobody listens.
    pub deltas: Option<VecDeque<Delta>>,
    pub usage: Usage,
    /// Set where the reason alone does not show that the reply was cut short.
    pub truncated: bool,
    /// Whether the provider blocked the input.
    pub blocked: bool,
    /// Whether the server has shown itself to be Ollama.
    pub is_ollama: bool,
    /// The provider's remark on why the reply ended.
    pub remark: Option<String>,
    /// Whether the stream's last event has come.
    pub ended: bool,
    /// The bytes held, here and in the decoder.
    pub size: usize,
}

impl Assembler {
    pub fn new(maker: &'static str, streamed: bool) -> Self {
        Self {
            maker,
            streamed,
            parts: Vec::new(),
            calls: Vec::new(),
            refusal: String::new(),
            reason: None,
            model: None,
            deltas: streamed.then(VecDeque::new),
            usage: Usage::default(),
            truncated: false,
            blocked: false,
            is_ollama: false,
            remark: None,
            ended: false,
            size: 0,
        }
    }

    fn emit(&mut self, text: &str, delta: impl FnOnce(String) -> Delta) {
        self.size += text.len();
        if let Some(deltas) = self.deltas.as_mut().filter(|_| !text.is_empty()) {
            deltas.push_back(delta(text.into()));
        }
    }

    fn push(&mut self, part: Part) {
        self.size += size_of::<Part>();
        self.parts.push(part);
    }

    pub fn text<'a>(&mut self, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        self.emit(&text, Delta::Text);
        match self.parts.last_mut() {
            _ if text.is_empty() => {}
            Some(Part::Text(last)) => append(last, text),
            _ => self.push(Part::Text(text.into())),
        }
    }

    /// Keeps the next text apart from the last, as the provider did.
    pub fn begin_text(&mut self) {
        self.push(Part::Text(String::new()));
    }

    /// Reasoning to show. What must be sent back goes to [`keep`](Self::keep).
    pub fn thought(&mut self, text: &str) {
        self.emit(text, Delta::Reasoning);
    }

    pub fn refusal(&mut self, text: &str) {
        self.size += text.len();
        self.refusal.push_str(text);
    }

    /// Begins a call and returns its position among the calls.
    pub fn call(&mut self, id: &str, name: &str) -> usize {
        let index = self.calls.len();
        self.calls.push(self.parts.len());
        self.push(ToolCall::new(id, name, "").into());
        self.size += id.len() + name.len();
        if let Some(deltas) = &mut self.deltas {
            deltas.push_back(Delta::ToolCall { index, name: name.into() });
        }
        index
    }

    pub fn call_at(&mut self, index: usize) -> Option<&mut ToolCall> {
        match self.parts.get_mut(*self.calls.get(index)?) {
            Some(Part::ToolCall(call)) => Some(call),
            _ => None,
        }
    }

    pub fn arguments<'a>(&mut self, index: usize, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        self.emit(&text, |text| Delta::Arguments { index, text });
        if let Some(call) = self.call_at(index) {
            append(&mut call.arguments, text);
        }
    }

    /// Gives a call its whole arguments, unless they already came in pieces.
    pub fn arguments_if_none(&mut self, index: usize, text: &str) {
        if self.call_at(index).is_some_and(|call| call.arguments.is_empty()) {
            self.arguments(index, text);
        }
    }

    /// Keeps something that the provider wants back in the next request.
    pub fn keep(&mut self, kind: &'static str, data: String) {
        self.size += data.len();
        let block = ReasoningBlock { provider: self.maker.into(), kind: kind.into(), data };
        self.push(Part::Reasoning(block));
    }

    /// A normal end does not undo an earlier one that was not.
    pub fn reason(&mut self, reason: &str) {
        let is_news = self.reason.is_none() || !is_normal(reason);
        if !reason.is_empty() && is_news {
            self.reason = Some(reason.into());
        }
    }

    pub fn model(&mut self, model: &str) {
        if self.model.is_none() && !model.is_empty() {
            self.model = Some(model.into());
        }
    }

    /// Notes that a server which was asked for a stream has sent a whole body.
    pub fn came_whole(&mut self) {
        (self.streamed, self.ended) = (false, true);
    }

    /// Whether the provider has said that the reply is over.
    pub fn is_complete(&self) -> bool {
        self.ended || self.reason.is_some()
    }

    /// Forgets the content, for a wire whose last event repeats it all. Deltas go on only if
    /// there were none yet.
    pub fn restart(&mut self, refill: impl FnOnce(&mut Self)) {
        let muted = if self.parts.is_empty() { None } else { self.deltas.take() };
        (self.parts, self.calls, self.refusal, self.size) = Default::default();
        refill(self);
        self.deltas = self.deltas.take().or(muted);
    }

    pub fn finish(&mut self) -> Result<Reply, ModelError> {
        let mut parts = std::mem::take(&mut self.parts);
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        let mut reply = Reply::new(parts).with_usage(self.usage);
        let reason = self.reason.as_deref().unwrap_or_default();
        let fail = |kind| {
            let mut error = ModelError::new(kind, format!("the reply ended with `{reason}`"));
            (error.0.code, error.0.usage) = (Some(reason.into()), self.usage);
            error
        };
        reply.finish = match reason {
            _ if !self.refusal.is_empty() => Finish::Refusal,
            _ if self.blocked => Finish::ContentFilter,
            _ if is_normal(reason) => reply.finish,
            "length"
            | "model_length"
            | "max_output_tokens"
            | "max_tokens"
            | "model_context_window_exceeded"
            | "MAX_TOKENS" => Finish::Length,
            "refusal" => Finish::Refusal,
            "content_filter"
            | "content_filtered"
            | "sensitive"
            | "IMAGE_PROHIBITED_CONTENT"
            | "SAFETY"
            | "RECITATION"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "MODEL_ARMOR"
            | "IMAGE_SAFETY"
            | "JAILBREAK"
            | "LANGUAGE" => Finish::ContentFilter,
            "error" | "network_error" | "failed" | "abort" | "insufficient_system_resource" => {
                return Err(fail(ModelErrorKind::Server));
            }
            // Anthropic's advice is to discard the reply and send the same request again.
            "schema_enforcement_failed" => {
                return Err(fail(ModelErrorKind::InvalidGeneration).with_retryable(true));
            }
            "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" => {
                let mut error = fail(ModelErrorKind::InvalidGeneration);
                error.0.generation = self.remark.take();
                return Err(error);
            }
            _ => Finish::Other,
        };
        // A whole body needs no reason. A stream that gives none may just have been closed.
        let is_doubtful = reply.finish == Finish::Other && (!reason.is_empty() || self.streamed);
        let is_cut = self.truncated || (is_doubtful && !is_closed(&reply));
        reply.truncated =
            is_cut && !matches!(reply.finish, Finish::Refusal | Finish::ContentFilter);
        reply.whole_only_as_json = is_doubtful && !is_cut && reply.tool_calls().is_empty();
        reply.refusal = Some(std::mem::take(&mut self.refusal)).filter(|text| !text.is_empty());
        (reply.finish_raw, reply.model) = (self.reason.take(), self.model.take());
        Ok(reply)
    }
}

/// A whole reply comes as one piece, which is then never copied.
fn append(whole: &mut String, piece: Cow<'_, str>) {
    if whole.is_empty() { *whole = piece.into() } else { whole.push_str(&piece) }
}

fn is_normal(reason: &str) -> bool {
    const NORMAL: [&str; 11] = [
        "stop",
        "tool_calls",
        "completed",
        "end_turn",
        "stop_sequence",
        "tool_use",
        "function_call",
        "complete",
        "end",
        "eos",
        "eos_token",
    ];
    NORMAL.iter().any(|normal| normal.eq_ignore_ascii_case(reason))
}

/// Whether the reply shows by itself that nothing of it is missing.
fn is_closed(reply: &Reply) -> bool {
    let is_json = |text: &str| {
        let json = text.trim().trim_matches('`').trim_start_matches("json").trim_start();
        json.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(json).is_ok()
    };
    match &reply.tool_calls()[..] {
        // After prose or in loose syntax, it is for the parser to see that the object is whole.
        [] => {
            is_json(reply.text())
                || reply.text().trim_end().trim_end_matches('`').trim_end().ends_with('}')
        }
        calls => calls.iter().all(|call| is_json(&call.arguments)),
    }
}

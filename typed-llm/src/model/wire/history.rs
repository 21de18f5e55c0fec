//! Makes any conversation valid to send, whichever model or wire it came from.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::Target;
use crate::model::{Media, Message, Part, Request, Role, ToolCall};

/// Whether the model said anything. Providers refuse an empty turn, and reasoning that leads nowhere.
pub(super) fn is_sendable(message: &Message) -> bool {
    message.role != Role::Assistant || message.parts.iter().any(is_substance)
}

pub(super) fn is_substance(part: &Part) -> bool {
    match part {
        Part::Text(text) => !text.trim_start().is_empty(),
        Part::Reasoning(_) => false,
        _ => true,
    }
}

/// The system texts, for the wires that keep them apart from the turns.
pub(super) fn system_texts(request: &Request) -> impl Iterator<Item = Cow<'_, str>> {
    let system = request.messages.iter().filter(|message| message.role == Role::System);
    system.map(Message::text).filter(|text| !text.trim_start().is_empty())
}

/// Calls `turn` for each run of messages from one side, with whether that side is the model.
pub(super) fn alternating_turns(request: &Request, mut turn: impl FnMut(bool, &[&Message])) {
    let sent = request.messages.iter().filter(|m| m.role != Role::System && is_sendable(m));
    let from_model = |message: &Message| message.role == Role::Assistant;
    for run in sent.collect::<Vec<_>>().chunk_by(|a, b| from_model(a) == from_model(b)) {
        turn(from_model(run[0]), run);
    }
}

/// A call's arguments as a JSON object, since most servers parse those in the history.
pub(in crate::model) fn object_arguments(call: &ToolCall) -> Cow<'_, RawValue> {
    let text = call.arguments.trim();
    let substitute = match serde_json::from_str::<&RawValue>(text) {
        Ok(object) if text.starts_with('{') => return Cow::Borrowed(object),
        _ if matches!(text, "" | "null") => serde_json::json!({}),
        _ => serde_json::json!({ "invalid_arguments": text }),
    };
    Cow::Owned(serde_json::value::to_raw_value(&substitute).expect("a JSON value serialises"))
}

/// Numbers the calls that came without an id, and their results likewise.
#[derive(Default)]
pub(super) struct CallIds {
    calls: usize,
    results: usize,
}

impl CallIds {
    pub fn call<'a>(&mut self, id: &'a str) -> Cow<'a, str> {
        or_next(id, &mut self.calls)
    }

    pub fn result<'a>(&mut self, id: &'a str) -> Cow<'a, str> {
        or_next(id, &mut self.results)
    }
}

fn or_next<'a>(id: &'a str, count: &mut usize) -> Cow<'a, str> {
    if !id.is_empty() {
        return id.into();
    }
    *count += 1;
    // Mistral wants nine letters and digits.
    format!("call{count:05}").into()
}

impl Target {
    /// The data of `part`, if it is reasoning of this kind that came from this provider.
    pub(super) fn echo<'a>(&self, part: &'a Part, kind: &str) -> Option<&'a str> {
        match part {
            Part::Reasoning(block) if block.kind == kind && block.provider == self.maker() => {
                Some(&block.data)
            }
            _ => None,
        }
    }

    /// As [`echo`](Self::echo), for data that is JSON. A stored conversation may have been edited.
    pub(super) fn echo_json<'a>(&self, part: &'a Part, kind: &str) -> Option<&'a RawValue> {
        serde_json::from_str(self.echo(part, kind)?).ok()
    }

    /// The provider's name without its wire.
    pub fn maker(&self) -> &'static str {
        self.provider.name.split('-').next().unwrap_or_default()
    }
}

/// Media as a URL, with a `data:` URL for inline content.
pub(super) fn as_url(media: &Media) -> Cow<'_, str> {
    match media {
        Media::Url(url) => url.into(),
        Media::Inline { media_type, base64 } => format!("data:{media_type};base64,{base64}").into(),
    }
}

pub(super) fn non_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

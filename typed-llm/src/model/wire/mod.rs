//! The four protocols: a request to bytes, and bytes to a reply. Nothing here touches the network.

mod anthropic;
mod assembler;
mod chat;
mod failure;
mod gemini;
mod history;
mod json;
mod responses;

use serde_json::{Map, Value};

pub(super) use assembler::Assembler;
pub(super) use failure::Failure;
pub(super) use history::object_arguments;
pub(super) use json::JsonWriter;

use super::provider::{ModelName, Provider};
use super::quirks::{PdfForm, Wire};
use super::{
    Media, Message, ModelError, ModelErrorKind, OutputFormat, Part, Reasoning, Request, Role,
};

/// The model that a request is written for.
pub(super) struct Target {
    pub provider: &'static Provider,
    /// As the user wrote it.
    pub model: String,
    pub name: ModelName,
}

/// Why a body gave no reply.
pub(super) enum Fault {
    Malformed(serde_json::Error),
    /// It is an error in the provider's form, which [`Failure`] reads.
    Reported,
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error)
    }
}

/// Reads one reply into an [`Assembler`].
pub(super) trait Decoder: Send {
    /// Reads a whole body.
    fn body(&mut self, json: &str, out: &mut Assembler) -> Result<(), Fault>;

    /// Reads the data of one server-sent event.
    fn event(&mut self, data: &str, out: &mut Assembler) -> Result<(), Fault>;

    /// Adds what was held back until the end.
    fn end(&mut self, _: &mut Assembler) {}
}

impl Target {
    /// The path below the base URL, in segments.
    pub fn path(&self, stream: bool) -> Vec<String> {
        let method = if stream { "streamGenerateContent" } else { "generateContent" };
        let gemini = format!("{}:{method}", self.model.trim_start_matches("models/"));
        let segments: &[&str] = match self.provider.wire {
            Wire::Chat => &["chat", "completions"],
            Wire::Responses => &["responses"],
            Wire::Anthropic => &["v1", "messages"],
            Wire::Gemini => &["v1beta", "models", &gemini],
        };
        segments.iter().map(|&segment| segment.into()).collect()
    }

    pub fn decoder(&self) -> Box<dyn Decoder> {
        match self.provider.wire {
            Wire::Chat => Box::<chat::ChatDecoder>::default(),
            Wire::Responses => Box::<responses::ResponsesDecoder>::default(),
            Wire::Anthropic => Box::<anthropic::AnthropicDecoder>::default(),
            Wire::Gemini => Box::new(gemini::GeminiDecoder),
        }
    }

    pub fn encode(&self, request: &Request, stream: bool) -> Result<Vec<u8>, ModelError> {
        self.check(request)?;
        let write = match self.provider.wire {
            Wire::Chat => chat::write,
            Wire::Responses => responses::write,
            Wire::Anthropic => anthropic::write,
            Wire::Gemini => gemini::write,
        };
        let body = JsonWriter::document(size_hint(request), |w| write(w, self, request, stream));
        if request.options.extra_body.is_empty() {
            return Ok(body);
        }
        let patched = serde_json::from_slice(&body).and_then(|mut body| {
            merge(&mut body, &request.options.extra_body);
            serde_json::to_vec(&body)
        });
        patched.map_err(|error| refuse(format!("cannot add `extra_body` to the request: {error}")))
    }

    /// Refuses what the wire would otherwise have to drop.
    fn check(&self, request: &Request) -> Result<(), ModelError> {
        let Provider { name, wire, chat, .. } = self.provider;
        let options = &request.options;
        if [options.temperature, options.top_p].iter().flatten().any(|value| !value.is_finite()) {
            return Err(refuse("`temperature` and `top_p` must be finite".into()));
        }
        if *wire == Wire::Anthropic {
            anthropic::check(request)?;
        }
        if *wire == Wire::Responses && !options.stop.is_empty() {
            return Err(refuse("the Responses wire has no stop texts".into())
                .with_advice("Leave `stop` unset, or use `openai-chat:`"));
        }
        for (index, Message { role, parts }) in request.messages.iter().enumerate() {
            for part in parts {
                let owner = match part {
                    Part::Pdf(Media::Url(_))
                        if *wire == Wire::Chat && chat.pdf == PdfForm::File =>
                    {
                        return Err(refuse(format!("{name} takes no PDF by URL on this wire"))
                            .with_advice("Pass its bytes with `Part::pdf` or `Part::file`"));
                    }
                    Part::Text(_) if *role != Role::Tool => *role,
                    Part::Text(_) | Part::Image(_) | Part::Pdf(_) => Role::User,
                    Part::ToolCall(_) | Part::Reasoning(_) => Role::Assistant,
                    Part::ToolResult(_) => Role::Tool,
                };
                if owner != *role {
                    return Err(refuse(format!(
                        "message {index} has the role {role:?}, but a part that needs {owner:?}"
                    )));
                }
            }
        }
        Ok(())
    }
}

fn refuse(message: String) -> ModelError {
    ModelError::new(ModelErrorKind::Config, message)
}

/// Enough for most bodies, so that a long history or a PDF is not copied as the buffer grows.
fn size_hint(request: &Request) -> usize {
    let parts = request.messages.iter().flat_map(|message| &message.parts).map(|part| match part {
        Part::Text(text) => text.len(),
        Part::Image(Media::Inline { base64, .. }) | Part::Pdf(Media::Inline { base64, .. }) => {
            base64.len()
        }
        Part::Image(_) | Part::Pdf(_) => 0,
        Part::ToolCall(call) => call.arguments.len(),
        Part::ToolResult(result) => result.content.len(),
        Part::Reasoning(block) => block.data.len(),
    });
    let tools = request.tools.iter().map(|tool| tool.parameters.get().len());
    let schema = match &request.output {
        OutputFormat::Schema { schema, .. } => schema.get().len(),
        _ => 0,
    };
    parts.chain(tools).map(|size| size + size / 16 + 128).sum::<usize>() + schema + 256
}

/// JSON Merge Patch, RFC 7396.
fn merge(target: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (target.get_mut(key), value) {
            (_, Value::Null) => drop(target.shift_remove(key)),
            (Some(Value::Object(inner)), Value::Object(patch)) => merge(inner, patch),
            _ => drop(target.insert(key.clone(), value.clone())),
        }
    }
}

impl Reasoning {
    /// The effort as most wires spell it.
    fn effort(self) -> &'static str {
        match self {
            Self::Off | Self::Budget(0) => "none",
            Self::Low | Self::Budget(..=2048) => "low",
            Self::Medium | Self::Budget(..=8192) => "medium",
            Self::High | Self::Budget(_) => "high",
        }
    }

    /// The effort as a number of tokens.
    fn tokens(self) -> u32 {
        match self {
            Self::Off => 0,
            Self::Low => 1024,
            Self::Medium => 4096,
            Self::High => 16_384,
            Self::Budget(tokens) => tokens,
        }
    }
}

/// `Off` is the least that a model accepts: before GPT-5.1, none can stop reasoning.
fn openai_effort(model: &ModelName, reasoning: Reasoning) -> &'static str {
    match (reasoning.effort(), model.text.as_bytes()) {
        ("none", [b'o', b'1'..=b'9', ..]) => "low",
        ("none", _) if model.has(&["gpt-oss"]) => "low",
        ("none", [b'g', b'p', b't', ..]) if model.version == (5, 0) => "minimal",
        (effort, _) => effort,
    }
}

//! A conversation, in a form that every wire can send and that a user can store.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use serde::{Deserialize, Serialize};

use super::{ModelError, ModelErrorKind};

/// One turn of a conversation. It serialises, so a conversation can be stored and continued.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What is said, in order.
    pub parts: Vec<Part>,
}

/// Who speaks in a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Instructions from the application.
    System,
    /// The input.
    User,
    /// The model.
    Assistant,
    /// The answer to a tool call.
    Tool,
}

/// A piece of a [`Message`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture.
    Image(Media),
    /// A PDF document.
    Pdf(Media),
    /// The model asks for a tool.
    ToolCall(ToolCall),
    /// What a tool answered.
    ToolResult(ToolResult),
    /// The model's reasoning, kept only to be sent back.
    Reasoning(ReasoningBlock),
}

/// Where an image or a PDF is.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Media {
    /// The provider fetches it; this library never does.
    Url(String),
    /// It travels in the request.
    Inline {
        /// For example `image/png`.
        media_type: String,
        /// The content in standard Base64, shared between clones.
        base64: Arc<str>,
    },
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's id for the call; empty if it gave none.
    #[serde(default)]
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments as the model wrote them, which may be empty, `null` or invalid JSON.
    pub arguments: String,
}

/// The answer to a [`ToolCall`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The id of the call. Calls without one are answered in order.
    #[serde(default)]
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// What the model is told.
    pub content: String,
    /// Whether `content` describes a failure.
    #[serde(default)]
    pub is_error: bool,
}

/// Reasoning or a signature that a provider wants back unchanged. No other provider gets it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReasoningBlock {
    pub(crate) provider: Cow<'static, str>,
    pub(crate) kind: Cow<'static, str>,
    pub(crate) data: String,
}

impl Message {
    /// A message of any parts.
    pub fn new(role: Role, parts: impl IntoIterator<Item = Part>) -> Self {
        Self { role, parts: parts.into_iter().collect() }
    }

    /// Instructions for the model.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, [Part::Text(text.into())])
    }

    /// Input text. Add pictures and documents with [`with`](Self::with).
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, [Part::Text(text.into())])
    }

    /// Something that the model said earlier.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, [Part::Text(text.into())])
    }

    /// A tool's answer to `call`.
    pub fn tool_result(call: &ToolCall, content: impl Into<String>) -> Self {
        Self::answer(call, content.into(), false)
    }

    /// Tells the model why `call` failed.
    pub fn tool_error(call: &ToolCall, content: impl Into<String>) -> Self {
        Self::answer(call, content.into(), true)
    }

    fn answer(call: &ToolCall, content: String, is_error: bool) -> Self {
        let result = ToolResult { id: call.id.clone(), name: call.name.clone(), content, is_error };
        Self::new(Role::Tool, [Part::ToolResult(result)])
    }

    /// Appends a part.
    #[must_use]
    pub fn with(mut self, part: impl Into<Part>) -> Self {
        self.parts.push(part.into());
        self
    }

    /// The text parts and tool results, joined.
    pub fn text(&self) -> Cow<'_, str> {
        let mut texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::ToolResult(result) => Some(result.content.as_str()),
            _ => None,
        });
        let first = Cow::Borrowed(texts.next().unwrap_or_default());
        texts.fold(first, |joined, text| joined + text)
    }

    /// The tool calls, in order.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

impl Part {
    /// A picture of the given media type, such as `image/png`.
    pub fn image(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::Image(Media::inline(media_type.into(), bytes.as_ref()))
    }

    /// A picture that the provider fetches.
    pub fn image_url(url: impl Into<String>) -> Self {
        Self::Image(Media::from_url(url.into()))
    }

    /// A PDF document.
    pub fn pdf(bytes: impl AsRef<[u8]>) -> Self {
        Self::Pdf(Media::inline("application/pdf".into(), bytes.as_ref()))
    }

    /// A PDF document that the provider fetches.
    pub fn pdf_url(url: impl Into<String>) -> Self {
        Self::Pdf(Media::from_url(url.into()))
    }

    /// Reads a PNG, JPEG, GIF, WebP or PDF file. Its content decides the type, not its name.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let refuse = |why: &dyn fmt::Display| {
            ModelError::new(ModelErrorKind::Config, format!("cannot attach {path:?}: {why}"))
        };
        let bytes = std::fs::read(path).map_err(|error| refuse(&error))?;
        let media_type = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            // Readers accept a PDF header anywhere in the first kilobyte.
            all if all.windows(5).take(1024).any(|w| w == b"%PDF-") => return Ok(Self::pdf(all)),
            _ => return Err(refuse(&"it is not a PNG, JPEG, GIF, WebP or PDF file")),
        };
        Ok(Self::image(media_type, bytes))
    }
}

impl Media {
    fn inline(media_type: String, bytes: &[u8]) -> Self {
        let base64 = base64::engine::general_purpose::STANDARD.encode(bytes).into();
        Self::Inline { media_type, base64 }
    }

    /// Only the OpenAI wires read a `data:` URL, so it is unpacked here.
    fn from_url(url: String) -> Self {
        match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((kind, data)) => Self::Inline { media_type: kind.into(), base64: data.into() },
            None => Self::Url(url),
        }
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => f.debug_tuple("Url").field(url).finish(),
            Self::Inline { media_type, base64 } => {
                write!(f, "Inline({media_type}, {} Base64 characters)", base64.len())
            }
        }
    }
}

impl ToolCall {
    /// A call with its arguments as JSON text.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<ToolCall> for Part {
    fn from(call: ToolCall) -> Self {
        Self::ToolCall(call)
    }
}

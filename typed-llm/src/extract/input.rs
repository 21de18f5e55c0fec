//! What an extraction reads.

use std::sync::Arc;

use super::phrases;
use crate::model::{Message, Part, Role};

/// What an extraction reads: a text, a text with images and PDFs, or a whole conversation.
///
/// ```
/// use typed_llm::{Input, Message, Part};
///
/// let text = Input::from("Salt Road, 2010");
/// let picture = Input::from("Read this receipt.").with(Part::image_url("https://example.com/r.png"));
/// let conversation = Input::from(vec![Message::user("Hello"), Message::assistant("Hello.")]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub(super) messages: Vec<Message>,
}

impl Input {
    /// Adds a text, an image or a PDF to the user's last turn, or as a new turn after the model's.
    #[must_use]
    pub fn with(mut self, part: impl Into<Part>) -> Self {
        match self.messages.last_mut() {
            Some(last) if last.role == Role::User => last.parts.push(part.into()),
            _ => self.messages.push(Message::new(Role::User, [part.into()])),
        }
        self
    }

    /// The user's text parts, joined by line breaks, less an earlier run's repairs and tool
    /// results. `verbatim` fields quote this, and their spans index it.
    pub fn text(&self) -> String {
        user_text(&self.messages)
    }
}

fn user_text(messages: &[Message]) -> String {
    let first_reply = messages.iter().position(|message| message.role == Role::Assistant);
    let (opening, rest) = messages.split_at(first_reply.unwrap_or(messages.len()));
    let turns = opening.iter().chain(rest.iter().filter(|turn| !phrases::is_own(&turn.text())));
    let turns = turns.filter(|message| message.role == Role::User);
    let texts = turns.flat_map(|message| &message.parts).filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// The text that `verbatim` fields quote, if there is any.
pub(super) fn source(messages: &[Message]) -> Option<Arc<str>> {
    Some(user_text(messages))
        .filter(|text| !text.chars().all(|c| c.is_whitespace() || c == '\u{feff}'))
        .map(Arc::from)
}

impl From<Vec<Message>> for Input {
    fn from(messages: Vec<Message>) -> Self {
        Self { messages }
    }
}

impl From<Vec<Part>> for Input {
    fn from(parts: Vec<Part>) -> Self {
        Message::new(Role::User, parts).into()
    }
}

macro_rules! input_from {
    ($([$($generics:tt)*] $from:ty => $convert:expr;)*) => {$(
        impl<$($generics)*> From<$from> for Input {
            fn from(input: $from) -> Self {
                Self::from($convert(input))
            }
        }
    )*};
}

input_from! {
    [] &str => Message::user;
    [] &&str => |text: &&str| Message::user(*text);
    [] String => Message::user;
    [] &String => Message::user;
    [] std::borrow::Cow<'_, str> => Message::user;
    [] Part => |part| vec![part];
    [] Message => |message| vec![message];
    [] &[Message] => <[Message]>::to_vec;
    [] &Vec<Message> => Vec::clone;
    [const N: usize] [Message; N] => Vec::from;
    [const N: usize] [Part; N] => Vec::from;
}

//! Parses a reply as it arrives.

mod fill;
mod follow;
mod items;
mod partial;
mod show;
mod walk;

use std::fmt;
use std::sync::Arc;

use follow::Follower;
pub use partial::{Partial, debug_partial};

use super::plan::Plan;
use super::whole::read;
use super::{Issue, ParseError, Parsed, Parser};
use crate::output::{LlmOutput, Reader};

/// Parses a reply that comes in chunks, and keeps a [`Partial`] of it up to date.
///
/// The work is linear in the reply however it is cut, and [`finish`](Self::finish) gives just what
/// [`parse`](crate::parse()) gives for the whole text.
///
/// ```
/// use typed_llm::{LlmOutput, StreamParser};
///
/// #[derive(LlmOutput)]
/// struct Movie {
///     title: String,
///     year: u16,
/// }
///
/// let mut stream = StreamParser::<Movie>::new();
/// stream.push(r#"{"title": "Salt R"#)?;
/// assert_eq!(stream.partial().as_ref().and_then(|movie| movie.title.as_deref()), Some("Salt R"));
/// stream.push(r#"oad", "year": 2010}"#)?;
/// assert_eq!(stream.finish()?.year, 2010);
/// # Ok::<(), typed_llm::ParseError>(())
/// ```
pub struct StreamParser<T: LlmOutput> {
    text: String,
    parser: Parser,
    plan: Arc<Plan>,
    follower: Follower,
    partial: Partial<T>,
    answer_only: bool,
    too_long: Option<ParseError>,
}

impl Parser {
    /// A parser with these options for a reply that comes in chunks.
    pub fn stream<T: LlmOutput>(&self) -> StreamParser<T> {
        StreamParser::with(self.clone())
    }
}

impl<T: LlmOutput> StreamParser<T> {
    /// With the default options; [`Parser::stream`] gives others.
    pub fn new() -> Self {
        Self::with(Parser::new())
    }

    pub(super) fn with(parser: Parser) -> Self {
        // A run-time schema's partial value is the JSON as it comes, so this is `T`'s own plan.
        let plan = Plan::of::<T>();
        let follower = Follower::new(&parser);
        Self {
            text: String::new(),
            parser,
            plan,
            follower,
            partial: Partial::default(),
            answer_only: false,
            too_long: None,
        }
    }

    /// Says that the chunks hold the answer and nothing else, as tool arguments and native schema
    /// output do. No part can then turn out to be a draft, so [`issues`](Self::issues) fills early.
    #[must_use]
    pub fn answer_only(mut self) -> Self {
        self.answer_only = true;
        self
    }

    /// Takes the next chunk.
    ///
    /// # Errors
    ///
    /// Only past the limit on size or depth: any other fault may lie in a draft.
    pub fn push(&mut self, chunk: &str) -> Result<(), ParseError> {
        if self.too_long.is_none() {
            self.too_long =
                self.parser.check_size(self.text.len().saturating_add(chunk.len())).err();
        }
        if let Some(error) = &self.too_long {
            return Err(error.clone());
        }
        self.text.push_str(chunk);
        self.follower.advance(&self.text, &self.plan, &self.parser, &mut self.partial.0)
    }

    /// What has arrived. It has not been validated as a whole, and starts afresh after a draft.
    pub fn partial(&self) -> &Partial<T> {
        &self.partial
    }

    /// A number that grows whenever the partial value changes.
    pub fn revision(&self) -> u64 {
        self.follower.revision()
    }

    /// The issues that are already certain; none unless the stream is [`answer_only`](Self::answer_only).
    pub fn issues(&self) -> &[Issue] {
        if self.answer_only { self.follower.issues() } else { &[] }
    }

    /// The [`issues`](Self::issues) as an error, if there are any.
    pub fn error(&self) -> Option<ParseError> {
        (!self.issues().is_empty()).then(|| ParseError::new(self.issues().to_vec(), 0))
    }

    /// The valid value of the whole reply.
    ///
    /// # Errors
    ///
    /// As [`parse`](crate::parse()).
    pub fn finish(self) -> Result<T, ParseError> {
        self.into_reply().and_then(|(parser, text)| parser.parse(&text))
    }

    /// As [`finish`](Self::finish), with the repairs that it made.
    ///
    /// # Errors
    ///
    /// As [`parse`](crate::parse()).
    pub fn finish_detailed(self) -> Result<Parsed<T>, ParseError> {
        self.into_reply().and_then(|(parser, text)| parser.parse_detailed(&text))
    }

    /// Frees the partial value before the whole one is built.
    fn into_reply(self) -> Result<(Parser, String), ParseError> {
        self.too_long.map_or(Ok((self.parser, self.text)), Err)
    }
}

impl<I: LlmOutput> StreamParser<Vec<I>> {
    /// The next finished, valid item that has not been taken. None follows an invalid one.
    pub fn next_item(&mut self) -> Option<I> {
        Reader::canonical(self.follower.next_item()?, &self.parser.context, read).ok()
    }
}

impl<T: LlmOutput> Default for StreamParser<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: LlmOutput> fmt::Debug for StreamParser<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamParser").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

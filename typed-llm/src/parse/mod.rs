//! Text to value.
//!
//! Clean JSON goes straight to the type's strict reader. Anything else is lexed (`syntax`), searched
//! for its answer (`find`) and rewritten as clean JSON by the type's `plan` (`bind`).

mod bind;
mod choices;
mod find;
mod issue;
mod lower;
pub(crate) mod names;
mod parsed;
mod parser;
mod patch;
pub(crate) mod plan;
mod stream;
mod syntax;
mod whole;

pub use issue::{Issue, IssueKind, ParseError};
pub use parsed::{Parsed, Quote, Repair, RepairKind};
pub use parser::{Framing, Parser};
pub use stream::{Partial, StreamParser, debug_partial};

use crate::output::LlmOutput;

static DEFAULT: Parser = Parser::new();

/// The one valid `T` in a model's reply.
///
/// It finds the answer among prose, fences and reasoning, reads loose syntax, and makes lossless
/// conversions. [`Parser`] has the options.
///
/// ```
/// let tags: Vec<String> = typed_llm::parse("Here you are: ['tides', 'moon',]")?;
/// assert_eq!(tags, ["tides", "moon"]);
/// # Ok::<(), typed_llm::ParseError>(())
/// ```
///
/// # Errors
///
/// With every issue, if the reply has no such value, is cut off, or has more than one reading.
#[inline]
pub fn parse<T: LlmOutput>(reply: &str) -> Result<T, ParseError> {
    DEFAULT.parse(reply)
}

/// As [`parse`], with each repair that it made.
///
/// # Errors
///
/// As `parse`.
pub fn parse_detailed<T: LlmOutput>(reply: &str) -> Result<Parsed<T>, ParseError> {
    DEFAULT.parse_detailed(reply)
}

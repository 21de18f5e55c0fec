//! Turns a language model's reply into a valid Rust value.

// The derive names this crate by its path, also when it is used inside it.
extern crate self as typed_llm;

#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "client")]
pub mod extract;
#[cfg(feature = "client")]
pub mod model;
mod fit;
mod output;
mod parse;
mod rules;
pub mod schema;
mod shape;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "client")]
pub use extract::*;
#[cfg(feature = "client")]
pub use model::*;
pub use output::{Entries, LlmOutput};
pub use parse::{
    Framing, Issue, IssueKind, ParseError, Parsed, Parser, Partial, Quote, Repair, RepairKind, StreamParser, parse,
    parse_detailed,
};
pub use rules::{Invalid, Path, Segment};
pub use schema::*;
pub use typed_llm_macros::LlmOutput;
#[cfg(feature = "client")]
pub use typed_llm_macros::{tool, tools};

/// What the macros' output uses. It changes with any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::fit::*;
    pub use crate::output::*;
    pub use crate::parse::debug_partial;
    pub use crate::rules::*;
    pub use crate::shape::*;
}

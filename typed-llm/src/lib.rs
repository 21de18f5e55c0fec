//! Turns a language model's reply into a valid Rust value.
//!
//! Derive [`LlmOutput`](trait@LlmOutput) for the type of the answer. With no model at all, [`parse()`]
//! and [`StreamParser`] read replies as that type, and [`schema()`] describes it. With the default
//! `client` feature, `Client::extract` asks a model, and repairs an invalid reply.
//!
//! ```
//! use typed_llm::LlmOutput;
//!
//! /// What to do about a customer's message.
//! #[derive(Debug, PartialEq, LlmOutput)]
//! #[llm(tag = "type", rename_all = "lowercase")]
//! enum Action {
//!     Search { query: String },
//!     Escalate {
//!         #[llm(range = 1..=3)]
//!         level: u8,
//!     },
//! }
//!
//! let action: Action = typed_llm::parse("I would say {type: 'escalate', level: 2}.")?;
//! assert_eq!(action, Action::Escalate { level: 2 });
//!
//! let error = typed_llm::parse::<Action>(r#"{"type": "escalate", "level": 9}"#).unwrap_err();
//! assert_eq!(error.to_string(), "level: expected an integer from 1 to 3, found 9");
//! # Ok::<(), typed_llm::ParseError>(())
//! ```

// The derive names this crate by its path, also when it is used inside it.
extern crate self as typed_llm;

#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "client")]
mod extract;
mod fit;
#[cfg(feature = "client")]
mod model;
mod output;
mod parse;
mod rules;
mod schema;
mod shape;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "client")]
pub use extract::*;
#[cfg(feature = "client")]
pub use model::*;
pub use output::{Entries, LlmOutput};
pub use parse::{
    Framing, Issue, IssueKind, ParseError, Parsed, Parser, Partial, Quote, Repair, RepairKind,
    StreamParser, parse, parse_detailed,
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

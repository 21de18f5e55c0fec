//! The one loop: ask, run tools, parse, repair. An agent is an extraction that has tools.
//!
//! [`Extract`], [`Extractor`] and [`ExtractStream`] are thin typed shells. The loop itself, in
//! `run`, is not generic, so it is compiled once.

mod answer;
mod batch;
#[cfg(feature = "blocking")]
pub mod blocking;
mod compose;
mod error;
mod extractor;
mod feed;
mod form;
mod found;
mod input;
mod invalid;
#[cfg(feature = "dynamic")]
mod json;
mod memory;
mod options;
mod patch;
mod phrases;
mod prompt;
mod record;
mod route;
mod run;
mod settings;
mod strategy;
mod stream;
mod tool;
mod trace;

pub use batch::Batch;
pub use error::{ExtractError, ExtractErrorKind};
pub use extractor::{Detailed, Extract, Extractor};
pub use feed::Restart;
pub use input::Input;
pub use invalid::{InvalidHandler, InvalidReply, OnInvalid};
pub use record::{Attempt, AttemptOutcome, Extraction};
pub use strategy::{SchemaStyle, Strategy, UnknownStrategy};
pub use stream::{ExtractStream, ItemEvent, StreamEvent};
#[doc(hidden)]
pub use tool::generated as __tool;
pub use tool::{IntoTool, IntoTools, SharedToolbox, Tool, ToolError, ToolRun, ToolStatus, Toolbox};

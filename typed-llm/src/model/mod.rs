//! Messages, requests and replies, and the [`Client`] that carries them to a model.

mod backend;
mod builder;
mod client;
mod error;
mod http;
#[cfg(feature = "blocking")]
mod lanes;
#[cfg(feature = "local")]
mod local;
mod message;
mod profile;
mod provider;
mod quirks;
mod reply;
mod request;
mod retry;
mod secrets;
mod wire;

pub use backend::{Backend, DeltaStream, ReplyFuture};
pub use builder::ClientBuilder;
pub use client::Client;
pub use error::{Mechanism, ModelError, ModelErrorKind};
pub(crate) use http::no_runtime;
pub use message::{Media, Message, Part, ReasoningBlock, Role, ToolCall, ToolResult};
pub use profile::Profile;
pub use reply::{Delta, Finish, Reply, Usage};
pub use request::{ModelOptions, OutputFormat, Reasoning, Request, ToolChoice, ToolDefinition};
pub(crate) use retry::Tries;
#[cfg(feature = "testing")]
pub(crate) use {
    error::ErrorDetails,
    secrets::{Secrets, suggests_a_secret},
};

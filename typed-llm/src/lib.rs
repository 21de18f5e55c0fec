//! Turns a language model's reply into a valid Rust value.

#[cfg(feature = "dynamic")]
pub mod dynamic;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "client")]
pub mod extract;
#[cfg(feature = "client")]
pub mod model;
pub mod schema;
#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "client")]
pub use extract::*;
#[cfg(feature = "client")]
pub use model::*;
pub use schema::*;
pub use typed_llm_macros::LlmOutput;
#[cfg(feature = "client")]
pub use typed_llm_macros::{tool, tools};

//! The embedded language model of typed-llm: messages and a grammar in, text out.
//!
//! Most programs reach it through `typed_llm::Client::new("local")`. It runs Llama, Mistral, Qwen2
//! and Qwen3 networks on the processor, in Q8_0.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use typed_llm_local::{Message, Model, Request, Role, Source};
//!
//! let mut model = Model::load(&Source::new("HuggingFaceTB/SmolLM2-135M-Instruct")?)?;
//! let mut request = Request::new(vec![Message::new(Role::User, "Is ice cold?")]);
//! request.schema = Some(serde_json::json!({"type": "boolean"}));
//! let reply = model.generate(&request, |_piece| ControlFlow::Continue(()))?;
//! assert!(reply.text == "true" || reply.text == "false");
//! # Ok::<(), typed_llm_local::Error>(())
//! ```

mod decode;
mod error;
mod grammar;
mod load;
mod model;
mod net;
mod request;
mod text;

pub use self::error::Error;
pub use self::load::Source;
pub use self::model::Model;
pub use self::request::{Message, Reply, Request, Role};

/// The model that `local` means when none is named.
pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

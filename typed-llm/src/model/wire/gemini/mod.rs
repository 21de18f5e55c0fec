//! Google's Gemini API.

mod decode;
mod encode;

pub(super) use decode::GeminiDecoder;
pub(super) use encode::write;

/// The signature of the part that follows.
const SIGNATURE: &str = "thought_signature";

//! OpenAI's Chat Completions, and the many servers that follow it.

mod decode;
mod encode;

pub(super) use decode::ChatDecoder;
pub(super) use encode::write;

/// The kinds of reasoning that go back, named after their fields.
const REASONING_CONTENT: &str = "reasoning_content";
const REASONING_DETAILS: &str = "reasoning_details";
/// Gemini's signature, which belongs to the call after it.
const EXTRA_CONTENT: &str = "extra_content";

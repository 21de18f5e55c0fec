//! Anthropic's Messages.

mod decode;
mod encode;

pub(super) use decode::AnthropicDecoder;
pub(super) use encode::{check, write};

/// A whole `thinking` or `redacted_thinking` block.
const THINKING_BLOCK: &str = "thinking_block";

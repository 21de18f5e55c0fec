//! OpenAI's Responses.

mod decode;
mod encode;

pub(super) use decode::ResponsesDecoder;
pub(super) use encode::write;

/// A whole reasoning item.
const REASONING_ITEM: &str = "reasoning_item";
/// The id of the message or call that follows. A reasoning item is refused without its successor.
const ITEM_ID: &str = "item_id";
/// Whether the message that follows is commentary or the answer.
const PHASE: &str = "phase";

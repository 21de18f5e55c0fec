use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error;
use serde_json::json;

use super::THINKING_BLOCK;
use crate::model::wire::json::{Json, Str, is_error, object, text};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::output::from_json;

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    model: Option<Str<'a>>,
    content: Option<Vec<Block<'a>>>,
    stop_reason: Option<Str<'a>>,
    usage: Option<Tokens>,
    error: Option<Json<'a>>,
}

/// A content block, or a change to one or to the message.
#[derive(Default, Deserialize)]
struct Block<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Str<'a>>,
    text: Option<Str<'a>>,
    id: Option<Str<'a>>,
    name: Option<Str<'a>>,
    input: Option<Json<'a>>,
    partial_json: Option<Str<'a>>,
    thinking: Option<Str<'a>>,
    signature: Option<Str<'a>>,
    data: Option<Json<'a>>,
    stop_reason: Option<Str<'a>>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Str<'a>>,
    #[serde(default)]
    index: u64,
    message: Option<Json<'a>>,
    #[serde(alias = "content_block")]
    delta: Option<Block<'a>>,
    usage: Option<Tokens>,
    error: Option<Json<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    output_tokens_details: Option<OutputDetails>,
}

#[derive(Clone, Copy, Deserialize)]
struct OutputDetails {
    thinking_tokens: Option<u64>,
}

/// A block that has begun and not ended.
enum Open {
    /// `input` is from the opening block, and counts only if no pieces follow.
    Call {
        index: usize,
        input: String,
    },
    Thinking {
        text: String,
        signature: String,
    },
}

#[derive(Default)]
pub(in crate::model::wire) struct AnthropicDecoder {
    open: BTreeMap<u64, Open>,
    tokens: Tokens,
}

impl Decoder for AnthropicDecoder {
    fn body(&mut self, json: &str, out: &mut Assembler) -> Result<(), Fault> {
        let message: Message = from_json(json)?;
        match (is_error(&message.error), &message.content) {
            (true, _) => return Err(Fault::Reported),
            (_, None) => return Err(Fault::Malformed(Error::missing_field("content"))),
            (_, Some(_)) => self.message(message, out),
        }
        Ok(())
    }

    fn event(&mut self, data: &str, out: &mut Assembler) -> Result<(), Fault> {
        let event: Event = from_json(data)?;
        if is_error(&event.error) {
            return Err(Fault::Reported);
        }
        let block = event.delta.unwrap_or_default();
        match text(&event.kind) {
            "content_block_delta" => self.extend(event.index, &block, out),
            "content_block_start" => self.begin(event.index, &block, out),
            "content_block_stop" => self.close(event.index, out),
            "message_start" => self.message(from_json(object(&event.message))?, out),
            "message_delta" => {
                self.count(event.usage, out);
                stopped(text(&block.stop_reason), out);
            }
            "message_stop" => out.ended = true,
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, out: &mut Assembler) {
        // The `{}` that opens every call is no sign that its arguments were empty.
        self.open.retain(|_, open| !matches!(open, Open::Call { input, .. } if input == "{}"));
        while let Some(&at) = self.open.keys().next() {
            self.close(at, out);
        }
    }
}

impl AnthropicDecoder {
    fn message(&mut self, message: Message, out: &mut Assembler) {
        out.model(text(&message.model));
        self.count(message.usage, out);
        for block in message.content.iter().flatten() {
            self.begin(0, block, out);
            self.close(0, out);
        }
        stopped(text(&message.stop_reason), out);
    }

    fn begin(&mut self, at: u64, block: &Block, out: &mut Assembler) {
        out.size += size_of::<Open>();
        match text(&block.kind) {
            "text" => out.begin_text(),
            "tool_use" => {
                let index = out.call(text(&block.id), text(&block.name));
                let input = String::from(object(&block.input));
                self.open.insert(at, Open::Call { index, input });
            }
            "thinking" => {
                self.open.insert(at, Open::Thinking { text: "".into(), signature: "".into() });
            }
            "redacted_thinking" => {
                let block = json!({"type": "redacted_thinking", "data": object(&block.data)});
                return out.keep(THINKING_BLOCK, block.to_string());
            }
            _ => return,
        }
        self.extend(at, block, out);
    }

    fn extend(&mut self, at: u64, more: &Block, out: &mut Assembler) {
        match self.open.get_mut(&at) {
            None => out.text(text(&more.text)),
            Some(Open::Call { index, .. }) => out.arguments(*index, text(&more.partial_json)),
            Some(Open::Thinking { text: thought, signature }) => {
                out.thought(text(&more.thinking));
                out.size += text(&more.signature).len();
                thought.push_str(text(&more.thinking));
                signature.push_str(text(&more.signature));
            }
        }
    }

    fn close(&mut self, at: u64, out: &mut Assembler) {
        match self.open.remove(&at) {
            Some(Open::Call { index, input }) => out.arguments_if_none(index, &input),
            // Thinking that was cut off has no signature, and would be refused.
            Some(Open::Thinking { text, signature }) if !signature.is_empty() => {
                let block = json!({"type": "thinking", "thinking": text, "signature": signature});
                out.keep(THINKING_BLOCK, block.to_string());
            }
            _ => {}
        }
    }

    /// A later report replaces an earlier one field by field.
    fn count(&mut self, report: Option<Tokens>, out: &mut Assembler) {
        let (Some(new), old) = (report, self.tokens) else { return };
        let all = Tokens {
            input_tokens: new.input_tokens.or(old.input_tokens),
            cache_read_input_tokens: new.cache_read_input_tokens.or(old.cache_read_input_tokens),
            cache_creation_input_tokens: new
                .cache_creation_input_tokens
                .or(old.cache_creation_input_tokens),
            output_tokens: new.output_tokens.or(old.output_tokens),
            output_tokens_details: new.output_tokens_details.or(old.output_tokens_details),
        };
        let input =
            [all.input_tokens, all.cache_read_input_tokens, all.cache_creation_input_tokens];
        out.usage.input = input.into_iter().flatten().fold(0, u64::saturating_add);
        out.usage.cached = all.cache_read_input_tokens.unwrap_or(0);
        out.usage.output = all.output_tokens.unwrap_or(0);
        out.usage.reasoning =
            all.output_tokens_details.and_then(|d| d.thinking_tokens).unwrap_or(0);
        self.tokens = all;
    }
}

fn stopped(reason: &str, out: &mut Assembler) {
    out.reason(reason);
    out.truncated |= reason == "pause_turn";
}

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{Error, IgnoredAny};
use serde_json::json;

use super::{ITEM_ID, PHASE, REASONING_ITEM};
use crate::model::Usage;
use crate::model::wire::json::{Json, Str, arguments, into_text, is_error, object, text};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::output::from_json;

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    status: Option<Str<'a>>,
    model: Option<Str<'a>>,
    output: Option<Vec<Json<'a>>>,
    incomplete_details: Option<Incomplete<'a>>,
    usage: Option<Tokens>,
    error: Option<Json<'a>>,
}

#[derive(Deserialize)]
struct Incomplete<'a> {
    #[serde(borrow)]
    reason: Option<Str<'a>>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Str<'a>>,
    id: Option<Str<'a>>,
    phase: Option<Str<'a>>,
    content: Option<Vec<Content<'a>>>,
    call_id: Option<Str<'a>>,
    name: Option<Str<'a>>,
    arguments: Option<Json<'a>>,
    encrypted_content: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    text: Option<Str<'a>>,
    refusal: Option<Str<'a>>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    input_tokens_details: Option<TokenDetails>,
    output_tokens_details: Option<TokenDetails>,
}

#[derive(Deserialize)]
struct TokenDetails {
    cached_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Str<'a>>,
    output_index: Option<u64>,
    delta: Option<Json<'a>>,
    arguments: Option<Json<'a>>,
    item: Option<Box<Item<'a>>>,
    response: Option<Json<'a>>,
    error: Option<Json<'a>>,
}

#[derive(Default)]
pub(in crate::model::wire) struct ResponsesDecoder {
    /// From an item's place in the output to its position among the calls.
    calls: HashMap<Option<u64>, usize>,
}

impl Decoder for ResponsesDecoder {
    fn body(&mut self, json: &str, out: &mut Assembler) -> Result<(), Fault> {
        let response: Response = from_json(json)?;
        out.model(text(&response.model));
        if let Some(tokens) = response.usage {
            out.usage = tokens.into();
        }
        if is_error(&response.error) {
            return Err(Fault::Reported);
        }
        if response.output.is_none() && response.status.is_none() {
            return Err(Fault::Malformed(Error::missing_field("output")));
        }
        out.truncated = !matches!(text(&response.status), "completed" | "");
        out.reason(text(&response.status));
        out.reason(text(&response.incomplete_details.and_then(|details| details.reason)));
        let items = response.output.iter().flatten();
        let items = items.map(|Json(raw)| Ok((from_json(raw)?, &**raw)));
        let items = items.collect::<Result<Vec<_>, serde_json::Error>>()?;
        if !items.is_empty() {
            out.restart(|out| read_items(items, out));
        }
        Ok(())
    }

    fn event(&mut self, data: &str, out: &mut Assembler) -> Result<(), Fault> {
        let event: Event = from_json(data)?;
        let delta = event.delta.as_ref().map_or("", |delta| &delta.0);
        match text(&event.kind).trim_start_matches("response.") {
            "output_text.delta" => out.text(delta),
            "refusal.delta" => out.refusal(delta),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => out.thought(delta),
            "function_call_arguments.delta" => {
                self.calls.get(&event.output_index).iter().for_each(|&&i| out.arguments(i, delta));
            }
            "function_call_arguments.done" => {
                if let Some(&index) = self.calls.get(&event.output_index) {
                    out.arguments_if_none(index, &arguments(event.arguments));
                }
            }
            stage @ ("output_item.added" | "output_item.done") => {
                if let Some(item) = event.item.filter(|item| text(&item.kind) == "function_call") {
                    let begin = || out.call(text(&item.call_id), text(&item.name));
                    let index = *self.calls.entry(event.output_index).or_insert_with(begin);
                    if stage == "output_item.done" {
                        out.arguments_if_none(index, &arguments(item.arguments));
                    }
                }
            }
            "completed" | "incomplete" | "failed" => {
                out.ended = true;
                self.body(object(&event.response), out)?;
            }
            kind if kind == "error" || is_error(&event.error) => return Err(Fault::Reported),
            _ => {}
        }
        Ok(())
    }
}

fn read_items(items: Vec<(Item, &str)>, out: &mut Assembler) {
    let mut reasoned = false;
    let is_commentary = |item: &Item| text(&item.phase) == "commentary";
    let has_answer =
        items.iter().any(|(item, _)| text(&item.kind) == "message" && !is_commentary(item));
    for (item, raw) in items {
        let keep_id = |out: &mut Assembler| {
            item.id.iter().filter(|_| reasoned).for_each(|id| out.keep(ITEM_ID, id.to_string()));
        };
        match text(&item.kind) {
            // Without its encrypted content an item could only be looked up, and nothing is stored.
            "reasoning" if item.encrypted_content.is_some() => {
                out.keep(REASONING_ITEM, raw.into());
                reasoned = true;
            }
            // It must go back, but is no part of the answer. Its id is valid only after its reasoning.
            "message" if has_answer && is_commentary(&item) => {
                let said =
                    String::from_iter(item.content.iter().flatten().map(|part| text(&part.text)));
                let plain = json!({"role": "assistant", "phase": "commentary", "content": said});
                out.keep(REASONING_ITEM, if reasoned { raw.into() } else { plain.to_string() });
            }
            "message" => {
                keep_id(out);
                item.phase.iter().for_each(|phase| out.keep(PHASE, phase.to_string()));
                for content in item.content.into_iter().flatten() {
                    out.text(into_text(content.text));
                    out.refusal(text(&content.refusal));
                }
            }
            "function_call" => {
                keep_id(out);
                let index = out.call(text(&item.call_id), text(&item.name));
                out.arguments(index, arguments(item.arguments));
            }
            _ => {}
        }
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.input_tokens.unwrap_or(0),
            output: tokens.output_tokens.unwrap_or(0),
            cached: tokens.input_tokens_details.and_then(|d| d.cached_tokens).unwrap_or(0),
            reasoning: tokens.output_tokens_details.and_then(|d| d.reasoning_tokens).unwrap_or(0),
        }
    }
}

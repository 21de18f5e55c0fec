use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, SeqAccess};
use serde_json::{Map, Value};

use super::{EXTRA_CONTENT, REASONING_CONTENT, REASONING_DETAILS};
use crate::model::Usage;
use crate::model::wire::json::{Json, Str, arguments, is_error, text};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::output::from_json;

/// A whole completion, or one chunk of it.
#[derive(Deserialize)]
struct Completion<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    model: Option<Str<'a>>,
    object: Option<Str<'a>>,
    system_fingerprint: Option<Str<'a>>,
    usage: Option<Tokens>,
    error: Option<Json<'a>>,
}

impl Completion<'_> {
    /// vLLM, SGLang and Mistral send the error itself, with no key around it.
    fn failed(&self) -> bool {
        is_error(&self.error) || text(&self.object) == "error"
    }
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    message: Option<Box<Said<'a>>>,
    delta: Option<Box<Said<'a>>>,
    finish_reason: Option<Str<'a>>,
    native_finish_reason: Option<Str<'a>>,
    error: Option<Json<'a>>,
}

#[derive(Deserialize)]
struct Said<'a> {
    #[serde(borrow)]
    content: Option<Content<'a>>,
    refusal: Option<Str<'a>>,
    tool_calls: Option<Vec<Call<'a>>>,
    reasoning: Option<Content<'a>>,
    reasoning_content: Option<Str<'a>>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
}

/// Mistral sends a list of parts where the others send a string.
enum Content<'a> {
    Text(Str<'a>),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Deserialize)]
struct ContentPart<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Str<'a>>,
    text: Option<Str<'a>>,
    thinking: Option<Content<'a>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    id: Option<Str<'a>>,
    function: Option<Function<'a>>,
    extra_content: Option<Json<'a>>,
}

#[derive(Default, Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<Str<'a>>,
    /// A string of JSON, or from some servers the object itself.
    arguments: Option<Json<'a>>,
}

#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<TokenDetails>,
    completion_tokens_details: Option<TokenDetails>,
}

#[derive(Deserialize)]
struct TokenDetails {
    cached_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

#[derive(Default)]
pub(in crate::model::wire) struct ChatDecoder {
    /// From a call's `index` on the wire to its position among the calls.
    calls: HashMap<Option<u64>, usize>,
    has_deltas: bool,
    reasoning: String,
    details: Vec<Map<String, Value>>,
}

impl Decoder for ChatDecoder {
    fn body(&mut self, json: &str, out: &mut Assembler) -> Result<(), Fault> {
        let completion: Completion = from_json(json)?;
        if completion.choices.as_ref().is_none_or(Vec::is_empty) && !completion.failed() {
            return Err(Fault::Malformed(de::Error::missing_field("choices")));
        }
        self.read(completion, true, out)
    }

    fn event(&mut self, data: &str, out: &mut Assembler) -> Result<(), Fault> {
        if data.trim() == "[DONE]" {
            out.ended = true;
            return Ok(());
        }
        self.read(from_json(data)?, false, out)
    }

    fn end(&mut self, out: &mut Assembler) {
        if !self.reasoning.is_empty() {
            out.keep(REASONING_CONTENT, std::mem::take(&mut self.reasoning));
        }
        if !self.details.is_empty() {
            out.keep(REASONING_DETAILS, Value::from_iter(self.details.drain(..)).to_string());
        }
    }
}

impl ChatDecoder {
    fn read(&mut self, chunk: Completion, whole: bool, out: &mut Assembler) -> Result<(), Fault> {
        let failed = chunk.failed();
        out.model(text(&chunk.model));
        out.is_ollama |= text(&chunk.system_fingerprint) == "fp_ollama";
        if let Some(tokens) = chunk.usage {
            out.usage = tokens.into();
        }
        if failed {
            return Err(Fault::Reported);
        }
        let mut choices = chunk.choices.into_iter().flatten();
        let Some(choice) = choices.find(|choice| whole || choice.index.unwrap_or(0) == 0) else {
            return Ok(());
        };
        if is_error(&choice.error) {
            return Err(Fault::Reported);
        }
        out.reason(text(&choice.finish_reason));
        // OpenRouter labels a call that was cut off `tool_calls`.
        out.truncated |= matches!(
            text(&choice.native_finish_reason),
            "length" | "max_tokens" | "max_output_tokens" | "MAX_TOKENS"
        );
        // After deltas, a message repeats them.
        self.has_deltas |= !whole && choice.delta.is_some();
        let said = if self.has_deltas { choice.delta } else { choice.message };
        let Some(said) = said else { return Ok(()) };
        match (&said.reasoning_content, said.reasoning) {
            (Some(thought), _) => {
                self.reasoning.push_str(thought);
                out.thought(thought);
            }
            (None, Some(thought)) => thought.read(true, out),
            (None, None) => {}
        }
        for detail in said.reasoning_details.into_iter().flatten() {
            self.detail(detail, whole, out);
        }
        if let Some(content) = said.content {
            content.read(false, out);
        }
        out.refusal(text(&said.refusal));
        said.tool_calls.into_iter().flatten().try_for_each(|call| self.call(call, whole, out))
    }

    fn call(&mut self, call: Call, whole: bool, out: &mut Assembler) -> Result<(), Fault> {
        let function = call.function.unwrap_or_default();
        let (id, name) = (text(&call.id), text(&function.name));
        let arguments = arguments(function.arguments);
        // Some servers number every call 0, or none at all: then a name begins the next one,
        // unless the id or unfinished arguments show that it is only repeated.
        let open = self.calls.get(&call.index).copied().filter(|&index| {
            out.call_at(index).is_some_and(|open| match (name, id) {
                ("", _) => true,
                _ if open.name.is_empty() => true,
                (_, "") => open.name == name && !is_whole_after(&open.arguments, &arguments),
                _ => open.id == id && open.name == name,
            })
        });
        let index = open.unwrap_or_else(|| {
            if let Some(extra) = call.extra_content {
                out.keep(EXTRA_CONTENT, extra.0.into());
            }
            out.call(id, name)
        });
        if let Some(open) = out.call_at(index).filter(|open| open.name.is_empty()) {
            open.name = name.into();
        }
        if !whole {
            self.calls.insert(call.index, index);
        }
        out.arguments(index, arguments);
        Ok(())
    }

    /// OpenRouter streams one block of reasoning as many details of the same index.
    fn detail(&mut self, detail: Map<String, Value>, whole: bool, out: &mut Assembler) {
        let same = |last: &&mut Map<String, Value>| {
            let in_pieces = detail.contains_key("text") || detail.contains_key("summary");
            let equal = |key| last.get(key) == detail.get(key);
            !whole
                && (in_pieces || detail.contains_key("signature"))
                && equal("type")
                && equal("index")
        };
        let Some(last) = self.details.last_mut().filter(same) else {
            out.size += Value::from(detail.clone()).to_string().len();
            return self.details.push(detail);
        };
        for (key, value) in detail {
            match (last.get_mut(&key), value) {
                (Some(Value::String(so_far)), Value::String(more))
                    if matches!(&*key, "text" | "summary" | "signature") =>
                {
                    out.size += more.len();
                    so_far.push_str(&more);
                }
                (None | Some(Value::Null), value) => {
                    out.size += key.len() + value.to_string().len();
                    last.insert(key, value);
                }
                _ => {}
            }
        }
    }
}

/// Whether `so_far` is a finished object, which `next` therefore cannot continue.
fn is_whole_after(so_far: &str, next: &str) -> bool {
    next.starts_with('{')
        && so_far.ends_with('}')
        && serde_json::from_str::<IgnoredAny>(so_far).is_ok()
}

impl Content<'_> {
    fn read(self, thinking: bool, out: &mut Assembler) {
        match self {
            Self::Text(text) if thinking => out.thought(&text),
            Self::Text(text) => out.text(text.0),
            Self::Parts(parts) => {
                for part in parts {
                    let is_thought =
                        text(&part.kind).starts_with("reasoning") || text(&part.kind) == "thinking";
                    Self::Text(part.text.unwrap_or_default()).read(thinking || is_thought, out);
                    part.thinking.into_iter().for_each(|thought| thought.read(true, out));
                }
            }
        }
    }
}

/// By hand, since an untagged enum would buffer every delta.
impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Content<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of parts")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(Content::Text(Str(text.into())))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                self.visit_string(text.to_owned())
            }

            fn visit_string<E>(self, text: String) -> Result<Self::Value, E> {
                Ok(Content::Text(Str(text.into())))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(parts)).map(Content::Parts)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.prompt_tokens.unwrap_or(0),
            output: tokens.completion_tokens.unwrap_or(0),
            cached: tokens.prompt_tokens_details.and_then(|d| d.cached_tokens).unwrap_or(0),
            reasoning: tokens
                .completion_tokens_details
                .and_then(|d| d.reasoning_tokens)
                .unwrap_or(0),
        }
    }
}

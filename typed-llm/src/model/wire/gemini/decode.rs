use serde::Deserialize;
use serde::de::Error;

use super::SIGNATURE;
use crate::model::Usage;
use crate::model::wire::json::{Json, Str, into_text, is_error, object, text};
use crate::model::wire::{Assembler, Decoder, Fault};
use crate::output::from_json;

/// A whole response, or one piece of a stream.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Option<Feedback<'a>>,
    usage_metadata: Option<Tokens>,
    model_version: Option<Str<'a>>,
    error: Option<Json<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<Str<'a>>,
    finish_message: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow)]
    parts: Option<Vec<Part<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Str<'a>>,
    thought: Option<bool>,
    thought_signature: Option<String>,
    function_call: Option<Call<'a>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    id: Option<Str<'a>>,
    name: Option<Str<'a>>,
    args: Option<Json<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback<'a> {
    #[serde(borrow)]
    block_reason: Option<Str<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: Option<u64>,
    cached_content_token_count: Option<u64>,
    candidates_token_count: Option<u64>,
    thoughts_token_count: Option<u64>,
}

pub(in crate::model::wire) struct GeminiDecoder;

impl Decoder for GeminiDecoder {
    fn body(&mut self, json: &str, out: &mut Assembler) -> Result<(), Fault> {
        let response: Response = from_json(json)?;
        let Response { candidates, prompt_feedback, usage_metadata, error, .. } = &response;
        if candidates.is_none()
            && prompt_feedback.is_none()
            && usage_metadata.is_none()
            && error.is_none()
        {
            return Err(Fault::Malformed(Error::missing_field("candidates")));
        }
        read(response, out)
    }

    fn event(&mut self, data: &str, out: &mut Assembler) -> Result<(), Fault> {
        read(from_json(data)?, out)
    }
}

fn read(response: Response, out: &mut Assembler) -> Result<(), Fault> {
    if is_error(&response.error) {
        return Err(Fault::Reported);
    }
    out.model(text(&response.model_version));
    if let Some(tokens) = response.usage_metadata.filter(|t| t.prompt_token_count.is_some()) {
        out.usage = tokens.into();
    }
    if let Some(reason) = response.prompt_feedback.and_then(|feedback| feedback.block_reason) {
        out.blocked = true;
        out.reason(&reason);
    }
    let mut candidates = response.candidates.into_iter().flatten();
    let Some(candidate) = candidates.find(|candidate| candidate.index.unwrap_or(0) == 0) else {
        return Ok(());
    };
    for part in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
        part.thought_signature.into_iter().for_each(|signature| out.keep(SIGNATURE, signature));
        match (part.function_call, part.thought) {
            (Some(call), _) => {
                let index = out.call(text(&call.id), text(&call.name));
                out.arguments(index, object(&call.args));
            }
            (None, Some(true)) => out.thought(text(&part.text)),
            (None, _) => out.text(into_text(part.text)),
        }
    }
    let reason = text(&candidate.finish_reason);
    out.reason(reason);
    // Every reason but STOP means that something other than the model ended the reply.
    out.truncated |= !matches!(reason, "STOP" | "");
    out.remark = candidate.finish_message;
    Ok(())
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let reasoning = tokens.thoughts_token_count.unwrap_or(0);
        Self {
            input: tokens.prompt_token_count.unwrap_or(0),
            output: tokens.candidates_token_count.unwrap_or(0).saturating_add(reasoning),
            cached: tokens.cached_content_token_count.unwrap_or(0),
            reasoning,
        }
    }
}

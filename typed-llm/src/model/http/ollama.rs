//! Finds out whether Ollama cut the input.
//!
//! Past its context Ollama drops old messages, cuts the last one, or forgets the start while it
//! writes, and still answers 200. Its OpenAI endpoint has no switch for that, but `/api/chat` has
//! `truncate: false`. So the conversation, reply included, is put to that endpoint for one token:
//! little work, since the prompt is still in the server's cache.

use reqwest::Url;

use super::call::Call;
use crate::model::wire::{JsonWriter, object_arguments};
use crate::model::{Media, Message, ModelError, ModelErrorKind, Part, Reply, Request};

/// The smallest default context that Ollama has had. A token is at least a byte.
const ALWAYS_FITS: usize = 2048;

pub(super) async fn check_nothing_was_cut(
    call: Call<'_>,
    url: &Url,
    reply: &Reply,
) -> Result<(), ModelError> {
    let Call { backend, request } = call;
    let probe = probe(&backend.target.model, request, reply);
    let usage = reply.usage();
    if probe.len() <= ALWAYS_FITS && usage.total() < ALWAYS_FITS as u64 / 4 {
        return Ok(());
    }
    let too_few = usage.input > 0 && usage.input < fewest_tokens(request);
    let cut = match call.fetch(url, Some(probe), false).await {
        Err(error) if error.kind() == ModelErrorKind::ContextLength => true,
        Err(error) if error.is_retryable() => return Err(error.with_usage(usage)),
        // Old versions ignore `truncate`.
        Ok(_) => too_few,
        // Only the OpenAI endpoint is open. A cut prompt fills the context exactly.
        Err(_) => too_few || (usage.input >= ALWAYS_FITS as u64 && usage.input.is_power_of_two()),
    };
    if !cut {
        return Ok(());
    }
    let message = "the input and the reply do not fit Ollama's context, so it dropped part of them";
    Err(ModelError::new(ModelErrorKind::ContextLength, message).with_usage(usage).with_advice(
        "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, set `num_ctx` in the Modelfile, or \
         send less",
    ))
}

/// No tokenizer spends less than a token on a word, or on 16 bytes of a long one.
fn fewest_tokens(request: &Request) -> u64 {
    let tokens = |text: &str| text.split_whitespace().map(|w| w.len().div_ceil(16) as u64).sum();
    request.messages.iter().map(|message| -> u64 { tokens(&message.text()) }).sum()
}

fn probe(model: &str, request: &Request, reply: &Reply) -> Vec<u8> {
    JsonWriter::document(0, |body| {
        body.field("model", model).field("stream", false).field("truncate", false);
        body.object("options", |options| _ = options.field("num_predict", 1));
        body.objects("messages", request.messages.iter().chain([reply.message()]), message);
        body.objects("tools", &request.tools, |out, tool| {
            out.word("type", "function").object("function", |function| {
                function.field("name", &tool.name).field("description", &tool.description);
                function.field("parameters", &tool.parameters);
            });
        });
    })
}

fn message(out: &mut JsonWriter, message: &Message) {
    out.field("role", message.role).text("content", &message.text());
    out.array("images", |images| {
        for part in &message.parts {
            if let Part::Image(Media::Inline { base64, .. }) = part {
                images.element(base64);
            }
        }
    });
    out.objects("tool_calls", message.tool_calls(), |out, call| {
        out.object("function", |function| {
            function.field("name", &call.name).field("arguments", object_arguments(call));
        });
    });
}

use super::{ITEM_ID, PHASE, REASONING_ITEM};
use crate::model::wire::history::{CallIds, as_url, is_substance, non_empty, object_arguments};
use crate::model::wire::{JsonWriter, Target, openai_effort};
use crate::model::{Media, Message, OutputFormat, Part, Reasoning, Request, Role, ToolChoice};

pub(in crate::model::wire) fn write(
    body: &mut JsonWriter,
    target: &Target,
    request: &Request,
    stream: bool,
) {
    let options = &request.options;
    // System messages stay in `input`: JSON mode looks for the word "JSON" only there.
    body.field("model", &target.model).array("input", |items| {
        let mut ids = CallIds::default();
        for message in &request.messages {
            match message.role {
                Role::System => items.item(|item| input(item.word("role", "system"), message)),
                Role::User => items.item(|item| input(item.word("role", "user"), message)),
                Role::Assistant | Role::Tool => exchanged(items, target, message, &mut ids),
            }
        }
    });
    body.object_if_any("text", |text| {
        text.object_if_any("format", |format| match &request.output {
            OutputFormat::Text => {}
            OutputFormat::Json => _ = format.word("type", "json_object"),
            OutputFormat::Schema { name, schema, strict } => {
                format.word("type", "json_schema").field("name", name);
                format.field("schema", schema).field("strict", strict);
            }
        });
    });
    body.objects("tools", &request.tools, |out, tool| {
        // Always stated, since this wire is strict by default.
        out.word("type", "function").field("name", &tool.name).field("strict", tool.strict);
        out.optional("description", non_empty(&tool.description));
        out.field("parameters", &tool.parameters);
    });
    match &request.tool_choice {
        _ if request.tools.is_empty() => &mut *body,
        ToolChoice::Auto => body,
        ToolChoice::None => body.word("tool_choice", "none"),
        ToolChoice::Required => body.word("tool_choice", "required"),
        ToolChoice::Named(name) => {
            body.object("tool_choice", |c| _ = c.word("type", "function").field("name", name))
        }
    };
    if let Some(reasoning) = options.reasoning {
        body.object("reasoning", |r| _ = r.word("effort", openai_effort(&target.name, reasoning)));
    }
    // Nothing is stored, so the reasoning must travel. A model that has none refuses the field.
    let reasons = options.reasoning.is_some_and(|level| level != Reasoning::Off)
        || (target.provider.profile)(&target.name).reasons_by_default;
    body.optional("include", reasons.then_some(["reasoning.encrypted_content"]))
        .optional("temperature", options.temperature)
        .optional("top_p", options.top_p)
        .optional("max_output_tokens", options.max_tokens)
        .field("store", false)
        .optional("stream", stream.then_some(true));
}

fn input(item: &mut JsonWriter, message: &Message) {
    if let [] | [Part::Text(_)] = message.parts[..] {
        item.text("content", &message.text());
        return;
    }
    item.objects("content", &message.parts, |out, part| match part {
        Part::Text(text) => _ = out.word("type", "input_text").text("text", text),
        Part::Image(media) => {
            out.word("type", "input_image")
                .text("image_url", &as_url(media))
                .word("detail", "auto");
        }
        Part::Pdf(Media::Url(url)) => _ = out.word("type", "input_file").field("file_url", url),
        Part::Pdf(media) => {
            out.word("type", "input_file").word("filename", "document.pdf");
            out.text("file_data", &as_url(media));
        }
        _ => {}
    });
}

/// What the model said and what its tools answered: one item for each part.
fn exchanged(items: &mut JsonWriter, target: &Target, message: &Message, ids: &mut CallIds) {
    let sent = message.parts.iter().rposition(is_substance).map_or(0, |last| last + 1);
    let (mut id, mut phase) = (None, None);
    for part in &message.parts[..sent] {
        match part {
            Part::Reasoning(_) => {
                id = target.echo(part, ITEM_ID).or(id);
                phase = target.echo(part, PHASE).or(phase);
                target.echo_json(part, REASONING_ITEM).into_iter().for_each(|r| items.element(r));
            }
            Part::Text(text) => items.item(|item| said(item, text, id.take(), phase.take())),
            Part::ToolCall(call) => items.item(|item| {
                item.word("type", "function_call").optional("id", id.take());
                item.field("call_id", ids.call(&call.id)).field("name", &call.name);
                item.text("arguments", object_arguments(call).get());
            }),
            Part::ToolResult(result) => items.item(|item| {
                item.word("type", "function_call_output").field("call_id", ids.result(&result.id));
                item.text("output", &result.content);
            }),
            Part::Image(_) | Part::Pdf(_) => {}
        }
    }
}

fn said(item: &mut JsonWriter, text: &str, id: Option<&str>, phase: Option<&str>) {
    item.word("role", "assistant").optional("phase", phase);
    let Some(id) = id else {
        item.text("content", text);
        return;
    };
    item.word("type", "message").field("id", id).word("status", "completed");
    item.objects("content", [text], |out, text| {
        out.word("type", "output_text").text("text", text).array("annotations", |_| {});
    });
}

use super::SIGNATURE;
use crate::model::provider::ModelName;
use crate::model::wire::history::{alternating_turns, non_empty, object_arguments, system_texts};
use crate::model::wire::{JsonWriter, Target};
use crate::model::{Media, Message, OutputFormat, Part, Reasoning, Request, ToolChoice};

/// What Google's guide prescribes for a call that Gemini did not make itself.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(in crate::model::wire) fn write(
    body: &mut JsonWriter,
    target: &Target,
    request: &Request,
    _stream: bool,
) {
    let options = &request.options;
    body.object_if_any("systemInstruction", |system| {
        system.objects("parts", system_texts(request), |part, text| _ = part.text("text", &text));
    });
    body.array("contents", |contents| {
        alternating_turns(request, |from_model, turn| {
            contents.item(|content| {
                content.word("role", if from_model { "model" } else { "user" });
                content.array("parts", |out| turn.iter().for_each(|m| parts(out, target, m)));
            });
        });
    });
    body.object_if_any("generationConfig", |config| {
        if !matches!(request.output, OutputFormat::Text) {
            config.word("responseMimeType", "application/json");
        }
        if let OutputFormat::Schema { schema, .. } = &request.output {
            config.field("responseJsonSchema", schema);
        }
        config
            .optional("temperature", options.temperature)
            .optional("topP", options.top_p)
            .optional("maxOutputTokens", options.max_tokens)
            // The field is a 32-bit integer.
            .optional("seed", options.seed.map(|seed| seed as i32))
            .optional("stopSequences", Some(&options.stop).filter(|stop| !stop.is_empty()));
        if let Some(level) = options.reasoning {
            config.object("thinkingConfig", |config| thinking(config, &target.name, level));
        }
    });
    if !request.tools.is_empty() {
        tools(body, request);
    }
}

fn parts(out: &mut JsonWriter, target: &Target, message: &Message) {
    let mut signature = None;
    let mut first_call = true;
    for part in &message.parts {
        if let Part::Reasoning(_) = part {
            signature = target.echo(part, SIGNATURE).or(signature);
            continue;
        }
        let is_call = matches!(part, Part::ToolCall(_));
        if is_call && std::mem::take(&mut first_call) && target.name.since(3, 0) {
            signature = signature.or(Some(UNSIGNED));
        }
        out.item(|out| content(out.optional("thoughtSignature", signature.take()), part));
    }
    // A stream signs its text in a last, empty part.
    if let Some(signature) = signature {
        out.item(|out| _ = out.field("thoughtSignature", signature).word("text", ""));
    }
}

fn content(out: &mut JsonWriter, part: &Part) {
    match part {
        Part::Text(text) => out.text("text", text),
        Part::Image(Media::Url(url)) => file(out, url, image_type(url)),
        Part::Pdf(Media::Url(url)) => file(out, url, Some("application/pdf")),
        Part::Image(Media::Inline { media_type, base64 })
        | Part::Pdf(Media::Inline { media_type, base64 }) => {
            out.object("inlineData", |d| _ = d.field("mimeType", media_type).text("data", base64))
        }
        Part::ToolCall(call) => out.object("functionCall", |out| {
            out.optional("id", non_empty(&call.id)).field("name", &call.name);
            out.field("args", object_arguments(call));
        }),
        Part::ToolResult(result) => out.object("functionResponse", |out| {
            let key = if result.is_error { "error" } else { "output" };
            out.optional("id", non_empty(&result.id)).field("name", &result.name);
            out.object("response", |response| _ = response.text(key, &result.content));
        }),
        Part::Reasoning(_) => out,
    };
}

fn file<'a>(out: &'a mut JsonWriter, url: &str, media_type: Option<&str>) -> &'a mut JsonWriter {
    out.object("fileData", |file| _ = file.optional("mimeType", media_type).field("fileUri", url))
}

fn image_type(url: &str) -> Option<&'static str> {
    let (_, extension) = url.split(['?', '#']).next()?.rsplit_once('.')?;
    match extension.to_ascii_lowercase().as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "webp" => Some("image/webp"),
        _ => None,
    }
}

fn tools(body: &mut JsonWriter, request: &Request) {
    body.objects("tools", [&request.tools], |out, tools| {
        out.objects("functionDeclarations", tools, |out, tool| {
            out.field("name", &tool.name)
                .optional("description", non_empty(&tool.description))
                .field("parametersJsonSchema", &tool.parameters);
        });
    });
    body.object_if_any("toolConfig", |config| {
        config.object_if_any("functionCallingConfig", |calling| match &request.tool_choice {
            ToolChoice::Auto => {}
            ToolChoice::None => _ = calling.word("mode", "NONE"),
            ToolChoice::Required => _ = calling.word("mode", "ANY"),
            ToolChoice::Named(name) => {
                calling.word("mode", "ANY").field("allowedFunctionNames", [name]);
            }
        });
    });
}

/// Gemini 3 takes levels and earlier models a budget. A Pro model always thinks a little.
fn thinking(config: &mut JsonWriter, model: &ModelName, level: Reasoning) {
    let pro = model.has(&["pro"]);
    if model.version < (3, 0) || matches!(level, Reasoning::Budget(1..)) {
        config.field("thinkingBudget", level.tokens().max(if pro { 128 } else { 0 }));
        return;
    }
    let level = match level.effort() {
        "none" if !pro => "MINIMAL",
        "none" | "low" => "LOW",
        "medium" => "MEDIUM",
        _ => "HIGH",
    };
    config.word("thinkingLevel", level);
}

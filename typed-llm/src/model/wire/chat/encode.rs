use super::{EXTRA_CONTENT, REASONING_CONTENT, REASONING_DETAILS};
use crate::model::quirks::{PdfForm, ThinkingSwitch};
use crate::model::wire::history::{CallIds, as_url, is_sendable, non_empty, object_arguments};
use crate::model::wire::{JsonWriter, Target, openai_effort};
use crate::model::{Message, OutputFormat, Part, Reasoning, Request, Role, ToolChoice};

pub(in crate::model::wire) fn write(
    body: &mut JsonWriter,
    target: &Target,
    request: &Request,
    stream: bool,
) {
    let (quirks, options) = (&target.provider.chat, &request.options);
    body.field("model", &target.model).array("messages", |messages| {
        let mut ids = CallIds::default();
        for message in request.messages.iter().filter(|message| is_sendable(message)) {
            match message.role {
                Role::System => messages.item(|m| input(m.word("role", "system"), target, message)),
                Role::User => messages.item(|m| input(m.word("role", "user"), target, message)),
                Role::Assistant => messages.item(|m| assistant(m, target, message, &mut ids)),
                Role::Tool => results(messages, message, &mut ids),
            }
        }
    });
    body.object_if_any("response_format", |format| match &request.output {
        OutputFormat::Text => {}
        OutputFormat::Json => _ = format.word("type", "json_object"),
        OutputFormat::Schema { name, schema, strict } => {
            format.word("type", "json_schema").object("json_schema", |json| {
                json.field("name", name).field("schema", schema).field("strict", strict);
            });
        }
    });
    tools(body, target, request);
    body.optional("temperature", options.temperature)
        .optional("top_p", options.top_p)
        .optional(quirks.max_tokens, options.max_tokens)
        .optional(quirks.seed, options.seed)
        .optional("stop", Some(&options.stop).filter(|stop| !stop.is_empty()))
        .optional("store", quirks.stores.then_some(false))
        .optional("stream", stream.then_some(true));
    if stream && quirks.asks_for_stream_usage {
        body.object("stream_options", |stream| _ = stream.field("include_usage", true));
    }
    if let Some(reasoning) = options.reasoning {
        thinking(body, target, reasoning);
    }
}

fn input(out: &mut JsonWriter, target: &Target, message: &Message) {
    if let [] | [Part::Text(_)] = message.parts[..] {
        out.text("content", &message.text());
        return;
    }
    out.objects("content", &message.parts, |out, part| match part {
        Part::Text(text) => _ = out.word("type", "text").text("text", text),
        Part::Image(media) => {
            out.word("type", "image_url")
                .object("image_url", |i| _ = i.text("url", &as_url(media)));
        }
        Part::Pdf(media) if target.provider.chat.pdf == PdfForm::DocumentUrl => {
            out.word("type", "document_url").text("document_url", &as_url(media));
        }
        Part::Pdf(media) => {
            out.word("type", "file").object("file", |file| {
                file.word("filename", "document.pdf").text("file_data", &as_url(media));
            });
        }
        _ => {}
    });
}

fn assistant(out: &mut JsonWriter, target: &Target, message: &Message, ids: &mut CallIds) {
    let parts = &message.parts;
    let mut thoughts = parts.iter().find_map(|part| target.echo(part, REASONING_CONTENT));
    if target.provider.chat.thinking == ThinkingSwitch::DeepSeek {
        // DeepSeek demands the field beside calls, even those that another model made.
        thoughts = thoughts.or(message.tool_calls().next().map(|_| ""));
    }
    let details = parts.iter().find_map(|part| target.echo_json(part, REASONING_DETAILS));
    let calls = parts.iter().enumerate().filter_map(|(at, part)| match part {
        Part::ToolCall(call) => Some((call, parts[..at].last())),
        _ => None,
    });
    out.word("role", "assistant")
        .text("content", &message.text())
        .optional(REASONING_CONTENT, thoughts)
        .optional(REASONING_DETAILS, details)
        .objects("tool_calls", calls, |out, (call, before)| {
            out.field("id", ids.call(&call.id)).word("type", "function");
            out.object("function", |function| {
                function.field("name", &call.name).text("arguments", object_arguments(call).get());
            });
            out.optional(EXTRA_CONTENT, before.and_then(|p| target.echo_json(p, EXTRA_CONTENT)));
        });
}

fn results(messages: &mut JsonWriter, message: &Message, ids: &mut CallIds) {
    for part in &message.parts {
        if let Part::ToolResult(result) = part {
            messages.item(|out| {
                out.word("role", "tool")
                    .field("tool_call_id", ids.result(&result.id))
                    .text("content", &result.content);
            });
        }
    }
}

fn tools(body: &mut JsonWriter, target: &Target, request: &Request) {
    let quirks = &target.provider.chat;
    // Where a choice cannot name a tool, that tool is offered alone and a call is demanded.
    let offered = request.tools.iter().filter(|tool| match &request.tool_choice {
        ToolChoice::Named(name) if !quirks.names_a_tool => *name == tool.name,
        _ => true,
    });
    body.objects("tools", offered, |out, tool| {
        out.word("type", "function").object("function", |function| {
            function
                .field("name", &tool.name)
                .optional("description", non_empty(&tool.description))
                .field("parameters", &tool.parameters)
                .optional("strict", tool.strict.then_some(true));
        });
    });
    match &request.tool_choice {
        _ if request.tools.is_empty() => body,
        ToolChoice::Auto => body,
        ToolChoice::None => body.word("tool_choice", "none"),
        ToolChoice::Named(name) if quirks.names_a_tool => body.object("tool_choice", |choice| {
            choice.word("type", "function").object("function", |f| _ = f.field("name", name));
        }),
        ToolChoice::Required | ToolChoice::Named(_) => body.word("tool_choice", quirks.required),
    };
}

fn thinking(body: &mut JsonWriter, target: &Target, reasoning: Reasoning) {
    let on = reasoning.tokens() > 0;
    let effort = on.then(|| reasoning.effort());
    match target.provider.chat.thinking {
        ThinkingSwitch::Effort => {
            body.word("reasoning_effort", openai_effort(&target.name, reasoning))
        }
        ThinkingSwitch::DeepSeek => body
            .object("thinking", |t| _ = t.word("type", if on { "enabled" } else { "disabled" }))
            .optional("reasoning_effort", effort),
        ThinkingSwitch::Qwen => body
            .field("enable_thinking", on)
            .optional("thinking_budget", on.then(|| reasoning.tokens())),
        ThinkingSwitch::OpenRouter => body.object("reasoning", |out| match reasoning {
            Reasoning::Budget(tokens @ 1..) => _ = out.field("max_tokens", tokens),
            level => _ = out.word("effort", level.effort()),
        }),
        ThinkingSwitch::Template => body
            .object("chat_template_kwargs", |template| _ = template.field("enable_thinking", on))
            .optional("reasoning_effort", effort),
    };
}
